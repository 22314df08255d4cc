"""Start the program."""

import gc
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from sleepviewer.core import SleepviewerError
from sleepviewer.core.files import RESOURCES
from sleepviewer.core.lab_folder import LabFolderError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

# Python's own 5 ms would let background work hold up a page at each of its many steps.
_THREAD_SWITCH_S = 0.0002


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def style_application(application: "QApplication") -> None:
    from PySide6.QtGui import QIcon

    application.setApplicationName("Sleepviewer")
    application.setDesktopFileName("sleepviewer")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "sleepviewer.png")))


def run_window(path: Path | None) -> int:
    if path and not path.exists():
        raise SleepviewerError(f"{path} is neither a recording, a folder nor a command; see `sleepviewer --help`")
    if not has_display():
        raise SleepviewerError("there is no display to open the window on; `sleepviewer --help` lists the commands")
    gc.disable()  # loading makes no garbage, and looking for it takes a tenth of the start
    from PySide6.QtWidgets import QApplication

    from sleepviewer.gui.outbox import remind_of_unsent
    from sleepviewer.gui.window import Window

    application = QApplication(sys.argv[:1])
    style_application(application)
    try:
        window = Window()
    except LabFolderError as unreadable:
        from sleepviewer.gui.lab_folder import settle_before_start

        if not settle_before_start(unreadable):
            raise
        window = Window()
    sys.excepthook = lambda _, error, __: window.show_error(error)
    sys.setswitchinterval(_THREAD_SWITCH_S)
    # Qt's loop would swallow Ctrl+C. Every edit is already on disk.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    screen = application.primaryScreen()
    if screen:
        window.resize(screen.availableSize())
    if path:
        window.attempt(window.open_path, path)
    if not window.centralWidget():
        window.show_welcome()
    window.showMaximized()
    window.attempt(remind_of_unsent, window)
    gc.freeze()
    gc.enable()
    return application.exec()
