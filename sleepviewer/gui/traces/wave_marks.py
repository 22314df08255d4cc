"""Spindles, eye movements and the like, each as a named line under the trace that it was measured on."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from sleepviewer.core import EPOCH_S
from sleepviewer.core.waves import WaveKind, WaveTrack
from sleepviewer.gui.painting import MARGIN_PX, draw_text, text_width
from sleepviewer.gui.theme import font
from sleepviewer.gui.traces.page import Page
from sleepviewer.lanes.lane import Lane

# The name tells the kind; the hue only helps. Short waves come first, since their names cannot move far.
_HUES = {
    WaveKind.SPINDLE: "green",
    WaveKind.K_COMPLEX: "purple",
    WaveKind.RAPID_EYE_MOVEMENT: "red",
    WaveKind.ALPHA: "amber",
    WaveKind.SLOW_EYE_MOVEMENT: "brown",
    WaveKind.LOW_CHIN_TONE: "grey",
}
_LINE_PX, _NAME_PX, _GAP_PX, _TEXT_PX = 3, 13, 6, 11
_ROW_PX = _LINE_PX + _NAME_PX + 1
_TALL_PX = 250  # a lane with room for three rows of lines and names
_FARTHEST_PX = 62  # below a trace's middle: clear of a K-complex, yet plainly its own in a tall lane
_LINE_ALPHA = 200


class WaveMark(NamedTuple):
    kind: WaveKind
    lane: Lane
    line: QRectF  # without width where a kind was not measured
    name: str  # empty where there is no room for it
    name_box: QRectF


def draw_wave_marks(painter: QPainter, page: Page) -> None:
    """Draw before the traces, so that no mark covers a signal."""
    for mark in wave_marks(page):
        hue = _HUES[mark.kind] if mark.line.width() else "grey"
        painter.fillRect(mark.line, page.theme.hue(hue, _LINE_ALPHA))
        draw_text(painter, mark.name_box, mark.name, page.theme.hue(hue), font(_TEXT_PX))


def wave_marks(page: Page) -> list[WaveMark]:
    """Return a page's marks. Kinds that share a lane get a row each."""
    if not page.waves or not page.marks_waves:
        return []
    marks: list[WaveMark] = []
    rows: Counter[str] = Counter()
    for kind in _HUES:
        track = page.waves.tracks.get(kind)
        for channel in (track.channel, *track.backups) if track else ():
            lane = page.lane_labelled(channel)
            if track and lane:
                marks += _unnamed_marks(page, kind, track, lane, _row_y(page, lane, rows[channel]))
                rows[channel] += 1
    for at, mark in enumerate(marks):
        marks[at] = _named(mark, marks, page)
    return marks


def _row_y(page: Page, lane: Lane, row: int) -> float:
    box = page.boxes[lane]
    if box.height() >= _TALL_PX:
        return round(box.center().y() + _FARTHEST_PX + row * _ROW_PX)
    return round(min(box.center().y() + _FARTHEST_PX, box.bottom() - _LINE_PX) - row * (_LINE_PX + 1))


def _unnamed_marks(page: Page, kind: WaveKind, track: WaveTrack, lane: Lane, y: float) -> Iterator[WaveMark]:
    channel, last_epoch = lane.derivation.label, len(track.measured) - 1
    row = QRectF(0, y, 0, _LINE_PX)
    for start_s, stop_s in track.within(*page.span).tolist():
        if track.channel_at(min(int((start_s + stop_s) / 2 // EPOCH_S), last_epoch)) == channel:
            yield WaveMark(kind, lane, page.between(start_s, stop_s, row), "", QRectF())
    whole = range(max(math.ceil(page.span.start_s / EPOCH_S), 0), min(int(page.span.stop_s // EPOCH_S), last_epoch + 1))
    for epoch in whole if channel == track.channel else ():
        if not track.measured[epoch]:
            yield WaveMark(kind, lane, page.between(epoch * EPOCH_S, epoch * EPOCH_S, row), "", QRectF())


def _named(mark: WaveMark, marks: list[WaveMark], page: Page) -> WaveMark:
    """Name a mark under its line in a tall lane, and else in the strip below the traces, wherever there is room."""
    line = mark.line
    name = mark.kind.value if line.width() else f"{mark.kind.measure}: not measured"
    width = text_width(name, font(_TEXT_PX)) + 1
    is_tall = page.boxes[mark.lane].height() >= _TALL_PX
    top = line.bottom() if is_tall else page.wave_strip.top() + 1
    first = min(max(line.left(), MARGIN_PX + _GAP_PX), page.width - width)
    taken = [other.name_box.adjusted(-_GAP_PX, 0, _GAP_PX, 0) for other in marks if other.name]
    # A neighbour of the same kind has named it already; one of another kind pushes it along.
    is_crowded_by_own = any(
        other.kind is mark.kind and other.name and first < other.name_box.right() + width / 2 for other in marks
    )
    last = max(line.right(), first + width) if line.width() else first + page.px_per_s * EPOCH_S - width
    for left in () if is_crowded_by_own else range(int(first), int(min(last, page.width - width)) + 1, _GAP_PX):
        box = QRectF(left, top, width, _NAME_PX)
        if not any(map(box.intersects, taken)):
            return mark._replace(name=name, name_box=box)
    return mark
