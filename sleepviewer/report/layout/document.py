"""What a report is made of, apart from how HTML, PDF or Word shows it. All text in it is plain."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

FONTS = ("Inter", "Segoe UI", "Helvetica Neue", "Arial", "Liberation Sans", "DejaVu Sans")
FONT_FAMILY = ", ".join([*FONTS, "sans-serif"])
INK, MUTED, RULE, PANEL, ACCENT = "#1c2733", "#5d6b7a", "#d5dce4", "#f2f5f9", "#1b4f82"
LOGO_SIZE = 100, 42  # its greatest width and height, in points
WARNING, WARNING_PANEL, SIGNED = "#8a4b00", "#fff5e2", "#1c6b45"


class Heading(NamedTuple):
    text: str


class Text(NamedTuple):
    text: str
    small: bool = False


class Notice(NamedTuple):
    """Sentences that a reader must not miss."""

    lines: Sequence[str]
    warning: bool = True


class Tile(NamedTuple):
    label: str
    number: str
    unit: str = ""
    note: str = ""


class Tiles(NamedTuple):
    """A row of large figures."""

    tiles: Sequence[Tile]
    caption: str = ""


class Facts(NamedTuple):
    """A row of short texts, each under its label."""

    facts: Sequence[tuple[str, str]]


class Cell(NamedTuple):
    text: str
    strong: bool = False
    shade: float = 0  # from 0 to 1
    detail: str = ""  # smaller, after the text


class Table(NamedTuple):
    header: Sequence[str]  # empty for none
    rows: Sequence[Sequence[str | Cell]]
    label_share: float = 0.4  # of the width, for the first column
    of_text: bool = False  # otherwise the other columns hold numbers, set to the right

    @property
    def has_details(self) -> bool:
        return any(isinstance(cell, Cell) and cell.detail for row in self.rows for cell in row)

    @property
    def cells(self) -> list[list[Cell]]:
        return [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in self.rows]


class Chart(NamedTuple):
    svg: str
    aspect: float  # height to width


class Columns(NamedTuple):
    """Short blocks side by side, which stay on one page."""

    columns: Sequence[Sequence["Block"]]


Block = Heading | Text | Notice | Tiles | Facts | Table | Chart | Columns


def side_by_side(left: Iterable[Block], right: Iterable[Block]) -> Iterator[Block]:
    """Yield two columns. One that stands alone takes the left half."""
    columns = [column for column in (list(left), list(right)) if column]
    if columns:
        yield Columns(columns if len(columns) == 2 else [*columns, []])


class Document(NamedTuple):
    title: str
    heading: str  # the lab's
    subject: str  # on every page: whom or what it is about
    status: str
    status_colour: str
    footer: str
    blocks: Sequence[Block]
    logo_png: bytes = b""
