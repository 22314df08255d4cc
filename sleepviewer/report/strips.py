"""Lay out a document's blocks as strips, between which a page may break. Lengths are in points."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextLayout, QTextOption
from PySide6.QtSvg import QSvgRenderer

from sleepviewer.report.document import (
    ACCENT,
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
_LONG_TABLE_ROWS = 20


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


def block_strips(blocks: Iterable[Block], width: float) -> Iterator[Strip]:
    for block in blocks:
        match block:
            case Heading(title):
                line = text(title, Style(11, ACCENT, strong=True), width)
                yield box(line, width, top=13, bottom=2)._replace(keep_with_next=True)
            case Text(words, small):
                yield Strip(4, keep_with_next=True)
                yield from paragraph(words, Style(7.3, MUTED) if small else Style(), width)
            case Notice():
                yield from _notice(block, width)
            case Tiles(tiles):
                yield box(
                    _spread([_tile(tile, _share(width, len(tiles), 6)) for tile in tiles], width, 6), width, top=6
                )
            case Facts(facts):
                yield box(_facts(facts, width), width, top=4, bottom=4)
            case Table():
                yield from _table(block, width)
            case Chart():
                yield box(_chart(block, width), width, top=4)
            case Columns(columns):
                each = _share(width, len(columns), _GUTTER)
                yield _spread([stack(block_strips(column, each)) for column in columns], width, _GUTTER)


def paragraph(words: str, style: Style, width: float) -> list[Strip]:
    """Return a strip for each line."""
    return [_line(line, style, width) for part in words.splitlines() for line in _wrapped(part, style, width)]


def text(words: str, style: Style, width: float, most_lines: int = 40) -> Strip:
    lines = paragraph(words, style, width)
    return stack(lines if len(lines) <= most_lines else [*lines[: most_lines - 1], _line("…", style, width)])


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


def _tile(tile: Tile, width: float) -> Strip:
    large = Style(16.5, INK, strong=True)
    unit = box(_line(tile.unit, Style(8, MUTED), width), width, top=8.7)
    number = row([(0, _line(tile.number, large, width)), (_advance(tile.number, large) + 2, unit)])
    label, note = (
        _line(_elided(words, Style(7), width - 10), Style(7, MUTED), width) for words in (tile.label, tile.note)
    )
    return box(stack([label, number, note]), width, top=6, bottom=6, left=7, fill=PANEL)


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
    header = None
    if table.header:
        header = _table_row([Cell(name, strong=True) for name in table.header], table, width, is_header=True)
        yield header._replace(keep_with_next=True)
    last = len(table.rows) - 1
    for index, cells in enumerate(table.cells):
        keep = index < last and (last < _LONG_TABLE_ROWS or index in (0, last - 1)) and not table.of_text
        yield _table_row(cells, table, width)._replace(keep_with_next=keep, repeat=header)


def _table_row(cells: Sequence[Cell], table: Table, width: float, is_header: bool = False) -> Strip:
    first = table.label_share * width
    other = (width - first) / max(len(cells) - 1, 1)
    size, colour = (7.2, MUTED) if is_header else (8.2, INK)
    placed = []
    for column, cell in enumerate(cells):
        share, shade = other if column else first, QColor(ACCENT)
        shade.setAlphaF(cell.shade)
        style = Style(size, "#ffffff" if cell.shade > 0.55 else colour, cell.strong, bool(column) and not table.of_text)
        inside = text(cell.text, style, share - 3)
        strip = box(inside, share, top=2.2, bottom=2.2, fill=shade if cell.shade else None)
        placed.append((first + (column - 1) * other if column else 0, strip))
    return box(row(placed), width, top=2 * is_header, underline=MUTED if is_header else RULE)


def _chart(chart: Chart, width: float) -> Strip:
    renderer, height = QSvgRenderer(chart.svg.encode()), width * chart.aspect
    return Strip(height, lambda painter, x, y: renderer.render(painter, _dots(x, y, width, height)))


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
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width * DOTS_PER_POINT)
        start = 2 * line.textStart()
        lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le", "replace").rstrip())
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
