"""The views of one open review, laid out together."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from sleepviewer.gui.banners import Banners
from sleepviewer.gui.following import follow
from sleepviewer.gui.overview.contents import night_tracks
from sleepviewer.gui.overview.view import Overview
from sleepviewer.gui.services import ReviewServices
from sleepviewer.gui.side.panel import SidePanel
from sleepviewer.gui.traces.panes import Panes
from sleepviewer.viewing.state import ViewState

if TYPE_CHECKING:
    from sleepviewer.gui.comparison import ComparisonStrip
    from sleepviewer.gui.reading.panel import ReadingPanel
    from sleepviewer.gui.video.panel import VideoPanel

# Lets the first page and its neighbours be drawn before the background work begins.
_BEGIN_DELAY_MS = 50


class ScoringView(QWidget):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.services = ReviewServices(state, self)
        analysis = self.services.analysis
        self.banners = Banners()
        self.panes = Panes(state)  # first to hear of a turn, so that the traces wait for no other view
        self.overview = Overview(state, partial(night_tracks, state, analysis))
        self.side = SidePanel(state, analysis)
        self.reading: ReadingPanel | None = None
        self.video: VideoPanel | None = None
        self.comparison: ComparisonStrip | None = None
        self.services.video.changed.connect(self._add_video)
        analysis.changed.connect(self.overview.refresh_soon)
        self.overview.pointed_at.connect(self.panes.expect)
        follow(self, state.display.changed, self._arrange)

        self._top_row = QHBoxLayout()
        self._top_row.addWidget(self.overview, 1)
        self.column = QVBoxLayout()
        self.column.addLayout(self._top_row)
        self.column.addWidget(self.panes, 1)
        # Messages come and go under the traces, where they shift the least.
        self.column.addWidget(self.banners)
        self._row = layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(self.column, 1)
        layout.addWidget(self.side)

        self._beginning = QTimer(self, singleShot=True, interval=_BEGIN_DELAY_MS)
        self._beginning.timeout.connect(self.services.begin)
        self.panes.painted.connect(self._first_page_shown)

    def set_reading(self, panel: "ReadingPanel | None") -> None:
        """Show the physician's panel in place of the side panel, or remove it."""
        if self.reading:
            self.reading.saver.close()
            self.reading.hide()
            self.reading.deleteLater()
        self.reading = panel
        if panel:
            self._row.addWidget(panel)
            panel.show()
        self._arrange()
        self.setFocus()

    def stop(self) -> None:
        if self.reading:
            self.reading.saver.close()
        if self.video:
            self.video.stop()
        self.panes.stop()
        self.services.close()
        for timer in self.findChildren(QTimer):
            timer.stop()

    def _first_page_shown(self) -> None:
        self.panes.painted.disconnect(self._first_page_shown)
        self._beginning.start()

    def _add_video(self) -> None:
        from sleepviewer.gui.video.panel import VideoPanel

        if not self.video:
            self.video = VideoPanel(self.state, self.services.video, self.panes, self)
            self._top_row.addWidget(self.video)
            self.video.arrange()

    def resizeEvent(self, _: QResizeEvent) -> None:
        if self.comparison:
            self.comparison.fit_to(self.height())

    def _arrange_comparison(self) -> None:
        if self.state.display.shows_comparison and not self.comparison:
            from sleepviewer.gui.comparison import ComparisonStrip

            self.comparison = ComparisonStrip(self.state)
            self.column.insertWidget(self.column.indexOf(self.panes) + 1, self.comparison)
        if self.comparison:
            self.comparison.fit_to(self.height())
            self.comparison.setVisible(self.state.display.shows_comparison)

    def _arrange(self) -> None:
        self._arrange_comparison()
        self.overview.setVisible(self.state.display.shows_overview)
        self.side.setVisible(self.state.display.shows_side_panel and not self.reading)
