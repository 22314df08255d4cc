"""What commands show while they work."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sleepviewer.core import SILENT, Monitor


@contextmanager
def progress_bar(title: str) -> Iterator[Monitor]:
    """Show progress on a terminal. Elsewhere standard error is kept for the one line of a failure."""
    if not sys.stderr.isatty():
        yield SILENT
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(title), total=1)
        yield Monitor(lambda done, step: bar.update(task, completed=done, description=escape(step or title)))


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"Notice: {notice}")


def print_table(rows: list[tuple[str, ...]]) -> None:
    """Print rows in aligned columns, and an empty line."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    print()
