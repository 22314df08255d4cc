"""Writes a review after each change, off the thread that takes the keys."""

from concurrent.futures import Future, wait
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal

from sleepviewer.core import ReviewError, SleepviewerError
from sleepviewer.gui.threads import serial_executor
from sleepviewer.review.document import ReviewDocument
from sleepviewer.review.recognising import has_grown
from sleepviewer.review.review import Review
from sleepviewer.review.saved import saved_documents

_POSITION_DELAY_MS = 300
_RETRY_MS = 2000
_PATIENCE_S = 15


class Autosave(QObject):
    changed = Signal()
    _written = Signal(int)  # the revision

    def __init__(self, review: Review, parent: QObject) -> None:
        super().__init__(parent)
        self.error = ""  # why the last save failed
        self.can_move_home = False
        self.has_recording_grown = False
        self.is_changed_elsewhere = False  # of a signed review, which others may countersign, return or amend
        self._review = review
        self._stamps: object = None  # of its files, at the last look
        self._written.connect(self._release)
        self._recording_bytes = 0  # at the last look
        self._writer = serial_executor("autosave")
        self._waiting: Future[None] | None = None
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._submit)
        self._watch = QTimer(self, interval=_RETRY_MS)
        self._watch.timeout.connect(self._look_again)
        self._watch.start()

    def now(self) -> None:
        """Save once the key in hand has been dealt with, so that the page it turns to is saved too."""
        self._due.start(0)

    def soon(self) -> None:
        """Save what is not worth a write of its own, such as the place in the night."""
        if not self._due.isActive() and not self._review.signed:
            self._due.start(_POSITION_DELAY_MS)

    def hurry(self) -> None:
        """Begin a save that is due, before work that would keep it waiting."""
        if self._due.isActive():
            self._submit()

    def flush(self) -> bool:
        """Wait until everything is on disk, and tell whether it is."""
        if self._due.isActive() or self.error:
            self._submit()
        if self._waiting and not wait([self._waiting], _PATIENCE_S).done:
            self.error = "The review could not be saved: the disk does not answer"
        return not self.error

    def move_home(self) -> None:
        self._writer.submit(self._review.store.move_home, self._review.document()).result()
        self.can_move_home = False
        self.changed.emit()

    def close(self) -> None:
        self._watch.stop()
        self._writer.shutdown(wait=not self.error and self.flush())

    def _submit(self) -> None:
        self._due.stop()
        if self._review.is_writer:
            if self._waiting:
                self._waiting.cancel()
            self._waiting = self._writer.submit(self._write, self._review.document())

    def _write(self, document: ReviewDocument) -> None:
        store = self._review.store
        before = self.error, store.path
        try:
            store.save(document)
            self.error = ""
            self._written.emit(document.revision)
        except Exception as error:  # whatever the cause, the scorer must know that the work is not on disk
            self.error = str(error) if isinstance(error, ReviewError) else f"The review could not be saved: {error!r}"
        if (self.error, store.path) != before:
            self.changed.emit()

    def _release(self, revision: int) -> None:
        if self._review.signed and self._review.is_writer and revision == self._review.revision and self.flush():
            self._review.release()

    def _look_for_signatures(self) -> None:
        """The review is read only where its files have changed."""
        review = self._review
        stamps, revision = review.store.stamps(), review.revision
        if stamps != self._stamps and not review.is_sample:
            self._stamps = stamps
            documents = saved_documents(review.recording, skip_unreadable=True)
            saved = next((each for each in documents if each.scorer == review.scorer), None)
            if saved and not review.has_signatures_of(saved) and revision == review.revision and review.signed:
                self.is_changed_elsewhere = True
                self.changed.emit()

    def _look_for_growth(self) -> None:
        """The header is read only where the file's size has changed."""
        recording = self._review.recording
        with suppress(OSError, SleepviewerError):
            size = recording.path.stat().st_size
            if size != self._recording_bytes and has_grown(recording):
                self.has_recording_grown = True
                self.changed.emit()
            self._recording_bytes = size

    def _look_again(self) -> None:
        if not self.has_recording_grown and not self.error:
            self._writer.submit(self._look_for_growth)
        if self._review.signed and not self._review.is_writer and not self.is_changed_elsewhere:
            self._writer.submit(self._look_for_signatures)
        if self.error:
            self._submit()
        elif self._review.store.why_spare and self._review.is_writer:
            self._writer.submit(self._return_home, self._review.document())

    def _return_home(self, document: ReviewDocument) -> None:
        """Go back unasked, unless other work has been saved there meanwhile."""
        store = self._review.store
        store.try_to_return(document)
        if not store.why_spare:
            self._written.emit(document.revision)
        possible = bool(store.why_spare) and store.can_move_home()
        if possible != self.can_move_home or not store.why_spare:
            self.can_move_home = possible
            self.changed.emit()
