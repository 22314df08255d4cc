"""The night before an MSLT: found beside it, or attached by the technician."""

import datetime as dt
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.core import Recording, ReviewError, Scoring, SleepviewerError, Start, Status, StudyType
from sleepviewer.core.details import corrected_patient
from sleepviewer.core.night_before import NightBefore
from sleepviewer.formats.edf.header import header_if_readable
from sleepviewer.formats.edf.identity import start_of
from sleepviewer.formats.recordings import find_recordings, is_edf, open_recording
from sleepviewer.formats.scorings.finding import scorings_beside
from sleepviewer.formats.scorings.options import NO_CHOICES
from sleepviewer.formats.scorings.patients import Match, identifier_key, is_linked, match_patients
from sleepviewer.indices.sleep import summarise_sleep
from sleepviewer.review.details import corrected_recording
from sleepviewer.review.sources import NotScored, counted_scoring

# From the start of the night's recording to the first nap.
_LEAST_LEAD, _MOST_LEAD = dt.timedelta(hours=4), dt.timedelta(hours=20)
_SHORTEST_NIGHT_S = 2 * 3600


def with_night_before(scoring: Scoring, day: NightAnalysis) -> Scoring:
    """Return a settled MSLT with the night that lies beside it now. What was chosen or signed stays as it is."""
    if scoring.study_type is not StudyType.MSLT or scoring.night_before_chosen or scoring.signature or scoring.blind:
        return scoring
    return replace(scoring, night_before=_found_night(day, scoring))


def attached_night(path: Path, day: NightAnalysis, first_nap_s: float) -> NightBefore:
    """Read the night in a recording that a person named. Raises `ReviewError` where its header speaks against it."""
    night = open_recording(path)
    if night.path.resolve() == day.recording.path.resolve():
        raise ReviewError(f"{path.name} is this study itself; choose the recording of the night before")
    if (
        match_patients(corrected_recording(night).patient, corrected_recording(day.recording).patient)
        is Match.DIFFERENT
    ):
        raise ReviewError(f"{path.name} is of another patient than {day.recording.path.name}")
    if _leads_up_to(night.start, day.recording.start, first_nap_s) is False:
        raise ReviewError(f"{path.name} began on {night.start.date} at {night.start.clock(0)}, not the night before")
    return _summary(night, day)


def _found_night(day: NightAnalysis, naps: Scoring) -> NightBefore | None:
    """It takes the patient's ID and the dates. Where two scored recordings fit, neither is taken."""
    recording = day.recording.with_patient(corrected_patient(day.recording.patient, naps.detail_changes))
    first_nap_s, found = naps.lights.off_s or 0, []
    if not recording.start.real_date or not identifier_key(recording.patient):
        return None
    with suppress(SleepviewerError, OSError):
        for path in find_recordings(recording.path.parent):
            with suppress(SleepviewerError, OSError):
                night = _of_same_patient(path, recording)
                if night and _leads_up_to(night.start, recording.start, first_nap_s):
                    found.append(_summary(night, day))
    return found[0] if len(set(found)) == 1 else None


def _of_same_patient(path: Path, day: Recording) -> Recording | None:
    """The header spares the opening of other days' nights. It cannot rule out a patient, whose ID may be typed."""
    header = header_if_readable(path) if is_edf(path) else None
    date = start_of(header.fields, 0)[0].real_date if header else None
    if path.resolve() == day.path.resolve() or (date and day.start.date and abs((day.start.date - date).days) > 1):
        return None
    night = open_recording(path)
    return night if is_linked(corrected_recording(night).patient, day.patient) else None


def _leads_up_to(night: Start, day: Start, first_nap_s: float) -> bool | None:
    """Return None where a date is missing."""
    if not (night.real_date and night.time and day.real_date and day.time):
        return None
    first_nap = dt.datetime.combine(day.real_date, day.time) + dt.timedelta(seconds=first_nap_s)
    return _LEAST_LEAD <= first_nap - dt.datetime.combine(night.real_date, night.time) <= _MOST_LEAD


def _summary(night: Recording, day: NightAnalysis) -> NightBefore:
    scoring = _scoring(NightAnalysis(night, day.lab))
    if night.duration_s < _SHORTEST_NIGHT_S or scoring.lights.are_naps:
        raise ReviewError(f"{night.path.name} holds naps or less than two hours, and so no night")
    sleep = summarise_sleep(scoring.stages, scoring.lights)
    if sleep.tst_min is None or sleep.not_scored_min:
        raise ReviewError(f"{night.path.name} is not wholly staged between the lights; score it first")
    is_provisional = any(scoring.statuses[epoch] is Status.SUGGESTED for epoch in sleep.epochs)
    return NightBefore(sleep.tst_min, sleep.rem_latency_min, bool(scoring.signature), is_provisional)


def _scoring(night: NightAnalysis) -> Scoring:
    """A night without a review may have one scoring file beside it."""
    try:
        return counted_scoring(night.recording.path, night, NO_CHOICES)
    except NotScored:
        beside = scorings_beside(night.recording)
        if len(beside) != 1:
            raise
        return counted_scoring(beside[0], night, NO_CHOICES)
