"""Coded copies of a folder's recordings and EDF+ scorings, with a key that is kept apart from them."""

import os
import secrets
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from sleepviewer.core import SILENT, FormatError, Monitor, Patient, Recording, SleepviewerError, Start
from sleepviewer.core.ages import age_band
from sleepviewer.core.errors import describe
from sleepviewer.core.files import replacing, write_atomically
from sleepviewer.core.join_file import with_parts
from sleepviewer.formats.csv_cells import csv_bytes
from sleepviewer.formats.deidentify.content import Scrubber
from sleepviewer.formats.edf.converting import edf_layout, family_of
from sleepviewer.formats.edf.copying import write_edf_copy
from sleepviewer.formats.edf.header import text_of
from sleepviewer.formats.edf.samples import EdfSource
from sleepviewer.formats.edf.writer import annotation_file_bytes
from sleepviewer.formats.joining.samples import parts_of
from sleepviewer.formats.recordings import (
    EDF_SUFFIXES,
    find_recordings,
    open_recording_or_scoring,
    scored_recordings,
)
from sleepviewer.formats.scorings.finding import scoring_files
from sleepviewer.formats.scorings.patients import CODE_LENGTH, CODE_LETTERS
from sleepviewer.formats.spelling import listed

_KEY_COLUMNS = ("code", "copy", "original", "patient", "identifier", "birth_date", "start_date", "start_time")


@dataclass(frozen=True)
class DeidentifiedFolder:
    copies: tuple[Path, ...]
    key: Path
    failures: tuple[str, ...]  # one line for each file that was not copied
    notices: tuple[str, ...]


@dataclass(frozen=True)
class KnownNames:
    """What a recording's reviews say of its people."""

    patient: Patient  # as corrected
    words: str = ""  # every name and number that was typed


@dataclass(frozen=True)
class _Copy:
    original: Recording
    code: str
    name: str
    known: KnownNames


def deidentify_folder(
    folder: Path,
    output: Path,
    key: Path | None = None,
    monitor: Monitor = SILENT,
    known_names: Callable[[Recording], KnownNames] = lambda recording: KnownNames(recording.patient),
) -> DeidentifiedFolder:
    """Copy what lies in `folder` and below into the empty folder `output`. A bad file does not stop the others."""
    folder, output = folder.resolve(), output.resolve()
    key = key.resolve() if key else _free_key_path(output)
    _check_places(folder, output, key)
    paths, others = _files(folder)
    originals, failures = _opened(paths)
    if not originals:
        raise FormatError(failures[0] if failures else f"{folder} holds no recordings")
    copies = _coded(originals, known_names)
    output.mkdir(parents=True, exist_ok=True)
    _write_key(key, copies)  # first, so that no copy ever exists without it
    written = []
    for done, copy in enumerate(copies):
        try:
            patient = _coded_patient(copy.code, copies)
            _write(copy, patient, output / copy.name, monitor.part(done / len(copies), (done + 1) / len(copies)))
            written.append(copy)
        except (FormatError, OSError) as error:
            failures.append(f"Cannot copy {copy.original.path.name}: {describe(error)}")
    return DeidentifiedFolder(
        tuple(output / copy.name for copy in written), key, tuple(failures), _notices(written, others)
    )


def _free_key_path(output: Path) -> Path:
    names = (f"{output.name}-key{f'-{number}' if number > 1 else ''}.csv" for number in count(1))
    paths = (output.parent / name for name in names)
    return next(path for path in paths if not os.path.lexists(path))


def _check_places(folder: Path, output: Path, key: Path) -> None:
    if not folder.is_dir():
        raise SleepviewerError(f"{folder} is not a folder; name the folder that holds the recordings")
    # Whatever lies there already would be sent off with the copies.
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise SleepviewerError(f"{output} is not an empty folder; name a new one for the copies")
    if key.is_relative_to(output):
        raise SleepviewerError(f"the key {key} would lie among the copies; name a place outside {output}")
    if key.exists():
        raise SleepviewerError(f"{key} exists, and a key is never written over; choose another name")


def _files(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return the recordings and EDF+ scorings in a folder and below, and the scorings in other formats."""
    wanted, others = [], []
    for place in _folders(folder):
        recordings = find_recordings(place)
        taken = set(with_parts(recordings))
        scorings = [path for path in scoring_files(place) if path not in taken]
        wanted += recordings + [path for path in scorings if path.suffix.lower() in EDF_SUFFIXES]
        others += [path for path in scorings if path.suffix.lower() not in EDF_SUFFIXES]
    return wanted, others


def _folders(folder: Path) -> Iterator[Path]:
    yield folder
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not (path.is_symlink() or path.name.startswith(".") or path.suffix.lower() == ".mff"):
            yield from _folders(path)


def _opened(paths: list[Path]) -> tuple[list[Recording], list[str]]:
    originals, failures = [], []
    for path in paths:
        try:
            originals.append(open_recording_or_scoring(path))
        except FormatError as error:
            failures.append(str(error))
    return originals, failures


def _coded(originals: list[Recording], known_names: Callable[[Recording], KnownNames]) -> list[_Copy]:
    """Give each night a random code, which its scorings share, and order the copies by it to hide the old order."""
    codes = {original.path: "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH)) for original in originals}
    codes |= {part.recording.path: codes[original.path] for original in originals for part in parts_of(original)}
    known = {codes[original.path]: known_names(original) for original in originals if original.channels}
    scorings: Counter[str] = Counter()
    copies = []
    for original in originals:
        code = codes[original.path]
        ending = family_of(original).lower() if original.channels else "edf"
        name = f"{code}.{ending}"
        if isinstance(original.source, EdfSource) and original.source.header.is_scoring:
            scored = scored_recordings(original)
            code = codes.get(scored[0], code) if len(scored) == 1 else code
            scorings[code] += 1
            name = f"{code}_scoring{scorings[code]}.{ending}"
        copies.append(_Copy(original, code, name, known.get(code, KnownNames(original.patient))))
    return sorted(copies, key=lambda copy: copy.name)


def _write_key(key: Path, copies: list[_Copy]) -> None:
    rows = []
    for copy in copies:
        patient, start = copy.known.patient, copy.original.start
        who = (patient.name, patient.identifier, patient.birth_date)
        rows.append((copy.code, copy.name, str(copy.original.path), *who, start.date, start.time))
    key.parent.mkdir(parents=True, exist_ok=True)
    # Made anew or not at all, and for its owner's eyes only.
    with open(key, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(csv_bytes(_KEY_COLUMNS, rows))
        file.flush()
        os.fsync(file.fileno())


def _coded_patient(code: str, copies: list[_Copy]) -> Patient:
    """A night and its scorings are matched by their patient field, so they share a child's age band too."""
    bands = (age_band(_aged_patient(copy), copy.original.start) for copy in copies if copy.code == code)
    band = next(filter(None, bands), "")
    return Patient(identifier=code, header_line=f"{code} X X X {band}" if band else "")


def _aged_patient(copy: _Copy) -> Patient:
    """A scoring may know the birth date that its recording lacks."""
    return copy.known.patient if copy.known.patient.birth_date or copy.original.channels else copy.original.patient


def _write(copy: _Copy, patient: Patient, path: Path, monitor: Monitor) -> None:
    # A fresh object, so that the annotations and cached samples of a large folder do not pile up in memory.
    original = open_recording_or_scoring(copy.original.path)
    if original.fingerprint != copy.original.fingerprint:
        raise FormatError("it changed while the folder was being copied")
    start = Start(None, original.start.time)
    scrubber = Scrubber(original, f"{_telling_text(original)} {copy.known.words}")
    if not original.channels:
        write_atomically(path, annotation_file_bytes(scrubber.annotations(), start, patient))
        return
    # A converted file lies outside the output, since its labels are not scrubbed yet and a kill would leave it behind.
    with edf_layout(original, path.parent.parent) as layout, replacing(path) as scratch:
        signals = [scrubber.signal_fields(*each) for each in enumerate(layout.records.header.sampled_signals)]
        write_edf_copy(layout, scratch, start, patient, signals, scrubber.annotations(), monitor)


def _telling_text(original: Recording) -> str:
    patient = original.patient
    staff = text_of(original.source.header.fields["recording"]) if isinstance(original.source, EdfSource) else ""
    parts = [_telling_text(part.recording) for part in parts_of(original)]
    return " ".join((patient.header_line, patient.name, patient.identifier, staff, original.path.stem, *parts))


def _notices(copies: list[_Copy], other_scorings: list[Path]) -> tuple[str, ...]:
    notices = []
    converted = [copy.original.path.name for copy in copies if not isinstance(copy.original.source, EdfSource)]
    if converted:
        notices.append(f"{listed(converted)} became EDF, with 16 bits over each signal's range.")
    names = [path.name for path in other_scorings]
    if names:
        notices.append(f"Only scorings in EDF+ are copied, so not {listed(names)}; export them as .edf first.")
    return tuple(notices)
