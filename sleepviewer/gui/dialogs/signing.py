"""Notes, the checks before signing, the signature, amendments and the log."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPlainTextEdit, QPushButton

from sleepviewer.core import ReviewError, SleepviewerError
from sleepviewer.core.events import PASS_TYPES
from sleepviewer.formats.spelling import counted
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.countersigning import require_saved
from sleepviewer.gui.dialogs.form import Form, tick
from sleepviewer.gui.following import follow
from sleepviewer.gui.plain import label
from sleepviewer.gui.side.intervals import class_verdicts
from sleepviewer.gui.side.progress import event_progress, progress_text
from sleepviewer.gui.table import TextTable
from sleepviewer.gui.threads import BackgroundJob
from sleepviewer.indices.checks import Check, failing_hypopneas, sign_off_checks
from sleepviewer.indices.timeline import Timeline
from sleepviewer.review import edits
from sleepviewer.review.detail_log import log_with_details
from sleepviewer.review.details import names_nobody
from sleepviewer.review.document import LogEntry
from sleepviewer.review.review import Review
from sleepviewer.review.rule_conflicts import conflict_checks
from sleepviewer.review.saved import FIRST_SEARCH
from sleepviewer.viewing.passes import PASS_NAMES, is_offered, toggle_pass

_RECHECK_DELAY_MS = 300
_NO_PATIENT = Check("The patient has neither a name nor an ID; click to type them", 0)


class NotesDialog(Form):
    """There is nothing to confirm: the notes are saved as they are typed."""

    def __init__(self, context: Context) -> None:
        super().__init__(context, "Notes for the report", width=560)
        self.setModal(True)
        review = context.review
        self.notes = QPlainTextEdit(readOnly=bool(review.read_only), tabChangesFocus=True)
        if review.study.type.has_naps:
            self.notes.setPlaceholderText("Medication, caffeine and nicotine, and deviations from the protocol")
        self.notes.setPlainText(review.manual.entries.notes)
        self.rows.addRow(self.notes)
        self.notes.textChanged.connect(lambda: self.attempt(self._keep))

    def _keep(self) -> None:
        review = self.context.review
        review.apply(edits.set_entries(review, "Changed the notes", notes=self.notes.toPlainText()), merge=True)


class SignOffDialog(Form):
    """It stays open while the technician mends what it lists."""

    def __init__(self, context: Context) -> None:
        super().__init__(context, "Check and sign", width=560)
        state = context.state
        state.review.take_details()
        self.summary, self._verdict = label(wrap=True), label("Checking…", bold=True)
        self.checks = TextTable[Check](
            {"Time": lambda check: state.recording.start.clock(check.onset_s), "Check": lambda check: check.text}
        )
        self.checks.setMinimumHeight(150)
        self.checks.chosen.connect(self._go_to)
        self.passes = {which: tick(name, False) for which, name in PASS_NAMES.items()}
        row = QHBoxLayout()
        for which, box in self.passes.items():
            box.clicked.connect(lambda _=False, which=which: toggle_pass(state, which))
            row.addWidget(box)
            if not is_offered(state.review, which):
                box.hide()
        self.name = QLineEdit(placeholderText=f"Type {state.review.scorer} to confirm that this review is yours")
        dropping = context.action("drop_hypopneas")
        self.addAction(dropping)  # its key then works here too
        self.drop = QPushButton(autoDefault=False)
        self.drop.clicked.connect(dropping.trigger)
        for widget in (self.summary, self._verdict, self.checks, self.drop):
            self.rows.addRow(widget)
        self.rows.setRowVisible(self.drop, False)
        self.rows.addRow("Complete", row)
        self.rows.addRow("Signed by", self.name)
        self.add_text(
            "Signing freezes the review with its suggestions and rules. Later changes are logged as an amendment."
        )
        self.sign = self.add_button("Sign", self._sign)
        self.sign.setEnabled(False)
        self.name.returnPressed.connect(self.sign.click)
        self._jobs, self._job_name = context.services.jobs, f"checks {id(self)}"
        self._rechecking = QTimer(self, singleShot=True, interval=_RECHECK_DELAY_MS)
        self._rechecking.timeout.connect(self._check)
        follow(self, state.review_changed, lambda _: self._check_soon())
        for signal in (context.services.jobs.changed, context.services.analysis.changed):
            signal.connect(self._check_soon)
        context.services.analysis.figures_changed.connect(self._show_progress)
        self._check()

    def done(self, result: int) -> None:
        self._rechecking.blockSignals(True)
        self._jobs.cancel(self._job_name)
        super().done(result)

    def _check_soon(self) -> None:
        if not self._rechecking.isActive():
            self._rechecking.start()

    def _check(self) -> None:
        """The checks read every sensor, which is too slow for the window's thread."""
        review = self.context.review
        scoring = review.scoring()
        conflicts = [Check(text, onset_s) for text, onset_s in conflict_checks(review)]

        def check(monitor: object) -> tuple[list[Check], int]:
            settled, signals = review.analysis.settled(scoring), review.analysis.signals()
            return [*sign_off_checks(settled, signals), *conflicts], len(failing_hypopneas(Timeline(settled, signals)))

        def failed(reason: str) -> None:
            self._show(
                [Check(f"The signals could not be checked: {reason}", 0), *sign_off_checks(scoring), *conflicts], 0
            )

        self._jobs.start(self._job_name, BackgroundJob(check, lambda found: self._show(*found), failed))
        self._show_progress()
        for which, box in self.passes.items():
            box.setChecked(which in review.manual.entries.completed)

    def _show_progress(self) -> None:
        analysis = self.context.services.analysis
        verdicts = class_verdicts(analysis.figures, analysis.intervals) if analysis.figures else []
        self.summary.setText("\n".join([*_review_so_far(self.context.review), *verdicts]))

    def _show(self, found: list[Check], failing_count: int) -> None:
        context = self.context
        unfinished = [f"{job.title} is still running; signing stops it" for job in self._jobs.shown.values()]
        texts = (*(unfinished or _first_looks(context)), *context.services.analysis.failures.values())
        unnamed = [_NO_PATIENT] if names_nobody(context.review.patient) and not context.review.blind else []
        checks = [*unnamed, *(Check(text, context.state.position.centre_s) for text in texts), *found]
        self.checks.set_rows(checks)
        self._verdict.setText(f"{len(checks)} to look at; a click goes there" if checks else "All checks pass")
        self.sign.setText("Sign all the same" if checks else "Sign")
        self.sign.setEnabled(True)
        failing = "the hypopnea that fails" if failing_count == 1 else f"the {failing_count} hypopneas that fail"
        self.drop.setText(f"Drop {failing} rule {context.review.study.rules.hypopnea_rule}")
        self.drop.setToolTip(context.keys_of("drop_hypopneas"))
        self.rows.setRowVisible(self.drop, failing_count > 0)

    def _go_to(self, check: Check) -> None:
        if check is _NO_PATIENT:
            self.context.action("details").trigger()
            return
        self.context.state.position.go_to_time(check.onset_s)
        self.context.state.selection.select(check.event)
        self.hand_back_keys()

    def _sign(self) -> None:
        state = self.context.state
        if " ".join(self.name.text().split()).casefold() != state.review.scorer.casefold():
            raise SleepviewerError(
                f"This is the review of {state.review.scorer}: type that name to sign. "
                "If it is not yours, first change the scorer at the top of the window and bring the work along."
            )
        for job in ("staging", "detection"):
            self.context.services.jobs.cancel(job)
        state.review.sign()
        self.close()


def _first_looks(context: Context) -> list[str]:
    """Name what a job that was cancelled, or that failed, has left unfinished."""
    review, texts = context.review, []
    if review.has_first_look:
        texts.append(f"Staging was not finished; {context.keys_of('stage_again')} stages again")
    if review.detections and review.detections.is_first_look:
        texts.append(FIRST_SEARCH)
    return texts


def _review_so_far(review: Review) -> list[str]:
    lines = [progress_text(review)] if review.study.type.is_staged else []
    for which in PASS_TYPES:
        done = event_progress(review, which)
        if done.decided or done.at_once or done.suggested or done.skipped:
            checks = counted(done.spot_checks, "spot check")
            lines.append(f"{PASS_NAMES[which]}: {done.decided} decided, {done.at_once} accepted at once, {checks}")
    return lines


class AmendDialog(Form):
    def __init__(self, context: Context) -> None:
        if context.review.locked_out:
            raise ReviewError(context.review.locked_out)
        if not context.review.signed:
            raise ReviewError("This review is not signed, so it can be changed without an amendment.")
        super().__init__(context, "Amend a signed review", "Begin the amendment", width=520)
        self.add_text("The reason goes into the log and the report. The review must then be signed again.")
        final = context.review.countersignature
        if final:
            self.add_text(f"It also lifts the countersignature of {final.physician}, who must read the study again.")
        self.reason = QLineEdit()
        self.rows.addRow("Reason", self.reason)

    def confirm(self) -> None:
        require_saved(self.context)
        self.context.review.amend(self.reason.text())


class LogDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Log of this review", width=760)
        self.entries = TextTable[LogEntry](
            {
                "When": lambda entry: f"{entry.time:%Y-%m-%d %H:%M:%S}",
                "Who": lambda entry: entry.scorer,
                "What": lambda entry: " ".join(entry.text.splitlines()),
            }
        )
        self.entries.setMinimumHeight(400)
        self.entries.set_rows(log_with_details(context.review.document())[::-1])
        self.whole = QPlainTextEdit(readOnly=True, placeholderText="Click an entry to read all of it")
        self.whole.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self.entries.selection_made.connect(lambda rows: self.whole.setPlainText(rows[0].text if rows else ""))
        self.rows.addRow(self.entries)
        self.rows.addRow(self.whole)
