"""Fit models of stages, of breathing and of the eyes to a lab's scored nights, as far as the nights allow."""

import os
from collections.abc import Sequence
from pathlib import Path

from sleepviewer.core import SILENT, Monitor, SleepviewerError
from sleepviewer.detection.breathing.lab_model import BREATHING_KIND
from sleepviewer.detection.eyes.lab_model import LAB_EYES_KIND
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.models.bundles import LAB_BREATHING_FOLDER, LAB_EYES_FOLDER, BundleKind, holds_bundle_files, kind_name
from sleepviewer.review.settings import load_settings
from sleepviewer.staging.lab_model import LabModel, holds_lab_model
from sleepviewer.training.lab.breathing import train_breathing
from sleepviewer.training.lab.eyes import train_eyes
from sleepviewer.training.lab.nights import LEFT_OUT, ScoredNight, scored_nights
from sleepviewer.training.lab.people import CannotFit, person_numbers
from sleepviewer.training.lab.reports import LabReport
from sleepviewer.training.lab.stages import train_stages

_FINDING_SHARE, _EYES_SHARE = 0.03, 0.05
_NOTICES_IN_AN_ERROR = 2


def train_lab_model(
    folder: Path, output: Path, tune: bool = False, options: ReadOptions = NO_CHOICES, monitor: Monitor = SILENT
) -> LabReport:
    """Learn from the recordings in `folder` and their people's decisions, and write the model folder `output`.

    Raises `ChoiceNeeded` where a scoring file cannot be read without one of the `options`.
    """
    _check_output(output)
    rules = load_settings().lab.rules
    nights, notices = scored_nights(folder, options, monitor.part(0, _FINDING_SHARE))
    people = person_numbers([night.name for night in nights], [night.recording.patient for night in nights])
    rest, share = monitor.part(_FINDING_SHARE, 1 - _EYES_SHARE), _staging_share(nights)
    staging_model = stage_report = breathing_model = breathing_report = eye_model = eye_report = None
    refusals = []
    try:
        card, correction, stage_report = train_stages(nights, people, tune, notices, rest.part(0, share))
        staging_model = LabModel(output.name, card, correction)
    except CannotFit as error:
        refusals.append(_refusal("staging", error, holds_bundle_files(output)))
    try:
        breathing_model, breathing_report = train_breathing(nights, people, rules, notices, rest.part(share, 1))
    except CannotFit as error:
        refusals.append(_refusal("breathing", error, holds_bundle_files(output / LAB_BREATHING_FOLDER)))
    if any(night.eye_marks for night in nights):
        try:
            eye_model, eye_report = train_eyes(nights, people, notices, monitor.part(1 - _EYES_SHARE, 1))
        except CannotFit as error:
            refusals.append(_refusal("eye", error, holds_bundle_files(output / LAB_EYES_FOLDER)))
    if not (staging_model or breathing_model or eye_model):
        raise SleepviewerError(" ".join([*refusals, *_first_causes(notices)]))
    for model in filter(None, [staging_model, breathing_model, eye_model]):
        model.write(output)
    return LabReport(stage_report, breathing_report, tuple(refusals), tuple(notices), eye_report)


def _check_output(output: Path) -> None:
    """Fail now, and not after minutes of training."""
    if holds_bundle_files(output) and not holds_lab_model(output):
        raise _taken(output)
    _check_subfolder(output / LAB_BREATHING_FOLDER, BREATHING_KIND)
    _check_subfolder(output / LAB_EYES_FOLDER, LAB_EYES_KIND)


def _check_subfolder(folder: Path, kind: BundleKind) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise SleepviewerError(f"{existing} is a file, and a model is a folder; choose another name")
    if not os.access(existing, os.W_OK):
        raise SleepviewerError(f"{existing} cannot be written to; choose another place for the model")
    if holds_bundle_files(folder) and kind_name(folder) != kind.name:
        raise _taken(folder)


def _taken(folder: Path) -> SleepviewerError:
    return SleepviewerError(f"{folder} holds another program's files or another kind of model; choose a new folder")


def _staging_share(nights: Sequence[ScoredNight]) -> float:
    """Return the share of the progress bar. A night takes about as long for either model."""
    staged = sum(night.has_stages for night in nights)
    return staged / max(staged + sum(night.breathing is not None for night in nights), 1)


def _refusal(kind: str, error: CannotFit, has_earlier: bool) -> str:
    refusal = f"No {kind} model was fitted: {error}."
    return f"{refusal} The folder keeps its earlier one." if has_earlier else refusal


def _first_causes(notices: list[str]) -> list[str]:
    """Return why the first recordings were left out."""
    causes = [notice for notice in notices if LEFT_OUT in notice]
    more = len(causes) - _NOTICES_IN_AN_ERROR
    return [*causes[:_NOTICES_IN_AN_ERROR], f"There are {more} more such notices."] if more > 0 else causes
