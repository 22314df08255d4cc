"""Which events count towards each index, and why the others do not."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from sleepviewer.core import (
    APNEAS,
    BREATHING_EVENTS,
    HYPOPNEAS,
    Event,
    EventType,
    Flags,
    Floats,
    Integers,
    Pass,
    Rules,
    Scoring,
    Status,
)
from sleepviewer.indices.figure import LeftOut
from sleepviewer.indices.hypopneas import Consequences, consequences, desaturation_depths
from sleepviewer.indices.plm import ASSOCIATION_S, limb_movements, periodic_movements
from sleepviewer.indices.sleep import NOT_SCORED, UNSCORABLE, WAKE
from sleepviewer.indices.spans import spans, touches
from sleepviewer.indices.timeline import Timeline

PASS_TYPES = {
    Pass.AROUSALS: frozenset({EventType.AROUSAL}),
    Pass.BREATHING: BREATHING_EVENTS,
    Pass.LIMBS: frozenset({EventType.LIMB_MOVEMENT, EventType.PLMS}),
}
_NOT_SCORED = {
    Pass.AROUSALS: "arousals were not scored",
    Pass.BREATHING: "breathing events were not scored",
    Pass.LIMBS: "limb movements were not scored",
}
_OUTSIDE_LIGHTS = "outside the lights"
_WHY_NOT_SLEEP = {WAKE: "in wake", UNSCORABLE: "in an unscorable epoch", NOT_SCORED: "in an epoch that is not scored"}


@dataclass(frozen=True, eq=False)
class Tally:
    """The events that count. Each is placed in one second of sleep, so that the parts of a night add up."""

    events: tuple[Event, ...]
    seconds: Integers
    left_out: tuple[LeftOut, ...] = ()
    missing: str = ""  # why there is no index
    provisional: bool = False

    def where(self, keep: Sequence[bool], reason: str) -> "Tally":
        dropped = tuple(LeftOut(event, reason) for event, kept in zip(self.events, keep, strict=True) if not kept)
        return self._kept(keep, self.left_out + dropped)

    def of_types(self, types: Iterable[EventType]) -> "Tally":
        wanted = frozenset(types)
        left_out = tuple(entry for entry in self.left_out if entry.event.type in wanted)
        return self._kept([event.type in wanted for event in self.events], left_out)

    def unless(self, condition: object, missing: str) -> "Tally":
        return replace(self, missing=missing) if condition and not self.missing else self

    def during(self, time: Flags) -> tuple[Event, ...]:
        return tuple(compress(self.events, time[self.seconds].tolist()))

    def _kept(self, keep: Sequence[bool], left_out: tuple[LeftOut, ...]) -> "Tally":
        events, seconds = tuple(compress(self.events, keep)), self.seconds[np.array(keep, bool)]
        return replace(self, events=events, seconds=seconds, left_out=left_out)


def was_scored(scoring: Scoring, scoring_pass: Pass) -> bool:
    """Tell "none found" from "not scored". An imported file marks no passes, so its events speak for it."""
    return scoring_pass in scoring.completed | scoring.detected or any(
        event.type in PASS_TYPES[scoring_pass] for event in scoring.events
    )


def why_rule_fails(rule: str, rules: Rules) -> str:
    if rule == "1A":
        return f"no {rules.desaturation_1a_pct:g}% desaturation and no arousal"
    return f"no {rules.desaturation_1b_pct:g}% desaturation"


def tally_events(timeline: Timeline) -> dict[str, Tally]:
    """Return a tally for each index, by the index's name."""
    sleep_seconds = np.flatnonzero(timeline.counted)
    breathing = _breathing(timeline, sleep_seconds)
    arousals = _arousals(timeline, sleep_seconds)
    return {
        **breathing,
        **_desaturations(timeline, sleep_seconds),
        **_limbs(timeline, sleep_seconds, arousals),
        "ari": arousals,
    }


def _breathing(timeline: Timeline, sleep_seconds: Integers) -> dict[str, Tally]:
    scoring, rules = timeline.scoring, timeline.scoring.rules
    events = _of_types(scoring, BREATHING_EVENTS)
    placed = _of_pass(_placed(events, timeline, sleep_seconds), scoring, Pass.BREATHING)
    placed = _without_doubles(placed, _of_types(scoring, APNEAS))
    hypopneas = [event for event in placed.events if event.type in HYPOPNEAS]
    followed = dict(zip(map(id, hypopneas), consequences(hypopneas, scoring.events, rules, timeline.spo2), strict=True))
    found = [followed.get(id(event)) for event in placed.events]
    # Whether a hypopnea counts may hang on a pending arousal or desaturation.
    pending = bool(hypopneas) and _any_suggested(_of_types(scoring, {EventType.AROUSAL, EventType.DESATURATION}))
    judged = replace(placed, provisional=placed.provisional or pending)
    by_rule = {rule: _by_rule(judged, found, rule, timeline) for rule in ("1A", "1B")}
    chosen = by_rule[rules.hypopnea_rule]
    index, apneas = chosen.of_types(APNEAS | HYPOPNEAS), placed.of_types(APNEAS)
    untyped = apneas.events and all(event.type is EventType.APNEA for event in apneas.events)
    typed = apneas.unless(untyped, "the apneas were not classified")
    return {
        "ahi": index,
        "ahi_1a": by_rule["1A"].of_types(APNEAS | HYPOPNEAS),
        "ahi_1b": by_rule["1B"].of_types(APNEAS | HYPOPNEAS),
        "rdi": chosen.unless(timeline.without_eeg, "RERAs need EEG"),
        "ai": apneas,
        "oai": typed.of_types({EventType.OBSTRUCTIVE_APNEA}),
        "cai": typed.of_types({EventType.CENTRAL_APNEA}),
        "mai": typed.of_types({EventType.MIXED_APNEA}),
        "hi": index.of_types(HYPOPNEAS),
        "rera_index": placed.of_types({EventType.RERA}).unless(timeline.without_eeg, "RERAs need EEG"),
    }


def _without_doubles(tally: Tally, apneas: Sequence[Event]) -> Tally:
    onsets_s, ends_s = spans(tally.events)
    middles_s = (onsets_s + ends_s) / 2
    keep = [
        not in_apnea or event.type in APNEAS or event.status is Status.IMPORTED
        for event, in_apnea in zip(tally.events, touches(middles_s, middles_s, apneas).tolist(), strict=True)
    ]
    return tally.where(keep, "also scored as an apnea")


def _by_rule(tally: Tally, found: list[Consequences | None], rule: str, timeline: Timeline) -> Tally:
    """Under the lab's rule a hypopnea counts unless it is seen to fail. Rule 1B beside 1A must be seen to be met."""
    rules = timeline.scoring.rules
    as_scored = rule in ("1A", rules.hypopnea_rule)
    keep, unproven = [], 0
    for event, followed in zip(tally.events, found, strict=True):
        if followed is None or (as_scored and event.status is Status.IMPORTED):
            keep.append(True)
            continue
        meets = followed.meets(rule, rules)
        unproven += meets is None
        keep.append(rule == "1A" if meets is None else meets)
    tally = tally.where(keep, why_rule_fails(rule, rules))
    if rule == "1A":
        return tally
    return tally.unless((unproven or not as_scored) and not _knows_depths(timeline), "rule 1B needs oximetry")


def _knows_depths(timeline: Timeline) -> bool:
    return _has_spo2(timeline) or any(event.desaturation_pct is not None for event in timeline.scoring.events)


def _has_spo2(timeline: Timeline) -> bool:
    return timeline.spo2 is not None and bool(np.isfinite(timeline.spo2).any())


def _desaturations(timeline: Timeline, sleep_seconds: Integers) -> dict[str, Tally]:
    scoring, spo2 = timeline.scoring, timeline.spo2
    events = _of_types(scoring, {EventType.DESATURATION})
    tally = _placed(events, timeline, sleep_seconds)
    if not events:
        tally = _of_pass(tally, scoring, Pass.BREATHING).unless(not _has_spo2(timeline), "there is no oximetry")
        if tally.missing == _NOT_SCORED[Pass.BREATHING] or _desaturations_were_skipped(timeline):
            tally = replace(tally, missing="desaturations were not scored")
    if spo2 is not None:
        tally = tally.where(np.isfinite(spo2[tally.seconds]).tolist(), "no valid oximetry")
    depths = desaturation_depths(tally.events, spo2)
    shallow, deep = scoring.rules.desaturation_1a_pct, scoring.rules.desaturation_1b_pct
    as_scored = [
        depth is None or depth >= shallow or (event.status is Status.IMPORTED and event.desaturation_pct is None)
        for event, depth in zip(tally.events, depths, strict=True)
    ]
    return {
        "odi3": tally.where(as_scored, f"under {shallow:g}%"),
        "odi4": tally.where([depth is not None and depth >= deep for depth in depths], f"under {deep:g}%").unless(
            None in depths and spo2 is None, "the depths of the desaturations are not known"
        ),
    }


def _desaturations_were_skipped(timeline: Timeline) -> bool:
    """Without any desaturation event, zero is right only if somebody looked and the breathing events show no fall."""
    scoring = timeline.scoring
    if Pass.BREATHING not in scoring.completed | scoring.detected:
        return True
    followed = consequences(_of_types(scoring, BREATHING_EVENTS), (), scoring.rules, timeline.spo2)
    return any(found.meets("1A", scoring.rules) for found in followed)


def _arousals(timeline: Timeline, sleep_seconds: Integers) -> Tally:
    """Arousals count in W epochs too, and then belong to the sleep before them."""
    scoring, sleep = timeline.scoring, timeline.sleep
    events = _of_types(scoring, {EventType.AROUSAL})
    onsets_s, _ = spans(events)
    seconds = _seconds_of(onsets_s, timeline)
    tally = _of_pass(Tally(events, seconds, provisional=_any_suggested(events)), scoring, Pass.AROUSALS)
    tally = tally.where(((onsets_s >= sleep.start_s) & (onsets_s < sleep.stop_s)).tolist(), _OUTSIDE_LIGHTS)
    for code in (UNSCORABLE, NOT_SCORED):
        tally = tally.where((timeline.codes[tally.seconds] != code).tolist(), _WHY_NOT_SLEEP[code])
    if len(sleep_seconds):
        before = np.maximum(np.searchsorted(sleep_seconds, tally.seconds, "right") - 1, 0)
        tally = replace(tally, seconds=sleep_seconds[before])
    return tally.unless(timeline.without_eeg, "arousals need EEG")


def _limbs(timeline: Timeline, sleep_seconds: Integers, arousals: Tally) -> dict[str, Tally]:
    scoring = timeline.scoring
    movements = limb_movements(scoring.events, scoring.rules)
    every = _of_pass(_placed(movements, timeline, sleep_seconds), scoring, Pass.LIMBS)
    only_series = not movements and _of_types(scoring, {EventType.PLMS})
    every = every.unless(only_series, "only whole series were scored, not their movements")
    found = periodic_movements(scoring.events, scoring.rules)
    periodic = _placed(found.movements, timeline, sleep_seconds)
    periodic = replace(
        periodic,
        left_out=periodic.left_out + tuple(map(LeftOut._make, found.left_out)),
        missing=every.missing,
        # A pending breathing event decides whether the movement beside it counts.
        provisional=every.provisional or bool(movements and _any_suggested(_of_types(scoring, BREATHING_EVENTS))),
    )
    aroused = touches(*spans(periodic.events), _of_types(scoring, {EventType.AROUSAL}), ASSOCIATION_S)
    with_arousal = periodic.where(aroused.tolist(), "without an arousal").unless(arousals.missing, arousals.missing)
    return {
        "lmi": every,
        "plmi": periodic,
        "plm_arousal_index": replace(with_arousal, provisional=periodic.provisional or arousals.provisional),
    }


def _placed(events: Sequence[Event], timeline: Timeline, sleep_seconds: Integers) -> Tally:
    """An event counts if it touches sleep, and belongs to the first second of sleep that it touches."""
    onsets_s, ends_s = spans(events)
    seconds = np.append(sleep_seconds, np.inf)[np.searchsorted(sleep_seconds, np.floor(onsets_s))]
    keep = (seconds < ends_s) | (seconds <= onsets_s)
    left_out = tuple(
        LeftOut(event, _why_not_counted(event, second, timeline))
        for event, second in zip(
            compress(events, (~keep).tolist()), _seconds_of(onsets_s[~keep], timeline).tolist(), strict=True
        )
    )
    counted = tuple(compress(events, keep.tolist()))
    return Tally(counted, seconds[keep].astype(np.intp), left_out, provisional=_any_suggested(counted))


def _why_not_counted(event: Event, second: int, timeline: Timeline) -> str:
    if not timeline.between_lights[second] or not timeline.sleep.start_s <= event.onset_s < timeline.sleep.stop_s:
        return _OUTSIDE_LIGHTS
    if timeline.without_eeg:
        return "outside the valid recording"
    return _WHY_NOT_SLEEP.get(int(timeline.codes[second]), _WHY_NOT_SLEEP[NOT_SCORED])


def _seconds_of(times_s: Floats, timeline: Timeline) -> Integers:
    return np.clip(times_s, 0, len(timeline.codes) - 1).astype(np.intp)


def _of_pass(tally: Tally, scoring: Scoring, scoring_pass: Pass) -> Tally:
    # That a detector found nothing is a suggestion too.
    unchecked = not tally.events and scoring_pass in scoring.detected - scoring.completed
    tally = replace(tally, provisional=tally.provisional or unchecked)
    return tally.unless(not was_scored(scoring, scoring_pass), _NOT_SCORED[scoring_pass])


def _of_types(scoring: Scoring, types: Collection[EventType]) -> tuple[Event, ...]:
    return tuple([event for event in scoring.events if event.type in types])


def _any_suggested(events: Iterable[Event]) -> bool:
    return Status.SUGGESTED in [event.status for event in events]
