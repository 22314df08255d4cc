"""Widgets and questions that show any text as text: Qt would otherwise take a patient named <b> for markup."""

import html
from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget


def label(text: str = "", *, wrap: bool = False, bold: bool = False) -> QLabel:
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setText(text)
    if bold:
        face = made.font()
        face.setBold(True)
        made.setFont(face)
    return made


def as_tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def as_menu_text(text: str) -> str:
    return text.replace("&", "&&")


def ask(
    parent: QWidget | None,
    title: str,
    text: str,
    answers: Mapping[str, Callable[[], object]] | None = None,
    details: str = "",
    leave: str = "Cancel",
) -> QMessageBox:
    """Show a message, with a button for each answer and one to cancel. Without answers it only informs."""
    box = QMessageBox(parent, textFormat=Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle(title)
    box.setText(text)
    box.setDetailedText(details)
    for answer, act in (answers or {}).items():
        button = box.addButton(as_menu_text(answer), QMessageBox.ButtonRole.AcceptRole)
        button.clicked.connect(lambda _=False, act=act: act())
    # Space scores epochs, so one pressed a moment too late must not answer a question.
    box.setDefaultButton(box.addButton(leave if answers else "Close", QMessageBox.ButtonRole.RejectRole))
    box.open()
    return box
