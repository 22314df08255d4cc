"""The `report` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sleepviewer.cli.console import print_notices, progress_bar
from sleepviewer.cli.scoring_options import Codes, DateOrder, Scorer, StageColumn
from sleepviewer.formats.scorings.options import ReadOptions
from sleepviewer.report.sources import report_file
from sleepviewer.review.settings import load_settings

Heading = Annotated[
    str | None, Option("--heading", help="The lab's heading. The default is the one in the window's settings.")
]


def report(
    source: Annotated[Path, Argument(help="A recording, or a scoring alone.")],
    output: Annotated[Path, Option("--output", "-o", help="The report to write: .pdf, .html or .json.")],
    scoring: Annotated[Path | None, Option(help="The recording's scoring, in place of its saved review.")] = None,
    heading: Heading = None,
    codes: Codes = "",
    stage_column: StageColumn = "",
    date_order: DateOrder = "",
    scorer: Scorer = None,
) -> None:
    """Write the report of a night."""
    settings = load_settings()
    with progress_bar("Writing the report") as monitor:
        study = report_file(
            source,
            output,
            scoring_path=scoring,
            options=ReadOptions(codes, stage_column, date_order),
            scorer=scorer,
            heading=settings.lab_heading if heading is None else heading,
            lab_rules=settings.rules,
            monitor=monitor,
        )
    provisional = ["Provisional: it rests on suggestions that nobody has checked."] * study.figures.provisional
    print_notices([*study.notices, *provisional, *study.figures.caveats])
    print(f"Wrote {output}")
