"""The kinds of file that a report can be. The window reads this at its start, so each writer is imported on use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

import msgspec

from sleepviewer.core import FormatError
from sleepviewer.core.json_bytes import exported_json
from sleepviewer.core.report_layout import ReportStyle

if TYPE_CHECKING:
    from sleepviewer.analysis.results import NightResults
    from sleepviewer.report.layout.document import Document


@dataclass(frozen=True)
class Report:
    """What a writer draws on."""

    fields: Mapping[str, object]
    compose: Callable[[], "Document"]


@dataclass(frozen=True)
class NightReport(Report):
    results: "NightResults"
    style: ReportStyle


AnyReport = TypeVar("AnyReport", bound=Report, contravariant=True)


@dataclass(frozen=True)
class ReportFormat(Generic[AnyReport]):
    description: str
    content: Callable[[AnyReport], bytes]


def _pdf(report: Report) -> bytes:
    from sleepviewer.report.layout.pdf import pdf_bytes

    return pdf_bytes(report.compose())


def _web_page(report: Report) -> bytes:
    from sleepviewer.report.layout.web_page import html_text

    return html_text(report.compose()).encode(errors="replace")


def _word(report: Report) -> bytes:
    from sleepviewer.report.layout.word import word_bytes

    return word_bytes(report.compose())


def _json(report: Report) -> bytes:
    return msgspec.json.format(exported_json(report.fields, enc_hook=float), indent=1) + b"\n"


def _hl7(report: NightReport) -> bytes:
    from sleepviewer.report.records.hl7_message import hl7_bytes
    from sleepviewer.report.records.result import record_result

    return hl7_bytes(record_result(report.results, report.style.heading, _pdf(report)))


def _fhir(report: NightReport) -> bytes:
    from sleepviewer.report.records.fhir_bundle import fhir_bytes
    from sleepviewer.report.records.result import record_result

    return fhir_bytes(record_result(report.results, report.style.heading, _pdf(report)))


REPORT_FORMATS: dict[str, ReportFormat[Report]] = {
    ".pdf": ReportFormat("PDF", _pdf),
    ".html": ReportFormat("Web page", _web_page),
    ".json": ReportFormat("JSON", _json),
}
NIGHT_FORMATS: dict[str, ReportFormat[NightReport]] = {
    **REPORT_FORMATS,
    ".hl7": ReportFormat("HL7 v2 message", _hl7),
    ".fhir.json": ReportFormat("FHIR bundle", _fhir),
    ".docx": ReportFormat("Word, for editing", _word),
}


def descriptions(formats: Mapping[str, ReportFormat[AnyReport]]) -> dict[str, str]:
    """Return what a file dialog calls each ending."""
    return {ending: each.description for ending, each in formats.items()}


def ending_of(path: Path, formats: Mapping[str, object]) -> str:
    """Return the longest of the formats' endings that the name has."""
    endings = [ending for ending in formats if path.name.lower().endswith(ending)]
    if not endings:
        raise FormatError(f"a report cannot be named {path.name}; end its name in {', '.join(formats)}")
    return max(endings, key=len)
