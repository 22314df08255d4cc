"""Drawing that every hand-painted view needs."""

from functools import lru_cache

import numpy as np
import shiboken6
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPen, QPolygonF

from sleepviewer.core import Floats
from sleepviewer.dsp.runs import runs

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
MARGIN_PX = 108  # labels and scales lie left of this, in the overview and in the panes alike


def blank_image(width: int, height: int, ratio: float, colour: str) -> QImage:
    # At a fractional scale a widget may cover one more device pixel than its size says.
    spare = int(ratio % 1 > 0)
    image = QImage(round(width * ratio) + spare, round(height * ratio) + spare, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor(colour))
    return image


@lru_cache(maxsize=4096)
def text_width(text: str, face: QFont) -> int:
    return QFontMetrics(face).horizontalAdvance(text)


def draw_text(
    painter: QPainter, box: QRectF, text: str, colour: QColor, face: QFont, align: Qt.AlignmentFlag = LEFT
) -> float:
    """Draw one line, shortened to fit, and return its width."""
    painter.setFont(face)
    painter.setPen(colour)
    line = " ".join(text.splitlines())
    width = text_width(line, face)
    if width > box.width():
        line = painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, align, line)
    return min(width, box.width())


def draw_line(painter: QPainter, x: Floats, y: Floats, colour: QColor, *, smooth: bool = True) -> None:
    """Draw a line through the points, broken where `y` is NaN."""
    ratio = painter.device().devicePixelRatio()
    painter.save()
    # Qt draws a pen of one device pixel tens of times faster than a wider one, so dense screens get two.
    painter.setPen(QPen(colour, 0))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
    present = np.isfinite(y)
    for start, stop in [(0, len(y))] if len(y) and present.all() else runs(present).tolist():
        points = QPolygonF()
        points.resize(stop - start)
        memory = shiboken6.VoidPtr(points.data(), (stop - start) * 16, True)  # type: ignore[call-arg, arg-type]
        table = np.frombuffer(memory, np.float64).reshape(-1, 2)  # type: ignore[call-overload]
        table[:, 0], table[:, 1] = x[start:stop], y[start:stop]
        painter.drawPolyline(points)
        if ratio >= 1.75:
            painter.drawPolyline(points.translated(0.7 / ratio, 0.7 / ratio))
    painter.restore()
