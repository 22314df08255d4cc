"""A digest of all that a night's result depends on. While it stays the same, the night is not done again."""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from sleepviewer import __version__
from sleepviewer.cohort.job import CohortNight, Job
from sleepviewer.core.files import RESOURCES
from sleepviewer.core.json_bytes import stored_json
from sleepviewer.review.details import night_detail_changes
from sleepviewer.review.locating import review_files
from sleepviewer.review.sources import recording_at

# Other files of the same recording or table.
_COMPANIONS = (".eeg", ".vmrk", ".fdt", ".dat", ".json")
_LARGEST_HASHED_BYTES = 2**23


def signature_of(job: Job, night: CohortNight) -> str:
    """It is the same on every machine that sees the same files, wherever they have moved."""
    parts: list[object] = [_software(), job, night.source.name, *_contents(night.source)]
    if recording := recording_at(night.source):
        parts += [recording.fingerprint, recording.channels]  # the channels as the user has corrected them
        parts += night_detail_changes(recording)
    for path in job.other_inputs(night):
        parts += _contents(path)
        if path.is_file() and (reviewed := recording_at(path)):
            parts += sorted(map(_stamp, review_files(reviewed)))
    return digest(stored_json(parts, enc_hook=str, order="deterministic"))


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@cache
def _software() -> tuple[str, ...]:
    """A model's manifest holds the checksum of its weights."""
    return __version__, *sorted(map(_stamp, (RESOURCES / "models").rglob("manifest.json")))


def _contents(path: Path) -> Iterator[str]:
    files = sorted(path.rglob("*")) if path.is_dir() else [path, *map(path.with_suffix, _COMPANIONS)]
    return (_stamp(file) for file in files if file.is_file())


def _stamp(path: Path) -> str:
    status = path.stat()
    if status.st_size <= _LARGEST_HASHED_BYTES:
        return digest(path.read_bytes())
    # Machines that share a folder may round the time differently.
    return f"{status.st_size} {int(status.st_mtime)}"
