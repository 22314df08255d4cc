"""The rows of the overview. Each draws a part of the night into a box."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from sleepviewer.core import EPOCH_S, MODEL_STAGES, Floats, Stage, Status
from sleepviewer.core.event_index import EventColumns
from sleepviewer.dsp.envelopes import envelope
from sleepviewer.gui.painting import CENTRE, RIGHT, draw_line, draw_text
from sleepviewer.gui.theme import Theme, font
from sleepviewer.viewing.spans import Span

HYPNOGRAM_ORDER = (Stage.W, Stage.R, Stage.N1, Stage.N2, Stage.N3)
_SUGGESTED_HEIGHT = 0.55
# Dark blue through green to yellow, rising in lightness all the way.
_HEAT = np.array([(20, 16, 60), (52, 70, 140), (36, 140, 145), (100, 200, 100), (250, 235, 70)], float)


class Canvas(NamedTuple):
    painter: QPainter
    box: QRectF
    span: Span
    theme: Theme

    def x(self, time_s: Any) -> Any:
        return self.box.left() + (time_s - self.span.start_s) * self.box.width() / self.span.length_s

    def between(self, start_s: float, stop_s: float, top: float, height: float) -> QRectF:
        return QRectF(self.x(start_s), top, max(self.x(stop_s) - self.x(start_s), 1), height)

    def steps_under_columns(self, step_s: float, count: int) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Return for each column of pixels the step that it shows, and whether there is one."""
        columns = max(round(self.box.width() * self.painter.device().devicePixelRatio()), 1)
        steps = (self.span.start_s + (np.arange(columns) + 0.5) * self.span.length_s / columns) // step_s
        return np.clip(steps, 0, count - 1).astype(np.intp), (steps >= 0) & (steps < count)

    def draw_pixels(self, pixels: NDArray[Any]) -> None:
        """Stretch rows × columns of 0xAARRGGBB over the box."""
        pixels = np.ascontiguousarray(pixels, np.uint32)
        image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32)
        self.painter.drawImage(self.box, image)

    def draw_scale(self, text: str, y: float) -> None:
        self.painter.save()
        self.painter.setClipping(False)
        draw_text(self.painter, QRectF(self.box.left() - 34, y - 6, 29, 12), text, self.theme.muted, font(9), RIGHT)
        self.painter.restore()


class Track(NamedTuple):
    title: str
    height: int
    draw: Callable[..., None]
    content: tuple[Any, ...]  # passed to `draw` after the canvas; while it is the same, so is the picture


def draw_hypnogram(canvas: Canvas, stages: Sequence[Stage | None]) -> None:
    painter, box, theme = canvas.painter, canvas.box, canvas.theme
    row = box.height() / len(HYPNOGRAM_ORDER)
    levels = {stage: box.top() + (index + 0.5) * row for index, stage in enumerate(HYPNOGRAM_ORDER)}
    for name, y in levels.items():
        painter.fillRect(QRectF(box.left(), round(y), box.width(), 1), QColor(theme.grid))
        if row >= 8:
            canvas.draw_scale(name, y)
    levels[Stage.N] = levels[Stage.N2]
    runs = [(stage, len(list(run))) for stage, run in groupby(stages)]
    edges_s = np.cumsum([0, *(length for _, length in runs)]) * EPOCH_S
    heights = np.array([levels.get(stage, np.nan) if stage else np.nan for stage, _ in runs])
    draw_line(
        painter, canvas.x(np.repeat(edges_s, 2)[1:-1]), np.repeat(heights, 2), theme.hue("grey", 130), smooth=False
    )
    for (stage, _), (start_s, stop_s) in zip(runs, pairwise(edges_s.tolist()), strict=True):
        if stage == Stage.U:
            place = canvas.between(start_s, stop_s, box.top(), box.height())
            painter.fillRect(place, theme.hue("grey", 110))
            draw_text(painter, place, "U", theme.ink, font(10, bold=True), CENTRE)
        elif stage == Stage.N:  # none of N1 to N3, and so across their rows
            place = canvas.between(start_s, stop_s, levels[Stage.N1] - row * 0.3, row * 2.6)
            painter.fillRect(place, theme.of_stage(stage))
        elif stage:
            painter.fillRect(
                canvas.between(start_s, stop_s, levels[stage] - row * 0.3, row * 0.6), theme.of_stage(stage)
            )


def draw_strip(canvas: Canvas, colours: Sequence[int], step_s: float) -> None:
    """Draw a colour for each step of time."""
    if len(colours):
        steps, inside = canvas.steps_under_columns(step_s, len(colours))
        canvas.draw_pixels(np.where(inside, np.asarray(colours, np.uint32)[steps], 0)[None])


def draw_probabilities(canvas: Canvas, probabilities: Floats) -> None:
    steps, inside = canvas.steps_under_columns(EPOCH_S, len(probabilities))
    order = [MODEL_STAGES.index(stage) for stage in HYPNOGRAM_ORDER]
    limits = probabilities[steps][:, order].cumsum(axis=1)
    rows = round(canvas.box.height())
    depths = (np.arange(rows) + 0.5) / rows
    layers = (depths[:, None, None] > limits[:, :-1]).sum(axis=2)
    colours = np.array([canvas.theme.of_stage(stage).rgba() for stage in HYPNOGRAM_ORDER], np.uint32)
    canvas.draw_pixels(np.where(inside & np.isfinite(limits[:, 0]), colours[layers], 0))


def draw_spectrogram(canvas: Canvas, decibels: Floats | None, highest_hz: float) -> None:
    if decibels is None or not np.isfinite(decibels).any():
        return
    # Lifting the fast end, where EEG is always weak, brings out spindles and alpha.
    tilted = decibels + 7 * np.log10(np.arange(1, decibels.shape[1] + 1))
    low, high = np.nanpercentile(tilted, [4, 98])
    steps, inside = canvas.steps_under_columns(EPOCH_S, len(decibels))
    heat = ((tilted[steps] - low) / max(high - low, 1e-6)).T[::-1]
    anchors = np.linspace(0, 1, len(_HEAT))
    red, green, blue = (np.interp(np.nan_to_num(heat), anchors, part).astype(np.uint32) for part in _HEAT.T)
    canvas.draw_pixels(np.where(inside & np.isfinite(heat), np.uint32(0xFF000000) | red << 16 | green << 8 | blue, 0))
    canvas.draw_scale(f"{highest_hz:g} Hz", canvas.box.top() + 5)


def draw_events(canvas: Canvas, events: EventColumns) -> None:
    """Draw a tick for each event: of full height for a person's, and lower for a suggestion."""
    box, by_person = canvas.box, events.has_status(status for status in Status if status.by_person)
    first, last = round(box.left()), round(box.right())
    lefts = canvas.x(events.onsets_s).round().astype(int)
    rights = np.maximum(canvas.x(events.ends_s).round().astype(int), lefts + 1).clip(first, last)
    lefts = lefts.clip(first, last)
    for is_own, alpha, share in ((False, 190, _SUGGESTED_HEIGHT), (True, 255, 1)):
        height = round(round(box.height()) * share)
        colours = np.zeros(last, np.uint32)
        for event_type in events.types:
            rows = events.has_type([event_type]) & (by_person == is_own)
            steps = np.bincount(lefts[rows], minlength=last + 1) - np.bincount(rights[rows], minlength=last + 1)
            colours[steps.cumsum()[:last] > 0] = canvas.theme.of_event(event_type, alpha).rgba()
        band = QRectF(first, round(box.bottom()) - height, last - first, height)
        canvas._replace(box=band).draw_pixels(colours[None, first:])


def draw_trend(canvas: Canvas, values: Floats, hue: str, limits: tuple[float, float], step_s: float) -> None:
    box, (low, high) = canvas.box, limits
    first = max(int(canvas.span.start_s // step_s), 0)
    shown = values[first : int(canvas.span.stop_s // step_s) + 1]
    places, outline = envelope(shown, max(int(box.width()), 1))
    y = box.bottom() - 1 - (np.clip(outline, low, high) - low) / (high - low) * (box.height() - 2)
    draw_line(canvas.painter, canvas.x((places + first + 0.5) * step_s), y, canvas.theme.hue(hue), smooth=False)
    if box.height() >= 18:
        canvas.draw_scale(f"{high:g}", box.top() + 5)
        canvas.draw_scale(f"{low:g}", box.bottom() - 5)
