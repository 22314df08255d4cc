"""The figures, the physician's three texts, and the two ways on: to countersign, or to return the study."""

import datetime as dt
import textwrap
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from sleepviewer.analysis.draft_findings import draft_findings
from sleepviewer.analysis.redrafting import redrafted
from sleepviewer.core.interpretation import Interpretation
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.countersigning import CountersignDialog, ReturnDialog
from sleepviewer.gui.following import follow
from sleepviewer.gui.plain import label
from sleepviewer.gui.reading.background import Background
from sleepviewer.gui.reading.figures import FigureList
from sleepviewer.gui.reading.phrases import fill_phrase_menu, insert_text
from sleepviewer.gui.reading.saving import DraftSaver
from sleepviewer.review.drafts import Draft, load_draft
from sleepviewer.review.review import Change

_WIDTH_PX = 390
_MOST_REASON_LETTERS = 50


class ReadingPanel(QWidget):
    """It is made for a signed review. Until the physician types, the interpretation is the draft of the findings."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._review, self._services = context, context.review, context.services
        self.setFixedWidth(_WIDTH_PX)
        self.saver = DraftSaver(self._review, context.scorer, self)
        self.details, self.warning = Background(), label(wrap=True, bold=True)
        self.figures = FigureList(context)
        self.fields = [QPlainTextEdit(tabChangesFocus=True) for _ in range(3)]
        self.interpretation, self.diagnosis, self.recommendation = self.fields
        self._last_field = self.interpretation
        self.findings, self.phrases = QToolButton(), QToolButton()
        self.countersign, self.give_back = QPushButton("Countersign…"), QPushButton("Return with a note…")
        self.report = QPushButton("Write the report…")
        self._is_untouched = self._is_filling = False
        self._findings = ""  # those that the interpretation was written from
        self._lay_out()
        self._load()

        for field in self.fields:
            field.textChanged.connect(self._typed)
        self.findings.clicked.connect(self._insert_findings)
        menu = QMenu(self)
        menu.aboutToShow.connect(partial(context.attempt, fill_phrase_menu, context, menu, lambda: self._last_field))
        self.phrases.setMenu(menu)
        self.countersign.clicked.connect(lambda: context.attempt(self._ask_to_countersign))
        self.give_back.clicked.connect(lambda: ReturnDialog(context).show())
        self.report.clicked.connect(context.action("report").trigger)
        self.saver.changed.connect(self._arrange)
        context.services.autosave.changed.connect(self._arrange)
        context.services.analysis.changed.connect(self._arrange)
        context.services.analysis.figures_changed.connect(self._follow_figures)
        follow(self, context.state.review_changed, self._review_changed)
        application = QApplication.instance()
        if isinstance(application, QApplication):
            application.focusChanged.connect(self._follow_focus)
        self._follow_figures()

    @property
    def written(self) -> Interpretation:
        text, diagnosis, recommendation = (field.toPlainText() for field in self.fields)
        return Interpretation(text, diagnosis, recommendation, self._findings)

    def _lay_out(self) -> None:
        self.findings.setText("Insert the findings")
        self.findings.setToolTip("A draft from the figures, at the cursor")
        self.phrases.setText("Phrases")
        self.phrases.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        tools, steps = QHBoxLayout(), QHBoxLayout()
        tools.addWidget(label("Interpretation", bold=True), 1)
        for row, buttons in ((tools, (self.findings, self.phrases)), (steps, self._steps)):
            for button in buttons:
                button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                row.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 6, 8, 4)
        layout.setSpacing(4)
        layout.addWidget(self.details)
        layout.addWidget(self.figures, 5)
        layout.addLayout(tools)
        layout.addWidget(self.interpretation, 5)
        self.interpretation.setAccessibleName("Interpretation")
        for title, field in (("Diagnosis", self.diagnosis), ("Recommendation", self.recommendation)):
            field.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 14)
            field.setAccessibleName(title)
            layout.addWidget(label(title, bold=True))
            layout.addWidget(field)
        layout.addWidget(self.warning)
        layout.addLayout(steps)

    @property
    def _steps(self) -> tuple[QPushButton, ...]:
        return self.give_back, self.countersign, self.report

    def _load(self) -> None:
        """After an amendment, the physician goes on from what they had written."""
        document = self._review.document()
        draft = None if document.countersignature else load_draft(self._review, self._context.scorer)
        self._begun_on = draft.signed_at if draft else document.signatures[-1].time
        if draft:
            self._fill(draft.interpretation)
        elif document.countersignatures:
            last = document.countersignatures[-1]
            self._begun_on = document.signatures[min(last.amendment_count, len(document.signatures) - 1)].time
            self._fill(last.interpretation)
        self._is_untouched = not (draft or document.countersignatures)

    def _fill(self, written: Interpretation) -> None:
        self._is_filling, self._findings = True, written.findings
        for field, text in zip(self.fields, (written.text, written.diagnosis, written.recommendation), strict=True):
            if text != field.toPlainText():
                field.setPlainText(text)
        self._is_filling = False

    def _drafted(self) -> str:
        analysis = self._services.analysis
        return draft_findings(analysis.figures, analysis.estimate) if analysis.figures else ""

    def _insert_findings(self) -> None:
        self._findings = self._drafted()
        insert_text(self.interpretation, self._findings, "\n\n")

    def _typed(self) -> None:
        if not self._is_filling:
            self._is_untouched = False
            self.saver.save(Draft(self.written, self._begun_on, dt.datetime.now().astimezone()))

    def _follow_focus(self, _: QWidget | None, now: QWidget | None) -> None:
        if isinstance(now, QPlainTextEdit) and now in self.fields:
            self._last_field = now

    def _follow_figures(self) -> None:
        findings, written = self._drafted(), self.written
        if findings and self._review.signed and not self._review.countersignature:
            if self._is_untouched:
                self._fill(Interpretation(findings, findings=findings))
            elif self._is_of_earlier_scoring and written.findings:
                text = redrafted(written.text, written.findings, findings)
                self._fill(replace(written, text=text, findings=findings))
        self._arrange()

    def _review_changed(self, change: Change) -> None:
        if change & Change.ACCESS and self._review.countersignature:
            self._is_untouched = False
            self._fill(self._review.countersignature.interpretation)
            self.saver.remove()
        if change & (Change.ACCESS | Change.ENTRIES):
            self._arrange()

    @property
    def _is_of_earlier_scoring(self) -> bool:
        return not self._is_untouched and self._begun_on != self._review.document().signatures[-1].time

    def _arrange(self) -> None:
        review, services = self._review, self._services
        is_final, is_stale = bool(review.countersignature), services.autosave.is_changed_elsewhere
        for field in self.fields:
            field.setReadOnly(is_final)
        self.phrases.setEnabled(not is_final)
        self.findings.setEnabled(not is_final and bool(services.analysis.figures))
        self.give_back.setEnabled(review.signed and not is_stale)
        # Until the figures are counted, neither the text nor the doubts about it are up to date.
        is_counted = bool(services.analysis.figures) or "figures" in services.analysis.failures
        self.countersign.setEnabled(review.signed and is_counted and not is_stale)
        self.countersign.setHidden(is_final)
        self.report.setHidden(not is_final)
        warning = self.saver.error
        if not warning and self._is_of_earlier_scoring and not is_final:
            warning = self._amendment_warning()
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))
        self.details.show_review(review)

    def _amendment_warning(self) -> str:
        amendments = self._review.document().amendments
        reason = f" ({textwrap.shorten(amendments[-1].text, _MOST_REASON_LETTERS)})" if amendments else ""
        is_redrafted = self._findings and self._findings == self._drafted()
        advice = "The drafted sentences are up to date; check your own." if is_redrafted else "Check the figures in it."
        return f"The scoring was amended after this text was begun{reason}. {advice}"

    def _ask_to_countersign(self) -> None:
        CountersignDialog(self._context, self.written, is_of_earlier_scoring=self._is_of_earlier_scoring).show()
