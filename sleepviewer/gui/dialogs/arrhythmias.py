"""The scorer's yes or no for each arrhythmia."""

from PySide6.QtWidgets import QLineEdit

from sleepviewer.core.arrhythmias import Arrhythmia, ArrhythmiaAnswers
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import Form, choice
from sleepviewer.indices.arrhythmias import marked_events
from sleepviewer.review.report_edits import answer_arrhythmias

_ANSWERS = {None: "Not assessed", False: "No", True: "Yes"}


class ArrhythmiasDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Arrhythmias", "Save")
        review = context.review
        self._before = review.manual.entries.arrhythmias
        self.add_text("Sleepviewer does not read the rhythm. The report gives your answers.")
        self.answers = {}
        for arrhythmia in Arrhythmia:
            if marked_events(review.events, arrhythmia):
                box = choice({self._before.answer(arrhythmia): "Yes: it is marked as an event"})
                box.setEnabled(False)
            else:
                box = choice(_ANSWERS, self._before.answer(arrhythmia))
            self.answers[arrhythmia] = box
            self.rows.addRow(arrhythmia.label, box)
        self.other_name = QLineEdit(self._before.other_name, maxLength=200, placeholderText="Such as frequent PVCs")
        self.rows.addRow("Which other", self.other_name)
        other = self.answers[Arrhythmia.OTHER]
        self.other_name.setEnabled(bool(other.currentData()))
        other.currentIndexChanged.connect(lambda: self.other_name.setEnabled(bool(other.currentData())))
        self.add_button("No to the rest", self._deny_the_rest)

    def _deny_the_rest(self) -> None:
        for box in self.answers.values():
            if box.isEnabled() and box.currentData() is None:
                box.setCurrentText(_ANSWERS[False])

    def confirm(self) -> None:
        said = {arrhythmia: box.currentData() for arrhythmia, box in self.answers.items()}
        answers = ArrhythmiaAnswers(
            frozenset(arrhythmia for arrhythmia, answer in said.items() if answer is True),
            frozenset(arrhythmia for arrhythmia, answer in said.items() if answer is False),
            self.other_name.text().strip() if said[Arrhythmia.OTHER] else "",
        )
        if answers != self._before:
            self.context.review.apply(answer_arrhythmias(self.context.review, answers))
