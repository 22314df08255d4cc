"""Whether a period has Cheyne-Stokes breathing by the rule, from the episodes that stand."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from msgspec import structs

from sleepviewer.core import Event, EventType
from sleepviewer.dsp.seconds import seconds_within
from sleepviewer.indices.classes import mostly_lost
from sleepviewer.indices.figure import Figure
from sleepviewer.indices.periods import FigureMaker
from sleepviewer.indices.spans import spans, touches
from sleepviewer.indices.tally import any_suggested

CENTRAL_EVENTS = frozenset({EventType.CENTRAL_APNEA, EventType.CENTRAL_HYPOPNEA})
# Most labs give hypopneas no type. Within an episode, they are taken for central.
MAY_BE_CENTRAL = CENTRAL_EVENTS | {EventType.HYPOPNEA, EventType.APNEA}
_ROWS = {
    "cheyne_stokes": ("Cheyne-Stokes breathing by the rule", ""),
    "cheyne_stokes_min": ("Cheyne-Stokes breathing", "min"),
    "cheyne_stokes_index": ("Central events in Cheyne-Stokes breathing", "/h"),
    "cheyne_stokes_cycle_s": ("Cheyne-Stokes cycle", "s"),
}


def cheyne_stokes_figures(maker: FigureMaker) -> dict[str, Figure]:
    """Return the verdict, with the minutes, the index and the cycle length behind it."""
    figures = _figures(maker)
    return figures | {"cheyne_stokes": structs.replace(figures["cheyne_stokes"], is_verdict=True)}


def _figures(maker: FigureMaker) -> dict[str, Figure]:
    timeline, rules, tally = maker.timeline, maker.timeline.study.rules, maker.tallies["ahi_1a"]
    episodes = timeline.events_of({EventType.CHEYNE_STOKES})
    missing = _why_not_assessed(maker, episodes)
    if missing:
        return {name: maker.figure(name, label, None, unit, missing) for name, (label, unit) in _ROWS.items()}
    central = tally.of_types(MAY_BE_CENTRAL).during(maker.time)
    events = tuple(compress(central, touches(*spans(central), episodes).tolist()))
    time_min = int(maker.time.sum()) / 60
    per_hour, words = 60 * len(events) / time_min, f"{time_min:.1f} min of {maker.time_name}"
    values: dict[str, tuple[float | None, str]] = {
        "cheyne_stokes": (int(per_hour >= rules.cheyne_stokes_min_per_h), words),
        "cheyne_stokes_min": (int(maker.time[seconds_within(episodes, timeline.length)].sum()) / 60, words),
        "cheyne_stokes_index": (per_hour, words),
        "cheyne_stokes_cycle_s": _cycle(events, episodes),
    }
    if time_min < rules.cheyne_stokes_min_time_min:
        values["cheyne_stokes"] = None, f"the rule needs {rules.cheyne_stokes_min_time_min:g} min of {maker.time_name}"
    is_pending = any_suggested(episodes) or tally.provisional or maker.time_suggested
    return {
        name: structs.replace(
            maker.figure(name, _ROWS[name][0], value, _ROWS[name][1], why),
            provisional=value is not None and is_pending,
            events=events,
        )
        for name, (value, why) in values.items()
    }


def _why_not_assessed(maker: FigureMaker, episodes: Sequence[Event]) -> str:
    timeline = maker.timeline
    if maker.tallies["ahi_1a"].missing or not maker.time.any():
        return maker.tallies["ahi_1a"].missing or f"there is no {maker.time_name}"
    if episodes:
        return ""
    if EventType.CHEYNE_STOKES not in timeline.scoring.sought:
        return "nobody looked for it"
    if mostly_lost(timeline.valid_flow, maker.time):
        return f"airflow works for under half of the {maker.time_name}"
    are_many_untyped = (maker.index("uai").value or 0) >= timeline.study.rules.cheyne_stokes_min_per_h
    return "the type of too many apneas is not known" if are_many_untyped else ""


def _cycle(events: Sequence[Event], episodes: Sequence[Event]) -> tuple[float | None, str]:
    onsets_s, _ = spans(events)
    in_one_episode = np.diff(np.searchsorted(spans(episodes)[0], spans(events)[1], "right")) == 0
    cycles_s = np.diff(onsets_s)[in_one_episode]
    if not len(cycles_s):
        return None, "no episode holds two central events"
    return float(np.median(cycles_s)), "the median, from one central event's start to the next"
