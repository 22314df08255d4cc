"""Drawing a reliability round, finishing a sample, and signing the round."""

import datetime as dt
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from sleepviewer.core import SleepviewerError
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import FolderField, Form, number, tick
from sleepviewer.gui.threads import BackgroundJob
from sleepviewer.report.round import verdict_words
from sleepviewer.review import edits
from sleepviewer.review.rounds.document import Round
from sleepviewer.review.rounds.drawing import SAMPLE_COUNT, SAMPLE_EPOCHS, draw_round, quarter_name
from sleepviewer.review.rounds.results import RoundResults, sign_round
from sleepviewer.review.rounds.sample_review import SampleReview
from sleepviewer.viewing.passes import PASS_NAMES

_JOB = "drawing a round"


class DrawDialog(Form):
    def __init__(self, context: Context, folder: Path | None, drawn: Callable[[Path], object]) -> None:
        super().__init__(context, "Draw a round", "Draw the samples", width=560)
        self._drawn = drawn
        self.folder, self.name = FolderField(str(folder or "")), QLineEdit(quarter_name(dt.date.today()))
        self.reference, self.scorers = QLineEdit(context.scorer), QPlainTextEdit(tabChangesFocus=True)
        self.scorers.setPlaceholderText("One name on each line, as they score under it")
        self.scorers.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self.pass_mark = number(context.settings.pass_mark_pct, 1, 100, "%", decimals=1)
        self.add_text(
            f"{SAMPLE_EPOCHS} epochs each of {SAMPLE_COUNT} nights are drawn from the folder and its subfolders."
        )
        self.rows.addRow("Shared folder", self.folder)
        self.rows.addRow("Name", self.name)
        self.rows.addRow("Reference scorer", self.reference)
        self.rows.addRow("Scorers", self.scorers)
        self.rows.addRow("Pass mark", self.pass_mark)
        self.finished.connect(lambda: context.jobs.cancel(_JOB))

    def confirm(self) -> bool:
        if not self.folder.path:
            raise SleepviewerError("Choose the folder of the lab's nights")
        scorers = self.scorers.toPlainText().splitlines()
        work = partial(draw_round, self.folder.path, self.reference.text(), scorers)
        work = partial(work, name=self.name.text(), pass_mark_pct=self.pass_mark.value())
        self.go.setEnabled(False)
        self.context.jobs.start(_JOB, BackgroundJob(work, self._done, self._failed, "Drawing the nights"))
        return False

    def _done(self, drawn: Round) -> None:
        self.close()
        self._drawn(drawn.path)

    def _failed(self, reason: str) -> None:
        self.go.setEnabled(True)
        self.show_problem(reason)


class FinishDialog(Form):
    def __init__(self, context: Context, review: SampleReview) -> None:
        super().__init__(context, "Finish the sample", "Finish it")
        self._review = review
        self.add_text(
            "A finished sample cannot be changed. Tick each pass that you have done, even if you found nothing."
        )
        self.passes = {
            which: tick(PASS_NAMES[which], which not in review.open_passes) for which in review.sample.passes
        }
        for box in self.passes.values():
            self.rows.addRow(box)

    def confirm(self) -> None:
        review = self._review
        ticked = {which for which, box in self.passes.items() if box.isChecked()}
        completed = review.manual.entries.completed.difference(self.passes) | ticked
        review.apply(edits.set_entries(review, "Marked the passes that are complete", completed=completed))
        if review.unstaged_epochs:
            self.context.state.position.go_to_epoch(review.unstaged_epochs[0])
        review.sign()


class SignRoundDialog(Form):
    def __init__(self, context: Context, results: RoundResults, signed: Callable[[], object]) -> None:
        super().__init__(context, "Sign the round", "Sign", width=560)
        self._path, self._signed = results.round.path, signed
        self.add_text("\n".join(f"{each.scorer} – {verdict_words(each)}" for each in results.scorers))
        self.add_text("Signing closes the round: no sample can be scored afterwards, and everybody sees the results.")
        self.corrective_actions = QPlainTextEdit(tabChangesFocus=True)
        self.rows.addRow("Corrective actions", self.corrective_actions)

    def confirm(self) -> None:
        sign_round(self._path, self.context.scorer, self.corrective_actions.toPlainText())
        self._signed()
