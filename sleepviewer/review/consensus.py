"""The start of an adjudication: what the scorers agree on is settled, and the rest waits for a decision."""

from collections.abc import Sequence

from msgspec.structs import replace

from sleepviewer.agreement.night import disagreements, majority_vote
from sleepviewer.core import Event, Lights, Scoring, Stage, Status
from sleepviewer.detection.merging import new_suggestions


def personal_stages(scoring: Scoring) -> tuple[Stage | None, ...]:
    """A suggestion that its scorer never checked is not their opinion."""
    return tuple(
        stage if status.by_person else None for stage, status in zip(scoring.stages, scoring.statuses, strict=True)
    )


def consensus_draft(scorings: Sequence[Scoring]) -> Scoring:
    """Return the stages and events that all scorers gave as settled, and the majority's or anyone's as suggestions."""
    hypnograms = [personal_stages(scoring) for scoring in scorings]
    stages, disputed = majority_vote(hypnograms), set(disagreements(hypnograms))
    looked_at = {at for each in scorings for at, status in enumerate(each.statuses) if _was_looked_at(status)}
    statuses = (
        Status.NOT_SCORED if not stage else Status.SUGGESTED if epoch in disputed else _settled(epoch in looked_at)
        for epoch, stage in enumerate(stages)
    )
    lights = next((scoring.lights for scoring in scorings if scoring.lights != Lights()), Lights())
    scorers = ", ".join(scoring.scorer for scoring in scorings)
    return Scoring(
        tuple(stages), tuple(statuses), _events(scorings), lights, scorer=scorers, model="the scorers' majority"
    )


def _events(scorings: Sequence[Scoring]) -> tuple[Event, ...]:
    own = [[event for event in scoring.events if event.status.by_person] for scoring in scorings]
    pooled: list[Event] = []
    for events in own:
        pooled += new_suggestions(events, pooled)
    disputed = {event for events in own for event in new_suggestions(pooled, events)}
    return tuple(
        replace(event, status=Status.SUGGESTED if event in disputed else _settled(_was_looked_at(event.status)))
        for event in pooled
    )


def _was_looked_at(status: Status) -> bool:
    return status.by_person and status != Status.ACCEPTED_RANGE


def _settled(looked_at: bool) -> Status:
    """Scorers who accepted the same model's answer unseen agree, but have not checked it."""
    return Status.IMPORTED if looked_at else Status.ACCEPTED_RANGE
