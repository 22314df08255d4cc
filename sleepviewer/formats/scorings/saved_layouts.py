"""Layouts of tables that the user has saved by name, and how a table is known to have one."""

from dataclasses import replace
from pathlib import Path

import msgspec

from sleepviewer.core import FormatError, SleepviewerError
from sleepviewer.core.files import user_folder
from sleepviewer.core.lab_folder import VersionedFile, lab_folder, make_user_folder, one_writer, write_for_colleagues
from sleepviewer.formats.scorings.cell_grid import CellGrid, CellKind
from sleepviewer.formats.scorings.column_roles import ColumnRole, parse_column_roles
from sleepviewer.formats.scorings.options import ReadOptions, TableLayout, TableShape

LAYOUTS_VERSION = 1
LAYOUTS_FILE = "table-layouts.json"
_LONGEST_NAME = 60
_NUMERIC_ROLES = frozenset({ColumnRole.ONSET, ColumnRole.DURATION, ColumnRole.END, ColumnRole.DEPTH})


class _LayoutsFile(VersionedFile):
    layouts: tuple[TableLayout, ...]


class DamagedLayouts(SleepviewerError):
    """Going on without them could read a table in another way than last time."""


def layouts_path() -> Path:
    """Return the file that holds the layouts in use: the lab's, or else this login's."""
    return (lab_folder() or user_folder()) / LAYOUTS_FILE


def own_layouts_path() -> Path:
    """Return the file of this login's layouts, whether or not it has joined a lab."""
    return user_folder() / LAYOUTS_FILE


def saved_layouts() -> tuple[TableLayout, ...]:
    """Return the layouts in use."""
    path = layouts_path()
    try:
        content = path.read_bytes()
        if msgspec.json.decode(content, type=VersionedFile).version > LAYOUTS_VERSION:
            raise DamagedLayouts(f"{path} was written by a newer Sleepviewer; update this one")
        return msgspec.json.decode(content, type=_LayoutsFile).layouts
    except (FileNotFoundError, NotADirectoryError):
        return ()
    except (ValueError, RecursionError) as error:
        raise DamagedLayouts(f"{path} is damaged ({error}); mend or remove it") from error


def save_layout(name: str, shape: TableShape, options: ReadOptions) -> TableLayout:
    """Save the answers for tables of this shape, in place of any under that name."""
    name = " ".join(name.split())
    if not name or "=" in name or len(name) > _LONGEST_NAME:
        raise SleepviewerError(f"A layout needs a name of up to {_LONGEST_NAME} characters, without =.")
    layout = TableLayout(
        name,
        shape,
        options.columns,
        options.codes,
        options.labels,
        options.epoch_seconds,
        options.date_order,
        options.stage_column,
    )
    _replace_named(name, layout)
    return layout


def forget_layout(name: str) -> None:
    """Remove the layout of this name, if there is one."""
    _replace_named(name)


def layouts_in(options: ReadOptions) -> tuple[TableLayout, ...]:
    """Return the layouts that came with the options, or else the saved ones."""
    return saved_layouts() if options.layouts is None else options.layouts


def with_saved_layouts(options: ReadOptions) -> ReadOptions:
    """Return options that carry the saved layouts, and so mean the same on another machine."""
    return replace(options, layouts=layouts_in(options))


def layout_named(name: str, layouts: tuple[TableLayout, ...]) -> TableLayout:
    """Return the layout of this name, in any letter case."""
    for layout in layouts:
        if layout.name.casefold() == " ".join(name.split()).casefold():
            return layout
    known = f"the saved ones are {', '.join(layout.name for layout in layouts)}" if layouts else "none is saved"
    raise FormatError(f"--columns takes pairs such as onset=1,label=2, or a layout. {name[:60]!r} is neither; {known}")


def shape_of(grid: CellGrid, path: Path) -> TableShape:
    """Return what a layout is recognised by. It holds none of the table's rows."""
    titles = tuple(" ".join(title.casefold().split()) for title in grid.header)
    return TableShape(titles, tuple(kind.value for kind in grid.kinds), path.suffix.lower())


def lookalikes(shape: TableShape, layouts: tuple[TableLayout, ...]) -> list[TableLayout]:
    """Return the layouts of tables with this header. Without one, the ending and the kinds of cells must agree."""
    if shape.titles:
        return [layout for layout in layouts if layout.shape.titles == shape.titles]
    return [layout for layout in layouts if layout.shape == shape]


def is_safe_unasked(layout: TableLayout) -> bool:
    """Without a header, nothing shows that numbers mean what they did last time: seconds or samples, 4 as R or N3."""
    if layout.shape.titles:
        return True
    if not layout.columns or layout.codes or layout.epoch_seconds or layout.date_order:
        return False
    kinds, roles = layout.shape.kinds, parse_column_roles(layout.columns)
    is_plain = all(kinds.count(kind) <= 1 for kind in (CellKind.STAGE, CellKind.CLOCK, CellKind.TEXT))
    return is_plain and roles.skip is None and not _NUMERIC_ROLES & roles.columns.keys()


def with_layout(options: ReadOptions, layout: TableLayout) -> ReadOptions:
    """Return the layout's answers, under any that the options give themselves."""
    return replace(
        options,
        columns=layout.columns,
        codes=options.codes or layout.codes,
        labels=(*options.remembered_labels, *layout.labels, *options.labels[len(options.remembered_labels) :]),
        epoch_seconds=options.epoch_seconds or layout.epoch_seconds,
        date_order=options.date_order or layout.date_order,
        stage_column=options.stage_column or layout.stage_column,
    )


def _replace_named(name: str, *new: TableLayout) -> None:
    folder = lab_folder() or make_user_folder()
    with one_writer(folder):
        others = (layout for layout in saved_layouts() if layout.name.casefold() != name.casefold())
        content = msgspec.json.encode(_LayoutsFile(LAYOUTS_VERSION, (*others, *new)))
        write_for_colleagues(folder / LAYOUTS_FILE, msgspec.json.format(content))
