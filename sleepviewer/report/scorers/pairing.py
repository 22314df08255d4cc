"""Pair the files in several scorers' folders by the night that they score."""

import re
from collections.abc import Sequence
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from sleepviewer.core import SleepviewerError
from sleepviewer.formats.recordings import find_recordings
from sleepviewer.formats.scorings.finding import scoring_files
from sleepviewer.review.store import REVIEW_SUFFIX

# What programs, this one among them, add to a recording's name.
_TAGS = re.compile(
    r"(_unreviewed-\d+-of-\d+.*|[ _.-](sleepscoring|scoring|hypnogram|stages?|events|reference|nsrr|profusion|psg))+$",
    re.IGNORECASE,
)
_SCORER_TAG = re.compile(r"([ _.-]+((scorer|tech|technician|rater|expert|reader)[ _-]?\d+|[^\W\d_]+))+$", re.IGNORECASE)


class Shelf(NamedTuple):
    """One rater's files."""

    name: str
    folder: Path
    files: dict[str, list[Path]]  # by night; a night may be there in several formats


def shelves_in(folder: Path) -> list[Shelf]:
    """Return one shelf, or one for each scorer where a night has the reviews of several."""
    if not folder.is_dir():
        raise SleepviewerError(f"{folder} is not a folder")
    reviews = sorted(path for path in folder.glob(f"*{REVIEW_SUFFIX}") if not path.name.startswith("."))
    name = folder.resolve().name
    shelf = _shelf(name, folder, reviews or scoring_files(folder) or find_recordings(folder))
    if not shelf.files:
        raise SleepviewerError(f"{folder} holds no scorings and no reviews")
    if not reviews or all(len(paths) == 1 for paths in shelf.files.values()):
        return [shelf]
    scorers = sorted({_review_parts(path)[1] for path in reviews})
    return [_shelf(each, folder, [path for path in reviews if _review_parts(path)[1] == each]) for each in scorers]


def paired(shelves: Sequence[Shelf]) -> tuple[list[Shelf], list[Path]]:
    """Return the shelves with only the nights that all of them have, and the files that are left over."""
    if not _common_nights(shelves):
        shelves = [_without_common_tag(shelf) for shelf in shelves]
    nights = _common_nights(shelves)
    if not nights:
        examples = ", ".join(f"{shelf.name} has {next(iter(shelf.files.values()))[0].name}" for shelf in shelves)
        raise SleepviewerError(f"no night has a file of the same name in every folder: {examples}")
    kept = [shelf._replace(files={night: shelf.files[night] for night in sorted(nights)}) for shelf in shelves]
    return kept, [
        path for shelf in shelves for night, paths in shelf.files.items() if night not in nights for path in paths
    ]


def _shelf(name: str, folder: Path, paths: Sequence[Path]) -> Shelf:
    files: dict[str, list[Path]] = {}
    own_tag = re.compile(rf"(?<=.)[ _.-]{re.escape(name)}$", re.IGNORECASE)
    for path in paths:
        stem = _review_parts(path)[0] if path.name.endswith(REVIEW_SUFFIX) else path.stem
        files.setdefault(own_tag.sub("", _TAGS.sub("", stem) or stem).casefold(), []).append(path)
    return Shelf(name, folder, files)


def _review_parts(path: Path) -> tuple[str, str]:
    """Return the recording's stem and the scorer."""
    recording, _, scorer = path.name.removesuffix(REVIEW_SUFFIX).rpartition(".")
    return Path(recording).stem, scorer


def _common_nights(shelves: Sequence[Shelf]) -> set[str]:
    return set(shelves[0].files).intersection(*(shelf.files for shelf in shelves))


def _without_common_tag(shelf: Shelf) -> Shelf:
    """Take off the words, such as a scorer's initials, in which all of the names end. Numbers may tell nights apart."""
    ending = commonprefix([night[::-1] for night in shelf.files])[::-1]  # noqa: RUF071 (they are not paths)
    tag = _SCORER_TAG.search(ending)
    return (
        shelf._replace(files={night.removesuffix(tag[0]): paths for night, paths in shelf.files.items()})
        if tag
        else shelf
    )
