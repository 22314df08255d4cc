"""How far the review has come, in words."""

from collections import Counter
from typing import NamedTuple

from sleepviewer.core import Pass, Status
from sleepviewer.core.events import FINDING_PASSES, JUDGED_TYPES
from sleepviewer.formats.spelling import counted
from sleepviewer.review.event_queue import pending_events, worth_a_look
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
    statuses = Counter(event.status for event in review.events if event.type in types)
    at_once, suggested = statuses.pop(Status.ACCEPTED_RANGE, 0), statuses.pop(Status.SUGGESTED, 0)
    del statuses[Status.IMPORTED]
    rejected = rejected_count([event for event in review.manual.events if event.type in types])
    unsure_or_suggested = [
        event
        for event in pending_events(review, which)
        if event.status is Status.SUGGESTED or low < (event.probability or 0)
    ]
    waiting = list(worth_a_look(review, unsure_or_suggested))
    offered = sum(event.status is Status.SUGGESTED for event in waiting)
    doubtful = sum(low < (event.probability or 0) < high for event in waiting)
    spot_checks = sum(check.which is which for check in review.manual.entries.event_spot_checks)
    decided = statuses.total() + rejected
    of_findings = (event for event in review.events if FINDING_PASSES.get(event.type) is which)
    findings = Counter(event.type_name for event in of_findings if event.status is Status.SUGGESTED)
    return EventProgress(
        decided, at_once, offered, suggested - offered, doubtful, spot_checks, review.was_searched(which), findings
    )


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
