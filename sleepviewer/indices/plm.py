"""Which limb movements form periodic series."""

from collections.abc import Sequence
from typing import NamedTuple

from sleepviewer.core import BREATHING_EVENTS, Event, EventType, Rules
from sleepviewer.indices.spans import spans, touches

ASSOCIATION_S = 0.5  # a movement this close to a breathing event or an arousal belongs to it


class PeriodicMovements(NamedTuple):
    series: list[list[Event]]
    left_out: list[tuple[Event, str]]  # every other movement, with the reason

    @property
    def movements(self) -> list[Event]:
        return [movement for series in self.series for movement in series]


def limb_movements(events: Sequence[Event], rules: Rules) -> list[Event]:
    """Return the single movements. A PLMS event is one, unless it is so long that it must mark a whole series."""
    return [
        event
        for event in events
        if event.type is EventType.LIMB_MOVEMENT
        or (event.type is EventType.PLMS and event.duration_s <= rules.limb_max_s)
    ]


def periodic_movements(events: Sequence[Event], rules: Rules) -> PeriodicMovements:
    """Find the series among a night's events, which are in time order. Stages play no part."""
    movements = limb_movements(events, rules)
    breathing = [event for event in events if event.type in BREATHING_EVENTS]
    with_breathing = touches(*spans(movements), breathing, ASSOCIATION_S).tolist()
    left_out: list[tuple[Event, str]] = []
    chains: list[list[Event]] = []
    for movement, is_respiratory in zip(movements, with_breathing, strict=True):
        interval_s = round(movement.onset_s - chains[-1][-1].onset_s, 6) if chains else float("inf")
        # Some files give no durations.
        if movement.duration_s and not rules.limb_min_s <= round(movement.duration_s, 6) <= rules.limb_max_s:
            left_out.append((movement, f"not {rules.limb_min_s:g} to {rules.limb_max_s:g} s long"))
        elif is_respiratory:
            left_out.append((movement, f"within {ASSOCIATION_S:g} s of a breathing event"))
        elif interval_s < rules.plm_min_interval_s:
            left_out.append((movement, f"counted once with the movement under {rules.plm_min_interval_s:g} s before"))
        elif interval_s <= rules.plm_max_interval_s:
            chains[-1].append(movement)
        else:
            chains.append([movement])
    series = []
    for chain in chains:
        if len(chain) >= rules.plm_min_count:
            series.append(chain)
        else:
            left_out += [(movement, f"not in a series of {rules.plm_min_count} or more") for movement in chain]
    return PeriodicMovements(series, left_out)
