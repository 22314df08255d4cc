"""A lab's logo and address, the order of its report's sections, and its phrases."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QPushButton,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from sleepviewer.core import SleepviewerError
from sleepviewer.core.report_layout import Phrase, ReportLayout
from sleepviewer.gui import choosers
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import Form
from sleepviewer.gui.plain import label
from sleepviewer.report.layout.logo import logo_png
from sleepviewer.report.one_night.sections import SECTIONS, is_shown, ordered_sections

_DATA = Qt.ItemDataRole.UserRole
_MOST_ADDRESS_LINES, _MOST_ADDRESS_LETTERS = 5, 250
_PREVIEW = QSize(200, 84)


class ReportLayoutDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Report layout and phrases", "Save", width=560)
        layout = context.settings.report_layout
        self.sections, self.letterhead, self.phrases = _Sections(layout), _Letterhead(self, layout), _Phrases(layout)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.sections, "Sections")
        self.tabs.addTab(self.letterhead, "Logo and address")
        self.tabs.addTab(self.phrases, "Phrases")
        self.rows.addRow(self.tabs)

    def confirm(self) -> None:
        layout = ReportLayout(
            address=self.letterhead.checked_address(),
            logo_png=self.letterhead.logo_png,
            section_order=self.sections.order(),
            hidden_sections=self.sections.hidden(),
            phrases=self.phrases.checked(),
        )
        self.context.change_settings(report_layout=layout)


def _buttons(**actions: Callable[[], object]) -> QHBoxLayout:
    row = QHBoxLayout()
    for name, action in actions.items():
        button = QPushButton(name.replace("_", " ").capitalize(), autoDefault=False)
        button.clicked.connect(lambda _=False, run=action: run())
        row.addWidget(button)
    row.addStretch()
    return row


def _items(widget: QListWidget) -> list[QListWidgetItem]:
    return [widget.item(row) for row in range(widget.count())]


class _Sections(QWidget):
    def __init__(self, layout: ReportLayout) -> None:
        super().__init__()
        self.list = QListWidget()
        self.list.setMinimumHeight(380)
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self._fill(layout)
        column = QVBoxLayout(self)
        column.addWidget(label("Tick what to print, and drag it into order. A study skips what it lacks.", wrap=True))
        column.addWidget(self.list)
        column.addLayout(
            _buttons(up=lambda: self._move(-1), down=lambda: self._move(1), reset=lambda: self._fill(ReportLayout()))
        )

    def order(self) -> tuple[str, ...]:
        """The usual order is not stored, so that it can improve."""
        keys = tuple(item.data(_DATA) for item in _items(self.list))
        return () if keys == tuple(section.key for section in SECTIONS) else keys

    def hidden(self) -> tuple[str, ...]:
        return tuple(item.data(_DATA) for item in _items(self.list) if item.checkState() == Qt.CheckState.Unchecked)

    def _fill(self, layout: ReportLayout) -> None:
        self.list.clear()
        for section in ordered_sections(layout):
            item = QListWidgetItem(f"{section.title} (always)" if section.required else section.title, self.list)
            item.setData(_DATA, section.key)
            item.setCheckState(Qt.CheckState.Checked if is_shown(section, layout) else Qt.CheckState.Unchecked)
            if section.required:
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)

    def _move(self, step: int) -> None:
        row = self.list.currentRow()
        if row >= 0 and 0 <= row + step < self.list.count():
            self.list.insertItem(row + step, self.list.takeItem(row))
            self.list.setCurrentRow(row + step)


class _Letterhead(QWidget):
    def __init__(self, dialog: Form, layout: ReportLayout) -> None:
        super().__init__()
        self.address = QPlainTextEdit(tabChangesFocus=True)
        self.address.setMaximumHeight(100)
        self.address.setPlaceholderText("Printed under the report heading of the settings")
        self.address.setPlainText(layout.address)
        self._preview = QLabel()
        self._preview.setFixedHeight(_PREVIEW.height())
        self._set_logo(layout.logo_png)
        rows, column = QFormLayout(), QVBoxLayout(self)
        column.addLayout(rows)
        column.addStretch(1)
        rows.addRow("Address", self.address)
        rows.addRow("Logo", self._preview)
        rows.addRow("", _buttons(choose=lambda: dialog.attempt(self._choose), remove=lambda: self._set_logo(b"")))

    def checked_address(self) -> str:
        address = self.address.toPlainText().strip()
        if len(address.splitlines()) > _MOST_ADDRESS_LINES or len(address) > _MOST_ADDRESS_LETTERS:
            raise SleepviewerError(
                f"The address has room for {_MOST_ADDRESS_LINES} lines and {_MOST_ADDRESS_LETTERS} letters"
            )
        return address

    def _choose(self) -> None:
        path = choosers.file_to_open(self, "Choose the logo", Path.home(), "Pictures (*.png *.jpg *.jpeg *.bmp)")
        if path:
            self._set_logo(logo_png(path))

    def _set_logo(self, content: bytes) -> None:
        self.logo_png, picture = content, QPixmap.fromImage(QImage.fromData(content))
        if picture.isNull():
            self._preview.setText("None")
        else:
            smoothly = Qt.TransformationMode.SmoothTransformation
            self._preview.setPixmap(picture.scaled(_PREVIEW, Qt.AspectRatioMode.KeepAspectRatio, smoothly))


class _Phrases(QWidget):
    def __init__(self, layout: ReportLayout) -> None:
        super().__init__()
        self.list = QListWidget()
        self.title = QLineEdit(maxLength=80, placeholderText="Its name in the list")
        self.text = QPlainTextEdit(tabChangesFocus=True, placeholderText="The text that it inserts")
        column = QVBoxLayout(self)
        column.addWidget(label("Physicians insert these into an interpretation.", wrap=True))
        column.addWidget(self.list)
        column.addLayout(_buttons(add=self._add_new, remove=lambda: self.list.takeItem(self.list.currentRow())))
        column.addWidget(self.title)
        column.addWidget(self.text)
        self._show(None)
        self.list.currentItemChanged.connect(self._show)
        self.title.textChanged.connect(self._keep)
        self.text.textChanged.connect(self._keep)
        for phrase in layout.phrases:
            QListWidgetItem(phrase.title, self.list).setData(_DATA, phrase.text)
        self.list.setCurrentRow(0)

    def checked(self) -> tuple[Phrase, ...]:
        phrases = tuple(Phrase(item.text().strip(), item.data(_DATA).strip()) for item in _items(self.list))
        if not all(phrase.title and phrase.text for phrase in phrases):
            raise SleepviewerError("Each phrase needs a name and a text")
        return phrases

    def _add_new(self) -> None:
        item = QListWidgetItem("New phrase", self.list)
        item.setData(_DATA, "")
        self.list.setCurrentItem(item)
        self.title.selectAll()
        self.title.setFocus()

    def _show(self, item: QListWidgetItem | None) -> None:
        with QSignalBlocker(self.title), QSignalBlocker(self.text):
            self.title.setText(item.text() if item else "")
            self.text.setPlainText(item.data(_DATA) if item else "")
        self.title.setEnabled(item is not None)
        self.text.setEnabled(item is not None)

    def _keep(self) -> None:
        item = self.list.currentItem()
        item.setText(self.title.text())
        item.setData(_DATA, self.text.toPlainText())
