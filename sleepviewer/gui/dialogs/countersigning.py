"""The physician's two ways on from a signed study."""

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from sleepviewer.core import ReviewError, SleepviewerError
from sleepviewer.core.interpretation import Interpretation
from sleepviewer.formats.scorings.details import review_summary
from sleepviewer.formats.scorings.patients import identifier_key
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import Form
from sleepviewer.gui.outbox import send_on_countersigning
from sleepviewer.gui.plain import label
from sleepviewer.review.details import names_nobody


class _PhysiciansForm(Form):
    """At the scorer's own window the name is left empty, since somebody else may have sat down at it."""

    def __init__(self, context: Context, title: str, verb: str) -> None:
        super().__init__(context, title, verb, width=520)
        self.rows.addRow(label(context.patient_caption, wrap=True, bold=True))
        self.name = QLineEdit(context.scorer if context.review.as_guest else "", maxLength=80)
        self.name.setPlaceholderText("As it is to stand on the report")


class CountersignDialog(_PhysiciansForm):
    def __init__(self, context: Context, written: Interpretation, *, is_of_earlier_scoring: bool) -> None:
        if not written.text.strip():
            raise SleepviewerError("Write an interpretation first")
        super().__init__(context, "Countersign", "Countersign")
        self._written = written
        review, figures = context.review, context.services.analysis.figures
        self.add_text(f"This makes the scoring of {review.scorer} final, with your interpretation and both names.")
        has_outbox, has_id = bool(context.settings.outbox_folder), bool(identifier_key(review.patient))
        if has_outbox and has_id:
            self.add_text("The result then goes to the medical record.")
        self.add_text(f"The scoring: {review_summary(review.scoring())}.")
        doubts = {
            "Without a patient ID, the result cannot go to the medical record.": has_outbox and not has_id,
            "The study has no patient's name or ID.": names_nobody(review.patient),
            "Some figures rest on suggestions that nobody has checked.": bool(figures and figures.provisional),
            "Not every epoch between the lights is scored.": bool(figures and figures.incomplete),
            "The scoring was amended after your text was begun.": is_of_earlier_scoring,
            "There is no diagnosis.": not written.diagnosis.strip(),
        }
        found = [*(text for text, holds in doubts.items() if holds), *review.later_corrections]
        if found:
            self.add_text("\n".join(f"• {text}" for text in found))
        self.rows.addRow("Physician", self.name)
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))

    def confirm(self) -> None:
        written = self._written
        require_saved(self.context)
        self.context.review.countersign(
            self.name.text(), written.text, written.diagnosis, written.recommendation, findings=written.findings
        )
        send_on_countersigning(self.context)


class ReturnDialog(_PhysiciansForm):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Return to the scorer", "Return the study")
        lifted = "both signatures" if context.review.countersignature else "their signature"
        self.add_text(
            f"{context.review.scorer} sees the note on opening the study. This lifts {lifted}, "
            "and the note stands among the report's amendments. Your text is kept."
        )
        self.first_field = self.note = QPlainTextEdit(tabChangesFocus=True)
        self.note.setMaximumHeight(110)
        self.rows.addRow("Note", self.note)
        self.rows.addRow("Physician", self.name)

    def confirm(self) -> None:
        require_saved(self.context)
        self.context.review.return_to_scorer(self.name.text(), self.note.toPlainText())


def require_saved(context: Context) -> None:
    """A step after the signature is written at once, so no earlier save may still be under way."""
    if not context.services.autosave.flush():
        raise ReviewError(context.services.autosave.error)
