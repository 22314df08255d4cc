"""The picture of one tile's traces. It is the same whatever is decided."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from sleepviewer.core import Floats, Kind, Recording
from sleepviewer.dsp.envelopes import envelope
from sleepviewer.gui.painting import RIGHT, blank_image, draw_line, draw_text
from sleepviewer.gui.theme import Theme, font
from sleepviewer.lanes.lane import BRAIN_KINDS, BURSTY_KINDS, PX_PER_MM, Lane, read_trace
from sleepviewer.sensors.oximetry import VALID_SPO2_PCT
from sleepviewer.viewing.spans import Span

_HEIGHTS = {Kind.EFFORT_THORAX: 0.7, Kind.EFFORT_ABDOMEN: 0.7, Kind.EFFORT_SUM: 0.7, Kind.EMG_CHIN: 0.7}
_BRAIN_SCALE, _MUSCLE_SCALE = 0.6, 0.3  # of the size on a page
_MOST_MAGNIFIED = 20  # beyond that, a dead sensor's noise would pass for breathing
_LEAST_SPO2_SPAN_PCT = 8
_SPO2_SCALE_PX = 21


class TileTraces(NamedTuple):
    """All that the picture depends on."""

    span: Span
    lanes: tuple[Lane, ...]
    width: int
    height: int
    ratio: float
    theme: Theme

    def x(self, time_s: float) -> float:
        return (time_s - self.span.start_s) / self.span.length_s * self.width

    @property
    def boxes(self) -> dict[Lane, QRectF]:
        shares = [_HEIGHTS.get(lane.kind, 1) for lane in self.lanes]
        boxes, top = {}, 0.0
        for lane, share in zip(self.lanes, shares, strict=True):
            boxes[lane] = QRectF(0, top, self.width, self.height * share / sum(shares))
            top = boxes[lane].bottom()
        return boxes


def draw_traces(recording: Recording, tile: TileTraces) -> QImage | None:
    """Return the picture, or `None` where there is no signal to judge by."""
    image = blank_image(tile.width, tile.height, tile.ratio, tile.theme.paper)
    image.convertTo(QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)  # the event's tint lies under the traces
    has_signal = False
    with QPainter(image) as painter:
        for lane, box in tile.boxes.items():
            samples = read_trace(recording, lane.trace, lane.derivation, *tile.span)
            if lane.kind == Kind.SPO2:
                samples = np.where((samples >= VALID_SPO2_PCT[0]) & (samples <= VALID_SPO2_PCT[1]), samples, np.nan)
            if np.isfinite(samples).any():
                has_signal = True
                draw = _draw_spo2 if lane.kind == Kind.SPO2 else _draw_wave
                draw(painter, tile, lane, box, samples)
    return image if has_signal else None


def _draw_wave(painter: QPainter, tile: TileTraces, lane: Lane, box: QRectF, samples: Floats) -> None:
    if not lane.trace.fitted:
        scale = _MUSCLE_SCALE if lane.kind in BURSTY_KINDS else _BRAIN_SCALE
        middle, px_per_unit = 0.0, scale * PX_PER_MM / lane.trace.sensitivity
    elif lane.kind in BRAIN_KINDS | BURSTY_KINDS:
        middle, px_per_unit = lane.fit.middle, box.height() / lane.fit.span / lane.trace.sensitivity
    else:
        # Breaths are judged against those around them, and a sensor's gain changes in the night.
        low, high = np.nanpercentile(samples, (2, 98))
        middle, px_per_unit = (low + high) / 2, 0.8 * box.height() / max(high - low, lane.fit.span / _MOST_MAGNIFIED)
    places, values = envelope(samples, round(tile.width * tile.ratio))
    reach = box.height() * (0.75 if lane.kind in BRAIN_KINDS else 0.44 if lane.kind in BURSTY_KINDS else 0.5)
    rise = np.clip((values - middle) * px_per_unit * (-1 if lane.trace.inverted else 1), -reach, reach)
    x, colour = places / len(samples) * tile.width, tile.theme.of_kind(lane.kind)
    if lane.kind in BURSTY_KINDS and len(values) < len(samples):
        x = np.repeat(x[::2], 2)[: len(x)]  # a column's two ends, in one column of pixels
    draw_line(painter, x, box.center().y() - rise, colour, smooth=lane.kind not in BURSTY_KINDS)


def _draw_spo2(painter: QPainter, tile: TileTraces, lane: Lane, box: QRectF, samples: Floats) -> None:
    """Draw the readings, after the two ends of their scale."""
    highest, colour = float(np.nanmax(samples)), tile.theme.of_kind(lane.kind)
    span_pct = max(highest - float(np.nanmin(samples)), _LEAST_SPO2_SPAN_PCT)
    x = np.linspace(0, tile.width, len(samples))
    y = box.top() + 5 + (highest - samples) / span_pct * (box.height() - 10)
    draw_line(painter, x, np.where(x > _SPO2_SCALE_PX, y, np.nan), colour)
    for value, top in ((highest, box.top()), (highest - span_pct, box.bottom() - 11)):
        draw_text(painter, QRectF(0, top, _SPO2_SCALE_PX - 2, 10), f"{value:.0f}", colour, font(9), RIGHT)
