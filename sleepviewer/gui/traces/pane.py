"""One pane of traces, with its own length of page."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from sleepviewer.core import EPOCH_S, Event, EventType, FormatError, Pass, Stage, Status
from sleepviewer.core.errors import describe
from sleepviewer.core.events import PASS_TYPES, is_of_pass
from sleepviewer.core.montage import Pane
from sleepviewer.gui.painting import CENTRE, MARGIN_PX, draw_text
from sleepviewer.gui.plain import as_tooltip
from sleepviewer.gui.theme import font, theme_of
from sleepviewer.gui.traces.dragging import Drag, Grip
from sleepviewer.gui.traces.labels import Caption, Label, draw_label, place_labels
from sleepviewer.gui.traces.overlay import (
    Placed,
    captions,
    draw_epochs,
    draw_events,
    draw_gain_changes,
    event_name,
    event_size,
    place_events,
)
from sleepviewer.gui.traces.page import AXIS_PX, READOUT_PAD_S, Page
from sleepviewer.gui.traces.pictures import Pictures
from sleepviewer.lanes.lane import Lane
from sleepviewer.review import event_edits
from sleepviewer.viewing.event_list import WAVES_FILTER
from sleepviewer.viewing.findings import Findings
from sleepviewer.viewing.monitoring import MonitoringDrag
from sleepviewer.viewing.placing import type_drawn_on
from sleepviewer.viewing.selection import Measurement
from sleepviewer.viewing.spans import page_span
from sleepviewer.viewing.state import ViewState

_GRIP_PX = 5
_WHEEL_NOTCH = 120
_LONGEST_WITH_MISSES_S = 600  # on a longer page they could not be judged
_LONGEST_WITH_WAVES_S = 120
_SENSITIVITY_STEP = 2**0.5
_CURSORS = {"start": Qt.CursorShape.SizeHorCursor, "end": Qt.CursorShape.SizeHorCursor}


class TracePane(QWidget):
    painted = Signal()
    menu_requested = Signal(QPoint, object, object)  # where on the screen, the lane, the time (None in the margin)

    def __init__(self, state: ViewState, pane: Pane, pictures: Pictures) -> None:
        super().__init__()
        self._state, self._pane, self._pictures = state, pane, pictures
        self._painted_events: list[Event] = []
        self._click_accepted = False
        self._drag: Drag | None = None
        self._marking: MonitoringDrag | None = None
        self._wheel = 0
        self.is_blank = False  # its page cannot be read, or is still being drawn
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(400, 90)

    @property
    def lanes(self) -> tuple[Lane, ...]:
        return tuple(map(self._state.findings.refitted, self._state.display.lanes_in(self._pane)))

    def page(self, centre_s: float | None = None) -> Page:
        state = self._state
        centre_s = state.position.centre_s if centre_s is None else centre_s
        page_s = state.display.page_s(self._pane)
        span = page_span(centre_s, page_s, state.recording.duration_s)
        is_staging = state.display.current_pass is Pass.STAGES
        marks_waves = state.display.shows_wave_marks and is_staging and not state.review.blind
        marks_slow_waves = state.display.shows_slow_waves and is_staging
        return Page(
            span,
            self.lanes,
            self.width(),
            self.height(),
            self.devicePixelRatio(),
            theme_of(state.display),
            state.review.study.rules,
            int(centre_s // EPOCH_S) if marks_slow_waves and page_s <= EPOCH_S else None,
            state.findings.invalid_within(span.start_s - READOUT_PAD_S, span.stop_s + READOUT_PAD_S),
            tuple(state.findings.gains_within(lane.derivation, *span) for lane in self.lanes),
            state.waves,
            marks_waves and page_s <= _LONGEST_WITH_WAVES_S,
        )

    def placed(self, page: Page) -> list[Placed]:
        """Return where a page's events and possible misses lie, with the one that is being dragged."""
        events, dragged = self._events_on(page), self._dragged()
        if self._drag and dragged:
            events = [*(event for event in events if event != self._drag.event), dragged]
        return list(place_events(events, page, self._state.display.montage_lanes))

    def labels(self, page: Page, placed: list[Placed]) -> list[Label]:
        """Return what is written on a page, and where."""
        selected = self._dragged() or self._state.selection.event
        wanted = [*self._ruler_captions(page), *captions(placed, page, self._state, selected)]
        return place_labels(wanted, MARGIN_PX, page.width)

    def follow_events(self) -> None:
        """Paint again if the page's events have changed. A decision in the queue leaves the next page as it is."""
        if self._events_on(self.page()) != self._painted_events:
            self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        page = self.page()
        with QPainter(self) as painter:
            self.draw(painter, page)
        self._painted_events = self._events_on(page)
        self.painted.emit()

    def draw(self, painter: QPainter, page: Page, *, wait: bool = False) -> None:
        state = self._state
        try:
            picture, problem = self._pictures.get(page, wait=wait), ""
        except (FormatError, OSError) as error:
            picture, problem = None, describe(error)
        state.display.set_read_problem(self._pane, problem)
        self.is_blank = not picture
        if picture:
            painter.drawImage(0, 0, picture)
        else:
            painter.fillRect(QRectF(0, 0, page.width, page.height), QColor(page.theme.paper))
            draw_text(painter, page.area, problem or "Drawing…", page.theme.muted, font(14), CENTRE)
        painter.setClipRect(QRectF(MARGIN_PX, 0, page.width - MARGIN_PX, page.height))
        draw_epochs(painter, page, state)
        draw_gain_changes(painter, page)
        placed = self.placed(page)
        draw_events(painter, placed, self._dragged() or state.selection.event, page.theme)
        for label in self.labels(page, placed):
            draw_label(painter, label, page.theme)
        if state.review.reference:
            from sleepviewer.gui.traces.reference import draw_reference

            draw_reference(painter, page, state, state.review.reference)
        self._draw_ruler(painter, page)
        if self._marking:
            painter.fillRect(page.between(*self._marking.span, page.area), page.theme.hue("blue", 50))
        painter.setClipping(False)

    def mousePressEvent(self, mouse: QMouseEvent) -> None:
        page, at, state = self.page(), mouse.position(), self._state
        lane, time_s = page.lane_at(at.y()), page.time_at(at.x())
        found = self._event_at(at)
        is_plain = mouse.button() == Qt.MouseButton.LeftButton and not mouse.modifiers()
        offered = self._miss_offered_at(at) if is_plain else None
        self._click_accepted = offered is not None
        state.selection.measure(None)
        state.selection.select(offered or (found[0] if found else None))
        if offered:
            state.edit(event_edits.accept_event(state.review, offered))
        elif mouse.button() == Qt.MouseButton.RightButton or at.x() < MARGIN_PX:
            self.menu_requested.emit(mouse.globalPosition().toPoint(), lane, time_s if at.x() >= MARGIN_PX else None)
        elif at.y() < AXIS_PX and not state.review.study.type.is_staged:
            with_ctrl = bool(mouse.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self._marking = MonitoringDrag.begun(state, time_s, page.px_per_s, marks_artefact=with_ctrl)
        elif found and found[1] != "new" and not mouse.modifiers():
            self._drag = Drag(found[1], lane, found[0], time_s, time_s)
        elif lane:
            stage = state.review.stage_of(state.position.epoch) if state.position.on_whole_epoch else None
            marks_bad = mouse.modifiers() & Qt.KeyboardModifier.ControlModifier
            event_type = EventType.BAD_SIGNAL if marks_bad else type_drawn_on(lane.kind, stage)
            grip: Grip = "ruler" if mouse.modifiers() & Qt.KeyboardModifier.ShiftModifier else "new"
            self._drag = Drag(grip, lane, Event(time_s, 0, event_type, lane.derivation.label), time_s, time_s)

    def mouseMoveEvent(self, mouse: QMouseEvent) -> None:
        if self._marking:
            self._marking.to_s = self.page().time_at(mouse.position().x())
            self.update()
            return
        drag = self._drag
        if not drag:
            found = self._event_at(mouse.position())
            cursor = _CURSORS.get(found[1] if found else "", Qt.CursorShape.ArrowCursor)
            is_offered = found and self._miss_offered_at(mouse.position())
            self.setCursor(Qt.CursorShape.PointingHandCursor if is_offered else cursor)
            return
        page = self.page()
        drag.to_s = page.time_at(mouse.position().x())
        drag.moved |= abs(drag.to_s - drag.from_s) * page.px_per_s >= _GRIP_PX
        if drag.grip == "ruler" and drag.lane:
            span = drag.result(self._state.recording.duration_s)
            self._state.selection.measure(Measurement(drag.lane.trace, drag.lane.derivation, span.onset_s, span.end_s))
        self.update()

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        marking, self._marking = self._marking, None
        if marking and marking.moved:
            marking.finish()
        drag, self._drag, state = self._drag, None, self._state
        if drag and drag.moved and drag.grip != "ruler":
            event = drag.result(state.recording.duration_s)
            is_new = drag.grip == "new"
            old = state.review.current(drag.event) or drag.event  # it may have learned since the drag began
            edit = (
                event_edits.add_event(state.review, event)
                if is_new
                else event_edits.replace_event(state.review, old, event)
            )
            if (event.duration_s or not is_new) and state.edit(edit):
                state.selection.select(event)
        self.update()

    def mouseDoubleClickEvent(self, mouse: QMouseEvent) -> None:
        if mouse.position().x() >= MARGIN_PX and not self._click_accepted:
            self._state.position.go_to_time(self.page().time_at(mouse.position().x()))

    def wheelEvent(self, wheel: QWheelEvent) -> None:
        self._wheel += wheel.angleDelta().y() or wheel.angleDelta().x()
        notches = int(self._wheel / _WHEEL_NOTCH)
        if not notches:
            return
        self._wheel -= notches * _WHEEL_NOTCH
        state, lane = self._state, self.page().lane_at(wheel.position().y())
        if wheel.position().x() >= MARGIN_PX:
            state.position.go_to_time(
                state.position.centre_s - notches * min(state.display.page_s(self._pane), EPOCH_S)
            )
        elif lane:
            state.display.change_trace(lane, lane.trace.scaled(_SENSITIVITY_STEP**notches))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            found = self._event_at(QPointF(event.pos()))
            text = as_tooltip(_description(found[0], self._state.findings)) if found else ""
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)

    def _events_on(self, page: Page) -> list[Event]:
        return [*self._possible_misses(page), *self._events(page)]

    def _events(self, page: Page) -> list[Event]:
        state = self._state
        events = state.review.counting.standing.within(*page.span)
        if state.event_list.filter_name == WAVES_FILTER:
            return events
        return [event for event in events if not event.is_detected_wave or event == state.selection.event]

    def _possible_misses(self, page: Page) -> list[Event]:
        """Return those of the current pass that could count, and a selected one of any."""
        state = self._state
        which = state.display.current_pass
        shows_misses = which in PASS_TYPES and page.span.length_s <= _LONGEST_WITH_MISSES_S
        return [
            miss
            for miss in state.review.counting.possible_misses.within(*page.span)
            if miss == state.selection.event
            or (shows_misses and is_of_pass(miss, which) and not _lies_in_wake(miss, state))
        ]

    def _dragged(self) -> Event | None:
        drag = self._drag
        return drag.result(self._state.recording.duration_s) if drag and drag.moved and drag.grip != "ruler" else None

    def _miss_offered_at(self, at: QPointF) -> Event | None:
        """Return the possible miss whose plus is under the pointer."""
        page = self.page()
        offers = (label for label in self.labels(page, self.placed(page)) if label.caption.is_possible_miss)
        return next((label.caption.event for label in offers if label.sign.contains(at)), None)

    def _event_at(self, at: QPointF) -> tuple[Event, Grip] | None:
        """Return the event under the pointer, and what a drag from there does."""
        page = self.page()
        placed = [each for each in self.placed(page) if not each.echo]
        for label in self.labels(page, placed):
            if label.caption.event and label.box.contains(at):
                return label.caption.event, "whole"
        # The smallest comes first, so that events inside others can be reached.
        placed.sort(key=lambda each: (each.event.status == Status.POSSIBLE_MISS, each.box.width() * each.box.height()))
        for event, box, _, strip in placed:
            is_miss = event.status == Status.POSSIBLE_MISS
            on_bracket = is_miss and strip.adjusted(-_GRIP_PX, 0, _GRIP_PX, _GRIP_PX).contains(at)
            if not on_bracket and not box.adjusted(-_GRIP_PX, 0, _GRIP_PX, 0).contains(at):
                continue
            if is_miss and not on_bracket and event != self._state.selection.event:
                return event, "new"  # a click selects it, and a drag draws as if it were not there
            reach = min(_GRIP_PX, box.width() / 4)
            if event.duration_s and at.x() <= page.x(event.onset_s) + reach:
                return event, "start"
            if event.duration_s and at.x() >= page.x(event.end_s) - reach:
                return event, "end"
            is_backdrop = event.type in (EventType.PLMS, EventType.CHEYNE_STOKES) or box.width() > page.area.width() / 2
            if not is_backdrop or is_miss or at.y() < box.top() + 15:
                return event, "whole"
        return None

    def _ruler_boxes(self, page: Page) -> dict[Lane, QRectF]:
        ruler = self._state.selection.measurement
        if not ruler or self._state.display.read_problems[self._pane]:
            return {}
        measured = (lane for lane in page.lanes if lane.trace == ruler.trace)
        boxes = {lane: page.between(ruler.start_s, ruler.stop_s, page.boxes[lane]) for lane in measured}
        return {lane: box for lane, box in boxes.items() if box.width()}

    def _ruler_captions(self, page: Page) -> Iterator[Caption]:
        state = self._state
        for lane, box in self._ruler_boxes(page).items():
            if state.selection.measurement:
                from sleepviewer.viewing.ruler import ruler_text  # not for the first page

                text = ruler_text(state.recording, state.selection.measurement, state.findings)
                yield Caption(page.label_room(lane, box.left(), box.width()), (text,), page.theme.ink)

    def _draw_ruler(self, painter: QPainter, page: Page) -> None:
        for box in self._ruler_boxes(page).values():
            painter.fillRect(box, page.theme.hue("ink", 22))
            painter.setPen(QPen(page.theme.ink, 0))
            painter.drawRect(box)


def _lies_in_wake(event: Event, state: ViewState) -> bool:
    """An arousal may begin the wake that it lies in."""
    last = state.recording.epoch_count - 1
    epochs = (min(int(time_s // EPOCH_S), last) for time_s in (event.onset_s, event.end_s))
    return event.type != EventType.AROUSAL and all(state.review.stage_of(epoch) == Stage.W for epoch in epochs)


def _description(event: Event, findings: Findings) -> str:
    note = event.text if event.type != EventType.COMMENT else ""
    likelihood = "" if event.probability is None else f", {event.probability:.0%} likely"
    lines = (
        f"{event_name(event)}  {event_size(event, findings)}",
        event.status.replace("_", " ").capitalize() + likelihood,
        event.reason,
        note,
    )
    return "\n".join(line for line in lines if line)
