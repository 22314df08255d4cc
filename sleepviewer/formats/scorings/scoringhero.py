"""ScoringHero's JSON: a list of epochs, and a list of events."""

import re

import msgspec

from sleepviewer.core import EventType, FormatError, Stage, Status
from sleepviewer.formats.scorings.details import ExportDetails
from sleepviewer.formats.scorings.rows import ParsedScoring, Row
from sleepviewer.formats.scorings.scoring_file import ScoringFile, ScoringFormat
from sleepviewer.formats.scorings.text_files import check_cell_count

_BEGINNING = re.compile(r"\s*\[\s*\[\s*[{\]]")


class _HeroEpoch(msgspec.Struct):
    start: float
    end: float
    stage: str | None
    source: str | None = None  # "human", or the name of a model

    @property
    def is_automatic(self) -> bool:
        return (self.source or "human").lower() != "human"


class _HeroEvent(msgspec.Struct):
    start: float
    end: float
    event: str | None = None


class _HeroFile(msgspec.Struct, array_like=True):
    epochs: list[_HeroEpoch]
    events: list[_HeroEvent] = []


def _read(file: ScoringFile) -> ParsedScoring | None:
    if not _BEGINNING.match(file.text):
        return None
    check_cell_count(file.text.count(","))
    try:
        content = msgspec.json.decode(file.text, type=_HeroFile)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"its JSON is not a whole ScoringHero scoring ({error})") from error
    rows = [_stage_row(epoch) for epoch in content.epochs]
    rows += (Row(each.start, each.end - each.start, each.event or EventType.COMMENT) for each in content.events)
    parsed = ParsedScoring(rows)
    models = sorted({str(epoch.source)[:40] for epoch in content.epochs if epoch.is_automatic})
    if models:
        parsed.details = ExportDetails(model=", ".join(models[:3]))
        parsed.notices.append("The stages whose source is not a person are suggestions.")
    return parsed


def _stage_row(epoch: _HeroEpoch) -> Row:
    label = Stage.U if epoch.stage == "Inconclusive" else epoch.stage or ""
    status = Status.SUGGESTED if epoch.is_automatic else Status.IMPORTED
    return Row(epoch.start, epoch.end - epoch.start, label, among_stages=True, status=status)


SCORINGHERO = ScoringFormat("ScoringHero JSON", (".json",), _read)
