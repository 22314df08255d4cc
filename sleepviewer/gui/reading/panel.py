"""The figures, the physician's three texts, and the two ways on: to countersign, or to return the study."""

import datetime as dt
from functools import partial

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
from sleepviewer.core.interpretation import Interpretation
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.countersigning import CountersignDialog, ReturnDialog
from sleepviewer.gui.following import follow
from sleepviewer.gui.plain import as_tooltip, label
from sleepviewer.gui.reading.figures import FigureList
from sleepviewer.gui.reading.phrases import fill_phrase_menu, insert_text
from sleepviewer.gui.reading.saving import DraftSaver
from sleepviewer.review.drafts import Draft, load_draft
from sleepviewer.review.review import Change

_WIDTH_PX = 390
_MOST_DETAIL_LETTERS = 170


class ReadingPanel(QWidget):
    """It is made for a signed review. Until the physician types, the interpretation is the draft of the findings."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._review, self._services = context, context.review, context.services
        self.setFixedWidth(_WIDTH_PX)
        self.saver = DraftSaver(self._review, context.scorer, self)
        self.details, self.warning = label(wrap=True), label(wrap=True, bold=True)
        self.figures = FigureList(context)
        self.fields = [QPlainTextEdit(tabChangesFocus=True) for _ in range(3)]
        self.interpretation, self.diagnosis, self.recommendation = self.fields
        self._last_field = self.interpretation
        self.findings, self.phrases = QToolButton(), QToolButton()
        self.countersign, self.give_back = QPushButton("Countersign…"), QPushButton("Return with a note…")
        self.report = QPushButton("Write the report…")
        self._is_untouched = self._is_filling = False
        self._lay_out()
        self._load()

        for field in self.fields:
            field.textChanged.connect(self._typed)
        self.findings.clicked.connect(lambda: insert_text(self.interpretation, self._drafted(), "\n\n"))
        menu = QMenu(self)
        menu.aboutToShow.connect(partial(context.attempt, fill_phrase_menu, context, menu, lambda: self._last_field))
        self.phrases.setMenu(menu)
        self.countersign.clicked.connect(lambda: context.attempt(self._ask_to_countersign))
        self.give_back.clicked.connect(lambda: ReturnDialog(context).show())
        self.report.clicked.connect(context.action("report").trigger)
        self.saver.changed.connect(self._arrange)
        context.services.autosave.changed.connect(self._arrange)
        context.services.analysis.figures_changed.connect(self._follow_figures)
        follow(self, context.state.review_changed, self._review_changed)
        application = QApplication.instance()
        if isinstance(application, QApplication):
            application.focusChanged.connect(self._follow_focus)
        self._follow_figures()

    @property
    def written(self) -> Interpretation:
        return Interpretation(*(field.toPlainText() for field in self.fields))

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
        self._is_filling = True
        for field, text in zip(self.fields, (written.text, written.diagnosis, written.recommendation), strict=True):
            if text != field.toPlainText():
                field.setPlainText(text)
        self._is_filling = False

    def _drafted(self) -> str:
        analysis = self._services.analysis
        return draft_findings(analysis.figures, analysis.estimate) if analysis.figures else ""

    def _typed(self) -> None:
        if not self._is_filling:
            self._is_untouched = False
            self.saver.save(Draft(self.written, self._begun_on, dt.datetime.now().astimezone()))

    def _follow_focus(self, _: QWidget | None, now: QWidget | None) -> None:
        if isinstance(now, QPlainTextEdit) and now in self.fields:
            self._last_field = now

    def _follow_figures(self) -> None:
        if self._is_untouched and self._review.signed:
            self._fill(Interpretation(self._drafted()))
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
        self.countersign.setEnabled(review.signed and not is_stale)
        self.countersign.setHidden(is_final)
        self.report.setHidden(not is_final)
        warning = self.saver.error
        if not warning and self._is_of_earlier_scoring and not is_final:
            warning = "The scoring was amended after this text was begun. Check the figures in it."
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))
        details = "  ·  ".join(self._detail_texts())
        is_long = len(details) > _MOST_DETAIL_LETTERS
        self.details.setText(" ".join((f"{details[:_MOST_DETAIL_LETTERS]}…" if is_long else details).splitlines()))
        self.details.setToolTip(as_tooltip("\n".join(self._detail_texts())))
        self.details.setVisible(bool(details))

    def _detail_texts(self) -> list[str]:
        review, details = self._review, self._review.details
        values = {
            "Age": review.patient.age_years(review.recording.start.real_date),
            "Sex": details.sex,
            "BMI": None if details.bmi is None else f"{details.bmi:.1f}",
            "Epworth": details.epworth_score,
            "Indication:": details.indication,
            "Medication:": details.medication,
            "Scorer's notes:": review.manual.entries.notes,
        }
        return [f"{name} {value}" for name, value in values.items() if value not in (None, "")]

    def _ask_to_countersign(self) -> None:
        CountersignDialog(self._context, self.written, is_of_earlier_scoring=self._is_of_earlier_scoring).show()
