"""Tell a held key from one that is pressed again."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent

_SAME_MOMENT_MS = 1


class HeldKeys(QObject):
    """Watches one window's keys.

    X11 repeats a key as a release and a press with one time stamp. Qt only notices when both arrive together, which
    on a busy machine or a remote desktop they often do not.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_held = False  # the key that is being dealt with
        self._released = (0, 0)  # the last key to be, and when

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.nativeScanCode():
            if event.type() == QEvent.Type.KeyRelease:
                self.is_held, self._released = False, (event.nativeScanCode(), event.timestamp())
            elif event.type() == QEvent.Type.ShortcutOverride:
                key, released_ms = self._released
                self.is_held = key == event.nativeScanCode() and event.timestamp() - released_ms <= _SAME_MOMENT_MS
        elif event.type() in (QEvent.Type.FocusOut, QEvent.Type.MouseButtonPress):
            self.is_held = False
        return False
