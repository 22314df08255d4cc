"""What a physician knows of the patient before reading: the details, the earlier studies and the scorer's notes."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QTextEdit

from sleepviewer.analysis.summaries import main_index
from sleepviewer.review.review import Review

_MOST_LINES = 5.5  # half a line shows that more follows


class Background(QTextEdit):
    """It is as tall as its text, and scrolls where that is long."""

    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("The patient")
        self.viewport().setAutoFillBackground(False)
        self.document().setDocumentMargin(0)

    def show_review(self, review: Review) -> None:
        """Show what an open review holds about its patient."""
        text = "\n".join(filter(None, _lines(review)))
        if text != self.toPlainText():
            self.setPlainText(text)
            self._fit()
        self.setVisible(bool(text))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        most_px = _MOST_LINES * self.fontMetrics().lineSpacing()
        text_px = self.document().size().height()
        self.setFixedHeight(round(min(text_px, most_px)) + 2)
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if text_px > most_px else policy.ScrollBarAlwaysOff)


def _lines(review: Review) -> Iterator[str]:
    details = review.details
    values = {
        "Age": review.patient.age_years(review.recording.start.real_date),
        "Sex": details.sex,
        "BMI": None if details.bmi is None else f"{details.bmi:.1f}",
        "Epworth": details.epworth_score,
    }
    yield "  ·  ".join(f"{name} {value}" for name, value in values.items() if value not in (None, ""))
    texts = {
        "Indication": details.indication,
        "Medication": details.medication,
        "Scorer's notes": review.manual.entries.notes,
        "Earlier": "; ".join(_earlier(review)),
    }
    yield from (f"{name}: {' '.join(text.split())}" for name, text in texts.items() if text.strip())


def _earlier(review: Review) -> Iterator[str]:
    for study in reversed(review.document().earlier_studies):
        name, figure = main_index(study)
        mark = " (provisional)" if figure.provisional else ""
        yield f"{study.date}, {name} {figure.text}{mark}"
