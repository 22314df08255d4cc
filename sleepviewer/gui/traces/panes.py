"""The epoch's header above the two panes, and the choice of the pages to draw beforehand."""

import time
from dataclasses import replace

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QCursor, QImage, QPainter
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from sleepviewer.gui.following import follow
from sleepviewer.gui.painting import MARGIN_PX, blank_image
from sleepviewer.gui.theme import theme_of
from sleepviewer.gui.traces.header import HEADER_PX, EpochHeader
from sleepviewer.gui.traces.pane import TracePane
from sleepviewer.gui.traces.pictures import Pictures
from sleepviewer.gui.traces.reason_line import ReasonLine
from sleepviewer.review.review import Change
from sleepviewer.viewing.framing import centre_for_event
from sleepviewer.viewing.state import ViewState

# Lets the page reach the screen before the drawing of the next one competes for Python's lock.
_PREPARE_DELAY_MS = 4
_EXPECT_DELAY_MS = 20
# While a model fills the cores, a turn can be over before the program that sent the key has run again. One that times
# the window from outside would then see no turn at all.
_GIVE_WAY_S = 0.0003
_UPPER_LANE_WEIGHT = 1.6


class Panes(QWidget):
    painted = Signal()
    menu_requested = Signal(QPoint, object, object)

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self._state = state
        self._pictures = Pictures(state.recording, self)
        self._centre_s = state.position.centre_s
        self._expected_s: float | None = None
        self.header, self.reasons = EpochHeader(state), ReasonLine(state)
        self.upper_pane, self.lower_pane = (TracePane(state, pane, self._pictures) for pane in ("upper", "lower"))
        self._splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=3, childrenCollapsible=False)
        self._preparing = QTimer(self, singleShot=True, interval=_PREPARE_DELAY_MS, timerType=Qt.TimerType.PreciseTimer)
        self._preparing.timeout.connect(self._prepare)
        self._expecting = QTimer(self, singleShot=True, interval=_EXPECT_DELAY_MS)
        self._expecting.timeout.connect(self._prepare)
        for pane in (self.upper_pane, self.lower_pane):
            self._splitter.addWidget(pane)
            pane.painted.connect(self._preparing.start)
            pane.painted.connect(self.painted)
            pane.menu_requested.connect(self.menu_requested)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.header)
        layout.addWidget(self.reasons)
        layout.addWidget(self._splitter)
        self._weights: list[float] = []
        self._dragged_sizes: dict[tuple[float, ...], list[int]] = {}  # by the panes' weights, so for each layout
        self._splitter.splitterMoved.connect(self._keep_sizes)
        self._arrange()
        follow(self, state.position.moved, self._turn)
        follow(self, state.review_changed, self._review_changed)
        follow(self, state.selection.changed, self._redraw)
        follow(self, state.findings_changed, self._redraw)
        follow(self, state.epoch_queue.changed, self._redraw)
        follow(self, state.epoch_queue.planned, self._prepare)
        follow(self, state.event_queue.changed, self._redraw)
        follow(self, state.display.changed, self._arrange)
        self._pictures.finished.connect(self._redraw)

    @property
    def shown(self) -> list[TracePane]:
        return [pane for pane in (self.upper_pane, self.lower_pane) if not pane.isHidden()]

    @property
    def is_blank(self) -> bool:
        """Whether the topmost page cannot be read, or is still being drawn."""
        return self.shown[0].is_blank

    def pointed_time_s(self) -> float | None:
        """Return the time under the pointer, if that is over the traces."""
        for pane in self.shown:
            at = pane.mapFromGlobal(QCursor.pos())
            if pane.underMouse() and at.x() >= MARGIN_PX:
                return pane.page().time_at(at.x())
        return None

    def picture(self, ratio: float = 2) -> QImage:
        """Return the header and the panes as they are on the screen, finer."""
        height = HEADER_PX + sum(pane.height() for pane in self.shown)
        image = blank_image(self.width(), height, ratio, theme_of(self._state.display).paper)
        with QPainter(image) as painter:
            self.header.draw(painter, self.width())
            painter.translate(0, HEADER_PX)
            for pane in self.shown:
                pane.draw(painter, replace(pane.page(), ratio=ratio), wait=True)
                painter.translate(0, pane.height())
        return image

    def expect(self, time_s: float) -> None:
        """Draw beforehand the page that a jump is about to go to, once the pointer or the typing rests."""
        self._expected_s = time_s
        self._expecting.start()

    def stop(self) -> None:
        self._preparing.stop()
        self._pictures.close()

    def _redraw(self) -> None:
        for view in (self.header, self.upper_pane, self.lower_pane):
            view.update()

    def _turn(self) -> None:
        has_moved = self._centre_s != self._state.position.centre_s
        self._centre_s, self._expected_s = self._state.position.centre_s, None
        self._pictures.pause()
        time.sleep(_GIVE_WAY_S)
        self._redraw()
        if has_moved:
            # Painted at once, each page is seen even when keys come faster than Qt would paint.
            self.header.repaint()

    def _arrange(self) -> None:
        weights = [sum(lane.height for lane in pane.lanes) for pane in (self.upper_pane, self.lower_pane)]
        self.upper_pane.setHidden("upper" not in self._state.display.shown_panes)
        self.lower_pane.setHidden("lower" not in self._state.display.shown_panes)
        self.reasons.setHidden(not self.reasons.is_of_use)
        if weights != self._weights:
            self._weights = weights
            sizes = [round(1000 * (weights[0] * _UPPER_LANE_WEIGHT + 0.6)), round(1000 * (weights[1] + 0.6))]
            self._splitter.setSizes(self._dragged_sizes.get(tuple(weights), sizes))
        self._redraw()

    def _keep_sizes(self) -> None:
        self._dragged_sizes[tuple(self._weights)] = self._splitter.sizes()

    def _review_changed(self, change: Change) -> None:
        if change & Change.ENTRIES:
            self.reasons.setHidden(not self.reasons.is_of_use)
        # The neighbours' stages would flicker beside the traces a moment after each key; the next page has them.
        if change & Change.LEARNED and not change & Change.EVENTS:
            self._preparing.start()
        elif change & ~Change.LEARNED == Change.EVENTS:
            self._preparing.start()
            self.header.update()
            for pane in self.shown:
                pane.follow_events()
        else:
            self._redraw()

    def _prepare(self) -> None:
        state = self._state
        step_s = state.display.turn_s(state.display.working_pane)
        centres_s = [state.position.centre_for(state.position.centre_s + pages * step_s) for pages in (1, -1, 2)]
        place = 0 if state.queue.doubtful_only else 2
        centres_s[place:place] = self._doubtful_centres_s()
        swept_s = state.sweep.likely_next_s()
        if swept_s is not None:
            centres_s.insert(0, swept_s)
        if self._expected_s is not None:
            centres_s.insert(0, state.position.centre_for(self._expected_s))
        centres_s.insert(0, state.position.centre_s)
        self._pictures.prepare([pane.page(centre_s) for centre_s in centres_s for pane in self.shown])

    def _doubtful_centres_s(self) -> list[float]:
        state = self._state
        if state.event_queue.is_in_use:
            event = state.event_queue.likely_after(state.selection.event)
            return [centre_for_event(state.position, state.display, event)] if event else []
        return list(map(state.position.centre_of_epoch, state.epoch_queue.likely_after(state.position.epoch)))
