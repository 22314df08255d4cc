"""The names of events and marks. They stand in strips between the traces, and never cover each other."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from sleepviewer.core import Event, Status
from sleepviewer.gui.painting import draw_text, text_width
from sleepviewer.gui.theme import Theme, font

_PAD_PX = 3
_GAP_PX = 2
_SIGN_PX = 12  # the plus that accepts a possible miss, or the dial of a suggestion's probability
_OVERHANG_PX = 60
_SURE_FROM = 0.9


class Caption(NamedTuple):
    """What wants to be written over a stretch of a strip."""

    stretch: QRectF
    texts: tuple[str, ...]  # from the fullest to the shortest
    colour: QColor
    event: Event | None = None

    @property
    def is_possible_miss(self) -> bool:
        return self.event is not None and self.event.status is Status.POSSIBLE_MISS

    @property
    def dial(self) -> float | None:
        """The probability of a suggestion that is in doubt."""
        probability = self.event.probability if self.event else None
        return probability if probability is not None and probability < _SURE_FROM else None

    @property
    def sign_px(self) -> int:
        return _SIGN_PX if self.is_possible_miss or self.dial is not None else 0

    def width_of(self, text: str) -> int:
        return self.sign_px + _padded_width(text)


@lru_cache(maxsize=4096)
def _padded_width(text: str) -> int:
    return text_width(text, font(10, bold=True)) + 2 * _PAD_PX if text else 1


class Label(NamedTuple):
    caption: Caption
    text: str
    box: QRectF

    @property
    def sign(self) -> QRectF:
        return QRectF(self.box.left(), self.box.top(), self.caption.sign_px + 1, self.box.height())


def place_labels(captions: Sequence[Caption], left: float, right: float) -> list[Label]:
    """Give each caption, the most important first, room for its shortest text; then let each grow where it can."""
    strips: dict[float, list[tuple[float, float]]] = defaultdict(list)  # the edges of what is taken, in order
    begun = []
    for caption in captions:
        taken, width = strips[caption.stretch.top()], caption.width_of(caption.texts[-1])
        x, last_x = max(min(caption.stretch.left(), right - width), left), max(caption.stretch.right(), left)
        place = bisect_right(taken, x - _GAP_PX, key=itemgetter(1))
        while x <= last_x and place < len(taken) and taken[place][0] - _GAP_PX < x + width:
            x, place = taken[place][1] + _GAP_PX, place + 1
        if x <= last_x and x + width <= right:
            taken.insert(place, (x, x + width))
            begun.append((caption, x, taken))
    return [_grown(caption, x, taken, right) for caption, x, taken in begun]


def _grown(caption: Caption, x: float, taken: Sequence[tuple[float, float]], right: float) -> Label:
    place, stretch = bisect_right(taken, x, key=itemgetter(0)), caption.stretch
    limit = taken[place][0] - _GAP_PX if place < len(taken) else right
    if caption.event and caption.event.duration_s:
        limit = min(limit, max(stretch.right(), taken[place - 1][1] + _OVERHANG_PX))
    for text in caption.texts:
        width = caption.width_of(text)
        if width <= limit - x:
            break
    return Label(caption, text, QRectF(x, stretch.top(), width, stretch.height()))


def draw_label(painter: QPainter, label: Label, theme: Theme) -> None:
    """Only a person's event fills its label, as with the stage's badge."""
    caption, box = label.caption, label.box
    ink = theme.ink
    painter.fillRect(box, theme.paper)
    if not caption.event:
        ink = caption.colour
    elif caption.is_possible_miss:
        ink = theme.muted
        _draw_plus(painter, label.sign, theme)
    elif caption.event.status.is_pending:
        painter.fillRect(box, theme.of_event(caption.event.type, 70))
        if caption.dial is not None:
            _draw_dial(painter, label.sign, caption.dial, theme)
    else:
        painter.fillRect(box, caption.colour)
        ink = theme.on_colour(caption.colour)
    words = box.adjusted(caption.sign_px + _PAD_PX, 0, 0, 0)
    draw_text(painter, words, label.text, ink, font(10, bold=not caption.is_possible_miss))


def _draw_plus(painter: QPainter, box: QRectF, theme: Theme) -> None:
    x, y = round(box.center().x()), round(box.center().y()) - 1
    painter.setPen(QPen(theme.hue("grey", 120), 0))
    painter.drawRect(x - 5, y - 5, 10, 10)
    painter.setPen(QPen(theme.muted, 0))
    painter.drawLines([QLineF(x - 3, y, x + 3, y), QLineF(x, y - 3, x, y + 3)])


def _draw_dial(painter: QPainter, box: QRectF, probability: float, theme: Theme) -> None:
    dial = QRectF(box.left() + 3.5, box.center().y() - 4, 8, 8)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.hue("ink", 170), 0))
    painter.drawEllipse(dial)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.hue("ink", 170))
    painter.drawPie(dial, 90 * 16, -round(probability * 360 * 16))
    painter.restore()
