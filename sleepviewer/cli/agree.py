"""The `agree` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sleepviewer.cli.console import print_notices, progress_bar
from sleepviewer.cli.report import HeadingOption
from sleepviewer.cli.scoring_options import reads_scorings
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.report.agreement import write_agreement_report
from sleepviewer.review.settings import load_settings


@reads_scorings
def agree(
    scorer: Annotated[list[Path], Option(help="A folder of one scorer's scorings, or of reviews; repeats.")],
    output: Annotated[Path, Option("--output", "-o", help="The report to write: .pdf, .html or .json.")],
    auto: Annotated[Path | None, Option(help="A folder of automatic scorings.")] = None,
    clinical: Annotated[Path | None, Option(help="A folder of the scorings from clinical routine.")] = None,
    heading: HeadingOption = None,
    options: ReadOptions = NO_CHOICES,
) -> None:
    """Measure agreement on stages, events and indices, between scorers and with an automatic scoring."""
    with progress_bar("Comparing scorings") as monitor:
        outcome = write_agreement_report(
            scorer,
            output,
            auto=auto,
            clinical=clinical,
            options=options,
            heading=load_settings().lab_heading if heading is None else heading,
            monitor=monitor,
        )
    print_notices(outcome.notices)
    print(*outcome.summary, f"Wrote {output}", sep="\n")
