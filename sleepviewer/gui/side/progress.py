"""How far the review has come, in words."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from sleepviewer.core import EventType, Pass, Status
from sleepviewer.core.event_index import EventIndex
from sleepviewer.core.events import FINDING_PASSES, JUDGED_TYPES
from sleepviewer.detection.merging import possible_rivals
from sleepviewer.formats.spelling import counted
from sleepviewer.review.event_queue import CountingTime, are_waiting
from sleepviewer.review.progress import reviewed_counts
from sleepviewer.review.review import Review
from sleepviewer.review.saved import rejected_count

_DOUBTFUL_BETWEEN = (0.2, 0.8)


class EventProgress(NamedTuple):
    """How far one pass has come."""

    decided: int  # by a person, one by one
    at_once: int
    suggested: int  # those that the queue and the gallery offer
    skipped: int  # suggestions that would count in nothing, as in wake
    doubtful: int  # of the suggestions and the possible misses
    spot_checks: int
    was_searched: bool
    findings: dict[str, int]  # pending, by type; the queue passes them by, and accepting the rest takes them along

    @property
    def text(self) -> str:
        if not (self.was_searched or self.suggested or self.skipped or self.at_once):
            return f"{self.decided} decided\nNot searched for suggestions"
        lines = [f"{self.decided} decided, {self.doubtful} doubtful left"]
        if self.skipped:
            lines.append(f"{self.suggested} pending, {self.skipped} more outside sleep")
        elif self.suggested or not self.at_once:
            lines.append(f"{counted(self.suggested, 'suggestion')} pending")
        else:
            lines.append(f"{self.at_once} accepted at once")
        lines += [f"{name}: {count} pending" for name, count in self.findings.items()]
        if self.spot_checks and not self.findings:  # there is room for three lines
            lines.append(f"Stretches spot-checked: {self.spot_checks}")
        return "\n".join(lines)


def event_progress(review: Review, which: Pass) -> EventProgress:
    """Count what has been decided in a pass with events, and what is left."""
    types, (low, high) = JUDGED_TYPES[which], _DOUBTFUL_BETWEEN
    standing, misses, time = review.counting.standing, review.counting.possible_misses, CountingTime(review)
    is_judged = standing.columns.has_type(types)

    def count(*statuses: Status) -> int:
        return int(np.count_nonzero(is_judged & standing.columns.has_status(statuses)))

    offered, offered_misses = (
        index.columns.probabilities[are_waiting(index.columns, which, time)] for index in (standing, misses)
    )
    doubtful = sum(int(np.count_nonzero((low < odds) & (odds < high))) for odds in (offered, offered_misses))
    of_findings = standing.of_types(finding for finding, its_pass in FINDING_PASSES.items() if its_pass is which)
    return EventProgress(
        decided=count(Status.ACCEPTED, Status.CORRECTED, Status.SCORED) + _rejected_count(review.counting.own, types),
        at_once=count(Status.ACCEPTED_RANGE),
        suggested=len(offered),
        skipped=count(Status.SUGGESTED) - len(offered),
        doubtful=doubtful,
        spot_checks=sum(check.which is which for check in review.manual.entries.event_spot_checks),
        was_searched=review.was_searched(which),
        findings=Counter(event.type_name for event in of_findings if event.status is Status.SUGGESTED),
    )


def _rejected_count(own: EventIndex, types: frozenset[EventType]) -> int:
    rejected = own.picked(own.columns.has_type(types) & own.columns.has_status([Status.REJECTED]))
    return rejected_count(possible_rivals(own, rejected))


def progress_text(review: Review) -> str:
    done, total = reviewed_counts(review.document())
    in_ranges = sum(decision.status == Status.ACCEPTED_RANGE for decision in review.manual.decisions.values())
    lines = [f"{done} of {total} " + (f"reviewed, {in_ranges} in ranges" if in_ranges else "epochs reviewed")]
    if review.suggestions.adapted and done - in_ranges < total:
        from sleepviewer.review.assurance import errors_left

        left = errors_left(review)
        if left:
            lines.append(f"Probably still wrong: {left.expected:.0f} ({left.low} to {left.high})")
    drawn = review.spot_checks
    if drawn:
        lines.append(f"Spot check: {sum(epoch in review.manual.decisions for epoch in drawn)} of {len(drawn)} done")
    return "\n".join(lines)
