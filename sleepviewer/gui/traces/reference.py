"""The reference scorer's answers, drawn over a scorer's sample."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from sleepviewer.core import EPOCH_S, Scoring
from sleepviewer.gui.painting import CENTRE, draw_text, text_width
from sleepviewer.gui.theme import font
from sleepviewer.gui.traces.overlay import place_events, short_name
from sleepviewer.gui.traces.page import AXIS_PX, Page
from sleepviewer.viewing.state import ViewState

_BAR_PX, _TAG_PX = 4, 13


def draw_reference(painter: QPainter, page: Page, state: ViewState, reference: Scoring) -> None:
    """Underline the reference's events, and name its stage where that differs."""
    theme, face = page.theme, font(10, bold=True)

    def tag(left: float, top: float, text: str) -> None:
        box = QRectF(left, top, text_width(text, face) + 8, _TAG_PX)
        painter.fillRect(box, theme.ink)
        draw_text(painter, box, text, QColor(theme.paper), face, CENTRE)

    events = [
        event for event in reference.events if event.end_s >= page.span.start_s and event.onset_s <= page.span.stop_s
    ]
    for event, box, echo, _ in place_events(events, page, state.display.montage_lanes):
        if not echo:
            painter.fillRect(QRectF(box.left(), box.bottom() - _BAR_PX, box.width(), _BAR_PX), theme.ink)
            tag(box.right() + 2, box.bottom() - _TAG_PX, f"Ref. {short_name(event)}")
    first, last = max(int(page.span.start_s // EPOCH_S), 0), int(page.span.stop_s // EPOCH_S)
    for epoch, stage in enumerate(reference.stages[first : last + 1], first):
        if stage and stage != state.review.stage_of(epoch):
            tag(page.x(epoch * EPOCH_S) + 3, AXIS_PX + 2, f"Ref. {stage}")
