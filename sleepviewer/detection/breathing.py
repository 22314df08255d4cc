"""Apneas and hypopneas, each with the desaturation and the arousal that it caused."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence

import numpy as np

from sleepviewer.core import Event, EventType, Floats, Rules, Status
from sleepviewer.detection.desaturations import Desaturation
from sleepviewer.detection.excursions import RATE_HZ
from sleepviewer.detection.reductions import Reduction, Search, find_apneas, find_hypopnea
from sleepviewer.detection.ventilation import Ventilation
from sleepviewer.indices.oximetry import largest_falls

# From the first good breath until SpO2 starts to rise. It varies with the heart and the oximeter's averaging.
_USUAL_DELAY_S = 20
_DELAYS_S = np.arange(4, 46)
_DELAY_SPREAD_S = 15
_LEAST_FOR_DELAY = 8
_BETWEEN_EVENTS_S = 2
_LONGEST_AROUSING_S = 60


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
    lag_s = max(rules.desaturation_lag_s, rules.desaturation_lag_s - _USUAL_DELAY_S + delay_s + _DELAY_SPREAD_S / 3)
    found = find_apneas(ventilation, rules)
    caused = _pair(found, desaturations, delay_s, lag_s)
    explained = set(caused.values())
    for fall in desaturations:
        if fall not in explained and (hypopnea := _add(found, ventilation, _before(fall, delay_s, lag_s), rules)):
            caused[hypopnea] = fall
    for arousal in arousals:
        end_s, lag_s = arousal.onset_s, rules.arousal_lag_s
        search = Search(end_s - _LONGEST_AROUSING_S, end_s + lag_s, end_s - lag_s, end_s - 15, end_s, lenient=False)
        _add(found, ventilation, search, rules)
    onsets_s, ends_s = (np.array([span[side] for span in found]) + delay_s for side in (0, 1))
    lesser_pct = largest_falls(np.empty(0) if spo2 is None else spo2, onsets_s, ends_s).round()
    arousals_s = [arousal.onset_s for arousal in arousals]
    return [
        _event(
            reduction,
            caused[reduction].depth_pct if reduction in caused else None if np.isnan(lesser) else lesser,
            bisect_left(arousals_s, reduction.onset_s)
            < bisect_right(arousals_s, reduction.end_s + rules.arousal_lag_s),
            rules,
        )
        for reduction, lesser in zip(found, lesser_pct.tolist(), strict=True)
    ]


def _circulation_delay_s(share: Floats, desaturations: Sequence[Desaturation]) -> float:
    """Return how long before SpO2 rises the breaths grow fastest, on average over the night."""
    each_second = np.minimum(np.nan_to_num(share[::RATE_HZ], nan=1), 1.5)
    rises_s = np.array([fall.rise_s for fall in desaturations if fall.is_clear], int)
    if len(rises_s) < _LEAST_FOR_DELAY:
        return _USUAL_DELAY_S
    moments = (rises_s[:, None] - _DELAYS_S)[..., None] + np.arange(-8, 8)
    around = each_second.take(moments, mode="clip").mean(axis=0)
    growth = around[:, 8:].mean(axis=1) - around[:, :8].mean(axis=1)
    # In a run of equal events the one before fits as well, so the usual delay has the edge.
    growth *= 1 - 0.01 * np.abs(_DELAYS_S - _USUAL_DELAY_S)
    return float(_DELAYS_S[growth.argmax()]) if growth.max() > 0.1 else _USUAL_DELAY_S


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


def _before(fall: Desaturation, delay_s: float, lag_s: float) -> Search:
    end_s = fall.rise_s - delay_s
    onset_s = min(fall.onset_s - delay_s, end_s - 20)
    return Search(onset_s - _DELAY_SPREAD_S, fall.rise_s + 2, fall.nadir_s - lag_s, onset_s, end_s, fall.is_clear)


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


def _event(reduction: Reduction, desaturation_pct: float | None, aroused: bool, rules: Rules) -> Event:
    findings = [reduction.evidence]
    if desaturation_pct is not None:
        findings.append(f"SpO2 fell {desaturation_pct:g}%" if desaturation_pct else "SpO2 held")
    if aroused:
        findings.append("an arousal followed")
    if reduction.type is EventType.HYPOPNEA:
        findings.append("rules 1A and 1B" if (desaturation_pct or 0) >= rules.desaturation_1b_pct else "rule 1A")
    return Event(
        reduction.onset_s,
        reduction.end_s - reduction.onset_s,
        reduction.type,
        reduction.channel,
        Status.SUGGESTED,
        reason="; ".join(findings),
        desaturation_pct=desaturation_pct,
    )
