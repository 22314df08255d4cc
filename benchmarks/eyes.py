"""The evidence for the eye state: the paper's figures, what ships, and chimp optimisation against random search.

python benchmarks/eyes.py DATA/eye-state [--trials 24]    (it holds uci.arff, twenty-subjects/ and occipital/)

The shipped ensembles are untuned, since no search beat that on unseen people:

| Settings, 24 trials | Single windows right, % | Each fold |
|---|---|---|
| Untuned, as shipped | 71.8 | 68.6, 78.7, 71.1, 68.5 |
| Random search | 71.4 | 67.8, 78.2, 71.0, 68.3 |
| Chimp optimisation | 71.4 | 67.8, 78.6, 70.6, 68.4 |
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy.io import arff

sys.path.append(str(Path(__file__).parents[1]))  # model_training is not installed with the package

from model_training.eyes import RATE_HZ, Run, fit_eye_model, head_table, joined, read_runs
from sleepviewer.core import Flags, Floats
from sleepviewer.detection.eyes.channels import eeg_from_the_back
from sleepviewer.detection.eyes.features import WINDOW_S, band_energies, merged, window_measures
from sleepviewer.detection.eyes.model import EyeModel, Regions
from sleepviewer.detection.eyes.states import read_regions
from sleepviewer.detection.eyes.tuning import SEARCHED_SETTINGS
from sleepviewer.dsp.spectra import band_power, power_spectrum
from sleepviewer.formats.recordings import open_recording
from sleepviewer.indices import concordance
from sleepviewer.models.eye_ensemble import EnsembleSettings, fit_ensemble
from sleepviewer.models.optimisers.chimp import chimp
from sleepviewer.models.optimisers.search import minimise
from sleepviewer.training.folds import folds_by_person
from sleepviewer.training.lab.eyes import EyeExample, validated_eye_model
from sleepviewer.training.optimisers.random_search import random_search

UCI_RATE_HZ = 128
UCI_RUNS = 10
UCI_SETTINGS = EnsembleSettings(
    width=128, decay=1e-5, steps=2500, ridge_c=1000, radial_a=2, wavelet_f=0.2, centres=1200
)
FOLDS = 5


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def percent_right(results: Sequence[tuple[Floats, Flags]]) -> str:
    return f"{100 * np.concatenate([(p_closed > 0.5) == is_closed for p_closed, is_closed in results]).mean():.1f}"


def uci_table(path: Path) -> tuple[Floats, Flags]:
    """Return a row for each sample, as the paper has: the packet energies of the window around it."""
    table = arff.loadarff(path)[0]
    *channels, state = table.dtype.names
    onsets_s = np.arange(len(table)) / UCI_RATE_HZ
    padded = (np.pad(table[name], WINDOW_S * UCI_RATE_HZ // 2, "reflect") for name in channels)
    return np.hstack([band_energies(window_measures(x, UCI_RATE_HZ, onsets_s)) for x in padded]), table[state] == b"1"


def paper_figures(path: Path) -> None:
    rows, is_closed = uci_table(path)
    tenths = np.arange(len(rows)) * UCI_RUNS // len(rows)
    print("| UCI file, ten runs | Accuracy | PPV | TPR | F1 | Kappa |\n|---|---|---|---|---|---|")
    for name, folds in (("Shuffled samples", np.random.default_rng(0).permutation(tenths)), ("Blocks of time", tenths)):
        matrices = []
        for run in range(UCI_RUNS):
            tested = folds == run
            guesses = fit_ensemble(rows[~tested], is_closed[~tested], UCI_SETTINGS, run).probabilities(rows[tested])
            matrices.append(concordance.confusion_matrix(is_closed[tested].astype(int), (guesses > 0.5).astype(int), 2))
        # The runs are pooled, since a block of time may hold one state only.
        pooled = np.sum(matrices, axis=0)
        by_class = (concordance.predictive_value, concordance.positive_agreement, concordance.f1_scores)
        figures = [concordance.overall_agreement(pooled), *(one(pooled)[1] for one in by_class)]
        print_row(name, *(f"{100 * figure:.1f}" for figure in figures), f"{concordance.kappa(pooled):.3f}")


def alpha_rule(samples: Floats, rate_hz: float) -> Floats:
    """The simple rule: closed where log alpha power, over channels × time, exceeds the recording's mean."""
    length = round(WINDOW_S * rate_hz)
    windows = samples[:, : samples.shape[1] // length * length].reshape(len(samples), -1, length)
    power = np.log(band_power(*power_spectrum(windows, rate_hz, 1), 8, 13)).mean(axis=0)
    return (power > power.mean()).astype(float)


def trials_of_person(model: EyeModel, runs: Sequence[Run]) -> Iterator[tuple[str, Floats, Flags]]:
    for run in runs:
        regions, is_closed = joined([run])
        yield "Unseen people, one state in a recording", model.p_closed(regions), is_closed
        yield "The same from P4 alone", model.p_closed(Regions(regions.back, False)), is_closed
    sessions = [[run for run in runs if run.session == name] for name in sorted({run.session for run in runs})]
    for pair in (session for session in sessions if len(session) == 2):
        regions, is_closed = joined(pair)
        yield "Unseen people, both states in a recording", model.p_closed(regions), is_closed
        turns = np.argsort(np.hstack([np.arange(run.measures.shape[1]) // 10 for run in pair]), kind="stable")
        back, *others = (region[turns] for region in regions.measures)
        yield "The same, changing every 20 s", model.p_closed(Regions(back, False, tuple(others))), is_closed[turns]
        p4 = np.hstack([run.samples[:1, : run.measures.shape[1] * WINDOW_S * RATE_HZ] for run in pair])
        ruled = alpha_rule(p4, RATE_HZ)
        yield "Both states, by the alpha rule on P4", ruled, is_closed
        if ((ruled > 0.5) == is_closed).mean() > 0.8:
            yield "Where that rule gets over 80%: the rule", ruled, is_closed
            yield "The same, P4 treated as occipital", model.p_closed(Regions(regions.back, True)), is_closed
    regions, is_closed = joined([run for session in sessions for run in session])
    first = np.arange(len(is_closed)) < len(joined(sessions[0])[1])
    brief = np.abs(np.arange(len(first)) + 0.5 - sessions[0][0].measures.shape[1]) < 30 / WINDOW_S
    for name, shown in (("Later runs, refitted to the first", first), ("Refitted to 30 s of each state", brief)):
        marked = shown & ~is_closed, shown & is_closed
        tuned = model.tuned_for(regions, marked)
        yield name, model.p_closed(regions, marked, tuned)[~first], is_closed[~first]
        yield f"{name}, never tuned", model.p_closed(regions, marked)[~first], is_closed[~first]


def occipital_trials(folder: Path) -> Iterator[tuple[str, Floats, Flags]]:
    model = EyeModel.load()
    for opened in sorted(folder.glob("*R01.edf")):
        backs, samples = [], []
        for path in (opened, opened.with_name(opened.name.replace("R01", "R02"))):
            recording = open_recording(path)
            onsets_s = np.arange(0.0, 60, WINDOW_S)
            regions, used = read_regions(recording, eeg_from_the_back(recording.channels), onsets_s)
            backs.append(regions)
            samples.append(np.stack([recording.read_derivation(derivation, 0, 60) for derivation in used]))
        is_closed = np.repeat([False, True], len(onsets_s))
        yield "Occipital, one state in a recording", np.hstack([model.p_closed(one) for one in backs]), is_closed
        both, rate_hz = np.hstack(samples), used[0].rate_hz
        measures = merged(window_measures(x, rate_hz, np.arange(0.0, 120, WINDOW_S)) for x in both)
        yield "Occipital, both states in a recording", model.p_closed(Regions(measures, True)), is_closed
        turns = np.argsort(np.arange(len(is_closed)) % len(onsets_s) // 10, kind="stable")
        yield "Occipital, changing every 20 s", model.p_closed(Regions(measures[turns], True)), is_closed[turns]
        yield "Occipital, by the alpha rule", alpha_rule(both, rate_hz), is_closed


def product_figures(runs: Sequence[Run], occipital: Path) -> None:
    trials: list[tuple[str, Floats, Flags]] = []
    for seen, unseen in folds_by_person(runs, FOLDS):
        model = fit_eye_model(seen, EnsembleSettings())
        for person in sorted({run.person for run in unseen}):
            trials += trials_of_person(model, [run for run in unseen if run.person == person])
    trials += occipital_trials(occipital)
    print("\n| What ships | Windows | Right, % |\n|---|---|---|")
    for name in dict.fromkeys(name for name, _, _ in trials):
        results = [(p_closed, is_closed) for own, p_closed, is_closed in trials if own == name]
        print_row(name, f"{sum(len(is_closed) for _, is_closed in results):,}", percent_right(results))


def lab_examples(runs: Sequence[Run], front_alone: bool) -> list[EyeExample]:
    """A session with a run of each state stands for a marked recording."""
    examples = []
    for person, name in enumerate(sorted({run.person for run in runs})):
        for session in sorted({run.session for run in runs}):
            pair = [run for run in runs if (run.person, run.session) == (name, session)]
            if len(pair) == 2:
                regions, is_closed = joined(pair)
                regions = Regions(regions.measures[-1], False) if front_alone else regions
                examples.append(EyeExample(person, regions, ~is_closed, is_closed))
    return examples


def lab_figures(runs: Sequence[Run]) -> None:
    """The default learns from ten people, a lab's model from five others, and both are tested on the last five."""
    print(
        "\n| A lab of five people | Switched on | Tuned | Default, % | With the lab's model, % |\n|---|---|---|---|---|"
    )
    quarters = [held_out for _, held_out in folds_by_person(runs, 4)]
    defaults = [fit_eye_model([*quarters[turn - 3], *quarters[turn - 2]], EnsembleSettings()) for turn in range(4)]
    for name, front_alone in (("All four channels", False), ("F8 alone", True)):
        counts, on_count, tuned_count = np.zeros(3), 0, 0
        for turn, default in enumerate(defaults):
            examples = lab_examples(quarters[turn - 1], front_alone)
            model, report = validated_eye_model(examples, {each.person: [""] for each in examples}, default)
            on_count += report.is_better
            tuned_count += model.card.settings != default.settings
            for each in lab_examples(quarters[turn], front_alone):
                counts += len(each.is_open), each.right_count(default), each.right_count(default._replace(lab=model))
        print_row(name, f"{on_count} of 4", tuned_count, *(f"{100 * right / counts[0]:.1f}" for right in counts[1:]))


def brier_score(fitted: tuple[Floats, Flags], judged: tuple[Floats, Flags], values: dict[str, float]) -> float:
    rows, is_closed = judged
    ensemble = fit_ensemble(*fitted, replace(EnsembleSettings(), **values))
    return float(np.mean((ensemble.probabilities(rows) - is_closed) ** 2))


def tuning_figures(runs: Sequence[Run], trials: int) -> None:
    """Tune on fifteen people, ten to fit and five to judge by, and test single windows of the other five."""
    found: dict[str, list[tuple[Floats, Flags]]] = {}
    for seed, (seen, unseen) in enumerate(folds_by_person(runs, 4)):
        fitted, judged = folds_by_person(seen, 3)[0]
        cost = partial(brier_score, head_table(fitted), head_table(judged))
        chosen: dict[str, dict[str, float]] = {"Untuned, as shipped": {}}
        for name, optimiser in (("Random search", random_search), ("Chimp optimisation", chimp)):
            chosen[name] = minimise(cost, SEARCHED_SETTINGS, optimiser, trials, seed).best.values
        tested_rows, tested_closed = head_table(unseen)
        for name, values in chosen.items():
            ensemble = fit_ensemble(*head_table(seen), replace(EnsembleSettings(), **values))
            found.setdefault(name, []).append((ensemble.probabilities(tested_rows), tested_closed))
    print(f"\n| Settings, {trials} trials | Single windows right, % | Each fold |\n|---|---|---|")
    for name, results in found.items():
        print_row(name, percent_right(results), ", ".join(percent_right([one]) for one in results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--trials", type=int, default=24)
    parser.add_argument("--only", choices=["paper", "product", "lab", "tuning"])
    arguments = parser.parse_args()
    runs = read_runs(arguments.data / "twenty-subjects")
    tables = {
        "paper": partial(paper_figures, arguments.data / "uci.arff"),
        "product": partial(product_figures, runs, arguments.data / "occipital"),
        "lab": partial(lab_figures, runs),
        "tuning": partial(tuning_figures, runs, arguments.trials),
    }
    for name in [arguments.only] if arguments.only else tables:
        tables[name]()


if __name__ == "__main__":
    main()
