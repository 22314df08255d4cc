"""Put a document in a Word file, for editing."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from io import BytesIO

import docx
from docx.document import Document as WordFile
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from docx.table import Table as WordTable
from docx.table import _Cell as WordCell
from docx.text.paragraph import Paragraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter

from sleepviewer.report.layout.document import (
    ACCENT,
    INK,
    LOGO_SIZE,
    MUTED,
    PANEL,
    RULE,
    WARNING,
    WARNING_PANEL,
    Block,
    Cell,
    Chart,
    Columns,
    Document,
    Facts,
    Heading,
    Notice,
    Table,
    Text,
    Tiles,
)
from sleepviewer.report.layout.qt import local_paper, png_bytes, start_qt
from sleepviewer.report.layout.strips import Style, svg_renderer

NOT_THE_SIGNED_COPY = "Editable copy: this is not the signed report"
_MARGIN = 42  # lengths are in points
_CELL_MARGINS = 11
_CHART_PX = 2000
_MOST_UNBROKEN_ROWS = 20
_PLAIN, _SMALL = Style(), Style(7.5, MUTED)
_LINE_BREAKS = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_Container = WordFile | WordCell


def word_bytes(document: Document) -> bytes:
    """Return the document with its charts as pictures. Each page says that it is not the signed copy."""
    start_qt()
    file = docx.Document()
    width = _set_up(file, document.title)
    _head_and_foot(file, document, width)
    _title(file, document, width)
    _add_blocks(file, document.blocks, width)
    content = BytesIO()
    file.save(content)
    return content.getvalue()


def _set_up(file: WordFile, title: str) -> float:
    """Return the width between the margins."""
    paper, section, properties = local_paper().sizePoints(), file.sections[0], file.core_properties
    section.page_width, section.page_height = Pt(paper.width()), Pt(paper.height())
    section.left_margin = section.right_margin = section.bottom_margin = Pt(_MARGIN)
    section.top_margin, section.header_distance, section.footer_distance = Pt(64), Pt(26), Pt(24)
    normal, heading = file.styles["Normal"], file.styles["Heading 1"]
    normal.font.name, normal.font.size = "Arial", Pt(_PLAIN.size)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(0), 1
    heading.paragraph_format.space_before, heading.paragraph_format.space_after = Pt(11), Pt(2)
    properties.title, properties.author, properties.comments = title, "Sleepviewer", NOT_THE_SIGNED_COPY
    properties.created = properties.modified = dt.datetime.now(dt.UTC)
    return paper.width() - 2 * _MARGIN


def _head_and_foot(file: WordFile, document: Document, width: float) -> None:
    section = file.sections[0]
    mark, subject, foot = section.header.paragraphs[0], section.header.add_paragraph(), section.footer.paragraphs[0]
    for paragraph in (mark, foot):
        paragraph.style = "Normal"
        paragraph.paragraph_format.tab_stops.add_tab_stop(Pt(width), WD_TAB_ALIGNMENT.RIGHT)
    _write(mark, f"{NOT_THE_SIGNED_COPY}\t", Style(8, WARNING, strong=True))
    _write(mark, f"Copied from: {document.status}", Style(8, MUTED))
    _write(subject, " ".join(document.subject.split())[:300], Style(8, strong=True))
    _write(foot, f"{document.footer}\tPage ", _SMALL)
    number = OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"})
    _write(foot, "1", _SMALL)
    number.append(foot.runs[-1].element)
    foot._p.append(number)


def _title(file: WordFile, document: Document, width: float) -> None:
    logo = QImage.fromData(document.logo_png)
    size = logo.size().toSizeF().scaled(*LOGO_SIZE, Qt.AspectRatioMode.KeepAspectRatio)
    logo_widths = [] if logo.isNull() else [size.width() + _CELL_MARGINS]
    title, lab, *beside = _grid(file, 1, [0.55 * width, 0.45 * width - sum(logo_widths), *logo_widths]).rows[0].cells
    _write(title.paragraphs[0], document.title, Style(18, ACCENT, strong=True))
    _write(lab.paragraphs[0], document.heading, Style(8.5, MUTED, right=True))
    for cell in beside:
        _add_picture(cell.paragraphs[0], logo, size.width())


def _add_blocks(container: _Container, blocks: Iterable[Block], width: float) -> None:
    for block in blocks:
        match block:
            case Heading(words):
                _write(container.add_paragraph(style="Heading 1"), words, Style(11, ACCENT, strong=True))
            case Text(words, small):
                _write(_spaced(container.add_paragraph(), 4), words, _SMALL if small else _PLAIN)
            case Notice():
                _add_notice(container, block, width)
            case Tiles():
                _add_tiles(container, block, width)
            case Facts():
                _add_facts(container, block, width)
            case Table():
                _add_table(container, block, width)
            case Chart():
                _add_picture(_spaced(container.add_paragraph(), 4), _image(block), width)
            case Columns(columns):
                each = width / len(columns)
                for cell, column in zip(_grid(container, 1, [each] * len(columns)).rows[0].cells, columns, strict=True):
                    _spaced(cell.paragraphs[0], 0).paragraph_format.line_spacing = Pt(1)
                    _add_blocks(cell, column, each - 2 * _CELL_MARGINS)


def _add_notice(container: _Container, notice: Notice, width: float) -> None:
    cell = _grid(container, 1, [width]).rows[0].cells[0]
    _fill(cell, WARNING_PANEL if notice.warning else PANEL)
    _write(_spaced(cell.paragraphs[0], 4, 4), "\n".join(notice.lines), Style(colour=WARNING if notice.warning else INK))


def _add_tiles(container: _Container, block: Tiles, width: float) -> None:
    if block.caption:
        _write(_spaced(container.add_paragraph(), 4), block.caption, Style(8.5, ACCENT, strong=True))
    cells = _grid(container, 1, [width / len(block.tiles)] * len(block.tiles)).rows[0].cells
    for cell, tile in zip(cells, block.tiles, strict=True):
        _fill(cell, PANEL)
        paragraph = _spaced(cell.paragraphs[0], 4, 4)
        _write(paragraph, f"{tile.label}\n", _SMALL)
        _write(paragraph, tile.number, Style(16, strong=True))
        _write(paragraph, f" {tile.unit}\n{tile.note}", _SMALL)


def _add_facts(container: _Container, block: Facts, width: float) -> None:
    needs = [min(max(len(label), len(words)), 30) + 4 for label, words in block.facts]
    cells = _grid(container, 1, [width * need / sum(needs) for need in needs]).rows[0].cells
    for cell, (label, words) in zip(cells, block.facts, strict=True):
        _write(cell.paragraphs[0], f"{label}\n", _SMALL)
        _write(cell.paragraphs[0], words, Style(strong=True))


def _add_table(container: _Container, table: Table, width: float) -> None:
    rows = [[Cell(name) for name in table.header], *table.cells] if table.header else table.cells
    if not rows:
        return
    others, first = len(rows[0]) - 1, table.label_share * width
    grid = _grid(container, len(rows), [first, *[(width - first) / max(others, 1)] * others], gap=1)
    for number, (word_row, cells) in enumerate(zip(grid.rows, rows, strict=True)):
        is_header = bool(table.header) and number == 0
        if is_header:
            word_row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        for column, (word_cell, cell) in enumerate(zip(word_row.cells, cells, strict=True)):
            style = Style(7, MUTED, strong=True) if is_header else Style(8, strong=cell.strong)
            paragraph = _spaced(word_cell.paragraphs[0], 2, 2)
            paragraph.paragraph_format.keep_with_next = number < len(rows) - 1 < _MOST_UNBROKEN_ROWS
            words = f"{cell.text} {cell.detail}".rstrip()
            _write(paragraph, words, style._replace(right=column > 0 and not table.of_text))
            _underline(word_cell, MUTED if is_header else RULE)


def _grid(container: _Container, row_count: int, widths: Sequence[float], gap: float = 5) -> WordTable:
    # Word joins two tables that touch.
    between = container.add_paragraph().paragraph_format
    between.line_spacing, between.keep_with_next = Pt(gap), True
    table = container.add_table(row_count, len(widths))
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for row in table.rows:
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
        for cell, width in zip(row.cells, widths, strict=True):
            cell.width = Pt(width)
    return table


def _write(paragraph: Paragraph, words: str, style: Style) -> None:
    run = paragraph.add_run(_NOT_IN_XML.sub("\ufffd", _LINE_BREAKS.sub("\n", words)))
    run.font.name, run.font.size, run.bold = "Arial", Pt(style.size), style.strong
    run.font.color.rgb = RGBColor.from_string(style.colour[1:])
    if style.right:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT


def _spaced(paragraph: Paragraph, before: float, after: float = 0) -> Paragraph:
    paragraph.paragraph_format.space_before, paragraph.paragraph_format.space_after = Pt(before), Pt(after)
    return paragraph


def _fill(cell: WordCell, colour: str) -> None:
    cell._tc.get_or_add_tcPr().append(OxmlElement("w:shd", {qn("w:val"): "clear", qn("w:fill"): colour[1:]}))


def _underline(cell: WordCell, colour: str) -> None:
    borders = OxmlElement("w:tcBorders")
    borders.append(OxmlElement("w:bottom", {qn("w:val"): "single", qn("w:sz"): "4", qn("w:color"): colour[1:]}))
    cell._tc.get_or_add_tcPr().append(borders)


def _add_picture(paragraph: Paragraph, image: QImage, width: float) -> None:
    shape = paragraph.add_run().add_picture(BytesIO(png_bytes(image)), width=Pt(width))
    # LibreOffice would leave a margin on each side, and cut the picture for it.
    shape._inline.attrib.update({"distL": "0", "distR": "0"})


def _image(chart: Chart) -> QImage:
    image = QImage(_CHART_PX, round(_CHART_PX * chart.aspect), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        svg_renderer(chart).render(painter)
    return image
