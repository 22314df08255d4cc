"""The sheet of keys, where they are also remapped."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QKeySequenceEdit, QTabWidget

from sleepviewer.core import SleepviewerError
from sleepviewer.gui.commands import Command
from sleepviewer.gui.dialogs.form import Form
from sleepviewer.gui.menus import MENUS, commands_in
from sleepviewer.gui.overview.contents import LEGENDS
from sleepviewer.gui.table import Table

if TYPE_CHECKING:
    from sleepviewer.gui.window import Window

_MOUSE = (
    ("Drag on a trace", "Make the event that fits it"),
    ("Drag an event or its edge", "Move or resize it"),
    ("Shift and drag", "Ruler: duration, amplitude and frequency"),
    ("Ctrl and drag", "Mark bad signal on that channel"),
    ("Right click", "Add or retype an event, set the lights, change the trace"),
    ("Double click", "Make that the current epoch"),
    ("Wheel over a label", "Change the trace's size"),
    ("Wheel over the traces", "Turn pages"),
    ("Click or wheel on the overview", "Go there, or zoom"),
)


class KeysDialog(Form):
    def __init__(self, window: "Window") -> None:
        super().__init__(window, "Keys", width=780)
        self.setModal(True)
        self.tabs = QTabWidget()
        self.tabs.setMinimumHeight(400)
        self.tables: list[Table[Command]] = []
        for menu in MENUS:
            table = Table[Command]({"Command": lambda command: command.text, "Keys": self._keys_text}, stretch=0)
            table.set_rows(list(commands_in(menu.entries)))
            self.tables.append(table)
            self.tabs.addTab(table, menu.text.replace("&", ""))
        for title, rows in (("Mouse", _MOUSE), ("Colours", tuple(LEGENDS.items()))):
            sheet = Table[tuple[str, str]]({"What": lambda row: row[0], "Means": lambda row: row[1]}, titles=False)
            sheet.set_rows(rows)
            self.tabs.addTab(sheet, title)
        self.tabs.setCurrentIndex([menu.text for menu in MENUS].index("&Stages"))
        self.key = QKeySequenceEdit(maximumSequenceLength=1)
        self.key.setFinishingKeyCombinations([])
        self.key.editingFinished.connect(lambda: self.attempt(self.assign))
        self.rows.addRow(self.tabs)
        self.rows.addRow("New key for the chosen command", self.key)
        self.add_button("No key", lambda: self._set(self._chosen(), []))
        self.add_button("Restore all defaults", lambda: self._save({}))

    def assign(self) -> None:
        key = self.key.keySequence()
        self.key.clear()
        if key.isEmpty():
            return
        command = self._chosen()
        for other in commands_in(MENUS):
            if other is not command and key in self.main.menus.actions[other.name].shortcuts():
                raise SleepviewerError(
                    f"{key.toString()} is the key of “{other.text}”. Give that another key, or none, first."
                )
        self._set(command, [key.toString()])

    def _chosen(self) -> Command:
        at = self.tabs.currentIndex()
        if at >= len(self.tables) or not (command := self.tables[at].current):
            raise SleepviewerError("Choose a command in the list first")
        return command

    def _set(self, command: Command, keys: list[str]) -> None:
        self._save({**self.main.settings.keys, command.name: keys})

    def _save(self, keys: dict[str, list[str]]) -> None:
        self.main.change_settings(keys=keys)
        for table in self.tables:
            table.set_rows(table.rows)

    def _keys_text(self, command: Command) -> str:
        keys = self.main.menus.actions[command.name].shortcuts()
        return "  or  ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in keys)
