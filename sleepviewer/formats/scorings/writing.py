"""Write a scoring in the format that its ending names."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from sleepviewer.core import SILENT, FormatError, Monitor, Recording, Scoring, Start
from sleepviewer.core.files import file_name_part, refuse_to_overwrite, replacing, write_atomically
from sleepviewer.formats.edf.writer import annotation_file_bytes, check_with_pyedflib
from sleepviewer.formats.scorings import bids, luna, own_csv, stage_lists
from sleepviewer.formats.scorings.belonging import conflict_notes
from sleepviewer.formats.scorings.details import review_summary
from sleepviewer.formats.scorings.edf_plus import annotations_of
from sleepviewer.formats.scorings.embedded import write_copy
from sleepviewer.formats.scorings.finding import may_hold_signals
from sleepviewer.formats.scorings.nsrr_writer import nsrr_bytes
from sleepviewer.formats.spelling import counted

FORMATS = {
    ".edf": "EDF+ scoring, Polyman style",
    ".csv": "CSV, a row per epoch",
    ".events.csv": "CSV, a row per event",
    ".txt": "A stage per line",
    ".annot": "Luna annotations",
    ".xml": "NSRR XML",
    ".tsv": "BIDS events, with their JSON file",
}
_TEXT_WRITERS: dict[str, Callable[[Scoring], bytes]] = {
    ".csv": own_csv.epoch_csv_bytes,
    ".events.csv": own_csv.event_csv_bytes,
    ".txt": stage_lists.stage_list_bytes,
    ".annot": luna.annot_bytes,
    ".xml": nsrr_bytes,
    ".tsv": bids.events_tsv_bytes,
}
_STAGES_ONLY = (".csv", ".txt")


def ending_of(path: Path) -> str:
    """Return the key of FORMATS that a file's name picks."""
    endings = [ending for ending in FORMATS if path.name.lower().endswith(ending)]
    if not endings:
        raise FormatError(f"{path.name} has no ending of a scoring; use one of {', '.join(FORMATS)}")
    return max(endings, key=len)


def write_scoring(
    scoring: Scoring, path: str | PathLike[str], recording: Recording | None = None, *, like: Path | None = None
) -> None:
    """Write the file whole or not at all. It may replace an earlier export, but never a recording.

    It is as readable as the recording or, without one, as the file `like`.
    """
    path, like = Path(path), recording.path if recording else like
    ending = ending_of(path)
    _refuse_to_replace_recording(path, recording)
    if ending in _STAGES_ONLY and not scoring.stages:
        raise FormatError(f"the scoring has no stages to write as {ending}; .events.csv and .edf hold its events")
    scoring = held_by(ending, _completed_from(scoring, recording))
    if ending == ".edf":
        annotations = annotations_of(scoring)
        with replacing(path, like) as scratch:
            scratch.write_bytes(annotation_file_bytes(annotations, scoring.start, scoring.patient))
            check_with_pyedflib(scratch, annotations)
    elif ending == ".tsv":
        with replacing(path, like) as scratch:
            scratch.write_bytes(_TEXT_WRITERS[ending](scoring))
            write_atomically(bids.sidecar_to_write(path), bids.sidecar_bytes(scoring), like)
    else:
        write_atomically(path, _TEXT_WRITERS[ending](scoring), like)


def write_embedded(
    scoring: Scoring, recording: Recording, path: str | PathLike[str], monitor: Monitor = SILENT
) -> None:
    """Write a copy of the recording that carries the scoring in place of any that it had."""
    _refuse_to_replace_recording(Path(path), recording)
    write_copy(_completed_from(scoring, recording), recording, Path(path), monitor)


def proposed_name(recording_path: Path, scoring: Scoring, ending: str) -> str:
    """Return a name that Polyman pairs with the recording, and that tells automatic stages from reviewed ones."""
    if ending == ".tsv" and bids.entities(recording_path) and recording_path.name.startswith("sub-"):
        return f"{recording_path.stem.rpartition('_')[0]}_events.tsv"
    tag = stage_lists.unreviewed_tag(held_by(ending, scoring))
    scorer = file_name_part(scoring.scorer) if scoring.reviewed_count or not tag else ""
    return f"{recording_path.stem}_{scorer or 'scoring'}{tag}{'_events' if ending == '.tsv' else ''}{ending}"


def export_notices(scoring: Scoring, path: Path) -> list[str]:
    """Say, before or after writing, what in this file is unreviewed and what it has no room for."""
    ending = ending_of(path)
    held = held_by(ending, scoring)
    notices = []
    unscored = any(held.stages[epoch] is None for epoch in held.lights.epochs(len(held.stages)))
    if unscored or held.suggested_count or any(event.awaits_review for event in held.events):
        notices.append(f"Not fully reviewed: {review_summary(held)}.")
    if ending == ".txt" and (tag := stage_lists.unreviewed_tag(held)) and tag not in path.name:
        notices.append(f"A stage per line has no room to say so. A name that says it: {path.stem}{tag}{path.suffix}")
    if ending == ".txt" and conflict_notes(scoring):
        notices.append("A stage per line has no room to say that the scoring came from another patient or night.")
    if ending in _STAGES_ONLY and scoring.events:
        notices.append(f"This format holds stages only, and leaves out {counted(len(scoring.events), 'event')}.")
    return notices


def _refuse_to_replace_recording(path: Path, recording: Recording | None) -> None:
    refuse_to_overwrite(path, [recording.path if recording else None])
    if path.is_file() and may_hold_signals(path):
        raise FormatError(f"{path} is a recording and is never written over; choose another name")


def _completed_from(scoring: Scoring, recording: Recording | None) -> Scoring:
    if recording is None:
        return replace(scoring, patient=scoring.header_patient)
    start = recording.start if scoring.start == Start() else scoring.start
    return replace(scoring, start=start, patient=recording.patient)


def held_by(ending: str, scoring: Scoring) -> Scoring:
    """Return the part of a scoring that a format holds."""
    if ending == ".events.csv":
        return own_csv.events_only(scoring)
    return own_csv.stages_only(scoring) if ending in _STAGES_ONLY else scoring
