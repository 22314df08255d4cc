"""Opening the samples of a reliability round in the window."""

from functools import partial
from pathlib import Path

from sleepviewer.gui.context import Context
from sleepviewer.review.rounds.compared_sample import ComparedSample
from sleepviewer.review.rounds.comparing import Disagreement
from sleepviewer.review.rounds.sample_review import SampleReview


def open_sample(context: Context, round_path: Path, number: int) -> None:
    """Open the scorer's own sample, blind."""
    context.folder = context.folder or round_path.parent
    context.show_review(partial(SampleReview, round_path, number, context.scorer, in_background=True))


def open_disagreement(context: Context, round_path: Path, scorer: str, disagreement: Disagreement) -> None:
    """Open a scorer's sample at a disagreement, with the reference's answers drawn over it."""
    context.show_review(partial(ComparedSample, round_path, disagreement.sample_number, scorer, context.scorer))
    if isinstance(context.review, ComparedSample):
        show_disagreement(context, context.review, context.review.disagreements.index(disagreement))


def show_disagreement(context: Context, review: ComparedSample, place: int) -> None:
    """Go to one of the open sample's disagreements, in the layout of its pass."""
    review.place = place % len(review.disagreements)
    disagreement = review.disagreements[review.place]
    context.state.display.set_pass(disagreement.scoring_pass)
    context.state.position.go_to_epoch(disagreement.epoch)
