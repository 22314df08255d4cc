"""Take a night with video from opening to countersigning in an installed Sleepviewer's window. check.py runs this.

It imports only what Sleepviewer does, so that it can be built into a program beside a standalone build.
"""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Generator
from pathlib import Path

from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox

from sleepviewer import open_review
from sleepviewer.core import Stage
from sleepviewer.gui.application import has_display, style_application
from sleepviewer.gui.commands import commands_in
from sleepviewer.gui.errorlog import log_path
from sleepviewer.gui.menus import MENUS
from sleepviewer.gui.window import Window
from sleepviewer.review import edits

_PATIENCE_S = 300
_REPORT = "report.docx"
# The system's own dialogs would wait for a person, and the others need a signature or a selection.
_NOT_OPENED = ("open", "open_blind", "open_folder", "join", "save_picture", "export_copy", "print", "report")
_NOT_OPENED += ("attach_night", "amend", "edit_event", "accept_listed")


def wait(window: Window, what: str, condition: Callable[[], object]) -> None:
    print(what, flush=True)
    deadline = time.monotonic() + _PATIENCE_S
    while True:
        QApplication.processEvents()
        if log_path().exists():
            details = [box.detailedText() for box in window.findChildren(QMessageBox)]
            raise SystemExit("\n".join([log_path().read_text("utf-8"), *details]))
        if window.has_review and window.services.analysis.failures:
            raise SystemExit(str(window.services.analysis.failures))
        if condition():
            return
        if time.monotonic() > deadline:
            raise SystemExit(f"This did not come: {what}")
        time.sleep(0.02)


def shown_dialogs(window: Window) -> list[QDialog]:
    return [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]


def open_dialog(window: Window, command: str) -> QDialog:
    window.action(command).trigger()
    wait(window, f"The dialog of {command}", lambda: shown_dialogs(window))
    dialog = shown_dialogs(window)[-1]
    dialog.grab()
    return dialog


def open_every_dialog(window: Window) -> None:
    for command in commands_in(MENUS):
        if command.name == "gallery" or (command.text.endswith("…") and command.name not in _NOT_OPENED):
            dialog = open_dialog(window, command.name)
            if isinstance(dialog, QMessageBox):
                raise SystemExit(dialog.text())
            dialog.close()


def play_sound(window: Window) -> None:
    """Decode it at twice its speed, and let a silent device ask for it."""
    import miniaudio

    from sleepviewer.formats.video.sound import SOUND_HZ, sound_from

    pieces = sound_from(window.services.video.clips[0].path, 0, speed=2)
    given = []

    def feed() -> Generator[bytes, int, None]:
        count = yield b""
        for piece in pieces:
            given.append(piece)
            count = yield piece[:count].tobytes()

    samples = feed()
    next(samples)
    with miniaudio.PlaybackDevice(nchannels=1, sample_rate=SOUND_HZ, backends=[miniaudio.Backend.NULL]) as device:
        device.start(samples)
        wait(window, "Sound", lambda: given)


def score(window: Window) -> None:
    review, analysis = window.review, window.services.analysis
    wait(window, "Stages and events", lambda: review.is_staged and review.detections and not window.services.jobs.shown)
    wait(window, "Video", lambda: window.scoring_view.video and window.scoring_view.video.picture.picture)
    play_sound(window)
    for command in ("eyes", "wave_marks", "comparison", "dark"):
        window.action(command).trigger()
    wait(window, "The eye model's refit", lambda: analysis.eye_states and analysis.eye_states.refitted)
    window.action("pass_breathing").trigger()
    open_every_dialog(window)
    open_dialog(window, "add_report_page").accept()
    review.apply(edits.decide(review, 0, Stage.W))
    review.set_details(identifier="D-101")
    review.sign()


def write_report(window: Window) -> None:
    QFileDialog.getSaveFileName = lambda *_: (str(Path(_REPORT).absolute()), "")
    message = open_dialog(window, "report")
    if not Path(_REPORT).exists():
        raise SystemExit(message.text())
    message.close()


def main() -> None:
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    night = Path(sys.argv[1]).absolute()
    style_application(QApplication())
    window = Window()
    sys.excepthook = lambda _, error, __: window.show_error(error)
    try:
        window.show()
        window.open_path(night)
        score(window)
        write_report(window)
        window.action("reading").trigger()
        wait(window, "The physician's reading", lambda: window.is_reading and window.grab())
        window.show_worklist(night.parent)
        wait(window, "The worklist", lambda: window.centralWidget().table.rows)
    finally:
        sys.excepthook = sys.__excepthook__
        window.close()
    with open_review(night, "ab") as review:
        review.countersign("Demo physician", "A simulated study.")
    print("The window works.")


if __name__ == "__main__":
    multiprocessing.freeze_support()
    main()
