"""The current epoch's number, time and stage, large, above the traces."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from sleepviewer.core import EPOCH_S, Status
from sleepviewer.gui.painting import CENTRE, MARGIN_PX, RIGHT, draw_text
from sleepviewer.gui.theme import font, theme_of
from sleepviewer.viewing.state import ViewState

HEADER_PX = 34
_DECIDED = {
    Status.ACCEPTED: "✓ Accepted",
    Status.ACCEPTED_RANGE: "Accepted with a range",
    Status.CORRECTED: "✓ Corrected",
    Status.SCORED: "✓ Scored",
    Status.IMPORTED: "✓ Imported",
}


def epoch_status(state: ViewState) -> str:
    review, epoch = state.review, state.position.epoch
    if not state.position.on_whole_epoch:
        return "Not a whole epoch"
    decision = review.manual.decisions.get(epoch)
    if decision:
        by = f" by {decision.scorer}" if decision.scorer not in (review.scorer, "") else ""
        return _DECIDED.get(decision.status, "") + by
    if review.suggestions.stages[epoch]:
        return "Suggested, not yet checked"
    if epoch not in review.counted_epochs:
        return "Outside the sample" if review.is_sample else "Outside the lights"
    return "Not scored"


def monitoring_status(state: ViewState) -> str:
    """Say whether the middle of a home test's page counts."""
    taken_off = state.findings.taken_off_within(state.position.centre_s, state.position.centre_s + 1)
    return f"Taken off: {taken_off[0].cause.lower()}" if taken_off else "Monitoring time"


def queue_status(state: ViewState) -> str:
    """Say what the keys of an event pass would decide."""
    event, queue = state.selection.event, state.event_queue
    if event and event.status.is_pending:
        odds = "" if event.probability is None else f"  {min(event.probability, 0.99):.0%}"
        return f"{event.type}?{odds}"
    if queue.spot_check:
        return "Spot check {} of {}".format(*queue.spot_check_place)
    return "Doubtful events first" if queue.goes_by_doubt else "Events in order of time"


class EpochHeader(QWidget):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self._state = state
        self.setFixedHeight(HEADER_PX)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter, self.width())

    def _draw_place(self, painter: QPainter, row: QRectF) -> float:
        """Return the width that it takes. A home test goes by the clock alone."""
        state, theme = self._state, theme_of(self._state.display)
        clock = state.recording.start.clock(state.position.epoch * EPOCH_S)
        if not state.review.study.type.is_staged:
            return draw_text(painter, row, clock, theme.ink, font(18, bold=True))
        used = draw_text(painter, row, f"Epoch {state.position.epoch + 1}", theme.ink, font(18, bold=True))
        used += draw_text(
            painter, row.translated(used, 2), f"  of {state.recording.epoch_count}", theme.muted, font(12)
        )
        return used + 24 + draw_text(painter, row.translated(used + 24, 0), clock, theme.ink, font(18))

    def draw(self, painter: QPainter, width: int) -> None:
        state, theme = self._state, theme_of(self._state.display)
        painter.fillRect(QRectF(0, 0, width, HEADER_PX), QColor(theme.panel))
        painter.fillRect(QRectF(0, 0, width, 1), QColor(theme.line))
        row = QRectF(MARGIN_PX + 4, 1, width - MARGIN_PX - 12, HEADER_PX - 1)
        used = self._draw_place(painter, row)
        gap = row.adjusted(used + 14, 1, -row.width() / 2 - 42, 0)
        draw_text(painter, gap, state.display.missing_signals_text, theme.hue("red"), font(11, bold=True))
        if state.event_queue.is_in_use:
            corner = row.adjusted(row.width() / 2 + 210, 0, 0, 0)
            draw_text(painter, corner, queue_status(state), theme.hue("blue"), font(14, bold=True), RIGHT)
        elif state.epoch_queue.doubtful_only:
            draw_text(painter, row, "Doubtful epochs only", theme.hue("blue"), font(12, bold=True), RIGHT)
        elif state.selection.range_start is not None:
            draw_text(
                painter, row, f"Range from epoch {state.selection.range_start + 1}", theme.hue("blue"), font(12), RIGHT
            )

        stage = state.review.stage_of(state.position.epoch) if state.position.on_whole_epoch else None
        if not stage and not state.review.study.type.is_staged:
            middle = QRectF(row.center().x() - 36, 2, 240, HEADER_PX - 2)
            draw_text(painter, middle, monitoring_status(state), theme.muted, font(13))
            return
        decided = state.position.epoch in state.review.manual.decisions
        badge = QRectF(row.center().x() - 36, 5, 72, HEADER_PX - 7)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        # Only a person's decision fills the badge.
        painter.setBrush(theme.of_stage(stage) if decided else QColor(theme.paper))
        painter.setPen(QPen(theme.of_stage(stage), 2))
        painter.drawRoundedRect(badge, 6, 6)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        name = f"{stage}{'' if decided else '?'}" if stage else "–"
        draw_text(painter, badge, name, theme.on_stage(stage) if decided else theme.ink, font(20, bold=True), CENTRE)
        beside = QRectF(badge.right() + 12, 2, 260, HEADER_PX - 2)
        draw_text(painter, beside, epoch_status(state), theme.hue("green" if decided else "grey"), font(13))
