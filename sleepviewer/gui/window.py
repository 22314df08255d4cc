"""The main window: it holds a night, a worklist or the welcome page, and changes between them."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from sleepviewer.core import Recording, ReviewError, SleepviewerError
from sleepviewer.core.errors import describe
from sleepviewer.formats.recordings import ScoringNotRecording, open_recording
from sleepviewer.gui.actions import scorers
from sleepviewer.gui.desk import Desk
from sleepviewer.gui.errorlog import log_error, log_path
from sleepviewer.gui.menus import Menus
from sleepviewer.gui.messages import night_banners
from sleepviewer.gui.night import Night
from sleepviewer.gui.plain import ask, label
from sleepviewer.gui.status import Identity, JobProgress
from sleepviewer.gui.theme import THEMES, Theme
from sleepviewer.gui.threads import Jobs
from sleepviewer.review.review import Change, Review
from sleepviewer.review.settings import Settings, load_settings, save_settings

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


class Window(QMainWindow):
    left_night = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.settings: Settings = load_settings()
        self.scorer = self.settings.scorer_name
        self.jobs = Jobs(self)  # those that outlive a night
        self.folder: Path | None = None  # of the last worklist
        self._desk: Desk | None = None
        self._may_lose_work = False
        self.menus = Menus(self)
        self.identity, self.progress, self.message = Identity(), JobProgress(), label()
        self.identity.scorer.clicked.connect(lambda: self.attempt(scorers.choose, self))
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
        self.setAcceptDrops(True)
        self.resize(1366, 768)
        QApplication.setPalette(self.theme.palette())
        self._refresh()

    @property
    def theme(self) -> Theme:
        return THEMES[self.settings.theme]

    @property
    def has_night(self) -> bool:
        return self._desk is not None

    @property
    def desk(self) -> Desk:
        if not self._desk:
            raise ReviewError("Open a recording first")
        return self._desk

    @property
    def night(self) -> Night:
        return self.desk.night

    def open_path(self, path: Path, *, blind: bool = False) -> None:
        """Open a recording, or a folder as a worklist."""
        if path.is_dir() and path.suffix.lower() not in (".mff", ".ds"):
            self.show_worklist(path)
            return
        try:
            recording = open_recording(path.absolute())
        except ScoringNotRecording as error:
            if not (scored := error.recording):
                raise
            answers = {f"Open {scored.name}": partial(self.attempt, self.open_path, scored)}
            ask(self, "This is a scoring", f"{path.name} is a scoring without signals.", answers)
            return
        self.open_night(recording, scorers.blind_name(recording, self.scorer) if blind else self.scorer, blind=blind)

    def open_night(self, recording: Recording, scorer: str, *, blind: bool = False) -> None:
        if not self._leave_night(partial(self.open_night, recording, scorer, blind=blind)):
            return
        try:
            desk = Desk(Review(recording, scorer, blind=blind, in_background=True), self.theme)
        except Exception:
            self.show_welcome()
            raise
        self._desk = desk
        desk.night.said.connect(self.say)
        desk.night.changed.connect(self._review_changed)
        for signal in (desk.night.autosave.changed, desk.analysis.changed, desk.night.display_changed):
            signal.connect(self._show_banners)
        desk.night.readability_changed.connect(self._show_banners, Qt.ConnectionType.QueuedConnection)
        desk.panes.menu_requested.connect(self._show_trace_menu)
        desk.side.figure_chosen.connect(self._explain)
        self._show(desk)
        others = (each for each in self.settings.recent_files if each != str(recording.path))
        with suppress(OSError):
            self.change_settings(recent_files=(str(recording.path), *others)[:_RECENT_FILES])

    def reopen(self) -> None:
        self.open_night(self.night.recording, self.night.review.scorer, blind=self.night.review.blind)

    def show_worklist(self, folder: Path) -> None:
        from sleepviewer.gui.worklist import Worklist

        if self._leave_night(partial(self.show_worklist, folder)):
            self.folder = folder
            self._show(Worklist(self, folder))

    def show_welcome(self) -> None:
        from sleepviewer.gui.welcome import Welcome

        if self._leave_night(self.show_welcome):
            self._show(Welcome(self))

    def set_scorer(self, name: str) -> None:
        """Name the scorer of the nights that are opened from now on."""
        self.scorer = name
        self._refresh()

    def change_settings(self, **fields: Any) -> None:
        # Another window may have changed others since.
        before, self.settings = self.settings, replace(load_settings(), **fields)
        if self.settings.theme != before.theme:
            QApplication.setPalette(self.theme.palette())
            if self._desk:
                self.night.theme = self.theme
                self.night.display_changed.emit()
        self._refresh()
        save_settings(self.settings)

    def say(self, text: str) -> None:
        self.message.setText(" ".join(text.splitlines()))
        self._silence.start()

    def attempt(self, action: Callable[..., object], *arguments: object) -> None:
        """Do what the user asked for, and tell them if it fails."""
        try:
            action(*arguments)
        except Exception as error:
            self.show_error(error)

    def show_error(self, error: BaseException) -> None:
        text = describe(error)
        text = text[:1].upper() + text[1:] if text[1:2].islower() and "." not in text.split()[0] else text
        if isinstance(error, ReviewError) and self._desk and text == self.night.review.read_only:
            self.say(text)
        elif isinstance(error, SleepviewerError | OSError):
            ask(self, "Sleepviewer", text)
        else:
            log_error(error)
            saved = "Your review is saved. " if self._desk and self.night.autosave.flush() else ""
            text = f"Something unexpected went wrong. {saved}A note without patient details is in {log_path()}."
            if not any(
                box.windowTitle() == "Unexpected error" and box.isVisible() for box in self.findChildren(QWidget)
            ):
                ask(self, "Unexpected error", text, details="".join(traceback.format_exception(error)))

    def closeEvent(self, event: QCloseEvent) -> None:
        def stop_and_close() -> None:
            self.jobs.close()
            self.close()

        if running := [job.title for name, job in self.jobs.shown.items() if name not in _RESUMABLE_JOBS]:
            ask(
                self,
                "Still at work",
                f"{running[0]} has not finished.",
                {"Stop it and quit": stop_and_close},
                leave="Wait",
            )
        elif self._leave_night(self.close):
            self.jobs.close()
            return
        event.ignore()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        self.attempt(self.open_path, path)

    def _leave_night(self, then: Callable[[], object]) -> bool:
        """Close the open night. Where its work is not on disk, ask first, and go on with `then` if the user agrees."""
        if not self._desk:
            return True
        may_lose_work, self._may_lose_work = self._may_lose_work, False
        if not self.night.autosave.flush() and not may_lose_work:

            def leave() -> None:
                self._may_lose_work = True
                self.attempt(then)

            text = f"{self.night.autosave.error}.\n\nIf you leave now, the latest changes are lost."
            ask(self, "The review is not saved", text, {"Leave and lose them": leave})
            return False
        self.left_night.emit()
        desk, self._desk = self._desk, None
        self.progress.watch(self.jobs)
        desk.stop()
        desk.hide()
        return True

    def _show(self, page: QWidget) -> None:
        self.setCentralWidget(page)
        page.setFocus()
        self.progress.watch(*([self.night.jobs] if self._desk else []), self.jobs)
        self._refresh()

    def _refresh(self) -> None:
        review = self._desk.night.review if self._desk else None
        name = "" if not review else "Blind review – " if review.blind else f"{review.recording.path.name} – "
        self.setWindowTitle(f"{name}Sleepviewer".replace("[*]", "[*][*]"))
        self.identity.show_review(review, self.scorer)
        self.menuBar().setCornerWidget(self.identity, Qt.Corner.TopRightCorner)
        self.menus.refresh()
        self._show_hints()
        self._show_banners()

    def _review_changed(self, change: Change) -> None:
        if change & Change.ACCESS or (change & Change.DECISIONS and self.desk.banners.shown):
            self._show_banners()

    def _show_banners(self) -> None:
        if self._desk:
            self._desk.banners.show_only(night_banners(self), self.theme)

    def _show_hints(self) -> None:
        keys = self.menus.keys_of
        stages = " ".join(keys(f"stage_{stage}") for stage in ("W", "N1", "N2", "N3", "R"))
        hints = [f"{stages}: score", *(f"{keys(name)}: {meaning}" for name, meaning in _HINTS.items())]
        if self._desk and self.night.review.blind:
            hints = [hints[0], "Blind: suggestions, imports and comparisons are off"]
        self.message.setText("      ".join(hints) if self._desk else "")

    def _show_trace_menu(self, *place: Any) -> None:
        from sleepviewer.gui.trace_menu import show_trace_menu

        self.attempt(show_trace_menu, self, *place)

    def _explain(self, figure: "Figure") -> None:
        from sleepviewer.gui.dialogs.figure import FigureDialog

        FigureDialog(self, figure).show()
