"""Signals that are read as numbers and words."""

import math
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from sleepviewer.core import Flags, Floats, Kind, Recording
from sleepviewer.dsp.runs import runs
from sleepviewer.gui.painting import CENTRE, MARGIN_PX, RIGHT, draw_line, draw_text
from sleepviewer.gui.theme import font
from sleepviewer.gui.traces.page import READOUT_PAD_S, Page
from sleepviewer.indices.positions import POSITION_ORDER, UNKNOWN_POSITION, decode_positions
from sleepviewer.lanes.lane import Lane
from sleepviewer.lanes.outline import readings
from sleepviewer.lanes.ticks import tick_step_s, ticks_s
from sleepviewer.sensors.co2 import co2_readings, is_in_kpa

_INVALID_ALPHA = 90
_ANGLE_STEP = 15
_NUMBER_PX = 34
_LONGEST_CO2_PAGE_S = 3600
_NADIR_REACH_S = 12
_NADIR_DEPTH_PCT = 2


def draw_readout(painter: QPainter, recording: Recording, page: Page, lane: Lane, colour: QColor) -> None:
    first_s = math.floor(page.span.start_s) - READOUT_PAD_S
    values = readings(recording, lane, first_s, math.ceil(page.span.stop_s) + READOUT_PAD_S)
    if lane.kind == Kind.POSITION:
        _draw_positions(painter, page, lane, first_s, values)
        return
    box = page.boxes[lane]
    x = MARGIN_PX + (np.arange(len(values)) + first_s + 0.5 - page.span.start_s) * page.px_per_s
    y = np.clip(box.center().y() - (values - lane.fit.middle) * page.px_per_unit(lane), box.top(), box.bottom() - 1)
    invalid = _invalid_seconds(page, lane, first_s, len(values))
    if invalid.any():
        faint = QColor(colour)
        faint.setAlpha(_INVALID_ALPHA)
        draw_line(painter, x, y, faint)
        values, y = np.where(invalid, np.nan, values), np.where(invalid, np.nan, y)
    draw_line(painter, x, y, colour)

    def draw_number(second: int, *, bold: bool) -> None:
        top = y[second] - 14 if y[second] > box.center().y() else y[second] + 1
        place = QRectF(x[second] - _NUMBER_PX / 2, min(max(top, box.top() - 2), box.bottom() - 12), _NUMBER_PX, 13)
        text = f"{values[second]:.1f}" if lane.kind == Kind.PAP_PRESSURE else f"{values[second]:.0f}"
        draw_text(painter, place, text, colour, font(12 if bold else 10, bold=bold), CENTRE)

    taken: list[int] = []
    regular = ticks_s(*page.span, tick_step_s(1 / page.px_per_s, 2 * _NUMBER_PX))
    nadirs = _nadirs(values) if lane.kind == Kind.SPO2 else []
    for second in [*nadirs, *(int(time_s) - first_s for time_s in regular)]:
        if np.isfinite(values[second]) and all(abs(x[second] - x[other]) >= _NUMBER_PX * 0.8 for other in taken):
            taken.append(second)
            draw_number(second, bold=second in nadirs)


def draw_co2_numbers(painter: QPainter, recording: Recording, page: Page, lane: Lane) -> None:
    """Write the valid readings along the top of a CO2 trace, in the channel's unit."""
    if page.span.length_s > _LONGEST_CO2_PAGE_S:
        return
    first_s, derivation = math.floor(page.span.start_s) - READOUT_PAD_S, lane.derivation
    samples = recording.read_derivation(derivation, first_s, math.ceil(page.span.stop_s) + READOUT_PAD_S)
    values, decimals = co2_readings(samples, derivation.rate_hz), 1 if is_in_kpa(derivation.unit) else 0
    shown = np.isfinite(values) & ~_invalid_seconds(page, lane, first_s, len(values))
    for time_s in ticks_s(*page.span, tick_step_s(1 / page.px_per_s, 2 * _NUMBER_PX)):
        second, place = int(time_s) - first_s, QRectF(page.x(time_s), page.boxes[lane].top() - 1, _NUMBER_PX, 12)
        if shown[second]:
            draw_text(painter, place, f"{values[second]:.{decimals}f}", page.theme.ink, font(10), CENTRE)


def _invalid_seconds(page: Page, lane: Lane, first_s: int, count: int) -> Flags:
    invalid = np.zeros(count, bool)
    for label, start_s, stop_s in page.invalid:
        if label == lane.derivation.label:
            invalid[max(start_s - first_s, 0) : max(stop_s - first_s, 0)] = True
    return invalid


def _nadirs(spo2: Floats) -> list[int]:
    """Return the seconds at which SpO2 is at the bottom of a dip, the deepest first."""
    padded = np.pad(spo2, 2 * _NADIR_REACH_S, constant_values=np.nan)
    around = np.lib.stride_tricks.sliding_window_view(padded, 4 * _NADIR_REACH_S + 1)
    lowest = np.fmin.reduce(around[:, _NADIR_REACH_S:-_NADIR_REACH_S], axis=1)
    highest_before = np.fmax.reduce(around[:, : 2 * _NADIR_REACH_S], axis=1)
    bottoms = runs((spo2 <= lowest) & (highest_before - spo2 >= _NADIR_DEPTH_PCT))
    return sorted(((bottoms.sum(axis=1) - 1) // 2).tolist(), key=lambda second: spo2[second])


def _draw_positions(painter: QPainter, page: Page, lane: Lane, first_s: int, values: Floats) -> None:
    box = page.boxes[lane].adjusted(0, 2, 0, -2)
    positions, unnamed = decode_positions(values, page.rules), "Code {:.3g}"
    if lane.derivation.unit.lower().startswith(("deg", "°")):
        values, unnamed = np.round(values / _ANGLE_STEP) * _ANGLE_STEP + 0.0, "{:.0f}°"
    # Devices differ in their codes, so one that the lab has not named is shown as it is.
    states = np.where(positions == UNKNOWN_POSITION, np.nan_to_num(values.round(1), nan=-1e9), 1e9 + positions)
    changes = np.flatnonzero(np.diff(states, prepend=np.inf, append=np.inf)).tolist()
    for start, stop in pairwise(changes):
        place = page.between(first_s + start, first_s + stop, box)
        if place.width() >= 3 and np.isfinite(values[start]):
            known = positions[start] != UNKNOWN_POSITION
            painter.fillRect(place.adjusted(1, 0, -1, 0), page.theme.hue("grey", 28))
            word = POSITION_ORDER[positions[start]] if known else unnamed.format(values[start])
            draw_text(painter, place.adjusted(0, -3, -8, 3), word, page.theme.ink, font(11), RIGHT)
