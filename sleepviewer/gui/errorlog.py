"""The log of unexpected errors."""

import datetime as dt
import traceback
from contextlib import suppress
from pathlib import Path

from sleepviewer.core.files import user_folder


def log_path() -> Path:
    return user_folder() / "errors.log"


def log_error(error: BaseException) -> None:
    """Note the type of an error and the lines that led to it. Its message may name a patient, so it is left out."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f"  {'/'.join(Path(each.filename).parts[-2:])}:{each.lineno} in {each.name}\n" for each in frames]
    with suppress(OSError):
        user_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with log_path().open("a", encoding="utf-8") as log:
            log.writelines([f"{dt.datetime.now():%Y-%m-%d %H:%M:%S} {type(error).__name__}\n", *lines])
