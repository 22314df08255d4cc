"""Just enough SVG for the reports' charts, in the subset that both browsers and Qt draw."""

import math
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from sleepviewer.report.layout.document import FONT_FAMILY, MUTED, Chart

Point = tuple[float, float]


class Scale(NamedTuple):
    """Maps the values from `low` to `high` onto the places from `start` to `stop`."""

    low: float
    high: float
    start: float
    stop: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return self.start + min(max(share, 0), 1) * (self.stop - self.start)

    def ticks(self, most: int = 4) -> list[float]:
        """Return round values that lie within it."""
        least = (self.high - self.low) / most
        power = 10 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
        return [index * step for index in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]


class Drawing:
    def __init__(self, width: float) -> None:
        self._width = width
        self._shapes: list[str] = []

    def line(self, points: Iterable[Point], colour: str, weight: float = 1, dashed: bool = False) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        dashes = ' stroke-dasharray="5,4"' if dashed else ""
        stroke = f'stroke="{colour}" stroke-width="{weight}" stroke-linejoin="round"{dashes}'
        self._shapes.append(f'<polyline points="{path}" fill="none" {stroke}/>')

    def bars(self, spans: Iterable[Point], top: float, height: float, colour: str, least_width: float = 0) -> None:
        """Draw a bar from left to right for each span. Those that touch become one: Qt cuts a long path short."""
        bars: list[list[float]] = []
        for left, right in sorted(spans):
            right = max(right, left + least_width)
            if bars and left <= bars[-1][1]:
                bars[-1][1] = max(bars[-1][1], right)
            else:
                bars.append([left, right])
        path = "".join(f"M{left:.1f} {top:.1f}h{right - left:.1f}v{height:.1f}H{left:.1f}z" for left, right in bars)
        if path:
            self._shapes.append(f'<path d="{path}" fill="{colour}" fill-rule="nonzero"/>')

    def dot(self, x: float, y: float, colour: str) -> None:
        self._shapes.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.2" fill="{colour}" fill-opacity="0.55"/>')

    def label(
        self,
        x: float,
        y: float,
        words: str,
        anchor: str = "start",
        colour: str = MUTED,
        strong: bool = False,
        small: bool = False,
    ) -> None:
        """Write words centred on the height `y`."""
        words = escape("".join(filter(str.isprintable, words)))
        style = f'text-anchor="{anchor}" fill="{colour}" font-weight="{600 if strong else 400}"'
        style += ' font-size="11"' if small else ""
        self._shapes.append(f'<text x="{x:.1f}" y="{y + 4.6:.1f}" {style}>{words}</text>')

    def chart(self, height: float, description: str) -> Chart:
        frame = f'viewBox="0 0 {self._width} {height:.0f}" role="img" aria-label="{escape(description)}"'
        font = f'font-family="{FONT_FAMILY}" font-size="13"'
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" {frame}><g {font}>{"".join(self._shapes)}</g></svg>'
        return Chart(svg, round(height) / self._width)
