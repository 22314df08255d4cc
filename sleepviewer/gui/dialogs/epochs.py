"""Going to an epoch, and accepting many."""

import re
from contextlib import suppress

from PySide6.QtWidgets import QLineEdit

from sleepviewer.core import Recording, SleepviewerError
from sleepviewer.core.recording import DAY_S
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import Form, number
from sleepviewer.gui.plain import label
from sleepviewer.review import edits
from sleepviewer.review.manual import Edit


def elapsed_at(clock: str, recording: Recording) -> float:
    """Return the first time in the recording at which the clock shows HH:MM or HH:MM:SS."""
    parts = re.fullmatch(r"([01]?\d|2[0-3])[:.]([0-5]\d)(?:[:.]([0-5]\d))?", clock.strip())
    if not parts:
        raise SleepviewerError(f"{clock!r} is neither an epoch's number nor a time such as 02:15")
    hours, minutes, seconds = (int(part or 0) for part in parts.groups())
    elapsed_s = (hours * 3600 + minutes * 60 + seconds - int(recording.start.time_of_day_s)) % DAY_S
    if elapsed_s > recording.duration_s:
        raise SleepviewerError(
            f"The recording runs from {recording.start.clock(0)} to {recording.start.clock(recording.duration_s)}"
        )
    return elapsed_s


class GoToDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Go to", "Go", width=340)
        self.place = QLineEdit(placeholderText=f"1 to {context.state.recording.epoch_count}, or a time such as 02:15")
        self.rows.addRow("Epoch or time", self.place)
        self.place.textChanged.connect(self._expect)

    def confirm(self) -> None:
        self.context.state.position.go_to_time(self._time_s())

    def _expect(self) -> None:
        with suppress(SleepviewerError):
            self.context.panes.expect(self._time_s())

    def _time_s(self) -> float:
        state, text = self.context.state, self.place.text().strip()
        if not re.fullmatch(r"\d{1,9}", text):
            return elapsed_at(text, state.recording)
        if not 1 <= int(text) <= state.recording.epoch_count:
            raise SleepviewerError(f"The epochs run from 1 to {state.recording.epoch_count}")
        return state.position.centre_of_epoch(int(text) - 1)


class AcceptRangeDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Accept a range", "Accept")
        state, counted = context.state, context.review.study.lights.span(context.review.recording.epoch_count)
        ends = (
            (counted.start, counted.stop - 1)
            if state.selection.range_start is None
            else sorted((state.selection.range_start, state.position.epoch))
        )
        self.first, self.last = (number(epoch + 1, 1, max(state.recording.epoch_count, 1)) for epoch in ends)
        self._outcome = label(wrap=True)
        self.rows.addRow("From epoch", self.first)
        self.rows.addRow("To epoch", self.last)
        self.rows.addRow(self._outcome)
        for box in (self.first, self.last):
            box.valueChanged.connect(self._describe)
        self._describe()

    def confirm(self) -> None:
        edit = self._edit()
        if len(edit.decisions) != self._count:
            self._describe()
            raise SleepviewerError(
                "More of the night has been staged meanwhile. Look at the new count, and accept again"
            )
        self.context.state.selection.start_range(None)
        self.context.review.apply(edit)

    def _edit(self) -> Edit:
        review = self.context.review
        return edits.accept_range(
            review, range(review.recording.epoch_count)[int(self.first.value()) - 1 : int(self.last.value())]
        )

    def _describe(self) -> None:
        self._count = len(self._edit().decisions)
        self._outcome.setText(
            f"This accepts {self._count} suggestions and changes no decision. "
            "Exports and the report say that they were accepted as a range, not one by one."
        )
        self.go.setEnabled(self._count > 0)
