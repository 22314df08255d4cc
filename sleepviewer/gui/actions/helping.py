"""The Help menu."""

from typing import TYPE_CHECKING

from sleepviewer import __version__
from sleepviewer.gui.commands import Command, Submenu, opens_dialog
from sleepviewer.gui.plain import ask

if TYPE_CHECKING:
    from sleepviewer.gui.window import Window

_ABOUT = f"""Sleepviewer {__version__}

It is not a certified medical device. Its suggestions must be checked by a person.

Free software under the GNU Affero General Public License, version 3 or later, without any warranty."""


def _about(window: "Window") -> None:
    ask(window, "About Sleepviewer", _ABOUT)


MENU = Submenu(
    "&Help",
    (
        Command(
            "shortcuts", "Keys, mouse and colours…", opens_dialog("keys", "KeysDialog"), ("F1", "?"), needs_night=False
        ),
        Command("about", "About Sleepviewer", _about, needs_night=False),
    ),
)
