"""A copy of a recording that carries a scoring. The samples of EDF and BDF are copied byte for byte."""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sleepviewer.core import NIGHT_NOTES, POSITIONS, Channel, FormatError, Lights, Monitor, Recording, Scoring
from sleepviewer.core.files import replacing
from sleepviewer.formats.edf.copying import write_edf_copy
from sleepviewer.formats.edf.header import Fields, Signal, text_of
from sleepviewer.formats.edf.reader import read_edf, read_layout
from sleepviewer.formats.scorings.edf_plus import annotations_of
from sleepviewer.formats.scorings.edf_writer import ascii_text
from sleepviewer.formats.scorings.reading import embedded_scoring, is_edf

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
    layout = read_layout(source)
    header = layout[0].header
    _check_ending(path, header.family)
    signals = [_signal_fields(*pair) for pair in zip(header.sampled_signals, recording.channels, strict=True)]
    annotations = annotations_of(scoring)
    with replacing(path) as scratch:
        write_edf_copy(layout, scratch, recording.start, recording.patient, signals, annotations, monitor)
        if [each.text for each in read_edf(scratch).annotations] != [each.text for each in annotations]:
            raise FormatError("nothing was exported, since the copy's annotations did not read back as written")


def _signal_fields(signal: Signal, channel: Channel) -> Fields:
    """Return a signal's header as the standard spells it, so that strict readers take the copy."""
    values = {name: text_of(field) for name, field in signal.fields.items()}
    values |= {name: values[name].replace(",", ".") for name in _RANGE_FIELDS}
    values |= {"unit": channel.unit, "samples": str(signal.samples)}
    return {name: ascii_text(value).encode() for name, value in values.items()}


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
