"""BIDS: an events.tsv, and the JSON file that explains its columns."""

import csv
import io
from pathlib import Path
from typing import Any

import msgspec

from sleepviewer.core import FormatError, Scoring, Status
from sleepviewer.formats.csv_cells import guarded
from sleepviewer.formats.scorings.details import decode_details, encode_details, export_details_of, review_summary
from sleepviewer.formats.scorings.own_csv import EVENT_COLUMNS, PROBABILITY_COLUMNS, event_cells, probability_cells
from sleepviewer.formats.scorings.rows import scored_rows
from sleepviewer.formats.scorings.table_rows import Legend
from sleepviewer.formats.scorings.tables import plain_name
from sleepviewer.formats.scorings.text_files import read_text
from sleepviewer.formats.spelling import decimal

_OURS = "Sleepviewer"
_FOLDERS_TO_ROOT = 4  # sub-01/ses-01/eeg
_COLUMNS: dict[str, dict[str, object]] = {
    "onset": {"Description": "From the first sample of the recording", "Units": "s"},
    "duration": {"Description": "Length of the epoch or event", "Units": "s"},
    "trial_type": {
        "Description": "The EDF+ standard text. 'Sleep stage ?' is unscorable; an epoch that is not scored has no row"
    },
    "channel": {"Description": "The channel or derivation that the event was scored on"},
    "status": {
        "Description": "Who stands behind the row",
        "Levels": {
            Status.SUGGESTED: "Automatic, and not reviewed",
            Status.ACCEPTED: "Automatic, and a person agreed",
            Status.ACCEPTED_RANGE: "Automatic, and accepted by a person along with many others",
            Status.CORRECTED: "Automatic, and changed by a person",
            Status.SCORED: "Scored by a person",
            Status.IMPORTED: "Taken from another program's file",
        },
    },
    "text": {"Description": "A comment's words, or a note on an event"},
    "reason": {"Description": "Why a detector suggested the event"},
    "desaturation_pct": {"Description": "Depth of the desaturation", "Units": "%"},
    **{name: {"Description": f"The model's probability of stage {name[2:]}"} for name in PROBABILITY_COLUMNS},
}


def events_tsv_bytes(scoring: Scoring) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(("onset", "duration", "trial_type", *EVENT_COLUMNS, *PROBABILITY_COLUMNS))
    for row in scored_rows(scoring):
        times = (decimal(row.onset_s), decimal(row.duration_s or 0))
        writer.writerow(
            guarded(cell) or "n/a" for cell in (*times, row.label, *event_cells(row), *probability_cells(row))
        )
    return text.getvalue().encode()


def sidecar_bytes(scoring: Scoring) -> bytes:
    about = {
        "Description": review_summary(scoring),
        "Details": msgspec.Raw(encode_details(export_details_of(scoring))),
    }
    return msgspec.json.format(msgspec.json.encode({**_COLUMNS, _OURS: about})) + b"\n"


def sidecar_to_write(path: Path) -> Path:
    """The user did not name this file, so it replaces only an earlier export's."""
    sidecar = path.with_suffix(".json")
    if sidecar.exists() and f'"{_OURS}": {{'.encode() not in sidecar.read_bytes():
        raise FormatError(f"{path.name} needs {sidecar.name} beside it, which is another file; choose another name")
    return sidecar


def scorer_in_sidecar(path: Path) -> str:
    """Return whose scoring the JSON file of an earlier export describes, if there is one."""
    details = decode_details(read_sidecars(path)[1])
    return details.scorer if details else ""


def read_sidecars(path: Path) -> tuple[dict[str, Legend], str]:
    """Return what the JSON files that apply to a table say of its columns, and our details if it is our export."""
    entries: dict[str, Any] = {}
    for sidecar in _sidecars(path):
        try:
            content = msgspec.json.decode(read_text(sidecar))
        except (ValueError, RecursionError) as error:
            raise FormatError(f"{sidecar.name}, which explains its columns, cannot be read: {error}") from error
        if isinstance(content, dict):
            entries |= {name: entry for name, entry in content.items() if isinstance(entry, dict)}
    details = entries.get(_OURS, {}).get("Details")
    legends = {plain_name(name): _legend(entry) for name, entry in entries.items()}
    return legends, msgspec.json.encode(details).decode() if details else ""


def entities(path: Path) -> set[str]:
    """Return the parts of a BIDS name but its last, such as sub-01 and task-sleep."""
    return set(path.stem.lower().split("_")[:-1])


def _sidecars(path: Path) -> list[Path]:
    """By BIDS inheritance a file applies from any folder above, if it names nothing else. The nearest comes last."""
    inherited = [
        candidate
        for folder in reversed(path.absolute().parents[:_FOLDERS_TO_ROOT])
        if path.stem.lower().endswith("_events")
        for candidate in sorted(folder.glob("*events.json"), key=lambda found: len(found.name))
        if entities(candidate) <= entities(path) and candidate.stem.split("_")[-1] == "events"
    ]
    return [sidecar for sidecar in (*inherited, path.with_suffix(".json")) if sidecar.is_file()]


def _legend(entry: dict[str, Any]) -> Legend:
    levels = entry["Levels"] if isinstance(entry.get("Levels"), dict) else {}
    names = {code: level.get("Description") if isinstance(level, dict) else level for code, level in levels.items()}
    return Legend(
        str(entry.get("Description", "")), {code: name for code, name in names.items() if isinstance(name, str)}
    )
