"""Any recording as EDF records, so that one routine copies them all."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sleepviewer.core import SILENT, FormatError, Monitor, Recording
from sleepviewer.core.leftovers import note_scratch
from sleepviewer.dsp.runs import runs
from sleepviewer.formats.edf.reader import RecordLayout, read_layout
from sleepviewer.formats.edf.samples import EdfSource
from sleepviewer.formats.edf.timeline import RecordTimes, Segment
from sleepviewer.formats.edf.writer import ascii_text

_RECORD_LENGTHS_S = (1, 2, 4)  # a CPAP machine stores trends every 2 s


def family_of(recording: Recording) -> str:
    """Return what a copy of the recording is: EDF or BDF."""
    return recording.source.header.family if isinstance(recording.source, EdfSource) else "EDF"


@contextmanager
def edf_layout(recording: Recording, scratch_folder: Path, monitor: Monitor = SILENT) -> Iterator[RecordLayout]:
    """Yield a recording's own records, or for another format those of a temporary EDF file."""
    if isinstance(recording.source, EdfSource):
        yield read_layout(recording.path)
        return
    record_s = _record_s(recording)
    spans = _recorded_spans(recording, record_s)
    with TemporaryDirectory(prefix=".", dir=scratch_folder) as folder:
        note_scratch(Path(folder))
        converted = Path(folder) / "signals.edf"
        _convert(recording, spans, record_s, converted, monitor)
        yield RecordLayout(read_layout(converted).records, _timeline(spans, record_s))


def _record_s(recording: Recording) -> int:
    for record_s in _RECORD_LENGTHS_S:
        if not any(channel.rate_hz * record_s % 1 for channel in recording.channels):
            return record_s
    channel = next(channel for channel in recording.channels if channel.rate_hz % 1)
    raise FormatError(f"{channel.label} has a rate of {channel.rate_hz:g} Hz, which fills no 1-s EDF record")


def _recorded_spans(recording: Recording, record_s: int) -> list[list[int]]:
    """Return the start and stop, in seconds, of each run of records that do not lie wholly in a gap."""
    is_recorded = np.ones(math.ceil(recording.duration_s / record_s), bool)
    for onset_s, duration_s in recording.gaps:
        is_recorded[max(math.ceil(onset_s / record_s), 1) : math.floor((onset_s + duration_s) / record_s)] = False
    return (runs(is_recorded) * record_s).tolist()


def _timeline(spans: list[list[int]], record_s: int) -> RecordTimes:
    segments: list[Segment] = []
    for start_s, stop_s in spans:
        first = segments[-1].stop_record if segments else 0
        segments.append(Segment(first, first + (stop_s - start_s) // record_s, start_s, stop_s))
    return RecordTimes(0, tuple(segments))


def _convert(recording: Recording, spans: list[list[int]], record_s: int, path: Path, monitor: Monitor) -> None:
    """Write the signals of another format as EDF, in 16 bits over each one's own range."""
    import edfio

    signals = []
    for index, channel in enumerate(recording.channels):
        monitor.step(index / len(recording.channels), "Converting the recording")
        samples = np.nan_to_num(
            np.concatenate([recording.read(index, start, stop) for start, stop in spans]) / channel.gain
        )
        signals.append(edfio.EdfSignal(samples, channel.rate_hz, label=ascii_text(channel.label)[:16]))
    edfio.Edf(signals, data_record_duration=record_s).write(path)
