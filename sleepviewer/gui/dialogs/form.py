"""What the dialogs have in common."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from sleepviewer.core import SleepviewerError
from sleepviewer.core.errors import describe
from sleepviewer.gui import choosers
from sleepviewer.gui.plain import label

if TYPE_CHECKING:
    from sleepviewer.gui.window import Window


class Form(QDialog):
    """With a `verb`, it blocks the window until `confirm` succeeds. Without, it stays open beside the work."""

    def __init__(self, window: "Window", title: str, verb: str = "", *, width: int = 440) -> None:
        super().__init__(window)
        self.main = window
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setWindowModality(Qt.WindowModality.WindowModal if verb else Qt.WindowModality.NonModal)
        self.setMinimumWidth(width)
        self.rows = QFormLayout(verticalSpacing=8)
        self.problem = label(wrap=True)
        palette = self.problem.palette()
        palette.setColor(self.problem.foregroundRole(), window.theme.hue("red"))
        self.problem.setPalette(palette)
        self.problem.hide()
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Cancel if verb else standard.Close)
        if verb:
            self.go = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.addLayout(self.rows, 1)
        layout.addWidget(self.problem)
        layout.addWidget(self.buttons)
        for button in self.findChildren(QPushButton):
            button.setAutoDefault(False)
        if verb:
            self.go.setDefault(True)
        window.left_night.connect(self.close)

    def confirm(self) -> bool | None:
        """Do what the dialog is for. Raise, or return False, to keep it open."""
        return None

    def accept(self) -> None:
        if self.attempt(self.confirm):
            super().accept()

    def attempt(self, action: Callable[[], object]) -> bool:
        """Run an action, and show in the dialog why it failed."""
        self.show_problem("")
        try:
            return action() is not False
        except (SleepviewerError, OSError) as error:
            self.show_problem(describe(error))
            return False

    def show_problem(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def add_text(self, text: str) -> None:
        self.rows.addRow(label(text, wrap=True))

    def add_button(self, text: str, action: Callable[[], object]) -> QPushButton:
        button = self.buttons.addButton(text, QDialogButtonBox.ButtonRole.ActionRole)
        button.setAutoDefault(False)
        button.clicked.connect(lambda: self.attempt(action))
        return button


class FolderField(QWidget):
    def __init__(self, text: str = "", placeholder: str = "") -> None:
        super().__init__()
        self.line = QLineEdit(text, placeholderText=placeholder, clearButtonEnabled=True)
        browse = QPushButton("Choose…", autoDefault=False)
        browse.clicked.connect(self._browse)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.line)
        layout.addWidget(browse)

    @property
    def path(self) -> Path | None:
        return Path(text).expanduser() if (text := self.line.text().strip()) else None

    def _browse(self) -> None:
        if folder := choosers.folder_to_open(self, "Choose a folder", self.path or Path.home()):
            self.line.setText(str(folder))


def choice(options: Mapping[Any, str], current: object = None) -> QComboBox:
    """Return a list of texts, whose `currentData()` is the chosen key."""
    box = QComboBox()
    for key, text in options.items():
        box.addItem(text, key)
    box.setCurrentIndex(list(options).index(current) if current in options else 0)
    return box


def codes_choice() -> QComboBox:
    """Return the tables of integer stages, with none chosen."""
    from sleepviewer.formats.scorings.codes import CODE_TABLES

    return choice({"": "They are not", **{name: f"{name}: {table}" for name, table in CODE_TABLES.items()}})


def number(value: float, lowest: float, highest: float, suffix: str = "", decimals: int = 0) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=decimals, minimum=lowest, maximum=highest, suffix=f" {suffix}".rstrip())
    box.setValue(value)
    return box


def tick(text: str, checked: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(checked)
    return box
