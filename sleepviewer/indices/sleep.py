"""The figures that need nothing but stages and lights."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from sleepviewer.core import EPOCH_S, MODEL_STAGES, Integers, Lights, Stage

EPOCH_MIN = EPOCH_S / 60
# The codes of the five stages are their places in MODEL_STAGES.
WAKE, REM, UNSCORABLE, NOT_SCORED = 0, 4, 5, 6
_CODES = {stage: code for code, stage in enumerate((*MODEL_STAGES, Stage.U, None))}


class SleepSummary(Struct, frozen=True):
    """A figure that is not defined is None."""

    start_s: float  # lights off, or else the start of the scored span
    stop_s: float
    epochs: range  # those of the scoring that lie between the lights
    stage_min: dict[Stage, float]
    not_scored_min: float
    trt_min: float | None = None
    tst_min: float | None = None
    sl_min: float | None = None
    rem_latency_min: float | None = None
    waso_min: float | None = None
    se_pct: float | None = None
    awakening_count: int | None = None
    sleep_onset: int | None = None  # this and the next two are epochs
    first_rem: int | None = None
    last_sleep: int | None = None


def epoch_codes(stages: Sequence[Stage | None]) -> Integers:
    return np.fromiter(map(_CODES.__getitem__, stages), np.int8, len(stages))


def summarise_sleep(stages: Sequence[Stage | None], lights: Lights) -> SleepSummary:
    return summarise_codes(epoch_codes(stages), lights)


def summarise_codes(codes: Integers, lights: Lights) -> SleepSummary:
    start_s, stop_s = _span(codes, lights)
    epochs = Lights(start_s, stop_s).epochs(len(codes))
    epochs = range(epochs.start, max(epochs.start, epochs.stop))
    night = codes[epochs.start : epochs.stop]
    counts = np.bincount(night, minlength=NOT_SCORED + 1).tolist()
    # The lights may lie beyond the scoring's ends. The scrap of an epoch in which a recording ends cannot be scored.
    stop = min(math.ceil(stop_s / EPOCH_S - 0.5), max(math.floor(stop_s / EPOCH_S), len(codes)))
    epoch_count = max(stop - math.ceil(start_s / EPOCH_S - 0.5), 0)
    trt_min = (stop_s - start_s) / 60 or None
    asleep = np.flatnonzero((night > WAKE) & (night <= REM)).tolist()
    tst_min = len(asleep) * EPOCH_MIN if any(counts[:UNSCORABLE]) else None
    onset = epochs.start + asleep[0] if asleep else None
    first_rem = epochs.start + int(np.argmax(night == REM)) if counts[REM] else None
    wake = night[asleep[0] :][night[asleep[0] :] <= REM] == WAKE if asleep else None
    return SleepSummary(
        start_s,
        stop_s,
        epochs,
        {stage: counts[code] * EPOCH_MIN for stage, code in _CODES.items() if stage},
        (epoch_count - sum(counts[:NOT_SCORED])) * EPOCH_MIN,
        trt_min,
        tst_min,
        # The first epoch may begin a little before the lights go off, so that sleep would seem to precede them.
        sl_min=None if onset is None else max(onset * EPOCH_S - start_s, 0) / 60,
        rem_latency_min=None if onset is None or first_rem is None else (first_rem - onset) * EPOCH_MIN,
        waso_min=None if wake is None else int(wake.sum()) * EPOCH_MIN,
        se_pct=None if tst_min is None or not trt_min else min(100 * tst_min / trt_min, 100.0),
        awakening_count=None if wake is None else int((wake[1:] & ~wake[:-1]).sum()),
        sleep_onset=onset,
        first_rem=first_rem,
        last_sleep=epochs.start + asleep[-1] if asleep else None,
    )


def _span(codes: Integers, lights: Lights) -> tuple[float, float]:
    scored = np.flatnonzero(codes != NOT_SCORED)
    first, stop = (int(scored[0]), int(scored[-1]) + 1) if len(scored) else (0, 0)
    start_s = first * EPOCH_S if lights.off_s is None else lights.off_s
    return start_s, max(start_s, stop * EPOCH_S if lights.on_s is None else lights.on_s)
