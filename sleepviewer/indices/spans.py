"""Events as arrays of times."""

from collections.abc import Sequence

import numpy as np

from sleepviewer.core import Event, Flags, Floats


def spans(events: Sequence[Event]) -> tuple[Floats, Floats]:
    """Return the onsets and the ends."""
    onsets_s = np.array([event.onset_s for event in events], np.float64)
    return onsets_s, onsets_s + np.array([event.duration_s for event in events], np.float64)


def touches(starts_s: Floats, stops_s: Floats, others: Sequence[Event], margin_s: float = 0) -> Flags:
    """Tell for each span whether it comes within the margin of one of the others, which are in time order."""
    onsets_s, ends_s = spans(others)
    latest_end_s = np.concatenate([[-np.inf], np.maximum.accumulate(ends_s)])
    return latest_end_s[np.searchsorted(onsets_s, stops_s + margin_s, "right")] >= starts_s - margin_s
