"""The report of one night, from a scoring in memory or from files."""

from dataclasses import replace
from pathlib import Path

from sleepviewer.core import (
    POSITIONS,
    SILENT,
    Kind,
    Monitor,
    Recording,
    Rules,
    Scoring,
    SleepviewerError,
    Status,
)
from sleepviewer.core.files import refuse_to_overwrite
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.formats.scorings.reading import embedded_scoring, night_marks
from sleepviewer.report.one_night.pages import night_document
from sleepviewer.report.one_night.study import Study, study_of
from sleepviewer.report.writing import check_report_path, write_as
from sleepviewer.review.sources import NotScored, load_scoring, recording_at
from sleepviewer.review.store import REVIEW_SUFFIX


def write_report(
    scoring: Scoring,
    recording: Recording | None,
    path: Path,
    heading: str = "",
    monitor: Monitor = SILENT,
) -> None:
    """Write PDF, HTML or JSON, by the ending of `path`."""
    check_report_path(path)
    refuse_to_overwrite(path, [recording.path if recording else None])
    study = study_of(scoring, recording, monitor.part(0, 0.8))
    monitor.step(0.8, "Writing the report")
    _write(study, path, heading)


def report_file(
    source: Path,
    output: Path,
    *,
    scoring_path: Path | None = None,
    options: ReadOptions = NO_CHOICES,
    scorer: str | None = None,
    heading: str = "",
    lab_rules: Rules | None = None,
    monitor: Monitor = SILENT,
) -> Study:
    """Write the report of a recording, or of a scoring alone, and return what it says."""
    check_report_path(output)
    refuse_to_overwrite(output, [source, scoring_path])
    recording = recording_at(source)
    if scoring_path and not recording:
        raise SleepviewerError(f"--scoring goes with a recording, and {source.name} is not one")
    scoring = _scoring(scoring_path or source, recording, options, scorer)
    if lab_rules and _has_no_rules_of_its_own(scoring):
        scoring = replace(scoring, rules=lab_rules)
    if recording and scoring_path and not scoring_path.name.lower().endswith(REVIEW_SUFFIX) and not scoring.signature:
        scoring = _with_marks_of(recording, scoring)
    study = replace(study_of(scoring, recording, monitor), file_name=source.name)
    _write(study, output, heading)
    return study


def _write(study: Study, path: Path, heading: str) -> None:
    write_as(path, study.fields(), lambda: night_document(study, heading))


def _scoring(path: Path, recording: Recording | None, options: ReadOptions, scorer: str | None) -> Scoring:
    try:
        return load_scoring(path, recording, options, scorer)
    except NotScored:
        # A night without EEG has its oximetry, and perhaps an estimate, before anyone has scored it.
        if not recording or path != recording.path or any(channel.kind is Kind.EEG for channel in recording.channels):
            raise
        return embedded_scoring(recording) if recording.annotations else Scoring()


def _with_marks_of(recording: Recording, scoring: Scoring) -> Scoring:
    """Fill in the lights and positions that the night staff marked in the recording, as a new review does."""
    marks = night_marks(recording)
    if (lights := scoring.lights.filled_from(marks.lights)) != scoring.lights:
        scoring = replace(
            scoring, lights=lights, notices=(*scoring.notices, "Lights marks are taken from the recording.")
        )
    positions = [event for event in marks.events if event.type in POSITIONS]
    if positions and not any(event.type in POSITIONS for event in scoring.events):
        events = tuple(sorted((*scoring.events, *positions), key=lambda event: event.onset_s))
        scoring = replace(scoring, events=events, notices=(*scoring.notices, "Positions are taken from the recording."))
    return scoring


def _has_no_rules_of_its_own(scoring: Scoring) -> bool:
    statuses = {*scoring.statuses, *(event.status for event in scoring.events)}
    return scoring.rules == Rules() and not scoring.signature and statuses <= {Status.IMPORTED, Status.NOT_SCORED}
