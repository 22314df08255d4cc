"""Hand a countersigned study to the folder that the medical record's interface watches."""

import datetime as dt
import secrets
from pathlib import Path
from tempfile import TemporaryDirectory

from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.core import SILENT, Monitor, Recording, Scoring, SleepviewerError
from sleepviewer.core.lab_folder import write_for_colleagues
from sleepviewer.formats.scorings.patients import identifier_key, is_linked
from sleepviewer.report.night import write_report
from sleepviewer.review.details import corrected_recording
from sleepviewer.review.settings import Settings
from sleepviewer.review.unsent import forget_unsent


def require_sendable(scoring: Scoring, recording: Recording, settings: Settings) -> None:
    """Raise unless there is an outbox, and a final result that a record can file."""
    if not settings.outbox_folder or not settings.outbox_endings:
        raise SleepviewerError("No outbox is named in the settings")
    if not scoring.countersignature:
        raise SleepviewerError("Only a countersigned study is sent to the medical record")
    if not identifier_key(scoring.patient):
        raise SleepviewerError(
            "The study has no patient ID, so a record could file it under the wrong patient. "
            "Amend it, type the ID, and sign it again"
        )
    if not is_linked(scoring.patient, corrected_recording(recording).patient):
        raise SleepviewerError(
            "The patient has been corrected in another review since the study was signed, so a record could file it "
            "under the wrong patient. Amend it, check the details, and sign it again"
        )


def send_result(scoring: Scoring, analysis: NightAnalysis, settings: Settings, monitor: Monitor = SILENT) -> list[Path]:
    """Write the result to the outbox in each of the lab's formats, under a new name that tells of no patient."""
    require_sendable(scoring, analysis.recording, settings)
    outbox, endings = Path(settings.outbox_folder), settings.outbox_endings
    if not outbox.is_dir():
        raise SleepviewerError(f"The outbox {outbox} cannot be reached")
    name = f"{dt.datetime.now(dt.UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(4)}"  # they sort in the order of sending
    style = settings.report_style
    with TemporaryDirectory(prefix="sleepviewer-") as folder:
        made = [Path(folder) / f"{name}{ending}" for ending in endings]
        for number, path in enumerate(made):
            write_report(scoring, analysis, path, style, monitor.part(number / len(made), (number + 1) / len(made)))
        for path in made:
            write_for_colleagues(outbox / path.name, path.read_bytes())
    forget_unsent(scoring.study_key)
    return [outbox / path.name for path in made]
