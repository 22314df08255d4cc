"""The worklist as one scorer sees it: its search, its filters, its order, and each patient's studies."""

import calendar
import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from sleepviewer.core import Patient, StudyType
from sleepviewer.formats.scorings.patients import identifier_key, is_linked
from sleepviewer.review.listing.columns import COLUMNS, ListedStudy, folded
from sleepviewer.review.listing.entry import State, WorklistEntry


@dataclass(frozen=True)
class Query:
    """What is left empty lets every study pass."""

    search: str = ""  # each of its words must occur
    states: frozenset[State] = frozenset()
    types: frozenset[StudyType] = frozenset()
    scorer: str = ""
    first_date: dt.date | None = None
    last_date: dt.date | None = None
    patient: Patient | None = None
    sort_by: str = "date"  # a key of `COLUMNS`
    descending: bool = True


class StudyList:
    def __init__(self, viewer: str, entries: Iterable[WorklistEntry] = ()) -> None:
        self._viewer = viewer
        self.studies: dict[str, ListedStudy] = {}  # by file
        self._by_identifier: dict[str, dict[str, ListedStudy]] = defaultdict(dict)
        self.add(entries)

    def add(self, entries: Iterable[WorklistEntry]) -> None:
        """Take in entries, each in place of the one of its file."""
        for entry in entries:
            known = self.studies.get(entry.file)
            if known and known.entry == entry:
                continue
            self._remove(entry.file)
            self.studies[entry.file] = study = ListedStudy(entry, self._viewer)
            if study.identifier_key:
                self._by_identifier[study.identifier_key][entry.file] = study

    def keep_only(self, files: set[str]) -> None:
        """Drop the studies that are gone."""
        for file in self.studies.keys() - files:
            self._remove(file)

    @property
    def scorers(self) -> list[str]:
        """Everyone who has worked on a study, each in one spelling."""
        names = {name.casefold(): name for study in self.studies.values() for name in study.entry.scorers}
        return [names[key] for key in sorted(names)]

    def of_patient(self, patient: Patient) -> list[ListedStudy]:
        """Return the studies under a patient's ID, but for those whose name and birth date speak against it."""
        candidates = self._by_identifier.get(identifier_key(patient), {}).values()
        return [study for study in candidates if is_linked(study.entry.patient, patient)]

    def shown(self, query: Query) -> list[ListedStudy]:
        """Return the studies that pass, in order. Those that lack what is sorted by come last."""
        studies = self.of_patient(query.patient) if query.patient else self.studies.values()
        words = folded(query.search).split()
        passed = [study for study in studies if _passes(study, query, words)]
        passed.sort(key=lambda study: study.file_order)
        order = COLUMNS[query.sort_by].order
        ranked = [(order(study), study) for study in passed]
        known = sorted((pair for pair in ranked if pair[0]), key=lambda pair: pair[0], reverse=query.descending)
        return [study for _, study in known] + [study for rank, study in ranked if not rank]

    def _remove(self, file: str) -> None:
        study = self.studies.pop(file, None)
        if study:
            self._by_identifier[study.identifier_key].pop(file, None)


def period_of(text: str) -> tuple[dt.date, dt.date] | None:
    """Return the first and last day of 2026, 2026-03 or 2026-03-14; None for any other text."""
    found = re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?-?", text.strip())
    if not found:
        return None
    year, month, day = found.groups()
    try:
        first = dt.date(int(year), int(month or 1), int(day or 1))
        last_month = int(month or 12)
        return first, dt.date(first.year, last_month, int(day or calendar.monthrange(first.year, last_month)[1]))
    except ValueError:
        return None


def _passes(study: ListedStudy, query: Query, words: list[str]) -> bool:
    entry, date = study.entry, study.entry.start.real_date
    if (query.states and entry.state not in query.states) or (query.types and entry.type not in query.types):
        return False
    if query.scorer and " ".join(query.scorer.split()).casefold() not in map(str.casefold, entry.scorers):
        return False
    if query.first_date and not (date and date >= query.first_date):
        return False
    if query.last_date and not (date and date <= query.last_date):
        return False
    return all(word in study.searched_text for word in words)
