"""Opening nights, and the File menu."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from sleepviewer.formats.recordings import RECORDING_SUFFIXES
from sleepviewer.gui import choosers, tasks
from sleepviewer.gui.actions import exchange
from sleepviewer.gui.commands import SEPARATOR, Command, Submenu, opens_dialog
from sleepviewer.gui.plain import as_menu_text, ask
from sleepviewer.gui.threads import Job

if TYPE_CHECKING:
    from sleepviewer.gui.window import Window


def usual_folder(window: "Window") -> Path:
    recent = window.settings.recent_files
    return window.folder or (Path(recent[0]).parent if recent else Path.home())


def open_file(window: "Window", *, blind: bool = False) -> None:
    kinds = f"Recordings ({' '.join(f'*{ending} *{ending.upper()}' for ending in RECORDING_SUFFIXES)})"
    if path := choosers.file_to_open(window, "Open a recording", usual_folder(window), kinds):
        window.open_path(path, blind=blind)


def _open_folder(window: "Window") -> None:
    if folder := choosers.folder_to_open(window, "Open a folder of recordings", usual_folder(window)):
        window.show_worklist(folder)


def _show_worklist(window: "Window") -> None:
    window.show_worklist(window.night.recording.path.parent)


def _open_demo(window: "Window") -> None:
    opened, failed = partial(window.attempt, window.open_path), partial(ask, window, "Demo")
    window.jobs.start("demo", Job(tasks.write_demo, opened, failed, "Simulating a night", apart=True))


def _list_recent(window: "Window", menu: QMenu) -> None:
    for name in window.settings.recent_files:
        menu.addAction(as_menu_text(name), partial(window.attempt, window.open_path, Path(name)))


MENU = Submenu(
    "&File",
    (
        Command("open", "Open…", open_file, ("Ctrl+O",), needs_night=False),
        Command("open_folder", "Open a folder…", _open_folder, ("Ctrl+Shift+O",), needs_night=False),
        Submenu("Open recent", fill=_list_recent),
        Command("demo", "Open the demo night", _open_demo, needs_night=False),
        Command("worklist", "Back to the worklist", _show_worklist, ("Ctrl+W",), reveals=True),
        SEPARATOR,
        Command("import", "Import a scoring…", exchange.import_scoring, ("Ctrl+I",), reveals=True),
        Command("export", "Export the scoring…", exchange.export_scoring, ("Ctrl+E",)),
        Command("export_copy", "Export a copy of the recording with the scoring…", exchange.export_copy, reveals=True),
        SEPARATOR,
        Command("save_picture", "Save the page as a picture…", exchange.save_picture),
        Command("print", "Print the page…", exchange.print_page, ("Ctrl+P",)),
        SEPARATOR,
        Command("settings", "Settings…", opens_dialog("settings", "SettingsDialog"), ("Ctrl+,",), needs_night=False),
        Command("quit", "Quit", lambda window: window.close(), ("Ctrl+Q",), needs_night=False),
    ),
)
