"""What `stage`, `detect` and `report` share for doing many nights."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from sleepviewer.cli.console import progress_bar
from sleepviewer.cohort.job import SUMMARY, Job, Runner, is_folder
from sleepviewer.core import Cancelled, SleepviewerError
from sleepviewer.report.formats import NIGHT_FORMATS

_FILE_SUFFIXES = (".edf", ".csv", ".txt", ".annot", ".xml", ".tsv", *NIGHT_FORMATS)
_MANY = "With several inputs or a folder"
Workers = Annotated[
    int | None,
    Option("--workers", min=1, help="How many nights to do at once; by default one a core.", rich_help_panel=_MANY),
]
Scheduler = Annotated[
    str,
    Option(
        "--scheduler",
        metavar="ADDRESS",
        help="Run on the dask.distributed cluster at this address.",
        show_default=False,
        rich_help_panel=_MANY,
    ),
]


def format_option(job: type[Job]) -> Any:
    text = f"The outputs' ending: {', '.join(job.endings)}. The default is the first."
    return Option("--format", help=text, show_default=False, rich_help_panel=_MANY)


def is_cohort(inputs: Sequence[Path], output: Path, ending: str, scheduler: str) -> bool:
    return len(inputs) > 1 or is_folder(inputs[0]) or output.is_dir() or bool(ending or scheduler)


def chosen_ending(job: type[Job], wanted: str) -> str:
    ending = f".{wanted.lower().lstrip('.')}" if wanted else job.endings[0]
    if ending not in job.endings:
        raise SleepviewerError(f"`{job.command}` has no format {wanted}; use one of {', '.join(job.endings)}")
    return ending


def check_is_folder(path: Path | None, option: str) -> None:
    """Nobody who types night.csv wants a folder of that name."""
    if path and not path.is_dir() and (path.exists() or path.suffix.lower() in _FILE_SUFFIXES):
        raise SleepviewerError(
            f"with several inputs, a folder, --format or --scheduler, {option} names a folder, not a file like {path}"
        )


def run_many(
    job: Job, inputs: Sequence[Path], output: Path, workers: int | None, scheduler: str, scorings: Path | None = None
) -> None:
    from sleepviewer.cohort.run import SummaryRow, run_cohort

    def announce(row: SummaryRow) -> None:
        print(f"{row.night.source}: {row.error}" if row.error else f"Wrote {output / row.output}", flush=True)

    check_is_folder(output, "--output")
    check_is_folder(scorings, "--scoring")
    runner = _runner(workers, scheduler)
    try:
        with progress_bar("Looking for the files") as monitor:
            rows = run_cohort(job, inputs, output, runner, scorings=scorings, monitor=monitor, ended=announce)
    except KeyboardInterrupt:
        raise Cancelled("interrupted; run the same command again to resume") from None
    failed = [row for row in rows if row.error]
    resumed = sum(row.resumed for row in rows)
    earlier = f", {resumed} of them by an earlier run" if resumed else ""
    print(f"Nights done: {len(rows) - len(failed)} of {len(rows)}{earlier}. The summary is {output / SUMMARY}")
    if failed:
        first = f"{failed[0].night.source.name}: {failed[0].error}"
        raise SleepviewerError(f"{len(failed)} of {len(rows)} nights failed, see {output / SUMMARY}; {first}")


def _runner(workers: int | None, scheduler: str) -> Runner:
    from sleepviewer.cohort.cluster import on_cluster
    from sleepviewer.cohort.processes import on_this_machine

    return partial(on_cluster, address=scheduler) if scheduler else partial(on_this_machine, most_workers=workers)
