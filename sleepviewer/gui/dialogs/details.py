"""Patient and study details."""

import datetime as dt
from contextlib import suppress

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QLineEdit, QPlainTextEdit

from sleepviewer.core import ReviewError
from sleepviewer.core.details import DETAIL_LABELS, FREE_TEXT_FIELDS
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import Form, choice
from sleepviewer.gui.following import follow
from sleepviewer.gui.plain import label
from sleepviewer.review.typed_values import field_text, spelled_date, typed_value

_PAUSE_MS = 1000
_SEXES = {"": "Not known", "F": "Female", "M": "Male", "O": "Other"}
_EXAMPLES = {
    "birth_date": "1961-04-23 or 23.4.1961",
    "height_cm": "178 or 5'10\"",
    "weight_kg": "82.5 or 182 lb",
    "epworth_score": "0 to 24",
}


class DetailsDialog(Form):
    """There is nothing to confirm: a text is saved at each key, and a date or a number once the typing pauses."""

    def __init__(self, context: Context) -> None:
        super().__init__(context, "Patient and study details", width=540)
        self.setModal(True)
        review = context.review
        review.take_details()
        self.fields: dict[str, QLineEdit | QPlainTextEdit | QComboBox] = {}
        self.readings: dict[str, QLabel] = {field: label() for field in _EXAMPLES}
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._keep_so_far)
        self._faults: dict[str, str] = {}
        for field, title in DETAIL_LABELS.items():
            self._add_field(field, title, field_text(field, getattr(review.details, field)))
        self._kept = {field: self._text(field) for field in self.fields}
        said = "The recording is not changed. The details hold for all of the night's reviews that are not signed."
        self.add_text(" ".join((f"{review.read_only}.", *review.later_corrections)) if review.read_only else said)
        self.drop = self.add_button("Discard that and close", lambda: self.done(0))
        self.drop.hide()
        self._show_readings()
        follow(self, context.review_closing, lambda: self.done(0))

    def reject(self) -> None:
        """What cannot be read keeps the dialog open, until it is mended or given up."""
        self._keep(*self.fields)
        self.drop.setVisible(bool(self._faults))
        if not self._faults:
            super().reject()

    def done(self, result: int) -> None:
        self._pause.stop()
        for widget in self.fields.values():
            widget.blockSignals(True)  # a field that loses the focus would save into a review that is closed
        super().done(result)

    def _add_field(self, field: str, title: str, text: str) -> None:
        is_fixed = bool(self.context.review.read_only)
        widget: QLineEdit | QPlainTextEdit | QComboBox
        if field == "sex":
            widget = choice(_SEXES, text)
            widget.setEnabled(not is_fixed)
            widget.currentIndexChanged.connect(lambda _: self._keep(field))
        elif field in FREE_TEXT_FIELDS:
            widget = QPlainTextEdit(readOnly=is_fixed, tabChangesFocus=True)
            widget.setPlainText(text)
            widget.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 12)
            widget.textChanged.connect(lambda: self._keep(field))
        else:
            widget = QLineEdit(text, readOnly=is_fixed, placeholderText="" if is_fixed else _EXAMPLES.get(field, ""))
            widget.textEdited.connect(lambda _: self._pause.start() if field in self.readings else self._keep(field))
            widget.editingFinished.connect(lambda: self._keep(field))
        self.fields[field] = widget
        row = QHBoxLayout()
        row.setSpacing(8)
        row.addWidget(widget, 1)
        if field in self.readings:
            widget.setFixedWidth(170)
            row.addWidget(self.readings[field], 1)
        self.rows.addRow(title, row)

    def _text(self, field: str) -> str:
        widget = self.fields[field]
        if isinstance(widget, QComboBox):
            return str(widget.currentData())
        return widget.text() if isinstance(widget, QLineEdit) else widget.toPlainText()

    def _keep_so_far(self) -> None:
        """A date or a number may be half typed, so it is neither tidied nor found fault with yet."""
        for field in self.readings:
            with suppress(ReviewError):
                self._save(field)
        self._show_readings()

    def _keep(self, *fields: str) -> None:
        for field in fields:
            self._faults.pop(field, None)
            try:
                self._save(field)
                self._tidy(field)
            except ReviewError as error:
                self._faults[field] = f"{error}."
        self.show_problem("\n".join(self._faults.values()))
        self._show_readings()

    def _save(self, field: str) -> None:
        """Only what was typed here is saved, so that a correction at another workstation stands."""
        text = self._text(field)
        if text != self._kept[field]:
            self.context.review.set_details(**{field: typed_value(field, text)})
            self._kept[field] = text

    def _tidy(self, field: str) -> None:
        widget = self.fields[field]
        if field in self.readings and isinstance(widget, QLineEdit):
            self._kept[field] = field_text(field, typed_value(field, widget.text()))
            widget.setText(self._kept[field])

    def _show_readings(self) -> None:
        review = self.context.review
        details, born = review.details, ""
        if details.birth_date:
            age_years = review.patient.age_years(review.recording.start.real_date or dt.date.today())
            age = "" if age_years is None else f", age {age_years}"
            born = f"{spelled_date(details.birth_date)}{age}, {review.study.age_group} rules"
        texts = {
            "birth_date": born,
            "height_cm": "" if self._text("height_cm").endswith("cm") else "cm",
            "weight_kg": "kg" if details.bmi is None else f"kg, BMI {details.bmi:.1f}",
            "epworth_score": "of 24",
        }
        for field, text in texts.items():
            self.readings[field].setText(text)
