"""The `train` command."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sleepviewer.cli.console import print_notices, progress_bar
from sleepviewer.cli.scoring_options import reads_scorings
from sleepviewer.core import MODEL_STAGES
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions

if TYPE_CHECKING:
    from sleepviewer.training.lab.reports import BreathingReport, EyeReport, StageReport


@reads_scorings
def train(
    folder: Annotated[Path, Argument(help="Recordings, with saved reviews or scoring files beside them.")],
    output: Annotated[
        Path, Option("--output", "-o", help="The model folder to write, for the settings or `stage --model`.")
    ],
    tune: Annotated[
        bool, Option("--tune", help="Also try an LSTM cascade, and search for the best settings; takes minutes more.")
    ] = False,
    options: ReadOptions = NO_CHOICES,
) -> None:
    """Fit staging, breathing and eyes to a lab's scored nights, and compare with the default on held-out people."""
    from sleepviewer.training.lab.train import train_lab_model  # LightGBM would slow the help by a second

    with progress_bar("Training") as monitor:
        report = train_lab_model(folder, output, tune, options, monitor)
    print_notices(report.notices)
    if report.stages:
        _print_stages(report.stages)
    if report.breathing:
        _print_breathing(report.breathing)
    if report.eyes:
        _print_eyes(report.eyes)
    print(*report.refusals, f"Wrote {output}.", sep="\n")


def _print_stages(report: "StageReport") -> None:
    print(f"Stages, from {', '.join(report.regions)} EEG\n")
    print(f"{'':7}  {'Kappa':^15}  {'Agreement':^15}")
    print(f"{'Epochs':>7}  {'Default':>7} {'Lab':>7}  {'Default':>7} {'Lab':>7}  Held-out person")
    for name, epoch_count, default, lab in (*report.people, report.overall):
        kappas, shares = _cells(default.kappa, lab.kappa), _cells(default.agreement, lab.agreement, style=".1%")
        print(f"{epoch_count:7}  {kappas}  {shares}  {name}")
    print(f"\n{'F1':>7} ", *(f"{stage:>7}" for stage in MODEL_STAGES))
    print(f"Default  {_cells(*report.overall.default.f1)}\n    Lab  {_cells(*report.overall.lab.f1)}\n")
    print(*filter(None, [report.verdict, report.cascade_verdict]), "", sep="\n")


def _print_breathing(report: "BreathingReport") -> None:
    print(f"Breathing, from {', '.join(report.sensors)}\n")
    print(f"{'':19}  {'Weighted F1':^15}  {'AUC':^15}")
    print(f"{'Candidates':>11} {'Events':>7}  {'Default':>7} {'Lab':>7}  {'Default':>7} {'Lab':>7}  Held-out person")
    for name, candidate_count, event_count, default, lab in (*report.people, report.overall):
        figures = f"{_cells(default.weighted_f1, lab.weighted_f1)}  {_cells(default.auc, lab.auc)}"
        print(f"{candidate_count:11} {event_count:7}  {figures}  {name}")
    print(f"\n{'':19}  {'Default':>7} {'Lab':>7}")
    for title, default_value, lab_value in report.metrics:
        print(f"{title:>19}  {_cells(default_value, lab_value)}")
    print("", report.verdict, *report.limits, "", sep="\n")


def _print_eyes(report: "EyeReport") -> None:
    print(f"Eyes open or closed\n\n{'':7}  {'Right':^15}")
    print(f"{'Windows':>7}  {'Default':>7} {'Lab':>7}  Held-out person")
    for name, window_count, default, lab in (*report.people, report.overall):
        print(f"{window_count:7}  {_cells(default, lab, style='.1%')}  {name}")
    print(f"\n{report.verdict}\n")


def _cells(*values: float, style: str = ".3f") -> str:
    return " ".join(f"{'-' if math.isnan(value) else format(value, style):>7}" for value in values)
