"""The bytes of EDF+ headers and annotations. No library splits an annotation-only file into records."""

import datetime as dt
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sleepviewer.core import Annotation, FormatError, Patient, Start
from sleepviewer.core.date_digits import dotted_date
from sleepviewer.formats.edf.header import BDF_VERSION, SIGNAL_FIELDS
from sleepviewer.formats.edf.identity import MONTHS
from sleepviewer.formats.spelling import DECIMALS, decimal, without_accents

_MAX_RECORD_BYTES = 61_440
_PATIENT_LINE = re.compile(rf"[!-~]+ [MFX] (X|(0[1-9]|[12]\d|3[01])-({'|'.join(MONTHS)})-\d{{4}}) [!-~][ -~]*")
_YEARS = range(1985, 2085)  # all that a header's two digits can tell


def annotation_file_bytes(annotations: Sequence[Annotation], start: Start, patient: Patient) -> bytes:
    """Return a whole EDF+ file that holds only annotations."""
    fraction_s = start_fraction_s(start)
    stamp = f"+{decimal(fraction_s)}\x14\x14\0".encode()
    records = [bytearray(stamp)]
    for annotation in annotations:
        encoded = annotation_bytes(annotation, fraction_s)
        if len(records[-1]) + len(encoded) >= _MAX_RECORD_BYTES:
            records.append(bytearray(stamp))
        records[-1] += encoded
    samples = max(map(len, records)) // 2 + 1
    header = main_header(start, patient, "EDF+C", len(records), "0", 1)
    signal = b"".join(annotation_signal_fields("EDF", samples))
    return b"".join((header, signal, *(record.ljust(2 * samples, b"\0") for record in records)))


def start_fraction_s(start: Start) -> float:
    """The header holds whole seconds. The rest goes into each record's time stamp, and onto every onset."""
    return start.time.microsecond / 1e6 if start.time else 0


def annotation_bytes(annotation: Annotation, fraction_s: float) -> bytes:
    """Return one annotation as EDF+ stores it. `fraction_s` is the start's part of a second."""
    onset = decimal(round(annotation.onset_s, DECIMALS) + fraction_s)
    duration = "" if annotation.duration_s is None else f"\x15{decimal(annotation.duration_s)}"
    return f"{'' if onset.startswith('-') else '+'}{onset}{duration}\x14{annotation.text}\x14\0".encode()


def main_header(
    start: Start, patient: Patient, kind: str, records: int, record_s: str, signals: int, device: str = ""
) -> bytes:
    """Return the first 256 bytes of a file whose `kind` is EDF+C, EDF+D, BDF+C or BDF+D."""
    date = start.date if start.date and start.date.year in _YEARS else None
    fields = (
        (_patient_line(patient), 80),
        (f"Startdate {_long_date(date)} X X {_subfield(device)}", 80),
        (dotted_date(date) if date else "01.01.85", 8),
        (f"{start.time or dt.time():%H.%M.%S}", 8),
        (256 * (signals + 1), 8),
        (kind, 44),
        (records, 8),
        (record_s, 8),
        (signals, 4),
    )
    return (BDF_VERSION if kind.startswith("BDF") else b"0       ") + b"".join(_padded(fields))


def annotation_signal_fields(family: str, samples: int) -> list[bytes]:
    """Return the header fields of an annotation signal, for the `family` EDF or BDF."""
    limit = 2 ** (23 if family == "BDF" else 15)
    values = (f"{family} Annotations", "", "", -1, 1, -limit, limit - 1, "", samples, "")
    return _padded(zip(values, SIGNAL_FIELDS.values(), strict=True))


def check_with_pyedflib(path: Path, annotations: Sequence[Annotation]) -> None:
    """Raise unless the strictest of the common readers finds exactly these annotations in the file."""
    import pyedflib

    try:
        with _plainly_named(path) as plain, pyedflib.EdfReader(str(plain)) as reader:
            # readAnnotations would copy each field into an array as wide as the longest text.
            entries: list[Any] = reader.read_annotation()
    except OSError as error:
        cause = str(error).rpartition(": ")[2]
        raise FormatError(f"nothing was exported, since pyedflib could not read the file back: {cause}") from error
    found = sorted((text.decode(errors="replace"), ticks / 1e7) for ticks, _, text in entries)
    expected = sorted((annotation.text, annotation.onset_s) for annotation in annotations)
    if len(found) != len(expected) or any(
        one[0] != other[0] or abs(one[1] - other[1]) > 1e-3 for one, other in zip(found, expected, strict=True)
    ):
        raise FormatError("nothing was exported, since pyedflib read other annotations back than were written")


@contextmanager
def _plainly_named(path: Path) -> Iterator[Path]:
    """pyedflib takes only names in UTF-8. On Windows it needs ASCII or a short name, which most shares do not keep."""
    if str(path).isascii():
        yield path
        return
    with TemporaryDirectory(prefix="sleepviewer-") as folder:
        yield Path(shutil.copyfile(path, Path(folder, "scoring.edf")))


def ascii_text(text: str) -> str:
    """Return text as an EDF header may hold it."""
    return re.sub("[^ -~]", "_", without_accents(text.replace("ß", "ss").replace("µ", "u")))


def _patient_line(patient: Patient) -> str:
    """Return the recording's own line, unless strict readers would refuse it."""
    line = ascii_text(patient.header_line).strip()[:80]
    if _PATIENT_LINE.fullmatch(line):
        return line
    identifier, name = _subfield(patient.identifier), _subfield(patient.name)
    if identifier == name == "X":
        name = _subfield(line)
    sex = patient.sex[:1].upper()
    return f"{identifier[:40]} {sex if sex in ('M', 'F') else 'X'} {_long_date(patient.birth_date)} {name}"


def _subfield(text: str) -> str:
    return "_".join(ascii_text(text).split()) or "X"


def _long_date(date: dt.date | None) -> str:
    return f"{date.day:02}-{MONTHS[date.month - 1]}-{date.year:04}" if date else "X"


def _padded(fields: Iterable[tuple[object, int]]) -> list[bytes]:
    return [str(value)[:width].ljust(width).encode("ascii") for value, width in fields]
