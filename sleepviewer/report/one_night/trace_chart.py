"""The panes of a page of traces, each under its clock times, stages and events."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from sleepviewer.core import EPOCH_S, NIGHT_NOTES, Event, Floats, Kind, Recording, Status
from sleepviewer.core.chosen_pages import ChosenPane
from sleepviewer.core.event_colours import EVENT_COLOURS
from sleepviewer.dsp.runs import runs
from sleepviewer.dsp.seconds import fitted
from sleepviewer.indices.positions import POSITION_ORDER, UNKNOWN_POSITION
from sleepviewer.indices.timeline import Timeline
from sleepviewer.lanes.gains import GainStep
from sleepviewer.lanes.lane import BRAIN_KINDS, BREATHING_KINDS, READOUT_KINDS, Lane
from sleepviewer.lanes.outline import centred, outline, readings
from sleepviewer.lanes.ticks import tick_step_s, ticks_s
from sleepviewer.report.layout.document import ACCENT, INK, MUTED, PANEL, RULE, Chart
from sleepviewer.report.layout.drawing import Drawing, Scale
from sleepviewer.report.one_night.wording import starred

_WIDTH, _LEFT, _RIGHT = 1000, 140, 936
_ROW, _LANE, _MOST_LANES_HEIGHT, _GAP = 16, 46, 800, 14
_SHARE_OF_SCREEN = 0.75  # the page is about that much narrower, and waves keep their shape
_HEADROOM = 8
_COLUMNS = 1400
_MOST_EVENT_ROWS = 10
_LONGEST_LABEL = 20
_TWO_LINES = 26  # the least height of a lane that has room for its filters


Lanes = Sequence[tuple[Lane, list[GainStep]]]


def trace_chart(recording: Recording, timeline: Timeline, panes: Sequence[tuple[ChosenPane, Lanes]]) -> Chart:
    """Return the panes as one picture, so that no page break parts them."""
    drawing, top = Drawing(_WIDTH), 4.0
    unit = min(_LANE, _MOST_LANES_HEIGHT / sum(lane.height for _, lanes in panes for lane, _ in lanes))
    for pane, lanes in panes:
        shorter = [other for other, _ in panes if other.length_s < pane.length_s]
        marks_s = [time_s for other in shorter for time_s in (other.start_s, other.stop_s)]
        top = _PaneChart(drawing, top, recording, timeline, pane).draw(lanes, unit, marks_s) + _GAP
    return drawing.chart(top - _GAP + 4, "A page of traces")


class _PaneChart:
    """Each row draws itself at `top`, and moves it down."""

    def __init__(
        self, drawing: Drawing, top: float, recording: Recording, timeline: Timeline, pane: ChosenPane
    ) -> None:
        self.drawing, self.top, self.recording, self.timeline = drawing, top, recording, timeline
        self.span_s, self.s_per_px = (pane.start_s, pane.stop_s), pane.length_s / (_RIGHT - _LEFT)
        self.x = Scale(*self.span_s, _LEFT, _RIGHT)
        self.events = [
            event
            for event in timeline.scoring.events
            if event.type not in NIGHT_NOTES and pane.start_s <= event.end_s and event.onset_s < pane.stop_s
        ]

    def draw(self, lanes: Lanes, unit: float, marks_s: Sequence[float]) -> float:
        """Draw the lanes, of which a usual one is `unit` high, and return where they end."""
        self._clock()
        self._stages()
        self._event_rows()
        first = self.top
        bottom = first + unit * sum(lane.height for lane, _ in lanes) + 2 * _HEADROOM
        self._tints(lanes, unit)
        self._grid(bottom, marks_s)
        self.top += _HEADROOM
        for lane, steps in lanes:
            self._lane(lane, steps, unit * lane.height, (first, bottom))
            self.top += unit * lane.height
        return bottom

    def _ticks_s(self, least_px: float) -> list[float]:
        start_s, stop_s = max(self.span_s[0], 0), min(self.span_s[1], self.recording.duration_s)
        return ticks_s(start_s, stop_s, tick_step_s(self.s_per_px, least_px))

    def _clock(self) -> None:
        for time_s in self._ticks_s(90):
            self.drawing.label(self.x(time_s), self.top + 6, self.timeline.scoring.start.clock(time_s), "middle")
        self.top += _ROW + 2

    def _grid(self, bottom: float, marks_s: Sequence[float]) -> None:
        height = bottom - self.top
        self.drawing.bars([(self.x(time_s), 0) for time_s in self._ticks_s(20)], self.top, height, "#e6ebf0", 0.8)
        self.drawing.bars([(self.x(time_s), 0) for time_s in self._ticks_s(90)], self.top, height, RULE, 1.1)
        self.drawing.line([(_LEFT, bottom), (_RIGHT, bottom)], RULE)
        for time_s in marks_s:
            self.drawing.line([(self.x(time_s), self.top), (self.x(time_s), bottom)], MUTED, 0.9, dashed=True)

    def _tints(self, lanes: Lanes, unit: float) -> None:
        top = self.top + _HEADROOM
        for lane, _ in lanes:
            for event in self.events:
                if event.channel == lane.derivation.label:
                    span = (self.x(event.onset_s), self.x(event.end_s))
                    self.drawing.bars([span], top, unit * lane.height, _pale(_colour(event)))
            top += unit * lane.height

    def _stages(self) -> None:
        scoring = self.timeline.scoring
        if not self.timeline.is_staged:
            return
        first, stop = max(int(self.span_s[0] // EPOCH_S), 0), math.ceil(self.span_s[1] / EPOCH_S)
        names = [
            starred(stage or "not scored", status is Status.SUGGESTED)
            for stage, status in zip(scoring.stages[first:stop], scoring.statuses[first:stop], strict=True)
        ]
        self._row_title("Stage")
        self._stretches(names, first * EPOCH_S, EPOCH_S, self.top)
        self.top += _ROW + 2

    def _stretches(self, names: Sequence[str], start_s: float, step_s: float, top: float) -> None:
        """Name each run of equal names, where there is room."""
        for name, run in groupby(names):
            stop_s = start_s + step_s * len(list(run))
            left, right = self.x(start_s), self.x(stop_s)
            if name:
                self.drawing.bars([(left + 0.8, right - 0.8)], top, _ROW, PANEL, 0.4)
            if right - left > 8 * len(name):
                self.drawing.label((left + right) / 2, top + _ROW / 2, name, "middle", INK, strong=True)
            start_s = stop_s

    def _event_rows(self) -> None:
        for name in list(dict.fromkeys(event.type_name for event in self.events))[:_MOST_EVENT_ROWS]:
            events = [event for event in self.events if event.type_name == name]
            self._row_title(starred(_shortened(name), any(event.status is Status.SUGGESTED for event in events)))
            spans = [(self.x(event.onset_s), self.x(event.end_s)) for event in events]
            self.drawing.bars(spans, self.top + 4, _ROW - 8, _colour(events[0]), 1.5)
            self.top += _ROW

    def _row_title(self, words: str) -> None:
        self.drawing.label(_LEFT - 8, self.top + _ROW / 2, words, "end")

    def _lane(self, lane: Lane, steps: list[GainStep], height: float, limits: tuple[float, float]) -> None:
        middle, note = self.top + height / 2, _filters(lane) if height >= _TWO_LINES else ""
        title = _shortened(lane.derivation.label)
        self.drawing.label(_LEFT - 8, middle - 6 if note else middle, title, "end", INK, strong=True)
        self.drawing.label(_LEFT - 8, middle + 7, note, "end", small=True)
        if lane.kind is Kind.POSITION:
            self._positions(middle)
        elif lane.kind in READOUT_KINDS:
            self._readout(lane, height)
        else:
            self._trace(lane, steps, height, limits)

    def _trace(self, lane: Lane, steps: list[GainStep], height: float, limits: tuple[float, float]) -> None:
        middle = self.top + height / 2
        px_per_unit = lane.px_per_unit(height) * (1 if lane.trace.fitted else _SHARE_OF_SCREEN)
        times_s, values = outline(self.recording, lane, self.span_s, _COLUMNS / (self.span_s[1] - self.span_s[0]))
        y = middle - centred(lane, steps, times_s, values) * px_per_unit
        # Slow waves and large breaths may run into the next lanes: cut flat, they would mislead.
        runs_over = lane.kind in BRAIN_KINDS | BREATHING_KINDS
        reach = 1.5 * height if runs_over else 0.6 * height
        top, bottom = max(middle - reach, limits[0]), min(middle + reach, limits[1])
        y = np.where((y < top) | (y > bottom), np.nan, y) if lane.kind in BREATHING_KINDS else np.clip(y, top, bottom)
        self._curve(times_s, y, _trace_colour(lane), 0.7)
        for step in steps[1:]:
            x = self.x(step.start_s)
            self.drawing.line([(x, self.top), (x, self.top + height)], INK, 1, dashed=True)
            self.drawing.label(x + 3, self.top + 4, "gain changes", small=True)
        if lane.derivation.unit in ("uV", "mmHg", "kPa") and not steps:
            self._scale_bar(lane.derivation.unit.replace("uV", "µV"), abs(px_per_unit), middle, height)

    def _scale_bar(self, unit: str, px_per_unit: float, middle: float, height: float) -> None:
        most = 0.85 * height / px_per_unit
        power = 10 ** math.floor(math.log10(most))
        size = max(factor * power for factor in (1, 2, 5) if factor * power <= most or factor == 1)
        half = size * px_per_unit / 2
        self.drawing.line([(_RIGHT + 5, middle - half), (_RIGHT + 5, middle + half)], INK, 1.4)
        self.drawing.label(_RIGHT + 9, middle, f"{size:g} {unit}", small=True)

    def _readout(self, lane: Lane, height: float) -> None:
        first_s = max(math.floor(self.span_s[0]), 0)
        values = readings(self.recording, lane, first_s, math.ceil(self.span_s[1]))
        is_valid = self.timeline.valid_oximetry
        if lane.kind is Kind.SPO2 and is_valid is not None:
            values = np.where(fitted(is_valid[first_s:], len(values), False), values, np.nan)
        middle, px_per_unit = self.top + height / 2, lane.px_per_unit(height)
        y = np.clip(middle - (values - lane.fit.middle) * px_per_unit, self.top, self.top + height)
        self._curve(first_s + np.arange(len(values)) + 0.5, y, _trace_colour(lane), 1.2)
        seconds = [int(time_s) - first_s for time_s in self._ticks_s(50)]
        if lane.kind is Kind.SPO2 and np.isfinite(values).any():
            lowest = int(np.nanargmin(values))
            seconds = [lowest, *(second for second in seconds if abs(second - lowest) > 24 * self.s_per_px)]
        decimals = 1 if lane.kind is Kind.PAP_PRESSURE else 0
        for second in seconds:
            if second < len(values) and np.isfinite(values[second]):
                x = min(max(self.x(first_s + second + 0.5), _LEFT + 8), _RIGHT - 8)
                beside = y[second] + (-9 if y[second] > middle else 8)
                self.drawing.label(x, beside, f"{values[second]:.{decimals}f}", "middle", INK, small=True)
        self.drawing.label(_RIGHT + 9, middle, "%" if lane.kind is Kind.SPO2 else lane.derivation.unit, small=True)

    def _positions(self, middle: float) -> None:
        first_s = max(math.floor(self.span_s[0]), 0)
        codes = self.timeline.positions[first_s : math.ceil(self.span_s[1])].tolist()
        names = ["not known" if code == UNKNOWN_POSITION else str(POSITION_ORDER[code]) for code in codes]
        self._stretches(names, first_s, 1, middle - _ROW / 2)

    def _curve(self, times_s: Floats, y: Floats, colour: str, weight: float) -> None:
        for start, stop in runs(np.isfinite(y)).tolist():
            points = zip(times_s[start:stop].tolist(), y[start:stop].tolist(), strict=True)
            self.drawing.line([(self.x(time_s), height) for time_s, height in points], colour, weight)


def _filters(lane: Lane) -> str:
    trace = lane.trace
    if lane.kind in READOUT_KINDS:
        return ""
    band = f"{trace.low_hz or 0:g}–{trace.high_hz:g} Hz" if trace.high_hz else ""
    if trace.low_hz and not trace.high_hz:
        band = f"from {trace.low_hz:g} Hz"
    words = ", ".join(filter(None, (band, f"notch {trace.notch_hz:g}" if trace.notch_hz else "")))
    return f"{words or 'unfiltered'} ↑−" if lane.px_per_unit(1) < 0 else words or "unfiltered"


def _trace_colour(lane: Lane) -> str:
    """A colour that was chosen for a dark screen could vanish on paper."""
    return ACCENT if lane.kind in BREATHING_KINDS | {Kind.EOG, Kind.SPO2} else INK


def _colour(event: Event) -> str:
    return EVENT_COLOURS[event.type].on_light if event.type in EVENT_COLOURS else MUTED


def _pale(colour: str) -> str:
    """It is opaque, since Qt fills the lines that follow a translucent shape, and the PDF grows threefold."""
    return "#" + bytes(255 - (255 - part) // 7 for part in bytes.fromhex(colour[1:])).hex()


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
