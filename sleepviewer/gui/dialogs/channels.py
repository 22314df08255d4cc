"""Correcting what the channels are."""

from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from sleepviewer.core import Kind, ReviewError
from sleepviewer.core.channels import KIND_NAMES
from sleepviewer.formats.channel_corrections import correct_channels
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import Form, choice
from sleepviewer.gui.plain import label

_UNITS = ("uV", "mV", "V", "%", "bpm", "cmH2O")


class ChannelsDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Correct kinds and units", "Apply", width=600)
        self.add_text(
            "Your answers are remembered for every recording with the same channels. The file is not changed."
        )
        entries = QWidget()
        grid = QGridLayout(entries)
        for column, title in enumerate(("Channel", "Rate", "Kind", "Unit in the file")):
            grid.addWidget(label(title, bold=True), 0, column)
        self.fields = []
        for row, channel in enumerate(context.state.recording.channels, 1):
            kind = choice(KIND_NAMES, channel.kind)
            unit = choice({each: each for each in (channel.unit, *_UNITS)}, channel.unit)
            unit.setEditable(True)
            self.fields.append((kind, unit))
            for column, widget in enumerate((label(channel.label), label(f"{channel.rate_hz:g} Hz"), kind, unit)):
                grid.addWidget(widget, row, column)
        grid.setRowStretch(grid.rowCount(), 1)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setMinimumHeight(380)
        scroller.setWidget(entries)
        self.rows.addRow(scroller)

    def confirm(self) -> None:
        state = self.context.state
        if state.review.signed:
            raise ReviewError("This would change a signed review's report; start an amendment first")
        answers = {at: (Kind(kind.currentData()), unit.currentText()) for at, (kind, unit) in enumerate(self.fields)}
        corrected = correct_channels(state.recording, answers)
        if state.review.is_sample:
            self.context.reopen()
        elif corrected.channels != state.recording.channels:
            self.context.open_review(corrected, state.review.scorer, blind=state.review.blind)
            if self.context.review.prediction:
                self.context.say("The suggestions were made before this correction. Stages > Stage again renews them.")
