"""Standard output and error, which may be redirected, or missing as in Windows' windowed program."""

import io
import os
import sys
from pathlib import Path

_WINDOWED_PROGRAM = "sleepviewer-window"


def is_windowed() -> bool:
    """Whether nobody can read what this process prints. Ask before `prepare_streams`."""
    return sys.stderr is None or Path(sys.executable).stem == _WINDOWED_PROGRAM


def prepare_streams() -> None:
    """Let any text be printed. A file or a pipe gets UTF-8, since a Windows code page lacks most names' letters."""
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keeps_encoding = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=stream.encoding if keeps_encoding else "utf-8", errors="replace")
