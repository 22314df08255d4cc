"""CO2 in sleep, and whether it shows hypoventilation."""

from typing import NamedTuple

import numpy as np

from sleepviewer.core import EPOCH_S, Flags, Floats, Rules, Study
from sleepviewer.dsp.seconds import fitted
from sleepviewer.indices.figure import Figure
from sleepviewer.indices.sleep import WAKE
from sleepviewer.indices.timeline import Timeline
from sleepviewer.sensors.co2 import is_transcutaneous

RAISED_MMHG = 50
SENSOR_NAMES = {"etco2": "End-tidal", "tcco2": "Transcutaneous"}
# Each figure's label and unit, by the end of its key.
CO2_FIGURES = {
    "awake_mmhg": ("CO2 awake before sleep", "mmHg"),
    "mean_mmhg": ("Mean CO2", "mmHg"),
    "peak_mmhg": ("Peak CO2", "mmHg"),
    "above_50_min": ("CO2 above 50 mmHg", "min"),
    "above_50_pct": ("CO2 above 50 mmHg", "%"),
    "valid_min": ("Valid CO2", "min"),
    "hypoventilation": ("Hypoventilation", ""),
}
_LEAST_AWAKE_S = 60


class _Result(NamedTuple):
    values: dict[str, float]  # by the keys of CO2_FIGURES; one that is missing is n/a
    words: str  # what they rest on, or why there are none
    why_not_judged: str = ""


def co2_trends(timeline: Timeline) -> dict[str, Floats]:
    """Return the valid mmHg of the most complete channel of each kind of sensor, by the keys of SENSOR_NAMES."""
    signals, trends = timeline.signals, []
    for trend in signals.co2 if signals else ():
        readings = signals.readings(trend, timeline.scoring.events) if signals else None
        if readings is not None:
            sensor = "tcco2" if is_transcutaneous(trend.label) else "etco2"
            trends.append((sensor, fitted(readings, timeline.length, np.nan)))
    return dict(sorted(trends, key=lambda trend: (trend[0], np.count_nonzero(np.isfinite(trend[1])))))


def co2_figures(timeline: Timeline, time: Flags) -> list[Figure]:
    """Return each sensor's figures for this sleep, and those of the one that read highest under the name "co2"."""
    results = {sensor: _measured(timeline, mmhg, time, sensor) for sensor, mmhg in co2_trends(timeline).items()}
    nothing = _Result({}, "CO2 was not recorded" if timeline.signals else "it needs the recording")
    results["co2"] = max(results.values(), key=_weight, default=nothing)
    figures = []
    for sensor, result in results.items():
        for name, (label, unit) in CO2_FIGURES.items():
            value, words = result.values.get(name), result.words
            if value is None and "mean_mmhg" in result.values:
                words = result.why_not_judged if name == "hypoventilation" else "there is no reading in wake"
            named = f"{label} ({SENSOR_NAMES[sensor].lower()})" if sensor in SENSOR_NAMES else label
            provisional = value is not None and timeline.stages_suggested
            figures.append(Figure(f"{sensor}_{name}", named, value, unit, words, provisional, is_verdict=not unit))
    return figures


def hypoventilation_rule(study: Study) -> str:
    """Word the rule that applies."""
    rules = study.rules
    if study.is_child:
        return f"CO2 above {rules.child_co2_mmhg:g} mmHg for over {rules.child_co2_sleep_pct:g}% of {study.time_name}"
    return (
        f"CO2 above {rules.adult_co2_mmhg:g} mmHg, or above {RAISED_MMHG} and {rules.adult_co2_rise_mmhg:g} or more "
        f"above the waking value, for {rules.adult_co2_min:g} min of {study.time_name} in all"
    )


def _weight(result: _Result) -> tuple[float, ...]:
    return tuple(result.values.get(name, -1) for name in ("hypoventilation", "above_50_pct", "mean_mmhg"))


def _measured(timeline: Timeline, mmhg: Floats, time: Flags, sensor: str) -> _Result:
    study, name = timeline.study, SENSOR_NAMES[sensor].lower()
    if not time.any():
        return _Result({}, f"there is no {study.time_name}")
    if np.isnan(mmhg).all():
        return _Result({}, f"{name} CO2 has no believable reading in mmHg or kPa")
    asleep = mmhg[time & np.isfinite(mmhg)]
    values = {"valid_min": len(asleep) / 60}
    if 2 * len(asleep) < np.count_nonzero(time):
        return _Result(values, f"{name} CO2 is valid for under half of the {study.time_name}")
    raised = _above(asleep, RAISED_MMHG)
    values |= {"mean_mmhg": float(asleep.mean()), "peak_mmhg": float(asleep.max())}
    values |= {"above_50_min": int(raised.sum()) / 60, "above_50_pct": 100 * float(raised.mean())}
    awake_mmhg = _awake_mmhg(timeline, mmhg)
    if awake_mmhg is not None:
        values["awake_mmhg"] = awake_mmhg
    meets = (
        _meets_child_rule(asleep, study.rules) if study.is_child else _meets_adult_rule(asleep, awake_mmhg, study.rules)
    )
    if meets is not None:
        values["hypoventilation"] = int(meets)
    words = f"{values['valid_min']:.1f} min of {study.time_name} with valid {name} CO2"
    return _Result(values, words, f"CO2 is above {RAISED_MMHG} mmHg, and its waking value is not known")


def _above(mmhg: Floats, limit_mmhg: float) -> Flags:
    """A file's scaling must not lift a reading of 50 over the limit."""
    return mmhg.round(1) > limit_mmhg


def _awake_mmhg(timeline: Timeline, mmhg: Floats) -> float | None:
    """CO2 falls slowly after waking, so only the wake before the first sleep tells."""
    onset = timeline.sleep.sleep_onset
    if onset is None or not timeline.is_staged:
        return None
    before = slice(onset * EPOCH_S)
    awake = mmhg[before][(timeline.codes[before] == WAKE) & np.isfinite(mmhg[before])]
    return float(np.median(awake)) if len(awake) >= _LEAST_AWAKE_S else None


def _meets_child_rule(asleep: Floats, rules: Rules) -> bool:
    return bool(100 * _above(asleep, rules.child_co2_mmhg).mean() > rules.child_co2_sleep_pct)


def _meets_adult_rule(asleep: Floats, awake_mmhg: float | None, rules: Rules) -> bool | None:
    """None where the answer hangs on a waking value that is not known."""
    needed_s, raised = 60 * rules.adult_co2_min, asleep[_above(asleep, RAISED_MMHG)]
    if np.count_nonzero(_above(asleep, rules.adult_co2_mmhg)) >= needed_s:
        return True
    if awake_mmhg is None:
        return None if len(raised) >= needed_s else False
    return bool(np.count_nonzero((raised - awake_mmhg).round(1) >= rules.adult_co2_rise_mmhg) >= needed_s)
