"""Pages drawn beforehand, so that turning to one costs only a copy to the screen."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from sleepviewer.core import Cancelled, Monitor, Recording
from sleepviewer.gui.threads import serial_executor
from sleepviewer.gui.traces.drawing import draw_page
from sleepviewer.gui.traces.page import Page

# A longer page takes too long to wait for with the keys.
_QUICK_PAGE_S = 660
_LONGEST_PAUSE_S = 0.2


class Pictures(QObject):
    finished = Signal()

    def __init__(self, recording: Recording, parent: QObject) -> None:
        super().__init__(parent)
        self._recording = recording
        self._drawer = serial_executor("pages")
        self._pictures: dict[Page, Future[QImage | None]] = {}
        self._wanted: dict[Page, object] = {}  # the drawer drops a page whose request is no longer here
        self._may_draw = threading.Event()

    def get(self, page: Page, *, wait: bool = False) -> QImage | None:
        """Return a page's picture, or raise why the recording cannot be read.

        A long page has none until `finished` is sent, unless the caller waits.
        """
        future = self._pictures.get(page)
        if page.span.length_s > _QUICK_PAGE_S and not wait:
            future = future or self._submit(page)
            if not future.done():
                return None
        elif not future or future.cancel():
            self._pictures.pop(page, None)
            future = Future()
            future.set_result(draw_page(self._recording, page))
            self._pictures[page] = future
        if not future.done():
            self._may_draw.set()
        if future.exception():
            del self._pictures[page]  # the file may be back by the next look
        return future.result()

    def pause(self) -> None:
        """Stop drawing beforehand until `prepare`: the two threads would take turns at Python's lock."""
        self._may_draw.clear()

    def prepare(self, pages: Sequence[Page]) -> None:
        """Have these pages drawn, in this order, and forget all others."""
        for page in self._pictures.keys() - set(pages):
            self._pictures.pop(page).cancel()
            self._wanted.pop(page, None)
        for page in pages:
            if page not in self._pictures and page.span.length_s <= _QUICK_PAGE_S:
                self._submit(page)
        self._may_draw.set()

    def close(self) -> None:
        self.prepare([])
        self._drawer.shutdown()

    def _submit(self, page: Page) -> "Future[QImage | None]":
        request = self._wanted[page] = object()
        future = self._pictures[page] = self._drawer.submit(self._draw, page, request)
        if page.span.length_s > _QUICK_PAGE_S:
            future.add_done_callback(lambda _: self.finished.emit())
        return future

    def _draw(self, page: Page, request: object) -> QImage | None:
        def is_unwanted() -> bool:
            self._may_draw.wait(_LONGEST_PAUSE_S)
            return self._wanted.get(page) is not request

        try:
            return draw_page(self._recording, page, Monitor(cancelled=is_unwanted))
        except Cancelled:
            return None
