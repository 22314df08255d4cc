"""A first suggestion for the page on the screen, well before the night is staged."""

from collections.abc import Sequence

import numpy as np

_BEFORE, _AFTER = 8, 24  # epochs; a scorer pages forward
# GSSC scales a channel by its spread over the night, which the nearby epochs alone would misjudge.
_PROBE_COUNT = 60
_SHORTEST_NIGHT_EPOCHS = 240  # fewer are staged about as soon


def nearby_epochs(epochs: Sequence[int], shown_epoch: int) -> tuple[list[int], list[int]]:
    """Return the epochs to stage first, and all that are read for that. There are none where it would gain nothing."""
    if len(epochs) < _SHORTEST_NIGHT_EPOCHS:
        return [], []
    place = int(np.searchsorted(epochs, shown_epoch))
    nearby = list(epochs[max(place - _BEFORE, 0) : place + _AFTER])
    return nearby, sorted({*nearby, *epochs[:: len(epochs) // _PROBE_COUNT]})
