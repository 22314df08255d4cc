"""Open a recording in any format, and find the recordings in a folder."""

from os import PathLike
from pathlib import Path

from sleepviewer.core import FormatError, Recording
from sleepviewer.core.join_file import JOIN_SUFFIX, is_join, without_joined_parts
from sleepviewer.formats.channel_corrections import with_remembered_corrections
from sleepviewer.formats.edf.header import BLOCK_BYTES, header_if_readable, looks_like_edf
from sleepviewer.formats.edf.reader import read_edf
from sleepviewer.formats.night_names import is_named_after

EDF_SUFFIXES = (".edf", ".bdf", ".rec")
MNE_SUFFIXES = (".vhdr", ".ahdr", ".set", ".fif", ".fif.gz", ".gdf", ".cnt", ".cdt", ".mff", ".nedf", ".lay", ".eeg")
RECORDING_SUFFIXES = EDF_SUFFIXES + MNE_SUFFIXES
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")  # a recording only where an oximeter wrote it
_LOOKED_AT = (*RECORDING_SUFFIXES, *TABLE_SUFFIXES, JOIN_SUFFIX)

# mne reads these too, but they are rare in sleep labs or mostly mean something else, so they are not looked for.
_RARE_SUFFIXES = (".dat", ".data", ".mat", ".nxe", ".ns3", ".dap", ".sqd", ".con", ".ds", ".mefd", ".snirf")
# Files that are only a part of a recording, with the ending of its main file.
_MAIN_SUFFIXES = {".eeg": ".vhdr", ".vmrk": ".vhdr", ".fdt": ".set"}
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
        candidates = scored_recordings(recording)
        scored = candidates[0] if len(candidates) == 1 else None
        advice = f"open its recording, {scored.name}" if scored else "open the recording that it scores"
        raise ScoringNotRecording(f"{recording.path.name} is a scoring without signals; {advice}", scored)
    return recording


def open_recording_or_scoring(path: Path) -> Recording:
    """As `open_recording`, but an EDF+ scoring comes back as a recording without channels. Content outranks name."""
    if is_join(path):
        from sleepviewer.formats.joining.reader import read_join

        return with_remembered_corrections(read_join(path, open_single_file))
    return with_remembered_corrections(open_single_file(path))


def open_single_file(path: Path) -> Recording:
    """Return a recording or an EDF+ scoring as its file has it, without a user's corrections."""
    head = _head(path)
    if looks_like_edf(head):
        return read_edf(path)
    if head and path.suffix.lower() in TABLE_SUFFIXES:
        from sleepviewer.formats.oximeter.reader import read_oximeter_table

        recording = read_oximeter_table(path)
        if recording:
            return recording
    path = _main_file(path)
    if (head or path.is_dir()) and path.name.lower().endswith(MNE_SUFFIXES + _RARE_SUFFIXES):
        from sleepviewer.formats.mne_reader import read_with_mne

        return read_with_mne(path)
    raise FormatError(f"Cannot open {path.name}: {_cause(path, head)}")


def is_edf(path: Path) -> bool:
    """Whether a file is EDF or BDF, or is named so and is no text, so that their reader can say what is wrong."""
    head = _head(path)
    return looks_like_edf(head) or (path.suffix.lower() in (".edf", ".bdf") and b"\n" not in head[:8])


def is_oximetry(path: Path) -> bool:
    """Whether a file is an oximeter's table, which is a recording and never a scoring."""
    if path.suffix.lower() not in TABLE_SUFFIXES or not path.is_file():
        return False
    from sleepviewer.formats.oximeter.reader import is_oximeter_table

    return is_oximeter_table(path)


def find_recordings(folder: Path) -> list[Path]:
    """Return the recordings in a folder, by name. A damaged one is listed, so that opening it can say why.

    A join stands for its parts.
    """
    return without_joined_parts(sorted(path for path in Path(folder).iterdir() if is_recording(path)))


def joins_in(folder: Path) -> list[Path]:
    """Return a folder's joins, by name."""
    try:
        return sorted(path for path in folder.iterdir() if is_join(path) and is_recording(path))
    except OSError:
        return []


def scored_recordings(scoring: Recording) -> list[Path]:
    """Return the recordings beside an EDF+ scoring that its name, or else its patient and start, point to.

    There can be several, since anonymised nights often share a dummy patient and start.
    """
    name = scoring.path.stem.lower()
    try:
        beside = sorted(scoring.path.parent.iterdir())
    except OSError:
        return []
    if named := [path for path in beside if is_named_after(name, path.stem.lower()) and is_recording(path)]:
        return [max(named, key=lambda path: len(path.stem))]
    matches = [path for path in beside if is_recording(path) and _shares_night(scoring, path)]
    # Sleep-EDF's SC4001EC-Hypnogram scores SC4001E0-PSG.
    by_prefix = ([path for path in matches if path.stem.lower()[:n] == name[:n]] for n in range(len(name), 2, -1))
    return next(filter(None, by_prefix), matches)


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


def _main_file(path: Path) -> Path:
    suffix = _MAIN_SUFFIXES.get(path.suffix.lower())
    return path.with_suffix(suffix) if suffix and path.with_suffix(suffix).exists() else path


def _cause(path: Path, head: bytes) -> str:
    if not path.is_file():
        return "it is a folder; choose a recording in it" if path.is_dir() else "it is not a regular file"
    if not head:
        return "the file is empty"
    if path.suffix.lower() in TABLE_SUFFIXES and not head.lstrip().startswith(tuple(_LOOKALIKES)):
        return "it is not EDF, nor an oximeter's table with a time and SpO2 on each line; import a scoring instead"
    known = (cause for start, cause in _LOOKALIKES.items() if head.lstrip().startswith(start))
    return next(known, f"it is not EDF, BDF or another known kind of recording ({' '.join(MNE_SUFFIXES)})")


def may_be_recording(name: str) -> bool:
    """Whether a file of this name is worth asking `is_recording` about."""
    return name.lower().endswith(_LOOKED_AT) and not name.startswith((".", "~"))


def companion_names(name: str) -> list[str]:
    """Return the names of the files that would hold the rest of a recording."""
    stem, dot, ending = name.rpartition(".")
    return [stem + suffix for suffix, main in _MAIN_SUFFIXES.items() if main == dot + ending.lower()]


def is_recording(path: Path) -> bool:
    """Whether a file is a recording, if a damaged one, and not a scoring or a recording's companion."""
    name = path.name.lower()
    if not may_be_recording(name) or _main_file(path) != path:
        return False
    if not name.endswith(RECORDING_SUFFIXES):
        return is_join(path) or is_oximetry(path)
    if not path.is_file():
        return name.endswith(".mff")
    header = header_if_readable(path)
    return header is None or not header.is_scoring
