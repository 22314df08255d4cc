"""The patient's earlier signed studies, for a report to show beside its own."""

import datetime as dt
import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from sleepviewer.core import Patient, Recording, Scoring, Start
from sleepviewer.core.summary import StudySummary
from sleepviewer.formats.edf.header import header_if_readable
from sleepviewer.formats.edf.identity import patient_of
from sleepviewer.formats.recordings import EDF_SUFFIXES
from sleepviewer.formats.scorings.patients import identifier_key, is_linked
from sleepviewer.review.details import corrected_recording
from sleepviewer.review.listing.cache import WorklistCache
from sleepviewer.review.listing.entry import State, WorklistEntry
from sleepviewer.review.listing.folders import walk
from sleepviewer.review.listing.scanning import FolderScan
from sleepviewer.review.listing.studies_folder import studies_folder
from sleepviewer.review.locating import spare_index
from sleepviewer.review.saved import saved_documents
from sleepviewer.review.settings import load_settings

_CHUNK_BYTES = 8192
_MOST_HEAD_BYTES = 2**22
_END_OF_HEAD = b'"entries":'  # a review has its patient and the typed details before this
_IDENTIFIER = re.compile(rb'"identifier"(?::|,\s*"value":)\s*("(?:[^"\\]|\\.)*")')


def earlier_studies(scoring: Scoring, recording: Path) -> tuple[StudySummary, ...]:
    """Return the signed studies under the patient's ID that began before this one, the oldest first.

    A signed scoring keeps those that it was signed with.
    """
    if scoring.signature:
        return scoring.earlier_studies
    began = _moment(scoring.start)
    if scoring.blind or not began or not identifier_key(scoring.patient):
        return ()
    by_start: dict[dt.datetime, StudySummary] = {}  # a copy of a recording is no further study
    for entry in sorted(_patients_entries(scoring.patient, recording), key=lambda entry: entry.state is State.FINAL):
        moment = _moment(entry.start)
        if entry.summary and moment and moment < began:
            by_start[moment] = entry.summary
    return tuple(by_start[moment] for moment in sorted(by_start))


def patients_signed_recordings(recording: Recording) -> list[Path]:
    """Return the recordings that an unsigned report of this one may draw earlier studies from."""
    documents = saved_documents(recording, skip_unreadable=True)
    patient = corrected_recording(recording, documents).patient
    if (documents and documents[0].signed) or not identifier_key(patient):
        return []
    folder = studies_folder(recording.path, patient.identifier).path
    return [folder / entry.file for entry in _patients_entries(patient, recording.path) if entry.summary]


def _moment(start: Start) -> dt.datetime | None:
    return dt.datetime.combine(start.real_date, start.time or dt.time()) if start.real_date else None


def _patients_entries(patient: Patient, recording: Path) -> list[WorklistEntry]:
    place, lab, key = studies_folder(recording, patient.identifier), load_settings().lab, identifier_key(patient)
    cache, spares = WorklistCache(place.worklist or place.path, lab), spare_index()
    entries = {}
    with suppress(OSError):
        for folder in walk(place.path, depth=place.depth):
            for entry in FolderScan(folder, cache, spares, lab).studies(partial(_may_have_identifier, key)):
                entries[entry.file] = entry
    under_identifier = (entries[file] for file in sorted(entries) if identifier_key(entries[file].patient) == key)
    return [entry for entry in under_identifier if is_linked(entry.patient, patient)]


def _may_have_identifier(key: str, recording: os.DirEntry[str], reviews: list[os.DirEntry[str]]) -> bool:
    """A look at the top of each file spares reading other patients' studies whole."""
    is_edf = recording.name.lower().endswith(EDF_SUFFIXES) and recording.is_file()
    header = header_if_readable(Path(recording)) if is_edf else None
    if header and identifier_key(patient_of(header.fields)) == key:
        return True
    identifiers = (text for review in reviews for text in _identifiers_in(review))
    return any(identifier_key(Patient(identifier=text)) == key for text in identifiers)


def _identifiers_in(review: os.DirEntry[str]) -> list[str]:
    with suppress(OSError, ValueError):
        if review.is_file():
            with Path(review).open("rb") as file:
                head = file.read(_CHUNK_BYTES)
                if _END_OF_HEAD not in head:
                    head += file.read(_MOST_HEAD_BYTES)
            return [msgspec.json.decode(text, type=str) for text in _IDENTIFIER.findall(head)]
    return []
