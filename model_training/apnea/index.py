"""Fit the constants of `sleepviewer/detection/one_sensor/index.py`, and test them with each night left out in turn.

`python -m model_training.apnea.index DATA` prints them.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer

from model_training.apnea.index_nights import IndexNight, ecg_nights, labelled_nights, scored_nights
from model_training.apnea.nights import read_nights
from sleepviewer.core.estimate import COVERAGE_PCT, class_within
from sleepviewer.core.study import severity
from sleepviewer.detection.one_sensor.index import IndexFit

_SHARES = np.arange(0, 151) / 100
Groups = Sequence[Sequence[IndexNight]]
Results = list[tuple[IndexNight, IndexFit]]


def fitted(groups: Groups) -> IndexFit:
    """Fit the events per fall by least squares, and take the interval from the errors that remain.

    Each group of nights weighs the same for the share, or one lab's oximeter would decide it.
    """

    def loss(share: float) -> float:
        return sum(sum(_error(night, share) ** 2 for night in group) / len(group) for group in groups)

    share, tail = min(_SHARES.tolist(), key=loss), (100 - COVERAGE_PCT) / 200
    errors = [_error(night, share) for group in groups for night in group]
    # These are the quantiles for a further night, and not of the nights at hand.
    low, high = np.quantile(errors, [tail, 1 - tail], method="weibull").round(2).tolist()
    return IndexFit(share, low, high)


def left_out(groups: Groups) -> Results:
    """Return each night with the fit to all the rest."""
    nights = [night for group in groups for night in group]
    return [(night, fitted([[one for one in group if one is not night] for group in groups])) for night in nights]


def _error(night: IndexNight, share: float) -> float:
    return float(np.sqrt(night.reference) - np.sqrt(IndexFit(share, 0, 0).per_hour(night.network, night.falls)))


def _row(title: str, results: Results) -> str:
    counts = []
    for night, fit in results:
        index, truth = fit.per_hour(night.network, night.falls), severity(night.reference)
        low, high = fit.interval(index)
        given = class_within((low, high))
        errors = abs(night.network - night.reference), abs(index - night.reference)
        classes = severity(night.network) == truth, severity(index) == truth
        counts.append([*errors, *classes, low <= night.reference <= high, bool(given), given == truth])
    sums = np.sum(counts, axis=0)
    cells = [f"{total / len(results):.1f}" for total in sums[:2]] + [f"{total:.0f}" for total in sums[2:]]
    return f"| {title} | {len(results)} | {' | '.join(cells)} |"


def print_results(scored: list[IndexNight], labelled: list[IndexNight], ecg: list[IndexNight]) -> None:
    """Print the constants, and the tables of docs/accuracy.md and benchmarks/README.md."""
    print(f"SPO2_FIT = {fitted([scored, labelled])}\nECG_FIT = {fitted([ecg])}\n")
    results = left_out([scored, labelled])
    print("| Night | Scored | Network alone | Share | Estimate | Interval |")
    for night, fit in results[: len(scored)]:
        index = fit.per_hour(night.network, night.falls)
        figures = f"{night.reference:.0f} | {night.network:.0f} | {fit.events_per_fall} | {index:.0f}"
        print(f"| {night.name} | {figures} | {fit.interval(index)} |")
    print("\n| | Nights | Error, network | Error | Class right, network | Class right | Inside | Class given | Right |")
    print(_row("Scored events", results[: len(scored)]))
    for group in ("C", "D", "ND"):
        print(_row(f"HuGCDN, {group}", [pair for pair in results[len(scored) :] if pair[0].name.startswith(group)]))
    print(_row("All from SpO2", results))
    print(_row("ECG", left_out([ecg])))


def main(data: Path) -> None:
    """DATA holds the folders apnea-ecg, apnea-oximetry, oximetry-events and breathing."""
    nights = read_nights(data)
    print_results(list(scored_nights(data)), list(labelled_nights(nights)), list(ecg_nights(nights)))


if __name__ == "__main__":
    typer.run(main)
