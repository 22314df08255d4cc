"""Turn the command functions into a command line."""

from importlib import import_module

import typer

from sleepviewer import __version__
from sleepviewer.cli import COMMANDS, INTERRUPTED
from sleepviewer.core.errors import SleepviewerError


def _root() -> None:
    """Score overnight polysomnography. `sleepviewer [RECORDING or FOLDER]` opens the window."""


def run_command(arguments: list[str]) -> int:
    if arguments == ["--version"]:
        print("sleepviewer", __version__)
        return 0
    app = typer.Typer(callback=_root, add_completion=False, context_settings={"help_option_names": ["-h", "--help"]})
    # Only the help needs every command loaded.
    for name in arguments[:1] if arguments[0] in COMMANDS else COMMANDS:
        app.command(name)(getattr(import_module(f"sleepviewer.cli.{name}"), name))
    try:
        status = typer.main.get_command(app).main(arguments, "sleepviewer", standalone_mode=False) or 0
    except Exception as error:
        # typer has no public name for the base of its usage errors.
        if hasattr(error, "format_message"):
            raise SleepviewerError(f"{error.format_message()} See `sleepviewer --help`.") from error
        raise
    if status == INTERRUPTED:  # typer swallows Ctrl+C, and only returns this
        raise KeyboardInterrupt
    return status
