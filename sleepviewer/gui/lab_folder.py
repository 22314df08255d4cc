"""The questions about the lab's folder: joining one, and what to do when it cannot be read."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from sleepviewer.core import SleepviewerError
from sleepviewer.core.errors import describe
from sleepviewer.core.lab_folder import LabFolderError
from sleepviewer.gui import choosers
from sleepviewer.gui.plain import ask
from sleepviewer.review.joining_lab import EmptyLabFolder, can_restore, found_lab, join_lab, leave_lab, restore_lab
from sleepviewer.review.settings import load_settings

_TITLE = "The lab's folder"
Then = Callable[[], object]


def choose_lab_folder(parent: QWidget, then: Then) -> None:
    """Ask for a folder and join it. One without settings is offered this workstation's."""
    folder = choosers.folder_to_open(parent, "Choose the lab's folder", Path.home())
    if not folder:
        return
    try:
        join_lab(folder)
    except EmptyLabFolder as error:
        text = f"{error}.\n\nShall this workstation's rules, montages and layouts become the lab's?"
        ask(
            parent,
            _TITLE,
            text,
            {"Share this workstation's": partial(_attempt, parent, partial(found_lab, folder), then)},
        )
    else:
        then()


def ask_to_leave(parent: QWidget, then: Then) -> None:
    """Leave the lab's folder, if the user accepts what follows."""
    text = "This workstation goes back to the settings that it had before it joined, and may then count differently."
    ask(parent, _TITLE, text, {"Leave the lab's folder": partial(_attempt, parent, leave_lab, then)})


def offer_ways_out(parent: QWidget, error: LabFolderError, then: Then, leave: str = "Cancel") -> QMessageBox:
    """Say why the lab's settings cannot be read, and call `then` once the user has tried something."""

    def find() -> None:
        folder = choosers.folder_to_open(parent, "Where is the lab's folder now?", Path.home())
        if folder:
            join_lab(folder)

    remedies: dict[str, Then] = {"Try again": lambda: None, "Find the folder…": find}
    if error.folder and can_restore(error):
        remedies["Restore the backup"] = partial(restore_lab, error.folder)
    remedies["Leave the lab's folder"] = leave_lab
    text = (
        f"{error}.\n\nNo night is opened under other rules. If you leave the lab's folder, this workstation goes "
        "back to its own settings until it joins again, and may count differently."
    )
    answers = {name: partial(_attempt, parent, remedy, then) for name, remedy in remedies.items()}
    return ask(parent, _TITLE, text, answers, leave=leave)


def settle_before_start(error: LabFolderError) -> bool:
    """Ask until the settings can be read. Return False if the user quits instead."""
    parent = QWidget()
    while True:
        box = offer_ways_out(parent, error, lambda: None, "Quit")
        quit_button = box.defaultButton()
        answers: list[object] = []
        box.buttonClicked.connect(answers.append)
        box.exec()
        if not answers or answers[0] is quit_button:
            return False
        for failure in parent.findChildren(QMessageBox):
            if failure.isVisible():
                failure.exec()
        try:
            load_settings()
        except LabFolderError as again:
            error = again
        else:
            return True


def _attempt(parent: QWidget, action: Then, then: Then) -> None:
    try:
        action()
    except (SleepviewerError, OSError) as error:
        ask(parent, _TITLE, describe(error))
    else:
        then()
