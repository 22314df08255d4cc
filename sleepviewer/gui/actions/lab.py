"""Work across scorers and nights."""

from functools import partial

from sleepviewer.gui.actions import files, scorers
from sleepviewer.gui.commands import SEPARATOR, Command, Submenu
from sleepviewer.gui.context import Context


def _show_compare_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.compare import CompareDialog

    CompareDialog(context).show()


def _show_agreement_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.agreement import AgreementDialog

    AgreementDialog(context).show()


def _show_round_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.round import RoundDialog

    RoundDialog(context).show()


def _show_training_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.training import TrainingDialog

    TrainingDialog(context).show()


MENU = Submenu(
    "&Lab",
    (
        Command("scorer", "Scorer and other reviews…", scorers.choose, ("Ctrl+U",), needs_review=False),
        Command("open_blind", "Open a recording blind…", partial(files.open_file, blind=True), needs_review=False),
        Command("score_blind", "Score this night blind", scorers.score_blind, reveals=True),
        SEPARATOR,
        Command(
            "compare",
            "Compare scorings of this night…",
            _show_compare_dialog,
            ("Ctrl+J",),
            reveals=True,
        ),
        Command("round", "Reliability round…", _show_round_dialog, needs_review=False),
        Command("agree", "Agreement study…", _show_agreement_dialog, needs_review=False),
        Command("train", "Learn from this lab's nights…", _show_training_dialog, needs_review=False),
    ),
)
