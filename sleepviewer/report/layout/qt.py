"""What the writers of paper pages need of Qt, with or without a window."""

import sys
from functools import cache

from PySide6.QtCore import QBuffer, QCoreApplication, QLocale
from PySide6.QtGui import QFontDatabase, QImage, QImageWriter, QPageSize

from sleepviewer.core import SleepviewerError


def start_qt() -> None:
    """Make text ready to be drawn."""
    if QCoreApplication.instance() is None:
        _application()
    if not QFontDatabase.families():
        raise SleepviewerError("no font is installed, so the pages would be blank; install one, or write .html")


def local_paper() -> QPageSize:
    """Return the paper that the user's locale uses, US Letter or A4."""
    is_us = QLocale.system().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    return QPageSize(QPageSize.PageSizeId.Letter if is_us else QPageSize.PageSizeId.A4)


def png_bytes(image: QImage) -> bytes:
    """Return a picture as a PNG file."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


@cache
def _application() -> QCoreApplication:
    """The cache keeps it alive. It is one for widgets, since a process that opens a window later gets no other."""
    from PySide6.QtWidgets import QApplication

    # Elsewhere the usual platform needs no display, and the offscreen one finds no fonts.
    return QApplication(["sleepviewer", *([] if sys.platform in ("win32", "darwin") else ["-platform", "offscreen"])])
