"""The copies of one scorer's review of one night: where they may lie, and which of them counts."""

import datetime as dt
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sleepviewer.core import Recording, SleepviewerError
from sleepviewer.core.files import is_device_name
from sleepviewer.review.document import ReviewDocument, with_signature_lifted
from sleepviewer.review.locating import (
    ForeignReview,
    is_scorers_file,
    read_review_of,
    review_files,
    review_name,
    spare_folder,
)

RIVAL_MARK = " (copy of "
_PASSED = "Another copy of this review was signed later or is final, and counts in its place"


class Places(NamedTuple):
    home: Path  # beside the recording
    spare: Path  # in the user's folder
    earlier: tuple[Path, ...] = ()  # copies from before the recording was renamed or grew
    is_beside_foreign_review: bool = False  # another recording's review has the usual name

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.home, self.spare, *self.earlier


def usual_places(recording: Recording, scorer: str) -> Places:
    """Return the places that follow from the names alone."""
    name = review_name(scorer)
    home = recording.path.absolute().with_name(f"{recording.path.name}.{name}")
    return Places(home, spare_folder(recording) / (f"_.{name}" if is_device_name(name) else name))


def find_places(recording: Recording, scorer: str) -> Places:
    """Look for the copies. Another recording's review stays where that will find it, and this takes a second name."""
    home, spare, *_ = usual_places(recording, scorer)
    own = [path for path in review_files(recording) if is_scorers_file(path, scorer)]
    earlier = [path for path in own if path != spare and not _is_one_file(path, home)]
    if not _is_foreign(recording, home):
        return Places(home, spare, tuple(earlier))
    prefix = f"{recording.path.name}."
    unused = home.with_name(f"{prefix}{recording.fingerprint[:8]}.{spare.name}")
    second = next((path for path in earlier if path.name.startswith(prefix)), unused)
    return Places(second, spare, tuple(path for path in earlier if path != second), is_beside_foreign_review=True)


def continues(later: ReviewDocument, earlier: ReviewDocument) -> bool:
    """Whether one copy holds all the work of another."""
    shared = len(earlier.log)
    if later.log[:shared] != earlier.log or later.revision < earlier.revision:
        return False
    # Typing goes on under one log entry, and the later copy may have branched off in the middle of it.
    return not any(0 < entry.revision <= earlier.revision for entry in later.log[shared : shared + 1])


def best_copy(copies: Mapping[Path, ReviewDocument]) -> Path:
    """Return the first that holds the others' work. Of two that parted: the final, the signed, the later."""
    best, *others = copies
    for path in others:
        kept, other = copies[best], copies[path]
        if continues(kept, other):
            continue
        if continues(other, kept) or _weight(other) > _weight(kept):
            best = path
    return best


def _weight(copy: ReviewDocument) -> tuple[bool, bool, dt.datetime]:
    return bool(copy.countersignature), copy.signed, copy.changed


def as_rival(passed: ReviewDocument) -> ReviewDocument:
    """Return a copy that lost as an unsigned review of its own, which can be taken over."""
    rival = replace(passed, scorer=f"{passed.scorer}{RIVAL_MARK}{passed.changed:%Y-%m-%d %H:%M:%S})")
    return with_signature_lifted(rival, _PASSED, passed.changed) if rival.signed else rival


def _is_one_file(path: Path, other: Path) -> bool:
    """On Windows and macOS, names that differ in letter case or in how an accent is stored are one file's."""
    try:
        return path.samefile(other)
    except OSError:
        return path == other


def _is_foreign(recording: Recording, path: Path) -> bool:
    try:
        read_review_of(recording, path)
    except ForeignReview:
        return True
    except (SleepviewerError, OSError):
        pass  # loading it will say what is wrong
    return False
