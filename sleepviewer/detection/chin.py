"""Where the chin EMG is above the level of atonia, in any stage.

The atonic level is that of the quietest epochs within 90 minutes. Heartbeats in the chin are left out; without an
ECG, so are bursts under 0.25 s.
"""

import numpy as np
from scipy import ndimage

from sleepviewer.core import EPOCH_S, Floats, Kind, Monitor
from sleepviewer.detection.detections import RaisedChin
from sleepviewer.detection.detector import Detector, Found
from sleepviewer.detection.heartbeats import LOWEST_RATE_HZ
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.detection.levels import LEVEL_HZ, SLOWEST_RATE_HZ, atonic_levels, epoch_levels, fast_level
from sleepviewer.dsp.runs import joined, runs

_QUIET_S = 0.25  # that ends a burst
_BURST_BLOCKS, _HEARTBEAT_BLOCKS = 3, 7  # medians that keep a burst of 0.1 s, and that leave out a QRS complex
_LONGEST_BEAT_S = 2


def _find(night: DetectorInput, monitor: Monitor) -> Found:
    chins = [chin for chin in night.of_kind(Kind.EMG_CHIN) if chin.rate_hz >= SLOWEST_RATE_HZ]
    working = [chin for chin in chins if night.valid(chin).any()]
    if not working or night.recording.second_count < EPOCH_S:
        return Found()
    chin = working[0]
    level = fast_level(night.read(chin), chin.rate_hz, night.recording.second_count)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.nan_to_num(level / _atonic_level(level), posinf=0)
    raised = runs(_without_heartbeats(ratios, _beats_s(night, monitor)) >= night.rules.rswa_tone_ratio)
    return Found(chin=RaisedChin(chin.label, LEVEL_HZ, joined(raised, round(_QUIET_S * LEVEL_HZ) - 1).astype(np.int32)))


def _atonic_level(level: Floats) -> Floats:
    lows = atonic_levels(epoch_levels(level))
    return np.append(lows, lows[-1]).repeat(EPOCH_S * LEVEL_HZ)[: len(level)]


def _beats_s(night: DetectorInput, monitor: Monitor) -> Floats:
    ecgs = [ecg for ecg in night.of_kind(Kind.ECG) if ecg.rate_hz >= LOWEST_RATE_HZ]
    return night.heartbeats_s(ecgs[0], monitor) if ecgs else np.empty(0)


def _without_heartbeats(ratios: Floats, beats_s: Floats) -> Floats:
    """Bridge each beat that the ECG shows. Where it shows none, leave out all that is as short as a beat."""
    beats = (beats_s * LEVEL_HZ).astype(np.intp).clip(2, len(ratios) - 3)
    bridged = ratios.copy()
    bridged[beats[:, None] + np.arange(-1, 2)] = np.minimum(ratios[beats - 2], ratios[beats + 2])[:, None]
    is_beat = np.zeros(len(ratios), bool)
    is_beat[beats] = True
    knows_beats = ndimage.maximum_filter1d(is_beat, _LONGEST_BEAT_S * LEVEL_HZ)
    return np.where(
        knows_beats, ndimage.median_filter(bridged, _BURST_BLOCKS), ndimage.median_filter(ratios, _HEARTBEAT_BLOCKS)
    )


DETECTOR = Detector("R without atonia", _find, effort=2, stands_alone=True, applies=lambda study: study.type.is_staged)
