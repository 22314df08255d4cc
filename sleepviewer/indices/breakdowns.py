"""Figures that look closer at a period: the events' lengths, the arousals' causes, SpO2 in bands, and supine R."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec import structs

from sleepviewer.core import POSITIONS, Floats
from sleepviewer.indices.arousal_causes import CAUSE_LABELS
from sleepviewer.indices.figure import Figure
from sleepviewer.indices.periods import FigureMaker
from sleepviewer.indices.positions import SUPINE, UNKNOWN_POSITION
from sleepviewer.indices.sleep import REM
from sleepviewer.indices.tally import any_suggested

# By the index that counts them.
TIMED_EVENTS = {
    "oai": "obstructive_apnea",
    "cai": "central_apnea",
    "mai": "mixed_apnea",
    "ai": "apnea",
    "hi": "hypopnea",
}
# Each with its words, its lowest reading and the first reading above it.
SPO2_BANDS = {
    "spo2_95_100": ("95 to 100%", 95, math.inf),
    "spo2_90_94": ("90 to 94%", 90, 95),
    "spo2_85_89": ("85 to 89%", 85, 90),
    "spo2_80_84": ("80 to 84%", 80, 85),
    "spo2_70_79": ("70 to 79%", 70, 80),
    "spo2_below_70": ("below 70%", 0, 70),
}
_Named = Iterator[tuple[str, Figure]]


def breakdown_figures(maker: FigureMaker) -> dict[str, Figure]:
    """Return them by their keys without the period's prefix."""
    causes = [(name, maker.rate(name, label, maker.tallies[name])) for name, label in CAUSE_LABELS.items()]
    figures = (*_lengths(maker), *causes, *_spo2_bands(maker), *_supine_r(maker))
    return {name: structs.replace(figure, edition=1) for name, figure in figures}


def supine_r_time(maker: FigureMaker) -> Figure:
    """Return the minutes of R on the back. They are zero without R, and else need a position for some of it."""
    timeline, maker = maker.timeline, by_position(maker)
    in_r = maker.time & (timeline.codes == REM)
    if not (timeline.is_staged and timeline.has_time):
        return maker.figure("supine_r_min", "Supine R", None, "min", "nothing is staged")
    if in_r.any() and (timeline.positions[in_r] == UNKNOWN_POSITION).all():
        return maker.figure("supine_r_min", "Supine R", None, "min", "the position is not known")
    minutes = int((in_r & (timeline.positions == SUPINE)).sum()) / 60
    return maker.figure("supine_r_min", "Supine R", minutes, "min", maker.time_name)


def by_position(maker: FigureMaker) -> FigureMaker:
    """Return the maker for figures that rest on the positions, which may be only suggested."""
    return replace(maker, time_suggested=maker.time_suggested or any_suggested(maker.timeline.events_of(POSITIONS)))


def _lengths(maker: FigureMaker) -> _Named:
    for index_name, name in TIMED_EVENTS.items():
        index, noun = maker.index(index_name), name.replace("_", " ")
        durations_s = [event.duration_s for event in index.events]
        if index.value is None:
            why = index.denominator
        elif not durations_s:
            why = "there are none"
        else:
            why = "" if all(durations_s) else "the scoring does not give each one's length"
        longest = max(index.events, key=lambda event: event.duration_s, default=None)
        rows = (
            ("mean", sum(durations_s) / max(len(durations_s), 1), index.events),
            ("longest", max(durations_s, default=0), (longest,) if longest else ()),
        )
        for which, seconds, events in rows:
            key, label = f"{name}_{which}_s", f"{which.capitalize()} {noun}"
            figure = maker.figure(key, label, None if why else seconds, "s", why or f"the events in {maker.time_name}")
            yield key, figure if why else structs.replace(figure, provisional=index.provisional, events=events)


def _spo2_bands(maker: FigureMaker) -> _Named:
    for name, band in SPO2_BANDS.items():
        yield from _spo2_band(maker, name, *band)


def _spo2_band(maker: FigureMaker, name: str, words: str, lowest_pct: float, above_pct: float) -> _Named:
    def seconds(values: Floats) -> int:
        return int(np.count_nonzero((values >= lowest_pct) & (values < above_pct)))

    spo2, label = maker.timeline.spo2, f"SpO2 {words}"
    yield f"{name}_min", maker.statistic(f"{name}_min", label, spo2, lambda values: seconds(values) / 60, "min")
    yield (
        f"{name}_pct",
        maker.statistic(f"{name}_pct", label, spo2, lambda values: 100 * seconds(values) / len(values), "%"),
    )


def _supine_r(maker: FigureMaker) -> _Named:
    timeline, time = maker.timeline, supine_r_time(maker)
    yield "supine_r_min", time
    if timeline.is_staged:
        seconds = (timeline.codes == REM) & (timeline.positions == SUPINE)
        index = by_position(maker).within("supine R", "supine_r", seconds).index("ahi")
        yield "ahi_supine_r", structs.replace(index, denominator=time.denominator) if time.value is None else index
