"""Scoring events from the keyboard."""

from functools import partial

from PySide6.QtWidgets import QMenu

from sleepviewer.core import BREATHING_EVENTS, EPOCH_S, HYPOPNEAS, POSITIONS, Event, EventType, Status
from sleepviewer.gui.actions import event_queue, gallery
from sleepviewer.gui.commands import SEPARATOR, Command, Submenu
from sleepviewer.gui.context import Context
from sleepviewer.gui.plain import ask
from sleepviewer.gui.type_menu import fill_with_types
from sleepviewer.review import event_edits
from sleepviewer.viewing import many_events
from sleepviewer.viewing.placing import lane_of

_TYPE_KEYS = {
    EventType.AROUSAL: "A",
    EventType.OBSTRUCTIVE_APNEA: "O",
    EventType.CENTRAL_APNEA: "C",
    EventType.MIXED_APNEA: "M",
    EventType.HYPOPNEA: "H",
    EventType.DESATURATION: "D",
    EventType.LIMB_MOVEMENT: "K",
}
_USUAL_LENGTH_S = {
    EventType.AROUSAL: 5,
    EventType.LIMB_MOVEMENT: 2,
    **dict.fromkeys((*POSITIONS, EventType.COMMENT), 0),
}
_NUDGE_S = 0.5


def add(
    context: Context, event_type: EventType, own_type: str = "", time_s: float | None = None, channel: str = ""
) -> None:
    """Add an event over the ruler's span, or else one of the usual length at a time, by default the pointer's."""
    state = context.state
    ruler = state.selection.measurement
    if ruler and event_type not in POSITIONS:
        onset_s, duration_s, channel = ruler.start_s, ruler.stop_s - ruler.start_s, ruler.derivation.label
    else:
        onset_s = min(max(_pointed_time_s(context) if time_s is None else time_s, 0), state.recording.duration_s)
        duration_s = min(_USUAL_LENGTH_S.get(event_type, 15), state.recording.duration_s - onset_s)
    if event_type not in (EventType.BAD_SIGNAL, EventType.COMMENT, EventType.OWN):
        # An event stays on the pointed lane only if that is of the kind that it is scored on.
        home, named = (lane_of(event_type, label, state.display.lanes) for label in ("", channel))
        lane = named if named and home and named.kind == home.kind else home
        channel = lane.derivation.label if lane else ""
    event = Event(round(onset_s, 2), round(duration_s, 2), event_type, channel, own_type=own_type)
    state.selection.measure(None)
    if event_type == EventType.COMMENT:
        _edit_in_dialog(context, event)
    elif state.edit(event_edits.add_event(state.review, event)):
        state.selection.select(event)


def change(context: Context, **fields: object) -> None:
    state = context.state
    old = _selected(context)
    if old:
        new = event_edits.changed_event(old, **fields)
        edit = event_edits.replace_event(state.review, old, new)
        if state.edit(edit):
            context.say(edit.summary)
            state.selection.select(new)


def retype(context: Context, event_type: EventType, own_type: str = "") -> None:
    change(context, type=event_type, own_type=own_type)


def _offer_types(context: Context, menu: QMenu) -> None:
    own_types = context.state.event_list.own_types if context.has_review else ()
    fill_with_types(menu, own_types, partial(context.attempt, add, context))


def _type_key(context: Context, event_type: EventType) -> None:
    """Retype the selected breathing event, or else add an event. In an event pass, a pending one is accepted too."""
    selected = context.state.selection.event
    is_alike = selected and (selected.type == event_type or {selected.type, event_type} <= BREATHING_EVENTS)
    if context.state.selection.many:
        many_events.retype_selected(context.state, event_type)
    elif selected and is_alike and selected.status.is_pending and context.state.event_queue.is_in_use:
        keeps_subtype = {selected.type, event_type} <= HYPOPNEAS
        event_queue.accept(context, selected.type if keeps_subtype else event_type)
    elif selected and is_alike and selected.type != event_type:
        retype(context, event_type)
    elif not selected and context.state.event_queue.is_in_use and context.state.fresh.were_events_replaced:
        context.say(event_queue.JUST_CHANGED)
    elif not (
        selected
        and selected.type == event_type
        and selected.onset_s - 0.1 <= _pointed_time_s(context) <= selected.end_s
    ):
        add(context, event_type)


def _pointed_time_s(context: Context) -> float:
    time_s = context.panes.pointed_time_s()
    return context.state.position.epoch * EPOCH_S + 5 if time_s is None else time_s


def _selected(context: Context) -> Event | None:
    event = context.state.selection.event
    if event:
        return event
    context.say(f"No event on this page is selected. Click one, or press {context.keys_of('next_event')}.")
    return None


def _step(context: Context, direction: int, *, suggested: bool = False, after: Event | None = None) -> None:
    state = context.state
    start = after or state.selection.event or state.position.epoch * EPOCH_S
    event = event_queue.next_listed(context, start, direction, suggested=suggested)
    if event:
        state.event_queue.step_in_time()
        state.show_event(event)
        if not state.event_queue.is_in_use:  # there the side panel gives it, and follows each decision
            context.say(event.reason)
    else:
        context.say(
            f"The list has no {'later' if direction > 0 else 'earlier'} {'suggestion' if suggested else 'event'}."
        )


def _accept(context: Context) -> None:
    state = context.state
    if state.event_queue.is_in_use or state.selection.many:
        event_queue.accept(context)
        return
    event = _selected(context)
    if event and state.fresh.has_changed(event):
        context.say(event_queue.JUST_CHANGED)
    elif event and state.edit(event_edits.accept_event(context.review, event, is_shown=state.is_shown)):
        _step(context, 1, suggested=True, after=event)


def _delete(context: Context) -> None:
    if context.state.selection.many:
        many_events.reject_selected(context.state)
        return
    state, event = context.state, _selected(context)
    if event and event.status.is_pending and state.event_queue.is_in_use:
        event_queue.reject(context, event)
    elif event and state.edit(event_edits.delete_event(context.review, event)) and event.status == Status.SUGGESTED:
        _step(context, 1, suggested=True, after=event)


def _accept_listed(context: Context) -> None:
    state, listed = context.state, context.state.event_list
    edit = event_edits.accept_events(listed.events)
    text = (
        f"Accept all {len(edit.added)} suggestions in the list ({listed.filter_name})? "
        "They go on record as accepted at once, not one by one."
    )
    ask(context.widget, "Accept suggestions", text, {"Accept them": partial(state.edit, edit)})


def _nudge(context: Context, start_s: float, stop_s: float) -> None:
    event = _selected(context)
    if event:
        onset_s, end_s = event.onset_s + start_s, event.end_s + stop_s
        if 0 <= onset_s <= end_s <= context.state.recording.duration_s:
            change(context, onset_s=round(onset_s, 2), duration_s=round(end_s - onset_s, 2))


def _edit_in_dialog(context: Context, event: Event | None = None) -> None:
    from sleepviewer.gui.dialogs.event import EventDialog

    event = event or _selected(context)
    if event:
        EventDialog(context, event).show()


def _deselect(context: Context) -> None:
    context.services.paging.stop()
    if context.state.event_queue.spot_check and not context.state.selection.event:
        context.state.event_queue.end_spot_check()
    context.state.selection.measure(None)
    context.state.selection.select(None)
    context.take_back_focus()


def _detect(context: Context) -> None:
    context.review.require_writable()
    context.services.analysis.detect()


MENU = Submenu(
    "&Events",
    (
        Command("next_event", "Next event", partial(_step, direction=1), ("Down", "N"), repeats=True),
        Command("previous_event", "Previous event", partial(_step, direction=-1), ("Up", "Shift+N"), repeats=True),
        Command("next_suggestion", "Next suggested event", partial(_step, direction=1, suggested=True), ("S",)),
        Command("accept_event", "Accept the event", _accept, ("Return", "Enter")),
        Command("delete_event", "Reject or delete the event", _delete, ("X", "Del")),
        Command("accept_page", "Accept this page and go on", event_queue.accept_page, ("Shift+Return",)),
        gallery.COMMAND,
        Command("accept_listed", "Accept all events in the list…", _accept_listed),
        SEPARATOR,
        *(
            Command(
                f"add_{kind.name.lower()}", str(kind).replace("EEG a", "A"), partial(_type_key, event_type=kind), (key,)
            )
            for kind, key in _TYPE_KEYS.items()
        ),
        Command("add_comment", "Comment…", partial(add, event_type=EventType.COMMENT), ("T",)),
        Submenu("Add", fill=_offer_types),
        SEPARATOR,
        Command("edit_event", "Edit the event…", _edit_in_dialog, ("E",)),
        Command("end_later", "End later", partial(_nudge, start_s=0, stop_s=_NUDGE_S), ("Shift+Right",)),
        Command("end_earlier", "End earlier", partial(_nudge, start_s=0, stop_s=-_NUDGE_S), ("Shift+Left",)),
        Command("start_later", "Start later", partial(_nudge, start_s=_NUDGE_S, stop_s=0), ("Ctrl+Right",)),
        Command("start_earlier", "Start earlier", partial(_nudge, start_s=-_NUDGE_S, stop_s=0), ("Ctrl+Left",)),
        Command("deselect", "Select nothing", _deselect, ("Esc",)),
        SEPARATOR,
        Command("detect", "Suggest events again", _detect, ("Ctrl+D",), reveals=True),
    ),
)
