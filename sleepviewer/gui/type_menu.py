"""The event types as a menu."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QMenu

from sleepviewer.core import APNEAS, HYPOPNEAS, POSITIONS, EventType
from sleepviewer.core.events import WAVE_EVENTS
from sleepviewer.gui.plain import as_menu_text
from sleepviewer.viewing.placing import CARDIAC_EVENTS

_GROUPS = {
    "Apnea": APNEAS,
    "Hypopnea": HYPOPNEAS,
    "Other breathing": {
        EventType.RERA,
        EventType.CHEYNE_STOKES,
        EventType.PERIODIC_BREATHING,
        EventType.HYPOVENTILATION,
        EventType.SNORING,
    },
    "Movement": {EventType.LIMB_MOVEMENT, EventType.PLMS, EventType.BRUXISM, EventType.R_WITHOUT_ATONIA},
    "Waves": WAVE_EVENTS,
    "Cardiac": set(CARDIAC_EVENTS),
    "Position": POSITIONS,
    "Biocalibration": {EventType.EYES_OPEN, EventType.EYES_CLOSED},
}


def fill_with_types(menu: QMenu, own_types: Sequence[str], choose: Callable[[EventType, str], object]) -> None:
    """Add an entry for each type. `choose` gets the type, and the name if it is one of the lab's own."""
    grouped = {EventType.OWN}.union(*_GROUPS.values())
    for event_type in EventType:
        if event_type not in grouped:
            menu.addAction(event_type, partial(choose, event_type, ""))
    for name, members in _GROUPS.items():
        submenu = menu.addMenu(name)
        for event_type in filter(members.__contains__, EventType):
            submenu.addAction(event_type, partial(choose, event_type, ""))
    menu.addSeparator()
    for name in own_types:
        menu.addAction(as_menu_text(name), partial(choose, EventType.OWN, name))
