"""A scan in portions, for a window that shows the rows as they come."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from sleepviewer.core import Monitor
from sleepviewer.review.listing.entry import WorklistEntry
from sleepviewer.review.listing.scanning import scan

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.05, 1.0


class ScanEnd(NamedTuple):
    is_complete: bool
    problems: list[str]  # the folders that cannot be read


def scan_in_batches(
    folder: Path, most: int | None, *, monitor: Monitor, preview: Callable[[list[WorklistEntry]], object]
) -> ScanEnd:
    """Hand the studies to `preview`, at first at short intervals. It stops after `most` of them."""
    problems: list[str] = []
    batch: list[WorklistEntry] = []
    pause_s, sent_at, is_complete = _FIRST_PAUSE_S, time.monotonic(), True
    with closing(scan(folder, problems.append)) as entries:
        for count, entry in enumerate(entries, 1):
            batch.append(entry)
            if count == most or monitor.cancelled():
                is_complete = False
                break
            if time.monotonic() - sent_at > pause_s:
                preview(batch)
                batch, sent_at, pause_s = [], time.monotonic(), min(2 * pause_s, _LONGEST_PAUSE_S)
    preview(batch)
    return ScanEnd(is_complete, problems)
