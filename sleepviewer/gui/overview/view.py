"""Tracks on a clock axis, with the current place. A click goes there and the wheel zooms."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from sleepviewer.core import EPOCH_S
from sleepviewer.core.event_index import EventColumns
from sleepviewer.gui.following import follow
from sleepviewer.gui.overview.contents import LEGENDS
from sleepviewer.gui.overview.monitoring import MONITORING_ROW
from sleepviewer.gui.overview.tracks import Canvas, Track
from sleepviewer.gui.painting import CENTRE, MARGIN_PX, blank_image, draw_text
from sleepviewer.gui.plain import as_tooltip
from sleepviewer.gui.theme import font, theme_of
from sleepviewer.gui.traces.overlay import draw_tag
from sleepviewer.lanes.ticks import tick_step_s, ticks_s
from sleepviewer.viewing.monitoring import MonitoringDrag
from sleepviewer.viewing.spans import Span
from sleepviewer.viewing.state import ViewState

_AXIS_PX = 15
_GAP_PX = 2
_SHORTEST_SPAN_S = 600
# The page that a key turned to goes first.
_REFRESH_DELAY_MS = 25


class Overview(QWidget):
    pointed_at = Signal(float)  # the time that a click would go to

    def __init__(self, state: ViewState, tracks: Callable[[], Iterable[Track]]) -> None:
        super().__init__()
        self._state, self._list_tracks = state, tracks
        self.tracks: list[Track] = []
        self._pictures: dict[int, tuple[tuple[Any, ...], QImage]] = {}
        self._shown: tuple[object, list[QImage]] = None, []  # what the pictures are of, other than their tracks
        self._cursor = QRect()
        self._marking: MonitoringDrag | None = None
        self.span = self._whole = Span(0, max(state.recording.duration_s, 1))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._refreshing = QTimer(self, singleShot=True, interval=_REFRESH_DELAY_MS)
        self._refreshing.timeout.connect(self.refresh)
        self.refresh()
        follow(self, state.review_changed, lambda _: self.refresh_soon())
        follow(self, state.findings_changed, self.refresh_soon)
        follow(self, state.display.changed, self.refresh)
        follow(self, state.position.moved, self._moved)

    def refresh_soon(self) -> None:
        if not self._refreshing.isActive():
            self._refreshing.start()

    def zoom(self, factor: float, around_s: float | None = None) -> None:
        around_s = self._state.position.centre_s if around_s is None else around_s
        length_s = min(max(self.span.length_s / factor, _SHORTEST_SPAN_S), self._whole.length_s)
        self._show(around_s - (around_s - self.span.start_s) * length_s / self.span.length_s, length_s)

    def paintEvent(self, paint: QPaintEvent) -> None:
        state, theme = self._state, theme_of(self._state.display)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.panel))
            top = _GAP_PX
            for track, picture in zip(self.tracks, self._track_pictures(), strict=True):
                painter.drawImage(0, top, picture)
                top += track.height + _GAP_PX
            canvas = self._canvas(painter)
            painter.setClipRect(QRectF(MARGIN_PX, 0, self.width(), self.height()))
            if paint.rect().bottom() >= top:
                self._draw_axis(canvas)
            lights = state.review.study.lights
            for start_s, stop_s in ((0, lights.off_s), *lights.breaks_s, (lights.on_s, self._whole.stop_s)):
                if start_s is not None and stop_s is not None:
                    painter.fillRect(canvas.between(start_s, stop_s, 0, top), theme.hue("amber", 45))
            for stretch in state.findings.taken_off:
                painter.fillRect(canvas.between(stretch.start_s, stretch.stop_s, 0, top), theme.hue("grey", 60))
            if self._marking:
                painter.fillRect(canvas.between(*self._marking.span, 0, top), theme.hue("blue", 70))
            if state.treatment_mark:
                _draw_treatment_start(canvas, state.treatment_mark[1], top)
            self._cursor = self._cursor_box()
            painter.fillRect(self._cursor, QColor(theme.paper))
            painter.fillRect(self._cursor.adjusted(1, 0, -1, 0), theme.hue("red"))

    def mousePressEvent(self, mouse: QMouseEvent) -> None:
        at, first = mouse.position(), self.tracks[0] if self.tracks else None
        if first and first.title == MONITORING_ROW and at.y() <= _GAP_PX + first.height and at.x() >= MARGIN_PX:
            px_per_s = max(self.width() - MARGIN_PX, 1) / self.span.length_s
            with_ctrl = bool(mouse.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self._marking = MonitoringDrag.begun(self._state, self._time_at(at.x()), px_per_s, marks_artefact=with_ctrl)
        self.mouseMoveEvent(mouse)

    def mouseMoveEvent(self, mouse: QMouseEvent) -> None:
        if self._marking:
            self._marking.to_s = self._time_at(mouse.position().x())
            self.update()
        # The traces follow a mark's edge too, which shows where it will lie.
        if mouse.position().x() >= MARGIN_PX and mouse.buttons():
            self._state.position.go_to_time(self._time_at(mouse.position().x()))
        elif mouse.position().x() >= MARGIN_PX:
            self.pointed_at.emit(self._time_at(mouse.position().x()))

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        marking, self._marking = self._marking, None
        if marking and marking.moved:
            marking.finish()
        if marking:
            self.update()

    def wheelEvent(self, wheel: QWheelEvent) -> None:
        self.zoom(1.5 ** (wheel.angleDelta().y() / 120), self._time_at(max(wheel.position().x(), MARGIN_PX)))

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        time_s, top = max(self._time_at(event.pos().x()), 0), 0
        text = f"Epoch {int(time_s // EPOCH_S) + 1}, {self._state.recording.start.clock(time_s)}"
        for track in self.tracks:
            if track.title in LEGENDS and top <= event.pos().y() < top + track.height + _GAP_PX:
                text += f"\n{LEGENDS[track.title]}"
            top += track.height + _GAP_PX
        QToolTip.showText(event.globalPos(), as_tooltip(text), self)
        return True

    def refresh(self) -> None:
        self.tracks, self._shown = list(self._list_tracks()), (None, [])
        self.setFixedHeight(sum(track.height + _GAP_PX for track in self.tracks) + _GAP_PX + _AXIS_PX)
        self.update()

    def _moved(self) -> None:
        if not self.span.start_s <= self._state.position.centre_s <= self.span.stop_s:
            self._show(self._state.position.centre_s - self.span.length_s / 2, self.span.length_s)
        self.update(self._cursor)
        self.update(self._cursor_box())

    def _show(self, start_s: float, length_s: float) -> None:
        start_s = min(max(start_s, 0), self._whole.stop_s - length_s)
        self.span = Span(start_s, start_s + length_s)
        self.update()

    def _time_at(self, x: float) -> float:
        return self.span.start_s + (x - MARGIN_PX) / max(self.width() - MARGIN_PX, 1) * self.span.length_s

    def _cursor_box(self) -> QRect:
        x = MARGIN_PX + (self._state.position.centre_s - self.span.start_s) / self.span.length_s * (
            self.width() - MARGIN_PX
        )
        return QRect(round(x) - 2, 0, 4, self.height() - _AXIS_PX)

    def _canvas(self, painter: QPainter, height: float = 0) -> Canvas:
        return Canvas(
            painter, QRectF(MARGIN_PX, 0, self.width() - MARGIN_PX, height), self.span, theme_of(self._state.display)
        )

    def _track_pictures(self) -> list[QImage]:
        """A page turn moves only the cursor, and need not ask each track whether it has changed."""
        look = self.width(), self.devicePixelRatio(), self.span, theme_of(self._state.display)
        if look != self._shown[0]:
            self._shown = look, [self._picture(index, track, look) for index, track in enumerate(self.tracks)]
        return self._shown[1]

    def _picture(self, index: int, track: Track, look: tuple[Any, ...]) -> QImage:
        theme = theme_of(self._state.display)
        key = (track.title, track.height, *look, *track.content)
        old_key, image = self._pictures.get(index, ((), QImage()))
        if len(key) != len(old_key) or not all(map(_is_same, key, old_key)):
            image = blank_image(self.width(), track.height, self.devicePixelRatio(), theme.panel)
            with QPainter(image) as painter:
                canvas = self._canvas(painter, track.height)
                draw_text(painter, QRectF(8, -3, MARGIN_PX - 12, track.height + 6), track.title, theme.muted, font(9))
                painter.fillRect(canvas.box, QColor(theme.paper))
                painter.setClipRect(canvas.box)
                track.draw(canvas, *track.content)
            self._pictures[index] = key, image
        return image

    def _draw_axis(self, canvas: Canvas) -> None:
        start, top = self._state.recording.start, self.height() - _AXIS_PX
        step_s = max(tick_step_s(self.span.length_s / max(canvas.box.width(), 1), 70), 60)
        for time_s in ticks_s(*self.span, step_s, start.time_of_day_s):
            canvas.painter.fillRect(QRectF(round(canvas.x(time_s)), top, 1, 2), canvas.theme.muted)
            place = QRectF(canvas.x(time_s) - 25, top + 1, 50, _AXIS_PX - 1)
            if canvas.box.left() < place.left() + 8 and place.right() - 8 < canvas.box.right():
                draw_text(canvas.painter, place, start.clock(time_s)[:5], canvas.theme.muted, font(10), CENTRE)


def _draw_treatment_start(canvas: Canvas, time_s: float, height: float) -> None:
    line, colour = QRectF(canvas.x(time_s) - 1, 0, 2, height), canvas.theme.hue("amber")
    if canvas.span.start_s <= time_s <= canvas.span.stop_s:
        canvas.painter.fillRect(line, colour)
        draw_tag(canvas.painter, line.translated(2, 0), "PAP", colour, canvas.theme, 200)


def _is_same(one: object, other: object) -> bool:
    """Arrays, and records that hold them, are never changed in place. Only a row's events are picked out anew."""
    if isinstance(one, EventColumns) and isinstance(other, EventColumns):
        return all(map(np.array_equal, one, other))
    return one is other or (type(one) in (tuple, int, float, str, Span) and one == other)
