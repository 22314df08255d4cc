"""How well scorings agree over many nights on events, and on the indices that count them."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from sleepviewer.agreement.bootstrap import Interval, interval, night_weights
from sleepviewer.agreement.events import EVENT_FIGURES, EVENT_KINDS, EventCounts, count_agreement, event_figures
from sleepviewer.agreement.limits import Limits, limits_of_agreement
from sleepviewer.core import Event, Floats
from sleepviewer.indices.concordance import intraclass_correlation, ratio

EVENT_INDICES = {"ahi": "AHI", "ari": "Arousal index", "plmi": "PLMI"}
_SIDES_SWAPPED = [0, 2, 1, 3, 4, 6, 5]  # the places in EventCounts


class CountedNight(NamedTuple):
    """One scoring of a night as its report counts it. What was not scored has no entry."""

    epochs: frozenset[int] = frozenset()  # those that it has scored between the lights
    events: Mapping[str, Sequence[Event]] = {}  # by EVENT_KINDS
    indices: Mapping[str, float] = {}  # by EVENT_INDICES


CountedNights = Sequence[CountedNight]  # of one rater; every rater has the same nights, on the same time
_Pairs = Sequence[tuple[CountedNights, CountedNights]]  # the reference first


class KindAgreement(NamedTuple):
    figures: dict[str, Interval]  # by EVENT_FIGURES
    night_count: int  # that some pair has scored
    counts: EventCounts  # summed over nights and pairs


class IndexAgreement(NamedTuple):
    icc: Interval
    night_count: int
    limits: Limits | None
    values: Floats  # each pair's nights in turn, with NaN where an index is missing
    reference: Floats


class EventComparison(NamedTuple):
    kinds: dict[str, KindAgreement]
    indices: dict[str, IndexAgreement]


def event_study(
    scorers: Sequence[CountedNights], auto: CountedNights | None = None, clinical: CountedNights | None = None
) -> dict[str, EventComparison]:
    """Return each comparison in which some pair of scorings has scored the same events of a night."""
    automatic, routine = [auto] if auto else [], [clinical] if clinical else []
    pairs: dict[str, _Pairs] = {
        "auto_vs_scorers": list(product(scorers, automatic)),
        "between_scorers": list(combinations(scorers, 2)),
        "auto_vs_clinical": list(product(routine, automatic)),
        "scorers_vs_clinical": list(product(routine, scorers)),
    }
    weights = night_weights(len(scorers[0]))
    found = {name: _comparison(each, weights, both_ways=name == "between_scorers") for name, each in pairs.items()}
    return {name: comparison for name, comparison in found.items() if comparison.kinds}


def _comparison(pairs: _Pairs, weights: Floats, *, both_ways: bool) -> EventComparison:
    kinds = {name: _kind_agreement(name, pairs, weights, both_ways) for name in EVENT_KINDS}
    scored = {name: kind for name, kind in kinds.items() if kind}
    if not scored:
        return EventComparison({}, {})
    return EventComparison(scored, {name: _index_agreement(name, pairs, weights) for name in EVENT_INDICES})


def _kind_agreement(kind: str, pairs: _Pairs, weights: Floats, both_ways: bool) -> KindAgreement | None:
    counts = np.array([[_night_counts(kind, *nights) for nights in zip(*pair, strict=True)] for pair in pairs])
    if not counts.any():
        return None
    ordered = [*counts, *counts[..., _SIDES_SWAPPED]] if both_ways else list(counts)
    samples = _mean_where_defined([event_figures(weights @ nights) for nights in ordered])
    return KindAgreement(
        dict(zip(EVENT_FIGURES, map(interval, samples.T), strict=True)),
        int(counts.any(axis=(0, 2)).sum()),
        EventCounts(*counts.sum(axis=(0, 1)).tolist()),
    )


def _night_counts(kind: str, reference: CountedNight, other: CountedNight) -> EventCounts:
    if kind not in reference.events or kind not in other.events:
        return EventCounts()
    return count_agreement(reference.events[kind], other.events[kind], reference.epochs & other.epochs)


def _index_agreement(name: str, pairs: _Pairs, weights: Floats) -> IndexAgreement:
    table = np.array([[[night.indices.get(name, np.nan) for night in rater] for rater in pair] for pair in pairs])
    samples = _mean_where_defined([intraclass_correlation(first, second, weights) for first, second in table])
    reference, values = table[:, 0].ravel(), table[:, 1].ravel()
    night_count = int(np.isfinite(table).all(axis=1).any(axis=0).sum())
    limits = limits_of_agreement(values, reference) if night_count > 1 else None
    return IndexAgreement(interval(samples), night_count, limits, values, reference)


def _mean_where_defined(by_pair: Sequence[Floats]) -> Floats:
    return ratio(np.nansum(by_pair, axis=0), np.isfinite(by_pair).sum(axis=0))
