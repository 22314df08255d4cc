"""Writes the physician's draft after each key, off the thread that takes the keys."""

from concurrent.futures import Future

from PySide6.QtCore import QObject, Signal

from sleepviewer.core import ReviewError
from sleepviewer.gui.threads import serial_executor
from sleepviewer.review.drafts import Draft, remove_draft, save_draft
from sleepviewer.review.review import Review


class DraftSaver(QObject):
    changed = Signal()

    def __init__(self, review: Review, physician: str, parent: QObject) -> None:
        super().__init__(parent)
        self.error = ""  # why the last save failed
        self._review, self._physician = review, physician
        self._writer = serial_executor("draft")
        self._waiting: Future[None] | None = None
        self._draft: Draft | None = None

    def save(self, draft: Draft) -> None:
        if self._waiting:
            self._waiting.cancel()
        self._draft, self._waiting = draft, self._writer.submit(self._write, draft)

    def flush(self) -> bool:
        """Wait until the draft is on disk, trying once more if it failed, and tell whether it is."""
        if self._waiting:
            self._waiting.result()
        if self.error and self._draft:
            self._write(self._draft)
        return not self.error

    def remove(self) -> None:
        self.flush()
        self._draft, self.error = None, ""
        remove_draft(self._review, self._physician)

    def close(self) -> None:
        self._writer.shutdown()

    def _write(self, draft: Draft) -> None:
        before = self.error
        try:
            save_draft(self._review, self._physician, draft)
            self.error = ""
        except ReviewError as error:
            self.error = str(error)
        if self.error != before:
            self.changed.emit()
