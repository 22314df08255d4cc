"""What an open review needs Qt's timers and threads for."""

from PySide6.QtCore import QObject, QTimer

from sleepviewer.gui.analysis import BackgroundAnalysis
from sleepviewer.gui.autosave import Autosave
from sleepviewer.gui.following import follow
from sleepviewer.gui.learning import BackgroundLearning
from sleepviewer.gui.threads import BackgroundJobs
from sleepviewer.gui.video.service import VideoService
from sleepviewer.review.review import Change
from sleepviewer.viewing.state import ViewState


class ReviewServices(QObject):
    """Saving, learning, analysis, video and automatic paging. All end when the review is closed."""

    def __init__(self, state: ViewState, parent: QObject) -> None:
        super().__init__(parent)
        self._state = state
        self._revision = state.review.revision
        # Subscribed first, so that no fault in a view can keep an edit from the disk.
        follow(self, state.review_changed, self._review_changed)
        self.jobs = BackgroundJobs(self)
        self.autosave = Autosave(state.review, self)
        self.learning = BackgroundLearning(state, self.jobs, self)
        self.analysis = BackgroundAnalysis(state, self.jobs, self)
        self.video = VideoService(state, self.jobs, self)
        self.paging = QTimer(self)
        self.paging.timeout.connect(self._page_on)
        follow(self, state.position.moved, self.autosave.soon)
        follow(self, state.position.moved, self._plan_step)
        follow(self, state.epoch_queue.changed, self._plan_step)

    def begin(self) -> None:
        """Start what the first page did not wait for."""
        self.video.look()
        self.analysis.begin()
        self.learning.soon()

    def close(self) -> None:
        """Stop the jobs, finish saving, and let another window write to the review."""
        self.jobs.close()
        self.autosave.close()
        self._state.review.close()

    def _review_changed(self, change: Change) -> None:
        if self._state.review.revision != self._revision:
            self._revision = self._state.review.revision
            self.autosave.now()
        elif change & Change.LEARNED:
            self.autosave.soon()
        self.learning.soon()

    def _plan_step(self) -> None:
        if self._state.epoch_queue.leads_on_from(self._state.position.epoch):
            self.learning.soon()

    def _page_on(self) -> None:
        position = self._state.position
        before_s = position.centre_s
        position.turn(1)
        if position.centre_s == before_s:
            self.paging.stop()
