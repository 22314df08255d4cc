"""Eyes open or closed, from the hindmost EEG."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from sleepviewer.core import (
    EPOCH_S,
    SILENT,
    SLEEP_STAGES,
    Derivation,
    Event,
    Floats,
    ModelError,
    Monitor,
    Recording,
    Stage,
)
from sleepviewer.detection.eyes.channels import (
    FRONTAL_ROW,
    LAST_OCCIPITAL_ROW,
    LOWEST_RATE_HZ,
    MOST_IN_A_ROW,
    eeg_from_the_back,
    row_of,
)
from sleepviewer.detection.eyes.features import MEASURES, WINDOW_S, merged, window_measures
from sleepviewer.detection.eyes.lab_model import read_lab_eye_model
from sleepviewer.detection.eyes.marks import marked_windows
from sleepviewer.detection.eyes.model import EyeModel, Regions, can_refit

_BLOCK_WINDOWS = 900
_MARGIN_S = 4

Measured = dict[Derivation, Floats]


class EyeStates(Struct, frozen=True, eq=False):
    onsets_s: Floats
    duration_s: float  # of each window
    p_closed: Floats  # NaN where unknown
    channels: tuple[str, ...]  # hindmost first
    refitted: bool  # to this patient's marks
    tuned: bool = False  # the refit has settings from the chimp optimiser
    by_lab_model: bool = False


def eye_states(
    recording: Recording,
    events: Iterable[Event] = (),
    monitor: Monitor = SILENT,
    stages: Sequence[Stage | None] = (),
    lab_folder: Path | None = None,
) -> EyeStates:
    """Judge every window, after refitting to the patient where `events` mark both states.

    Alpha fades in sleep though the eyes stay closed, so epochs that `stages` calls sleep are left unknown.
    `lab_folder` is one that `train` wrote. Raises `ModelError` if its eye model is damaged, or there is no EEG.
    """
    eeg = eeg_from_the_back(recording.channels)
    if not eeg:
        raise ModelError(f"{recording.path.name} has no EEG of {LOWEST_RATE_HZ} Hz or more, which the eye state needs")
    model = EyeModel.load()._replace(lab=read_lab_eye_model(lab_folder))
    onsets_s = window_onsets_s(recording)
    marked = marked_windows(events, onsets_s, WINDOW_S)
    regions, used = read_regions(recording, eeg, onsets_s, monitor.part(0, 0.6))
    asleep = np.isin(onsets_s // EPOCH_S, [epoch for epoch, stage in enumerate(stages) if stage in SLEEP_STAGES])
    regions.back[asleep & ~marked[0] & ~marked[1]] = np.nan
    tuned = model.tuned_for(regions, marked, monitor.part(0.6, 0.9))
    p_closed = model.p_closed(regions, marked, tuned)
    refitted = can_refit(*(flags & np.isfinite(p_closed) for flags in marked))
    monitor.step(1)
    channels = tuple(one.label for one in used)
    return EyeStates(onsets_s, WINDOW_S, p_closed, channels, refitted, bool(tuned), bool(model.lab_ensemble(regions)))


def window_onsets_s(recording: Recording) -> Floats:
    """Return the start of each whole window."""
    return np.arange(int(recording.duration_s / WINDOW_S + 1e-6)) * float(WINDOW_S)


def read_regions(
    recording: Recording, eeg: Sequence[Derivation], onsets_s: Floats, monitor: Monitor = SILENT
) -> tuple[Regions, list[Derivation]]:
    """Measure the hindmost row that works. Unless it is occipital, add the front, for its blinks, and the middle."""

    def working(derivations: Iterable[Derivation], most: int) -> Measured:
        found: Measured = {}
        for derivation in derivations:
            measures = _measured(recording, derivation, onsets_s, monitor.part(*_share(eeg, derivation)))
            if np.isfinite(measures).any():
                found[derivation] = measures
            if len(found) == most:
                break
        return found

    for row in sorted(set(map(row_of, eeg))):
        back = working((one for one in eeg if row_of(one) == row), MOST_IN_A_ROW)
        if back:
            break
    else:
        return Regions(np.full((len(onsets_s), MEASURES), np.nan), False), []
    is_occipital = row <= LAST_OCCIPITAL_ROW
    front: Measured = {}
    if not is_occipital and row < FRONTAL_ROW:
        front = working((one for one in eeg if row_of(one) >= FRONTAL_ROW), 2)
    if not front:
        return Regions(merged(back.values()), is_occipital), list(back)
    middle = working((one for one in eeg if row < row_of(one) < FRONTAL_ROW), 2)
    behind, *before = (merged(region.values()) for region in (back, middle or back, front))
    return Regions(behind, False, tuple(before)), [*back, *middle, *front]


def _share(eeg: Sequence[Derivation], derivation: Derivation) -> tuple[float, float]:
    return eeg.index(derivation) / len(eeg), (eeg.index(derivation) + 1) / len(eeg)


def _measured(recording: Recording, derivation: Derivation, onsets_s: Floats, monitor: Monitor) -> Floats:
    blocks: list[Floats] = [np.empty((0, MEASURES))]
    for first in range(0, len(onsets_s), _BLOCK_WINDOWS):
        monitor.step(first / len(onsets_s), f"Reading {derivation.label}")
        block_s = onsets_s[first : first + _BLOCK_WINDOWS]
        start_s, stop_s = max(block_s[0] - _MARGIN_S, 0), min(block_s[-1] + WINDOW_S + _MARGIN_S, recording.duration_s)
        samples = recording.read_derivation(derivation, start_s, stop_s)
        blocks.append(window_measures(samples, derivation.rate_hz, block_s - start_s))
    return np.concatenate(blocks)
