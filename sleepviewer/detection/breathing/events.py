"""Apneas and hypopneas, each with the desaturation and the arousal that it caused."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from sleepviewer.core import Event, EventType, Floats, Rules, Status
from sleepviewer.detection.breathing.excursions import RATE_HZ
from sleepviewer.detection.breathing.reductions import Reduction, Search, find_apneas, find_hypopnea
from sleepviewer.detection.breathing.ventilation import Ventilation
from sleepviewer.detection.desaturations import Desaturation
from sleepviewer.indices.hypopneas import Consequences, consequences
from sleepviewer.indices.oximetry import largest_falls, whole_pct

# From the first good breath until SpO2 starts to rise. It varies with the heart and the oximeter's averaging.
USUAL_DELAY_S = 20
_DELAYS_S = np.arange(4, 46)
_DELAY_SPREAD_S = 15
_LEAST_FOR_DELAY = 8
_BETWEEN_EVENTS_S = 2
_USUAL_EVENT_S = 20
_LONGEST_AROUSING_S = 90
_RUN_S = 180
_FLICKER_PCT = 1


def breathing_events(
    ventilation: Ventilation,
    desaturations: Sequence[Desaturation],
    arousals: Sequence[Event],
    spo2: Floats | None,
    rules: Rules,
) -> list[Event]:
    """A desaturation belongs to one event at most. Both lists are in time order."""
    delay_s = _circulation_delay_s(ventilation.overall, desaturations)
    # The rule's limit is a rough one, and a slow circulation or oximeter stretches it.
    lag_s = rules.desaturation_lag_s + max(delay_s - _DELAY_SPREAD_S, 0)
    found = find_apneas(ventilation, rules)
    caused = _pair(found, desaturations, delay_s, lag_s)
    explained = set(caused.values())
    for fall, leniency in zip(desaturations, leniencies(desaturations, rules), strict=True):
        search = _before_desaturation(fall, delay_s, lag_s, leniency)
        if fall not in explained and (hypopnea := _add(found, ventilation, search, rules)):
            caused[hypopnea] = fall
    for arousal in arousals:
        _add(found, ventilation, _before_arousal(arousal, rules), rules)
    depths_pct = _depths_pct(found, caused, spo2, delay_s)
    events = [
        Event(onset_s, end_s - onset_s, kind, channel, Status.SUGGESTED, reason=evidence, desaturation_pct=depth_pct)
        for (onset_s, end_s, kind, channel, evidence, _), depth_pct in zip(found, depths_pct, strict=True)
    ]
    return [
        _explained(event, followed, rules)
        for event, reduction, followed in zip(events, found, consequences(events, arousals, rules), strict=True)
        if not (reduction.borderline and _passed_unnoticed(followed))
    ]


def _passed_unnoticed(followed: Consequences) -> bool:
    """Whether the oximeter worked and saw nothing, and no arousal followed: the mouth may have done the breathing."""
    return not followed.arousal and followed.desaturation_pct is not None and followed.desaturation_pct <= _FLICKER_PCT


def _circulation_delay_s(share: Floats, desaturations: Sequence[Desaturation]) -> float:
    """Return how long before SpO2 rises the breaths grow fastest, on average over the night."""
    each_second = np.minimum(np.nan_to_num(share[::RATE_HZ], nan=1), 1.5)
    rises_s = np.array([fall.rise_s for fall in desaturations if fall.is_clear], int)
    if len(rises_s) < _LEAST_FOR_DELAY:
        return USUAL_DELAY_S
    moments = (rises_s[:, None] - _DELAYS_S)[..., None] + np.arange(-8, 8)
    around = each_second.take(moments, mode="clip").mean(axis=0)
    growth = around[:, 8:].mean(axis=1) - around[:, :8].mean(axis=1)
    # In a run of equal events the one before fits as well, so the usual delay has the edge.
    growth *= 1 - 0.01 * np.abs(_DELAYS_S - USUAL_DELAY_S)
    return float(_DELAYS_S[growth.argmax()]) if growth.max() > 0.1 else USUAL_DELAY_S


def _pair(
    apneas: list[Reduction], desaturations: Sequence[Desaturation], delay_s: float, lag_s: float
) -> dict[Reduction, Desaturation]:
    """Match apneas and desaturations one to one, those that fit the delay best first."""
    ends_s = [apnea.end_s for apnea in apneas]
    pairs = [
        (abs(fall.rise_s - delay_s - apnea.end_s), apnea, fall)
        for fall in desaturations
        for apnea in apneas[bisect_left(ends_s, fall.nadir_s - lag_s) : bisect_right(ends_s, fall.rise_s + 5)]
        if apnea.onset_s < fall.nadir_s
    ]
    caused: dict[Reduction, Desaturation] = {}
    explained = set()
    for _, apnea, fall in sorted(pairs):
        if apnea not in caused and fall not in explained:
            caused[apnea] = fall
            explained.add(fall)
    return caused


def leniencies(desaturations: Sequence[Desaturation], rules: Rules) -> list[float]:
    """Return from 0 to 1 how surely each follows an event, whatever the flow shows.

    In scored nights a lone fall of 3% seldom does, and a deep one or one of a run mostly does.
    """
    nadirs_s = np.array([fall.nadir_s for fall in desaturations])
    neighbours = np.searchsorted(nadirs_s, nadirs_s + _RUN_S) - np.searchsorted(nadirs_s, nadirs_s - _RUN_S) - 1
    return [
        fall.is_clear * float(np.clip((fall.depth_pct - rules.desaturation_1a_pct + 0.5 + min(count, 4) / 2) / 3, 0, 1))
        for fall, count in zip(desaturations, neighbours, strict=True)
    ]


def _before_desaturation(fall: Desaturation, delay_s: float, lag_s: float, leniency: float) -> Search:
    end_s = fall.rise_s - delay_s
    onset_s = min(fall.onset_s - delay_s, end_s - _USUAL_EVENT_S)
    return Search(onset_s - _DELAY_SPREAD_S, fall.rise_s + 2, fall.nadir_s - lag_s, onset_s, end_s, leniency)


def _before_arousal(arousal: Event, rules: Rules) -> Search:
    """Any arousal deepens the breaths after it, so they say nothing of those before: there is no leniency."""
    end_s, lag_s = arousal.onset_s, rules.arousal_lag_s
    return Search(end_s - _LONGEST_AROUSING_S, end_s + lag_s, end_s - lag_s, end_s - _USUAL_EVENT_S, end_s, 0)


def _add(found: list[Reduction], ventilation: Ventilation, search: Search, rules: Rules) -> Reduction | None:
    """Look for a hypopnea in the room that the events so far have left, and add it to them."""
    place = bisect_left(found, search.expected_end_s - 5, key=lambda reduction: reduction.onset_s)
    if place:
        search = search._replace(earliest_s=max(search.earliest_s, found[place - 1].end_s + _BETWEEN_EVENTS_S))
    if place < len(found):
        search = search._replace(latest_s=min(search.latest_s, found[place].onset_s - _BETWEEN_EVENTS_S))
    if hypopnea := find_hypopnea(ventilation, search, rules):
        insort(found, hypopnea)
    return hypopnea


def _depths_pct(
    found: list[Reduction], caused: dict[Reduction, Desaturation], spo2: Floats | None, delay_s: float
) -> list[float | None]:
    """Return each event's desaturation, or else how little SpO2 fell in its own time; None without oximetry."""
    onsets_s, ends_s = np.reshape([(one.onset_s, one.end_s) for one in found], (-1, 2)).T + delay_s
    lesser_pct = whole_pct(largest_falls(np.empty(0) if spo2 is None else spo2, onsets_s, ends_s)).tolist()
    return [
        caused[reduction].depth_pct if reduction in caused else None if np.isnan(lesser) else lesser
        for reduction, lesser in zip(found, lesser_pct, strict=True)
    ]


def _explained(event: Event, followed: Consequences, rules: Rules) -> Event:
    findings = [event.reason]
    if event.desaturation_pct is not None:
        findings.append(f"SpO2 fell {event.desaturation_pct:g}%" if event.desaturation_pct else "SpO2 held")
    if followed.arousal:
        findings.append("an arousal followed")
    if event.type is EventType.HYPOPNEA:
        findings.append("meets rule " + " and ".join(rule for rule in ("1A", "1B") if followed.meets(rule, rules)))
    return replace(event, reason="; ".join(findings))
