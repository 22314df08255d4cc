"""The hypnogram with the night's events and trends, on one clock axis."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sleepviewer.analysis.results import NightResults
from sleepviewer.core import EPOCH_S, HYPOPNEAS, EventType, Flags, Floats, Lights, Stage, Status
from sleepviewer.core.event_colours import EVENT_COLOURS
from sleepviewer.dsp.runs import runs
from sleepviewer.indices.co2 import RAISED_MMHG, co2_trends
from sleepviewer.indices.naps import period_noun
from sleepviewer.indices.positions import POSITION_ORDER
from sleepviewer.indices.sleep import CODES, UNSCORABLE
from sleepviewer.indices.timeline import Timeline
from sleepviewer.report.layout.document import ACCENT, INK, MUTED, PANEL, RULE, Block, Chart, Heading
from sleepviewer.report.layout.drawing import Drawing, Point, Scale
from sleepviewer.report.one_night.wording import day_or_night

_WIDTH, _LEFT, _RIGHT = 1000, 152, 984
_STAGE_ROW, _ROW, _GAP = 26, 18, 14
_UNDIVIDED_COLOUR = "#a9bfd6"
_STAGE_COLOURS = {Stage.W: "#e0a02b", Stage.R: "#c8473c", Stage.N1: "#79b8dd", Stage.N2: "#3a80bd", Stage.N3: "#1b3a6b"}
_EPAP_COLOUR, _IPAP_COLOUR = "#23866a", "#8a5aa8"
_CO2_TITLES = {"etco2": "EtCO2, mmHg", "tcco2": "TcCO2, mmHg"}
_EVENT_ROWS = (
    ("Obstructive apnea", {EventType.OBSTRUCTIVE_APNEA}),
    ("Central apnea", {EventType.CENTRAL_APNEA}),
    ("Mixed apnea", {EventType.MIXED_APNEA}),
    ("Apnea, no type", {EventType.APNEA}),
    ("Hypopnea", HYPOPNEAS),
    ("RERA", {EventType.RERA}),
    ("Desaturation", {EventType.DESATURATION}),
    ("Arousal", {EventType.AROUSAL}),
    ("Limb movement", {EventType.LIMB_MOVEMENT, EventType.PLMS}),
)


def night_chart(results: NightResults) -> Iterator[Block]:
    """Yield the chart under its heading; nothing for a night with nothing to draw."""
    chart = _NightChart(results.timeline, _shown_span(results.timeline)).draw()
    if chart:
        yield Heading(f"The {day_or_night(results.study).lower()}")
        yield chart


def nap_charts(results: NightResults) -> Iterator[Block]:
    """Yield each nap's hypnogram at full width, since on the axis of a day it is a sliver."""
    timeline = results.timeline
    if not results.study.type.has_naps or timeline.sleep.tst_min is None:
        return
    yield Heading(f"Each {period_noun(results.study.type).lower()}")
    naps_s = [(nap.off_s or 0, nap.on_s or 0) for nap in timeline.sleep.lights.periods]
    longest_s = max(on_s - off_s for off_s, on_s in naps_s)
    for number, (off_s, on_s) in enumerate(naps_s, 1):
        # A minute is as wide in every nap.
        chart = _NightChart(timeline, (off_s, off_s + longest_s))
        yield chart.draw_nap(f"{period_noun(timeline.study.type)} {number}", on_s)


class _Curve(NamedTuple):
    values: Floats | None  # one a second
    colour: str
    weight: float = 0.8


class _NightChart:
    """Each lane draws itself at `top`, and moves it down."""

    def __init__(self, timeline: Timeline, span_s: tuple[float, float]) -> None:
        self.timeline, self.scoring = timeline, timeline.scoring
        self.x = Scale(*span_s, _LEFT, _RIGHT)
        self.drawing = Drawing(_WIDTH)
        self.top = 24.0

    def draw(self) -> Chart | None:
        timeline, first = self.timeline, self.top
        self._hypnogram("Stage", _STAGE_ROW)
        self._reviewed()
        self._taken_off()
        self._events()
        self._trends("SpO2, %", [_Curve(timeline.spo2, ACCENT)], 100, (80, 100), guide=90)
        self._trends("Pulse, bpm", [_Curve(timeline.pulse, "#c8473c")], 56, (50, 80))
        for sensor, mmhg in co2_trends(timeline).items():
            self._trends(_CO2_TITLES[sensor], [_Curve(mmhg, _EPAP_COLOUR)], 56, (30, 65), guide=RAISED_MMHG)
        self._positions()
        self._pressures()
        self._trends("Leak", [_Curve(timeline.leak, MUTED, 1.2)], 36, (0, 10))
        if self.top == first:
            return None
        self._marks(self.top - _GAP)
        self._clock_axis()
        subject = "Hypnogram, events" if timeline.is_staged else "Events"
        return self.drawing.chart(self.top + 8, f"{subject} and trends of the recording")

    def draw_nap(self, title: str, lights_on_s: float) -> Chart:
        self.top = 0
        self._hypnogram(title, _ROW, lights_on_s)
        self._clock_axis()
        return self.drawing.chart(self.top + 8, f"Hypnogram of {title.lower()}")

    def _clock_axis(self) -> None:
        for time_s in self._ticks_s():
            self.drawing.label(self.x(time_s), self.top - 2, self.scoring.start.clock(time_s)[:5], "middle")

    def _hypnogram(self, title: str, row_height: int, until_s: float | None = None) -> None:
        codes = self.timeline.epoch_codes
        if not self.timeline.is_staged or not (codes <= UNSCORABLE).any():
            return
        codes = codes[Lights(None, until_s).span(len(codes))]
        top = self._lane(title, 5 * row_height)
        middles = {CODES[stage]: top + row_height * (row + 0.5) for row, stage in enumerate(_STAGE_COLOURS)}
        # Stage N is none of N1 to N3, and so spans their rows.
        middles[CODES[Stage.N]] = middles[CODES[Stage.N2]]
        undivided = self._spans(codes == CODES[Stage.N], EPOCH_S)
        self.drawing.bars(undivided, top + 2 * row_height, 3 * row_height, _UNDIVIDED_COLOUR, 0.9)
        self.drawing.bars(self._spans(codes == UNSCORABLE, EPOCH_S), top, 5 * row_height, "#c9ced4", 0.8)
        for epoch in np.flatnonzero((codes[1:] != codes[:-1]) & (np.maximum(codes[1:], codes[:-1]) < UNSCORABLE)):
            time_s = (int(epoch) + 1) * EPOCH_S
            if self.x.low < time_s < self.x.high:
                x = self.x(time_s)
                self.drawing.line([(x, middles[codes[epoch]]), (x, middles[codes[epoch + 1]])], "#9aa7b4", 0.6)
        for stage, colour in _STAGE_COLOURS.items():
            code = CODES[stage]
            self.drawing.label(_LEFT - 8, middles[code], stage, "end")
            self.drawing.bars(self._spans(codes == code, EPOCH_S), middles[code] - 4.5, 9, colour, 0.9)

    def _reviewed(self) -> None:
        if Status.SUGGESTED in self.scoring.statuses and self.timeline.is_staged:
            self.top -= _GAP - 3
            reviewed = np.array([status.by_person for status in self.scoring.statuses])
            self._row(self._lane("", _ROW), "Reviewed", self._spans(reviewed, EPOCH_S), MUTED)

    def _taken_off(self) -> None:
        if not self.timeline.is_staged:
            self._rows("", [("Time taken off", self._spans(~self.timeline.counted, 1), MUTED)])

    def _events(self) -> None:
        shown = [event for event in self.scoring.events if self.x.low <= event.end_s and event.onset_s <= self.x.high]
        rows = [
            (
                label,
                [(self.x(event.onset_s), self.x(event.end_s)) for event in shown if event.type in types],
                EVENT_COLOURS[min(types)].on_light,
            )
            for label, types in _EVENT_ROWS
            if self.timeline.is_staged or EventType.AROUSAL not in types
        ]
        self._rows("", rows)

    def _positions(self) -> None:
        positions = self.timeline.positions
        rows = [
            (str(position), self._spans(positions == code, 1), INK if position is EventType.SUPINE else "#8795a4")
            for code, position in enumerate(POSITION_ORDER)
        ]
        self._rows("Position", rows)

    def _pressures(self) -> None:
        top, length = self.top, self.timeline.length
        epap, higher = np.full((2, length), np.nan)
        for start_s, stop_s, setting, _ in self.timeline.pap_settings:
            if setting.level:
                epap[start_s:stop_s] = setting.level.epap_cmh2o
                higher[start_s:stop_s] = setting.level.ipap_cmh2o if setting.level.is_bilevel else np.nan
        ipap = higher if np.isfinite(higher).any() else None
        curves = [_Curve(epap, _EPAP_COLOUR, 1.8), _Curve(ipap, _IPAP_COLOUR, 1.8)]
        self._trends("PAP, cmH2O", curves, 48 if ipap is None else 72, (0, 10))
        if ipap is not None and self.top > top:
            self.drawing.label(0, top + 54, "IPAP", colour=_IPAP_COLOUR, strong=True)
            self.drawing.label(42, top + 54, "CPAP, EPAP", colour=_EPAP_COLOUR, strong=True)

    def _trends(
        self, title: str, curves: Sequence[_Curve], height: int, least_range: Point, guide: float | None = None
    ) -> None:
        """Draw curves in one lane, on one scale."""
        first = max(int(self.x.low), 0)
        shown = [(curve.values[first : int(self.x.high)], curve) for curve in curves if curve.values is not None]
        every = np.concatenate([np.empty(0), *(values for values, _ in shown)])
        if not np.isfinite(every).any():
            return
        low = min(least_range[0], 10 * math.floor(np.nanmin(every) / 10))
        high = max(least_range[1], 5 * math.ceil(np.nanmax(every) / 5))
        top = self._lane(title, height)
        y = Scale(low, high, top + height, top)
        for value in (low, high) if guide is None else (low, guide, high):
            self.drawing.label(_LEFT - 8, min(max(y(value), top + 5), top + height - 5), f"{value:g}", "end")
        if guide:
            self.drawing.line([(_LEFT, y(guide)), (_RIGHT, y(guide))], MUTED, 0.6, dashed=True)
        for values, curve in shown:
            self._curve(values, first, y, curve.colour, curve.weight)

    def _curve(self, shown: Floats, first: int, y: Scale, colour: str, weight: float) -> None:
        """Draw the lowest and highest value of each column, so that no nadir is lost."""
        starts = np.arange(0, len(shown), math.ceil(len(shown) / 1200))
        lows, highs = np.fmin.reduceat(shown, starts), np.fmax.reduceat(shown, starts)
        for start, stop in runs(np.isfinite(lows)):
            columns = zip((starts[start:stop] + first).tolist(), highs[start:stop], lows[start:stop], strict=True)
            points = [(self.x(second), y(value)) for second, *ends in columns for value in ends]
            self.drawing.line(points, colour, weight)

    def _marks(self, bottom: float) -> None:
        lights, treatment_s = self.scoring.lights, self.timeline.split_s
        periods = self.timeline.sleep.lights.periods
        if len(periods) == 1:
            self._mark(lights.off_s, "Lights off", "start", bottom)
            self._mark(lights.on_s, "Lights on", "end", bottom)
        else:
            noun = period_noun(self.timeline.study.type)
            for number, period in enumerate(periods, 1):
                self._mark(period.off_s, "", "start", bottom)
                self._mark(period.on_s, "", "end", bottom)
                middle_s = ((period.off_s or 0) + (period.on_s or 0)) / 2
                self.drawing.label(self.x(middle_s), 8, f"{noun} {number}", "middle", INK)
        self._mark(treatment_s, "Treatment", "middle", bottom)

    def _mark(self, time_s: float | None, name: str, anchor: str, bottom: float) -> None:
        if time_s is not None:
            self.drawing.line([(self.x(time_s), 18), (self.x(time_s), bottom)], INK, 0.9, dashed=True)
            self.drawing.label(self.x(time_s), 8, name, anchor, INK)

    def _rows(self, title: str, rows: list[tuple[str, list[Point], str]]) -> None:
        """Rows with nothing in them are left out."""
        rows = [(label, spans, colour) for label, spans, colour in rows if spans]
        if rows:
            top = self._lane(title, _ROW * len(rows))
            for index, row in enumerate(rows):
                self._row(top + index * _ROW, *row)

    def _row(self, top: float, label: str, spans: list[Point], colour: str) -> None:
        self.drawing.label(_LEFT - 8, top + _ROW / 2, label, "end")
        self.drawing.bars(spans, top + 3, _ROW - 6, colour, 0.9)

    def _lane(self, title: str, height: float) -> float:
        top = self.top
        self.top += height + _GAP
        self.drawing.bars([(_LEFT, _RIGHT)], top, height, PANEL)
        self.drawing.bars([(self.x(time_s), 0) for time_s in self._ticks_s()], top, height, RULE, 0.8)
        self.drawing.label(0, top + height / 2, title, colour=INK, strong=True)
        return top

    def _spans(self, flags: Flags, step_s: float) -> list[Point]:
        spans = [(self.x(start * step_s), self.x(stop * step_s)) for start, stop in runs(flags).tolist()]
        return [(left, right) for left, right in spans if right > left]

    def _ticks_s(self) -> Iterator[float]:
        length_s, clock_s = self.x.high - self.x.low, self.scoring.start.time_of_day_s
        steps_s = (60 * minutes for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720))
        step_s = next((step for step in steps_s if length_s / step <= 13), 86_400)
        for index in range(
            math.ceil((self.x.low + clock_s) / step_s), math.floor((self.x.high + clock_s) / step_s) + 1
        ):
            yield index * step_s - clock_s


def _shown_span(timeline: Timeline) -> tuple[float, float]:
    """The recording time, and up to half an hour on each side of it."""
    sleep, length_s = timeline.sleep, len(timeline.codes)
    if not sleep.trt_min:
        return 0, max(length_s, 60, *(event.end_s for event in timeline.scoring.events))
    return min(sleep.start_s, max(sleep.start_s - 1800, 0)), max(sleep.stop_s, min(sleep.stop_s + 1800, length_s))
