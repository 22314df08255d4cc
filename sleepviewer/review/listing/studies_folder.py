"""Where a patient's other studies are looked for."""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sleepviewer.review.listing.cache import cache_path

_PERIOD = re.compile(r"(19|20)\d\d(\d\d){0,2}(\D.*)?|\d\d?|q[1-4]")  # 2026, 2026-03 March, 03, Q1


class StudiesFolder(NamedTuple):
    path: Path
    depth: int | None  # how many levels below it are searched; None for all
    worklist: Path | None  # the last one that held the recording


def studies_folder(recording: Path, identifier: str) -> StudiesFolder:
    """Return the folder of the last worklist that held a recording, or else its own.

    A folder that is named after a date, the patient or the recording is one of many, so the search begins above it.
    """
    as_opened = Path(os.path.normpath(recording.absolute()))  # perhaps through a link in the worklist's folder
    own = recording.absolute().parent.resolve()
    worklist = _last_worklist([own, *own.parents, *(each.resolve() for each in as_opened.parents)])
    folder = worklist or own
    names = [name.casefold() for name in (identifier, recording.name.partition(".")[0]) if name]
    while _is_one_of_many(folder.name.casefold(), names) and not _holds_anything(folder.parent):
        folder = folder.parent
    return StudiesFolder(folder, None if worklist else len(own.parts) - len(folder.parts) + 1, worklist)


def _last_worklist(folders: list[Path]) -> Path | None:
    visits = {}
    for each in folders:
        with suppress(OSError):
            visits[each] = cache_path(each).stat().st_mtime_ns
    return max(visits, key=visits.__getitem__, default=None)


def _is_one_of_many(folder_name: str, names: list[str]) -> bool:
    is_named = any(re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", folder_name) for name in names)
    return is_named or bool(_PERIOD.fullmatch(folder_name))


def _holds_anything(folder: Path) -> bool:
    """Whether a folder is the computer's or the login's own, and no lab's."""
    return folder in (Path("/"), Path.home(), Path.home().parent, Path(tempfile.gettempdir()).resolve())
