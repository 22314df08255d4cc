"""What the dialogs have in common."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from sleepviewer.core import SleepviewerError
from sleepviewer.core.errors import describe
from sleepviewer.gui import choosers
from sleepviewer.gui.context import Context
from sleepviewer.gui.following import follow
from sleepviewer.gui.plain import label

_FIELDS = (QLineEdit, QComboBox, QDoubleSpinBox, QPlainTextEdit, QAbstractItemView)


class Form(QDialog):
    """With a `verb`, it blocks the window until `confirm` succeeds. Without, it stays open beside the work."""

    def __init__(self, context: Context, title: str, verb: str = "", *, width: int = 440) -> None:
        super().__init__(context.widget)
        self.context = context
        self.first_field: QWidget | None = None  # where typing goes, if not to the topmost
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setWindowModality(Qt.WindowModality.WindowModal if verb else Qt.WindowModality.NonModal)
        self.setMinimumWidth(width)
        self.rows = QFormLayout(verticalSpacing=8)
        self.problem = label(wrap=True)
        palette = self.problem.palette()
        palette.setColor(self.problem.foregroundRole(), context.theme.hue("red"))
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
        follow(self, context.review_closing, self.close)

    def show(self) -> None:
        super().show()
        if self.isModal():
            # On a button, the first space that is typed would close the dialog, and the next keys would score.
            fields = (each for each in self.findChildren(QWidget) if isinstance(each, _FIELDS) and each.isVisible())
            field = self.first_field or next(fields, None)
            if field:
                field.setFocus(Qt.FocusReason.TabFocusReason)
        else:
            # The top right corner hides the least of the traces.
            corner = self.context.widget.geometry().topRight()
            self.move(corner.x() - self.width() - 4, corner.y() + self.context.widget.menuBar().height())

    def hand_back_keys(self) -> None:
        """Let the keys score the place that the dialog has just led to."""
        self.context.widget.activateWindow()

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
        if text:
            self.make_room()

    def make_room(self) -> None:
        """Grow to fit wrapped text, which Qt would squeeze the other rows for."""
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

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
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.line = QLineEdit(text, placeholderText=placeholder, clearButtonEnabled=True)
        browse = QPushButton("Choose…", autoDefault=False)
        browse.clicked.connect(self._browse)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.line)
        layout.addWidget(browse)

    @property
    def path(self) -> Path | None:
        text = self.line.text().strip()
        return Path(text).expanduser() if text else None

    def _browse(self) -> None:
        folder = choosers.folder_to_open(self, "Choose a folder", self.path or Path.home())
        if folder:
            self.line.setText(str(folder))


class _ChoiceBox(QComboBox):
    def wheelEvent(self, wheel: QWheelEvent) -> None:
        """Someone who scrolls past a choice does not mean to change it."""
        wheel.ignore()


def choice(options: Mapping[Any, str], current: object = None) -> QComboBox:
    """Return a list of texts, whose `currentData()` is the chosen key."""
    box = _ChoiceBox()
    for key, text in options.items():
        box.addItem(text, key)
    box.setCurrentIndex(list(options).index(current) if current in options else 0)
    return box


def codes_choice() -> QComboBox:
    """Return the tables of integer stages, with none chosen."""
    from sleepviewer.formats.scorings.codes import CODE_TABLES

    return choice(
        {"": "None: the files name their stages", **{name: f"{name}: {table}" for name, table in CODE_TABLES.items()}}
    )


def number(value: float, lowest: float, highest: float, suffix: str = "", decimals: int = 0) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=decimals, minimum=lowest, maximum=highest, suffix=f" {suffix}".rstrip())
    box.setValue(value)
    return box


def tick(text: str, checked: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(checked)
    return box
