"""The review file. docs/review-files.md describes it; a change to these types is a change of format."""

import datetime as dt
import hashlib
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from sleepviewer.core import MODEL_STAGES, Event, Pass, Patient, Prediction, ReviewError, Signature, Stage, Start
from sleepviewer.core.details import DetailChange, details_of
from sleepviewer.core.events import PASS_TYPES
from sleepviewer.core.interpretation import Countersignature, standing
from sleepviewer.core.json_bytes import read_stored_json, stored_json
from sleepviewer.core.recording import study_key
from sleepviewer.core.sample_marks import SampleMark
from sleepviewer.core.summary import StudySummary
from sleepviewer.detection.candidates import AdaptedCandidates, Candidates
from sleepviewer.detection.detections import Detections
from sleepviewer.review.manual import Decision, NightEntries
from sleepviewer.review.migrations import migrated

FORMAT_VERSION = 2
SEAL_BROKEN = "The review file was changed outside Sleepviewer after it was signed, so it is no longer signed"
MAX_FILE_BYTES = 256 * 2**20
Epoch = Annotated[int, Meta(ge=0, le=100_000)]


class UnreadableReview(ReviewError):
    """A review is damaged, is another recording's, or comes from a newer version. It is never written over."""


class LogEntry(Struct, frozen=True, omit_defaults=True):
    time: dt.datetime
    scorer: str
    text: str
    revision: int = 0  # that the change made; zero if not known


class ReviewedRecording(Struct, frozen=True):
    """Enough about the recording to recognise it, and to export the review without it."""

    fingerprint: str
    marks: tuple[SampleMark, ...]
    file_name: str
    epoch_count: Epoch
    start: Start
    patient: Patient
    folder: int = 0  # a checksum of the path of the folder that it lay in at the last save; zero if not known
    first_key: str = ""  # the study's key before the recording grew or had its header corrected

    @property
    def study_key(self) -> str:
        """What a medical record knows the study by. It never changes."""
        return self.first_key or study_key(self.fingerprint, self.patient)


class FormatHeader(Struct, frozen=True, kw_only=True):
    format: Literal["sleepviewer review"]
    version: Annotated[int, Meta(ge=1)]


class ReviewDocument(FormatHeader, frozen=True, kw_only=True):
    recording: ReviewedRecording
    scorer: str
    revision: int = 0  # counts changes, also those that share a log entry
    blind: bool = False
    marks_taken: bool = False  # the recording's own lights and notes have been copied in
    epoch: Epoch = 0  # where the scorer stopped
    detail_changes: tuple[DetailChange, ...] = ()  # before the entries, so that the top of the file tells the patient
    entries: NightEntries
    decisions: dict[Epoch, Decision] = {}
    events: tuple[Event, ...] = ()
    suggestions: tuple[Stage | None, ...] = ()
    shown: dict[Epoch, Stage] = {}
    spot_checks: tuple[Epoch, ...] = ()
    detections: Detections | None = None
    adapted_events: dict[Pass, AdaptedCandidates] = {}  # what the decisions have made of the detectors' candidates
    signatures: tuple[Signature, ...] = ()
    amendments: tuple[LogEntry, ...] = ()
    countersignatures: tuple[Countersignature, ...] = ()
    returned: LogEntry | None = None  # the physician's note, until the scorer signs again
    earlier_studies: tuple[StudySummary, ...] = ()  # the patient's, as they were found at the last signing
    log: tuple[LogEntry, ...] = ()
    prediction: Prediction | None = None
    first_look: bool = False  # the prediction is from the best channels alone, and the rest were never done
    seal: str = ""  # of a signed review: a digest of all else in the file

    @property
    def changed(self) -> dt.datetime:
        return (self.log[-1].time if self.log else dt.datetime(2000, 1, 1)).astimezone()

    @property
    def signed(self) -> bool:
        """An amendment lifts the signature before it."""
        return len(self.signatures) > len(self.amendments)

    @property
    def countersignature(self) -> Countersignature | None:
        return standing(self.countersignatures, len(self.amendments)) if self.signed else None


class _Array(Struct):
    dtype: Literal["bool", "int32", "float16", "float32", "float64"]
    shape: list[int]
    data: bytes


def _pack(array: np.ndarray[Any, Any]) -> _Array:
    return _Array(array.dtype.name, list(array.shape), array.tobytes())


def _unpack(_: object, value: object) -> np.ndarray[Any, Any]:
    packed = msgspec.convert(value, _Array)
    return np.frombuffer(packed.data, packed.dtype).reshape(packed.shape)


def encode(document: ReviewDocument) -> bytes:
    content = stored_json(document, _pack)
    if not document.signed:
        return content
    return stored_json(replace(document, seal=_seal_of(content)), _pack)


def _seal_of(content: bytes) -> str:
    """It goes by what the file says, so neither indenting it nor a later version's types change it."""
    fields = msgspec.json.decode(content)
    sealed = {name: value for name, value in fields.items() if name not in ("seal", "epoch")}
    return hashlib.sha256(msgspec.json.encode(sealed, order="sorted")).hexdigest()


def with_signature_lifted(document: ReviewDocument, why: str, time: dt.datetime) -> ReviewDocument:
    """Return a signed review with an amendment that the program has opened."""
    entry = LogEntry(time, "Sleepviewer", why)
    missing = len(document.signatures) - len(document.amendments)
    return replace(document, amendments=document.amendments + (entry,) * missing, log=(*document.log, entry), seal="")


def read_document(path: Path) -> ReviewDocument:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UnreadableReview(f"{path.name} is over {MAX_FILE_BYTES // 2**20} MiB, which no review is")
    content = path.read_bytes()
    try:
        version = msgspec.json.decode(content, type=FormatHeader).version
        if version > FORMAT_VERSION:
            raise UnreadableReview(f"{path.name} has format {version}, from a newer Sleepviewer; update to open it")
        current = content if version == FORMAT_VERSION else migrated(content)
        document = read_stored_json(current, ReviewDocument, _unpack)
        _check_ranges(document)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise UnreadableReview(f"{path.name} is damaged: {error}") from error
    # Format 1 had no seal.
    if document.signed and version > 1 and document.seal != _seal_of(content):
        edited = dt.datetime.fromtimestamp(int(path.stat().st_mtime)).astimezone()
        return with_signature_lifted(document, SEAL_BROKEN, edited)
    return document


def _check_ranges(document: ReviewDocument) -> None:
    count = document.recording.epoch_count
    imported = document.entries.imported
    if max([*document.decisions, *document.shown, *document.spot_checks], default=-1) >= count:
        raise ValueError("it names an epoch that the recording does not have")
    if len(document.suggestions) != count or (imported and len(imported.stages) != count):
        raise ValueError("its suggestions do not cover the recording")
    for change in document.detail_changes:
        details_of(document.recording.patient, [change])
    _check_events(document.events)
    _check_events(document.detections.events if document.detections else ())
    _check_candidates(document)
    _check_events(imported.events if imported else ())
    prediction = document.prediction
    if prediction:
        tables = [prediction.probabilities, *prediction.members.values()]
        flags = [prediction.unscorable, *prediction.lost.values()]
        embedding = prediction.probabilities if prediction.embedding is None else prediction.embedding
        if (
            any(table.shape != (count, len(MODEL_STAGES)) or table.dtype.kind != "f" for table in tables)
            or any(row.shape != (count,) or row.dtype != bool for row in flags)
            or any(row.shape != (count,) for row in prediction.band_powers.values())
            or embedding.shape[:-1] != (count,)
            or (prediction.waves and not prediction.waves.covers(count))
        ):
            raise ValueError("the model's answers do not cover the recording")


def _check_candidates(document: ReviewDocument) -> None:
    for which, candidates in document.detections.candidates.items() if document.detections else ():
        _check_events(candidates.events)
        adapted = document.adapted_events.get(which)
        if which not in PASS_TYPES or not _is_whole(candidates) or (adapted and not _fits(adapted, candidates)):
            raise ValueError("the detectors' answers do not fit their events")


def _is_whole(candidates: Candidates) -> bool:
    rows = (len(candidates.events),)
    return (
        candidates.logits.shape == candidates.fails_rule.shape == candidates.features.shape[:-1] == rows
        and candidates.fails_rule.dtype == bool
        and all(array.dtype.kind == "f" for array in (candidates.logits, candidates.features))
        and all(np.isfinite(array).all() for array in (candidates.logits, candidates.features))
    )


def _fits(adapted: AdaptedCandidates, candidates: Candidates) -> bool:
    probabilities, count = adapted.probabilities, len(candidates.events)
    return (
        probabilities.shape == (count,)
        and probabilities.dtype.kind == "f"
        and bool(((probabilities >= 0) & (probabilities <= 1)).all())
        and all(0 <= row < count for row in adapted.types)
    )


def _check_events(events: Iterable[Event]) -> None:
    if not all(event.duration_s >= 0 and math.isfinite(event.end_s) for event in events):
        raise ValueError("an event has an impossible time")
