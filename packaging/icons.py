"""Draw resources/icons/sleepviewer.png from the SVG beside it: python packaging/icons.py"""

from pathlib import Path

from PySide6.QtGui import QImageReader

SVG = Path(__file__).parents[1] / "resources" / "icons" / "sleepviewer.svg"

if __name__ == "__main__":
    reader = QImageReader(str(SVG))
    if not reader.read().save(str(SVG.with_suffix(".png"))):
        raise SystemExit(f"{SVG} cannot be drawn: {reader.errorString()}")
