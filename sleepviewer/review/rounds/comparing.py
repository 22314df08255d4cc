"""One scorer's sample against the reference's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sleepviewer.agreement.events import EVENT_KINDS, EventCounts, count_agreement, epochs_touched, epochs_with
from sleepviewer.core import Event, Integers, Pass, Scoring, Stage
from sleepviewer.indices.concordance import confusion_matrix
from sleepviewer.indices.limbs import joined_legs
from sleepviewer.review.rounds.document import Sample


class Disagreement(NamedTuple):
    """An epoch that counts against the scorer."""

    sample_number: int
    epoch: int
    scoring_pass: Pass
    reference_answer: str
    scorer_answer: str


class SampleComparison(NamedTuple):
    stages: Integers  # a confusion matrix over every stage, since a U against a stage is a disagreement too
    events: dict[str, EventCounts]  # by EVENT_KINDS
    disagreements: list[Disagreement]


def compare_sample(sample: Sample, reference: Scoring, other: Scoring) -> SampleComparison:
    """Compare the events as they were marked, whatever stage their epoch was given."""
    stages = [[scoring.stages[epoch] or Stage.U for epoch in sample.epochs] for scoring in (reference, other)]
    expected_codes, given_codes = (np.array([list(Stage).index(stage) for stage in each]) for each in stages)
    found = [
        Disagreement(sample.number, epoch, Pass.STAGES, expected, given)
        for epoch, expected, given in zip(sample.epochs, *stages, strict=True)
        if expected != given
    ]
    expected_events, given_events = _events_by_kind(sample, reference), _events_by_kind(sample, other)
    for which in sample.passes:
        found += _event_disagreements(sample, which, expected_events, given_events)
    return SampleComparison(
        confusion_matrix(expected_codes, given_codes, len(Stage)),
        {kind: count_agreement(events, given_events[kind], sample.epochs) for kind, events in expected_events.items()},
        sorted(found, key=lambda each: each.epoch),
    )


def _events_by_kind(sample: Sample, scoring: Scoring) -> dict[str, list[Event]]:
    rules = sample.study.rules
    by_kind = {
        name: [event for event in scoring.events if event.type in kind.types]
        for name, kind in EVENT_KINDS.items()
        if kind.scoring_pass in sample.passes and (name != "rera" or rules.scores_reras)
    }
    if "leg_movement" in by_kind:
        by_kind["leg_movement"] = [movement[0] for movement in joined_legs(scoring.events, rules)]
    return by_kind


def _event_disagreements(
    sample: Sample, which: Pass, expected: dict[str, list[Event]], given: dict[str, list[Event]]
) -> Iterator[Disagreement]:
    kinds = [name for name in expected if EVENT_KINDS[name].scoring_pass is which]
    disputed = {epoch for name in kinds for epoch in epochs_with(expected[name]) ^ epochs_with(given[name])}
    for epoch in sorted(disputed.intersection(sample.epochs)):
        answers = (_answer([event for name in kinds for event in each[name]], epoch) for each in (expected, given))
        yield Disagreement(sample.number, epoch, which, *answers)


def _answer(events: Sequence[Event], epoch: int) -> str:
    return ", ".join(sorted({event.type_name for event in events if epoch in epochs_touched(event)})) or "None"
