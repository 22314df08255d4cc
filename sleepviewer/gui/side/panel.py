"""The side panel: the suggestion, progress, live indices, events and details."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QTabWidget, QVBoxLayout, QWidget

from sleepviewer.core import Pass
from sleepviewer.gui.analysis import Analysis
from sleepviewer.gui.night import Night
from sleepviewer.gui.plain import label
from sleepviewer.gui.side.details import epoch_details
from sleepviewer.gui.side.events import EventList
from sleepviewer.gui.side.progress import progress_text
from sleepviewer.gui.side.suggestion import SuggestionBars
from sleepviewer.gui.table import Table
from sleepviewer.review.worklist import reviewed_counts

if TYPE_CHECKING:
    from sleepviewer.indices.figure import Figure

_WIDTH_PX = 252
# Lists and counts follow the keys by a moment, so that a page never waits for them.
_REFRESH_DELAY_MS = 60


class SidePanel(QWidget):
    figure_chosen = Signal(object)

    def __init__(self, night: Night, analysis: Analysis) -> None:
        super().__init__()
        self._night, self._analysis = night, analysis
        self.setFixedWidth(_WIDTH_PX)
        self.bars = SuggestionBars(night)
        self.progress = label(wrap=True)
        self.progress.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.progress.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 2)
        self._done = QProgressBar(textVisible=False)
        self._done.setMaximumHeight(6)
        self.indices: Table[Figure] = Table(
            {"Index": lambda figure: figure.label, "Value": lambda figure: figure.text + " *"[figure.provisional]},
            stretch=0,
            titles=False,
            right_aligned=[1],
        )
        self._footnote = label(wrap=True)
        self.events = EventList(night)
        self.details = Table[tuple[str, str]](
            {"What": lambda row: row[0], "Value": lambda row: row[1]}, stretch=0, titles=False, right_aligned=[1]
        )
        self.tabs = QTabWidget()
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.addTab(_page(self.indices, self._footnote), "Indices")
        self.tabs.addTab(self.events, "Events")
        self.tabs.addTab(_page(self.details), "Epoch")

        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 6, 8, 2)
        layout.setSpacing(5)
        layout.addWidget(
            label("Blind scoring: nothing is suggested" if night.review.blind else "Suggestion", bold=True)
        )
        for widget in (self.bars, self._done, self.progress, self.tabs):
            layout.addWidget(widget)
        self.bars.setHidden(night.review.blind)

        self._refreshing = QTimer(self, singleShot=True, interval=_REFRESH_DELAY_MS)
        self._refreshing.timeout.connect(self._refresh)
        self._is_stale = True
        night.changed.connect(self._review_changed)
        for signal in (night.moved, night.selection_changed, night.display_changed, self.tabs.currentChanged):
            signal.connect(self._refresh_soon)
        analysis.figures_changed.connect(self._show_figures)
        self.indices.chosen.connect(self.figure_chosen)
        self._refresh_soon()

    def _review_changed(self) -> None:
        self._is_stale = True
        self._refresh_soon()

    def _refresh_soon(self) -> None:
        self.bars.update()
        if not self._refreshing.isActive():
            self._refreshing.start()

    def _refresh(self) -> None:
        if self._is_stale:
            self._is_stale = False
            done, total = reviewed_counts(self._night.review.document())
            self._done.setMaximum(max(total, 1))
            self._done.setValue(done)
            self.progress.setText(progress_text(self._night.review))
        if self.events.isVisible():
            self.events.refresh()
        if self.details.isVisible():
            self.details.set_rows(list(epoch_details(self._night)))

    def _show_figures(self) -> None:
        if not (figures := self._analysis.figures):
            return
        stages = [figures[f"{stage}_pct"] for stage in ("n1", "n2", "n3", "r")] if figures.index_name == "AHI" else []
        self.indices.set_rows([*figures.main, *stages])
        notes = ["Incomplete: not every epoch is scored."] if figures.incomplete else []
        if figures.provisional:
            notes.append("* Includes suggestions that nobody has checked.")
        detections = self._night.review.detections
        minutes = detections.minutes if detections and Pass.BREATHING not in detections.passes else None
        if minutes and minutes.estimated_index is not None:
            severity = minutes.estimated_severity
            notes.append(
                f"Estimate from {' and '.join(minutes.sensors)} alone: "
                f"about {minutes.estimated_index:.0f} events an hour{f' ({severity})' if severity else ''}."
            )
        self._footnote.setText("\n".join(notes))


def _page(*widgets: QWidget) -> QWidget:
    page = QWidget()
    layout = QVBoxLayout(page)
    layout.setContentsMargins(4, 4, 4, 4)
    for widget in widgets:
        layout.addWidget(widget)
    return page
