"""What commands, dialogs and banners may ask of the main window."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow

from sleepviewer.core import Recording
from sleepviewer.gui.overview.view import Overview
from sleepviewer.gui.services import ReviewServices
from sleepviewer.gui.theme import Theme
from sleepviewer.gui.threads import BackgroundJobs
from sleepviewer.gui.traces.panes import Panes
from sleepviewer.review.review import Review
from sleepviewer.review.settings import Settings
from sleepviewer.viewing.notifier import Notifier
from sleepviewer.viewing.state import ViewState


class Context(Protocol):
    """The window provides this, and nothing below it imports the window.

    Without an open review, `review`, `state`, `services`, `panes` and `overview` raise a `ReviewError`.
    """

    settings: Settings
    scorer: str  # of the reviews that are opened from now on
    folder: Path | None  # of the last worklist
    jobs: BackgroundJobs  # those that outlive a review
    review_closing: Notifier[()]

    @property
    def widget(self) -> QMainWindow:
        """The parent of dialogs."""

    @property
    def theme(self) -> Theme:
        """The colours in use."""

    @property
    def has_review(self) -> bool:
        """Whether a review is open."""

    @property
    def review(self) -> Review:
        """The open review."""

    @property
    def state(self) -> ViewState:
        """Its position, selection and display."""

    @property
    def services(self) -> ReviewServices:
        """Its saving, learning, analysis and automatic paging."""

    @property
    def panes(self) -> Panes:
        """Its traces, for what only the screen knows."""

    @property
    def overview(self) -> Overview:
        """Its overview."""

    @property
    def patient_caption(self) -> str:
        """The patient and the date, as the window shows them."""

    @property
    def is_reading(self) -> bool:
        """Whether the physician's panel is shown."""

    def toggle_reading(self) -> None:
        """Show the physician's panel in place of the side panel, or put it away."""

    def say(self, text: str) -> None:
        """Show a line in the status bar for some seconds."""

    def attempt(self, action: Callable[..., object], *arguments: object) -> None:
        """Do what the user asked for, and tell them if it fails."""

    def action(self, name: str) -> QAction:
        """Return the menu entry of the command of this name."""

    def keys_of(self, name: str) -> str:
        """Return the first key of the command of this name, as the user would write it."""

    def take_back_focus(self) -> None:
        """Take the keys from a field of the side panel, so that they score again."""

    def change_settings(self, **fields: Any) -> None:
        """Apply and save some of the settings."""

    def reload_settings(self) -> None:
        """Take up what other windows and workstations have changed."""

    def set_scorer(self, name: str) -> None:
        """Name the scorer of the reviews that are opened from now on."""

    def open_path(self, path: Path, *, blind: bool = False) -> None:
        """Open a recording, or a folder as a worklist."""

    def open_review(self, recording: Recording, scorer: str, *, blind: bool = False, as_guest: bool = False) -> None:
        """Open a scorer's review of a recording."""

    def show_review(self, opener: Callable[[], Review]) -> None:
        """Close the open review, and show the one that `opener` then returns."""

    def reopen(self) -> None:
        """Read the open review anew."""

    def show_worklist(self, folder: Path) -> None:
        """Close the review and list a folder's studies."""

    def show_welcome(self) -> None:
        """Close the review and show the first page."""
