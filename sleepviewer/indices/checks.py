"""What a technician should look at before signing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sleepviewer.core import (
    BREATHING_EVENTS,
    EFFORT_KINDS,
    EPOCH_S,
    FLOW_KINDS,
    HYPOPNEAS,
    Event,
    EventType,
    Flags,
    Kind,
    Pass,
    Scoring,
    Status,
)
from sleepviewer.dsp.runs import runs
from sleepviewer.indices.figure import SEVERITY_LIMITS
from sleepviewer.indices.figures import timeline_figures
from sleepviewer.indices.hypopneas import consequences
from sleepviewer.indices.signals import Signals, fitted, seconds_within
from sleepviewer.indices.sleep import NOT_SCORED, UNSCORABLE
from sleepviewer.indices.tallies import PASS_TYPES, was_scored
from sleepviewer.indices.timeline import Timeline, build_timeline

LONG_LOSS_S = 600
_NEAR_LIMIT_SHARE = 0.1
_PASS_SENSORS = {Pass.AROUSALS: {Kind.EEG}, Pass.BREATHING: FLOW_KINDS | EFFORT_KINDS, Pass.LIMBS: {Kind.EMG_LEG}}


class Check(NamedTuple):
    text: str
    onset_s: float  # the place to look at
    event: Event | None = None


def sign_off_checks(scoring: Scoring, signals: Signals | None = None) -> list[Check]:
    """Return the checks that fail, those that weigh most first."""
    timeline = build_timeline(scoring, signals)
    return [
        *_marks(timeline),
        *([] if timeline.without_eeg else _epochs(timeline)),
        *_passes(timeline, signals),
        *_indices(timeline),
        *_losses(timeline, signals),
        *_durations(scoring),
        *_hypopneas(timeline),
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
    if scoring.treatment_start_s is None and timeline.treatment_start_s is not None:
        yield Check("The start of treatment is not marked", timeline.treatment_start_s)


def _epochs(timeline: Timeline) -> Iterator[Check]:
    scoring, sleep = timeline.scoring, timeline.sleep
    suggested = np.array([status is Status.SUGGESTED for status in scoring.statuses], bool)
    suggested = fitted(suggested, len(scoring.stages), False)
    unseen = fitted(
        np.array([status is Status.ACCEPTED_RANGE for status in scoring.statuses], bool), len(suggested), False
    )
    unseen |= suggested
    last = sleep.last_sleep
    landmarks = (
        ("Sleep onset", sleep.sleep_onset, 0),
        ("The first R epoch", sleep.first_rem, 0),
        ("The final awakening", last, 1),
    )
    for name, epoch, following in landmarks:
        if epoch is not None and unseen[epoch : min(epoch + 1 + following, sleep.epochs.stop)].any():
            place = epoch if unseen[epoch] else epoch + 1
            yield Check(
                f"{name} is {'not reviewed' if suggested[place] else 'only accepted with a range'}", place * EPOCH_S
            )
    if not sleep.epochs and not sleep.not_scored_min:
        yield Check("No epoch is staged", sleep.start_s)
    if sleep.not_scored_min:
        places = np.flatnonzero(timeline.between_lights & (timeline.codes == NOT_SCORED))
        beyond_s = 0 if sleep.start_s < 0 else max(len(scoring.stages) - 1, 0) * EPOCH_S
        count = round(sleep.not_scored_min * 60 / EPOCH_S)
        yield Check(f"{_counted(count, 'epoch')} not scored", int(places[0]) if len(places) else beyond_s)
    pending = np.flatnonzero(suggested[sleep.epochs.start : sleep.epochs.stop]) + sleep.epochs.start
    if len(pending):
        yield Check(f"{_counted(len(pending), 'epoch')} not reviewed", int(pending[0]) * EPOCH_S)


def _passes(timeline: Timeline, signals: Signals | None) -> Iterator[Check]:
    scoring = timeline.scoring
    if pending := [event for event in scoring.events if event.status is Status.SUGGESTED]:
        yield Check(f"{_counted(len(pending), 'suggested event')} pending", pending[0].onset_s, pending[0])
    kinds = {sensor.kind for sensor in signals.sensors} if signals else set()
    for scoring_pass, types in PASS_TYPES.items():
        statuses = {event.status for event in scoring.events if event.type in types}
        expected = kinds & _PASS_SENSORS[scoring_pass] or was_scored(scoring, scoring_pass)
        if expected and scoring_pass not in scoring.completed and statuses != {Status.IMPORTED}:
            yield Check(f"The {scoring_pass} pass is not marked complete", timeline.sleep.start_s)


def _indices(timeline: Timeline) -> Iterator[Check]:
    figures = timeline_figures(timeline)
    for period in figures.breathing_periods:
        index = period.figures[figures.index_name.lower()]
        for name, limit in SEVERITY_LIMITS.items():
            if period.severity and abs((index.value or 0) - limit) <= max(1, _NEAR_LIMIT_SHARE * limit):
                text = f"{index.label} is {index.text}, close to the limit of {limit} for {name}"
                yield Check(text, index.events[0].onset_s, index.events[0])


def _losses(timeline: Timeline, signals: Signals | None) -> Iterator[Check]:
    length = len(timeline.codes)
    lost: dict[str, Flags] = {} if timeline.without_eeg else {"The stage is U": timeline.codes == UNSCORABLE}
    marks: dict[str, list[Event]] = {}
    for event in timeline.scoring.events:
        if event.type is EventType.BAD_SIGNAL:
            marks.setdefault(event.channel or "The signal", []).append(event)
    lost |= {f"{label} is lost": seconds_within(events, length) for label, events in marks.items()}
    if signals:
        # A gap is named once, and not again for every sensor.
        recorded = signals.recorded(length)
        lost["Nothing is recorded"] = ~recorded
        for sensor in signals.sensors:
            text = f"{sensor.label} is lost"
            in_use = recorded & _in_use(sensor.kind, timeline)
            lost[text] = lost.get(text, False) | (~fitted(sensor.working, length, False) & in_use)
    for text, seconds in lost.items():
        for start, stop in runs(seconds & timeline.between_lights).tolist():
            if stop - start >= LONG_LOSS_S:
                yield Check(f"{text} for {(stop - start) / 60:.0f} min", start)


def _in_use(kind: Kind, timeline: Timeline) -> Flags:
    """In a split night the device's flow takes over from the other flow sensors."""
    change_s, length = timeline.treatment_start_s, len(timeline.codes)
    if change_s is None or kind not in FLOW_KINDS:
        return np.ones(length, bool)
    return (np.arange(length) >= change_s) == (kind is Kind.PAP_FLOW)


def _durations(scoring: Scoring) -> Iterator[Check]:
    rules = scoring.rules
    shortest_s = dict.fromkeys(BREATHING_EVENTS, rules.breathing_event_min_s) | {EventType.AROUSAL: rules.arousal_min_s}
    for event in scoring.events:
        if round(event.duration_s, 6) < shortest_s.get(event.type, 0):
            text = f"{event.type} of {round(event.duration_s, 2):g} s is under {shortest_s[event.type]:g} s"
            yield Check(text, event.onset_s, event)


def _hypopneas(timeline: Timeline) -> Iterator[Check]:
    scoring = timeline.scoring
    hypopneas = [event for event in scoring.events if event.type in HYPOPNEAS]
    for event, found in zip(
        hypopneas, consequences(hypopneas, scoring.events, scoring.rules, timeline.spo2), strict=True
    ):
        if not found.meets("1A", scoring.rules):
            yield Check(f"{event.type} without a desaturation or an arousal", event.onset_s, event)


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
