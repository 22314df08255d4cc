"""Find every kind of wave in a night, half an hour at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from sleepviewer.core import SILENT, Derivation, Flags, Integers, Monitor, Recording, Rules
from sleepviewer.core.waves import WaveKind, Waves, WaveTrack
from sleepviewer.detection.waves.alpha import alpha_trains
from sleepviewer.detection.waves.chin_tone import chin_tone
from sleepviewer.detection.waves.eye_movements import rapid_eye_movements, slow_eye_movements
from sleepviewer.detection.waves.pieces import RATE_HZ, Piece, touches
from sleepviewer.detection.waves.search import WaveSearch
from sleepviewer.detection.waves.sites import is_central, is_frontal, is_occipital, wave_sites
from sleepviewer.detection.waves.slow_waves import blinks, k_complexes, slow_waves
from sleepviewer.detection.waves.spindles import spindles
from sleepviewer.detection.waves.tracks import TrackBuilder
from sleepviewer.dsp.runs import joined, runs

_PIECE_EPOCHS = 63  # with its margins, a quick length for the FFT
_BRIDGED_EPOCHS = 4  # fewer are quicker to read than to skip
_HEAD_SHARE = 0.8  # of the work; the rest is the chin's
_PROBES, _PROBE_S = 40, 5
_BELIEVABLE_UV, _TYPICAL_UV = (4, 100), 20  # an EEG's standard deviation
_AT_SITE: dict[WaveKind, Callable[[Derivation], bool]] = {
    WaveKind.SPINDLE: is_central,
    WaveKind.K_COMPLEX: is_frontal,
    WaveKind.SLOW_WAVE: is_frontal,
    WaveKind.ALPHA: is_occipital,
    WaveKind.RAPID_EYE_MOVEMENT: lambda eog: True,
    WaveKind.SLOW_EYE_MOVEMENT: lambda eog: True,
}


def find_waves(recording: Recording, rules: Rules, monitor: Monitor = SILENT) -> Waves:
    """Return the waves of every whole epoch, whatever its stage. A kind that no channel could show is left out."""
    count, sites = recording.epoch_count, wave_sites(recording.channels)
    if not count:
        return Waves(slow_wave_uv=rules.slow_wave_uv)
    builders = {kind: TrackBuilder(count) for kind in _AT_SITE}
    gains = {eeg: _gain(recording, eeg) for eeg in {*sites.central, *sites.occipital}}
    alpha_beside_spindles = partial(_alpha_beside, builders[WaveKind.SPINDLE])
    # The last piece takes the remainder, so that none is too short to know its usual sigma power.
    for first, stop in pairwise([*range(0, max(count - _PIECE_EPOCHS // 2, 1), _PIECE_EPOCHS), count]):
        monitor.step(_HEAD_SHARE * first / count, "Finding waves")
        search = WaveSearch(recording, range(first, stop))
        search.in_eeg(builders[WaveKind.SPINDLE], {eeg: gains[eeg] for eeg in sites.central}, spindles)
        search.in_eeg(builders[WaveKind.ALPHA], {eeg: gains[eeg] for eeg in sites.occipital}, alpha_beside_spindles)
        search.in_frontal_eeg(builders[WaveKind.SLOW_WAVE], partial(slow_waves, least_uv=rules.slow_wave_uv))
        search.in_frontal_eeg(builders[WaveKind.K_COMPLEX], k_complexes)
        search.in_eogs(builders[WaveKind.RAPID_EYE_MOVEMENT], _rapid_without_blinks)
        search.in_eogs(builders[WaveKind.SLOW_EYE_MOVEMENT], slow_eye_movements)
    tracks = {kind: builder.track(_AT_SITE[kind]) for kind, builder in builders.items() if builder.has_channel}
    chin = chin_tone(recording, monitor.part(_HEAD_SHARE, 1))
    monitor.step(1, "Finding waves")
    if not chin:
        return Waves(tracks, None, rules.slow_wave_uv)
    tone, low_tone = chin
    return Waves(tracks | {WaveKind.LOW_CHIN_TONE: low_tone}, tone, rules.slow_wave_uv)


def find_alpha(recording: Recording, channels: Sequence[Derivation], epochs: Flags) -> WaveTrack:
    """Measure alpha as `find_waves` does, but only on these channels, and in and between the flagged epochs."""
    central = wave_sites(recording.channels).central
    gains = {eeg: _gain(recording, eeg) for eeg in {*central, *channels}}
    found_spindles, alpha = TrackBuilder(len(epochs)), TrackBuilder(len(epochs))
    for start, stop in joined(runs(epochs), _BRIDGED_EPOCHS).tolist():
        for first in range(start, stop, _PIECE_EPOCHS):
            search = WaveSearch(recording, range(first, min(first + _PIECE_EPOCHS, stop)))
            search.in_eeg(found_spindles, {eeg: gains[eeg] for eeg in central}, spindles)
            search.in_eeg(alpha, {eeg: gains[eeg] for eeg in channels}, partial(_alpha_beside, found_spindles))
    return alpha.track(is_occipital)


def _alpha_beside(found_spindles: TrackBuilder, eeg: Piece) -> Integers:
    return alpha_trains(eeg, ((found_spindles.spans_s() - eeg.start_s) * RATE_HZ).astype(int))


def _rapid_without_blinks(eogs: Sequence[Piece], eeg: Piece | None) -> Integers:
    movements = rapid_eye_movements(eogs, eeg)
    return movements[~touches(movements, blinks(eeg))] if eeg else movements


def _gain(recording: Recording, eeg: Derivation) -> float:
    """Spindles and alpha need no calibration, so an EEG in a wrong or unknown unit is brought to a typical size."""
    starts_s = np.linspace(0, recording.duration_s - _PROBE_S, _PROBES).tolist()
    spreads = np.array([recording.read_derivation(eeg, at, at + _PROBE_S).std(dtype=np.float64) for at in starts_s])
    if not (spreads > 0).any():
        return 1
    spread = float(np.median(spreads[spreads > 0]))
    return 1 if _BELIEVABLE_UV[0] <= spread <= _BELIEVABLE_UV[1] else _TYPICAL_UV / spread
