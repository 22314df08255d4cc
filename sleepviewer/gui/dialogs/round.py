"""A round of inter-scorer reliability: the scorer's own samples, and the results that they may see."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from sleepviewer.core import SleepviewerError
from sleepviewer.gui import choosers
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import Form, choice
from sleepviewer.gui.dialogs.round_steps import DrawDialog, SignRoundDialog
from sleepviewer.gui.plain import label
from sleepviewer.gui.reports import start_writing
from sleepviewer.gui.samples import open_disagreement, open_sample
from sleepviewer.gui.table import TextTable
from sleepviewer.report.formats import REPORT_FORMATS, descriptions
from sleepviewer.report.round import MEASURE_COLUMNS, measure_cells, verdict_words, write_round_report
from sleepviewer.review.rounds.comparing import Disagreement
from sleepviewer.review.rounds.document import ROUND_SUFFIX, round_files
from sleepviewer.review.rounds.results import Measure, RoundResults, ScorerResult, round_results
from sleepviewer.review.rounds.sample_review import SampleReview
from sleepviewer.review.rounds.work import SampleWork, work_of
from sleepviewer.viewing.passes import PASS_NAMES


class RoundDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Reliability round", width=900)
        self.results: RoundResults | None = None
        self._shown: ScorerResult | None = None
        self.rounds, self.about, self.notices = choice({}), label(), label(wrap=True)
        self.samples = TextTable[SampleWork](
            {
                "Your samples": lambda work: f"Sample {work.sample.number}",
                "To do (a click opens one)": lambda work: work.left_to_do,
            }
        )
        self.scorers = TextTable[ScorerResult]({"Scorer": lambda each: each.scorer, "Result": verdict_words})
        cells: dict[str, Callable[[Measure], str]] = {
            title: partial(_measure_cell, place) for place, title in enumerate(MEASURE_COLUMNS)
        }
        self.measures = TextTable[Measure](
            {"Against the reference": lambda measure: measure.label, **cells},
            stretch=0,
            right_aligned=range(1, len(cells) + 1),
            is_tinted=lambda measure: not measure.meets_mark,
        )
        self.disagreements = TextTable[Disagreement](
            {
                "Sample": lambda each: str(each.sample_number),
                "Epoch": lambda each: str(each.epoch + 1),
                "Pass": lambda each: PASS_NAMES[each.scoring_pass],
                "Reference": lambda each: each.reference_answer,
                "Scorer (a click shows the traces)": lambda each: each.scorer_answer,
            }
        )
        self._lay_out()
        self.rounds.activated.connect(lambda: self.attempt(self.refresh))
        self.samples.chosen.connect(self._open_sample)
        self.scorers.selection_made.connect(lambda rows: self._show_scorer(rows[0] if rows else self._shown))
        self.disagreements.chosen.connect(self._open_disagreement)
        review = context.review if context.has_review else None
        if isinstance(review, SampleReview):
            context.services.autosave.flush()
            self._list(review.round.path.parent, review.round.path)
            self._select(review.scorer)
        else:
            recent = context.settings.recent_files
            self._list(context.folder or (Path(recent[0]).parent if recent else None))

    def show(self) -> None:
        super().show()
        self.make_room()

    def refresh(self) -> None:
        """Read the chosen round anew."""
        path, scorer = self.rounds.currentData(), self.context.scorer
        self.results = None
        try:
            self.results = round_results(Path(path), scorer) if path else None
        finally:
            self._show_results()

    def _lay_out(self) -> None:
        browse = QPushButton("Another folder…", autoDefault=False)
        browse.clicked.connect(self._browse)
        self.rows.addRow(_row((self.rounds, 0), (self.about, 1), (browse, 0)))
        self.rows.addRow(_row((self.samples, 1), (self.scorers, 1)))
        for part in (self.measures, self.disagreements, self.notices):
            self.rows.addRow(part)
        for table, row_count in ((self.samples, 3), (self.scorers, 3), (self.measures, 8), (self.disagreements, 7)):
            table.setFixedHeight((row_count + 1) * table.verticalHeader().defaultSectionSize() + 8)
        self.add_button("Draw a new round…", lambda: DrawDialog(self.context, self._folder, self._take_drawn).show())
        self._sign = self.add_button("Sign…", self._show_sign_dialog)
        self._write = self.add_button("Write the report…", self._write_report)

    def _list(self, folder: Path | None, chosen: Path | None = None) -> None:
        paths = round_files(folder) if folder else []
        self._folder = paths[0].parent if paths else folder
        self.rounds.clear()
        for path in paths:
            self.rounds.addItem(path.name.removesuffix(ROUND_SUFFIX), str(path))
        self.rounds.setCurrentIndex(paths.index(chosen) if chosen in paths else 0)
        self.rounds.setVisible(bool(paths))
        self.attempt(self.refresh)

    def _browse(self) -> None:
        folder = choosers.folder_to_open(self, "The folder with the round", self._folder or Path.home())
        if folder:
            self._list(folder)

    def _take_drawn(self, path: Path) -> None:
        self._list(path.parent, path)

    def _show_results(self) -> None:
        results, scorer = self.results, self.context.scorer
        self.about.setText(_about(results, scorer) if results else "There is no round in this folder yet.")
        self.samples.set_rows(work_of(results.round, scorer) if results else [])
        self.scorers.set_rows(results.scorers if results else [])
        self.notices.setText(" ".join(results.notices) if results else "")
        self._sign.setEnabled(
            bool(results and results.round.is_reference(scorer) and not results.round.document.signature)
        )
        self._write.setEnabled(bool(results))
        self._select(scorer)
        if self.isVisible():
            self.make_room()

    def _select(self, scorer: str) -> None:
        rows = self.scorers.rows
        place = next((place for place, each in enumerate(rows) if each.scorer.casefold() == scorer.casefold()), 0)
        self.scorers.select_rows([place] if rows else [])
        self._show_scorer(rows[place] if rows else None)

    def _show_scorer(self, result: ScorerResult | None) -> None:
        self._shown = result
        self.measures.set_rows(list(result.measures.values()) if result else [])
        self.disagreements.set_rows(result.disagreements if result else [])

    def _chosen(self) -> RoundResults:
        if not self.results:
            raise SleepviewerError("Choose a round")
        return self.results

    def _open_sample(self, work: SampleWork) -> None:
        self.close()
        self.context.attempt(open_sample, self.context, self._chosen().round.path, work.sample.number)

    def _open_disagreement(self, disagreement: Disagreement) -> None:
        if self._shown:
            self.close()
            path = self._chosen().round.path
            self.context.attempt(open_disagreement, self.context, path, self._shown.scorer, disagreement)

    def _show_sign_dialog(self) -> None:
        self.refresh()
        SignRoundDialog(self.context, self._chosen(), self.refresh).show()

    def _write_report(self) -> None:
        context, round_path = self.context, self._chosen().round.path
        proposal = round_path.with_name(f"{round_path.name.removesuffix(ROUND_SUFFIX)}_reliability.pdf")
        path = choosers.file_to_write(self, "Write the report", proposal, descriptions(REPORT_FORMATS))
        if path:
            work = partial(write_round_report, round_path, path, context.scorer, context.settings.lab_heading)
            start_writing(context, work, path)


def _about(results: RoundResults, scorer: str) -> str:
    drawn = results.round.document
    signed = f" Signed on {drawn.signature.time:%Y-%m-%d}." if drawn.signature else ""
    return f"Reference: {drawn.reference}. Pass mark: {drawn.pass_mark_pct:g}%.{signed} You are {scorer}."


def _measure_cell(place: int, measure: Measure) -> str:
    return measure_cells(measure)[place]


def _row(*stretched: tuple[QWidget, int]) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setSpacing(10)
    for widget, stretch in stretched:
        row.addWidget(widget, stretch)
    return row
