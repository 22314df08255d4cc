"""Whether `train` learns how a lab marks breathing events, and leaves the default alone where it has nothing to learn.

python benchmarks/lab_breathing.py [SCORER ...] [--seed N]

The labs are simulated, so this tests the logic and says nothing about accuracy. Each has the same home tests, and a
scorer with habits of their own. The new nights, of other people, are detected with the folder that `train` wrote.
"""

import argparse
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import edfio
import numpy as np

from sleepviewer import open_recording
from sleepviewer.analysis.lab import Lab
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.core import BREATHING_EVENTS, Event, EventType, Pass, Rules, Scoring, Status
from sleepviewer.core.events import event_order
from sleepviewer.detection.candidates import Candidates, offered_events
from sleepviewer.detection.detect import detect_events
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.detection.merging import rivals
from sleepviewer.formats.scorings.writing import write_scoring
from sleepviewer.indices.spans import touches
from sleepviewer.simulation.night import write_simulated_night
from sleepviewer.simulation.sensors import Sensors
from sleepviewer.training.binary_metrics import binary_metrics
from sleepviewer.training.lab.train import train_lab_model

CHANNELS = ("Nasal Pressure", "Thermistor", "Thorax", "Abdomen", "SpO2", "Snore")
LAB_PEOPLE, NEW_PEOPLE, HOURS = 6, 3, 4


class SimulatedTest(NamedTuple):
    path: Path
    truth: Sequence[Event]
    dips: Sequence[Event]  # in flow and belts, with no desaturation
    silent: Sequence[Event]  # the true hypopneas without snoring
    offered: Sequence[Event]  # by the default, with probabilities


def deep_or_long(night: SimulatedTest, rng: np.random.Generator) -> list[Event]:
    return [event for event in night.truth if event.duration_s >= 25 or (event.stated_depth_pct or 0) >= 5]


def any_dip(night: SimulatedTest, rng: np.random.Generator) -> list[Event]:
    return sorted([*night.truth, *night.dips], key=event_order)


def with_snoring(night: SimulatedTest, rng: np.random.Generator) -> list[Event]:
    """Marks every apnea, but a hypopnea only where the sleeper snores."""
    return [event for event in night.truth if event not in night.silent]


def as_default(night: SimulatedTest, rng: np.random.Generator) -> list[Event]:
    return [event for event in night.offered if event.status is Status.SUGGESTED]


def by_default_odds(night: SimulatedTest, rng: np.random.Generator) -> list[Event]:
    """Disagrees with the default by chance alone, so any gain would be luck."""
    return [event for event in night.offered if rng.random() < event.probability]


Scorer = Callable[[SimulatedTest, np.random.Generator], list[Event]]
SCORERS = {scorer.__name__: scorer for scorer in (deep_or_long, any_dip, with_snoring, as_default, by_default_odds)}


def candidates_of(path: Path, model: Path | None = None) -> Candidates:
    analysis = NightAnalysis(open_recording(path), Lab(Rules(), model))
    scoring = analysis.settled(analysis.unscored())
    return detect_events(DetectorInput(analysis.recording, analysis.signals(), scoring, model)).candidates[
        Pass.BREATHING
    ]


def simulated_test(folder: Path, seed: int, hours: float = HOURS) -> SimulatedTest:
    rng = np.random.default_rng(seed)
    folder.mkdir(exist_ok=True)
    path = folder / f"person{seed}.edf"
    sensors = Sensors(gain=rng.lognormal(0, 1), drift=rng.uniform(0.1, 0.3), noise=rng.uniform(0.008, 0.04))
    ahi, rate = rng.uniform(10, 55), rng.uniform(12, 18)
    truth = write_simulated_night(
        path, hours=hours, seed=seed, ahi=ahi, breaths_per_min=rate, sensors=sensors, channels=CHANNELS
    )
    events = [event for event in truth.events if event.type in BREATHING_EVENTS]
    edf = edfio.read_edf(path, lazy_load_data=False)
    edf.patient = edfio.Patient(code=f"P{seed}")
    dips = shallow_dips(events, hours, rng)
    for label in CHANNELS[:4]:
        scale(edf.get_signal(label), dips, rng.uniform(0.6, 0.75))
    silent = [event for event in events if event.type is EventType.HYPOPNEA and rng.random() < 0.5]
    scale(edf.get_signal("Snore"), silent, 0.04)
    edf.write(path)
    return SimulatedTest(path, events, dips, silent, offered_events(candidates_of(path)))


def shallow_dips(events: Sequence[Event], hours: float, rng: np.random.Generator) -> list[Event]:
    onsets_s = np.arange(900, hours * 3600 - 300, 120)
    is_free = ~touches(onsets_s, onsets_s + 25, events, margin_s=30)
    return [Event(float(onset_s), rng.uniform(14, 25), EventType.HYPOPNEA) for onset_s in onsets_s[is_free]]


def scale(signal: edfio.EdfSignal, events: Sequence[Event], factor: float) -> None:
    samples, rate_hz = signal.data.copy(), signal.sampling_frequency
    for event in events:
        samples[round(event.onset_s * rate_hz) : round(event.end_s * rate_hz)] *= factor
    signal.update_data(samples, keep_physical_range=True)


def new_nights_f1(nights: Sequence[SimulatedTest], scorer: Scorer, model: Path | None) -> float:
    rng = np.random.default_rng(1)
    rows = []
    for night in nights:
        offered = offered_events(candidates_of(night.path, model))
        marked = rivals(offered, scorer(night, rng))
        rows += [(row in marked, one.status is Status.SUGGESTED, one.probability) for row, one in enumerate(offered)]
    return binary_metrics(*map(np.array, zip(*rows, strict=True))).weighted_f1


def write_scorings(lab: Sequence[SimulatedTest], scorer: Scorer) -> None:
    rng = np.random.default_rng(0)
    for night in lab:
        events = tuple(Event(event.onset_s, event.duration_s, event.type) for event in scorer(night, rng))
        scoring = Scoring(events=events, completed=frozenset({Pass.BREATHING}))
        write_scoring(scoring, night.path.with_suffix(".events.csv"), open_recording(night.path))


def print_trial(scorer: Scorer, lab: Sequence[SimulatedTest], new: Sequence[SimulatedTest], model: Path) -> None:
    write_scorings(lab, scorer)
    began_s = time.perf_counter()
    report = train_lab_model(lab[0].path.parent, model).breathing
    took_s = time.perf_counter() - began_s
    default, fitted = report.overall.default, report.overall.lab
    pairs = [
        (default.weighted_f1, fitted.weighted_f1),
        (default.auc, fitted.auc),
        (new_nights_f1(new, scorer, None), new_nights_f1(new, scorer, model)),
    ]
    figures = " | ".join(f"{before:.3f}, {after:.3f}" for before, after in pairs)
    print(f"| {scorer.__name__} | {figures} | {'on' if report.is_better else 'off'} | {took_s:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scorers", nargs="*", metavar="SCORER", help=f"of {', '.join(SCORERS)}; the default is all")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        folder, first = Path(name), 100 * arguments.seed
        os.environ["SLEEPVIEWER_HOME"] = name  # the default rules, whatever the user's settings say
        lab = [simulated_test(folder / "lab", first + person) for person in range(LAB_PEOPLE)]
        new = [simulated_test(folder / "new", first + LAB_PEOPLE + person) for person in range(NEW_PEOPLE)]
        print("Each pair is the default's figure and the lab's.\n")
        print("| Scorer | Weighted F1 | AUC | Weighted F1 on new nights | Switched | Seconds |")
        print("|---|---|---|---|---|---|")
        for scorer in arguments.scorers or SCORERS:
            print_trial(SCORERS[scorer], lab, new, folder / scorer)


if __name__ == "__main__":
    main()
