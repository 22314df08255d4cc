"""What speaks for the two likeliest stages of the current epoch."""

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sleepviewer.core import Pass
from sleepviewer.gui.following import follow
from sleepviewer.gui.painting import CENTRE, MARGIN_PX, RIGHT, draw_text, text_width
from sleepviewer.gui.theme import font, theme_of
from sleepviewer.review.reasons import conflict_at, stage_reasons
from sleepviewer.review.review import Change
from sleepviewer.viewing.state import ViewState

_HEIGHT_PX, _CHIP_PX, _GAP_PX = 22, 26, 18


class ReasonLine(QWidget):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self._state = state
        self.setFixedHeight(_HEIGHT_PX)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._updating = QTimer(self, singleShot=True, interval=0)  # the traces go to the screen first
        self._updating.timeout.connect(self.update)
        follow(self, state.position.moved, self._updating.start)
        follow(self, state.review_changed, self._review_changed)

    @property
    def is_of_use(self) -> bool:
        review = self._state.review
        return self._state.display.current_pass is Pass.STAGES and review.study.type.is_staged and not review.blind

    def _review_changed(self, change: Change) -> None:
        if not change & Change.LEARNED:  # it would flicker a moment after each key
            self._updating.start()

    def paintEvent(self, _: QPaintEvent) -> None:
        review, epoch, theme = self._state.review, self._state.position.epoch, theme_of(self._state.display)
        reasons = stage_reasons(review, epoch)
        conflict, room = conflict_at(review, epoch), QRectF(MARGIN_PX, 3, self.width() - MARGIN_PX - 6, _HEIGHT_PX - 6)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.panel)
            if reasons or conflict:
                draw_text(painter, QRectF(0, 0, MARGIN_PX - 8, _HEIGHT_PX), "Measured", theme.muted, font(10), RIGHT)
            if conflict:
                conflict = f"▲ {conflict}"
                width = draw_text(painter, room, conflict, theme.hue("red"), font(12, bold=True), RIGHT)
                room.setWidth(room.width() - width - _GAP_PX)
            for place, (stage, text) in enumerate(reasons):
                # The first leaves the second its share of a narrow window.
                later_px = sum(_CHIP_PX + _GAP_PX + text_width(each.text, font(12)) for each in reasons[place + 1 :])
                box = room.adjusted(_CHIP_PX + 6, 0, -min(later_px, room.width() / 2), 0)
                chip = QRectF(room.left(), room.top(), _CHIP_PX, room.height())
                painter.fillRect(chip, theme.of_stage(stage))
                draw_text(painter, chip, stage, theme.on_stage(stage), font(11, bold=True), CENTRE)
                room.setLeft(box.left() + draw_text(painter, box, text, theme.ink, font(12)) + _GAP_PX)
