"""Which sensors tell of breathing at each moment of a night."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from sleepviewer.core import EFFORT_KINDS, Event, EventType, Flags, Floats, Integers, Kind, ModelError, Rules, Status
from sleepviewer.detection.breathing.excursions import FAINT, RATE_HZ, Excursion, measure_excursion, slowed
from sleepviewer.detection.breathing.strays import stray_stretches
from sleepviewer.detection.sources import Sources
from sleepviewer.dsp.runs import runs
from sleepviewer.indices.oximetry import largest_falls

_FLOWS = (Kind.PAP_FLOW, Kind.FLOW_THERMAL, Kind.FLOW, Kind.FLOW_PRESSURE)
_STAND_INS = (Kind.FLOW_RIP, Kind.EFFORT_SUM, Kind.EFFORT_ABDOMEN, Kind.EFFORT_THORAX)
_FOR_APNEAS = (*_FLOWS, *_STAND_INS)
_FOR_HYPOPNEAS = (Kind.PAP_FLOW, Kind.FLOW_PRESSURE, Kind.FLOW, Kind.FLOW_THERMAL, *_STAND_INS)
# How large another sensor's breaths must be to show that a silent one is off. A thermistor understates a fall.
_CONTRADICTS = {Kind.FLOW_PRESSURE: 0.5, Kind.FLOW: 0.8, Kind.FLOW_THERMAL: 0.8}
# Nobody stops breathing for this long without desaturating: with the belts unchanged, and otherwise.
_IMPOSSIBLE_S = (30, 60)
_LONGEST_HYPOPNEA_S = 60
_SHORTEST_REPORTED_LOSS_S = 20


@dataclass(frozen=True, eq=False)
class Preferred:
    """The best sensor that works, moment by moment."""

    sensors: Sequence[Excursion]
    choice: Integers
    share: Floats

    def at(self, first: int, stop: int) -> Excursion:
        return self.sensors[int(np.bincount(self.choice[first:stop]).argmax())]


@dataclass(frozen=True, eq=False)
class Ventilation:
    """Each array is a share of the baseline, with RATE_HZ values a second and NaN where nothing works."""

    for_apneas: Preferred
    for_hypopneas: Preferred
    thorax: Floats
    abdomen: Floats
    effort: Floats  # the mean of the belts
    overall: Floats  # the mean of flow and effort, in which one sensor's whims count for less
    losses: list[Event]
    notices: list[str]


def read_ventilation(sources: Sources, spo2: Floats | None) -> Ventilation:
    sensors = _excursions(sources)
    _hand_over_to_pap(sensors, sources.scoring.treatment_start_s)
    thorax, abdomen, total = (
        _preferred(sensors, [kind]).share for kind in (Kind.EFFORT_THORAX, Kind.EFFORT_ABDOMEN, Kind.EFFORT_SUM)
    )
    effort = _mean(thorax, abdomen, total)
    _drop_contradicted(sensors, sources.scoring.rules)
    if spo2 is not None:
        _drop_impossible(sensors, effort, spo2, sources.scoring.rules)
    working = [sensor for sensor in sensors if not sensor.is_dead]
    if not working:
        raise ModelError("no airflow sensor or belt shows breathing")
    missed = [one for one in sensors if one.failed.any() and one.kind not in {sensor.kind for sensor in working}]
    notices = [f"{sensor.label} shows no breathing, and was not used" for sensor in missed]
    flows = _preferred(sensors, _FLOWS).share
    if np.isnan(flows).all():
        notices.append("No airflow sensor works, so the belts stand in; an obstructive apnea may show as a hypopnea")
    for_hypopneas = _preferred(sensors, _FOR_HYPOPNEAS)
    overall = _mean(for_hypopneas.share, flows, effort)
    losses = [loss for sensor in working for loss in _losses(sensor)]
    return Ventilation(
        _preferred(sensors, _FOR_APNEAS), for_hypopneas, thorax, abdomen, effort, overall, losses, notices
    )


def _excursions(sources: Sources) -> list[Excursion]:
    second_count = int(sources.recording.duration_s)
    derivations = sources.of_kind(*_FOR_APNEAS)
    if not derivations:
        raise ModelError("the recording has no airflow or effort channel")
    sensors = []
    belts: dict[Kind, tuple[str, Floats]] = {}
    readings = [slowed(sources.read(derivation), derivation.rate_hz, second_count) for derivation in derivations]
    strays = stray_stretches([np.where(failed, np.nan, wave) for wave, failed in readings])
    for derivation, (wave, lost), stray in zip(derivations, readings, strays, strict=True):
        failed = lost | (stray & np.isfinite(wave))
        sensors.append(sensor := measure_excursion(derivation.label, derivation.kind, wave, failed))
        if sensor.kind in EFFORT_KINDS and not sensor.is_dead:
            belts.setdefault(sensor.kind, (sensor.label, np.where(sensor.failed, np.nan, wave)))
    if set(belts) == {Kind.EFFORT_THORAX, Kind.EFFORT_ABDOMEN}:
        label, thorax = belts[Kind.EFFORT_THORAX]
        never = np.zeros(len(thorax), bool)
        total = measure_excursion(label, Kind.EFFORT_SUM, _belt_sum(thorax, belts[Kind.EFFORT_ABDOMEN][1]), never)
        sensors.append(replace(total, failed=never))  # it is no sensor, so it has no losses of its own
    return sensors


def _belt_sum(thorax: Floats, abdomen: Floats) -> Floats:
    """Give uncalibrated belts equal weight, and turn one round if it mostly moves against the other."""
    slopes = np.nan_to_num(np.diff([thorax, abdomen]))
    sizes = [np.median(np.abs(slope[slope != 0])) for slope in slopes]
    agreement = np.sign(slopes).prod(axis=0).sum()
    return thorax / sizes[0] + np.copysign(1, agreement) * abdomen / sizes[1]


def _hand_over_to_pap(sensors: list[Excursion], treatment_start_s: float | None) -> None:
    """Under a mask only the device's flow counts, and a sensor that is out of use has not failed."""
    if treatment_start_s is not None:
        for sensor in sensors:
            if sensor.kind is Kind.PAP_FLOW:
                sensor.share[: max(round(treatment_start_s * RATE_HZ), 0)] = np.nan
    on_pap = np.isfinite(_preferred(sensors, [Kind.PAP_FLOW]).share)
    if on_pap.any():
        masked = on_pap if treatment_start_s is None else np.arange(len(on_pap)) >= treatment_start_s * RATE_HZ
        for sensor in sensors:
            if sensor.kind is Kind.PAP_FLOW:
                sensor.failed[: np.argmax(masked)] = False
            elif sensor.kind in _FLOWS:
                sensor.share[masked], sensor.failed[masked] = np.nan, False


def _silences(sensor: Excursion, shortest_s: float) -> list[slice]:
    return [slice(start, stop) for start, stop in runs(sensor.share <= FAINT) if stop - start >= shortest_s * RATE_HZ]


def _drop(sensor: Excursion, silence: slice) -> None:
    sensor.share[silence], sensor.failed[silence] = np.nan, True


def _drop_contradicted(sensors: list[Excursion], rules: Rules) -> None:
    """A flow sensor is off, or the sleeper breathes past it, where one of another kind shows good breaths.

    Nasal pressure all but vanishes in a deep hypopnea that a thermistor hardly shows, so it is off only after longer.
    """
    for sensor, witness in permutations([one for one in sensors if one.kind in _CONTRADICTS], 2):
        if sensor.kind is not witness.kind:
            may_be_hypopnea = _FOR_APNEAS.index(witness.kind) < _FOR_APNEAS.index(sensor.kind)
            shortest_s = _LONGEST_HYPOPNEA_S if may_be_hypopnea else 0.8 * rules.breathing_event_min_s
            for silence in _silences(sensor, shortest_s):
                if np.mean(witness.share[silence] > _CONTRADICTS[witness.kind]) > 0.4:
                    _drop(sensor, silence)


def _drop_impossible(sensors: list[Excursion], effort: Floats, spo2: Floats, rules: Rules) -> None:
    for sensor in (one for one in sensors if one.kind not in EFFORT_KINDS):
        for silence in _silences(sensor, min(_IMPOSSIBLE_S)):
            onset_s, end_s = silence.start / RATE_HZ, silence.stop / RATE_HZ
            belts_unchanged = np.mean(np.abs(effort[silence] - 1) < 0.25) > 0.8
            fall_pct = largest_falls(spo2, np.array([onset_s]), np.array([end_s + rules.desaturation_lag_s]))[0]
            if fall_pct < 1.5 and (belts_unchanged or end_s - onset_s >= max(_IMPOSSIBLE_S)):
                _drop(sensor, silence)


def _preferred(sensors: list[Excursion], kinds: Sequence[Kind]) -> Preferred:
    ranked = [sensor for kind in kinds for sensor in sensors if sensor.kind is kind]
    shares = np.array([sensor.share for sensor in ranked] or [np.full(len(sensors[0].share), np.nan)])
    choice = np.isfinite(shares).argmax(axis=0)
    return Preferred(ranked, choice, shares[choice, np.arange(len(choice))])


def _mean(*shares: Floats) -> Floats:
    counts = np.isfinite(shares).sum(axis=0)
    return np.nansum(shares, axis=0) / np.where(counts, counts, np.nan)


def _losses(sensor: Excursion) -> list[Event]:
    return bad_signal(sensor.failed, RATE_HZ, sensor.label, "the sensor shows no breathing, and seems to be off")


def bad_signal(failed: Flags, rate_hz: float, channel: str, reason: str) -> list[Event]:
    return [
        Event(onset_s, end_s - onset_s, EventType.BAD_SIGNAL, channel, Status.SUGGESTED, reason=reason)
        for onset_s, end_s in (runs(failed) / rate_hz).tolist()
        if end_s - onset_s >= _SHORTEST_REPORTED_LOSS_S
    ]
