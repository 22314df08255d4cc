"""Pages drawn beforehand, so that turning to one costs only a copy to the screen."""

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


class Pictures(QObject):
    finished = Signal()

    def __init__(self, recording: Recording, parent: QObject) -> None:
        super().__init__(parent)
        self._recording = recording
        self._drawer = serial_executor("pages")
        self._pictures: dict[Page, Future[QImage | None]] = {}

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
        if future.exception():
            del self._pictures[page]  # the file may be back by the next look
        return future.result()

    def prepare(self, pages: Sequence[Page]) -> None:
        """Have these pages drawn, in this order, and forget all others."""
        for page in self._pictures.keys() - set(pages):
            self._pictures.pop(page).cancel()
        for page in pages:
            if page not in self._pictures and page.span.length_s <= _QUICK_PAGE_S:
                self._submit(page)

    def close(self) -> None:
        self.prepare([])
        self._drawer.shutdown()

    def _submit(self, page: Page) -> "Future[QImage | None]":
        is_long = page.span.length_s > _QUICK_PAGE_S
        self._pictures[page] = Future()  # the drawer looks for it from its first step
        future = self._pictures[page] = self._drawer.submit(self._draw, page, is_long)
        if is_long:
            future.add_done_callback(lambda _: self.finished.emit())
        return future

    def _draw(self, page: Page, is_long: bool) -> QImage | None:
        try:
            return draw_page(self._recording, page, Monitor(cancelled=lambda: is_long and page not in self._pictures))
        except Cancelled:
            return None
