"""Working through the events of a pass: the queue, whole pages, spot checks, and the rest at once."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sleepviewer.core import EPOCH_S, Event, EventType, Pass
from sleepviewer.core.events import PASS_TYPES, is_of_pass
from sleepviewer.gui.context import Context
from sleepviewer.review import event_edits
from sleepviewer.review.event_queue import CountingTime
from sleepviewer.review.manual import Edit, SpotCheck
from sleepviewer.viewing import many_events
from sleepviewer.viewing.event_queue import is_stepped_over
from sleepviewer.viewing.framing import centre_for_span
from sleepviewer.viewing.spans import Span

JUST_CHANGED = "A suggestion here changed a moment ago. Look again, then press the key again."


def next_doubtful(context: Context) -> None:
    """Pass over the selected event or the stretch of a spot check, and go to the next."""
    state, queue = context.state, context.state.event_queue
    context.services.paging.stop()
    if queue.spot_check:
        queue.skip_spot_check()
        _show_spot_check(context)
    else:
        _go_on(context, queue.advance_from(state.selection.event, passing_over=True))


def next_listed(context: Context, start: Event | float, direction: int, *, suggested: bool) -> Event | None:
    """Return the listed event that follows (1) or precedes (-1) an event or a time, and is worth a step."""
    listed = context.state.event_list.beyond(start, direction, suggested_only=suggested)
    time = CountingTime(context.review)
    return next((event for event in listed if not _is_skipped(context, event, time, suggested=suggested)), None)


def go_back(context: Context) -> None:
    """Return to the event that the queue came from."""
    state = context.state
    earlier = state.event_queue.back()
    if not earlier:
        context.say("The queue has shown no earlier event.")
        return
    now = context.review.rival_of(earlier)
    state.show_event(now or earlier)
    if not now:
        state.selection.select(None)
        context.say(f"The event here is rejected. {context.keys_of('undo')} takes back the last decision.")


def accept(context: Context, as_type: EventType | None = None) -> None:
    """Accept what is selected, or else confirm the stretch of a spot check. With neither, only go on."""
    state, review = context.state, context.review
    event, check = state.selection.event, state.event_queue.spot_check
    if state.selection.many:
        many_events.accept_selected(state)
    elif event and event.status.is_pending:
        if state.fresh.has_changed(event) and not as_type:
            context.say(JUST_CHANGED)
        else:
            _decide(context, event, partial(event_edits.accept_event, review, event, as_type, state.is_shown))
    elif check:
        _confirm_spot_check(context, check)
    else:
        _go_on(context, _following(context, event))


def reject(context: Context, event: Event) -> None:
    """Reject a suggestion or a possible miss, and go on."""
    _decide(context, event, partial(event_edits.delete_event, context.review, event))


def show_undone(context: Context, edit: Edit) -> bool:
    """Go to the one event or the stretch that an undo or redo has touched, and tell whether there is such."""
    state = context.state
    if edit.entries and state.event_queue.spot_check:
        _show_spot_check(context)
        return True
    types = PASS_TYPES.get(state.display.current_pass, ())
    touched = [event for event in (*edit.added, *edit.removed) if event.type in types]
    standing = {context.review.rival_of(event) for event in touched} if len(touched) <= 2 else set()
    event = standing.pop() if len(standing) == 1 else None
    if event:
        state.show_event(event)
    return bool(event)


def accept_page(context: Context) -> None:
    """Accept the suggestions of the pass that the page shows, and go to the next page that has any."""
    state = context.state
    context.review.require_writable()
    if context.services.paging.isActive():
        context.services.paging.stop()
        context.say("Automatic paging stopped, and nothing was accepted. Press the key again to accept this page.")
        return
    if any(pane.is_blank for pane in context.panes.shown):
        context.say("This page is not on the screen, so nothing is accepted.")
        return
    whole = state.sweep.take_page()
    seen = [event for event in whole if not state.fresh.is_new(event)]
    edit = replace(event_edits.accept_events(seen), epoch=state.review.epoch)
    state.review.apply(edit)
    if len(seen) < len(whole):
        context.say(JUST_CHANGED)
        return
    before_s = state.position.centre_s
    lead = f"{edit.summary}. " if seen else ""
    if not state.sweep.go_on():
        context.say(f"{lead}No suggestion is left on the traces of this pass.")
    elif state.position.centre_s < before_s - 2 * EPOCH_S:
        context.say(f"{lead}Back at the first that is left.")
    else:
        context.say(lead)


def begin_spot_check(context: Context) -> None:
    """Draw a few stretches of sleep at random, and show the first."""
    context.review.require_writable()
    context.state.event_queue.begin_spot_check()
    if context.state.event_queue.spot_check:
        _show_spot_check(context)
    else:
        context.say("There is no unchecked stretch of sleep to draw from.")


def accept_the_rest(context: Context) -> None:
    """Accept the pass's remaining suggestions at once, and mark it complete."""
    state, review, which = context.state, context.review, context.state.display.current_pass
    review.require_writable()
    is_first_look = review.detections is not None and review.detections.is_first_look
    if "detection" in context.services.jobs or (is_first_look and "staging" in context.services.jobs):
        context.say("The events are still being looked for, so nothing is accepted yet.")
    elif is_first_look:
        context.services.analysis.detect()
        context.say("Only a first search had been made, so nothing is accepted yet. The full one has begun.")
    elif not review.was_searched(which) and not any(event.type in PASS_TYPES[which] for event in review.events):
        _accept_without_completing(context)
    else:
        context.services.learning.finish()  # or what it raised afterwards would be left pending
        edit = event_edits.accept_the_rest(review, which)
        state.event_queue.end_spot_check()
        review.apply(edit)
        context.say(f"{edit.summary}. {context.keys_of('undo')} takes that back.")


def _accept_without_completing(context: Context) -> None:
    """Oximetry alone has desaturations to accept. A complete pass would say that it has no apneas."""
    which = context.state.display.current_pass
    edit = event_edits.accept_events(event_edits.events_of_pass(context.review, which))
    if not edit.added:
        context.say("Nothing was suggested for this pass. If you scored it by hand, mark it complete under Report.")
    elif context.state.edit(edit):
        context.say(f"{edit.summary}. The pass stays open, since its own events could not be looked for.")


def _decide(context: Context, event: Event, make_edit: Callable[[], Edit]) -> None:
    """The next event goes on the screen first, so that a step takes no longer than a page turn."""
    state = context.state
    context.review.require_writable()
    context.services.paging.stop()
    if context.panes.is_blank or not state.is_shown(event):
        context.say("This event's trace is not on the screen, so it is not decided.")
        return
    if not state.event_queue.spot_check:
        _go_on(context, _following(context, event))
    state.edit(make_edit())


def _following(context: Context, event: Event | None) -> Event | None:
    state = context.state
    if state.event_queue.goes_by_doubt:
        return state.event_queue.advance_from(event)
    return next_listed(context, event or state.position.epoch * EPOCH_S, 1, suggested=True)


def _is_skipped(context: Context, event: Event, time: CountingTime, *, suggested: bool) -> bool:
    """A list that was narrowed to some kind of event is stepped through whole."""
    state = context.state
    if state.event_list.filter_name not in ("All events", "Suggestions") or state.event_list.words:
        return False
    if state.event_queue.is_in_use:
        belongs = is_of_pass(event, state.display.current_pass)
        if not state.is_shown(event) or (suggested and not belongs):
            return True
    return is_stepped_over(event, time)


def _go_on(context: Context, following: Event | None) -> None:
    state = context.state
    if not following:
        if "detection" in context.services.jobs or "staging" in context.services.jobs:
            context.say("The events are still being looked for.")
        elif state.event_queue.goes_by_doubt:
            context.say("No other event of this pass is waiting.")
        else:
            context.say("The list has no later suggestion.")
        return
    if state.selection.event:
        state.event_queue.leave(state.selection.event)
    state.show_event(following)


def _show_spot_check(context: Context) -> None:
    state = context.state
    check = state.event_queue.spot_check
    if check:
        stretch, is_breathing = Span(check.start_s, check.stop_s), check.which is Pass.BREATHING
        pane = state.display.working_pane
        state.position.centre_on(centre_for_span(state.position, pane, stretch, is_breathing=is_breathing))
        context.say(f"Spot check: mend what is wrong in the marked stretch, then press {context.keys_of('accept')}.")
    else:
        context.say(f"The spot check is over. {context.keys_of('accept_rest')} accepts the rest.")


def _confirm_spot_check(context: Context, check: SpotCheck) -> None:
    state, review, pane = context.state, context.review, context.state.display.working_pane
    stretch, page = Span(check.start_s, check.stop_s), state.position.span(pane)
    inside = [one for one in review.events_within(*stretch) if stretch.holds(Span(one.onset_s, one.end_s))]
    if page.length_s < stretch.length_s or pane not in state.display.shown_panes or context.panes.is_blank:
        context.say(f"A spot check needs this pass's traces on a page of {stretch.length_s:.0f} s or more.")
    elif not page.holds(stretch):
        _show_spot_check(context)
    elif any(map(state.fresh.is_new, inside)):
        context.say(JUST_CHANGED)
    elif state.edit(event_edits.confirm_spot_check(review, check, state.is_shown)):
        _show_spot_check(context)
