"""What the worklist says of a study: in a table's cells, and as JSON."""

import datetime as dt
import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from sleepviewer.analysis.summaries import MainIndex, main_index
from sleepviewer.formats.scorings.patients import identifier_key
from sleepviewer.formats.spelling import printable, without_accents
from sleepviewer.review.listing.entry import State, WorklistEntry

_STATE_ORDER = {state: (rank,) for rank, state in enumerate(State)}
_NUMBER = re.compile(r"\d+")
Order = tuple[object, ...] | str  # empty where the study has nothing to be sorted by


class ListedStudy:
    """An entry as one scorer may see it."""

    def __init__(self, entry: WorklistEntry, viewer: str) -> None:
        self.entry = entry
        self.identifier_key = identifier_key(entry.patient)
        self.file_order = _natural(entry.file)
        self._viewer = viewer

    @cached_property
    def index(self) -> MainIndex | None:
        """The main index as it was signed. Someone who is scoring the study blind is not told."""
        summary = self.entry.summary
        return main_index(summary) if summary and summary.has_figures and not self._is_blind else None

    @property
    def is_incomplete(self) -> bool:
        """Whether it was signed with epochs between the lights that nobody had scored."""
        return bool(self.entry.summary and self.entry.summary.is_incomplete)

    @cached_property
    def searched_text(self) -> str:
        """All that a search looks in."""
        entry, patient = self.entry, self.entry.patient
        texts = [patient.name, patient.identifier, _iso(patient.birth_date), _iso(entry.start.real_date)]
        return folded(" ".join([*texts, entry.file, *entry.scorers, entry.physician]))

    @property
    def _is_blind(self) -> bool:
        viewer = " ".join(self._viewer.split()).casefold()
        return any(
            re.sub("( blind)+$", "", name.casefold()) == viewer.removesuffix(" blind")
            for name in self.entry.blind_scorers
        )

    def fields(self) -> dict[str, object]:
        """Return the study as `sleepviewer list --json` gives it. What is not known is None."""
        entry, patient, index = self.entry, self.entry.patient, self.index
        return {
            "file": entry.file,
            "study": entry.type,
            "state": entry.state,
            "patient_name": patient.name or None,
            "patient_id": patient.identifier or None,
            "birth_date": _iso(patient.birth_date) or None,
            "start_date": _iso(entry.start.real_date) or None,
            "start_time": entry.start.clock(0) if entry.start.has_clock else None,
            "duration_s": entry.duration_s if entry.type else None,
            "scorer": entry.scorers[0] if entry.scorers else None,
            "scorers": entry.scorers,
            "physician": entry.physician or None,
            "index_name": index.name if index else None,
            "index": index.figure.value if index else None,
            "index_unit": index.figure.unit if index else None,
            "index_provisional": index.figure.provisional if index else None,
            "index_incomplete": self.is_incomplete if index else None,
            "progress": entry.detail or None,
        }


class Column(NamedTuple):
    title: str
    cell: Callable[[ListedStudy], str]
    order: Callable[[ListedStudy], Order]

    def text(self, study: ListedStudy) -> str:
        """Return the cell on one line, and without what a terminal would take for a command."""
        return printable(" ".join(self.cell(study).split()))


def folded(text: str) -> str:
    """Return a text as it is searched and sorted: without accents or capitals."""
    return (text if text.isascii() else without_accents(text)).casefold()


def _natural(text: str) -> str:
    """Night 9 comes before night 10."""
    return _NUMBER.sub(lambda number: number[0].zfill(20), folded(text))


def _iso(date: dt.date | None) -> str:
    return date.isoformat() if date else ""


def _text_column(title: str, cell: Callable[[ListedStudy], str]) -> Column:
    return Column(title, cell, lambda study: _natural(cell(study)))


def _start_order(study: ListedStudy) -> Order:
    start = study.entry.start
    return (start.date, start.time_of_day_s) if start.real_date else ()


def _index_text(study: ListedStudy) -> str:
    if not study.index:
        return ""
    name, figure = study.index
    if figure.value is None:
        return f"{name} withheld"
    doubts = {"provisional": figure.provisional, "incomplete": study.is_incomplete}
    return ", ".join([f"{name} {figure.text}", *(word for word, holds in doubts.items() if holds)])


def _index_order(study: ListedStudy) -> Order:
    """A latency is not to be ranked among events per hour."""
    figure = study.index.figure if study.index else None
    return (figure.unit == "/h", figure.value) if figure and figure.value is not None else ()


def _length(study: ListedStudy) -> str:
    duration_s = study.entry.duration_s
    return f"{duration_s // 3600:.0f}:{duration_s // 60 % 60:02.0f} h" if duration_s else ""


COLUMNS = {
    "date": Column("Date", lambda study: _iso(study.entry.start.real_date), _start_order),
    "patient": _text_column("Patient", lambda study: study.entry.patient.name),
    "id": _text_column("ID", lambda study: study.entry.patient.identifier),
    "type": _text_column("Type", lambda study: study.entry.type.short_label if study.entry.type else ""),
    "state": Column("State", lambda study: study.entry.state.capitalize(), lambda one: _STATE_ORDER[one.entry.state]),
    "index": Column("Main index", _index_text, _index_order),
    "scorer": _text_column("Scorer", lambda study: ", ".join(study.entry.scorers)),
    "physician": _text_column("Physician", lambda study: study.entry.physician),
    "file": Column("Recording", lambda study: study.entry.file, lambda study: study.file_order),
    "length": Column("Length", _length, lambda study: (study.entry.duration_s,) if study.entry.duration_s else ()),
    "progress": _text_column("Progress", lambda study: study.entry.detail),
}
