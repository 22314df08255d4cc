"""The side panel: the suggestion, progress, live indices, events and details."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QProgressBar, QTabWidget, QVBoxLayout, QWidget

from sleepviewer.gui.analysis import BackgroundAnalysis
from sleepviewer.gui.following import follow
from sleepviewer.gui.plain import label
from sleepviewer.gui.side.details import epoch_details
from sleepviewer.gui.side.event_card import EventCard
from sleepviewer.gui.side.intervals import IndexIntervals
from sleepviewer.gui.side.passes import PassSteps, PassTabs
from sleepviewer.gui.side.progress import event_progress, progress_text
from sleepviewer.gui.side.suggestion import SuggestionBars
from sleepviewer.gui.table import TextTable
from sleepviewer.gui.theme import font, theme_of
from sleepviewer.review.progress import reviewed_counts
from sleepviewer.review.review import Change
from sleepviewer.viewing.state import ViewState

if TYPE_CHECKING:
    from sleepviewer.gui.side.events import EventListView
    from sleepviewer.indices.figure import Figure, Figures

_WIDTH_PX = 252
# Lists and counts follow the keys by a moment, so that a page never waits for them.
_REFRESH_DELAY_MS = 60


class SidePanel(QWidget):
    figure_chosen = Signal(object)

    def __init__(self, state: ViewState, analysis: BackgroundAnalysis) -> None:
        super().__init__()
        self._state, self._analysis = state, analysis
        self.setFixedWidth(_WIDTH_PX)
        self.passes, self.steps, self.intervals = PassTabs(state), PassSteps(), IndexIntervals()
        self.bars, self.card = SuggestionBars(state), EventCard(state)
        self._keys_of: Callable[[str], str] = str
        self.progress = label(wrap=True)
        self.progress.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.progress.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 2)
        self.advice = label(wrap=True)
        self.advice.hide()
        self._done = QProgressBar(textVisible=False)
        self._done.setMaximumHeight(6)
        self.indices: TextTable[Figure] = TextTable(
            {
                "Index": lambda figure: figure.label,
                "Value": lambda figure: figure.text + ("*" if figure.provisional else " "),
            },
            stretch=0,
            titles=False,
            right_aligned=[1],
        )
        self.severity, self.footnote = label(wrap=True, bold=True), label(wrap=True)
        self.events_tab = QWidget()
        self._events_layout = QVBoxLayout(self.events_tab)
        self._events_layout.setContentsMargins(0, 0, 0, 0)
        self.details = TextTable[tuple[str, str]](
            {"What": lambda row: row[0], "Value": lambda row: row[1]}, stretch=0, titles=False, right_aligned=[1]
        )
        self.tabs = QTabWidget()
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.addTab(_page(self.severity, self.indices, self.footnote), "Indices")
        self.tabs.addTab(self.events_tab, "Events")
        self._epoch_tab = self.tabs.addTab(_page(self.details), "Epoch")

        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 6, 8, 2)
        layout.setSpacing(5)
        self._blind = label("Blind: nothing is suggested", bold=True)
        for widget in (self.passes, self._blind, self.bars, self.card, self._done, self.progress, self.advice):
            layout.addWidget(widget)
        layout.addWidget(self.steps)
        layout.addWidget(self.intervals)
        layout.addWidget(self.tabs, 1)
        self.severity.hide()
        self._arrange()

        self._refreshing = QTimer(self, singleShot=True, interval=_REFRESH_DELAY_MS)
        self._refreshing.timeout.connect(self._refresh)
        self._is_stale = True
        follow(self, state.review_changed, self._review_changed)
        for notifier in (state.position.moved, state.selection.changed):
            follow(self, notifier, self._refresh_soon)
        follow(self, state.display.changed, self._renew_soon)  # the advice takes its colour from the theme
        follow(self, state.event_queue.changed, self._pass_changed)
        self.tabs.currentChanged.connect(self._refresh)
        analysis.figures_changed.connect(self._show_figures)
        self.indices.chosen.connect(self.figure_chosen)
        self._refresh_soon()

    @cached_property
    def events(self) -> "EventListView":
        """The list is built when it is first wanted, so that the first page does not wait for it."""
        from sleepviewer.gui.side.events import EventListView

        view = EventListView(self._state)
        self._events_layout.addWidget(view)
        view.show()
        return view

    def show_keys(self, keys_of: Callable[[str], str]) -> None:
        """Name the keys as the scorer has set them."""
        self._keys_of = keys_of
        self.passes.show_keys(keys_of)
        self.steps.show_keys(keys_of)
        self._invite()

    def _arrange(self) -> None:
        """A home test has no stages to suggest or to review."""
        review, is_events = self._state.review, self._state.event_queue.is_in_use
        has_work = is_events or review.study.type.is_staged
        for widget in (self._done, self.progress):
            widget.setHidden(not has_work)
        self.tabs.setTabVisible(self._epoch_tab, review.study.type.is_staged)
        self._blind.setHidden(not review.blind)
        self.steps.setHidden(review.blind or bool(review.read_only) or not has_work)
        self.card.setHidden(not is_events)
        self.bars.setHidden(review.blind or is_events or not has_work)

    def _pass_changed(self) -> None:
        self._arrange()
        self._renew_soon()

    def _renew_soon(self) -> None:
        self._is_stale = True
        self._refresh_soon()

    def _invite(self) -> None:
        keys, queue = self._keys_of, self._state.event_queue
        if queue.spot_check:
            self.card.invitation = (
                "Spot check {} of {}\n".format(*queue.spot_check_place)
                + "Reject what is wrong in the marked stretch and add what is missing. "
                + f"Then {keys('accept')} confirms it. {keys('next_doubtful')} skips it."
            )
        elif self._state.review.read_only:
            self.card.invitation = "No event is selected."
        elif self._state.review.blind:
            self.card.invitation = "Drag on a trace to score an event."
        else:
            self.card.invitation = f"No event is selected.\n{keys('next_doubtful')} goes to the one most worth a look."
        self.card.update()

    def _review_changed(self, change: Change) -> None:
        if change & (Change.ENTRIES | Change.ACCESS):
            self._arrange()
        self._renew_soon()

    def _refresh_soon(self) -> None:
        self.bars.update()
        self._invite()
        if not self._refreshing.isActive():
            self._refreshing.start()

    def _refresh(self) -> None:
        if self._is_stale:
            self._is_stale = False
            self._show_progress()
        if self.events_tab.isVisible():
            self.events.refresh()
        if self.details.isVisible():
            self.details.set_rows(list(epoch_details(self._state)))

    def _show_progress(self) -> None:
        review = self._state.review
        if self._state.event_queue.is_in_use:
            progress = event_progress(review, self._state.display.current_pass)
            done, total, text = progress.decided, progress.decided + progress.doubtful, progress.text
        else:
            (done, total), text = reviewed_counts(review.document()), progress_text(review)
        self._done.setMaximum(max(total, 1))
        self._done.setValue(done)
        self.progress.setText(text)
        self._show_advice()

    def _show_advice(self) -> None:
        review = self._state.review
        is_due = review.suggestions.adapted and not self._state.event_queue.is_in_use and not review.read_only
        self.advice.setVisible(bool(is_due))
        if is_due:
            from sleepviewer.review.assurance import stopping_advice

            advice = stopping_advice(review)
            palette, theme = self.palette(), theme_of(self._state.display)
            palette.setColor(QPalette.ColorRole.WindowText, theme.hue("green") if advice.can_stop else theme.muted)
            self.advice.setPalette(palette)
            self.advice.setFont(font(12, bold=advice.can_stop))
            self.advice.setText(advice.text)

    def _show_figures(self) -> None:
        figures = self._analysis.figures
        if not figures:
            return
        is_night = figures.study.type.is_staged and not figures.study.type.has_naps
        stages = [figures[f"{stage}_pct"] for stage in ("n1", "n2", "n3", "r")] if is_night else []
        self.indices.set_rows([*figures.main, *stages])
        self.intervals.show_figures(figures, self._analysis.intervals)
        classes, notes = _severity_lines(figures)
        self.severity.setText("\n".join(classes))
        self.severity.setVisible(bool(classes))
        if not figures.study.type.is_staged:
            from sleepviewer.indices.home import adequacy_sentence

            notes.insert(0, f"{adequacy_sentence(figures)}.")
        if figures.incomplete:
            notes.insert(0, "Incomplete: not every epoch between the lights is scored.")
        if figures.provisional:
            notes.append("* Includes suggestions that nobody has checked.")
        estimate = self._analysis.estimate
        if estimate:
            notes.append(f"Estimate from {estimate.sensors} alone: {estimate.text}.")
        self.footnote.setText("\n".join(notes))


def _severity_lines(figures: "Figures") -> tuple[list[str], list[str]]:
    """Return the severity class of each period that has one, and why the others' is withheld."""
    classes, reasons = [], []
    for period in () if figures.study.type.has_naps else figures.breathing_periods:
        index = period.figures[figures.study.classified_key]
        if period.severity:
            classes.append(f"{index.label}: {period.severity}{'*' if index.provisional else ''}")
        elif period.why_no_severity:
            classes.append(f"{index.label}: no severity class")
            reasons.append(f"No class, since {period.why_no_severity}.")
    return classes, list(dict.fromkeys(reasons))


def _page(*widgets: QWidget) -> QWidget:
    page = QWidget()
    layout = QVBoxLayout(page)
    layout.setContentsMargins(4, 4, 4, 4)
    for widget in widgets:
        layout.addWidget(widget)
    return page
