"""A copy of a recording that carries a scoring. The samples of EDF and BDF are copied byte for byte."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import numpy as np

from sleepviewer.core import NIGHT_NOTES, POSITIONS, Channel, FormatError, Lights, Monitor, Recording, Scoring
from sleepviewer.core.files import replacing
from sleepviewer.formats.edf.header import SIGNAL_FIELDS, Header, Signal, text_of
from sleepviewer.formats.edf.reader import read_edf, read_layout
from sleepviewer.formats.edf.records import Records
from sleepviewer.formats.edf.timeline import Timeline
from sleepviewer.formats.scorings.edf_plus import annotations_of
from sleepviewer.formats.scorings.edf_writer import (
    annotation_bytes,
    annotation_signal_fields,
    ascii_text,
    header_fields,
    main_header,
    start_fraction_s,
    time_stamp,
)
from sleepviewer.formats.scorings.reading import embedded_scoring, is_edf

_BLOCK_BYTES = 2**22
_STAMP_BYTES = 24
_RANGE_FIELDS = ("physical_min", "physical_max", "digital_min", "digital_max")


def write_copy(scoring: Scoring, recording: Recording, path: Path, monitor: Monitor) -> None:
    scoring = _with_night_notes(scoring, recording)
    if recording.path.is_file() and is_edf(recording.path):
        _copy_records(recording.path, scoring, recording, path, monitor)
        return
    _check_ending(path, "EDF")
    with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        converted = Path(folder) / "signals.edf"
        _convert(recording, converted, monitor.part(0, 0.8))
        _copy_records(converted, scoring, recording, path, monitor.part(0.8, 1))


def _with_night_notes(scoring: Scoring, recording: Recording) -> Scoring:
    """The copy keeps what the night staff noted. Only the recording's own scoring gives way."""
    with suppress(FormatError):
        earlier = embedded_scoring(recording)
        kept = NIGHT_NOTES - POSITIONS if any(event.type in POSITIONS for event in scoring.events) else NIGHT_NOTES
        present = {(event.onset_s, event.type, event.text) for event in scoring.events}
        notes = [e for e in earlier.events if e.type in kept and (e.onset_s, e.type, e.text) not in present]
        events = tuple(sorted((*scoring.events, *notes), key=lambda event: event.onset_s))
        return replace(scoring, events=events, lights=earlier.lights if scoring.lights == Lights() else scoring.lights)
    return scoring


def _check_ending(path: Path, family: str) -> None:
    if path.suffix.upper() != f".{family}":
        raise FormatError(f"the copy of this recording is {family}, so {path.name} must end in .{family.lower()}")


def _copy_records(source: Path, scoring: Scoring, recording: Recording, path: Path, monitor: Monitor) -> None:
    records, timeline = read_layout(source)
    header = records.header
    family = "BDF" if header.sample_bytes == 3 else "EDF"
    _check_ending(path, family)
    annotations = annotations_of(scoring)
    fraction_s = start_fraction_s(recording.start)
    encoded = [annotation_bytes(annotation, fraction_s) for annotation in annotations]
    # With room for the longest beyond an even share, filling the records in turn leaves none over.
    room = _STAMP_BYTES + math.ceil(sum(map(len, encoded)) / header.record_count) + max(map(len, encoded))
    samples = room // header.sample_bytes + 1
    rows = _annotation_rows(encoded, header, timeline, fraction_s, samples * header.sample_bytes)
    with replacing(path) as scratch:
        with scratch.open("wb") as file:
            file.write(_header_bytes(header, recording, f"{family}+{'D' if timeline.gaps else 'C'}", samples))
            _write_records(file, records, rows, monitor)
        if [each.text for each in read_edf(scratch).annotations] != [each.text for each in annotations]:
            raise FormatError("nothing was exported, since the copy's annotations did not read back as written")


def _header_bytes(header: Header, recording: Recording, kind: str, annotation_samples: int) -> bytes:
    signals = [_signal_fields(*pair) for pair in zip(header.sampled_signals, recording.channels, strict=True)]
    signals.append(annotation_signal_fields(kind[:3], annotation_samples))
    record_s = text_of(header.fields["record_s"]).replace(",", ".")
    main = main_header(recording.start, recording.patient, kind, header.record_count, record_s, len(signals))
    return main + b"".join(b"".join(field) for field in zip(*signals, strict=True))


def _signal_fields(signal: Signal, channel: Channel) -> list[bytes]:
    """Return a signal's header as the standard spells it, so that strict readers take the copy."""
    values = {name: text_of(signal.fields[name]) for name in SIGNAL_FIELDS}
    values |= {name: values[name].replace(",", ".") for name in _RANGE_FIELDS}
    values |= {"unit": channel.unit, "samples": str(signal.samples)}
    return header_fields((ascii_text(values[name]), width) for name, width in SIGNAL_FIELDS.items())


def _annotation_rows(
    encoded: list[bytes], header: Header, timeline: Timeline, fraction_s: float, width: int
) -> Iterator[bytes]:
    waiting = encoded[::-1]
    for segment in timeline.segments:
        for record in range(segment.stop_record - segment.first_record):
            row = bytearray(time_stamp(fraction_s + segment.onset_s + record * header.record_s))
            while waiting and len(row) + len(waiting[-1]) < width:
                row += waiting.pop()
            yield bytes(row.ljust(width, b"\0"))


def _write_records(file: BinaryIO, records: Records, annotation_rows: Iterator[bytes], monitor: Monitor) -> None:
    header = records.header
    step = max(_BLOCK_BYTES // header.record_bytes, 1)
    for first in range(0, header.record_count, step):
        monitor.step(first / header.record_count, "Copying the recording")
        for block in records.columns(slice(0, header.record_bytes), first, min(first + step, header.record_count)):
            notes = np.frombuffer(b"".join(next(annotation_rows) for _ in block), np.uint8).reshape(len(block), -1)
            file.write(np.hstack([*(block[:, signal.columns] for signal in header.sampled_signals), notes]).data)


def _convert(recording: Recording, path: Path, monitor: Monitor) -> None:
    """Write the signals of another format as EDF, in 16 bits over each one's own range."""
    import edfio

    signals = []
    for index, channel in enumerate(recording.channels):
        monitor.step(index / len(recording.channels), "Converting the recording")
        if channel.rate_hz % 1:
            raise FormatError(f"{channel.label} has a rate of {channel.rate_hz:g} Hz, which fills no 1-s EDF record")
        samples = np.nan_to_num(recording.read(index, 0, math.ceil(recording.duration_s)) / channel.gain)
        signals.append(edfio.EdfSignal(samples, channel.rate_hz, label=ascii_text(channel.label)[:16]))
    edfio.Edf(signals, data_record_duration=1).write(path)
