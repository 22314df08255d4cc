"""Staging again, from other channels."""

from contextlib import suppress

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from sleepviewer.core import Kind, ModelError, SleepviewerError
from sleepviewer.core.derivations import standard_derivations
from sleepviewer.formats.spelling import counted
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import Form
from sleepviewer.review import edits
from sleepviewer.staging.inputs import LOWEST_RATE_HZ, staging_inputs


class StagingDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Stage again", "Stage")
        recording, prediction = context.review.corrected_recording, context.review.prediction
        lost = prediction.lost if prediction else {}
        used = set(lost)
        with suppress(ModelError):
            inputs = staging_inputs(recording)
            used = used or {each.label for each in (*inputs.eeg, *inputs.eog)}
        if prediction:
            self.add_text(" ".join((f"Staged by {prediction.model} from {', '.join(lost)}.", *prediction.notices)))
        self.lists = {Kind.EEG: QListWidget(), Kind.EOG: QListWidget()}
        self.lists[Kind.EOG].setMaximumHeight(90)
        for derivation in standard_derivations(recording.channels):
            if derivation.kind in self.lists and derivation.rate_hz >= LOWEST_RATE_HZ:
                lost_count = int(lost[derivation.label].sum()) if derivation.label in lost else 0
                item = QListWidgetItem(
                    f"{derivation.label}   (left out of {counted(lost_count, 'epoch')})"
                    if lost_count
                    else derivation.label
                )
                item.setData(Qt.ItemDataRole.UserRole, derivation.label)
                item.setCheckState(Qt.CheckState.Checked if derivation.label in used else Qt.CheckState.Unchecked)
                self.lists[derivation.kind].addItem(item)
        for kind, channels in self.lists.items():
            self.rows.addRow(kind.upper(), channels)
        self.add_text(
            "Your decisions stay as they are. For a channel that is missing here, use View > Correct kinds and units."
        )

    def confirm(self) -> None:
        review = self.context.review
        review.require_writable()
        eeg, eog = (_ticked(channels) for channels in self.lists.values())
        if not eeg:
            raise SleepviewerError("Choose at least one EEG channel")
        imported = review.manual.entries.imported
        if imported and any(imported.stages):
            review.apply(edits.drop_imported_stages(review, imported))
        self.context.services.analysis.stage(eeg, eog, anew=True)


def _ticked(channels: QListWidget) -> list[str]:
    items = map(channels.item, range(channels.count()))
    return [item.data(Qt.ItemDataRole.UserRole) for item in items if item.checkState() == Qt.CheckState.Checked]
