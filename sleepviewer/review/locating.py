"""Which files hold the reviews of a recording, whatever it was called when they were written."""

import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sleepviewer.core import Recording, SleepviewerError
from sleepviewer.core.files import file_name_part, user_folder
from sleepviewer.core.sample_marks import sample_marks
from sleepviewer.formats.recordings import find_recordings, open_recording
from sleepviewer.review.document import ReviewDocument, ReviewedRecording, UnreadableReview, read_document
from sleepviewer.review.file_index import REVIEW_SUFFIX, FileIndex, index_of, recording_name
from sleepviewer.review.recognising import folder_checksum, followed, is_review_of


class ForeignReview(UnreadableReview):
    """A review was made for another recording. That one may yet come back for it."""


class ReviewIndexes(NamedTuple):
    """Where a recording's reviews are looked for."""

    named: FileIndex  # beside it, by their names
    loose: FileIndex  # beside it, by their digests
    spares: FileIndex


def read_review_of(recording: Recording, path: Path) -> ReviewDocument:
    """Return a review as it fits the recording now."""
    document = read_document(path)
    if not is_review_of(document.recording, recording):
        raise ForeignReview(f"{path.name} was made for another recording than {recording.path.name}")
    return followed(document, recording)


def review_name(scorer: str) -> str:
    """Return how a scorer's review files end. Names that differ by more than letter case never share a file."""
    name = scorer.casefold()
    part = file_name_part(name)
    return (part if part == name else f"{part}-{zlib.crc32(name.encode()):08x}") + REVIEW_SUFFIX


def is_scorers_file(path: Path, scorer: str) -> bool:
    """Whether a review file has the name of this scorer's, beside any recording or as a spare."""
    return f".{path.name}".endswith(f".{review_name(' '.join(scorer.split()))}")


def spare_folder(recording: Recording) -> Path:
    """Return where this night's reviews go while they cannot be written beside the recording."""
    return _spares_root() / file_name_part(recording.fingerprint)


def _spares_root() -> Path:
    return user_folder() / "reviews"


def prepare_spare_folder(recording: Recording) -> None:
    """Call this before writing a spare file, or other programs may go on with a list of them that lacks it."""
    folder = spare_folder(recording)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(OSError):
        os.utime(folder.parent)


def spare_index() -> FileIndex:
    """Return the reviews in this login's folder."""
    return index_of(_spares_root(), in_subfolders=True)


def review_files(recording: Recording, indexes: ReviewIndexes | None = None) -> list[Path]:
    """Return the files that are named after a recording, and those of its reviews that lie under another name."""
    if indexes is None:
        beside = index_of(recording.path.absolute().parent)
        indexes = ReviewIndexes(beside, beside, spare_index())
    named = indexes.named.named_after(recording.path.name)
    spares = sorted(spare_folder(recording).glob(f"*{REVIEW_SUFFIX}"))
    digests = digests_of(recording) if indexes.loose or indexes.spares else set()
    loose = indexes.loose.with_any_of(digests)
    strays = [path for path in loose if path not in named and _was_left_behind(path, recording)]
    earlier = [path for path in indexes.spares.with_any_of(digests) if path not in spares]
    return [*named, *strays, *spares, *(path for path in earlier if _is_earlier_spare(path, recording))]


def recording_of_review(path: Path) -> Recording | None:
    """Return the recording that a review file was made for, where that lies beside it under any name."""
    if not path.name.lower().endswith(REVIEW_SUFFIX):
        return None
    reviewed = read_document(path).recording
    return _named_recording(path, reviewed) or _first_that_fits(find_recordings(path.parent), reviewed)


def _named_recording(path: Path, reviewed: ReviewedRecording) -> Recording | None:
    names = dict.fromkeys([recording_name(path.name), Path(reviewed.file_name).name])
    return _first_that_fits([path.parent / name for name in names], reviewed)


def _first_that_fits(paths: list[Path], reviewed: ReviewedRecording) -> Recording | None:
    for path in paths:
        with suppress(SleepviewerError, OSError, ValueError):
            recording = open_recording(path)
            if recording.epoch_count >= reviewed.epoch_count and is_review_of(reviewed, recording):
                return recording
    return None


def digests_of(recording: Recording) -> set[str]:
    """Return the digests of which the top of any review of this recording holds one."""
    with suppress(SleepviewerError):
        first = next(sample_marks(recording), None)
        return {recording.fingerprint, first.digest} if first else {recording.fingerprint}
    return {recording.fingerprint}


def _was_left_behind(path: Path, recording: Recording) -> bool:
    """A copy of a recording does not take the reviews of the original."""
    try:
        reviewed = read_document(path).recording
        if not is_review_of(reviewed, recording):
            return False
    except (SleepviewerError, OSError):
        return False
    owner = _named_recording(path, reviewed)
    return owner is None or owner.path.samefile(recording.path)


def _is_earlier_spare(path: Path, recording: Recording) -> bool:
    """The spare folder goes by the fingerprint, which changes as a recording grows.

    A coded copy has the same samples too, but another folder, name and header.
    """
    with suppress(SleepviewerError, OSError):
        reviewed = read_document(path).recording
        same_place = reviewed.folder == folder_checksum(recording) or reviewed.file_name == recording.path.name
        same_header = (reviewed.start, reviewed.patient) == (recording.start, recording.patient)
        return (same_place or same_header) and is_review_of(reviewed, recording)
    return False
