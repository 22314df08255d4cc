"""What a physician has typed and not yet countersigned. It has a file of its own, so that no lock can hold it up."""

import datetime as dt
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from sleepviewer.core import ReviewError
from sleepviewer.core.errors import describe
from sleepviewer.core.files import write_atomically
from sleepviewer.core.interpretation import Interpretation
from sleepviewer.review.file_index import REVIEW_SUFFIX
from sleepviewer.review.locating import prepare_spare_folder, review_name, spare_folder
from sleepviewer.review.review import Review


class Draft(Struct, frozen=True):
    interpretation: Interpretation
    signed_at: dt.datetime  # of the scoring that it was begun on
    typed_at: dt.datetime


def load_draft(review: Review, physician: str) -> Draft | None:
    """Return a physician's latest draft for a night. One that is damaged is set aside."""
    drafts = []
    for path in _places(review, physician):
        with suppress(OSError):
            try:
                drafts.append(msgspec.json.decode(path.read_bytes(), type=Draft))
            except ValueError:
                path.replace(path.with_name(f"{path.name}.damaged"))
    return max(drafts, key=lambda draft: draft.typed_at.astimezone(), default=None)


def save_draft(review: Review, physician: str, draft: Draft) -> None:
    """Write beside the recording, and where that fails to the user's folder."""
    home, spare = _places(review, physician)
    content = msgspec.json.encode(draft)
    try:
        write_atomically(home, content, review.recording.path)
    except OSError:
        try:
            prepare_spare_folder(review.recording)
            write_atomically(spare, content)
        except OSError as error:
            raise ReviewError(f"The draft could not be saved: {describe(error)}") from error


def remove_draft(review: Review, physician: str) -> None:
    for path in _places(review, physician):
        with suppress(OSError):
            path.unlink()


def _places(review: Review, physician: str) -> tuple[Path, Path]:
    """The name has the study's key, so a draft follows a renamed recording and never passes to another."""
    whose = review_name(" ".join(physician.split())).removesuffix(REVIEW_SUFFIX)
    name = f".{review.study_key[:16]}.{whose}.draft"
    return review.recording.path.absolute().with_name(name), spare_folder(review.recording) / name
