"""Whose review is open."""

from typing import TYPE_CHECKING

from sleepviewer.core import Recording
from sleepviewer.gui.commands import opens_dialog
from sleepviewer.review.saved import saved_documents

if TYPE_CHECKING:
    from sleepviewer.gui.window import Window

choose = opens_dialog("scorer", "ScorerDialog")


def blind_name(recording: Recording, scorer: str) -> str:
    """Return the name for a scorer's blind review. One that has seen suggestions cannot become blind."""
    sighted = {each.scorer.casefold() for each in saved_documents(recording, skip_unreadable=True) if not each.blind}
    while scorer.casefold() in sighted:
        scorer += " blind"
    return scorer


def become(window: "Window", name: str) -> None:
    window.set_scorer(name)
    window.open_night(window.night.recording, name)


def score_blind(window: "Window") -> None:
    night = window.night
    night.autosave.flush()
    window.open_night(night.recording, blind_name(night.recording, window.scorer), blind=True)
