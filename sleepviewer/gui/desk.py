"""The views of one open night, laid out together."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from sleepviewer.gui.analysis import Analysis
from sleepviewer.gui.banners import Banners
from sleepviewer.gui.night import Night
from sleepviewer.gui.overview.contents import night_tracks
from sleepviewer.gui.overview.view import Overview
from sleepviewer.gui.side.panel import SidePanel
from sleepviewer.gui.theme import Theme
from sleepviewer.gui.traces.panes import Panes
from sleepviewer.review.review import Review

# Lets the first page and its neighbours be drawn before the background work begins.
_BEGIN_DELAY_MS = 50


class Desk(QWidget):
    def __init__(self, review: Review, theme: Theme) -> None:
        super().__init__()
        self.night = Night(review, theme, self)
        self.analysis = Analysis(self.night)
        self.banners = Banners()
        self.overview = Overview(self.night, partial(night_tracks, self.night, self.analysis))
        self.panes = Panes(self.night)
        self.side = SidePanel(self.night, self.analysis)
        self.paging = QTimer(self)
        self.paging.timeout.connect(self._page_on)
        self.analysis.changed.connect(self.overview.refresh_soon)

        self.column = QVBoxLayout()
        self.column.addWidget(self.overview)
        self.column.addWidget(self.panes, 1)
        # Messages come and go under the traces, where they shift the least.
        self.column.addWidget(self.banners)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(self.column, 1)
        layout.addWidget(self.side)

        self._beginning = QTimer(self, singleShot=True, interval=_BEGIN_DELAY_MS)
        self._beginning.timeout.connect(self.analysis.begin)
        self.panes.painted.connect(self._first_page_shown)

    def stop(self) -> None:
        self.panes.stop()
        self.night.close()
        for timer in self.findChildren(QTimer):
            timer.stop()

    def _first_page_shown(self) -> None:
        self.panes.painted.disconnect(self._first_page_shown)
        self._beginning.start()

    def _page_on(self) -> None:
        before_s = self.night.centre_s
        self.night.go_to_time(before_s + self.night.montage.upper_s)
        if self.night.centre_s == before_s:
            self.paging.stop()
