"""Lay out a document's blocks as strips, between which a page may break. Lengths are in points."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QImage, QPainter, QTextLayout, QTextOption
from PySide6.QtSvg import QSvgRenderer

from sleepviewer.report.layout.document import (
    ACCENT,
    FONT_FAMILY,
    FONTS,
    INK,
    MUTED,
    PANEL,
    RULE,
    WARNING,
    WARNING_PANEL,
    Block,
    Cell,
    Chart,
    Columns,
    Facts,
    Heading,
    Notice,
    Table,
    Text,
    Tile,
    Tiles,
)

DOTS_PER_POINT = 10  # Qt's font sizes are whole dots
_LEADING = 1.35
_GUTTER = 20
_ABOVE_CHART = 4
_VALUE_WIDTH = 33  # in a cell that has a detail
_UNBROKEN_TABLE_HEIGHT = 320


class Style(NamedTuple):
    size: float = 8.5
    colour: str = INK
    strong: bool = False
    right: bool = False


class Strip(NamedTuple):
    height: float
    paint: Callable[[QPainter, float, float], object] = lambda painter, x, y: None
    keep_with_next: bool = False
    repeat: "Strip | None" = None  # the table's header, for when this row opens a page
    shrunk: "Callable[[float], Strip] | None" = None  # a picture at a share of its size


def block_strips(blocks: Iterable[Block], width: float) -> list[Strip]:
    strips: list[Strip] = []
    for block in blocks:
        if strips and isinstance(block, Text) and block.small:
            # A footnote stays with what it explains.
            strips[-1] = strips[-1]._replace(keep_with_next=True)
        strips += _strips(block, width)
    return strips


def paragraph(words: str, style: Style, width: float) -> list[Strip]:
    """Return a strip for each line."""
    return [_line(line, style, width) for part in words.splitlines() for line in _wrapped(part, style, width)]


def text(words: str, style: Style, width: float, most_lines: int = 40) -> Strip:
    lines = paragraph(words, style, width)
    return stack(lines if len(lines) <= most_lines else [*lines[: most_lines - 1], _line("…", style, width)])


def shrunk_to_fit(words: str, style: Style, width: float) -> Style:
    """Return the style in the largest size, up to its own, that keeps the words on one line."""
    return style._replace(size=min(style.size, int(style.size * width / max(_advance(words, style), 1))))


def stack(strips: Iterable[Strip]) -> Strip:
    placed, height = [], 0.0
    for strip in strips:
        placed.append((height, strip))
        height += strip.height
    return Strip(height, lambda painter, x, y: [strip.paint(painter, x, y + top) for top, strip in placed])


def row(placed: Sequence[tuple[float, Strip]]) -> Strip:
    height = max(strip.height for _, strip in placed)
    return Strip(height, lambda painter, x, y: [strip.paint(painter, x + left, y) for left, strip in placed])


def box(
    inside: Strip,
    width: float,
    *,
    top: float = 0,
    bottom: float = 0,
    left: float = 0,
    fill: str | QColor | None = None,
    underline: str | None = None,
) -> Strip:
    height = top + inside.height + bottom

    def paint(painter: QPainter, x: float, y: float) -> None:
        if fill:
            painter.fillRect(_dots(x, y, width, height), QColor(fill))
        if underline:
            painter.fillRect(_dots(x, y + height - 0.5, width, 0.5), QColor(underline))
        inside.paint(painter, x + left, y + top)

    return Strip(height, paint)


def picture(image: QImage, most_width: float, most_height: float) -> tuple[Strip, float]:
    """Return an image at the largest size that fits, and its width. One that could not be read takes no room."""
    if image.isNull():
        return Strip(0), 0
    size = image.size().toSizeF().scaled(most_width, most_height, Qt.AspectRatioMode.KeepAspectRatio)
    width, height = size.width(), size.height()
    return Strip(height, lambda painter, x, y: painter.drawImage(_dots(x, y, width, height), image)), width


def svg_renderer(chart: Chart) -> QSvgRenderer:
    """Return what paints a chart."""
    # Qt's SVG takes a list of font families for the name of one.
    return QSvgRenderer(chart.svg.replace(FONT_FAMILY, QFontInfo(_font(10, False)).family(), 1).encode())


def _strips(block: Block, width: float) -> Iterable[Strip]:
    match block:
        case Heading(title):
            line = text(title, Style(11, ACCENT, strong=True), width)
            return [box(line, width, top=13, bottom=2)._replace(keep_with_next=True)]
        case Text(words, small=True):
            return [box(text(words, Style(7.3, MUTED), width), width, top=4)]
        case Text(words):
            return [Strip(4, keep_with_next=True), *paragraph(words, Style(), width)]
        case Notice():
            return _notice(block, width)
        case Tiles():
            return [_tiles(block, width)]
        case Facts(facts):
            return [box(_facts(facts, width), width, top=4, bottom=4)]
        case Table():
            return _table(block, width)
        case Chart():
            return [_chart(block, width)]
        case Columns(columns):
            each = _share(width, len(columns), _GUTTER)
            return [_spread([stack(block_strips(column, each)) for column in columns], width, _GUTTER)]


def _notice(notice: Notice, width: float) -> Iterator[Strip]:
    colour, fill = (WARNING, WARNING_PANEL) if notice.warning else (INK, PANEL)
    yield Strip(6, keep_with_next=True)
    for index, line in enumerate(notice.lines):
        top, bottom = 6 if index == 0 else 0, 6 if index == len(notice.lines) - 1 else 2.5
        inside = text(line, Style(8.2, colour), width - 18)
        # Each fill runs under the next, since viewers show a seam between two that only meet.
        panel = box(Strip(inside.height + 0.6), width, top=top, bottom=bottom, fill=fill)
        words = box(inside, width, top=top, bottom=bottom, left=9)
        yield row([(0, panel), (0, words)])._replace(height=words.height)


def _tiles(block: Tiles, width: float) -> Strip:
    each = _share(width, len(block.tiles), 6)
    caption = box(text(block.caption, Style(8.5, ACCENT, strong=True), width), width, bottom=2 if block.caption else 0)
    insides = [_tile(tile, each) for tile in block.tiles]
    height = max(inside.height for inside in insides)
    panels = [box(inside._replace(height=height), each, top=6, bottom=6, left=7, fill=PANEL) for inside in insides]
    return box(stack([caption, _spread(panels, width, 6)]), width, top=6)


def _tile(tile: Tile, width: float) -> Strip:
    large, small = Style(16.5, INK, strong=True), Style(7, MUTED)
    unit = box(_line(tile.unit, Style(8, MUTED), width), width, top=8.7)
    number = row([(0, _line(tile.number, large, width)), (_advance(tile.number, large) + 2, unit)])
    label = _line(_elided(tile.label, small, width - 10), small, width)
    return stack([label, number, text(tile.note, small, width - 10, most_lines=4)])


def _facts(facts: Sequence[tuple[str, str]], width: float) -> Strip:
    """Each fact gets room in proportion to its length."""
    label, value = Style(7, MUTED), Style(9, strong=True)
    needs = [min(max(_advance(name, label), _advance(words, value)), width / 3) + 12 for name, words in facts]
    placed, left = [], 0.0
    for (name, words), need in zip(facts, needs, strict=True):
        share = need * width / sum(needs)
        placed.append((left, stack([text(name, label, share), text(words, value, share - 6, most_lines=6)])))
        left += share
    return row(placed)


def _table(table: Table, width: float) -> Iterator[Strip]:
    header, last = None, len(table.rows) - 1
    first, details = table.label_share * width, table.has_details

    def table_row(cells: Sequence[Cell], style: Style) -> Strip:
        other = (width - first) / max(len(cells) - 1, 1)
        placed = [(0.0, _cell(cells[0], style, first, False))]
        for column, cell in enumerate(cells[1:]):
            placed.append(
                (first + column * other, _cell(cell, style._replace(right=not table.of_text), other, details))
            )
        return row(placed)

    if table.header:
        style = Style(7.2, MUTED, strong=True)
        header = box(table_row([Cell(name) for name in table.header], style), width, top=2, underline=MUTED)
        yield header._replace(keep_with_next=True)
    rows = [box(table_row(cells, Style(8.2)), width, underline=RULE) for cells in table.cells]
    is_short = sum(strip.height for strip in rows) <= _UNBROKEN_TABLE_HEIGHT
    for index, strip in enumerate(rows):
        keep = index < last and (is_short or (index in (0, last - 1) and not table.of_text))
        yield strip._replace(keep_with_next=keep, repeat=header)


def _cell(cell: Cell, style: Style, width: float, beside_details: bool) -> Strip:
    style = style._replace(colour="#ffffff" if cell.shade > 0.55 else style.colour, strong=style.strong or cell.strong)
    if cell.detail:
        detail = box(text(cell.detail, Style(7.2, MUTED), width - _VALUE_WIDTH - 4), width, top=1)
        inside = row([(0, text(cell.text, style, _VALUE_WIDTH)), (_VALUE_WIDTH + 4, detail)])
    elif beside_details:
        inside = row([(8, text(cell.text, style._replace(right=False), width - 8))])
    else:
        inside = text(cell.text, style, width - 3)
    shade = QColor(ACCENT)
    shade.setAlphaF(cell.shade)
    return box(inside, width, top=2.2, bottom=2.2, fill=shade if cell.shade else None)


def _chart(chart: Chart, width: float, share: float = 1) -> Strip:
    renderer, height, left = svg_renderer(chart), width * chart.aspect, width * (1 - share) / 2
    return Strip(
        share * (_ABOVE_CHART + height),
        lambda painter, x, y: renderer.render(
            painter, _dots(x + left, y + share * _ABOVE_CHART, share * width, share * height)
        ),
        shrunk=partial(_chart, chart, width),
    )


def _share(width: float, count: int, gap: float) -> float:
    return (width - gap * (count - 1)) / count


def _spread(strips: Sequence[Strip], width: float, gap: float) -> Strip:
    step = _share(width, len(strips), gap) + gap
    return row([(index * step, strip) for index, strip in enumerate(strips)])


def _line(words: str, style: Style, width: float) -> Strip:
    left = width - _advance(words, style) if style.right else 0

    def paint(painter: QPainter, x: float, y: float) -> None:
        painter.setFont(_font(style.size, style.strong))
        painter.setPen(QColor(style.colour))
        painter.drawText(QPointF(x + left, y + 1.03 * style.size) * DOTS_PER_POINT, words)

    return Strip(style.size * _LEADING, paint)


def _wrapped(words: str, style: Style, width: float) -> list[str]:
    words = words.expandtabs(4)
    layout, option = QTextLayout(words, _font(style.size, style.strong)), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    # Qt counts in UTF-16 units.
    units, lines = words.encode("utf-16-le", "replace"), []
    layout.beginLayout()
    line = layout.createLine()
    while line.isValid():
        line.setLineWidth(width * DOTS_PER_POINT)
        start = 2 * line.textStart()
        lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le", "replace").rstrip())
        line = layout.createLine()
    layout.endLayout()
    return lines


def _elided(words: str, style: Style, width: float) -> str:
    metrics = QFontMetricsF(_font(style.size, style.strong))
    return metrics.elidedText(words, Qt.TextElideMode.ElideRight, width * DOTS_PER_POINT)


def _advance(words: str, style: Style) -> float:
    return QFontMetricsF(_font(style.size, style.strong)).horizontalAdvance(words) / DOTS_PER_POINT


@cache
def _font(size: float, strong: bool) -> QFont:
    font = QFont(list(FONTS))
    font.setPixelSize(round(size * DOTS_PER_POINT))
    font.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # Contextual forms would be copied out of the PDF as other characters.
    font.setFeature(QFont.Tag("calt"), 0)
    return font


def _dots(*lengths: float) -> QRectF:
    return QRectF(*(length * DOTS_PER_POINT for length in lengths))
