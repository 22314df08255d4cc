"""Whether a review was made for a recording, and the review as it fits the recording now."""

import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from sleepviewer.analysis.studies import age_group_of
from sleepviewer.core import Prediction, Recording
from sleepviewer.core.details import corrected_patient
from sleepviewer.core.join_file import is_join
from sleepviewer.core.sample_marks import has_marks, sample_marks
from sleepviewer.formats.edf.reader import had_fingerprint, read_edf
from sleepviewer.formats.edf.samples import EdfSource
from sleepviewer.review.document import ReviewDocument, ReviewedRecording, UnreadableReview

_MOST_CALIBRATION_EPOCHS = 60


class RecordingTooShort(UnreadableReview):
    """Nothing is wrong with the review, which opens again once the recording is whole."""


def is_review_of(reviewed: ReviewedRecording, recording: Recording) -> bool:
    """Whether the recording has the samples that were reviewed, though it may have grown or have a corrected header."""
    if reviewed.fingerprint == recording.fingerprint:
        return True
    if _is_other_study(reviewed, recording):
        return False
    if is_join(Path(reviewed.file_name)) and not is_join(recording.path):
        return False  # the first part has the first samples of the whole night
    if reviewed.marks:
        return has_marks(recording, reviewed.marks)
    return had_fingerprint(recording, reviewed.fingerprint, reviewed.epoch_count, reviewed.start)


def _is_other_study(reviewed: ReviewedRecording, recording: Recording) -> bool:
    """Two studies may begin with one calibration signal, which is all that a very short one has to be known by."""
    from sleepviewer.formats.scorings.patients import Match, match_patients  # not for a night's first opening

    return (
        reviewed.epoch_count != recording.epoch_count
        and min(reviewed.epoch_count, recording.epoch_count) <= _MOST_CALIBRATION_EPOCHS
        and reviewed.start.date != recording.start.date
        and match_patients(reviewed.patient, recording.patient) is Match.DIFFERENT
    )


def followed(document: ReviewDocument, recording: Recording) -> ReviewDocument:
    """Return a review of this recording with today's header, and with room for the epochs that have been added."""
    reviewed = document.recording
    added = recording.epoch_count - reviewed.epoch_count
    if added < 0:
        raise RecordingTooShort(
            f"{document.scorer} reviewed {reviewed.epoch_count} epochs of {recording.path.name}, which now has only "
            f"{recording.epoch_count}; wait until it is wholly copied, or put the whole recording back"
        )
    entries, rules = document.entries, document.entries.study.rules
    before, after = (corrected_patient(each.patient, document.detail_changes) for each in (reviewed, recording))
    if not document.signed and entries.study.age_group is age_group_of(before, reviewed.start, rules):
        study = replace(entries.study, age_group=age_group_of(after, recording.start, rules))
        entries = replace(entries, study=study)
    now = replace(described(recording), marks=reviewed.marks, folder=reviewed.folder, first_key=reviewed.study_key)
    document = replace(document, recording=now, entries=entries)
    if document.earlier_studies and before != after:
        from sleepviewer.formats.scorings.patients import is_linked  # not for a night's first opening

        if not is_linked(before, after):
            document = replace(document, earlier_studies=())  # they are another patient's
    if _was_filled_in(reviewed, recording):
        return replace(_lengthened(document, added), first_look=document.prediction is not None)
    return _lengthened(document, added) if added else document


def _was_filled_in(reviewed: ReviewedRecording, recording: Recording) -> bool:
    """A copy may have its full size from the start, and flat lines where it is not yet written."""
    if reviewed.fingerprint == recording.fingerprint or not reviewed.marks:
        return False
    return any(reviewed.marks[-1].epoch < mark.epoch < reviewed.epoch_count for mark in sample_marks(recording))


def has_grown(recording: Recording) -> bool:
    """Whether the file of an open recording has more epochs now. Other formats are not read while they are written."""
    if not isinstance(recording.source, EdfSource):
        return False
    now = read_edf(recording.path)
    return now.epoch_count > recording.epoch_count and has_marks(now, tuple(sample_marks(recording)))


def folder_checksum(recording: Recording) -> int:
    return zlib.crc32(os.fsencode(recording.path.absolute().parent))


def described(recording: Recording) -> ReviewedRecording:
    """The marks are left out, since reading them would delay the first page. They are added on saving."""
    return ReviewedRecording(
        recording.fingerprint, (), recording.path.name, recording.epoch_count, recording.start, recording.patient
    )


def _lengthened(document: ReviewDocument, added: int) -> ReviewDocument:
    """A signed review stays as it was signed. In any other, no pass is complete now."""
    entries = document.entries
    if entries.imported:
        entries = replace(entries, imported=replace(entries.imported, stages=entries.imported.stages + (None,) * added))
    return replace(
        document,
        entries=entries if document.signed else replace(entries, completed=frozenset()),
        suggestions=document.suggestions + (None,) * added,
        prediction=document.prediction and _padded(document.prediction, added),
        detections=document.detections and replace(document.detections, is_outgrown=True),
        marks_taken=False,
    )


def _padded(prediction: Prediction, added: int) -> Prediction:
    def longer(rows: NDArray[Any]) -> NDArray[Any]:
        margins = [(0, added)] + [(0, 0)] * (rows.ndim - 1)
        return np.pad(rows, margins, constant_values=False if rows.dtype == bool else np.nan)

    return replace(
        prediction,
        probabilities=longer(prediction.probabilities),
        unscorable=longer(prediction.unscorable),
        lost={label: longer(rows) for label, rows in prediction.lost.items()},
        members={name: longer(rows) for name, rows in prediction.members.items()},
        band_powers={band: longer(rows) for band, rows in prediction.band_powers.items()},
        embedding=None if prediction.embedding is None else longer(prediction.embedding),
        waves=prediction.waves and prediction.waves.lengthened(added),
    )
