"""Open an EDF, EDF+ or BDF file as a recording."""

import io
import math
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from sleepviewer.core import EPOCH_S, Annotation, Channel, FormatError, Gap, Kind, Recording, Start
from sleepviewer.core.date_digits import dotted_date
from sleepviewer.formats.channels.labels import recognised
from sleepviewer.formats.channels.units import standard_unit
from sleepviewer.formats.edf.annotations import AnnotationScan
from sleepviewer.formats.edf.header import EdfHeader, Signal, read_header, text_of
from sleepviewer.formats.edf.identity import device_of, patient_of, start_of
from sleepviewer.formats.edf.records import Records
from sleepviewer.formats.edf.resmed import CHECKSUM_LABEL, is_resmed, stamped_at_onset
from sleepviewer.formats.edf.samples import EdfSource, SampleCalibration
from sleepviewer.formats.edf.timeline import RecordTimes, read_timeline
from sleepviewer.formats.recording_checks import annotation_notices, check_duration, gap_notices
from sleepviewer.formats.spelling import listed, printable
from sleepviewer.formats.watched_file import WatchedFile, fingerprint

_MOST_TRIED = 300  # lengths that the same number of epochs may have had


class RecordLayout(NamedTuple):
    """Where a file's records lie, on disk and in time."""

    records: Records
    timeline: RecordTimes


def read_edf(path: Path) -> Recording:
    """Read the header; samples and annotations stay on disk. A scoring has no channels, and a duration of 0."""
    path = Path(path)
    records, timeline = read_layout(path)
    header, duration_s, gaps = records.header, timeline.segments[-1].end_s, timeline.gaps
    source = EdfSource(records, timeline.segments)
    channels = recognised(list(map(partial(_channel, header), header.sampled_signals, source.scales)))
    start, start_notices = start_of(header.fields, timeline.offset_s)
    notices = (*header.notices, *start_notices, *timeline.notices, *_signal_notices(header, channels))
    scan = AnnotationScan(records, timeline.offset_s)
    return Recording(
        path=path,
        channels=channels,
        duration_s=duration_s,
        start=start,
        patient=patient_of(header.fields),
        fingerprint=_fingerprint(
            records.file, header, header.record_count, header.fields["time"], header.fields["date"]
        ),
        source=source,
        gaps=gaps,
        device=device_of(header.fields),
        annotations=partial(_resmed_annotations, scan) if is_resmed(header.fields) else scan.annotations,
        notices=partial(_all_notices, notices, gaps, scan, duration_s),
    )


def had_fingerprint(recording: Recording, wanted: str, epoch_count: int, start: Start) -> bool:
    """Whether a recording had that fingerprint with so many epochs and that start. Review format 1 keeps no more."""
    try:
        header = read_layout(recording.path).records.header
    except FormatError:
        return False
    if not header.record_s:
        return False
    least, most = (math.ceil(epochs * EPOCH_S / header.record_s) for epochs in (epoch_count, epoch_count + 1))
    counts = {header.record_count, *range(max(least, 1), min(most, header.record_count))[:_MOST_TRIED]}
    times = {header.fields["time"], *([f"{start.time:%H.%M.%S}".encode()] if start.time else [])}
    date = start.date
    dates = {header.fields["date"], *([dotted_date(date).encode()] if date else [])}
    with io.FileIO(recording.path) as file:
        for count in counts:
            records = WatchedFile(
                recording.path, file, header.data_start, header.data_start + count * header.record_bytes
            )
            if any(_fingerprint(records, header, count, *stamp) == wanted for stamp in product(times, dates)):
                return True
    return False


def _fingerprint(records: WatchedFile, header: EdfHeader, record_count: int, time: bytes, date: bytes) -> str:
    return fingerprint(
        records, ([signal.samples for signal in header.signals], record_count, header.record_s, time, date)
    )


def read_layout(path: Path) -> RecordLayout:
    """Find where a file's records lie, on disk and in time."""
    try:
        with io.FileIO(path) as file:
            records = Records(path, file, read_header(file))
            timeline = read_timeline(records, file)
        check_duration(timeline.segments[-1].end_s)
    except FormatError as error:
        raise FormatError(f"Cannot open {path.name}: {error}") from None
    except OSError as error:
        raise FormatError(f"Cannot open {path}: {error.strerror}") from error
    return RecordLayout(records, timeline)


def _channel(header: EdfHeader, signal: Signal, scale: SampleCalibration | None) -> Channel:
    return Channel(
        label=signal.label,
        rate_hz=header.rate_hz(signal),
        unit=standard_unit(printable(text_of(signal.fields["unit"]))),
        kind=Kind.UNKNOWN,
        limits=scale.limits if scale else None,
        usable=scale is not None,
    )


def _signal_notices(header: EdfHeader, channels: tuple[Channel, ...]) -> list[str]:
    notices = []
    unusable = [channel.label for channel in channels if not channel.usable]
    if unusable:
        notices.append(f"The header gives no usable scale for {listed(unusable)}, which cannot be shown.")
    others = [signal for signal in header.signals if not signal.holds_annotations and signal.label != CHECKSUM_LABEL]
    rateless = [signal.label for signal in others if not (signal.samples and header.record_s)]
    if rateless:
        notices.append(f"The header gives no sampling rate for {listed(rateless)}, which was left out.")
    return notices


def _resmed_annotations(scan: AnnotationScan) -> tuple[Annotation, ...]:
    return stamped_at_onset(scan.annotations())


def _all_notices(
    notices: tuple[str, ...], gaps: tuple[Gap, ...], scan: AnnotationScan, duration_s: float
) -> tuple[str, ...]:
    outside = annotation_notices(scan.annotations(), duration_s) if duration_s else ()
    return (*notices, *gap_notices(gaps), *scan.notices(), *outside)
