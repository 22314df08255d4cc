"""Opening nights, and the File menu."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from sleepviewer.core.join_file import JOIN_SUFFIX
from sleepviewer.formats.recordings import RECORDING_SUFFIXES
from sleepviewer.gui import choosers, tasks
from sleepviewer.gui.actions import exchange, joining
from sleepviewer.gui.commands import SEPARATOR, Command, Submenu
from sleepviewer.gui.context import Context
from sleepviewer.gui.plain import as_menu_text, ask
from sleepviewer.gui.threads import BackgroundJob

_ENDINGS = (*RECORDING_SUFFIXES, ".csv", JOIN_SUFFIX)
_RECORDING_KINDS = f"Recordings ({' '.join(f'*{ending} *{ending.upper()}' for ending in _ENDINGS)})"


def usual_folder(context: Context) -> Path:
    recent = context.settings.recent_files
    return context.folder or (Path(recent[0]).parent if recent else Path.home())


def open_file(context: Context, *, blind: bool = False) -> None:
    path = choosers.file_to_open(context.widget, "Open a recording", usual_folder(context), _RECORDING_KINDS)
    if path:
        context.open_path(path, blind=blind)


def _open_folder(context: Context) -> None:
    folder = choosers.folder_to_open(context.widget, "Open a folder of recordings", usual_folder(context))
    if folder:
        context.show_worklist(folder)


def _join_files(context: Context) -> None:
    paths = choosers.files_to_open(
        context.widget, "Choose the files of one night", usual_folder(context), _RECORDING_KINDS
    )
    if paths:
        joining.join(context, paths)


def _show_worklist(context: Context) -> None:
    beside, last = context.state.recording.path.absolute().parent, context.folder
    context.show_worklist(last if last and beside.is_relative_to(last.absolute()) else beside)


def _open_demo(context: Context, name: str = "night") -> None:
    opened, failed = partial(context.attempt, context.open_path), partial(ask, context.widget, "Demo")
    context.jobs.start(
        "demo", BackgroundJob(partial(tasks.write_demo, name), opened, failed, "Simulating a night", apart=True)
    )


def _list_demos(context: Context, menu: QMenu) -> None:
    from sleepviewer.simulation.demo import DEMOS

    for name, demo in DEMOS.items():
        menu.addAction(demo.title, partial(context.attempt, _open_demo, context, name))


def _list_recent(context: Context, menu: QMenu) -> None:
    for name in context.settings.recent_files:
        menu.addAction(as_menu_text(name), partial(context.attempt, context.open_path, Path(name)))


def _show_settings_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.settings import SettingsDialog

    context.reload_settings()
    SettingsDialog(context).show()


MENU = Submenu(
    "&File",
    (
        Command("open", "Open…", open_file, ("Ctrl+O",), needs_review=False),
        Command("open_folder", "Open a folder…", _open_folder, ("Ctrl+Shift+O",), needs_review=False),
        Command("join", "Join recordings…", _join_files, needs_review=False),
        Submenu("Open recent", fill=_list_recent),
        Command("demo", "Open the demo night", _open_demo, needs_review=False),
        Submenu("Open a simulated study", fill=_list_demos),
        Command("worklist", "Back to the worklist", _show_worklist, ("Ctrl+W",), reveals=True),
        SEPARATOR,
        Command("import", "Import a scoring…", exchange.import_scoring, ("Ctrl+I",), reveals=True),
        Command("export", "Export the scoring…", exchange.export_scoring, ("Ctrl+E",)),
        Command("export_copy", "Export a copy of the recording with the scoring…", exchange.export_copy, reveals=True),
        SEPARATOR,
        Command("save_picture", "Save the page as a picture…", exchange.save_picture),
        Command("print", "Print the page…", exchange.print_page, ("Ctrl+P",)),
        SEPARATOR,
        Command("settings", "Settings…", _show_settings_dialog, ("Ctrl+,",), needs_review=False),
        Command("quit", "Quit", lambda context: context.widget.close(), ("Ctrl+Q",), needs_review=False),
    ),
)
