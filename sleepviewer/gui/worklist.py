"""A folder's studies and how far each has come."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from sleepviewer.gui.context import Context
from sleepviewer.gui.plain import label
from sleepviewer.gui.table import TextTable
from sleepviewer.gui.theme import font
from sleepviewer.gui.threads import BackgroundJob
from sleepviewer.gui.upcoming import stage_upcoming
from sleepviewer.gui.worklist_filters import FilterBar
from sleepviewer.review.listing.batches import ScanEnd, scan_in_batches
from sleepviewer.review.listing.columns import COLUMNS, ListedStudy
from sleepviewer.review.listing.entry import State, WorklistEntry
from sleepviewer.review.listing.query import Query, StudyList

_FIRST_ROWS = 40  # a thread has them at once; a process reads the rest, and leaves the keys alone
_WIDEST_PX = 230
# Columns are fitted to the first rows, which may all be empty.
_NARROWEST_PX = {"date": 86, "patient": 150, "id": 80, "type": 82, "state": 82, "index": 130, "physician": 100}
_last_queries: dict[Path, Query] = {}  # so that a scorer comes back from a study to the list as they left it


class Worklist(QWidget):
    def __init__(self, context: Context, folder: Path) -> None:
        super().__init__()
        self.setObjectName("worklist")
        self._context, self._folder = context, folder.absolute()
        self._studies = StudyList(context.scorer)
        self._query = _last_queries.get(self._folder, Query())
        self._found: set[str] = set()
        self._end: ScanEnd | None = None
        self._failure = ""
        self._chosen_file = ""  # the row that the user went to, which stays current as others arrive
        self._is_updating = False
        self._later = QTimer(self, singleShot=True, interval=0)
        self._later.timeout.connect(self._show_rows)
        self.filters = FilterBar(self._query)
        self.table = TextTable[ListedStudy]({column.title: column.text for column in COLUMNS.values()})
        self.summary, self.note = label("Reading the folder…"), label()
        self.stage_new = QPushButton("Stage the new studies")
        self.same_patient = QPushButton("This patient's studies")
        self.same_patient.setCheckable(True)
        self.same_patient.setChecked(self._query.patient is not None)
        self._lay_out()
        self._connect()
        self.refresh()

    def refresh(self) -> None:
        """Read the folder again. The rows stay meanwhile."""
        self._found, self._failure = set(), ""
        self._scan(_FIRST_ROWS)

    def _lay_out(self) -> None:
        title = label(self._folder.name)
        title.setFont(font(22, bold=True))
        open_button = QPushButton("Open")
        open_button.clicked.connect(self._open)
        heading = QHBoxLayout()
        heading.addWidget(title)
        heading.addWidget(self.summary, 1)
        for button in (self.same_patient, self.stage_new, open_button):
            heading.addWidget(button)
        for line in (self.summary, self.note):
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.table.verticalHeader().setDefaultSectionSize(28)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 16, 20, 8)
        layout.setSpacing(10)
        layout.addLayout(heading)
        for widget in (self.filters, self.table, self.note):
            layout.addWidget(widget)
        self.setFocusProxy(self.table)

    def _connect(self) -> None:
        self.table.activated.connect(self._open, Qt.ConnectionType.QueuedConnection)
        self.table.selectionModel().currentRowChanged.connect(self._on_row_changed)
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        self.table.installEventFilter(self)
        self.filters.changed.connect(self._later.start)
        self.filters.left.connect(self.table.setFocus)
        self.stage_new.clicked.connect(self._stage_new)
        self.same_patient.clicked.connect(self._narrow_to_patient)
        self.destroyed.connect(partial(self._context.jobs.cancel, self._job_name))
        keys = {"Ctrl+F": self._begin_search, "Escape": self._show_all, "F5": self.refresh}
        for key, act in {**keys, "Ctrl+L": self.same_patient.click}.items():
            QShortcut(QKeySequence(key), self, act)
        for number in range(9):
            QShortcut(QKeySequence(f"Alt+{number + 1}"), self, partial(self._sort, number))

    # Reading

    @property
    def _job_name(self) -> str:
        return f"worklist {id(self)}"

    def _scan(self, most: int | None) -> None:
        work = partial(scan_in_batches, self._folder, most)
        job = BackgroundJob(work, self._finish, self._fail, preview=self._take, apart=most is None)
        self._context.jobs.start(self._job_name, job)

    def _take(self, entries: list[WorklistEntry]) -> None:
        self._found.update(entry.file for entry in entries)
        self._studies.add(entries)
        self._later.start()

    def _finish(self, end: ScanEnd) -> None:
        if not end.is_complete:
            self._scan(None)
            return
        self._end = end
        self._studies.keep_only(self._found)
        self._later.start()

    def _fail(self, reason: str) -> None:
        self._failure = f"The folder cannot be listed: {reason}"
        self._later.start()

    # Showing

    def _show_rows(self) -> None:
        self._query = _last_queries[self._folder] = self.filters.applied_to(self._query)
        rows = self._studies.shown(self._query)
        self._is_updating = True
        self.table.set_rows(rows)
        for column, key in enumerate(list(COLUMNS)[:-1]):
            fitting_px = min(self.table.columnWidth(column) + 12, _WIDEST_PX)
            self.table.setColumnWidth(column, max(fitting_px, _NARROWEST_PX.get(key, 0)))
        self.table.mark_sorted(list(COLUMNS).index(self._query.sort_by), descending=self._query.descending)
        self.table.setAutoScroll(False)  # rows that arrive must not undo the user's scrolling
        self.table.selectRow(next((at for at, row in enumerate(rows) if row.entry.file == self._chosen_file), 0))
        self.table.setAutoScroll(True)
        self._is_updating = False
        self.filters.offer_scorers(self._studies.scorers)
        self.summary.setText(self._summary_text())
        self.stage_new.setEnabled(bool(self._to_stage()))
        self._show_patient()

    def _summary_text(self) -> str:
        total, shown = len(self._studies.studies), len(self.table.rows)
        if self._failure:
            return self._failure
        if self.filters.has_bad_date:
            return "Write a date as 2026, 2026-03 or 2026-03-14."
        if not self._end:
            return f"Reading the folder… {total:,} so far"
        if not total:
            return "There are no recordings in this folder."
        states = Counter(study.entry.state for study in self.table.rows)
        counts = ", ".join(f"{states[state]:,} {state}" for state in State if states[state])
        return counts if shown == total else ": ".join(filter(None, [f"{shown:,} of {total:,}", counts]))

    def _on_row_changed(self) -> None:
        if not self._is_updating and self.table.current:
            self._chosen_file = self.table.current.entry.file
            self._show_patient()

    def _show_patient(self) -> None:
        study = self.table.current
        count = len(self._studies.of_patient(study.entry.patient)) if study else 0
        self.same_patient.setText(f"This patient's {count} studies" if count > 1 else "This patient's studies")
        self.same_patient.setEnabled(count > 1 or self.same_patient.isChecked())
        problems = self._end.problems if self._end else []
        more = f", and {len(problems) - 1} more" if len(problems) > 1 else ""
        texts = [COLUMNS[key].text(study) for key in ("file", "progress")] if study else []
        self.note.setText(" · ".join(filter(None, [problems[0] + more if problems else "", *texts])))

    # What the user does

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Typing in the table searches, and Enter opens on every system."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            QTimer.singleShot(0, self, self._open)
            return True
        is_command = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        if event.text().isalnum() and not is_command:
            self.filters.search.setFocus()
            self.filters.search.setText(event.text())
            return True
        return False

    def _begin_search(self) -> None:
        self.filters.search.setFocus()
        self.filters.search.selectAll()

    def _show_all(self) -> None:
        self._clear_filters()
        self.same_patient.setChecked(False)
        self._ask(replace(self._query, patient=None))

    def _narrow_to_patient(self, is_wanted: bool) -> None:
        study = self.table.current
        if study and is_wanted:
            self._chosen_file = study.entry.file
            self._clear_filters()
        self._ask(replace(self._query, patient=study.entry.patient if study and is_wanted else None))

    def _clear_filters(self) -> None:
        self.filters.clear()
        self.table.setFocus()

    def _sort(self, column: int) -> None:
        key = list(COLUMNS)[column]
        descending = not self._query.descending if key == self._query.sort_by else key in ("date", "index")
        self._chosen_file = ""
        self._ask(replace(self._query, sort_by=key, descending=descending))

    def _ask(self, query: Query) -> None:
        self._query = query
        self._show_rows()
        self.table.scrollTo(self.table.currentIndex())

    def _open(self) -> None:
        study = self.table.current
        if study:
            self._context.attempt(self._context.open_path, self._folder / study.entry.file)

    def _to_stage(self) -> list[WorklistEntry]:
        entries = (study.entry for study in self.table.rows)
        return [entry for entry in entries if entry.state is State.NEW and entry.type and entry.type.is_staged]

    def _stage_new(self) -> None:
        paths = [self._folder / entry.file for entry in self._to_stage()]
        stage_upcoming(self._context, paths, partial(_refresh_if_shown, self._context))


def _refresh_if_shown(context: Context) -> None:
    page = context.widget.centralWidget()
    if isinstance(page, Worklist):
        page.refresh()
