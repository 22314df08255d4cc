"""Put a document on pages."""

from collections.abc import Iterable

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QImage, QPainter, QPdfWriter

from sleepviewer.report.layout.document import ACCENT, INK, LOGO_SIZE, MUTED, RULE, Document
from sleepviewer.report.layout.qt import local_paper, start_qt
from sleepviewer.report.layout.strips import (
    DOTS_PER_POINT,
    Strip,
    Style,
    block_strips,
    box,
    paragraph,
    picture,
    row,
    shrunk_to_fit,
    stack,
    text,
)

_MARGIN = 42  # lengths are in points
_TOP = 30
_MOST_HEADING_LINES = 14
_SMALLEST_PICTURE_SHARE = 0.75  # its labels can still be read
_SHRINKS_FOR_PAGE_SHARE = 0.3  # left empty otherwise


def pdf_bytes(document: Document) -> bytes:
    """Return the document on the paper that the user's locale uses, US Letter or A4."""
    start_qt()
    paper = local_paper()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(paper)
    writer.setPageMargins(QMarginsF())
    writer.setResolution(72 * DOTS_PER_POINT)
    writer.setTitle(document.title)
    writer.setCreator("Sleepviewer")
    width, bottom = paper.sizePoints().width() - 2 * _MARGIN, paper.sizePoints().height() - _MARGIN - 4
    top = _running_head(document, width)
    pages = _paginate([_title(document, width), *block_strips(document.blocks, width)], bottom - _TOP - top.height)
    painter = QPainter(writer)
    try:
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            stack([top, *page]).paint(painter, _MARGIN, _TOP)
            _foot(document.footer, f"Page {number} of {len(pages)}", width).paint(painter, _MARGIN, bottom + 8)
    finally:
        painter.end()
    return bytes(buffer.data().data())


def _paginate(strips: Iterable[Strip], height: float) -> list[list[Strip]]:
    groups: list[list[Strip]] = [[]]
    for strip in strips:
        groups[-1].append(strip)
        if not strip.keep_with_next:
            groups.append([])
    pages: list[list[Strip]] = [[]]
    used = 0.0
    for whole in filter(None, groups):
        room = height - used
        group = _fitted(whole, room) if room > _SHRINKS_FOR_PAGE_SHARE * height else whole
        needed = sum(strip.height for strip in group)
        if pages[-1] and used + needed > height:
            pages.append([group[0].repeat] if group[0].repeat else [])
            used = sum(strip.height for strip in pages[-1])
        pages[-1] += group
        used += needed
    return pages


def _fitted(group: list[Strip], room: float) -> list[Strip]:
    """Shrink the picture that ends a group, if that lets the group stay on this page."""
    *above, last = group
    if not last.shrunk:
        return group
    share = (room - 1 - sum(strip.height for strip in above)) / last.height
    return [*above, last.shrunk(share)] if _SMALLEST_PICTURE_SHARE <= share < 1 else group


def _running_head(document: Document, width: float) -> Strip:
    subject = text(document.subject, Style(8, INK, strong=True), 0.66 * width, most_lines=3)
    status = text(
        document.status, Style(8, document.status_colour, strong=True, right=True), 0.34 * width, most_lines=3
    )
    return box(box(row([(0, subject), (0.66 * width, status)]), width, bottom=5, underline=RULE), width, bottom=4)


def _title(document: Document, width: float) -> Strip:
    logo, logo_width = picture(QImage.fromData(document.logo_png), *LOGO_SIZE)
    lab_width = 0.45 * width - (logo_width + 8 if logo_width else 0)
    lab = stack(paragraph(document.heading, Style(8.5, MUTED, right=True), lab_width)[:_MOST_HEADING_LINES])
    room = 0.55 * width if document.heading or logo_width else width
    title = text(document.title, shrunk_to_fit(document.title, Style(18, ACCENT, strong=True), room), width)
    placed = [(0, title), (0.55 * width, box(lab, width, top=3)), (width - logo_width, logo)]
    return box(row(placed), width, top=7, bottom=3)


def _foot(footer: str, page: str, width: float) -> Strip:
    left, right = text(footer, Style(7, MUTED), 0.85 * width, most_lines=2), Style(7, MUTED, right=True)
    return row([(0, left), (0.85 * width, text(page, right, 0.15 * width))])
