"""The report of one night, from a scoring in memory or from files."""

from dataclasses import replace
from pathlib import Path

from sleepviewer.analysis.lab import NO_CHOICE, Lab, StudyChoice
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.analysis.results import NightResults, scoring_results
from sleepviewer.analysis.signing import results_as_signed
from sleepviewer.analysis.studies import settled
from sleepviewer.core import SILENT, Kind, Monitor, Scoring, SleepviewerError, StudyType
from sleepviewer.core.files import refuse_to_overwrite, write_atomically
from sleepviewer.core.report_layout import PLAIN_STYLE, ReportStyle
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.formats.scorings.reading import embedded_scoring
from sleepviewer.report.formats import NIGHT_FORMATS, NightReport, ending_of
from sleepviewer.report.layout.document import Document
from sleepviewer.report.one_night.pages import night_document
from sleepviewer.report.writing import check_report_path
from sleepviewer.review.details import with_night_details
from sleepviewer.review.listing.earlier import earlier_studies
from sleepviewer.review.locating import recording_of_review
from sleepviewer.review.night_before import with_night_before
from sleepviewer.review.sources import NotScored, counted_scoring, load_scoring, recording_at


def write_report(
    scoring: Scoring, analysis: NightAnalysis, path: Path, style: ReportStyle = PLAIN_STYLE, monitor: Monitor = SILENT
) -> None:
    """Write the report in the format that `path` ends in."""
    refuse_to_overwrite(path, [analysis.recording.path])
    check_report_path(path, NIGHT_FORMATS)
    results = analysis.results(with_night_before(scoring, analysis), monitor.part(0, 0.8))
    monitor.step(0.8, "Writing the report")
    write_results(results, path, style, analysis.recording.path)


def report_file(
    source: Path,
    output: Path,
    lab: Lab,
    *,
    scoring_path: Path | None = None,
    options: ReadOptions = NO_CHOICES,
    choice: StudyChoice = NO_CHOICE,
    style: ReportStyle = PLAIN_STYLE,
    monitor: Monitor = SILENT,
) -> NightResults:
    """Write the report of a recording, or of a scoring alone, and return what it says."""
    refuse_to_overwrite(output, [source, scoring_path])
    check_report_path(output, NIGHT_FORMATS)
    recording = recording_at(source)
    if scoring_path and not recording:
        raise SleepviewerError(f"--scoring goes with a recording, and {source.name} is not one")
    recording = recording or recording_of_review(source)
    if recording:
        analysis = NightAnalysis(recording, lab)
        scoring = _scoring(scoring_path or source, analysis, options, choice)
        analysis.signals(monitor.part(0, 0.4))
        results = analysis.results(with_night_before(analysis.settled(scoring, choice), analysis), monitor.part(0.4, 1))
    else:
        results = results_as_signed(scoring_results(settled(load_scoring(source, None, options), lab, choice)))
    results = replace(results, file_name=source.name)
    write_results(results, output, style, recording.path if recording else source)
    return results


def write_results(results: NightResults, path: Path, style: ReportStyle, like: Path) -> None:
    """Write counted results in the format that `path` ends in, for the readers of the file `like`."""

    def compose() -> Document:
        return night_document(replace(results, earlier_studies=earlier_studies(results.scoring, like)), style)

    report = NightReport(results.fields(), compose, results, style)
    write_atomically(path, NIGHT_FORMATS[ending_of(path, NIGHT_FORMATS)].content(report), like)


def _scoring(path: Path, analysis: NightAnalysis, options: ReadOptions, choice: StudyChoice) -> Scoring:
    recording = analysis.recording
    try:
        return counted_scoring(path, analysis, options)
    except NotScored:
        # A home test has its oximetry, and perhaps an estimate, before anyone has scored it.
        has_eeg = any(channel.kind is Kind.EEG for channel in recording.channels)
        if path != recording.path or (has_eeg and choice.type is not StudyType.HOME):
            raise
        unscored = embedded_scoring(recording, None, options) if recording.annotations else Scoring()
        return with_night_details(unscored, recording)
