"""A strip under the traces, with the epochs that the current one is compared with."""

from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtCore import QRect, QRectF, QTimer
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sleepviewer.core import EPOCH_S, Pass, SleepviewerError
from sleepviewer.gui.following import follow
from sleepviewer.gui.gallery.traces import TileTraces, draw_traces
from sleepviewer.gui.painting import CENTRE, draw_text
from sleepviewer.gui.theme import font, theme_of
from sleepviewer.review.review import Change
from sleepviewer.viewing.comparison import ComparedEpoch, compared_epochs
from sleepviewer.viewing.gallery_lanes import GalleryLanes
from sleepviewer.viewing.spans import Span
from sleepviewer.viewing.state import ViewState

_TITLE_PX, _TRACES_PX, _GAP_PX, _CHIP_PX = 20, 86, 6, 26
_LOW_TRACES_PX = 58
_AMPLE_ROOM_PX, _ROOM_FOR_TWO_ROWS_PX = 430, 850  # of the window's height, for each pane
_PREPARE_DELAY_MS = 30  # the pages beside the current one are drawn first


class ComparisonStrip(QWidget):
    """Its pictures are drawn one at a time between the keys, so that no page waits for them."""

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self._state = state
        self.setToolTip("Click an epoch to see it across the whole width, and again to see all")
        self._compared: list[ComparedEpoch] = []
        self._row_count = 1
        self._enlarged: ComparedEpoch | None = None
        self._pictures: dict[TileTraces, QImage | None] = {}
        self._waiting: list[TileTraces] | None = None  # None until it is known what to draw
        self._drawing = QTimer(self, singleShot=True)
        self._drawing.timeout.connect(self._draw_one)
        self._take_lanes()
        follow(self, state.position.moved, self._follow)
        follow(self, state.review_changed, self._review_changed)
        follow(self, state.epoch_queue.planned, self._prepare_soon)
        follow(self, state.display.changed, self._take_lanes)

    @property
    def compared(self) -> list[ComparedEpoch]:
        """What is in view."""
        return [self._enlarged] if self._enlarged else self._compared

    @property
    def is_drawn(self) -> bool:
        return all(tile in self._pictures for tile in self._tiles(self.compared))

    def fit_to(self, window_height: int) -> None:
        """Take two rows only where the panes can spare them, and little room in a low window."""
        room_px = window_height / len(self._state.display.shown_panes)
        self._row_count = 2 if room_px >= _ROOM_FOR_TWO_ROWS_PX else 1
        traces_px = _TRACES_PX if room_px >= _AMPLE_ROOM_PX else _LOW_TRACES_PX
        self.setFixedHeight(self._row_count * (_TITLE_PX + traces_px + _GAP_PX))

    def paintEvent(self, _: QPaintEvent) -> None:
        theme = theme_of(self._state.display)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.panel))
            for compared, box in zip(self.compared, self._boxes(), strict=False):
                self._paint_tile(painter, compared, box)
        self._waiting = None
        self._drawing.start(_PREPARE_DELAY_MS if self.is_drawn else 0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        tiles = zip(self.compared, self._boxes(), strict=False)
        clicked = next((compared for compared, box in tiles if box.contains(event.position().toPoint())), None)
        self._enlarged = clicked if clicked and clicked.epoch is not None and not self._enlarged else None
        self.update()

    def _take_lanes(self) -> None:
        display = self._state.display
        central = [lane.derivation.label for lane in display.lanes if lane.derivation.electrode.startswith("C")]
        self._lanes = GalleryLanes(self._state.recording, display).of(Pass.STAGES, central)
        self._follow()

    def _review_changed(self, change: Change) -> None:
        # What learning changes a moment after a key would flicker; the next epoch has it.
        if change & Change.LEARNED:
            self._prepare_soon()
        else:
            self._follow()

    def _prepare_soon(self) -> None:
        self._waiting = None
        self._drawing.start(_PREPARE_DELAY_MS)

    def _follow(self) -> None:
        self._enlarged = None
        if self._state.display.shows_comparison:
            self._compared = compared_epochs(self._state.review, self._state.position.epoch)
            self.update()

    def _boxes(self) -> list[QRect]:
        column_count, row_count = (1, 1) if self._enlarged else (4 // self._row_count, self._row_count)
        width, height = (self.width() - _GAP_PX) // column_count, self.height() // row_count
        return [
            QRect(_GAP_PX + column * width, row * height, width - _GAP_PX, height - _GAP_PX)
            for row in range(row_count)
            for column in range(column_count)
        ]

    def _tile(self, epoch: int) -> TileTraces:
        box, span = self._boxes()[0], Span(epoch * EPOCH_S, (epoch + 1) * EPOCH_S)
        theme = theme_of(self._state.display)
        return TileTraces(span, self._lanes, box.width(), box.height() - _TITLE_PX, self.devicePixelRatio(), theme)

    def _tiles(self, compared: Sequence[ComparedEpoch]) -> list[TileTraces]:
        return [self._tile(each.epoch) for each in compared if each.epoch is not None]

    def _paint_tile(self, painter: QPainter, compared: ComparedEpoch, box: QRect) -> None:
        theme, review, epoch = theme_of(self._state.display), self._state.review, compared.epoch
        paper = box.adjusted(0, _TITLE_PX, 0, 0)
        painter.fillRect(paper.adjusted(-1, -1, 1, 1), QColor(theme.line))
        painter.fillRect(paper, QColor(theme.paper))
        if epoch is None:
            draw_text(painter, QRectF(paper), compared.title, theme.muted, font(11), CENTRE)
            return
        title = QRectF(box.left(), box.top() + 3, box.width(), _TITLE_PX - 6)
        left = title.left() + draw_text(painter, title, compared.title, theme.ink, font(11, bold=True)) + 6
        stage, chip = review.stage_of(epoch), QRectF(left, title.top(), _CHIP_PX, title.height())
        if stage and epoch in review.manual.decisions:
            painter.fillRect(chip, theme.of_stage(stage))
            draw_text(painter, chip, stage, theme.on_stage(stage), font(11, bold=True), CENTRE)
        elif stage:
            draw_text(painter, chip, f"{stage}?", theme.muted, font(11), CENTRE)
        place = f"Epoch {epoch + 1} · {review.recording.start.clock(epoch * EPOCH_S)}"
        draw_text(painter, title.adjusted(chip.right() + 6 - title.left(), 0, 0, 0), place, theme.muted, font(10))
        picture = self._pictures.get(self._tile(epoch))
        if picture:
            painter.drawImage(paper.topLeft(), picture)

    def _draw_one(self) -> None:
        if not self.isVisible():
            return
        missing = [tile for tile in self._tiles(self.compared) if tile not in self._pictures]
        if not missing and self._waiting is None:
            self._waiting = self._tiles_to_prepare()
        tiles = missing or self._waiting
        if tiles:
            tile = tiles.pop(0)
            self._pictures[tile] = None
            with suppress(SleepviewerError, OSError):  # the page itself says why a recording cannot be read
                self._pictures[tile] = draw_traces(self._state.recording, tile)
            if self.is_drawn and tiles is missing:
                self.update()
            else:
                self._drawing.start(0)

    def _tiles_to_prepare(self) -> list[TileTraces]:
        """Return those that the next key is likely to show, and forget all that are not needed."""
        state, epoch = self._state, self._state.position.epoch
        following = [*state.epoch_queue.likely_after(epoch), epoch + 1]
        wanted = [self._tile(epoch), *self._tiles(self.compared)]
        for each in following:
            if each < state.recording.epoch_count:
                wanted += self._tiles(compared_epochs(state.review, each))
        self._pictures = {tile: self._pictures[tile] for tile in wanted if tile in self._pictures}
        return [tile for tile in dict.fromkeys(wanted) if tile not in self._pictures]
