"""What a technician should look at before signing."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sleepviewer.core import (
    BREATHING_EVENTS,
    EPOCH_S,
    HYPOPNEAS,
    Event,
    EventType,
    Flags,
    Pass,
    Scoring,
    Status,
)
from sleepviewer.core.events import PASS_TYPES
from sleepviewer.core.pass_sensors import PASS_SENSORS
from sleepviewer.dsp.runs import runs
from sleepviewer.dsp.seconds import fitted, seconds_within
from sleepviewer.indices.children import fails_central_rule, shortest_event_s, why_central_fails
from sleepviewer.indices.figures import timeline_figures
from sleepviewer.indices.home import adequacy_sentence, is_adequate
from sleepviewer.indices.landmarks import night_landmarks
from sleepviewer.indices.nap_protocol import deviations, unseen_landmarks
from sleepviewer.indices.sleep import NOT_SCORED, UNSCORABLE, follows_sleep
from sleepviewer.indices.tallies import counts_as_scored, was_scored, why_rule_fails
from sleepviewer.indices.timeline import Timeline
from sleepviewer.indices.titration.checks import titration_checks
from sleepviewer.sensors.signals import Signals

LONG_LOSS_S = 600
_NEAR_LIMIT_SHARE = 0.1


class Check(NamedTuple):
    text: str
    onset_s: float  # the place to look at
    event: Event | None = None


def sign_off_checks(scoring: Scoring, signals: Signals | None = None) -> list[Check]:
    """Return the checks that fail, those that weigh most first."""
    timeline = Timeline(scoring, signals)
    return [
        *_marks(timeline),
        *(_naps(timeline) if timeline.study.type.has_naps else []),
        *(_epochs(timeline) if timeline.is_staged else []),
        *_passes(timeline, signals),
        *_unexplained(scoring),
        *_indices(timeline),
        *_losses(timeline, signals),
        *_durations(timeline),
        *_central_apneas(timeline),
        *_hypopneas(timeline),
        *_arousals(timeline),
        *_overlaps(scoring),
    ]


def _marks(timeline: Timeline) -> Iterator[Check]:
    scoring, sleep = timeline.scoring, timeline.sleep
    off_s, on_s = scoring.lights.off_s, scoring.lights.on_s
    if off_s is None:
        yield Check("Lights off is not marked", sleep.start_s)
    if on_s is None:
        yield Check("Lights on is not marked", max(sleep.stop_s - EPOCH_S, 0))
    if off_s is not None and on_s is not None and on_s <= off_s:
        yield Check("Lights on does not come after lights off", on_s)
    if scoring.treatment_start_s is not None and scoring.treatment_start_s >= sleep.stop_s:
        yield Check("Treatment starts after lights on", scoring.treatment_start_s)
    if scoring.treatment_start_s is None and timeline.split_s is not None:
        yield Check("The start of treatment is not marked", timeline.split_s)


def _naps(timeline: Timeline) -> list[Check]:
    return [Check(text, onset_s) for text, onset_s in (*unseen_landmarks(timeline), *deviations(timeline))]


def _epochs(timeline: Timeline) -> Iterator[Check]:
    scoring, sleep = timeline.scoring, timeline.sleep
    suggested = np.array([status is Status.SUGGESTED for status in scoring.statuses], bool)
    suggested = fitted(suggested, len(scoring.stages), False)
    unseen = fitted(
        np.array([status is Status.ACCEPTED_RANGE for status in scoring.statuses], bool), len(suggested), False
    )
    unseen |= suggested
    places: dict[str, int] = {}
    for name, epoch in () if timeline.study.type.has_naps else night_landmarks(sleep):
        if unseen[epoch]:
            places.setdefault(name, epoch)
    for name, epoch in places.items():
        yield Check(
            f"{name} is {'not reviewed' if suggested[epoch] else 'only accepted with a range'}", epoch * EPOCH_S
        )
    if not sleep.epochs and not sleep.not_scored_min:
        yield Check("No epoch is staged", sleep.start_s)
    elif timeline.unscored_min:
        beyond = 0 if sleep.start_s < 0 else max(len(scoring.stages) - 1, 0)
        first = next((epoch for epoch in timeline.due_epochs if timeline.epoch_codes[epoch] == NOT_SCORED), beyond)
        yield Check(f"{_counted(round(timeline.unscored_min * 60 / EPOCH_S), 'epoch')} not scored", first * EPOCH_S)
    pending = [epoch for epoch in sleep.epochs if suggested[epoch]]
    if pending:
        yield Check(f"{_counted(len(pending), 'epoch')} not reviewed", pending[0] * EPOCH_S)


def _unexplained(scoring: Scoring) -> Iterator[Check]:
    waiting = [event for event in scoring.events if event.unexplained]
    if waiting:
        yield Check(f"{_counted(len(waiting), 'imported event')} not understood", waiting[0].onset_s, waiting[0])


def _passes(timeline: Timeline, signals: Signals | None) -> Iterator[Check]:
    scoring = timeline.scoring
    pending = [event for event in scoring.events if event.awaits_review]
    if pending:
        yield Check(f"{_counted(len(pending), 'suggested event')} pending", pending[0].onset_s, pending[0])
    kinds = {sensor.kind for sensor in signals.sensors} if signals and not timeline.study.type.has_naps else set()
    for scoring_pass, types in PASS_TYPES.items():
        statuses = {event.status for event in scoring.events if event.type in types}
        expected = kinds & PASS_SENSORS[scoring_pass] or was_scored(scoring, scoring_pass)
        if scoring_pass is Pass.AROUSALS and not timeline.is_staged:
            continue
        if expected and scoring_pass not in scoring.completed and statuses != {Status.IMPORTED}:
            yield Check(f"The {scoring_pass} pass is not marked complete", timeline.sleep.start_s)


def _indices(timeline: Timeline) -> Iterator[Check]:
    figures = timeline_figures(timeline)
    yield from (Check(text, onset_s) for text, onset_s in titration_checks(timeline, figures))
    if is_adequate(figures) is False:
        yield Check(adequacy_sentence(figures), timeline.sleep.start_s)
    for period in figures.breathing_periods:
        if period.why_no_severity and not figures.study.why_no_classes:
            yield Check(f"No severity class is given, since {period.why_no_severity}", period.sleep.start_s)
        index = period.figures[figures.study.classified_key]
        for name, limit in figures.study.severity_limits.items():
            near = max(min(1, limit / 5), _NEAR_LIMIT_SHARE * limit)
            if period.severity and abs((index.value or 0) - limit) <= near:
                text = f"{index.label} is {index.text}, close to the limit of {limit} for {name}"
                yield Check(text, index.events[0].onset_s, index.events[0])


def _losses(timeline: Timeline, signals: Signals | None) -> Iterator[Check]:
    length = len(timeline.codes)
    lost: dict[str, Flags] = {"The stage is U": timeline.codes == UNSCORABLE} if timeline.is_staged else {}
    marks: dict[str, list[Event]] = {}
    for event in timeline.scoring.events:
        if event.type is EventType.BAD_SIGNAL and event.status.by_person:
            marks.setdefault(event.channel or "The signal", []).append(event)
    lost |= {f"{label} is lost": seconds_within(events, length) for label, events in marks.items()}
    if signals:
        # A gap is named once, and not again for every sensor.
        recorded = fitted(signals.recorded, length, False)
        lost["Nothing is recorded"] = ~recorded
        for sensor in signals.sensors:
            if sensor.fault:
                yield Check(sensor.fault, timeline.sleep.start_s)
                continue
            failed = ~signals.valid(sensor, timeline.scoring.events) & signals.in_use(
                sensor.kind, timeline.pap_flow_from_s
            )
            lost[f"{sensor.label} is lost"] = fitted(failed, length, False) & recorded
    for text, seconds in lost.items():
        for start, stop in runs(seconds & timeline.between_lights).tolist():
            if stop - start >= LONG_LOSS_S:
                yield Check(f"{text} for {(stop - start) / 60:.0f} min", start)


def _central_apneas(timeline: Timeline) -> Iterator[Check]:
    for event in filter(counts_as_scored, timeline.events_of({EventType.CENTRAL_APNEA})):
        if fails_central_rule(event, timeline.links[event], timeline):
            yield Check(f"{event.type} {why_central_fails(timeline.study.rules)}", event.onset_s, event)


def _durations(timeline: Timeline) -> Iterator[Check]:
    shortest_s = dict.fromkeys(BREATHING_EVENTS, shortest_event_s(timeline))
    shortest_s[EventType.AROUSAL] = timeline.study.rules.arousal_min_s
    for event in timeline.scoring.events:
        if round(event.duration_s, 6) < shortest_s.get(event.type, 0):
            text = f"{event.type} of {round(event.duration_s, 2):g} s is under {shortest_s[event.type]:g} s"
            yield Check(text, event.onset_s, event)


def failing_hypopneas(timeline: Timeline) -> list[Event]:
    """Return the hypopneas that count because a person scored them, though they seem to fail the lab's rule."""
    rules = timeline.study.rules
    scored = filter(counts_as_scored, timeline.events_of(HYPOPNEAS))
    return [event for event in scored if timeline.links[event].meets(rules.hypopnea_rule, rules) is False]


def _hypopneas(timeline: Timeline) -> Iterator[Check]:
    rules = timeline.study.rules
    for event in failing_hypopneas(timeline):
        yield Check(f"{event.type} with {why_rule_fails(rules.hypopnea_rule, timeline.study)}", event.onset_s, event)


def _arousals(timeline: Timeline) -> Iterator[Check]:
    needed_s, earlier_end_s = timeline.study.rules.arousal_prior_sleep_s, -math.inf
    for event in timeline.events_of({EventType.AROUSAL}):
        sleep_s = round(event.onset_s - earlier_end_s, 1)
        if not follows_sleep(timeline.scoring.stages, event.onset_s):
            yield Check(f"{event.type} in wake, with no sleep before it", event.onset_s, event)
        elif 0 <= sleep_s < needed_s:
            text = f"{event.type} {sleep_s:g} s after another; it needs {needed_s:g} s of sleep before it"
            yield Check(text, event.onset_s, event)
        earlier_end_s = max(earlier_end_s, event.end_s)


def _overlaps(scoring: Scoring) -> Iterator[Check]:
    for types in (BREATHING_EVENTS, {EventType.AROUSAL}, {EventType.DESATURATION}):
        yield from _overlapping([event for event in scoring.events if event.type in types])
    legs: dict[str, list[Event]] = {}
    for event in scoring.events:
        if event.type is EventType.LIMB_MOVEMENT and event.channel:
            legs.setdefault(event.channel, []).append(event)
    for movements in legs.values():
        yield from _overlapping(movements)


def _overlapping(events: Sequence[Event]) -> Iterator[Check]:
    latest = None
    for event in events:
        if latest and event.onset_s < latest.end_s - 1e-6:
            yield Check(f"{event.type} overlaps an earlier event: {latest.type}", event.onset_s, event)
        if not latest or event.end_s > latest.end_s:
            latest = event


def _counted(count: int, noun: str) -> str:
    return f"1 {noun} is" if count == 1 else f"{count} {noun}s are"
