"""The geometry of one page of one pane."""

from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import QRectF

from sleepviewer.core import FLOW_KINDS, Kind, Rules
from sleepviewer.core.waves import Waves
from sleepviewer.gui.painting import MARGIN_PX
from sleepviewer.gui.theme import Theme
from sleepviewer.lanes.gains import GainStep
from sleepviewer.lanes.lane import BRAIN_KINDS, Lane
from sleepviewer.viewing.findings import InvalidStretch
from sleepviewer.viewing.spans import Span

AXIS_PX = 24
STRIP_PX = 14
READOUT_PAD_S = 30  # a nadir is told by what lies around it, also beyond the page
_LABELLED_KINDS = FLOW_KINDS | {Kind.FLOW_RIP, Kind.SPO2, Kind.EMG_LEG}
_LEAST_LABELLED_PX = 44


@dataclass(frozen=True)
class Page:
    """All that the picture of a page depends on, so that an equal page need not be drawn again."""

    span: Span
    lanes: tuple[Lane, ...]
    width: int
    height: int
    ratio: float
    theme: Theme
    rules: Rules
    slow_waves_in: int | None  # the epoch whose slow waves are marked
    invalid: tuple[InvalidStretch, ...] = ()  # on the page, or within READOUT_PAD_S of it
    gains: tuple[tuple[GainStep, ...], ...] = ()  # for each lane; empty where it has one scale all night
    waves: Waves | None = None
    marks_waves: bool = False  # other than the slow ones

    @cached_property
    def px_per_s(self) -> float:
        return max(self.width - MARGIN_PX, 1) / self.span.length_s

    @property
    def area(self) -> QRectF:
        """Where the traces are."""
        return QRectF(MARGIN_PX, AXIS_PX, self.width - MARGIN_PX, self.height - AXIS_PX)

    def x(self, time_s: float) -> float:
        return MARGIN_PX + (time_s - self.span.start_s) * self.px_per_s

    def time_at(self, x: float) -> float:
        return self.span.start_s + (x - MARGIN_PX) / self.px_per_s

    def between(self, start_s: float, stop_s: float, rows: QRectF) -> QRectF:
        """Return the part of `rows` between two times."""
        left, right = max(self.x(start_s), MARGIN_PX - 2), min(self.x(stop_s), self.width + 2)
        return QRectF(left, rows.top(), max(right - left, 0), rows.height())

    @property
    def top_strip(self) -> QRectF:
        """Where the labels stand that have no strip nearer to their lane."""
        return QRectF(MARGIN_PX, AXIS_PX, self.width - MARGIN_PX, STRIP_PX)

    @property
    def wave_strip(self) -> QRectF:
        """Where the names of the marked waves stand, below all traces. It has no height while none are marked."""
        height = STRIP_PX if self.marks_waves and any(lane.kind in BRAIN_KINDS for lane in self.lanes) else 0
        return QRectF(MARGIN_PX, self.height - height, self.width - MARGIN_PX, height)

    @cached_property
    def _lanes_with_strips(self) -> frozenset[Lane]:
        """Those below the first that events are scored on, where they can spare the room."""
        unit = (self.area.height() - STRIP_PX) / (sum(lane.height for lane in self.lanes) or 1)
        scored_on = (lane for lane in self.lanes[1:] if lane.kind in _LABELLED_KINDS)
        return frozenset(lane for lane in scored_on if lane.height * unit >= _LEAST_LABELLED_PX)

    @cached_property
    def boxes(self) -> dict[Lane, QRectF]:
        """The room of each lane's trace."""
        # The top trace has no neighbour whose room its slow waves could borrow.
        headroom = max(self.height / 20 - STRIP_PX, 4) if self.lanes and self.lanes[0].kind in BRAIN_KINDS else 0
        area = self.area.adjusted(0, STRIP_PX + headroom, 0, -2 - self.wave_strip.height())
        room = area.height() - STRIP_PX * len(self._lanes_with_strips)
        unit = room / (sum(lane.height for lane in self.lanes) or 1)
        boxes, top = {}, area.top()
        for lane in self.lanes:
            if lane in self._lanes_with_strips:
                top += STRIP_PX
            boxes[lane] = QRectF(area.left(), top, area.width(), lane.height * unit)
            top += lane.height * unit
        return boxes

    @cached_property
    def strips(self) -> dict[Lane, QRectF]:
        """Where the labels of each lane's events stand: in the nearest strip above it."""
        strips, strip = {}, self.top_strip
        for lane, box in self.boxes.items():
            if lane in self._lanes_with_strips:
                strip = QRectF(box.left(), int(box.top()) - STRIP_PX, box.width(), STRIP_PX)
            strips[lane] = strip
        return strips

    def label_room(self, lane: Lane | None, left: float, width: float) -> QRectF:
        """Return a stretch of a lane's strip, or of the top one."""
        if lane and lane.kind == Kind.POSITION:  # it has no trace to cover
            return QRectF(left, self.boxes[lane].center().y() - STRIP_PX / 2, width, STRIP_PX - 1)
        strip = self.strips[lane] if lane else self.top_strip
        return QRectF(left, strip.top() + 1, width, STRIP_PX - 1)

    def gains_of(self, lane: Lane) -> tuple[GainStep, ...]:
        return self.gains[self.lanes.index(lane)] if self.gains and lane.trace.fitted else ()

    def lane_labelled(self, label: str) -> Lane | None:
        """Return the lane that shows a derivation, if any does."""
        return next((lane for lane in self.lanes if lane.derivation.label == label), None)

    def lane_at(self, y: float) -> Lane | None:
        """Return the lane at a height. A strip belongs to the lane under it."""
        return next((lane for lane, box in self.boxes.items() if AXIS_PX <= y < box.bottom()), None)

    def px_per_unit(self, lane: Lane) -> float:
        """Positive where a rise of the signal goes up."""
        return lane.px_per_unit(self.boxes[lane].height())
