"""Read a recording's sensors into `Signals`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from sleepviewer.core import EFFORT_KINDS, FLOW_KINDS, SILENT, Derivation, Flags, Floats, Kind, Monitor, Recording
from sleepviewer.core.derivations import standard_derivations
from sleepviewer.dsp.seconds import fitted
from sleepviewer.sensors.co2 import clean_co2
from sleepviewer.sensors.oximetry import clean_pulse, clean_spo2, per_second
from sleepviewer.sensors.signals import Sensor, Signals, Trend
from sleepviewer.sensors.working import check_electrodes

if TYPE_CHECKING:
    from sleepviewer.sensors.excursions import Excursion

_ELECTRODE_KINDS = frozenset({Kind.EEG, Kind.EOG, Kind.EMG_CHIN, Kind.EMG_LEG, Kind.ECG})
_BREATHING_KINDS = FLOW_KINDS | EFFORT_KINDS | {Kind.FLOW_RIP}
_HIGHEST_CMH2O = 40
_STEP = "Reading the night's sensors"


def clean_pressure(samples: Floats, rate_hz: float) -> Floats:
    """Return one value a second. What no device delivers, such as an uncalibrated input's microvolts, is NaN."""
    pressure = per_second(samples, rate_hz)
    return np.where(np.abs(pressure) <= _HIGHEST_CMH2O, pressure, np.nan)


_CLEANERS: dict[Kind, Callable[[Floats, float], Floats]] = {
    Kind.SPO2: clean_spo2,
    Kind.HEART_RATE: clean_pulse,
    Kind.PAP_PRESSURE: clean_pressure,
}


def read_trend(recording: Recording, derivation: Derivation) -> Trend:
    """Return a channel that is read as numbers, one value for each second of the night, with artefact as NaN."""
    samples = recording.read_derivation(derivation, 0, recording.second_count)
    if derivation.kind is Kind.CO2:
        mmhg = clean_co2(samples, derivation.rate_hz, derivation.label, derivation.unit)
        return Trend(derivation.label, "mmHg", fitted(mmhg, recording.second_count, np.nan))
    values = _CLEANERS.get(derivation.kind, per_second)(samples, derivation.rate_hz)
    return Trend(derivation.label, derivation.unit, fitted(values, recording.second_count, np.nan))


def read_oximetry(recording: Recording) -> Signals:
    """Return the SpO2 alone, for work that needs nothing else."""
    oximeters = [one for one in standard_derivations(recording.channels) if one.kind is Kind.SPO2]
    spo2 = _best([read_trend(recording, one) for one in oximeters])
    return Signals(recording.second_count, spo2=spo2, gaps=recording.gaps)


def read_pressure(recording: Recording) -> Signals:
    """Return the PAP pressure alone, for work that needs nothing else."""
    derivations = [one for one in standard_derivations(recording.channels) if one.kind is Kind.PAP_PRESSURE]
    pressure, ipap = _pressures([read_trend(recording, one) for one in derivations])
    return Signals(recording.second_count, pressure=pressure, ipap=ipap, gaps=recording.gaps)


def read_signals(recording: Recording, monitor: Monitor = SILENT) -> Signals:
    """Read the slow channels, and judge every sensor."""
    derivations = standard_derivations(recording.channels)

    def trends(kind: Kind, word: str = "") -> list[Trend]:
        return [read_trend(recording, one) for one in derivations if one.kind is kind and word in one.label.lower()]

    monitor.step(0, _STEP)
    spo2 = read_oximetry(recording).spo2
    pressure, ipap = _pressures(trends(Kind.PAP_PRESSURE))
    breathing = [one for one in derivations if one.kind in _BREATHING_KINDS] if recording.second_count else []
    monitor.step(0.2, _STEP)
    excursions = _excursions(recording, breathing, spo2)
    monitor.step(0.9, _STEP)
    sensors = [_electrodes(recording, one) for one in derivations if one.kind in _ELECTRODE_KINDS]
    sensors += [_judged(one.label, one.kind, one.working_seconds) for one in excursions[: len(breathing)]]
    if spo2:
        sensors.append(_judged(spo2.label, Kind.SPO2, np.isfinite(spo2.values)))
    return Signals(
        recording.second_count,
        tuple(sensors),
        spo2=spo2,
        pulse=_best(trends(Kind.HEART_RATE)),
        position=_best(trends(Kind.POSITION)),
        pressure=pressure,
        ipap=ipap,
        leak=_best(trends(Kind.PAP_OTHER, "leak")),
        co2=tuple(trends(Kind.CO2)),
        excursions=tuple(excursions),
        gaps=recording.gaps,
    )


def _excursions(recording: Recording, derivations: list[Derivation], spo2: Trend | None) -> list["Excursion"]:
    if not derivations:
        return []
    from sleepviewer.sensors.breathing import read_excursions  # it loads scipy

    return read_excursions(recording, derivations, spo2.values if spo2 else None)


def _electrodes(recording: Recording, derivation: Derivation) -> Sensor:
    parts = tuple(recording.channels[channel].label for channel, _ in derivation.terms)
    return Sensor(derivation.label, derivation.kind, partial(check_electrodes, recording, derivation), parts)


def _judged(label: str, kind: Kind, working: Flags) -> Sensor:
    return Sensor(label, kind, lambda: (working, ""))


def _pressures(trends: list[Trend]) -> tuple[Trend | None, Trend | None]:
    """Return the CPAP or EPAP, and the IPAP. A night may change from one level to two, each on its own channels."""
    ipap = _best([one for one in trends if "ipap" in one.label.lower().replace("bipap", "")])
    epap = _best([one for one in trends if "epap" in one.label.lower()])
    cpap = _best([one for one in trends if one is not ipap and one is not epap])
    if epap and cpap:
        return epap._replace(values=np.where(epap.values > 1, epap.values, cpap.values)), ipap
    if epap or cpap:
        return epap or cpap, ipap
    return ipap, None


def _best(trends: Sequence[Trend]) -> Trend | None:
    """Choose the first that has nearly the most readings, and an averaged one before a beat-to-beat one."""
    counts = [np.isfinite(trend.values).sum() for trend in trends]
    complete = [trend for trend, count in zip(trends, counts, strict=True) if count >= 0.8 * max(counts)]
    return min(complete, key=lambda trend: trend.label.upper().endswith(("B-B", "BB")), default=None)
