"""A lab's logo, made small enough to keep in its settings."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QImageReader

from sleepviewer.core import FormatError
from sleepviewer.report.layout.document import LOGO_SIZE
from sleepviewer.report.layout.qt import png_bytes

_MOST_FILE_MIB = 10
_PX_PER_POINT = 5  # 360 dots an inch


def logo_png(path: Path) -> bytes:
    """Return a picture file as PNG, no larger than it is printed and without the file's own notes."""
    if path.stat().st_size > _MOST_FILE_MIB * 2**20:
        raise FormatError(f"{path.name} is over {_MOST_FILE_MIB} MiB; choose a smaller picture")
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    reader.setDecideFormatFromContent(True)
    image = reader.read()
    if image.isNull():
        raise FormatError(f"{path.name} is not a picture that can be read; choose a PNG or JPEG file")
    most = QSize(*LOGO_SIZE) * _PX_PER_POINT
    if image.width() > most.width() or image.height() > most.height():
        image = image.scaled(most, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
    image = image.convertToFormat(QImage.Format.Format_ARGB32)
    return png_bytes(QImage(image.constBits(), image.width(), image.height(), image.format()))
