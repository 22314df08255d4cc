"""Putting pages of traces in the report, and taking them out."""

from PySide6.QtWidgets import QLineEdit

from sleepviewer.core.chosen_pages import ChosenPage
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import Form
from sleepviewer.gui.following import follow
from sleepviewer.gui.table import TextTable
from sleepviewer.review import report_edits
from sleepviewer.viewing.chosen_page import page_on_screen


class AddPageDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Put this page in the report", "Add", width=520)
        self.add_text("The report draws the traces that are on the screen, with their filters, gains and length.")
        self.caption = QLineEdit(maxLength=200, placeholderText="What the page shows")
        self.rows.addRow("Caption", self.caption)

    def confirm(self) -> None:
        context = self.context
        edit = report_edits.add_page(context.review, page_on_screen(context.state, self.caption.text()))
        context.review.apply(edit)
        context.say(f"{edit.summary}. {context.keys_of('undo')} takes that back.")


class ChosenPagesDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Pages in the report", width=520)
        state = context.state
        self.add_text(f"{context.keys_of('add_report_page') or 'The Report menu'} adds the page that is on the screen.")
        self.table = TextTable[ChosenPage](
            {
                "Time": lambda page: state.recording.start.clock(page.centre_s),
                "Traces": lambda page: str(sum(len(pane.lanes) for pane in page.panes)),
                "Caption": lambda page: page.caption,
            }
        )
        self.table.setMinimumHeight(150)
        self.table.chosen.connect(lambda page: state.position.centre_on(page.centre_s))
        self.rows.addRow(self.table)
        self.add_button("Remove", self._remove)
        self._show()
        follow(self, state.review_changed, lambda _: self._show())

    def _show(self) -> None:
        pages = self.context.review.manual.entries.chosen_pages
        if pages != self.table.rows:
            self.table.set_rows(pages)

    def _remove(self) -> None:
        review, page = self.context.review, self.table.current
        if page:
            review.apply(report_edits.remove_page(review, page))
        else:
            self.show_problem("Choose a page first.")
