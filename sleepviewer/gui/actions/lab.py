"""Work across scorers and nights."""

from functools import partial
from typing import TYPE_CHECKING

from sleepviewer import __version__
from sleepviewer.gui.actions import files, scorers
from sleepviewer.gui.commands import SEPARATOR, Command, Submenu, opens_dialog
from sleepviewer.gui.plain import ask

if TYPE_CHECKING:
    from sleepviewer.gui.window import Window

_ABOUT = f"""Sleepviewer {__version__}

It is not a certified medical device. Its suggestions must be checked by a person.

Free software under the GNU Affero General Public License, version 3 or later, without any warranty."""


def _about(window: "Window") -> None:
    ask(window, "About Sleepviewer", _ABOUT)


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
        SEPARATOR,
        Command("about", "About Sleepviewer", _about, needs_night=False),
    ),
)
