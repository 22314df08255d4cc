"""The options of every command that reads a scoring: one for each field of `ReadOptions`."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Annotated, Any

from typer import Option

from sleepviewer.formats.scorings.codes import CODE_TABLES
from sleepviewer.formats.scorings.options import ReadOptions
from sleepviewer.review.settings import load_settings


def _option(name: str, text: str, metavar: str | None = None) -> Any:
    return Option(name, help=text, metavar=metavar, show_default=False, rich_help_panel="Reading a scoring")


def _declared(
    codes: Annotated[
        str,
        _option("--codes", f"What stages written as integers mean: {', '.join(CODE_TABLES)}, or pairs: 0=W,1=N1,5=R."),
    ] = "",
    epoch_seconds: Annotated[
        float | None, _option("--epoch-seconds", "How long each line lasts, in a list of stages without times.", "N")
    ] = None,
    labels: Annotated[
        list[str] | None,
        _option("--label", "What a label means: an event type, a stage, Comment or Ignore; repeats.", "TEXT=TYPE"),
    ] = None,
    columns: Annotated[
        str,
        _option("--columns", "What a table's columns mean, as in onset=2,duration=3,label=Type; or a saved layout."),
    ] = "",
    stage_column: Annotated[str, _option("--stage-column", "The column of stages, in a table that has several.")] = "",
    sheet: Annotated[str, _option("--sheet", "The sheet to read, in a workbook that has several.")] = "",
    date_order: Annotated[str, _option("--date-order", "day-first or month-first, for a date like 03/04/2024.")] = "",
    blank_lines: Annotated[str, _option("--blank-lines", "not-scored or skip, for empty lines among stages.")] = "",
    clock_change: Annotated[str, _option("--clock-change", "yes or no: whether the file's clock was changed.")] = "",
    decimal_mark: Annotated[str, _option("--decimal-mark", "comma or point, for a time such as 1,200.")] = "",
    same_patient: Annotated[
        bool, _option("--same-patient", "Use a scoring that names another patient or night, without its signature.")
    ] = False,
    scorer: Annotated[
        str, _option("--scorer", "Whose review, or rows of a table, to use. By default the signed or the latest.")
    ] = "",
) -> None:
    """Its signature declares the options."""


def reads_scorings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options in place of its parameter `options`. A name that it uses itself stays its own."""
    own = {name: one for name, one in inspect.signature(command).parameters.items() if name != "options"}
    added = {name: one for name, one in inspect.signature(_declared).parameters.items() if name not in own}

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in added}
        remembered = load_settings().label_answers
        labels = (*remembered, *(given.pop("labels") or ()))
        command(**arguments, options=replace(ReadOptions(**given), labels=labels, remembered_labels=remembered))

    parameters = [*own.values(), *added.values()]
    vars(with_options)["__signature__"] = inspect.Signature(parameters)
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options
