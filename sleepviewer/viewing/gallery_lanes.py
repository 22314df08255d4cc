"""Which traces a tile of the gallery shows."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sleepviewer.core import Kind, Pass, Recording
from sleepviewer.core.montage import standard_montage
from sleepviewer.lanes.lane import Lane
from sleepviewer.viewing.display import Display


class _Wanted(NamedTuple):
    kinds: tuple[Kind, ...]  # the best first
    most: int


_FLOWS = (Kind.FLOW_PRESSURE, Kind.FLOW_THERMAL, Kind.PAP_FLOW, Kind.FLOW, Kind.FLOW_RIP)
_WANTED = {
    Pass.STAGES: (_Wanted((Kind.EEG,), 1), _Wanted((Kind.EOG,), 1), _Wanted((Kind.EMG_CHIN,), 1)),
    Pass.BREATHING: (
        _Wanted(_FLOWS, 2),
        _Wanted((Kind.EFFORT_THORAX, Kind.EFFORT_ABDOMEN, Kind.EFFORT_SUM), 2),
        _Wanted((Kind.SPO2,), 1),
    ),
    Pass.AROUSALS: (_Wanted((Kind.EEG,), 3), _Wanted((Kind.EMG_CHIN,), 1)),
    Pass.LIMBS: (_Wanted((Kind.EMG_LEG,), 2),),
}


class GalleryLanes:
    """The scorer's own traces, and the standard ones of any kind that the scorer has hidden."""

    def __init__(self, recording: Recording, display: Display) -> None:
        own = display.montage_lanes
        own_kinds = {lane.kind for lane in own}
        standard = display.all_lanes.of(standard_montage(recording.channels))
        self._lanes = [*own, *(lane for lane in standard if lane.kind not in own_kinds)]

    def of(self, which: Pass, channels: Collection[str]) -> tuple[Lane, ...]:
        """Return what a pass is judged by, from the top. Traces with these labels are preferred."""
        return tuple(lane for wanted in _WANTED[which] for lane in _chosen(self._lanes, wanted, channels))


def _chosen(lanes: Sequence[Lane], wanted: _Wanted, channels: Collection[str]) -> list[Lane]:
    fitting = [lane for kind in wanted.kinds for lane in lanes if lane.kind == kind]
    kept = sorted(fitting, key=lambda lane: lane.derivation.label not in channels)[: wanted.most]
    return [lane for lane in fitting if lane in kept]
