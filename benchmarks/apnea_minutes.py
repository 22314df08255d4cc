"""Compare the families of apnea models, and test those that ship on people and labs that they have not seen.

python benchmarks/apnea_minutes.py DATA [families] [shipped]    (DATA holds apnea-ecg/ and apnea-oximetry/)
"""

import argparse
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.detection.apnea_minutes_model import SHIPPED, ApneaModel, IndexCurve
from sleepviewer.detection.apnea_minutes_traces import INPUTS
from sleepviewer.models.probabilities import sigmoid
from sleepviewer.training.apnea import FAMILIES, index_curve, train, train_for_shipping, with_markov_smoothing
from sleepviewer.training.apnea_nights import APNEA_ECG, HUGCDN, Night, read_nights
from sleepviewer.training.apnea_scores import scores_of

HEADINGS = "Accuracy | Sensitivity | Specificity | F1 | AUC | Severity"
Results = dict[Night, Floats]


def split_by_person(nights: Sequence[Night], folds: int) -> Iterator[tuple[list[Night], list[Night]]]:
    """Deal people out in order of data set and share of apnea, so that the folds are alike."""
    ordered = sorted(nights, key=lambda night: (night.source, night.apnea.mean()))
    people = list(dict.fromkeys(night.person for night in ordered))
    for tested in (people[fold::folds] for fold in range(folds)):
        yield [one for one in nights if one.person not in tested], [one for one in nights if one.person in tested]


def cells(results: Mapping[Night, Floats], curve: IndexCurve) -> str:
    scores = scores_of(results, curve)
    shares = " | ".join(f"{100 * share:.1f}" for share in scores[:4])
    return f"{shares} | {scores.auc:.3f} | {100 * scores.severity:.0f}"


def compare_families(nights: Sequence[Night], input_name: str, curve: IndexCurve) -> None:
    print(f"\n| Input: {input_name} | {HEADINGS} | Accuracy, smoothed | CPU s |\n|" + "---|" * 9)
    inputs = {night: night.inputs(INPUTS[input_name]) for night in nights if night.has(INPUTS[input_name])}
    for family in FAMILIES:
        plain, smoothed, started_s = {}, {}, time.process_time()
        for seen, unseen in split_by_person(list(inputs), 3):
            predictor = train(family, seen, input_name)
            for results, logits in ((plain, predictor), (smoothed, with_markov_smoothing(predictor, seen))):
                results |= {one: np.where(inputs[one].known, sigmoid(logits(inputs[one])), np.nan) for one in unseen}
        smooth, spent_s = 100 * scores_of(smoothed, curve).accuracy, time.process_time() - started_s
        print(f"| {family} | {cells(plain, curve)} | {smooth:.1f} | {spent_s:.0f} |", flush=True)


def predicted(model: ApneaModel, nights: Sequence[Night], input_name: str) -> Results:
    return {night: model.p_apnea(night.inputs(INPUTS[input_name])) for night in nights}


def cross_validated(nights: Sequence[Night], input_name: str, folds: int, curve: IndexCurve) -> Results:
    results: Results = {}
    for seen, unseen in split_by_person(nights, folds):
        results |= predicted(train_for_shipping(seen, input_name, curve), unseen, input_name)
    return results


def shipped_trials(nights: Sequence[Night], curve: IndexCurve) -> Iterator[tuple[str, Results]]:
    by_source = {source: [night for night in nights if night.source == source] for source in (APNEA_ECG, HUGCDN)}
    official = predicted(ApneaModel.load(SHIPPED / "ecg"), [one for one in nights if one.is_official_test], "ecg")
    yield "ECG: x01 to x35, by the shipped weights", official
    seen = {night.person for night in nights if not night.is_official_test}
    yield "The same, people not among the learning nights", {n: p for n, p in official.items() if n.person not in seen}
    for name in ("spo2", "both"):
        results = cross_validated(by_source[HUGCDN], name, 5, curve)
        yield f"{' and '.join(INPUTS[name])}: five folds by person", results
        yield "The same, ND group", {night: p for night, p in results.items() if night.name.startswith("ND")}
    results = cross_validated(nights, "ecg", 3, curve)
    for source, own in by_source.items():
        yield f"ECG: three folds by person, {source}", {night: results[night] for night in own}
    for source, other in ((APNEA_ECG, HUGCDN), (HUGCDN, APNEA_ECG)):
        model = train_for_shipping(by_source[source], "ecg", curve)
        yield f"ECG: trained on {source} alone, tested on {other}", predicted(model, by_source[other], "ecg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["families", "shipped"])
    arguments = parser.parse_args()
    nights = read_nights(arguments.data)
    curve = index_curve(nights)
    if "families" in arguments.parts:
        for input_name in INPUTS:
            compare_families(nights, input_name, curve)
    if "shipped" in arguments.parts:
        print(f"\n| What ships | Nights | {HEADINGS} | Minutes known |\n|" + "---|" * 9)
        for name, results in shipped_trials(nights, curve):
            known = 100 * scores_of(results, curve).known
            print(f"| {name} | {len(results)} | {cells(results, curve)} | {known:.1f} |", flush=True)


if __name__ == "__main__":
    main()
