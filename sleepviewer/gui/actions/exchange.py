"""Scorings and pictures, in and out."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPageLayout, QPainter

from sleepviewer.core import SleepviewerError
from sleepviewer.core.files import refuse_to_overwrite, replacing
from sleepviewer.gui import choosers
from sleepviewer.gui.commands import opens_dialog
from sleepviewer.gui.painting import blank_image, draw_text
from sleepviewer.gui.plain import ask
from sleepviewer.gui.theme import font
from sleepviewer.gui.threads import Job

if TYPE_CHECKING:
    from sleepviewer.gui.window import Window

_CAPTION_PX = 28

import_scoring = opens_dialog("importing", "ImportDialog")
export_scoring = opens_dialog("exporting", "ExportDialog")


def export_copy(window: "Window") -> None:
    from sleepviewer.formats.scorings.writing import export_notices, proposed_name, write_embedded

    recording, scoring = window.night.recording, window.night.review.scoring()
    ending = ".bdf" if recording.path.suffix.lower() == ".bdf" else ".edf"
    proposal = recording.path.with_name(f"{Path(proposed_name(recording.path, scoring, '.edf')).stem}_copy{ending}")

    def write() -> None:
        if path := choosers.file_to_write(window, "Export a copy", proposal, {ending: "Recording with its scoring"}):
            work, failed = partial(write_embedded, scoring, recording, path), partial(ask, window, "Not exported")
            window.jobs.start(f"copy {path}", Job(work, lambda _: window.say(f"Exported {path}"), failed, "Copying"))

    if notices := export_notices(scoring, proposal.with_suffix(".edf")):
        ask(window, "Export a copy", "\n\n".join(notices), {"Export…": write})
    else:
        write()


def save_picture(window: "Window") -> None:
    night = window.night
    stem = "blind" if night.review.blind else night.recording.path.stem
    proposal = night.recording.path.with_name(f"{stem}_epoch{night.epoch + 1}.png")
    if path := choosers.file_to_write(window, "Save the page", proposal, {".png": "Picture"}):
        refuse_to_overwrite(path, [night.recording.path])
        with replacing(path) as scratch:
            if not _captioned_page(window).save(str(scratch), "PNG"):  # type: ignore[call-overload]
                raise SleepviewerError(f"{path} could not be written")
        window.say(f"Saved {path}")


def print_page(window: "Window") -> None:
    from PySide6.QtPrintSupport import QPrintDialog, QPrinter

    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setPageOrientation(QPageLayout.Orientation.Landscape)
    if QPrintDialog(printer, window).exec():
        picture = _captioned_page(window)
        with QPainter(printer) as painter:
            size = picture.size().scaled(painter.viewport().size(), Qt.AspectRatioMode.KeepAspectRatio)
            painter.drawImage(QRectF(QPointF(), size.toSizeF()), picture)


def _captioned_page(window: "Window") -> QImage:
    """Return the page under the patient's name, without which it could end up in another's chart."""
    page, theme = window.desk.panes.picture(), window.theme
    size = page.deviceIndependentSize().toSize()
    picture = blank_image(size.width(), size.height() + _CAPTION_PX, page.devicePixelRatio(), theme.panel)
    caption = f"{window.identity.patient.text()}     {window.identity.study.text()}"
    with QPainter(picture) as painter:
        draw_text(painter, QRectF(8, 0, size.width(), _CAPTION_PX), caption, theme.ink, font(13, bold=True))
        painter.drawImage(0, _CAPTION_PX, page)
    return picture
