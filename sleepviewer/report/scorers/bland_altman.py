"""Plots of two raters' differences against their means."""

from collections.abc import Sequence

import numpy as np

from sleepviewer.agreement.limits import LIMIT_SD, Limits, limits_of_agreement
from sleepviewer.core import Floats
from sleepviewer.report.layout.document import ACCENT, INK, MUTED, PANEL, RULE, Chart
from sleepviewer.report.layout.drawing import Drawing, Scale

_COLUMNS, _CELL_WIDTH, _CELL_HEIGHT = 4, 250, 196


def bland_altman(titles: Sequence[str], values: Floats, reference: Floats) -> Chart:
    """Draw a plot for each column."""
    drawing = Drawing(_COLUMNS * _CELL_WIDTH)
    for index, title in enumerate(titles):
        left, top = _corner(index)
        both = np.isfinite(values[:, index] + reference[:, index])
        drawing.label(left + 40, top + 12, title, colour=INK, strong=True)
        limits = limits_of_agreement(values[:, index], reference[:, index])
        if limits:
            _plot(drawing, left, top, values[both, index], reference[both, index], limits)
        else:
            drawing.label(left + 40, top + 30, "n/a: too few nights")
    left, top = _corner(len(titles))
    legend = (
        "A dot is a night: the two values'",
        "mean across, their difference up.",
        "The solid line is the bias. The dashed",
        f"limits lie {LIMIT_SD} SD from it.",
    )
    for line, words in enumerate(legend):
        drawing.label(left + 40, top + 80 + 20 * line, words)
    return drawing.chart(top + _CELL_HEIGHT, "Bland-Altman plots of the indices")


def _corner(index: int) -> tuple[int, int]:
    return index % _COLUMNS * _CELL_WIDTH, index // _COLUMNS * _CELL_HEIGHT


def _plot(drawing: Drawing, left: float, top: float, values: Floats, reference: Floats, limits: Limits) -> None:
    means, differences = (values + reference) / 2, values - reference
    bias, low, high = limits
    x = _around(means, left + 40, left + _CELL_WIDTH - 8)
    y = _around(np.append(differences, (0, low, high)), top + _CELL_HEIGHT - 32, top + 42)
    drawing.label(x.start, top + 29, f"bias {bias:z.1f}; {low:z.1f} to {high:z.1f}".replace("-", "−"))
    drawing.bars([(x.start, x.stop)], y.stop, y.start - y.stop, PANEL)
    for tick in y.ticks(5):
        drawing.line([(x.start, y(tick)), (x.stop, y(tick))], RULE, 0.8)
        drawing.label(x.start - 5, y(tick), f"{tick:g}".replace("-", "−"), "end")
    for tick in x.ticks(5):
        drawing.label(x(tick), y.start + 11, f"{tick:g}", "middle")
    for level in (low, high):
        drawing.line([(x.start, y(level)), (x.stop, y(level))], MUTED, dashed=True)
    drawing.line([(x.start, y(bias)), (x.stop, y(bias))], INK, 1.2)
    for mean, difference in zip(means.tolist(), differences.tolist(), strict=True):
        drawing.dot(x(mean), y(difference), ACCENT)


def _around(values: Floats, start: float, stop: float) -> Scale:
    margin = max(0.07 * float(np.ptp(values)), 0.5)
    return Scale(float(values.min()) - margin, float(values.max()) + margin, start, stop)
