"""psgscoring's respiratory scoring, run on our recordings for the detection benchmarks."""

from collections.abc import Iterator

import numpy as np
import psgscoring
from psgscoring.constants import SCORING_PROFILES

from sleepviewer.core import Floats, Kind, Recording
from sleepviewer.core.derivations import standard_derivations


def peer_signals(recording: Recording, *kinds: Kind) -> Iterator[tuple[Floats, float]]:
    """Yield the samples and the rate of each derivation of these kinds."""
    for kind in kinds:
        for derivation in standard_derivations(recording.channels):
            if derivation.kind is kind:
                yield recording.read_derivation(derivation).astype(np.float64), derivation.rate_hz


def peer_breathing(recording: Recording, stages: list[str]) -> list[dict]:
    """Return its apneas and hypopneas, under its default profile."""
    flow, flow_hz = next(peer_signals(recording, Kind.FLOW_THERMAL, Kind.FLOW, Kind.FLOW_PRESSURE))
    pressure, thorax, abdomen, spo2 = (
        next(peer_signals(recording, kind), (None, None))
        for kind in (Kind.FLOW_PRESSURE, Kind.EFFORT_THORAX, Kind.EFFORT_ABDOMEN, Kind.SPO2)
    )
    result = psgscoring.detect_respiratory_events(
        flow,
        thorax[0],
        abdomen[0],
        spo2[0],
        flow_hz,
        spo2[1],
        stages,
        hypop_flow=pressure[0],
        sf_hypop=pressure[1],
        scoring_profile=SCORING_PROFILES["aasm_v3_rec"],
    )
    if not result["success"]:
        raise SystemExit(f"psgscoring failed: {result['error']}")
    return result["events"]
