"""Errors whose message is written for the user."""


class SleepviewerError(Exception):
    """Something that the user can act on. The message names the cause in one line."""


class FormatError(SleepviewerError, ValueError):
    """A file cannot be read, or written, as what it should be."""


class ModelError(SleepviewerError):
    """A model cannot run: it lacks the signals that it needs, or its files are damaged."""


class ReviewError(SleepviewerError):
    """A review cannot be opened, changed or saved."""


class Cancelled(SleepviewerError):
    """The user stopped the work."""


def describe(error: BaseException) -> str:
    """Word any error for the user."""
    if isinstance(error, SleepviewerError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error}"
