"""Choosing a scoring of the open night, and saying what its file leaves open."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QPushButton, QWidget

from sleepviewer.core import FormatError, Scoring, SleepviewerError
from sleepviewer.core.event_index import EventColumns
from sleepviewer.formats.scorings.belonging import ConflictError
from sleepviewer.formats.scorings.column_roles import ColumnRole, ColumnRoles, parse_column_roles
from sleepviewer.formats.scorings.described_tables import columns_of
from sleepviewer.formats.scorings.options import ChoiceNeeded, TableLayout
from sleepviewer.formats.scorings.reading import scoring_suffixes
from sleepviewer.formats.scorings.saved_layouts import forget_layout, is_safe_unasked, saved_layouts
from sleepviewer.formats.scorings.unexplained import unexplained_notices
from sleepviewer.formats.scorings.unknown_tables import UnknownTable, evident_roles
from sleepviewer.formats.scorings.vocabulary import meaning_of
from sleepviewer.formats.spelling import counted
from sleepviewer.gui import choosers
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import Form, choice, number, tick
from sleepviewer.gui.dialogs.labels import STAGE_ANSWERS, Meanings, Question, label_answers, remember, usual_length
from sleepviewer.gui.dialogs.table_columns import TableColumns
from sleepviewer.gui.overview.contents import hypnogram_track, own_stages
from sleepviewer.gui.overview.tracks import Track, draw_events
from sleepviewer.gui.overview.view import Overview
from sleepviewer.gui.plain import label
from sleepviewer.viewing.import_draft import ImportDraft

_MOST_QUESTIONS = 40
_MOST_TYPES = 12
_EVENT_ROW_PX = 12
_NO_LAYOUT = "No saved layout"
_ASK_FOR_COLUMNS = "Say above each column what it holds: the stage or the event, and its time."


class ScoringChooser(Form):
    """Each answer reads the file again, and the preview shows how it then lines up."""

    def __init__(self, context: Context, title: str, verb: str) -> None:
        super().__init__(context, title, verb, width=960)
        self._state = context.state
        self._draft: ImportDraft | None = None
        self._layouts: tuple[TableLayout, ...] = ()
        self.scoring: Scoring | None = None
        self.questions: dict[str, QComboBox] = {}
        self.source = QComboBox(placeholderText="No scoring lies beside the recording; choose a file")
        self.layout_choice = QComboBox(minimumContentsLength=14)
        self.layout_name = QLineEdit(placeholderText="A name, to recognise such tables")
        self.describing = tick("Let me say what the columns and labels mean", False)
        self.epoch_length = number(0, 0, 600, "s", 1)
        self.epoch_length.setSpecialValueText("as found")
        self.columns = TableColumns()
        self.codes, self.labels = Meanings(5), Meanings(2)
        self.summary = label(wrap=True)
        self.same_patient = tick("I have checked that it is of this patient and this night", False)
        self._preview = Overview(self._state, self._tracks)
        self._forget = self._button("Forget", self._forget_layout)
        self._save = self._button("Save", self._save_layout)
        self._layout_row = _in_a_row(
            self.layout_choice, self._forget, None, label("Save as"), self.layout_name, self._save
        )
        self._table_row = _in_a_row(self.describing, None, label("An epoch lasts"), self.epoch_length)
        self.rows.addRow("Scoring", self.source)
        self.rows.addRow("Layout", self._layout_row)
        self.rows.addRow(self._table_row)
        self.rows.addRow(self.columns)
        self._first_question_row = self.rows.rowCount()
        self.rows.addRow("Codes", self.codes)
        self.rows.addRow("Labels", self.labels)
        for part in (self._preview, self.summary, self.same_patient):
            self.rows.addRow(part)
        self._hide_what_a_file_may_need()
        self.add_button("Choose a file…", self._browse)
        self.source.currentIndexChanged.connect(lambda: self.attempt(self._source_changed))
        self.layout_choice.currentIndexChanged.connect(lambda: self.attempt(self._layout_chosen))
        self.describing.clicked.connect(self._columns_changed)
        self.columns.changed.connect(self._columns_changed)
        self.columns.first_row_changed.connect(self._first_row_changed)
        self.epoch_length.valueChanged.connect(lambda seconds: self._say(epoch_seconds=seconds or None))
        self.same_patient.clicked.connect(lambda checked: self._say(same_patient=checked))
        self.codes.answered.connect(self._code_answered)
        self.labels.answered.connect(self._label_answered)

    @property
    def draft(self) -> ImportDraft:
        """The chosen file, with what has been said of it."""
        if self._draft is None:
            raise SleepviewerError("Choose a file first.")
        return self._draft

    def begin(self) -> None:
        """Offer the scorings that lie beside the recording."""
        for path in self.context.services.analysis.scorings_beside:
            is_embedded = path == self._state.recording.path
            self.source.addItem("The recording's own annotations" if is_embedded else path.name, path)
        self.describe()
        self.source.setCurrentIndex(0)

    def offer(self, path: Path) -> None:
        """Add a file to the list, and choose it."""
        self.source.addItem(path.name, path)
        self.source.setCurrentIndex(self.source.count() - 1)

    def describe(self) -> None:
        """Show what the file reads as."""
        self.summary.setText("\n".join(self._summary(self.scoring)) if self.scoring else "")
        self.go.setEnabled(bool(self.scoring))
        self._save.setEnabled(bool(self.scoring))
        self._preview.refresh_soon()

    def keep_answers(self) -> None:
        """Answers go into the layout where one is named, and otherwise hold for all later files."""
        if self.layout_name.text().strip():
            self.draft.save_as(self.layout_name.text())
        else:
            staged = {one.text for one in self.draft.labels if one.among_stages}
            remember(
                self.context, {text: said for text, said in self.draft.label_answers.items() if text not in staged}
            )

    def _summary(self, scoring: Scoring) -> Iterator[str]:
        counts = Counter("not understood" if event.unexplained else event.type_name for event in scoring.events)
        listed = ", ".join(f"{name} {count}" for name, count in counts.most_common(_MOST_TYPES))
        totals = (
            f"{counted(sum(map(bool, scoring.stages)), 'staged epoch')} and {counted(len(scoring.events), 'event')}"
        )
        yield f"{totals}: {listed}." if listed else f"{totals}."
        if self.layout_choice.currentData():
            yield f"Read with the saved layout “{self.layout_choice.currentText()}”. Check that it fits this file."
        for_commands = unexplained_notices(scoring.events)
        yield from (notice for notice in scoring.notices if notice not in for_commands)
        if for_commands:
            yield "Say what the labels above are. Until then, the indices that they could change are withheld."
        if scoring.suggested_count:
            yield f"{scoring.suggested_count} of its epochs were never reviewed, and stay suggestions."
        if any(scoring.stages[self._state.recording.epoch_count :]):
            yield "Its epochs past the last whole epoch of the recording are left out."

    def _tracks(self) -> Iterator[Track]:
        scoring = self.scoring or Scoring()
        yield hypnogram_track("This review", own_stages(self._state))
        yield hypnogram_track("The file", scoring.stages)
        yield Track("Its events", _EVENT_ROW_PX, draw_events, (EventColumns.of(scoring.events),))

    def _button(self, text: str, action: Callable[[], object]) -> QPushButton:
        button = QPushButton(text, autoDefault=False)
        button.clicked.connect(lambda: self.attempt(action))
        return button

    def _hide_what_a_file_may_need(self) -> None:
        for part in (self._layout_row, self._table_row, self.columns, self.codes, self.labels, self.same_patient):
            self.rows.setRowVisible(part, False)

    def _browse(self) -> None:
        kinds = f"Scorings ({' '.join(f'*{ending} *{ending.upper()}' for ending in scoring_suffixes())})"
        path = choosers.file_to_open(self, "Choose a scoring", self._state.recording.path.parent, kinds)
        if path:
            self.offer(path)

    def _source_changed(self) -> None:
        self.scoring = self._draft = None
        self.same_patient.setChecked(False)
        self._hide_what_a_file_may_need()
        self._drop_questions(keep_sheet=False)
        self._list_layouts(())
        self.describe()
        self._draft = ImportDraft(self.source.currentData(), self._state.recording, self.context.settings.label_answers)
        self._show_table()

    def _show_table(self) -> None:
        if self.draft.found_grid:
            for part in (self._layout_row, self._table_row, self.columns):
                self.rows.setRowVisible(part, True)
            layouts = saved_layouts()
            similar = self.draft.similar_layouts(layouts)
            is_certain = len(similar) == 1 and is_safe_unasked(similar[0])
            self._list_layouts(layouts, similar[0].name if is_certain else "")
            if similar and not is_certain:
                self._show_layout(None)
                self._ask_for_layout(similar)
                return
        self._layout_chosen()

    def _ask_for_layout(self, similar: list[TableLayout]) -> None:
        choices = {**{layout.name: "" for layout in similar}, _NO_LAYOUT: ""}
        self._ask(ChoiceNeeded("layout", "It looks like the tables of a saved layout. Is it one of them?", choices))

    def _list_layouts(self, layouts: tuple[TableLayout, ...], chosen: str = "") -> None:
        self._layouts = layouts
        with QSignalBlocker(self.layout_choice):
            self.layout_choice.clear()
            self.layout_choice.addItem(_NO_LAYOUT, "")
            for layout in layouts:
                self.layout_choice.addItem(layout.name, layout.name)
            self.layout_choice.setCurrentIndex(self.layout_choice.findData(chosen))
        self._forget.setEnabled(bool(chosen))

    def _layout_chosen(self) -> None:
        self.scoring = None
        self.describe()
        self._show_layout(next((one for one in self._layouts if one.name == self.layout_choice.currentData()), None))
        self._read()

    def _show_layout(self, layout: TableLayout | None) -> None:
        draft = self.draft
        draft.start_from(layout)
        self._drop_questions()
        self._forget.setEnabled(bool(layout))
        self.layout_name.clear()
        with QSignalBlocker(self.epoch_length):
            self.epoch_length.setValue(draft.options.epoch_seconds or 0)
        roles = parse_column_roles(draft.options.columns) if draft.options.columns else ColumnRoles()
        self.describing.setChecked(bool(roles.columns))
        self.columns.set_settings(roles)
        grid = draft.grid(roles.skip)
        if grid:
            columns = evident_roles(grid)
            with suppress(FormatError):  # reading says what is wrong
                columns = columns_of(grid, roles) or columns
            self.columns.show_grid(grid, columns)
            self.columns.set_describing(bool(roles.columns))

    def _save_layout(self) -> None:
        saved = self.draft.save_as(self.layout_name.text().strip() or self.layout_choice.currentData())
        self._list_layouts(saved_layouts(), saved.name)
        self.layout_name.clear()
        self.describe()

    def _forget_layout(self) -> None:
        forget_layout(self.layout_choice.currentData())
        self._list_layouts(saved_layouts())
        self.describe()

    def _first_row_changed(self) -> None:
        grid = self.draft.grid(self.columns.skip)
        if grid:
            self.columns.show_grid(grid, self.columns.columns)
        self._columns_changed()

    def _columns_changed(self) -> None:
        """Answers that rested on other columns go with their questions."""
        withdrawn = dict.fromkeys({"stage_column", *self.questions} - {"sheet", "codes", "epoch_seconds"}, "")
        self._drop_questions()
        is_describing = self.describing.isChecked()
        self.columns.set_describing(is_describing)
        grid = self.draft.grid(self.columns.skip) or self.draft.found_grid
        self._say(**withdrawn, columns=str(self.columns.roles(grid)) if grid and is_describing else "")

    def _code_answered(self, text: str, stage: str) -> None:
        self.draft.set_code(text, stage)
        if "codes" in self.questions:
            with QSignalBlocker(self.questions["codes"]):
                self.questions["codes"].setCurrentIndex(-1)
        self.attempt(self._read)

    def _label_answered(self, text: str, answer: str) -> None:
        self.draft.label_answers[text] = answer
        self.attempt(self._read)

    def _say(self, **answers: Any) -> None:
        self.draft.options = replace(self.draft.options, **answers)
        self.attempt(self._read)

    def _read(self) -> None:
        self.scoring = None
        try:
            if self.describing.isChecked() and not self.columns.columns.keys() & {ColumnRole.STAGE, ColumnRole.LABEL}:
                self.draft.labels = []
                raise SleepviewerError(_ASK_FOR_COLUMNS)
            self.scoring = self.draft.read()
        except ConflictError as error:
            self.rows.setRowVisible(self.same_patient, True)
            raise SleepviewerError(str(error).replace("pass --same-patient", "tick the box.")) from error
        except ChoiceNeeded as needed:
            if needed.option in self.questions:
                raise SleepviewerError(needed.question) from needed
            self._ask(needed)
        except FormatError as error:
            if not isinstance(error.__cause__, UnknownTable) or self.describing.isChecked():
                raise
            self.describing.setChecked(True)
            self.columns.set_describing(True)
            raise SleepviewerError(f"Sleepviewer does not know this table. {_ASK_FOR_COLUMNS}") from error
        finally:
            self._show_meanings()
            self.describe()

    def _ask(self, needed: ChoiceNeeded) -> None:
        box = choice({key: f"{key}: {meaning}" if meaning else key for key, meaning in needed.choices.items()})
        box.setPlaceholderText("Choose, and check the preview")
        box.setCurrentIndex(-1)
        box.currentIndexChanged.connect(partial(self._question_answered, needed.option))
        question = label(needed.question.removeprefix(f"{self.draft.path.name}: "), wrap=True)
        row = _in_a_row(question, box, stretched=question)
        self.rows.insertRow(self._first_question_row + len(self.questions), row)
        self.questions[needed.option] = box

    def _question_answered(self, option: str, _index: int) -> None:
        answer = self.questions[option].currentData()
        if option == "sheet":
            self.draft.choose_sheet(answer)
            self.attempt(self._show_table)
        elif option == "layout":
            self._list_layouts(self._layouts, "" if answer == _NO_LAYOUT else answer)
            self.attempt(self._layout_chosen)
        elif option == "epoch_seconds":
            self.epoch_length.setValue(float(answer))
        else:
            self._say(**{option: answer})

    def _drop_questions(self, *, keep_sheet: bool = True) -> None:
        for option in list(self.questions):
            if option != "sheet" or not keep_sheet:
                row = cast(QWidget, self.questions.pop(option).parentWidget())
                self.rows.takeRow(row)
                row.hide()
                row.deleteLater()  # its box may be sending the signal that led here

    def _show_meanings(self) -> None:
        coded = sorted((one for one in self.draft.labels if one.code is not None), key=lambda one: one.code or 0)
        codes = [Question(one.text, str(one.row_count), {"": "–", **STAGE_ANSWERS}) for one in coded[:_MOST_QUESTIONS]]
        self.codes.ask(codes, self.draft.code_answers())
        labels = list(self._label_questions())[:_MOST_QUESTIONS]
        self.labels.ask(labels, {one.text: self.draft.answer_to(one.text) for one in labels})
        self.rows.setRowVisible(self.codes, bool(codes))
        self.rows.setRowVisible(self.labels, bool(labels))

    def _label_questions(self) -> Iterator[Question]:
        """First those that hold an index back. The ones that are understood are listed on request."""
        draft, answers = self.draft, partial(label_answers, self.context)
        for text, one in draft.unexplained.items():
            yield Question(text, usual_length(one), answers("Not understood"))
        others = (one for one in draft.labels if one.code is None and one.text not in draft.unexplained)
        for other in sorted(others, key=lambda one: meaning_of(one.text, one.among_stages) is not None):
            meaning = meaning_of(other.text, other.among_stages)
            if self.describing.isChecked() or draft.answer_to(other.text) or (other.among_stages and not meaning):
                yield Question(
                    other.text, str(other.row_count), answers(f"As found: {meaning}" if meaning else "As found")
                )


def _in_a_row(*widgets: QWidget | None, stretched: QWidget | None = None) -> QWidget:
    """None stands for the spare room."""
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget, int(widget is stretched))
    return row
