"""A command is one entry of a menu, with its keys."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PySide6.QtWidgets import QMenu

    from sleepviewer.gui.window import Window


@dataclass(frozen=True)
class Command:
    name: str  # under which its keys are remapped
    text: str
    run: Callable[["Window"], object]
    keys: tuple[str, ...] = ()
    repeats: bool = False  # whether a held key runs it again; never true of one that scores
    needs_night: bool = True
    reveals: bool = False  # it would show what a blind scorer must not see
    checked: Callable[["Window"], bool] | None = None


@dataclass(frozen=True)
class Submenu:
    """Either fixed entries, or a function that fills it each time that it opens."""

    text: str
    entries: tuple["Entry", ...] = ()
    fill: Callable[["Window", "QMenu"], object] | None = None


SEPARATOR = None
Entry = Command | Submenu | None


def opens_dialog(module: str, name: str) -> Callable[["Window"], object]:
    """Return a command's function that shows a dialog of `gui.dialogs`, which is not loaded until then."""
    return lambda window: getattr(import_module(f"sleepviewer.gui.dialogs.{module}"), name)(window).show()
