"""What a medical record is told of a night, whichever standard carries it."""

import datetime as dt
import hashlib
import secrets
from dataclasses import dataclass

from sleepviewer.analysis.results import NightResults
from sleepviewer.core import Start
from sleepviewer.core.details import StudyDetails
from sleepviewer.core.interpretation import Interpretation, ResultStatus
from sleepviewer.formats.scorings.patients import is_placeholder
from sleepviewer.report.one_night.warnings import warning_notices
from sleepviewer.report.records.observations import Code, Observation, night_observations, report_code, text_observation
from sleepviewer.report.records.text import plain_text

_ID_LETTERS = 20  # what HL7 v2.5.1 allows a message's ID
_LAST_DUMMY_BIRTH_YEAR = 1900


@dataclass(frozen=True)
class RecordResult:
    report_id: str  # the same for a study's preliminary, final and corrected results
    message_id: str  # new each time
    written_at: dt.datetime
    issued_at: dt.datetime  # when it got its status
    status: ResultStatus
    code: Code
    lab_name: str
    details: StudyDetails
    start: Start
    scorer: str  # who signed; empty if nobody has
    physician: str
    interpretation: Interpretation
    observations: tuple[Observation, ...]
    pdf: bytes

    @property
    def birth_date(self) -> dt.date | None:
        """None for a placeholder, which would contradict the record's own date."""
        born = self.details.birth_date
        return born if born and born.year > _LAST_DUMMY_BIRTH_YEAR else None

    @property
    def sex(self) -> str:
        """As HL7 v2 codes it: F, M, O for any other, or U where it is not known."""
        words = self.details.sex.strip().lower()
        known = {"f": "F", "female": "F", "m": "M", "male": "M", "": "U", "x": "U", "u": "U", "unknown": "U"}
        return known.get(words, "O")


def record_result(results: NightResults, heading: str, pdf: bytes) -> RecordResult:
    """Gather a result. A physician's words are in it only while their countersignature stands."""
    scoring, now = results.scoring, dt.datetime.now().astimezone()
    signature, countersignature = scoring.signature, scoring.countersignature
    latest = countersignature or signature
    return RecordResult(
        report_id=report_id(results),
        message_id=secrets.token_hex(_ID_LETTERS // 2),
        written_at=now,
        issued_at=latest.time.astimezone() if latest else now,
        status=scoring.result_status,
        code=report_code(results.study),
        lab_name=plain_text(heading).partition("\n")[0],
        details=scoring.details,
        start=scoring.start,
        scorer=signature.scorer if signature else "",
        physician=countersignature.physician if countersignature else "",
        interpretation=countersignature.interpretation if countersignature else Interpretation(),
        observations=(*night_observations(results), *_remarks(results)),
        pdf=pdf,
    )


def report_id(results: NightResults) -> str:
    """Return what tells this study from any other. Another program's scoring alone is known by what it says of it."""
    scoring = results.scoring
    key = scoring.study_key or results.study_key
    if not key:
        is_known = not is_placeholder(scoring.patient.identifier) and scoring.start.real_date
        content = () if is_known else (results.file_name, scoring.stages, scoring.events)
        key = ascii((scoring.patient.identifier, scoring.start, content))
    return hashlib.sha256(key.encode()).hexdigest()[:_ID_LETTERS]


def _remarks(results: NightResults) -> list[Observation]:
    scoring = results.scoring
    caveats = [line.removeprefix("* ") for notice in warning_notices(results) for line in notice.lines]
    if not scoring.signature:
        caveats.insert(0, "No scorer has signed this scoring.")
    remarks = [text_observation("caveats", "Caveats", "\n".join(caveats))]
    if scoring.result_status is ResultStatus.CORRECTED:
        remarks.append(text_observation("amendments", "Amendments", "\n".join(scoring.amendments)))
    return [remark for remark in remarks if remark.text]
