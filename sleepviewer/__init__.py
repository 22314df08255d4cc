"""Sleepviewer's public names. They load on first use, so that the window opens fast."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sleepviewer.core.errors import SleepviewerError
    from sleepviewer.formats.recordings import open_recording
    from sleepviewer.review.review import open_review

__all__ = ["SleepviewerError", "open_recording", "open_review"]
__version__ = "0.1.0"

_HOMES = {"SleepviewerError": "core.errors", "open_recording": "formats.recordings", "open_review": "review.review"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
