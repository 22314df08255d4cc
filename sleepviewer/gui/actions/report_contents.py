"""What the report holds, and how it is laid out."""

from sleepviewer.gui.commands import Command
from sleepviewer.gui.context import Context


def _show_arrhythmias_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.arrhythmias import ArrhythmiasDialog

    ArrhythmiasDialog(context).show()


def _show_add_page_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.chosen_pages import AddPageDialog

    context.review.require_writable()
    AddPageDialog(context).show()


def _show_pages_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.chosen_pages import ChosenPagesDialog

    ChosenPagesDialog(context).show()


def _show_layout_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.report_layout import ReportLayoutDialog

    ReportLayoutDialog(context).show()


CONTENT_COMMANDS = (
    Command("arrhythmias", "Arrhythmias…", _show_arrhythmias_dialog),
    Command("add_report_page", "Put this page in the report…", _show_add_page_dialog, ("Ctrl+Shift+R",)),
    Command("report_pages", "Pages in the report…", _show_pages_dialog),
)
LAYOUT_COMMAND = Command("report_layout", "Report layout and phrases…", _show_layout_dialog, needs_review=False)
