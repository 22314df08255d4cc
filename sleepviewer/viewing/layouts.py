"""Which of a montage's lanes each pass shows, and how much room they get."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sleepviewer.core import EFFORT_KINDS, FLOW_KINDS, Kind, Pass
from sleepviewer.lanes.lane import Lane

_MINOR = 0.6  # the weight of a kind that a layout does not name
_BRIEF_SHRINKAGE = {Kind.EEG: 1.5, Kind.EMG_CHIN: 4}


class Layout(NamedTuple):
    """A view of the scorer's montage, which it never changes."""

    scored_on: dict[str, frozenset[Kind]]  # what the pass needs, by its name in a sentence, the foremost first
    weights: dict[Kind, float]  # factors of the traces' own heights; 0 leaves a kind out
    brief_eeg: bool = False  # one EEG and the chin, drawn small, are enough to see an arousal


LAYOUTS = {
    Pass.AROUSALS: Layout(
        {"EEG": frozenset({Kind.EEG}), "chin EMG": frozenset({Kind.EMG_CHIN})},
        {
            **dict.fromkeys(Kind, 0),
            **dict.fromkeys((Kind.EEG, Kind.EOG, Kind.EMG_CHIN), 1.2),
            **dict.fromkeys(FLOW_KINDS, 1.4),
            Kind.UNKNOWN: _MINOR,
        },
    ),
    Pass.BREATHING: Layout(
        {"airflow": FLOW_KINDS | {Kind.FLOW_RIP}, "belts": EFFORT_KINDS, "SpO2": frozenset({Kind.SPO2})},
        {
            **dict.fromkeys((Kind.EOG, Kind.ECG, Kind.EMG_LEG, Kind.EMG_OTHER), 0),
            **dict.fromkeys((*FLOW_KINDS, Kind.FLOW_RIP), 3),
            **dict.fromkeys(EFFORT_KINDS, 1.8),
            **dict.fromkeys((Kind.SNORE, Kind.HEART_RATE, Kind.POSITION, Kind.CO2), 1),
            **dict.fromkeys((Kind.PAP_PRESSURE, Kind.PAP_OTHER), 0.8),
            Kind.SPO2: 1.6,
            Kind.EEG: 1.1,
            Kind.EMG_CHIN: 0.9,
        },
        brief_eeg=True,
    ),
    Pass.LIMBS: Layout(
        {"leg EMG": frozenset({Kind.EMG_LEG})},
        {
            **dict.fromkeys((Kind.EOG, Kind.ECG, Kind.SNORE, Kind.SPO2, Kind.HEART_RATE, *EFFORT_KINDS), 0),
            **dict.fromkeys(FLOW_KINDS, 1.5),
            Kind.EMG_LEG: 4,
            Kind.EMG_OTHER: 2,
            Kind.EEG: 1,
            Kind.EMG_CHIN: 0.9,
            Kind.POSITION: 1,
        },
        brief_eeg=True,
    ),
}


def working_lane(which: Pass, lanes: Sequence[Lane]) -> Lane | None:
    """Return the foremost lane that a pass's events are scored on; None in staging, or where there is none."""
    needs = LAYOUTS[which].scored_on.values() if which in LAYOUTS else ()
    return next((lane for kinds in needs for lane in lanes if lane.kind in kinds), None)


def arranged(which: Pass, lanes: Sequence[Lane]) -> list[Lane]:
    """Return the lanes of a pass. Staging, and a pass that has none of its signals, show the montage as it is."""
    if not working_lane(which, lanes):
        return list(lanes)
    layout = LAYOUTS[which]
    weighted = [lane._replace(weight=layout.weights.get(lane.kind, _MINOR)) for lane in lanes]
    shown = [lane for lane in weighted if lane.weight]
    return _with_brief_eeg(shown) if layout.brief_eeg else shown


def under_mask(which: Pass, lanes: Sequence[Lane]) -> list[Lane]:
    """Return the lanes of an event pass in a titration, where the device's flow replaces the other flow sensors."""
    if which is Pass.STAGES or not any(lane.kind is Kind.PAP_FLOW for lane in lanes):
        return list(lanes)
    return [lane for lane in lanes if lane.kind is Kind.PAP_FLOW or lane.kind not in FLOW_KINDS]


def _with_brief_eeg(lanes: Sequence[Lane]) -> list[Lane]:
    eeg = [lane for lane in lanes if lane.kind == Kind.EEG]
    # Arousals show best on the central EEG.
    spare = sorted(eeg, key=lambda lane: not lane.derivation.electrode.startswith("C"))[1:]
    return [
        lane if lane.trace.fitted else lane._replace(shrinkage=_BRIEF_SHRINKAGE.get(lane.kind, 1))
        for lane in lanes
        if lane not in spare
    ]


def missing_signals_text(which: Pass, lanes: Sequence[Lane], recorded: Collection[Kind]) -> str:
    """Say which of a pass's signals are not on the screen; empty where all are."""
    needs = LAYOUTS[which].scored_on if which in LAYOUTS else {}
    absent = {name: kinds for name, kinds in needs.items() if not any(lane.kind in kinds for lane in lanes)}
    lacking = [name for name, kinds in absent.items() if kinds.isdisjoint(recorded)]
    hidden = [name for name in absent if name not in lacking]
    parts = [f"No {' or '.join(lacking)} recorded"] if lacking else []
    if hidden:
        parts.append(f"Hidden: {', '.join(hidden)}")
    return ". ".join(parts)
