"""Predictions for tests of what is done with them."""

import numpy as np

from sleepviewer.core import MODEL_STAGES, Prediction, Stage
from sleepviewer.core.waves import WaveKind, Waves, WaveTrack


def prediction_of(stages, confidence=0.9):
    """Return a prediction that gives these stages. `confidence` is one number, or one for each epoch."""
    count = len(stages)
    confidence = np.broadcast_to(confidence, count)
    probabilities = np.full((count, len(MODEL_STAGES)), np.nan, np.float32)
    for epoch, stage in enumerate(stages):
        if stage in MODEL_STAGES:
            probabilities[epoch] = (1 - confidence[epoch]) / 4
            probabilities[epoch, MODEL_STAGES.index(stage)] = confidence[epoch]
    unscorable = np.array([stage == Stage.U for stage in stages])
    return Prediction("test model", probabilities, unscorable, {"C4-M1": unscorable})


def torn_between(first, second, count):
    """Return a prediction that only just favours `first` in every epoch, so that a few corrections turn it."""
    prediction = prediction_of([first] * count)
    prediction.probabilities[:] = 0.01
    prediction.probabilities[:, [MODEL_STAGES.index(first), MODEL_STAGES.index(second)]] = 0.5, 0.47
    return prediction


def track_of(spans_s, count, lost=(), **fields):
    """Return waves of one kind, measured in all epochs but the lost ones."""
    return WaveTrack("F4-M1", np.reshape(spans_s, (-1, 2)).astype(float), ~np.isin(np.arange(count), lost), **fields)


def slow_waves_of(seconds, **fields):
    """Return waves that hold this many seconds of slow waves in each epoch."""
    spans_s = [(30 * epoch, 30 * epoch + each) for epoch, each in enumerate(seconds) if each]
    return Waves({WaveKind.SLOW_WAVE: track_of(spans_s, len(seconds), **fields)})
