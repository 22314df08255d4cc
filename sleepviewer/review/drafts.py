"""What a physician has typed and not yet countersigned. It has a file of its own, so that no lock can hold it up."""

import datetime as dt
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from sleepviewer.core import Recording, ReviewError
from sleepviewer.core.errors import describe
from sleepviewer.core.files import file_name_part, write_atomically
from sleepviewer.core.interpretation import Interpretation
from sleepviewer.review.file_index import REVIEW_SUFFIX
from sleepviewer.review.locating import prepare_spare_folder, review_name, spare_folder


class Draft(Struct, frozen=True):
    interpretation: Interpretation
    signed_at: dt.datetime  # of the scoring that it was begun on
    typed_at: dt.datetime


def load_draft(recording: Recording, physician: str) -> Draft | None:
    """Return a physician's latest draft for a night. One that is damaged is set aside."""
    drafts = []
    for path in _places(recording, physician):
        with suppress(OSError):
            try:
                drafts.append(msgspec.json.decode(path.read_bytes(), type=Draft))
            except ValueError:
                path.replace(path.with_name(f"{path.name}.damaged"))
    return max(drafts, key=lambda draft: draft.typed_at.astimezone(), default=None)


def save_draft(recording: Recording, physician: str, draft: Draft) -> None:
    """Write beside the recording, and where that fails to the user's folder."""
    home, spare = _places(recording, physician)
    content = msgspec.json.encode(draft)
    try:
        write_atomically(home, content, recording.path)
    except OSError:
        try:
            prepare_spare_folder(recording)
            write_atomically(spare, content)
        except OSError as error:
            raise ReviewError(f"The draft could not be saved: {describe(error)}") from error


def remove_draft(recording: Recording, physician: str) -> None:
    for path in _places(recording, physician):
        with suppress(OSError):
            path.unlink()


def _places(recording: Recording, physician: str) -> tuple[Path, Path]:
    """The name has the fingerprint, so a draft follows a renamed recording and never passes to another."""
    whose = review_name(" ".join(physician.split())).removesuffix(REVIEW_SUFFIX)
    name = f".{file_name_part(recording.fingerprint)[:16]}.{whose}.draft"
    return recording.path.absolute().with_name(name), spare_folder(recording) / name
