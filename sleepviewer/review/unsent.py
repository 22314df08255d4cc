"""Results that this login was to send to the outbox. A note outlasts a failure, a closed window and a crash."""

import os
from contextlib import suppress
from pathlib import Path

from sleepviewer.core.files import file_name_part, user_folder, write_atomically
from sleepviewer.core.lab_folder import make_user_folder


def note_unsent(study_key: str, recording: Path) -> None:
    """Note a result before it is sent."""
    make_user_folder()
    _folder().mkdir(mode=0o700, exist_ok=True)
    write_atomically(_note(study_key), os.fsencode(recording.absolute()))


def forget_unsent(study_key: str) -> None:
    """Remove the note of a result that has arrived, or that the user gives up on."""
    with suppress(FileNotFoundError, NotADirectoryError):
        _note(study_key).unlink()


def is_unsent(study_key: str) -> bool:
    """Whether a study has a note."""
    return _note(study_key).exists()


def unsent_recordings() -> dict[str, Path]:
    """Return the recordings that have a note, by their study's key."""
    return {note.stem: Path(os.fsdecode(note.read_bytes())) for note in sorted(_folder().glob("*.txt"))}


def _folder() -> Path:
    return user_folder() / "unsent"


def _note(study_key: str) -> Path:
    return _folder() / f"{file_name_part(study_key)}.txt"
