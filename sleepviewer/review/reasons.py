"""What speaks for and against the stages of a review's epochs."""

from typing import NamedTuple

import numpy as np

from sleepviewer.core import MODEL_STAGES, Stage
from sleepviewer.review.review import Review

NOT_MEASURED = "its signs were not measured"


class StageReason(NamedTuple):
    stage: Stage
    text: str


def likeliest_stages(review: Review, epoch: int) -> list[Stage]:
    """Return the two likeliest stages. There are none in a blind review or an unstaged epoch."""
    probabilities = review.suggestions.probabilities
    if (
        review.blind
        or probabilities is None
        or not 0 <= epoch < len(probabilities)
        or np.isnan(probabilities[epoch, 0])
    ):
        return []
    return [MODEL_STAGES[column] for column in np.argsort(-probabilities[epoch], kind="stable")[:2]]


def stage_reasons(review: Review, epoch: int) -> list[StageReason]:
    """Return the `likeliest_stages`, each with its signs. There are none until the waves have been looked for."""
    rules = review.suggestions.rules
    if not rules or not (review.prediction and review.prediction.waves):
        return []
    stages = likeliest_stages(review, epoch)
    return [StageReason(stage, rules.reasons(epoch, stage) or NOT_MEASURED) for stage in stages]


def conflict_at(review: Review, epoch: int) -> str:
    """Say which rule an epoch's stage goes against, be it suggested or decided; nothing where there is none."""
    rules = review.suggestions.rules
    if review.blind or rules is None or not 0 <= epoch < len(rules.conflicts):
        return ""
    stage = review.stage_of(epoch)
    return rules.conflict_text(epoch, stage) if stage else ""
