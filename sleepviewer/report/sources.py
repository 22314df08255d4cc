"""From a file on disk to its report."""

from dataclasses import replace
from pathlib import Path

from sleepviewer.core import SILENT, Kind, Monitor, Recording, Rules, Scoring, SleepviewerError, Status
from sleepviewer.core.files import refuse_to_overwrite
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.formats.scorings.reading import embedded_scoring
from sleepviewer.report.night import write_study
from sleepviewer.report.study import Study, study_of
from sleepviewer.report.writing import check_report_path
from sleepviewer.review.sources import NotScored, load_scoring, recording_at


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
    study = replace(study_of(scoring, recording, monitor), file_name=source.name)
    write_study(study, output, heading)
    return study


def _scoring(path: Path, recording: Recording | None, options: ReadOptions, scorer: str | None) -> Scoring:
    try:
        return load_scoring(path, recording, options, scorer)
    except NotScored:
        # A night without EEG has its oximetry, and perhaps an estimate, before anyone has scored it.
        if not recording or path != recording.path or any(channel.kind is Kind.EEG for channel in recording.channels):
            raise
        return embedded_scoring(recording) if recording.annotations else Scoring()


def _has_no_rules_of_its_own(scoring: Scoring) -> bool:
    statuses = {*scoring.statuses, *(event.status for event in scoring.events)}
    return scoring.rules == Rules() and not scoring.signature and statuses <= {Status.IMPORTED, Status.NOT_SCORED}
