"""What the window says and offers while a sample of a reliability round is open."""

from collections.abc import Callable, Iterator
from functools import partial

from sleepviewer.gui.banners import Banner
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.round import RoundDialog
from sleepviewer.gui.dialogs.round_steps import FinishDialog
from sleepviewer.gui.samples import show_disagreement
from sleepviewer.review.rounds.compared_sample import ComparedSample
from sleepviewer.review.rounds.sample_review import SampleReview
from sleepviewer.viewing.passes import PASS_NAMES


def sample_banners(context: Context) -> Iterator[Banner]:
    """Yield what stands in place of the banners about signing."""
    review = context.review
    if not isinstance(review, SampleReview):
        return
    sample = review.sample
    title = f"Round {review.round.document.name}, sample {sample.number}"
    answers: dict[str, Callable[[], object]] = {"The round…": lambda: RoundDialog(context).show()}
    if isinstance(review, ComparedSample):
        step = partial(show_disagreement, context, review)
        steps = {"Previous": lambda: step(review.place - 1), "Next": lambda: step(review.place + 1)}
        yield Banner(_both_answers(review), "purple", {**steps, **answers}, closable=False)
    elif review.read_only:
        yield Banner(f"{title}. {review.read_only}.", "green" if review.signed else "amber", answers, closable=False)
    else:
        text = f"{title}: score epochs {sample.epochs.start + 1} to {sample.epochs.stop}, with their events."
        finish = {"Finish the sample…": lambda: FinishDialog(context, review).show()}
        yield Banner(text, "blue", {**finish, **answers}, closable=False)


def _both_answers(review: ComparedSample) -> str:
    shown = review.disagreements[review.place]
    return (
        f"{PASS_NAMES[shown.scoring_pass]}, epoch {shown.epoch + 1}.   "
        f"Reference, {review.round.document.reference}: {shown.reference_answer}.   "
        f"{review.scorer}: {shown.scorer_answer}.   "
        f"({review.place + 1} of {len(review.disagreements)} in sample {shown.sample_number})"
    )
