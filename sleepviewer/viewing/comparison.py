"""The epochs that a doubtful one is compared with: its neighbours, and what the scorer decided elsewhere."""

from typing import NamedTuple

import numpy as np

from sleepviewer.core import MODEL_STAGES, Stage
from sleepviewer.review.reasons import likeliest_stages
from sleepviewer.review.review import Review


class ComparedEpoch(NamedTuple):
    title: str
    epoch: int | None  # None where there is none to show


def compared_epochs(review: Review, epoch: int) -> list[ComparedEpoch]:
    """Return the epochs before and after, and an example of each of the two likeliest stages."""
    compared = [
        ComparedEpoch("Before", epoch - 1) if epoch else ComparedEpoch("The recording begins here", None),
        ComparedEpoch("After", epoch + 1)
        if epoch + 1 < review.recording.epoch_count
        else ComparedEpoch("The recording ends here", None),
    ]
    for stage in likeliest_stages(review, epoch):
        example = closest_example(review, epoch, stage)
        compared.append(ComparedEpoch(f"No other {stage} decided yet" if example is None else "You decided", example))
    return compared


def closest_example(review: Review, epoch: int, stage: Stage) -> int | None:
    """Return the epoch most like this one that was decided as a stage, one by one. The neighbours are shown anyway."""
    examples = np.array(
        [at for at, decided in review.manual.looked_at.items() if decided is stage and abs(at - epoch) > 1]
    )
    if not len(examples):
        return None
    rules = review.suggestions.rules
    if rules:  # the queue has many an odd epoch decided, which makes a poor example
        keeps_rules = rules.conflicts[examples, MODEL_STAGES.index(stage)] == 0
        examples = examples[keeps_rules] if keeps_rules.any() else examples
    examples = examples[np.argsort(np.abs(examples - epoch), kind="stable")]
    embedding = review.prediction.embedding if review.prediction else None
    if embedding is None:
        return int(examples[0])
    distances = np.linalg.norm(embedding[examples] - embedding[epoch], axis=1)
    return int(examples[np.nan_to_num(distances, nan=np.inf).argmin()])
