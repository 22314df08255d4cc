"""The file of a round, which lies in the lab's shared folder with the scorers' samples beside it."""

import datetime as dt
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from sleepviewer.core import Pass, Recording, ReviewError, SleepviewerError, Study
from sleepviewer.core.files import write_atomically
from sleepviewer.core.json_bytes import read_stored_json, stored_json
from sleepviewer.core.permissions import Sources
from sleepviewer.formats.recordings import open_recording
from sleepviewer.review.document import Epoch, ReviewedRecording
from sleepviewer.review.file_index import REVIEW_SUFFIX
from sleepviewer.review.listing.folders import walk
from sleepviewer.review.locating import review_name
from sleepviewer.review.recognising import is_review_of

ROUND_SUFFIX = ".round.json"
SAMPLE_SUFFIX = ".sample.json"  # nothing that looks for a night's reviews finds a file of this ending
PassMark = Annotated[float, Meta(gt=0, le=100)]


class Sample(Struct, frozen=True):
    number: Annotated[int, Meta(ge=1)]
    path: str  # of the recording, from the round's folder
    recording: ReviewedRecording  # without the patient
    first_epoch: Epoch
    epoch_count: Epoch
    study: Study  # everybody scores under the same rules; its lights enclose the sample
    passes: tuple[Pass, ...]  # the passes with events that the night has the sensors for

    @property
    def epochs(self) -> range:
        return range(self.first_epoch, self.first_epoch + self.epoch_count)


class RoundSignature(Struct, frozen=True):
    time: dt.datetime
    corrective_actions: str
    scorers: tuple[str, ...]
    seals: dict[str, str]  # of the samples that were finished, by their files' names


class RoundDocument(Struct, frozen=True, kw_only=True):
    format: Literal["sleepviewer round"]
    version: Literal[1]
    name: str
    drawn: dt.datetime
    seed: int
    reference: str
    scorers: tuple[str, ...]  # those who are expected; anybody else may join
    pass_mark_pct: PassMark
    samples: Annotated[tuple[Sample, ...], Meta(min_length=1)]
    signature: RoundSignature | None = None


class Round(NamedTuple):
    path: Path
    document: RoundDocument

    def is_reference(self, scorer: str) -> bool:
        """Tell whether a name is the reference scorer's."""
        return review_name(" ".join(scorer.split())) == review_name(self.document.reference)

    def sample_prefix(self, sample: Sample) -> str:
        """Return how the names of all scorers' files for a sample begin."""
        return f"{self.path.name.removesuffix(ROUND_SUFFIX)}.{sample.number}."

    def sample_path(self, sample: Sample, scorer: str) -> Path:
        """Return the file with a scorer's work on a sample."""
        name = review_name(" ".join(scorer.split())).removesuffix(REVIEW_SUFFIX)
        return self.path.with_name(f"{self.sample_prefix(sample)}{name}{SAMPLE_SUFFIX}")

    def recording_of(self, sample: Sample) -> Recording:
        """Open a sample's night. One that was moved within the folder is found by its name."""
        folder, name = self.path.parent, Path(sample.path).name
        recording = _opened(folder / sample.path, sample)
        moved = (_opened(Path(inner.path) / name, sample) for inner in walk(folder) if name in inner.files)
        recording = recording or next(filter(None, moved), None)
        if not recording:
            raise ReviewError(f"The night of sample {sample.number} is no longer at {sample.path}; put it back")
        return recording


def read_round(path: Path) -> Round:
    """Read a round as it is now."""
    if not path.name.endswith(ROUND_SUFFIX):
        raise ReviewError(f"{path.name} is not a round, whose name ends in {ROUND_SUFFIX}")
    try:
        return Round(path.absolute(), read_stored_json(path.read_bytes(), RoundDocument))
    except ValueError as error:
        raise ReviewError(f"{path.name} is damaged, or from a newer Sleepviewer: {error}") from error


def write_round(drawn: Round, like: Sources) -> None:
    """Write a round for those who may read the files in `like`."""
    write_atomically(drawn.path, msgspec.json.format(stored_json(drawn.document)), like)


def round_files(folder: Path) -> list[Path]:
    """Return the rounds in a folder, or else in the nearest one above it that has any; the last name first."""
    for place in (folder.absolute(), *folder.absolute().parents):
        with suppress(OSError):
            found = sorted(place.glob(f"[!.]*{ROUND_SUFFIX}"), reverse=True)
            if found:
                return found
    return []


def _opened(path: Path, sample: Sample) -> Recording | None:
    with suppress(SleepviewerError, OSError):
        recording = open_recording(path)
        if recording.epoch_count >= sample.epochs.stop and is_review_of(sample.recording, recording):
            return recording
    return None
