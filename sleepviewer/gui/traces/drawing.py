"""The picture of a page: grid, traces and labels. It is the same whatever is scored, and any thread may draw it."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen

from sleepviewer.core import EPOCH_S, SILENT, Kind, Monitor, Recording
from sleepviewer.gui.painting import CENTRE, MARGIN_PX, RIGHT, blank_image, draw_line, draw_text
from sleepviewer.gui.theme import font
from sleepviewer.gui.traces.page import AXIS_PX, Page
from sleepviewer.gui.traces.readouts import draw_co2_numbers, draw_readout
from sleepviewer.gui.traces.slow_waves import draw_slow_waves
from sleepviewer.gui.traces.wave_marks import draw_wave_marks
from sleepviewer.lanes.lane import BRAIN_KINDS, BREATHING_KINDS, BURSTY_KINDS, READOUT_KINDS, Lane
from sleepviewer.lanes.outline import centred, outline
from sleepviewer.lanes.ticks import tick_step_s, ticks_s
from sleepviewer.viewing.spans import CONTEXT_SHARE, Span

_BRAIN_REACH_PX = 130


def draw_page(recording: Recording, page: Page, monitor: Monitor = SILENT) -> QImage:
    image = blank_image(page.width, page.height, page.ratio, page.theme.paper)
    with QPainter(image) as painter:
        _draw_grid(painter, recording, page)
        _hatch_invalid(painter, page)
        draw_wave_marks(painter, page)
        for lane in page.lanes:
            if lane.kind in READOUT_KINDS:
                draw_readout(painter, recording, page, lane, colour_of(lane, page))
            else:
                _draw_trace(painter, recording, page, lane, monitor)
            if lane.kind == Kind.CO2:
                draw_co2_numbers(painter, recording, page, lane)
        draw_slow_waves(painter, recording, page)
        any_page = replace(
            page, span=Span(0, round(page.span.length_s, 3)), slow_waves_in=None, invalid=(), gains=(), waves=None
        )
        painter.drawImage(0, 0, _margin(any_page))
    return image


def colour_of(lane: Lane, page: Page) -> QColor:
    return QColor(lane.trace.colour) if lane.trace.colour else page.theme.of_kind(lane.kind)


def _draw_grid(painter: QPainter, recording: Recording, page: Page) -> None:
    theme, area = page.theme, page.area
    fine_s, labelled_s = tick_step_s(1 / page.px_per_s, 24), tick_step_s(1 / page.px_per_s, 130)
    if page.span.length_s >= 2 * EPOCH_S:
        labelled_s = max(labelled_s, EPOCH_S)  # the stages' names stand between
    for step_s, colour in ((fine_s, theme.grid), (max(EPOCH_S, labelled_s), theme.line)):
        for time_s in ticks_s(*page.span, step_s):
            painter.fillRect(QRectF(round(page.x(time_s)), area.top(), 1, area.height()), QColor(colour))
    painter.fillRect(QRectF(0, 0, page.width, AXIS_PX), QColor(theme.panel))
    for time_s in ticks_s(max(page.span.start_s, 0), min(page.span.stop_s, recording.duration_s), labelled_s):
        box = QRectF(page.x(time_s) + 4, 0, 70, AXIS_PX - 6)
        if box.right() - 18 <= page.width:
            draw_text(painter, box, recording.start.clock(time_s), theme.muted, font(10))
    for gap in recording.gaps:
        box = page.between(gap.onset_s, gap.onset_s + gap.duration_s, area)
        if box.width():
            painter.fillRect(box, QBrush(QColor(theme.line), Qt.BrushStyle.BDiagPattern))
            draw_text(
                painter, box, "Not recorded" if box.width() > 120 else "", theme.muted, font(14, bold=True), CENTRE
            )
    if page.span.length_s < 2 * EPOCH_S:
        painter.setPen(QPen(theme.hue("blue", 70), 0, Qt.PenStyle.DashLine))
        for lane, box in page.boxes.items():
            if lane.kind == Kind.EEG and not lane.trace.fitted:
                half = page.px_per_unit(lane) * page.rules.slow_wave_uv / 2
                for y in (box.center().y() - half, box.center().y() + half):
                    painter.drawLine(QLineF(area.left(), y, area.right(), y))


def _hatch_invalid(painter: QPainter, page: Page) -> None:
    hatch = QBrush(QColor(page.theme.line), Qt.BrushStyle.FDiagPattern)
    rows = [(lane.derivation.label, box.adjusted(0, 1, 0, -1)) for lane, box in page.boxes.items()]
    for stretch in page.invalid:
        for label, row in rows:
            if label == stretch.label:
                painter.fillRect(page.between(stretch.start_s, stretch.stop_s, row), hatch)


def _draw_trace(painter: QPainter, recording: Recording, page: Page, lane: Lane, monitor: Monitor) -> None:
    times_s, values = outline(recording, lane, page.span, page.px_per_s * page.ratio, monitor)
    box = page.boxes[lane]
    y = box.center().y() - centred(lane, page.gains_of(lane), times_s, values) * page.px_per_unit(lane)
    top, bottom = _limits(page, lane)
    # A breath that is too large leaves its lane unseen: drawn with a flat top, it would pass for flow limitation.
    beyond_px = box.height() if lane.kind in BREATHING_KINDS else 0
    y = np.clip(y, top - beyond_px, bottom + beyond_px)
    x = MARGIN_PX + (times_s - page.span.start_s) * page.px_per_s
    # Muscle fills its columns, so it gains nothing from smoothing and would pay the most for it.
    is_solid = lane.kind in BURSTY_KINDS and lane.derivation.rate_hz > 2.1 * page.px_per_s * page.ratio
    if is_solid:
        x = np.repeat(x[::2], 2)[: len(x)]  # a column's two ends, in one column of pixels
    if beyond_px:
        painter.setClipRect(QRectF(0, top, page.width, bottom - top))
    draw_line(painter, x, y, colour_of(lane, page), smooth=not is_solid)
    painter.setClipping(False)


def _limits(page: Page, lane: Lane) -> tuple[float, float]:
    """On a short page slow waves may run into the next lanes, as on paper, and muscle a little. Nothing else may."""
    box, strip = page.boxes[lane], page.strips[lane]
    middle, top = box.center().y(), strip.bottom() + 1
    is_short_page = page.span.length_s < 2 * EPOCH_S
    if lane.kind in BRAIN_KINDS and is_short_page:
        reach = max(box.height(), _BRAIN_REACH_PX)
        # A slow wave with its top cut off could not be measured.
        top = 0 if strip == page.top_strip else top
    elif lane.kind in BURSTY_KINDS and is_short_page:
        reach = 0.65 * box.height()
    else:
        reach = box.height() / 2 - 1
    bottom = min(
        (other.top() for other in page.strips.values() if other.top() > strip.top()), default=page.wave_strip.top()
    )
    return max(middle - reach, top), min(middle + reach, bottom - 1)


@lru_cache(maxsize=4)
def _margin(page: Page) -> QImage:
    """It is the same for every page of a pane, and text is slow to draw."""
    image = blank_image(MARGIN_PX, page.height, page.ratio, page.theme.panel)
    with QPainter(image) as painter:
        _draw_margin(painter, page)
    return image


def _draw_margin(painter: QPainter, page: Page) -> None:
    theme = page.theme
    painter.fillRect(QRectF(MARGIN_PX - 1, 0, 1, page.height), QColor(theme.line))
    draw_text(painter, QRectF(8, 0, MARGIN_PX - 16, AXIS_PX), _page_length(page), theme.muted, font(10))
    for lane, box in page.boxes.items():
        scale = _scale(lane) if box.height() >= 28 else ""
        label = QRectF(4, box.center().y() - (14 if scale else 8), MARGIN_PX - 12, 16)
        draw_text(
            painter,
            label,
            lane.derivation.label,
            colour_of(lane, page),
            font(11 if box.height() >= 13 else 9, bold=True),
            RIGHT,
        )
        draw_text(painter, label.translated(0, 13), scale, theme.muted, font(10), RIGHT)


def _page_length(page: Page) -> str:
    seconds = page.span.length_s
    if seconds < 2 * EPOCH_S:
        return f"{seconds / (1 + 2 * CONTEXT_SHARE):.0f} s page"
    return f"{seconds / 60:.0f} min page" if seconds < 7200 else f"{seconds / 3600:.1f} h page"


def _scale(lane: Lane) -> str:
    trace, unit = lane.trace, lane.derivation.unit
    if not trace.fitted:
        return f"{lane.sensitivity:.3g} µV/mm"
    if lane.kind == Kind.SPO2:
        half = lane.fit.span * trace.sensitivity / 2
        return f"{lane.fit.middle - half:.0f} to {lane.fit.middle + half:.0f}%"
    if lane.kind in READOUT_KINDS:
        return "" if lane.kind == Kind.POSITION else unit
    if lane.kind in BRAIN_KINDS and unit != "uV":
        return "unit unknown"
    return "" if trace.sensitivity == 1 else f"× {1 / trace.sensitivity:.2g}"
