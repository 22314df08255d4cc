"""Reports of scorings in memory."""

from sleepviewer.analysis.lab import NO_CHOICE, Lab
from sleepviewer.analysis.results import NightResults
from sleepviewer.analysis.studies import settled
from sleepviewer.core import Rules
from sleepviewer.core.report_layout import PLAIN_STYLE, ReportStyle
from sleepviewer.indices.figures import timeline_figures
from sleepviewer.indices.timeline import Timeline
from sleepviewer.report.layout.document import Columns, Table, Text, Tiles
from sleepviewer.report.night import write_results
from sleepviewer.report.one_night.pages import night_document

LAB = Lab(Rules())


def results_of(scoring, signals=None, choice=NO_CHOICE):
    timeline = Timeline(settled(scoring, LAB, choice, None, signals), signals)
    return NightResults(timeline, timeline_figures(timeline), "", ())


def write_scoring_report(scoring, path, heading=""):
    results = results_of(scoring)
    write_results(results, path, ReportStyle(heading), ())


class Pages:
    """A report's tiles by label, its tables' rows by their first cell, and its other text."""

    def __init__(self, *arguments, style=PLAIN_STYLE, **options):
        self.document = night_document(results_of(*arguments, **options), style)
        self.blocks = list(_flattened(self.document.blocks))
        self.tiles = {tile.label: tile for block in self.of(Tiles) for tile in block.tiles}
        self.rows = {row[0].text: [cell.text for cell in row[1:]] for table in self.of(Table) for row in table.cells}
        self.text = "\n".join(block.text for block in self.of(Text))

    def of(self, kind):
        return [block for block in self.blocks if isinstance(block, kind)]


def _flattened(blocks):
    for block in blocks:
        if isinstance(block, Columns):
            for column in block.columns:
                yield from _flattened(column)
        else:
            yield block
