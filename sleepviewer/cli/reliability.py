"""The `reliability` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sleepviewer.cli.console import print_notices, progress_bar
from sleepviewer.cli.report import HeadingOption
from sleepviewer.core import SleepviewerError
from sleepviewer.report.round import verdict_words, write_round_report
from sleepviewer.review.rounds.drawing import draw_round
from sleepviewer.review.rounds.results import round_results, sign_round
from sleepviewer.review.rounds.work import work_of
from sleepviewer.review.settings import load_settings

_DRAWING, _REPORTING = "With a folder", "With a round"


def reliability(
    source: Annotated[Path, Argument(help="A folder of nights to draw a round from, or a round's file.")],
    reference: Annotated[str, Option(help="The reference scorer.", rich_help_panel=_DRAWING)] = "",
    scorer: Annotated[list[str] | None, Option(help="Who is to take part; repeats.", rich_help_panel=_DRAWING)] = None,
    name: Annotated[str, Option(help="The default is the quarter.", rich_help_panel=_DRAWING)] = "",
    pass_mark: Annotated[float | None, Option(help="In %; the default is the lab's.", rich_help_panel=_DRAWING)] = None,
    seed: Annotated[
        int | None, Option(min=0, max=10**18, help="Repeats an earlier draw.", rich_help_panel=_DRAWING)
    ] = None,
    viewer: Annotated[str, Option("--as", help="Your name as a scorer.", rich_help_panel=_REPORTING)] = "",
    sign: Annotated[
        str | None,
        Option(metavar="ACTIONS", help="Sign it, with these corrective actions.", rich_help_panel=_REPORTING),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The report: .pdf, .html or .json.", rich_help_panel=_REPORTING)
    ] = None,
    heading: HeadingOption = None,
) -> None:
    """Draw a round of inter-scorer reliability, or show, sign and report one. Its samples are scored in the window."""
    if source.is_dir():
        if output or sign is not None:
            raise SleepviewerError(f"--output and --sign go with a round's file, and {source} is a folder")
        with progress_bar("Drawing the nights") as monitor:
            drawn = draw_round(
                source, reference, scorer or (), name=name, pass_mark_pct=pass_mark, seed=seed, monitor=monitor
            )
        print(f"Wrote {drawn.path}, drawn with seed {drawn.document.seed}")
        return
    if reference or scorer or name or pass_mark is not None or seed is not None:
        raise SleepviewerError(f"a round is drawn from a folder, and {source} is not one")
    settings = load_settings()
    viewer = viewer.strip() or settings.scorer_name
    if sign is not None:
        sign_round(source, viewer, sign)
    if output:
        results = write_round_report(source, output, viewer, settings.lab_heading if heading is None else heading)
    else:
        results = round_results(source, viewer)
    print_notices(results.notices)
    for work in work_of(results.round, viewer):
        print(f"Sample {work.sample.number} of {viewer}. {work.left_to_do}")
    for result in results.scorers:
        print(f"{result.scorer}. {verdict_words(result)}")
    if output:
        print(f"Wrote {output}")
