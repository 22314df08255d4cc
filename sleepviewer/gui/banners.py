"""Messages that stay on the screen for as long as they are true."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QToolButton, QVBoxLayout, QWidget

from sleepviewer.gui.plain import as_menu_text, label
from sleepviewer.gui.theme import Theme


class Banner(NamedTuple):
    text: str
    hue: str = "blue"
    answers: Mapping[str, Callable[[], object]] | None = None
    closable: bool = True


class Banners(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown: list[Banner] = []
        self._closed: set[str] = set()
        self._rows: list[QWidget] = []
        self._look: object = None
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(1)

    def show_only(self, banners: Iterable[Banner], theme: Theme) -> None:
        self.shown = [banner for banner in banners if banner.text not in self._closed]
        look = [(banner.text, *(banner.answers or ())) for banner in self.shown], theme
        if look != self._look:
            self._look = look
            for row in self._rows:
                row.hide()
                row.deleteLater()
            self._rows = [self._row(banner, theme) for banner in self.shown]
            for row in self._rows:
                self._layout.addWidget(row)
                row.show()

    def _row(self, banner: Banner, theme: Theme) -> QWidget:
        row = QFrame()
        row.setAutoFillBackground(True)
        palette, hue, paper = theme.palette(), theme.hue(banner.hue), QColor(theme.paper)
        tint = (0.18 * a + 0.82 * b for a, b in zip(hue.getRgbF(), paper.getRgbF(), strict=True))  # type: ignore[call-overload]
        palette.setColor(row.backgroundRole(), QColor.fromRgbF(*tint))
        row.setPalette(palette)
        layout = QHBoxLayout(row)
        layout.setContentsMargins(10, 2, 4, 2)
        layout.addWidget(label(banner.text, wrap=True, bold=banner.hue == "red"), 1)
        for text, act in (banner.answers or {}).items():
            button = QPushButton(as_menu_text(text))
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(lambda _=False, act=act: act())
            layout.addWidget(button)
        if banner.closable:
            close = QToolButton(autoRaise=True)
            close.setText("✕")
            close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            close.setAccessibleName("Close this message")
            close.clicked.connect(lambda: self._closed.add(banner.text))
            close.clicked.connect(row.hide)
            layout.addWidget(close)
        return row
