"""The `list` command."""

import builtins
import datetime as dt
import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from sleepviewer.cli.console import print_table
from sleepviewer.core import StudyType
from sleepviewer.formats.spelling import printable
from sleepviewer.review.listing.columns import COLUMNS
from sleepviewer.review.listing.entry import State
from sleepviewer.review.listing.query import Query, StudyList, period_of
from sleepviewer.review.listing.scanning import scan
from sleepviewer.review.settings import load_settings

States = Annotated[
    builtins.list[State] | None,
    Option("--state", case_sensitive=False, metavar="STATE", help=f"Repeats. One of: {', '.join(State)}."),
]
Types = Annotated[builtins.list[StudyType] | None, Option("--study", case_sensitive=False, help="Repeats.")]


def list(
    folder: Annotated[Path, Argument(help="A folder of studies. Its subfolders are listed too.")],
    as_json: Annotated[bool, Option("--json", help="Print a JSON list.")] = False,
    search: Annotated[str, Option(help="Words in the name, ID, dates, file, scorer or physician.")] = "",
    states: States = None,
    types: Types = None,
    scorer: Annotated[str, Option(help="Only what this scorer has worked on.")] = "",
    first: Annotated[str, Option("--from", help="From this year, month or day: 2026, 2026-03, 2026-03-14.")] = "",
    last: Annotated[str, Option("--to", help="Up to the end of this year, month or day.")] = "",
    sort: Annotated[str, Option(help=f"One of: {', '.join(COLUMNS)}. The default is the latest first.")] = "",
    descending: Annotated[bool, Option("--descending", help="Turn the order of --sort round.")] = False,
) -> None:
    """List the studies in a folder, and how far each has come."""
    if sort and sort not in COLUMNS:
        raise BadParameter(f"{sort!r} is not a column; use one of {', '.join(COLUMNS)}.", param_hint="--sort")
    first_date = _period(first, "--from")[0] if first else None
    last_date = _period(last, "--to")[1] if last else None
    if first_date and last_date and first_date > last_date:
        raise BadParameter(f"{first_date} lies after --to {last_date}.", param_hint="--from")
    query = Query(
        search,
        frozenset(states or ()),
        frozenset(types or ()),
        scorer,
        first_date,
        last_date,
        sort_by=sort or "date",
        descending=descending or not sort,
    )
    entries = scan(folder, lambda problem: print("Notice:", printable(problem), file=sys.stderr))
    studies = StudyList(load_settings().scorer_name, entries).shown(query)
    if as_json:
        print(json.dumps([study.fields() for study in studies]))
    elif studies:
        titles = tuple(column.title for column in COLUMNS.values())
        print_table([titles, *(tuple(column.text(study) for column in COLUMNS.values()) for study in studies)])
    else:
        print("No studies.")


def _period(text: str, option: str) -> tuple[dt.date, dt.date]:
    period = period_of(text)
    if not period:
        raise BadParameter(f"{text!r} is not a date; write 2026, 2026-03 or 2026-03-14.", param_hint=option)
    return period
