"""The line that stands for a lane's signal on a page."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sleepviewer.core import SILENT, Floats, Kind, Monitor, Recording
from sleepviewer.core.recording import sample_at
from sleepviewer.dsp.envelopes import envelope
from sleepviewer.lanes.gains import GainStep
from sleepviewer.lanes.lane import Lane, read_trace
from sleepviewer.sensors.oximetry import per_second, spo2_readings

# A long page is read in pieces, so that the whole night needs no more memory than this much of it.
_PIECE_S = 900
_BREATH_SHARE_OF_LANE = 0.56


def outline(
    recording: Recording, lane: Lane, span_s: tuple[float, float], columns_per_s: float, monitor: Monitor = SILENT
) -> tuple[Floats, Floats]:
    """Return the times and values of a line that touches each column's lowest and highest filtered sample."""
    rate_hz = lane.derivation.rate_hz
    # One more sample on each side takes a slow signal's line to the edges.
    start_s, stop_s = span_s[0] - 1 / rate_hz, span_s[1] + 1 / rate_hz
    edges_s = [*(start_s + passed_s for passed_s in range(0, math.ceil(stop_s - start_s), _PIECE_S)), stop_s]
    times_s, values = [], []
    for first_s, last_s in pairwise(edges_s):
        monitor.step(0)
        samples = read_trace(recording, lane.trace, lane.derivation, first_s, last_s)
        places, piece = envelope(samples, math.ceil((last_s - first_s) * columns_per_s))
        times_s.append((places + sample_at(first_s, rate_hz)) / rate_hz)
        values.append(piece)
    return np.concatenate(times_s), np.concatenate(values)


def centred(lane: Lane, steps: Sequence[GainStep], times_s: Floats, values: Floats) -> Floats:
    """Return how far a trace lies from its lane's middle, with a full breath of each gain step at one size."""
    if not steps:
        return values - lane.fit.middle
    starts_s, sizes = np.array(steps).T
    # A filtered trace swings about zero, whatever its gain.
    swing = values if lane.trace.low_hz else values - lane.fit.middle
    return swing * (_BREATH_SHARE_OF_LANE * lane.fit.span / sizes)[np.searchsorted(starts_s[1:], times_s)]


def readings(recording: Recording, lane: Lane, first_s: int, stop_s: int) -> Floats:
    """Return one value a second of a signal that is read as numbers."""
    read = spo2_readings if lane.kind == Kind.SPO2 else per_second
    return read(recording.read_derivation(lane.derivation, first_s, stop_s), lane.derivation.rate_hz)
