"""How many errors a look at an epoch is expected to remove: its own, and those that its lesson puts right."""

import numpy as np

from sleepviewer.core import MODEL_STAGES, Flags, Floats, Integers
from sleepviewer.staging.evidence import Distances

_LOOKS, _TAUGHT = 48, 200  # only this many of the most doubtful epochs are tried, and can be put right
_LOG_ODDS_PER_SURPRISE = 4.0
_TURN_WEIGHT = 0.5  # of the suggestions that turn, beside the probabilities that only move


def look_worth(
    probabilities: Floats, suggested: Integers, is_waiting: Flags, decided: Integers, distances: Distances
) -> Floats:
    """Return each epoch's worth; NaN where it has no probabilities. Stages are given as their `stage_codes`."""
    worth = 1 - probabilities[np.arange(len(suggested)), suggested]
    waiting = np.flatnonzero(is_waiting)
    taught = waiting[np.argsort(-worth[waiting], kind="stable")[:_TAUGHT]]
    looks = taught[:_LOOKS]
    reach = distances.reach(looks, taught, decided) * (looks[:, None] != taught)
    # The two likeliest answers to each look. The stages come first in these tables, which is far quicker.
    answers = np.argsort(-probabilities[looks], axis=1)[:, :2].T
    chances = probabilities[looks, answers]
    surprises = np.eye(len(MODEL_STAGES), dtype=np.float32)[:, answers] - probabilities[looks].T[:, None]
    before = probabilities[taught].T[:, None, None]
    after = before * np.exp(_LOG_ODDS_PER_SURPRISE * surprises[..., None] * reach)
    after /= after.sum(axis=0)
    kept = np.take_along_axis(after, before.argmax(axis=0)[None], axis=0)[0]
    turned, moved = after.max(axis=0) - kept, ((after - before) ** 2).sum(axis=0)
    gains = (_TURN_WEIGHT * turned + moved).sum(axis=-1)
    worth[looks] += (chances * gains).sum(axis=0) / chances.sum(axis=0)
    return worth
