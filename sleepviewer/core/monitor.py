"""How long work reports progress and learns that it should stop."""

from collections.abc import Callable
from dataclasses import dataclass

from sleepviewer.core.errors import Cancelled


@dataclass(frozen=True)
class Monitor:
    progress: Callable[[float, str], object] = lambda done, step: None
    cancelled: Callable[[], bool] = lambda: False

    def step(self, done: float, step: str = "") -> None:
        """Report the share that is done, from 0 to 1. Raises `Cancelled` once the user has asked to stop."""
        if self.cancelled():
            raise Cancelled("Cancelled")
        self.progress(done, step)

    def part(self, start: float, stop: float) -> "Monitor":
        """Return a monitor for the part of the work that runs from `start` to `stop`."""
        return Monitor(lambda done, step: self.progress(start + done * (stop - start), step), self.cancelled)


SILENT = Monitor()
