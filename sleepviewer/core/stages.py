"""Sleep stages, and who stands behind a stage or an event."""

from enum import StrEnum

EPOCH_S = 30


class Stage(StrEnum):
    """An epoch that nobody has scored has no stage: it is `None`, which is neither U nor W."""

    W = "W"
    N1 = "N1"
    N2 = "N2"
    N3 = "N3"
    R = "R"
    U = "U"
    N = "N"  # NREM that is not divided into N1 to N3, as in infants; no model suggests it


# The order of the columns of every table of probabilities.
MODEL_STAGES = (Stage.W, Stage.N1, Stage.N2, Stage.N3, Stage.R)
NREM_DEPTHS = (Stage.N1, Stage.N2, Stage.N3)
SLEEP_STAGES = frozenset({*NREM_DEPTHS, Stage.N, Stage.R})


class Status(StrEnum):
    NOT_SCORED = "not_scored"
    SUGGESTED = "suggested"  # automatic, and nobody has checked it
    POSSIBLE_MISS = "possible_miss"  # an event too doubtful to suggest; it counts in nothing and is never exported
    ACCEPTED = "accepted"  # a person looked at the suggestion and agreed
    ACCEPTED_RANGE = "accepted_range"  # a person accepted many suggestions at once
    CORRECTED = "corrected"  # a person changed the suggestion
    SCORED = "scored"  # a person's own, with no suggestion before it
    IMPORTED = "imported"  # a person's, from another program's file
    REJECTED = "rejected"  # a suggested event that a person turned down; kept so that a rerun leaves it out

    @property
    def by_person(self) -> bool:
        """Whether a person stands behind it."""
        return self not in _NOT_BY_PERSON

    @property
    def is_pending(self) -> bool:
        """Whether it waits for a person to accept or reject it."""
        return self in PENDING_STATUSES


PENDING_STATUSES = frozenset({Status.SUGGESTED, Status.POSSIBLE_MISS})
_NOT_BY_PERSON = frozenset({Status.NOT_SCORED, Status.SUGGESTED, Status.POSSIBLE_MISS, Status.REJECTED})
