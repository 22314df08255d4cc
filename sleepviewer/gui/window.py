"""The main window: it holds a review, a worklist or the welcome page, and changes between them."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from sleepviewer.core import Pass, Recording, ReviewError, SleepviewerError
from sleepviewer.core.errors import describe
from sleepviewer.core.lab_folder import LabFolderError
from sleepviewer.formats.recordings import ScoringNotRecording, open_recording
from sleepviewer.gui.actions import scorers
from sleepviewer.gui.actions.study import fill_study_menu
from sleepviewer.gui.blind import blind_name
from sleepviewer.gui.errorlog import log_error, log_path
from sleepviewer.gui.following import follow
from sleepviewer.gui.menus import Menus
from sleepviewer.gui.messages import review_banners
from sleepviewer.gui.overview.view import Overview
from sleepviewer.gui.plain import ask, label
from sleepviewer.gui.scoring_view import ScoringView
from sleepviewer.gui.services import ReviewServices
from sleepviewer.gui.status import Identity, JobProgress
from sleepviewer.gui.theme import THEMES, Theme
from sleepviewer.gui.threads import BackgroundJobs
from sleepviewer.gui.traces.panes import Panes
from sleepviewer.review.review import Change, Review
from sleepviewer.review.saved import other_signer
from sleepviewer.review.settings import Settings, load_settings, save_settings
from sleepviewer.viewing.notifier import Notifier
from sleepviewer.viewing.state import ViewState

if TYPE_CHECKING:
    from sleepviewer.indices.figure import Figure

_RECENT_FILES = 10
_RESUMABLE_JOBS = ("upcoming", "demo")
_MESSAGE_MS = 6000
_HINTS = {
    "accept": "accept",
    "stage_U": "unscorable",
    "next_doubtful": "next doubtful",
    "undo": "undo",
    "shortcuts": "all keys",
}
_TYPE_HINTS = ("obstructive_apnea", "central_apnea", "mixed_apnea", "hypopnea")
_EVENT_HINTS = {
    "accept": "accept",
    "delete_event": "reject",
    "next_doubtful": "next doubtful",
    "next_undecided": "back",
    "accept_page": "accept page",
    "spot_check": "spot check",
    "accept_rest": "accept the rest",
    "undo": "undo",
}


class Window(QMainWindow):
    """The `Context` of all commands and dialogs."""

    def __init__(self) -> None:
        super().__init__()
        self.review_closing = Notifier[()]()
        self.settings: Settings = load_settings()
        self.scorer = self.settings.scorer_name
        self.jobs = BackgroundJobs(self)  # those that outlive a review
        self.folder: Path | None = None  # of the last worklist
        self._scoring_view: ScoringView | None = None
        self._may_lose_work = False
        self._keeps_reading = False  # a physician goes from one signed study to the next
        self._opener: Callable[[], Review]  # of the review that was shown last
        self.menus = Menus(self)
        self.identity, self.progress, self.message = Identity(), JobProgress(), label()
        self.identity.scorer.clicked.connect(lambda: self.attempt(scorers.choose, self))
        self.identity.patient_clicked.connect(self.action("details").trigger)
        self.identity.study_menu.aboutToShow.connect(self._fill_study_menu)
        # In a native menu bar there would be no room for the patient and the scorer.
        self.menuBar().setNativeMenuBar(False)
        self.message.setMinimumWidth(1)
        self.message.setIndent(6)
        self.statusBar().addWidget(self.message, 1)
        self.statusBar().addPermanentWidget(self.progress)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setFixedHeight(self.fontMetrics().height() + 10)
        self._silence = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._silence.timeout.connect(self._show_hints)
        self.jobs.changed.connect(self._show_banners)
        self.setAcceptDrops(True)
        self.resize(1366, 768)
        QApplication.setPalette(self.theme.palette())
        self._refresh()

    @property
    def widget(self) -> QMainWindow:
        return self

    @property
    def theme(self) -> Theme:
        return THEMES[self.settings.theme]

    @property
    def has_review(self) -> bool:
        return self._scoring_view is not None

    @property
    def scoring_view(self) -> ScoringView:
        if not self._scoring_view:
            raise ReviewError("Open a recording first")
        return self._scoring_view

    @property
    def state(self) -> ViewState:
        return self.scoring_view.state

    @property
    def review(self) -> Review:
        return self.scoring_view.state.review

    @property
    def services(self) -> ReviewServices:
        return self.scoring_view.services

    @property
    def panes(self) -> Panes:
        return self.scoring_view.panes

    @property
    def overview(self) -> Overview:
        return self.scoring_view.overview

    @property
    def patient_caption(self) -> str:
        return self.identity.caption

    @property
    def is_reading(self) -> bool:
        return bool(self._scoring_view and self._scoring_view.reading)

    def toggle_reading(self) -> None:
        from sleepviewer.gui.reading.panel import ReadingPanel

        view = self.scoring_view
        if view.reading and not view.reading.saver.flush():
            raise ReviewError(view.reading.saver.error)
        if not (view.reading or self.review.signed):
            raise ReviewError("This scoring is not signed yet, so it is not ready to be read")
        view.set_reading(None if view.reading else ReadingPanel(self))
        self._keeps_reading = self.is_reading and self.review.as_guest
        self._refresh()

    def action(self, name: str) -> QAction:
        return self.menus.actions[name]

    def keys_of(self, name: str) -> str:
        return self.menus.keys_of(name)

    def take_back_focus(self) -> None:
        self.scoring_view.setFocus()

    def open_path(self, path: Path, *, blind: bool = False) -> None:
        """Open a recording, or a folder as a worklist."""
        if path.is_dir() and path.suffix.lower() not in (".mff", ".ds"):
            self.show_worklist(path)
            return
        try:
            recording = open_recording(path.absolute())
        except ScoringNotRecording as error:
            scored = error.recording
            if not scored:
                raise
            answers = {f"Open {scored.name}": partial(self.attempt, self.open_path, scored)}
            ask(self, "This is a scoring", f"{path.name} is a scoring without signals.", answers)
            return
        signer = None if blind else other_signer(recording, self.scorer)
        if signer:
            self.open_review(recording, signer, as_guest=True)
        else:
            self.open_review(recording, blind_name(recording, self.scorer) if blind else self.scorer, blind=blind)

    def open_review(self, recording: Recording, scorer: str, *, blind: bool = False, as_guest: bool = False) -> None:
        self.show_review(partial(Review, recording, scorer, blind=blind, in_background=True, as_guest=as_guest))

    def show_review(self, opener: Callable[[], Review]) -> None:
        self.reload_settings()
        if not self._leave_review(partial(self.show_review, opener)):
            return
        try:
            review, self._opener = opener(), opener
            view = ScoringView(ViewState(review, self.settings.theme))
        except Exception:
            self.show_welcome()
            raise
        self._scoring_view = view
        self._connect(view)
        self._show(view)
        if review.is_sample:
            return  # its night is not named to a blind scorer
        if self._keeps_reading and review.as_guest and review.signed and not review.blind:
            self.toggle_reading()
        path = str(review.recording.path)
        others = (each for each in self.settings.recent_files if each != path)
        with suppress(OSError):
            self.change_settings(recent_files=(path, *others)[:_RECENT_FILES])

    def reopen(self) -> None:
        if self.review.is_sample:
            self.show_review(self._opener)
            return
        self.open_review(
            self.state.recording, self.review.scorer, blind=self.review.blind, as_guest=self.review.as_guest
        )

    def show_worklist(self, folder: Path) -> None:
        from sleepviewer.gui.worklist import Worklist

        if self._leave_review(partial(self.show_worklist, folder)):
            self.folder = folder
            self._show(Worklist(self, folder))

    def show_welcome(self) -> None:
        from sleepviewer.gui.welcome import Welcome

        if self._leave_review(self.show_welcome):
            self._show(Welcome(self))

    def set_scorer(self, name: str) -> None:
        """Name the scorer of the reviews that are opened from now on."""
        self.scorer = name
        page = self.centralWidget()
        if self.folder and page and page.objectName() == "worklist":
            self.show_worklist(self.folder)  # what it may show depends on who looks
        self._refresh()

    def change_settings(self, **fields: Any) -> None:
        changed = replace(self.settings, **fields)
        save_settings(changed, self.settings)
        with suppress(LabFolderError):  # only a personal change can have been saved without the lab's folder
            changed = load_settings()
        self._use_settings(changed)

    def reload_settings(self) -> None:
        self._use_settings(load_settings())

    def _use_settings(self, settings: Settings) -> None:
        if settings == self.settings:
            return
        before, self.settings = self.settings, settings
        if self.settings.theme != before.theme:
            QApplication.setPalette(self.theme.palette())
            if self._scoring_view:
                self.state.display.set_theme(self.settings.theme)
        if self._scoring_view:
            self.review.analysis.lab = self.settings.lab
        self._refresh()

    def say(self, text: str) -> None:
        self.message.setText(" ".join(text.splitlines()))
        self._silence.start()

    def attempt(self, action: Callable[..., object], *arguments: object) -> None:
        """Do what the user asked for, and tell them if it fails."""
        try:
            action(*arguments)
        except Exception as error:
            self.show_error(error, partial(action, *arguments))

    def show_error(self, error: BaseException, again: Callable[[], object] | None = None) -> None:
        text = describe(error)
        text = text[:1].upper() + text[1:] if text[1:2].islower() and "." not in text.split()[0] else text
        if isinstance(error, ReviewError) and self._scoring_view and text == self.review.read_only:
            self.say(text)
        elif isinstance(error, LabFolderError):
            from sleepviewer.gui.lab_folder import offer_ways_out

            offer_ways_out(self, error, partial(self.attempt, self._try_again, again))
        elif isinstance(error, SleepviewerError | OSError):
            ask(self, "Sleepviewer", text)
        else:
            log_error(error)
            saved = "Your review is saved. " if self._scoring_view and self.services.autosave.flush() else ""
            text = f"Something unexpected went wrong. {saved}A note without patient details is in {log_path()}."
            if not any(
                box.windowTitle() == "Unexpected error" and box.isVisible() for box in self.findChildren(QWidget)
            ):
                ask(self, "Unexpected error", text, details="".join(traceback.format_exception(error)))

    def closeEvent(self, event: QCloseEvent) -> None:
        def stop_and_close() -> None:
            self.jobs.close()
            self.close()

        running = [job.title for name, job in self.jobs.shown.items() if name not in _RESUMABLE_JOBS]
        if running:
            ask(
                self,
                "Still at work",
                f"{running[0]} has not finished.",
                {"Stop it and quit": stop_and_close},
                leave="Wait",
            )
        elif self._leave_review(self.close):
            self.jobs.close()
            return
        event.ignore()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        self.attempt(self.open_path, path)

    def _try_again(self, action: Callable[[], object] | None) -> None:
        self.reload_settings()
        if action:
            action()

    def _leave_review(self, then: Callable[[], object]) -> bool:
        """Close the open review. Where its work is not on disk, ask first, and go on with `then` if the user agrees."""
        if not self._scoring_view:
            return True
        may_lose_work, self._may_lose_work = self._may_lose_work, False
        reading = self._scoring_view.reading
        unsaved = "" if self.services.autosave.flush() else self.services.autosave.error
        if reading and not reading.saver.flush():
            unsaved = reading.saver.error
        if unsaved and not may_lose_work:

            def leave() -> None:
                self._may_lose_work = True
                self.attempt(then)

            text = f"{unsaved}.\n\nIf you leave now, the latest changes are lost."
            ask(self, "The review is not saved", text, {"Leave and lose them": leave})
            return False
        self.review_closing.notify()
        view, self._scoring_view = self._scoring_view, None
        self.progress.watch(self.jobs)
        view.stop()
        view.hide()
        return True

    def _connect(self, view: ScoringView) -> None:
        state, services = view.state, view.services
        follow(view, state.said, self.say)
        follow(view, state.review_changed, self._review_changed)
        follow(view, state.display.changed, self._show_banners)
        # A pane finds out while it paints, which is no time to change the layout.
        follow(view, state.display.readability_changed, lambda: QTimer.singleShot(0, self, self._show_banners))
        services.autosave.changed.connect(self._show_banners)
        services.analysis.changed.connect(self._show_banners)
        view.panes.menu_requested.connect(self._show_trace_menu)
        follow(view, state.event_queue.changed, self._show_hints)
        view.side.steps.command_chosen.connect(lambda name: self.action(name).trigger())
        view.side.figure_chosen.connect(self._explain)

    def _show(self, page: QWidget) -> None:
        self.setCentralWidget(page)
        page.setFocus()
        self.progress.watch(*([self.services.jobs] if self._scoring_view else []), self.jobs)
        self._refresh()

    def _refresh(self) -> None:
        review = self.review if self._scoring_view else None
        name = "" if not review else "Blind review – " if review.blind else f"{review.recording.path.name} – "
        self.setWindowTitle(f"{name}Sleepviewer".replace("[*]", "[*][*]"))
        if review:
            self.state.event_list.set_lab_types(self.settings.own_event_types)
        self._show_identity()
        self.menus.refresh()
        if self._scoring_view:
            self._scoring_view.side.show_keys(self.keys_of)
        self._show_hints()
        self._show_banners()

    def _show_identity(self) -> None:
        self.identity.show_review(self.review if self._scoring_view else None, self.scorer)
        self.menuBar().setCornerWidget(self.identity, Qt.Corner.TopRightCorner)

    def _fill_study_menu(self) -> None:
        self.identity.study_menu.clear()
        fill_study_menu(self, self.identity.study_menu)

    def _review_changed(self, change: Change) -> None:
        if change & Change.ENTRIES:
            self._show_identity()
            self.menus.follow_study()
        reading = self.scoring_view.reading
        if change & Change.ACCESS and reading and not self.review.signed and reading.saver.flush():
            self.scoring_view.set_reading(None)
        if change & Change.ACCESS:
            self._show_hints()
        may_go = change & (Change.DECISIONS | Change.EVENTS | Change.ENTRIES) and self.scoring_view.banners.shown
        may_come = change & (Change.EVENTS | Change.ENTRIES) and self.review.unexplained_events
        if change & Change.ACCESS or may_go or may_come:
            self._show_banners()

    def _show_banners(self) -> None:
        if self._scoring_view:
            self._scoring_view.banners.show_only(review_banners(self), self.theme)

    def _show_hints(self) -> None:
        keys = self.menus.keys_of
        stages = " ".join(keys(f"stage_{stage}") for stage in ("W", "N1", "N2", "N3", "R"))
        hints = [f"{stages}: score", *(f"{keys(name)}: {meaning}" for name, meaning in _HINTS.items())]
        if self._scoring_view and self.state.event_queue.is_in_use:
            hints = [f"{keys(name)}: {meaning}" for name, meaning in _EVENT_HINTS.items()]
            if self.state.display.current_pass is Pass.BREATHING:
                hints.insert(2, f"{' '.join(keys(f'add_{name}') for name in _TYPE_HINTS)}: type")
        if self._scoring_view and self.review.blind:
            hints = [hints[0], "Blind: suggestions, imports and comparisons are off"]
        if self._scoring_view and self.review.read_only:
            hints = ["Read-only", f"{keys('shortcuts')}: {_HINTS['shortcuts']}"]
        if self.is_reading:
            hints = [
                "Click a figure to see its events",
                f"{keys('report')}: the report",
                f"{keys('reading')}: close the reading",
            ]
        self.message.setText("      ".join(hints) if self._scoring_view else "")

    def _show_trace_menu(self, *place: Any) -> None:
        from sleepviewer.gui.trace_menu import show_trace_menu

        self.attempt(show_trace_menu, self, *place)

    def _explain(self, figure: "Figure") -> None:
        from sleepviewer.gui.dialogs.figure import FigureDialog

        if figure.at_s is None:
            FigureDialog(self, figure).show()
        else:
            self.state.position.go_to_time(figure.at_s)
            self.say(f"{figure.label}: {figure.text} at {self.state.recording.start.clock(figure.at_s)}")
