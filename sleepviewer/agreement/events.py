"""How well two scorings of a stretch agree on its events: epoch by epoch, and event by event."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sleepviewer.agreement.night import match_events
from sleepviewer.core import APNEAS, EPOCH_S, HYPOPNEAS, Event, EventType, Floats, Integers, Pass
from sleepviewer.indices.concordance import confusion_matrix, f1_scores, kappa, overall_agreement, ratio


class EventKind(NamedTuple):
    label: str
    scoring_pass: Pass
    types: Collection[EventType]
    figure_key: str  # of the index in a night's report that counts them


EVENT_KINDS = {
    "breathing": EventKind("Apneas and hypopneas", Pass.BREATHING, APNEAS | HYPOPNEAS, "ahi"),
    "obstructive_apnea": EventKind("Obstructive apneas", Pass.BREATHING, {EventType.OBSTRUCTIVE_APNEA}, "oai"),
    "central_apnea": EventKind("Central apneas", Pass.BREATHING, {EventType.CENTRAL_APNEA}, "cai"),
    "mixed_apnea": EventKind("Mixed apneas", Pass.BREATHING, {EventType.MIXED_APNEA}, "mai"),
    "hypopnea": EventKind("Hypopneas", Pass.BREATHING, HYPOPNEAS, "hi"),
    "rera": EventKind("RERAs", Pass.BREATHING, {EventType.RERA}, "rera_index"),
    "arousal": EventKind("Arousals", Pass.AROUSALS, {EventType.AROUSAL}, "ari"),
    "leg_movement": EventKind("Leg movements", Pass.LIMBS, {EventType.LIMB_MOVEMENT}, "lmi"),
}
EVENT_FIGURES = ("epoch_agreement", "kappa", "positive_agreement", "precision", "recall", "f1")


class EventCounts(NamedTuple):
    """Counts add up over nights, and every figure follows from them."""

    epochs_neither: int = 0
    epochs_other_only: int = 0
    epochs_reference_only: int = 0
    epochs_both: int = 0
    paired: int = 0
    missed: int = 0  # events of the reference alone
    extra: int = 0


def epochs_touched(event: Event) -> range:
    """Return the epochs in which some of an event lies."""
    first = math.floor(event.onset_s / EPOCH_S)
    return range(first, max(math.ceil(event.end_s / EPOCH_S), first + 1))


def epochs_with(events: Iterable[Event]) -> set[int]:
    """Return the epochs that any of the events touches."""
    return {epoch for event in events for epoch in epochs_touched(event)}


def count_agreement(reference: Sequence[Event], other: Sequence[Event], epochs: Collection[int]) -> EventCounts:
    """Compare two scorings' events of one kind within some epochs."""
    compared = set(epochs)
    marked = (np.isin(sorted(compared), list(epochs_with(events))).astype(np.intp) for events in (reference, other))
    matrix = confusion_matrix(next(marked), next(marked), 2)

    def lies_within(*events: Event) -> bool:
        return not compared.isdisjoint(epochs_with(events))

    match = match_events(reference, other)
    paired = sum(lies_within(*pair) for pair in match.pairs)
    by_event = [paired, sum(map(lies_within, match.missed)), sum(map(lies_within, match.extra))]
    return EventCounts(*matrix.ravel().tolist(), *by_event)


def event_figures(counts: Integers | Floats) -> Floats:
    """Turn `EventCounts` in the last axis into EVENT_FIGURES, with NaN where one has no denominator."""
    matrix = counts[..., :4].reshape(*counts.shape[:-1], 2, 2)
    paired, missed, extra = np.moveaxis(counts[..., 4:], -1, 0)
    by_epoch = [overall_agreement(matrix), kappa(matrix), f1_scores(matrix)[..., 1]]
    by_event = [ratio(paired, paired + unmatched) for unmatched in (extra, missed, (missed + extra) / 2)]
    return np.stack([*by_epoch, *by_event], axis=-1)
