"""The commands: parse, call, print. Each is the function of its name in the module of its name."""

import sys
from pathlib import Path

from sleepviewer.cli.streams import is_windowed, prepare_streams
from sleepviewer.core.errors import describe
from sleepviewer.core.lab_folder import LabFolderError

COMMANDS = (
    "demo",
    "list",
    "info",
    "join",
    "stage",
    "export",
    "report",
    "detect",
    "agree",
    "reliability",
    "eyes",
    "train",
    "deidentify",
    "settings",
    "send",
)
INTERRUPTED = 130  # the shell's status for Ctrl+C


def main(arguments: list[str]) -> int:
    """Run a command or open the window, and return the exit status. A failure is one line on standard error."""
    windowed = is_windowed()
    prepare_streams()
    try:
        if not arguments or (len(arguments) == 1 and arguments[0] not in COMMANDS and arguments[0][:1] != "-"):
            # The window has nothing to parse, and is on the screen sooner without the parser.
            from sleepviewer.gui.application import run_window

            return run_window(Path(arguments[0]) if arguments else None)
        from sleepviewer.cli.parser import run_command

        return run_command(arguments)
    except KeyboardInterrupt:
        print("sleepviewer: interrupted", file=sys.stderr)
        return INTERRUPTED
    except Exception as error:
        cause = " ".join(describe(error).split())
        if isinstance(error, LabFolderError):
            cause += ". See `sleepviewer settings --help`."
        print("sleepviewer:", cause, file=sys.stderr)
        if windowed:
            from sleepviewer.gui.failed_start import tell_failed_start

            tell_failed_start(error, cause)
        return 1
