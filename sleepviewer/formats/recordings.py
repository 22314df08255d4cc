"""Open a recording in any format, and find the recordings in a folder."""

import io
import os
from os import PathLike
from pathlib import Path

from sleepviewer.core import FormatError, Recording
from sleepviewer.formats.channel_corrections import with_remembered_corrections
from sleepviewer.formats.edf.header import BLOCK_BYTES, looks_like_edf, read_header
from sleepviewer.formats.edf.reader import read_edf

EDF_SUFFIXES = (".edf", ".bdf", ".rec")
MNE_SUFFIXES = (".vhdr", ".ahdr", ".set", ".fif", ".fif.gz", ".gdf", ".cnt", ".cdt", ".mff", ".nxe", ".lay", ".eeg")
RECORDING_SUFFIXES = EDF_SUFFIXES + MNE_SUFFIXES

_LOOKALIKES = {
    b"<": "it is not EDF but a web page or XML, as a failed download is",
    b"\x1f\x8b": "it is not EDF but a compressed file; unpack it first",
    b"PK\x03\x04": "it is not EDF but a zip archive; unpack it first",
    b"version https://git-lfs": "it is not EDF but a Git LFS pointer; fetch the file itself",
}


class ScoringNotRecording(FormatError):
    """The file is an EDF+ scoring without signals. `recording` is the one that it scores, if that lies beside it."""

    def __init__(self, message: str, recording: Path | None = None) -> None:
        super().__init__(message)
        self.recording = recording


def open_recording(path: str | PathLike[str]) -> Recording:
    """Open a recording without reading its samples. Raises `FormatError`, with the cause, where that cannot be done."""
    recording = open_recording_or_scoring(Path(path))
    if not recording.channels:
        scored = scored_recording(recording)
        advice = f"open its recording, {scored.name}" if scored else "open the recording that it scores"
        raise ScoringNotRecording(f"{recording.path.name} is a scoring without signals; {advice}", scored)
    return recording


def open_recording_or_scoring(path: Path) -> Recording:
    """As `open_recording`, but an EDF+ scoring comes back as a recording without channels. Content outranks name."""
    head = _head(path)
    if looks_like_edf(head):
        return with_remembered_corrections(read_edf(path))
    if _suits_mne(path, head):
        from sleepviewer.formats.mne_reader import read_with_mne

        return with_remembered_corrections(read_with_mne(path))
    raise FormatError(f"Cannot open {path.name}: {_cause(path, head)}")


def find_recordings(folder: Path) -> list[Path]:
    """Return the recordings in a folder, by name. A damaged one is listed, so that opening it can say why."""
    return sorted(path for path in Path(folder).iterdir() if _is_recording(path))


def scored_recording(scoring: Recording) -> Path | None:
    """Return the recording beside an EDF+ scoring that its name, or else its patient and start, point to."""
    name = scoring.path.stem.lower()
    try:
        candidates = find_recordings(scoring.path.parent)
    except OSError:
        return None
    if named := [path for path in candidates if _is_named_after(name, path.stem.lower())]:
        return max(named, key=lambda path: len(path.stem))
    matches = [path for path in candidates if _shares_night(scoring, path)]
    shared = [len(os.path.commonprefix([name, path.stem.lower()])) for path in matches]
    return matches[shared.index(max(shared))] if matches and shared.count(max(shared)) == 1 else None


def _is_named_after(name: str, stem: str) -> bool:
    """night1_ab is named after night1, and night12 is not."""
    return name.startswith(stem) and not (stem[-1:].isdigit() and name[len(stem) :][:1].isdigit())


def _shares_night(scoring: Recording, path: Path) -> bool:
    try:
        recording = read_edf(path)
    except FormatError:
        return False
    same_date = recording.start.date == scoring.start.date
    during = 0 <= scoring.start.time_of_day_s - recording.start.time_of_day_s + 1 <= recording.duration_s
    return recording.patient.header_line == scoring.patient.header_line and same_date and during


def _head(path: Path) -> bytes:
    try:
        path.stat()
        # Some formats are folders, and a pipe would wait for ever.
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(BLOCK_BYTES)
    except OSError as error:
        raise FormatError(f"Cannot open {path}: {error.strerror}") from error


def _suits_mne(path: Path, head: bytes) -> bool:
    if path.is_dir():
        return path.suffix.lower() in (".mff", ".ds")
    return bool(head) and path.name.lower().endswith(MNE_SUFFIXES)


def _cause(path: Path, head: bytes) -> str:
    if not path.is_file():
        return "it is a folder; choose a recording in it" if path.is_dir() else "it is not a regular file"
    if not head:
        return "the file is empty"
    known = (cause for start, cause in _LOOKALIKES.items() if head.lstrip().startswith(start))
    return next(known, f"it is not EDF, BDF or another known kind of recording ({' '.join(MNE_SUFFIXES)})")


def _is_recording(path: Path) -> bool:
    name = path.name.lower()
    if name.startswith((".", "~")) or not name.endswith(RECORDING_SUFFIXES):
        return False
    if name.endswith(".eeg"):  # BrainVision and other formats keep their samples under this ending
        return not any(path.with_suffix(suffix).exists() for suffix in (".vhdr", ".ahdr", ".edf", ".EDF"))
    if not path.is_file():
        return name.endswith(".mff")
    try:
        with io.FileIO(path) as file:
            return bool(read_header(file).sampled_signals)
    except (FormatError, OSError):
        return True
