"""The search field and the filters above the worklist."""

import datetime as dt
from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QWidget

from sleepviewer.core import StudyType
from sleepviewer.review.listing.entry import State
from sleepviewer.review.listing.query import Query, period_of

_LEAVING_KEYS = (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter)
_DATE_HINT = "A year, a month or a day: 2026, 2026-03 or 2026-03-14"


class FilterBar(QWidget):
    changed = Signal()
    left = Signal()  # by Down or Enter in a field, for the rows

    def __init__(self, query: Query) -> None:
        super().__init__()
        self.search = QLineEdit(query.search, placeholderText="Search for a name, an ID or a file")
        self.search.setClearButtonEnabled(True)
        self.state, self.type, self.scorer = QComboBox(), QComboBox(), QComboBox()
        self.state.addItems(["Any state", *(state.capitalize() for state in State)])
        self.type.addItems(["Any type", *(each.short_label for each in StudyType)])
        self.scorer.addItems(["Any scorer", *filter(None, [query.scorer])])
        self.scorer.setMaximumWidth(200)
        self.scorer.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.scorer.setCurrentIndex(self.scorer.count() - 1)
        for state in query.states:
            self.state.setCurrentText(state.capitalize())
        for study_type in query.types:
            self.type.setCurrentText(study_type.short_label)
        self.first_date = _date_field("From", query.first_date)
        self.last_date = _date_field("To", query.last_date)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.search, 1)
        for choice, name in ((self.state, "State"), (self.type, "Type"), (self.scorer, "Scorer")):
            choice.setAccessibleName(name)
            choice.currentIndexChanged.connect(self.changed)
            layout.addWidget(choice)
        layout.addWidget(self.first_date)
        layout.addWidget(self.last_date)
        for field in (self.search, self.first_date, self.last_date):
            field.textChanged.connect(self.changed)
            field.installEventFilter(self)

    def applied_to(self, query: Query) -> Query:
        """Return the query with what the fields say. A date that is not yet whole filters nothing."""
        state, study_type = self.state.currentIndex(), self.type.currentIndex()
        first, last = period_of(self.first_date.text()), period_of(self.last_date.text())
        return replace(
            query,
            search=self.search.text(),
            states=frozenset([list(State)[state - 1]] if state else ()),
            types=frozenset([list(StudyType)[study_type - 1]] if study_type else ()),
            scorer=self.scorer.currentText() if self.scorer.currentIndex() else "",
            first_date=first[0] if first else None,
            last_date=last[1] if last else None,
        )

    @property
    def has_bad_date(self) -> bool:
        return any(field.text().strip() and not period_of(field.text()) for field in (self.first_date, self.last_date))

    def offer_scorers(self, names: list[str]) -> None:
        """Add the names that the choice lacks."""
        offered = {self.scorer.itemText(row).casefold() for row in range(1, self.scorer.count())}
        self.scorer.addItems([name for name in names if name.casefold() not in offered])

    def clear(self) -> None:
        for field in (self.search, self.first_date, self.last_date):
            field.clear()
        for choice in (self.state, self.type, self.scorer):
            choice.setCurrentIndex(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _LEAVING_KEYS:
            self.left.emit()
            return True
        return False


def _date_field(name: str, date: dt.date | None) -> QLineEdit:
    field = QLineEdit(date.isoformat() if date else "", placeholderText=f"{name} YYYY-MM-DD")
    field.setToolTip(_DATE_HINT)
    field.setAccessibleName(name)
    field.setFixedWidth(field.fontMetrics().horizontalAdvance("From YYYY-MM-DD") + 20)
    return field
