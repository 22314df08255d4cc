"""The table of arrhythmias."""

from collections.abc import Iterator

from sleepviewer.analysis.results import NightResults
from sleepviewer.core.arrhythmias import Arrhythmia
from sleepviewer.indices.arrhythmias import NOBODY_ANSWERED
from sleepviewer.report.layout.document import Block, Cell, Heading, Table, Text
from sleepviewer.report.one_night.wording import yes_or_no


def arrhythmia_table(results: NightResults) -> Iterator[Block]:
    """Yield yes, no or not assessed for each."""
    verdicts = [results.figures.night.figures[arrhythmia] for arrhythmia in Arrhythmia]
    cells = [Cell(yes_or_no(verdict), strong=bool(verdict.value)) for verdict in verdicts]
    yield Heading("Arrhythmias")
    yield Table([verdict.label for verdict in verdicts], [cells], 1 / len(verdicts), of_text=True)
    reasons = dict.fromkeys(verdict.denominator for verdict in verdicts if verdict.value is None)
    yield from (Text(f"Not assessed, since {why}.", small=True) for why in reasons if why != NOBODY_ANSWERED)
    if results.scoring.arrhythmias.other_name:
        yield Text(f"{Arrhythmia.OTHER.label}: {results.scoring.arrhythmias.other_name}")
