"""The folders under a worklist's folder, and the files in each."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

# Hidden folders, and the bins and snapshots of file servers, which hold deleted studies and old copies.
_PASSED_OVER = (".", "~", "$", "@eadir", "@recycle", "#recycle", "#snapshot", "lost+found", "system volume information")
_RECORDING_FOLDERS = (".mff", ".ds")


class Folder(NamedTuple):
    path: str
    prefix: str  # what a file's name needs before it to be its path from the worklist's folder
    files: dict[str, os.DirEntry[str]]


def walk(
    root: Path,
    unreadable: Callable[[str], object] = lambda _: None,
    *,
    left_out: Iterable[Path] = (),
    depth: int | None = None,
) -> Iterator[Folder]:
    """Yield a folder and those below it, each once. `unreadable` is told of those that cannot be listed."""
    real_root = os.path.realpath(root)
    waiting = [(str(root), "", real_root)]
    seen = {real_root, *map(os.path.realpath, left_out)}
    while waiting:
        path, prefix, real = waiting.pop()
        try:
            with os.scandir(path) as listing:
                entries = list(listing)
        except OSError as error:
            if not prefix:
                raise
            unreadable(f"The folder {prefix[:-1]} cannot be read: {error.strerror}")
            continue
        files, subfolders = {}, []
        for entry in entries:
            if _is_subfolder(entry):
                subfolders.append(entry)
            else:
                files[entry.name] = entry
        yield Folder(path, prefix, files)
        if depth is not None and prefix.count("/") >= depth:
            continue
        # The last name is taken first, which is the latest where folders are named by date.
        for entry in sorted(subfolders, key=lambda entry: entry.name):
            is_link = _is_link(entry)
            target = os.path.realpath(entry) if is_link else f"{real}{os.sep}{entry.name}"
            if entry.name.lower().startswith(_PASSED_OVER) or target in seen:
                continue
            if is_link and (Path(target).is_relative_to(real_root) or Path(real_root).is_relative_to(target)):
                continue  # it is listed where it really lies, or it leads back up
            seen.add(target)
            waiting.append((entry.path, f"{prefix}{entry.name}/", target))


def _is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32" and entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True  # a junction, which is Windows' usual link to a folder
    return entry.is_symlink()


def _is_subfolder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir() and not entry.name.lower().endswith(_RECORDING_FOLDERS)
    except OSError:
        return False
