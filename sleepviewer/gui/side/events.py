"""The night's events as a list that can be filtered."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QVBoxLayout, QWidget

from sleepviewer.core import BREATHING_EVENTS, POSITIONS, Event, EventType, Status
from sleepviewer.gui.night import Night
from sleepviewer.gui.plain import label
from sleepviewer.gui.table import Table
from sleepviewer.gui.traces.overlay import event_name
from sleepviewer.gui.traces.placing import CARDIAC_EVENTS

_FILTERS: dict[str, Callable[[Event], bool]] = {
    "All events": lambda event: True,
    "Suggestions": lambda event: event.status == Status.SUGGESTED,
    "Breathing": lambda event: event.type in BREATHING_EVENTS,
    "Desaturations": lambda event: event.type == EventType.DESATURATION,
    "Arousals": lambda event: event.type == EventType.AROUSAL,
    "Limb movements": lambda event: event.type in (EventType.LIMB_MOVEMENT, EventType.PLMS),
    "Snoring": lambda event: event.type == EventType.SNORING,
    "Cardiac": lambda event: event.type in CARDIAC_EVENTS,
    "Positions": lambda event: event.type in POSITIONS,
    "Bad signal": lambda event: event.type == EventType.BAD_SIGNAL,
    "Comments": lambda event: event.type == EventType.COMMENT,
}


class EventList(QWidget):
    """Its filter also decides which events the keys step through."""

    def __init__(self, night: Night) -> None:
        super().__init__()
        self._night = night
        self._listed_from: object = None
        self._listed: list[Event] = []
        self.kinds = QComboBox()
        self.kinds.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.kinds.addItems(list(_FILTERS))
        self.search = QLineEdit(placeholderText="Find by type, channel or words", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.table = Table[Event](
            {
                "Time": lambda event: night.recording.start.clock(event.onset_s),
                "Event": lambda event: event_name(event) + ("?" if event.status == Status.SUGGESTED else ""),
                "s": lambda event: f"{event.duration_s:.0f}" if event.duration_s else "",
            },
            stretch=1,
            titles=False,
            right_aligned=[2],
        )
        self._detail = label(wrap=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.setSpacing(4)
        for widget in (self.kinds, self.search, self.table, self._detail):
            layout.addWidget(widget)
        self.kinds.currentIndexChanged.connect(self.refresh)
        self.search.textChanged.connect(self.refresh)
        self.search.returnPressed.connect(self.table.setFocus)
        self.table.chosen.connect(lambda event: night.select(event, show=True))

    @property
    def events(self) -> list[Event]:
        source = self._night.review.events, self.kinds.currentText(), self.search.text().casefold()
        if source != self._listed_from:
            events, kind, words = self._listed_from = source
            self._listed = list(filter(_FILTERS[kind], events))
            if words:
                self._listed = [
                    each for each in self._listed if words in f"{each.type} {each.channel} {each.text}".casefold()
                ]
        return self._listed

    def refresh(self) -> None:
        events, selected = self.events, self._night.selected
        if self.table.rows is not events:
            self.table.set_rows(events)
        if selected and selected != self.table.current and selected in events:
            self.table.selectRow(events.index(selected))
        elif not selected:
            self.table.setCurrentIndex(QModelIndex())
        pending = sum(event.status == Status.SUGGESTED for event in events)
        self._detail.setText((selected and selected.reason) or f"{len(events)} events, {pending} of them suggestions")
