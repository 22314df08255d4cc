"""Fitting staging, breathing and eyes to a lab's scored nights."""

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget

from sleepviewer.core import SleepviewerError
from sleepviewer.core.files import user_folder
from sleepviewer.formats.scorings.options import ReadOptions
from sleepviewer.gui import tasks
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import FolderField, Form, codes_choice, tick
from sleepviewer.gui.plain import ask, label
from sleepviewer.gui.table import TextTable
from sleepviewer.gui.threads import BackgroundJob

if TYPE_CHECKING:
    from sleepviewer.training.lab.reports import (
        BreathingComparison,
        BreathingReport,
        EyeComparison,
        EyeReport,
        LabReport,
        StageComparison,
        StageReport,
    )


class TrainingDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Learn from this lab's nights", "Fit", width=620)
        self.add_text(
            "The folder holds recordings with their reviews or scoring files, of five people or more. "
            "Only what a person scored or marked is learned from. You can go on scoring meanwhile."
        )
        self.nights = FolderField(str(context.folder or ""))
        self.model = FolderField(str(_unused_model_folder()))
        self.codes = codes_choice()
        self.tune = tick("Tune, and try an LSTM cascade; takes minutes more", False)
        self.rows.addRow("Scored nights", self.nights)
        self.rows.addRow("Model to write", self.model)
        self.rows.addRow("Stages given as numbers", self.codes)
        self.rows.addRow("", self.tune)

    def confirm(self) -> None:
        context, nights, model = self.context, self.nights.path, self.model.path
        if not (nights and nights.is_dir() and model):
            raise SleepviewerError("Choose a folder of scored nights, and one for the model")
        work = partial(tasks.train, nights, model, self.tune.isChecked(), ReadOptions(self.codes.currentData()))
        job = BackgroundJob(
            work,
            lambda report: ResultDialog(context, report, model).show(),
            partial(ask, context.widget, "No model was fitted"),
            "Learning from the lab",
            apart=True,
        )
        context.jobs.start("training", job)


class ResultDialog(Form):
    def __init__(self, context: Context, report: "LabReport", model: Path) -> None:
        super().__init__(context, "The lab's model", width=860)
        self.tabs = QTabWidget()
        if report.stages:
            self.stage_people = _stage_people(report.stages)
            self.tabs.addTab(self.stage_people, "Stages")
        if report.breathing:
            self.breathing_metrics = _breathing_metrics(report.breathing)
            self.breathing_people = _breathing_people(report.breathing)
            self.tabs.addTab(self.breathing_metrics, "Breathing")
            self.tabs.addTab(self.breathing_people, "Breathing by person")
        if report.eyes:
            self.eye_people = _eye_people(report.eyes)
            self.tabs.addTab(self.eye_people, "Eyes")
        if report.stages:
            self.rows.addRow(label(report.stages.verdict, wrap=True, bold=True))
        if report.stages and report.stages.cascade_verdict:
            self.rows.addRow(label(report.stages.cascade_verdict, wrap=True))
        for fitted in filter(None, [report.breathing, report.eyes]):
            self.rows.addRow(label(fitted.verdict, wrap=True, bold=True))
        for refusal in report.refusals:
            self.rows.addRow(label(refusal, wrap=True))
        self.rows.addRow(self.tabs)
        if report.notices:
            notices = TextTable[str]({"Notice": str}, titles=False)
            notices.set_rows(report.notices)
            self.tabs.addTab(notices, f"Notices ({len(report.notices)})")
        self.add_text("\n".join((*(report.breathing.limits if report.breathing else ()), f"Wrote {model}")))
        self.add_button("Use it from now on", partial(self._use, model))

    def _use(self, model: Path) -> None:
        self.context.change_settings(model_folder=str(model.absolute()))
        self.close()


def _stage_people(report: "StageReport") -> "TextTable[StageComparison]":
    table: TextTable[StageComparison] = TextTable(
        {
            "Held-out person": lambda row: row.name,
            "Epochs": lambda row: str(row.epoch_count),
            "Kappa, default": lambda row: _figure(row.default.kappa),
            "Kappa, lab": lambda row: _figure(row.lab.kappa),
            "Agreement, default": lambda row: f"{row.default.agreement:.1%}",
            "Agreement, lab": lambda row: f"{row.lab.agreement:.1%}",
        },
        stretch=0,
    )
    table.set_rows([report.overall, *report.people])
    return table


def _breathing_metrics(report: "BreathingReport") -> TextTable[tuple[str, float, float]]:
    table = TextTable[tuple[str, float, float]](
        {
            "All held-out people": lambda row: row[0],
            "Default": lambda row: _figure(row[1]),
            "Lab": lambda row: _figure(row[2]),
        },
        stretch=2,
    )
    table.set_rows(report.metrics)
    return table


def _breathing_people(report: "BreathingReport") -> "TextTable[BreathingComparison]":
    table: TextTable[BreathingComparison] = TextTable(
        {
            "Held-out person": lambda row: row.name,
            "Candidates": lambda row: str(row.candidate_count),
            "Events": lambda row: str(row.event_count),
            "Weighted F1, default": lambda row: _figure(row.default.weighted_f1),
            "Weighted F1, lab": lambda row: _figure(row.lab.weighted_f1),
            "AUC, default": lambda row: _figure(row.default.auc),
            "AUC, lab": lambda row: _figure(row.lab.auc),
        },
        stretch=0,
    )
    table.set_rows([report.overall, *report.people])
    return table


def _eye_people(report: "EyeReport") -> "TextTable[EyeComparison]":
    table: TextTable[EyeComparison] = TextTable(
        {
            "Held-out person": lambda row: row.name,
            "Marked windows": lambda row: str(row.window_count),
            "Right, default": lambda row: f"{row.default:.1%}",
            "Right, lab": lambda row: f"{row.lab:.1%}",
        },
        stretch=0,
    )
    table.set_rows([report.overall, *report.people])
    return table


def _figure(value: float) -> str:
    return "n/a" if math.isnan(value) else f"{value:.3f}"


def _unused_model_folder() -> Path:
    """The model in use is not replaced before its successor has been judged."""
    candidates = (user_folder() / "models" / f"lab-{number}" for number in range(1, 10_000))
    return next(folder for folder in candidates if not folder.exists())
