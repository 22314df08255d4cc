"""Say why the window did not open, where there is no terminal to say it in."""

import sys

from sleepviewer.core.errors import SleepviewerError
from sleepviewer.gui.errorlog import log_error, log_path

_TITLE = "Sleepviewer could not start"
_ERROR_ICON = 0x10


def tell_failed_start(error: Exception, cause: str) -> None:
    """Log the error, and show its cause until the user closes the message."""
    log_error(error)
    if not isinstance(error, SleepviewerError):
        cause += f"\n\nA note without patient details is in {log_path()}."
    _show(cause)


def _show(text: str) -> None:
    if sys.platform == "win32":
        import ctypes

        # Windows' own message, since Qt may be what failed to load.
        ctypes.windll.user32.MessageBoxW(None, text, _TITLE, _ERROR_ICON)
    else:
        from PySide6.QtWidgets import QApplication

        from sleepviewer.gui.plain import ask

        _application = QApplication.instance() or QApplication(sys.argv[:1])
        ask(None, _TITLE, text).exec()
