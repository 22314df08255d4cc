"""Limits and notices that hold for a recording in any format."""

from collections.abc import Sequence

from sleepviewer.core import Annotation, Channel, FormatError, Gap, Kind, Recording
from sleepviewer.core.recording import DAY_S
from sleepviewer.formats.spelling import listed

MAX_DAYS = 14
_READ_IN_MICROVOLTS = frozenset({Kind.EEG, Kind.EOG, Kind.EMG_CHIN, Kind.EMG_LEG, Kind.ECG})


def check_duration(duration_s: float) -> None:
    if duration_s > MAX_DAYS * DAY_S:
        raise FormatError(f"it spans {duration_s / DAY_S:.6g} days, and the limit is {MAX_DAYS}; split it into parts")


def gap_notices(gaps: Sequence[Gap]) -> tuple[str, ...]:
    if not gaps:
        return ()
    total_s = sum(gap.duration_s for gap in gaps)
    extent = f"a gap of {total_s:g} s" if len(gaps) == 1 else f"{len(gaps):,} gaps, of {total_s:g} s in all"
    return (f"The recording has {extent}; what follows a gap keeps its true time.",)


def annotation_notices(annotations: Sequence[Annotation], duration_s: float) -> tuple[str, ...]:
    # A mark at the very end belongs to the recording; an epoch that starts there does not.
    count = sum(
        onset < 0 or (onset >= duration_s and onset + (length or 0) > duration_s) for onset, length, _ in annotations
    )
    return (f"Some annotations lie outside the recording and are kept: {count:,}.",) if count else ()


def unit_notices(channels: Sequence[Channel]) -> tuple[str, ...]:
    labels = [channel.label for channel in channels if channel.kind in _READ_IN_MICROVOLTS and not channel.is_voltage]
    if not labels:
        return ()
    return (f"No known unit is given for {listed(labels)}, so the microvolt scale is unknown until you set the unit.",)


def scoring_notices(scoring: Recording, recording: Recording) -> tuple[str, ...]:
    """Say where an EDF+ scoring starts at another time of day than its recording."""
    if scoring.start.time is None or recording.start.time is None:
        return ()
    offset_s = (scoring.start.time_of_day_s - recording.start.time_of_day_s + DAY_S / 2) % DAY_S - DAY_S / 2
    where = "into" if offset_s > 0 else "before"
    return (
        (f"The scoring starts {abs(offset_s):g} s {where} the recording {recording.path.name}.",)
        if abs(offset_s) >= 0.001
        else ()
    )
