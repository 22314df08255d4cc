"""Each change that a person can make to events, as an `Edit` for `Review.apply`."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from sleepviewer.core import BREATHING_EVENTS, EPOCH_S, Event, EventType, Pass, Status
from sleepviewer.core.events import FINDING_PASSES, JUDGED_TYPES, PASS_TYPES, event_order, is_of_pass
from sleepviewer.formats.spelling import counted
from sleepviewer.review.manual import Edit, SpotCheck
from sleepviewer.review.state import ReviewState

_LINKING_REACH_S = 600
# Tells whether an event's trace is in view. What is accepted along with another, unseen, counts as accepted at once.
IsShown = Callable[[Event], bool]


def add_event(review: ReviewState, event: Event) -> Edit:
    return Edit(f"Added {_name(review, event)}", _epoch(review, event), added=frozenset({event}))


def changed_event(event: Event, **fields: Any) -> Event:
    """Return an event as a person has changed it. What was measured for its old extent no longer holds."""
    if fields.keys() & {"onset_s", "duration_s", "channel"}:
        fields = {"stated_depth_pct": None, "reason": "", **fields}
    if fields.get("type", event.type) is not EventType.OWN:
        fields["own_type"] = ""
    if "type" in fields or "text" in fields:
        fields["unexplained"] = None
    return replace(_decided(event, Status.SCORED if event.status == Status.SCORED else Status.CORRECTED), **fields)


def replace_event(review: ReviewState, old: Event, new: Event) -> Edit:
    summary = f"Changed {_name(review, old)} to {_name(review, new)}"
    return Edit(summary, _epoch(review, new), added=_rejections([old]) | {new}, removed=frozenset({old}))


def retype_events(review: ReviewState, events: Collection[Event], event_type: EventType, own_type: str = "") -> Edit:
    """Give many events one type, in one step of undo."""
    added = _rejections(events) | {changed_event(event, type=event_type, own_type=own_type) for event in events}
    summary = f"Made {counted(len(events), 'event')} {own_type or event_type}"
    return Edit(summary, _first_epoch(review, events), added=added, removed=frozenset(events))


def delete_event(review: ReviewState, event: Event) -> Edit:
    """Delete a person's event, or reject a suggestion or a possible miss."""
    summary = f"{'Rejected' if event.status.is_pending else 'Deleted'} {_name(review, event)}"
    return Edit(summary, _epoch(review, event), added=_rejections([event]), removed=frozenset({event}))


def delete_events(review: ReviewState, events: Collection[Event]) -> Edit:
    summary = f"Rejected or deleted {counted(len(events), 'event')}"
    return Edit(summary, _first_epoch(review, events), added=_rejections(events), removed=frozenset(events))


def accept_event(
    review: ReviewState, event: Event, as_type: EventType | None = None, is_shown: IsShown | None = None
) -> Edit:
    """Accept a suggestion or a possible miss, perhaps as another type, with the suggestions that belong to it."""
    added = _accepted(review, [event], is_shown)
    others = f" with {len(added) - 1} more" if len(added) > 1 else ""
    if as_type not in (None, event.type):
        added = added - {_decided(event, Status.ACCEPTED)} | _rejections([event]) | {changed_event(event, type=as_type)}
        others = f" as {as_type}{others}"
    return Edit(f"Accepted {_name(review, event)}{others}", _epoch(review, event), added=added)


def judge_events(
    review: ReviewState,
    accepted: Collection[Event],
    rejected: Collection[Event],
    new_types: Mapping[Event, EventType] | None = None,
) -> Edit:
    """Decide many events that a person has looked at one by one, as in a gallery, in one step of undo.

    `new_types` has the accepted events that are to get another type.
    """
    summary = f"Accepted {counted(len(accepted), 'event')} and rejected {len(rejected)}"
    added = _rejections(rejected)
    for event in accepted:
        added |= accept_event(review, event, (new_types or {}).get(event), _is_on_breathing_tile).added
    return Edit(summary, _first_epoch(review, [*accepted, *rejected]), added=added, removed=frozenset(rejected))


def accept_events(events: Iterable[Event]) -> Edit:
    """Accept suggested events, on record as accepted at once. Possible misses stay as they are."""
    added = frozenset(_decided(event, Status.ACCEPTED_RANGE) for event in events if event.status == Status.SUGGESTED)
    return Edit(f"Accepted {counted(len(added), 'suggested event')} at once", added=added)


def events_of_pass(review: ReviewState, which: Pass) -> list[Event]:
    """Return the events that are in view in a pass; while staging, all are.

    Breathing takes along all that has no pass of its own: desaturations, snoring, positions and bad signal.
    """
    if which is Pass.STAGES:
        return list(review.events)
    if which is Pass.BREATHING:
        of_other_passes = {each for other, types in PASS_TYPES.items() if other is not which for each in types}
        of_other_passes |= {finding for finding, other in FINDING_PASSES.items() if other is not which}
        return [event for event in review.events if event.type not in of_other_passes]
    return [event for event in review.events if is_of_pass(event, which)]


def accept_the_rest(review: ReviewState, which: Pass) -> Edit:
    """Accept the pending suggestions of a pass with events at once, and mark it complete."""
    entries = review.manual.entries
    # A rejected hypopnea lays bare the chin activity in it, when the pass for that is already done.
    done = entries.completed - {which}
    latecomers = [event for event in review.events if FINDING_PASSES.get(event.type) in done]
    added = accept_events([*events_of_pass(review, which), *latecomers]).added
    own = sum(event.type in JUDGED_TYPES[which] for event in added)
    others = f" and {counted(len(added) - own, 'other mark')}" if len(added) > own else ""
    summary = f"Accepted the rest of the {which} pass at once, {counted(own, 'event')}{others}, and marked it complete"
    return Edit(summary, added=added, entries=replace(entries, completed=entries.completed | {which}))


def confirm_spot_check(review: ReviewState, check: SpotCheck, is_shown: IsShown | None = None) -> Edit:
    """A person has mended a stretch: its suggestions are right, and its possible misses are nothing."""

    def inside(events: Iterable[Event]) -> list[Event]:
        types = JUDGED_TYPES[check.which]
        return [
            one for one in events if one.type in types and check.start_s <= one.onset_s and one.end_s <= check.stop_s
        ]

    added = _accepted(review, inside(review.events), is_shown) | _rejections(inside(review.possible_misses))
    entries, clock = review.manual.entries, review.recording.start.clock(check.start_s)
    entries = replace(entries, event_spot_checks=(*entries.event_spot_checks, check))
    return Edit(f"Spot-checked {check.which} at {clock}", int(check.start_s // EPOCH_S), added=added, entries=entries)


def companions(review: ReviewState, event: Event) -> list[Event]:
    """Return a breathing event's desaturation, arousal and leg movements, or the movements of a PLM series."""
    if event.type is EventType.PLMS:
        return [one for one in _between(review, event.onset_s, event.end_s) if one.type is EventType.LIMB_MOVEMENT]
    if event.type not in BREATHING_EVENTS:
        return []
    from sleepviewer.indices.links import link_events  # not for the first page

    near = _between(review, event.onset_s - _LINKING_REACH_S, event.end_s + _LINKING_REACH_S)
    links = link_events(sorted({event, *near}, key=event_order), review.study.rules, None)[event]
    return [one for one in (links.desaturation, links.arousal, *links.movements) if one]


def _accepted(review: ReviewState, events: Iterable[Event], is_shown: IsShown | None) -> frozenset[Event]:
    accepted = set()
    for event in events:
        if event.status.is_pending:
            accepted.add(_decided(event, Status.ACCEPTED))
            for one in companions(review, event):
                # A series may run for an hour beyond the page.
                is_seen = event.type is not EventType.PLMS and (is_shown is None or is_shown(one))
                if one.status.is_pending:
                    accepted.add(_decided(one, Status.ACCEPTED if is_seen else Status.ACCEPTED_RANGE))
    return frozenset(accepted)


def _is_on_breathing_tile(event: Event) -> bool:
    """It shows neither the EEG nor the legs."""
    return event.type is EventType.DESATURATION


def _decided(event: Event, status: Status) -> Event:
    return replace(event, status=status, probability=None)


def _rejections(events: Iterable[Event]) -> frozenset[Event]:
    """Return what keeps the suggestions that events came from from coming back."""
    return frozenset(_decided(event, Status.REJECTED) for event in events if event.status != Status.SCORED)


def _between(review: ReviewState, start_s: float, stop_s: float) -> list[Event]:
    standing = review.counting.standing
    return standing.picked((start_s <= standing.columns.onsets_s) & (standing.columns.onsets_s < stop_s))


def _name(review: ReviewState, event: Event) -> str:
    return f"{event.type_name} at {review.recording.start.clock(event.onset_s)} ({event.duration_s:.1f} s)"


def _first_epoch(review: ReviewState, events: Iterable[Event]) -> int | None:
    return min((_epoch(review, event) for event in events), default=None)


def _epoch(review: ReviewState, event: Event) -> int:
    return min(max(int(event.onset_s // EPOCH_S), 0), review.recording.epoch_count - 1)
