"""A montage applied to a recording: which signal each trace is, and how large it is drawn."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from sleepviewer.core import EFFORT_KINDS, FLOW_KINDS, Derivation, Floats, Kind, Recording, SleepviewerError
from sleepviewer.core.montage import Montage, Trace, derivation_of
from sleepviewer.core.recording import sample_at
from sleepviewer.dsp.filters import band_filtered, settling_s
from sleepviewer.sensors.oximetry import VALID_SPO2_PCT

BRAIN_KINDS = frozenset({Kind.EEG, Kind.EOG})
BREATHING_KINDS = FLOW_KINDS | EFFORT_KINDS | {Kind.FLOW_RIP}
READOUT_KINDS = frozenset({Kind.SPO2, Kind.HEART_RATE, Kind.POSITION, Kind.PAP_PRESSURE, Kind.PAP_OTHER})
# These rest most of the night, so their size is that of their bursts.
BURSTY_KINDS = frozenset({Kind.SNORE, Kind.EMG_CHIN, Kind.EMG_LEG, Kind.EMG_OTHER})
PX_PER_MM = 96 / 25.4  # Qt's pixels are nominal ones, the same size on a dense screen
_GLANCES = 9
_GLANCE_S = 15
_USUAL_SHARE_OF_LANE = 0.7


class Fit(NamedTuple):
    """The values that a lane spans. They hold for the whole night, since sizes are compared by eye."""

    middle: float = 0
    span: float = 1  # negative where the signal is drawn upside down


class Lane(NamedTuple):
    trace: Trace
    derivation: Derivation
    fit: Fit
    position: int  # among the montage's traces, two of which may be alike
    weight: float = 1  # the factor of its height in the current pass
    shrinkage: float = 1  # how many times smaller that pass draws it

    @property
    def sensitivity(self) -> float:
        return self.trace.sensitivity * self.shrinkage

    @property
    def height(self) -> float:
        return self.trace.height * self.weight

    @property
    def kind(self) -> Kind:
        return self.derivation.kind

    def px_per_unit(self, height_px: float) -> float:
        """Return the scale in a lane of that height. It is positive where a rise of the signal goes up."""
        size = height_px / self.fit.span if self.trace.fitted else PX_PER_MM
        return size / self.sensitivity * (-1 if self.trace.inverted else 1)


def read_trace(recording: Recording, trace: Trace, derivation: Derivation, start_s: float, stop_s: float) -> Floats:
    """Return a trace's samples as they are drawn, filtered with enough signal on both sides."""
    pad_s, rate_hz = settling_s(trace.low_hz), derivation.rate_hz
    padded = recording.read_derivation(derivation, start_s - pad_s, stop_s + pad_s)
    filtered = band_filtered(padded, rate_hz, trace.low_hz, trace.high_hz, trace.notch_hz)
    first = sample_at(start_s - pad_s, rate_hz)
    return filtered[sample_at(start_s, rate_hz) - first : sample_at(stop_s, rate_hz) - first]


class Lanes:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._fits: dict[tuple[Derivation, float | None, float | None], Fit] = {}

    def of(self, montage: Montage) -> list[Lane]:
        """Return the lanes that are shown. A trace whose signal the recording lacks has none."""
        found = []
        for position, trace in enumerate(montage.traces):
            if not trace.hidden:
                with suppress(SleepviewerError):
                    found.append((position, trace, derivation_of(trace, self._recording.channels)))
        # F3 stands in for F4: the letters tell the region.
        backed_up = {each.electrode[:-1] for _, _, each in found if each.backup and each.kind == Kind.EEG}

        def is_shown(derivation: Derivation) -> bool:
            if montage.sides == "both" or derivation.kind != Kind.EEG or derivation.electrode[:-1] not in backed_up:
                return True
            return derivation.backup == (montage.sides == "backup")

        return [Lane(trace, each, self._fit(trace, each), at) for at, trace, each in found if is_shown(each)]

    def _fit(self, trace: Trace, derivation: Derivation) -> Fit:
        if not trace.fitted:
            return Fit()
        key = derivation, trace.low_hz, trace.high_hz
        if key not in self._fits:
            starts_s = (np.arange(_GLANCES) + 0.5) / _GLANCES * max(self._recording.duration_s - _GLANCE_S, 0)
            glances = (read_trace(self._recording, trace, derivation, at_s, at_s + _GLANCE_S) for at_s in starts_s)
            present = (glance[np.isfinite(glance)] for glance in glances)
            self._fits[key] = _fit_to([glance for glance in present if len(glance)], derivation.kind)
        return self._fits[key]


def spo2_fit(lowest_pct: float) -> Fit:
    """Return the span of an oximeter's lane that holds a reading."""
    lowest_pct = min(lowest_pct, 85)
    return Fit((100 + lowest_pct) / 2, 100 - lowest_pct)


def _fit_to(glances: list[Floats], kind: Kind) -> Fit:
    if not glances:
        return Fit()
    lows, highs, means = (
        np.array([reduce(glance) for glance in glances], float) for reduce in (np.min, np.max, np.mean)
    )
    middle = _quantile(means, 0.5)
    if kind == Kind.SPO2:
        return spo2_fit(float(lows[lows >= VALID_SPO2_PCT[0]].min(initial=100)) - 6)
    if kind == Kind.CO2 and highs.max() > 0:
        # From zero, with room for a rise and for the numbers above the trace.
        return Fit(0.85 * float(highs.max()), 1.8 * float(highs.max()))
    if kind in READOUT_KINDS:
        return Fit(middle, 60 if kind == Kind.HEART_RATE else max(2 * float(highs.max() - lows.min()), 10))
    sizes = (highs - lows)[highs > lows]
    size = max(_quantile(sizes, 0.6), float(np.ptp(means))) if len(sizes) else float(np.ptp(means)) or 1
    if kind in BURSTY_KINDS and len(sizes):
        size = float(np.clip(sizes.max(), 4 * sizes.min(), 12 * sizes.min()))
    if kind == Kind.ECG:
        top, bottom = _quantile(highs, 0.5), _quantile(lows, 0.5)
        r_wave_up = 1 if top - middle >= middle - bottom else -1
        return Fit((top + bottom) / 2, r_wave_up * size / _USUAL_SHARE_OF_LANE)
    return Fit(middle, size / _USUAL_SHARE_OF_LANE)


def _quantile(values: Floats, share: float) -> float:
    """np.quantile loads numpy.ma, which the first page has no time for."""
    return float(np.sort(values)[round(share * (len(values) - 1))])
