"""The candidate apneas and hypopneas of a night: what the rules find, and every dip besides."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from msgspec.structs import replace

from sleepviewer.core import Event, EventType, Flags, Floats, Monitor, Pass, Rules
from sleepviewer.detection.breathing.dips import find_dips
from sleepviewer.detection.breathing.features import candidate_features, candidate_logits, flow_falls, spo2_falls_pct
from sleepviewer.detection.breathing.hypopnea_types import with_hypopnea_types
from sleepviewer.detection.breathing.lab_ranking import with_lab_ranking
from sleepviewer.detection.breathing.reductions import Reduction, is_brief_pause, on_ruler, sensor_name
from sleepviewer.detection.breathing.reras import with_reras
from sleepviewer.detection.breathing.rule_events import circulation_delay_s, links_of, rule_reductions
from sleepviewer.detection.breathing.ventilation import Ventilation, read_ventilation
from sleepviewer.detection.candidates import Candidates
from sleepviewer.detection.desaturations import deep_falls
from sleepviewer.detection.detector import Detector, Found
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.indices.children import fails_central_rule, why_central_fails
from sleepviewer.indices.links import Links, Oximetry
from sleepviewer.indices.spans import spans
from sleepviewer.indices.tallies import arousals_are_unknown
from sleepviewer.sensors.excursions import RATE_HZ
from sleepviewer.sensors.falls import Fall


def _find(night: DetectorInput, monitor: Monitor) -> Found:
    ventilation, oximetry, rules = read_ventilation(night), night.timeline.oximetry, night.rules
    arousals = night.timeline.events_of({EventType.AROUSAL})
    if Pass.AROUSALS in night.scoring.completed:
        arousals = [arousal for arousal in arousals if arousal.status.by_person]
    falls, arousals_s = deep_falls(oximetry, rules), spans(arousals)[0]
    delay_s = circulation_delay_s(ventilation.overall, falls)
    ruled = rule_reductions(ventilation, oximetry, arousals, delay_s, rules)
    dips = _as_hypopneas(find_dips(ventilation, _spans_s(ruled), falls, arousals_s, delay_s, rules), ventilation)
    found, links = [*ruled, *dips], _links(ruled, dips, arousals, oximetry, rules)
    spans_s, spo2 = _spans_s(found), oximetry.spo2 if oximetry else None
    is_hypopnea = np.array([reduction.type is EventType.HYPOPNEA for reduction in found], bool)
    unconfirmed = is_hypopnea & np.array([_fails(each, rules) for each in links], bool)

    # A fall in SpO2 speaks only for the event that has the best claim to it.
    near_pct, own_pct = spo2_falls_pct(spans_s, spo2, delay_s), np.array([each.depth_pct for each in links], float)
    falls_pct = np.where(unconfirmed & (near_pct >= rules.desaturation_1a_pct), own_pct, near_pct)
    confirmed = list(compress(ruled, (~unconfirmed).tolist()))
    features = candidate_features(spans_s, ventilation, confirmed, spo2, falls, arousals_s, falls_pct, rules)

    # Without a scoring of arousals, one may have followed. But one desaturation does not make two hypopneas.
    may_have_aroused = arousals_are_unknown(night.scoring)
    lacks_only_a_fall = (own_pct == 0) & (flow_falls(spans_s, ventilation) >= rules.hypopnea_fall_pct / 100)
    shares_a_fall = lacks_only_a_fall & _precedes_a_fall(spans_s, falls, rules)
    fails_rule = unconfirmed & shares_a_fall if may_have_aroused else unconfirmed
    seen_to_fail = unconfirmed & (night.timeline.is_staged and not may_have_aroused)
    features = np.column_stack([features, seen_to_fail])
    events = [_explained(reduction, each, rules) for reduction, each in zip(found, links, strict=True)]
    harmless = [fails_central_rule(one, each, night.timeline) for one, each in zip(events, links, strict=True)]
    events = [_as_harmless(event, rules) if fails else event for event, fails in zip(events, harmless, strict=True)]
    brief = [is_brief_pause(reduction, ventilation, rules) for reduction in found]
    events = [_as_brief(event, rules) if fails else event for event, fails in zip(events, brief, strict=True)]
    fails_rule = fails_rule | np.array(harmless, bool) | np.array(brief, bool)
    candidates = Candidates.of(events, candidate_logits(features), features, fails_rule)
    if rules.scores_reras:
        candidates = with_reras(candidates, night, ventilation, [one.event for one in ruled], arousals)
    if rules.types_hypopneas:
        candidates = with_hypopnea_types(candidates, night, ventilation)
    return Found(notices=ventilation.notices, candidates=candidates)


def _spans_s(found: Sequence[Reduction]) -> Floats:
    return np.reshape([(reduction.onset_s, reduction.end_s) for reduction in found], (-1, 2))


def _as_hypopneas(spans_s: Floats, ventilation: Ventilation) -> list[Reduction]:
    hypopneas = []
    for (onset_s, end_s), fall in zip(spans_s.tolist(), flow_falls(spans_s, ventilation).tolist(), strict=True):
        sensor = ventilation.for_hypopneas.at(round(onset_s * RATE_HZ), round(end_s * RATE_HZ))
        finding = f"dipped by {fall:.0%} on average{on_ruler(sensor, onset_s, end_s)}" if fall >= 0.01 else "held"
        evidence = f"{sensor_name(sensor)} {finding}"
        hypopneas.append(Reduction(onset_s, end_s, EventType.HYPOPNEA, sensor.label, evidence, is_rules_fall=False))
    return hypopneas


def _links(
    ruled: Sequence[Reduction],
    dips: Sequence[Reduction],
    arousals: Sequence[Event],
    oximetry: Oximetry | None,
    rules: Rules,
) -> list[Links]:
    """A mere dip gets only the desaturations and arousals that the rules' events leave."""
    first = links_of(ruled, arousals, oximetry, rules)
    nadirs_s, taken = {links.nadir_s for links in first}, {links.arousal for links in first}
    if oximetry:
        oximetry = oximetry._replace(falls=[fall for fall in oximetry.falls if fall.nadir_s not in nadirs_s])
    return [*first, *links_of(dips, [arousal for arousal in arousals if arousal not in taken], oximetry, rules)]


def _fails(links: Links, rules: Rules) -> bool:
    """Judge by rule 1A whatever the lab's is, or the index under 1A would lack the events that fail 1B."""
    return links.meets("1A", rules) is False


def _precedes_a_fall(spans_s: Floats, falls: Sequence[Fall], rules: Rules) -> Flags:
    nadirs_s, ends_s = np.array([fall.nadir_s for fall in falls], float), spans_s[:, 1]
    return np.searchsorted(nadirs_s, ends_s) < np.searchsorted(nadirs_s, ends_s + 1.5 * rules.desaturation_lag_s)


def _as_harmless(event: Event, rules: Rules) -> Event:
    return replace(event, reason=f"{event.reason}; in a child it does not count {why_central_fails(rules)}")


def _as_brief(event: Event, rules: Rules) -> Event:
    return replace(
        event, reason=f"{event.channel} stopped for under {rules.breathing_event_min_s:g} s between usual breaths"
    )


def _explained(reduction: Reduction, links: Links, rules: Rules) -> Event:
    findings = [reduction.evidence]
    if links.depth_pct is not None:
        findings.append(f"SpO2 fell {links.depth_pct:g}%" if links.depth_pct else "no desaturation of its own")
    if links.arousal:
        findings.append("an arousal followed")
    met = [rule for rule in ("1A", "1B") if links.meets(rule, rules)]
    if reduction.type is EventType.HYPOPNEA and reduction.is_rules_fall and met:
        findings.append("meets rule " + " and ".join(met))
    return replace(reduction.event, reason="; ".join(findings))


DETECTOR = Detector("breathing events", with_lab_ranking(_find), Pass.BREATHING, effort=2, is_in_first_look=True)
