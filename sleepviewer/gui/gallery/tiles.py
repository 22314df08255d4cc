"""A screen of the gallery as a grid of tiles."""

import math

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from sleepviewer.core import EPOCH_S, Event, EventType, Kind, Pass, SleepviewerError
from sleepviewer.gui.following import follow
from sleepviewer.gui.gallery.traces import TileTraces, draw_traces
from sleepviewer.gui.painting import CENTRE, RIGHT, draw_text, text_width
from sleepviewer.gui.theme import Theme, font, theme_of
from sleepviewer.gui.traces.overlay import event_depth, short_name
from sleepviewer.review.event_edits import companions
from sleepviewer.viewing.gallery import Gallery, Screen
from sleepviewer.viewing.gallery_lanes import GalleryLanes
from sleepviewer.viewing.spans import Span
from sleepviewer.viewing.state import ViewState

_LEAST_TILE_PX = {Pass.BREATHING: (300, 150), Pass.AROUSALS: (400, 150), Pass.LIMBS: (240, 118)}
_MOST_ACROSS = 5  # and down: a larger monitor gives larger tiles, since more are not taken in at a glance
_LABELS_PX = 86
_CAPTION_PX = 20
_GAP_PX = 6
_PREPARE_DELAY_MS = 150  # learning has usually answered by then


class TileGrid(QWidget):
    clicked = Signal()  # on the tile under the cursor
    double_clicked = Signal()

    def __init__(self, state: ViewState, gallery: Gallery) -> None:
        super().__init__()
        self._state, self._gallery = state, gallery
        self.lanes = GalleryLanes(state.recording, state.display)
        self._pictures: dict[TileTraces, QImage | None] = {}
        self._companions: dict[Event, list[Event]] = {}
        self._to_prepare: list[TileTraces] = []
        self._planning = QTimer(self, singleShot=True, interval=_PREPARE_DELAY_MS)
        self._planning.timeout.connect(self._plan)
        self._preparing = QTimer(self, interval=1)
        self._preparing.timeout.connect(self._prepare_one)
        follow(self, gallery.changed, self.update)
        follow(self, state.findings_changed, self.update)
        follow(self, state.review_changed, lambda _: self.prepare_soon())

    def shape(self, which: Pass) -> tuple[int, int]:
        """Return the columns and rows that there is room for."""
        width, height = _LEAST_TILE_PX[which]
        columns, rows = (self.width() - _LABELS_PX) // width, self.height() // height
        return min(max(columns, 1), _MOST_ACROSS), min(max(rows, 1), _MOST_ACROSS)

    def box(self, tile: int, screen: Screen | None = None) -> QRect:
        """Return where a tile lies. In a window that has shrunk, the tiles shrink and none is lost."""
        screen = screen or self._gallery.screen
        columns, rows = self.shape(screen.which)
        rows = max(rows, math.ceil(len(screen.events) / columns))
        width, height = (self.width() - _LABELS_PX) // columns, self.height() // rows
        left, top = _LABELS_PX + tile % columns * width, tile // columns * height
        return QRect(left, top + _GAP_PX // 2, width - _GAP_PX, height - _GAP_PX)

    def prepare_soon(self) -> None:
        """Draw the next screen's traces between the keys."""
        self._planning.start()

    def paintEvent(self, _: QPaintEvent) -> None:
        screen, theme = self._gallery.screen, theme_of(self._state.display)
        with QPainter(self) as painter:
            for tile, event in enumerate(screen.events):
                box, traces = self.box(tile), self._traces(screen, event)
                if box.left() == _LABELS_PX:
                    _label_lanes(painter, box.top() + _CAPTION_PX, traces)
                painter.save()
                painter.translate(box.topLeft())
                self._draw_tile(painter, screen, tile, traces)
                painter.restore()
            if not screen.events:
                text = f"Nothing is waiting in the {screen.which} pass."
                draw_text(painter, QRectF(self.rect()), text, theme.muted, font(16), CENTRE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._point_at(event):
            self.clicked.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._point_at(event):
            self.double_clicked.emit()

    def _point_at(self, event: QMouseEvent) -> bool:
        for tile in range(len(self._gallery.screen.events)):
            if event.button() == Qt.MouseButton.LeftButton and self.box(tile).contains(event.position().toPoint()):
                self._gallery.point_at(tile)
                return True
        return False

    def _traces(self, screen: Screen, event: Event) -> TileTraces:
        box, (before_s, after_s) = self.box(0, screen), screen.time_scale
        return TileTraces(
            Span(event.onset_s - before_s, event.onset_s + after_s),
            self.lanes.of(screen.which, {event.channel for event in screen.events}),
            max(box.width(), 1),
            max(box.height() - _CAPTION_PX, 1),
            self.devicePixelRatio(),
            theme_of(self._state.display),
        )

    def _picture(self, traces: TileTraces) -> QImage | None:
        if traces not in self._pictures:
            try:
                self._pictures[traces] = draw_traces(self._state.recording, traces)
            except (SleepviewerError, OSError):
                return None  # the file may be back by the next look
        return self._pictures[traces]

    def _plan(self) -> None:
        screens = (self._gallery.screen, self._gallery.upcoming()) if self.isVisible() else ()
        wanted = [self._traces(screen, event) for screen in screens for event in screen.events]
        self._pictures = {traces: self._pictures[traces] for traces in wanted if traces in self._pictures}
        self._companions.clear()
        self._to_prepare = [traces for traces in wanted if traces not in self._pictures]
        self._preparing.start()

    def _prepare_one(self) -> None:
        if self._to_prepare:
            self._picture(self._to_prepare.pop())
        else:
            self._preparing.stop()

    def _draw_tile(self, painter: QPainter, screen: Screen, tile: int, traces: TileTraces) -> None:
        event, theme, picture = screen.events[tile], traces.theme, self._picture(traces)
        whole, area = (
            QRectF(0, 0, traces.width, traces.height + _CAPTION_PX),
            QRectF(0, _CAPTION_PX, traces.width, traces.height),
        )
        painter.fillRect(whole, QColor(theme.paper))
        if picture:
            self._mark_event(painter, screen, event, traces, area)
            painter.drawImage(area.topLeft(), picture)
            screen.drawn.add(event)
        else:
            draw_text(painter, area, "No signal to show: it stays undecided", theme.muted, font(11), CENTRE)
            screen.drawn.discard(event)
        self._caption(painter, screen, event, QRectF(6, 1, traces.width - 12, _CAPTION_PX), theme)
        painter.setPen(QColor(theme.line))
        painter.drawRect(whole)
        if event in screen.marked:
            _draw_mark(painter, whole, theme, ticked=screen.of_misses)
        if tile == screen.cursor:
            painter.setPen(QPen(theme.ink, 2, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(whole.adjusted(-1, -1, 2, 2))

    def _mark_event(self, painter: QPainter, screen: Screen, event: Event, traces: TileTraces, area: QRectF) -> None:
        def between(one: Event, rows: QRectF) -> QRectF:
            left = traces.x(one.onset_s)
            return QRectF(left, rows.top(), traces.x(one.end_s) - left, rows.height()).intersected(area)

        event_type, rows, spo2_rows = screen.new_types.get(event, event.type), area, QRectF()
        for lane, box in traces.boxes.items():
            if lane.kind == Kind.SPO2:
                spo2_rows = box.translated(area.topLeft())
                rows = QRectF(area.topLeft(), spo2_rows.topRight())
            elif event_type is EventType.LIMB_MOVEMENT and lane.derivation.label == event.channel:
                rows = box.translated(area.topLeft())
        painter.fillRect(between(event, rows), traces.theme.of_event(event_type, 34))
        painter.fillRect(between(event, QRectF(0, rows.top(), 0, 2)), traces.theme.of_event(event_type))
        for other in self._companions_of(event):
            if other.type is EventType.AROUSAL:
                painter.fillRect(between(other, QRectF(0, area.top(), 0, 4)), traces.theme.of_event(other.type))
            elif other.type is EventType.DESATURATION:
                painter.fillRect(between(other, spo2_rows), traces.theme.of_event(other.type, 34))

    def _caption(self, painter: QPainter, screen: Screen, event: Event, box: QRectF, theme: Theme) -> None:
        review, findings, others = self._state.review, self._state.findings, self._companions_of(event)
        epoch = min(max(int(event.onset_s // EPOCH_S), 0), review.recording.epoch_count - 1)
        when = f"{review.recording.start.clock(event.onset_s)}  {review.stage_of(epoch) or ''}".strip()
        draw_text(painter, box, when, theme.muted, font(11), RIGHT)
        box.setWidth(box.width() - text_width(when, font(11)) - 6)
        event_type = screen.new_types.get(event, event.type)
        name = short_name(Event(event.onset_s, event.duration_s, event_type))
        length = f"{event.duration_s:.0f} s" if screen.which is Pass.BREATHING else f"{event.duration_s:.1f} s"
        depth = next(filter(None, (event_depth(one, findings) for one in (event, *others))), "")
        arousal = "arousal" if any(one.type is EventType.AROUSAL for one in others) else ""
        for text, colour in (
            (name if event_type is event.type else f"{short_name(event)} → {name}", theme.of_event(event_type)),
            (length, theme.ink),
            (depth, theme.ink),
            (arousal, theme.of_event(EventType.AROUSAL)),
        ):
            if text:
                box.setLeft(box.left() + draw_text(painter, box, text, colour, font(11, bold=True)) + 8)

    def _companions_of(self, event: Event) -> list[Event]:
        if event not in self._companions:
            self._companions[event] = companions(self._state.review, event)
        return self._companions[event]


def _label_lanes(painter: QPainter, top: int, traces: TileTraces) -> None:
    for lane, box in traces.boxes.items():
        place = QRectF(2, top + box.top(), _LABELS_PX - 8, box.height())
        draw_text(painter, place, lane.derivation.label, traces.theme.of_kind(lane.kind), font(10), RIGHT)


def _draw_mark(painter: QPainter, whole: QRectF, theme: Theme, *, ticked: bool) -> None:
    """A shape says it as well as a colour: a tick, or a stroke through a faded tile."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    hue = "green" if ticked else "red"
    if not ticked:
        veil = QColor(theme.panel)
        veil.setAlpha(165)
        painter.fillRect(whole, veil)
    painter.setPen(QPen(theme.hue(hue), 2))
    painter.drawRect(whole.adjusted(1, 1, 0, 0))
    if ticked:
        centre = whole.bottomLeft() + QPointF(16, -15)
        painter.setBrush(theme.hue(hue))
        painter.drawEllipse(centre, 9, 9)
        painter.setPen(QPen(QColor(theme.paper), 2.2))
        painter.drawPolyline([centre + QPointF(*step) for step in ((-5, 0), (-1.5, 4), (5, -4))])
    else:
        painter.drawLine(whole.bottomLeft(), whole.topRight())
    painter.restore()
