"""The pages of a night's report."""

from sleepviewer import __version__
from sleepviewer.analysis.results import NightResults
from sleepviewer.core.report_layout import ReportStyle
from sleepviewer.report.layout.document import MUTED, SIGNED, WARNING, Document
from sleepviewer.report.one_night.sections import shown_sections
from sleepviewer.report.one_night.wording import day_or_night


def night_document(results: NightResults, style: ReportStyle) -> Document:
    """Compose the report as the lab lays it out. The study gives its title, and what each section holds."""
    blocks = [block for section in shown_sections(style.layout) for block in section.blocks(results)]
    footer = f"Sleepviewer {__version__}"
    if results.figures.provisional:
        footer += " · * provisional: rests on unchecked suggestions"
    heading = "\n".join(filter(None, (style.heading, style.layout.address)))
    return Document(
        f"{results.study.type.label} report",
        heading,
        _subject(results),
        *_status(results),
        footer,
        blocks,
        style.layout.logo_png,
    )


def _subject(results: NightResults) -> str:
    patient, date = results.scoring.patient, results.scoring.start.real_date
    parts = [
        patient.name,
        patient.identifier and f"ID {patient.identifier}",
        "" if patient.name or patient.identifier else results.file_name or "Patient not named",
        f"born {patient.birth_date}" if patient.birth_date else "",
        f"{day_or_night(results.study).lower()} of {date}" if date else "",
    ]
    return " · ".join(filter(None, parts))


def _status(results: NightResults) -> tuple[str, str]:
    signature, figures = results.scoring.signature, results.figures
    doubts = [
        word for word, holds in (("provisional", figures.provisional), ("incomplete", figures.incomplete)) if holds
    ]
    # Beside "Final", "amended" would read as a correction of a report that was never issued.
    is_amended = results.scoring.amendments and not results.scoring.countersignature
    signed = "Not signed" if not signature else "Signed, amended" if is_amended else "Signed"
    return " · ".join(
        [results.scoring.result_status.capitalize(), signed, *doubts]
    ), WARNING if doubts else SIGNED if signature else MUTED
