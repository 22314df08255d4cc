"""The menu under the pointer in a pane."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from sleepviewer.core.montage import Trace
from sleepviewer.gui.actions import events, stages
from sleepviewer.gui.context import Context
from sleepviewer.gui.type_menu import fill_with_types
from sleepviewer.lanes.lane import Lane


def show_trace_menu(context: Context, at: QPoint, lane: Lane | None, time_s: float | None) -> None:
    menu = QMenu(context.widget)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    selected, own_types = context.state.selection.event, context.state.event_list.own_types
    if selected:
        if selected.status.is_pending:
            menu.addAction(context.action("accept_event"))
        menu.addActions([context.action("delete_event"), context.action("edit_event")])
        fill_with_types(menu.addMenu("Change to"), own_types, partial(context.attempt, events.retype, context))
        menu.addSeparator()
    if time_s is not None:
        add = partial(events.add, time_s=time_s, channel=lane.derivation.label if lane else "")
        fill_with_types(menu.addMenu("Add here"), own_types, partial(context.attempt, add, context))
        time_s = min(max(round(time_s), 0), context.state.recording.duration_s)
        for text, mark in (("Lights off here", stages.mark_lights_off), ("Lights on here", stages.mark_lights_on)):
            menu.addAction(text, partial(context.attempt, mark, context, time_s))
        menu.addAction(context.action("spectrum"))
        menu.addSeparator()
    if lane:
        for text, changed in _variants(lane.trace, context.settings.mains_hz).items():
            menu.addAction(text, partial(context.state.display.change_trace, lane, changed))
    menu.addAction(context.action("traces"))
    menu.popup(at)


def _variants(trace: Trace, mains_hz: int) -> dict[str, Trace]:
    other_pane = "lower" if trace.pane == "upper" else "upper"
    return {
        "Larger": trace.scaled(2**0.5),
        "Smaller": trace.scaled(2**-0.5),
        "Turn upside down": replace(trace, inverted=not trace.inverted),
        f"{mains_hz} Hz notch {'off' if trace.notch_hz else 'on'}": replace(
            trace, notch_hz=None if trace.notch_hz else mains_hz
        ),
        f"Move to the {other_pane} pane": replace(trace, pane=other_pane),
        "Hide": replace(trace, hidden=True),
    }
