"""Whose review is open."""

from sleepviewer.gui.blind import blind_name
from sleepviewer.gui.context import Context


def choose(context: Context) -> None:
    """Open the dialog that changes the scorer."""
    from sleepviewer.gui.dialogs.scorer import ScorerDialog

    if context.has_review and context.review.is_sample:
        context.show_welcome()  # a sample is never taken over, nor followed by the night's own review
    ScorerDialog(context).show()


def become(context: Context, name: str) -> None:
    context.set_scorer(name)
    context.open_review(context.state.recording, name)


def score_blind(context: Context) -> None:
    state = context.state
    context.services.autosave.flush()
    context.open_review(state.recording, blind_name(state.recording, context.scorer), blind=True)
