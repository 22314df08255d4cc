"""The lab's phrases: insert one, or keep a selection as one."""

import textwrap
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu, QPlainTextEdit

from sleepviewer.core.report_layout import Phrase
from sleepviewer.gui.context import Context
from sleepviewer.gui.plain import as_menu_text, as_tooltip
from sleepviewer.review.settings import load_settings

_TITLE_LETTERS = 60


def fill_phrase_menu(context: Context, menu: QMenu, field: Callable[[], QPlainTextEdit]) -> None:
    """List the phrases as they are now, since another workstation may have added some."""
    menu.clear()
    menu.setToolTipsVisible(True)
    for phrase in load_settings().report_layout.phrases:
        action = menu.addAction(as_menu_text(phrase.title), partial(insert_text, field(), phrase.text))
        action.setToolTip(as_tooltip(phrase.text))
    menu.addSeparator()
    selected = field().textCursor().selection().toPlainText().strip()
    keep = partial(context.attempt, _keep_phrase, context, selected)
    menu.addAction("Save the selected text as a phrase", keep).setEnabled(bool(selected))


def insert_text(field: QPlainTextEdit, text: str, separator: str = " ") -> None:
    """Type a text at the cursor, apart from what stands before it."""
    before = field.textCursor()
    before.setPosition(before.selectionStart())
    before.movePosition(before.MoveOperation.PreviousCharacter, before.MoveMode.KeepAnchor)
    field.insertPlainText(separator + text if before.selectedText().strip() else text)
    field.setFocus()


def _keep_phrase(context: Context, text: str) -> None:
    layout = load_settings().report_layout
    if all(phrase.text != text for phrase in layout.phrases):
        title = textwrap.wrap(text, _TITLE_LETTERS, max_lines=1, placeholder="…")[0]
        context.change_settings(report_layout=replace(layout, phrases=(*layout.phrases, Phrase(title, text))))
    context.say("The phrase is saved.")
