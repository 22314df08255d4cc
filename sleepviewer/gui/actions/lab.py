"""Work across scorers and nights."""

from functools import partial

from sleepviewer.gui.actions import files, scorers
from sleepviewer.gui.commands import SEPARATOR, Command, Submenu, opens_dialog

MENU = Submenu(
    "&Lab",
    (
        Command("scorer", "Scorer and other reviews…", scorers.choose, ("Ctrl+U",), needs_night=False),
        Command("open_blind", "Open a recording blind…", partial(files.open_file, blind=True), needs_night=False),
        Command("score_blind", "Score this night blind", scorers.score_blind, reveals=True),
        SEPARATOR,
        Command(
            "compare",
            "Compare scorings of this night…",
            opens_dialog("compare", "CompareDialog"),
            ("Ctrl+J",),
            reveals=True,
        ),
        Command("agree", "Agreement study…", opens_dialog("agreement", "AgreementDialog"), needs_night=False),
        Command("train", "Fit the stager to this lab…", opens_dialog("training", "TrainingDialog"), needs_night=False),
    ),
)
