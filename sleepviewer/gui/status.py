"""Who is being scored, how and by whom, beside the menus; and the background work, in the status bar."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QProgressBar, QPushButton, QToolButton, QWidget

from sleepviewer.core import Patient, Start, Study, StudyType
from sleepviewer.core.study import ADULT_YEARS
from sleepviewer.gui.plain import as_menu_text, as_tooltip, label
from sleepviewer.gui.threads import BackgroundJobs
from sleepviewer.review.review import Review

# With the menus, all three at their widest fit 1366 pixels.
_MOST_NAME_PX, _MOST_ID_PX, _MOST_SCORER_PX = 230, 130, 110
_SHORT_TYPES = {
    StudyType.NIGHT: "PSG",
    StudyType.HOME: "Home test",
    StudyType.TITRATION: "Titration",
    StudyType.MSLT: "MSLT",
    StudyType.MWT: "MWT",
}


def study_date(start: Start) -> str:
    return start.date.isoformat() if start.date else "Date unknown"


def patient_name(patient: Patient) -> str:
    return patient.name or "No name"


class Identity(QWidget):
    patient_clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.caption = ""  # the patient and the date, never shortened
        self.patient, self.night = label(bold=True), label()
        self.study, self.scorer, self.study_menu = QPushButton(), QPushButton(), QMenu(self)
        self.study.setMenu(self.study_menu)
        self.scorer.setToolTip("Change the scorer, or see other reviews")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 1, 8, 1)
        layout.setSpacing(10)
        for widget in (self.patient, self.night, self.study, self.scorer):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            layout.addWidget(widget)
        for text in (self.patient, self.night):
            text.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.childAt(event.position().toPoint()) in (self.patient, self.night):
            self.patient_clicked.emit()

    def show_review(self, review: Review | None, scorer: str) -> None:
        name = night = self.caption = ""
        if review and review.blind:
            name = self.caption = "Blind review"
        elif review:
            patient, date = review.patient, study_date(review.recording.start)
            name, identifier = patient_name(patient), patient.identifier or "unknown"
            night = f"ID {_short(self.night, identifier, _MOST_ID_PX)}    {date}"
            age_years = patient.age_years(review.recording.start.real_date)
            if age_years is not None and age_years < ADULT_YEARS:
                night += f"    Age {age_years or 'under 1'}"
            self.caption = f"{name}     ID {identifier}     {date}"
        self.patient.setText(_short(self.patient, name, _MOST_NAME_PX))
        self.night.setText(night)
        for widget in (self.patient, self.night):
            widget.setToolTip(
                as_tooltip(f"{self.caption}\nClick for the details") if review and not review.blind else ""
            )
        self.study.setVisible(bool(review))
        if review:
            self._show_study(review.study)
        scorer = _short(self.scorer, review.scorer if review and not review.as_guest else scorer, _MOST_SCORER_PX)
        self.scorer.setText(as_menu_text(f" {'User' if review and review.as_guest else 'Scorer'}: {scorer} "))

    def _show_study(self, study: Study) -> None:
        rule = study.rules.hypopnea_rule
        self.study.setText(f" {_SHORT_TYPES[study.type]}, {study.age_group}, {rule} ")
        self.study.setToolTip(f"{study.type.label}, {study.age_group} rules, hypopnea rule {rule}. Click to change")


def _short(widget: QWidget, text: str, most_px: int) -> str:
    return widget.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, most_px)


class JobProgress(QWidget):
    """Shows the first running job of those that it watches."""

    def __init__(self) -> None:
        super().__init__()
        self._watched: list[BackgroundJobs] = []
        self.step = label()
        self._bar = QProgressBar(textVisible=False, maximum=100)
        self._bar.setFixedSize(140, 8)
        self.cancel = QToolButton(autoRaise=True)
        self.cancel.setText("Cancel")
        self.cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.cancel.setFixedHeight(self.fontMetrics().height() + 4)
        self.cancel.clicked.connect(self.cancel_shown)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 4, 0)
        for widget in (self.step, self._bar, self.cancel):
            layout.addWidget(widget)
        self.hide()

    def watch(self, *all_jobs: BackgroundJobs) -> None:
        for jobs in self._watched:
            jobs.changed.disconnect(self._refresh)
        self._watched = list(all_jobs)
        for jobs in self._watched:
            jobs.changed.connect(self._refresh)
        self._refresh()

    def cancel_shown(self) -> None:
        running = [(jobs, name) for jobs in self._watched for name in jobs.shown]
        if running:
            running[0][0].cancel(running[0][1])

    def _refresh(self) -> None:
        job = next((job for jobs in self._watched for job in jobs.shown.values()), None)
        self.setVisible(bool(job))
        if job:
            self.step.setText(f"{job.progress[1] or job.title}…")
            self._bar.setValue(round(100 * job.progress[0]))
