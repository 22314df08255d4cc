"""The `report` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from msgspec import structs
from typer import Argument, Option

from sleepviewer.analysis.lab import StudyChoice
from sleepviewer.cli.cohorts import Scheduler, Workers, chosen_ending, format_option, is_cohort, run_many
from sleepviewer.cli.console import print_notices, progress_bar
from sleepviewer.cli.scoring_options import reads_scorings
from sleepviewer.cli.study_options import RulesOption, StudyOption
from sleepviewer.cohort.reporting import ReportJob
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.formats.scorings.saved_layouts import with_saved_layouts
from sleepviewer.review.settings import load_settings

HeadingOption = Annotated[
    str | None, Option("--heading", help="The lab's heading. The default is the one in the window's settings.")
]


@reads_scorings
def report(
    sources: Annotated[list[Path], Argument(help="Recordings, or scorings alone, or folders of them.")],
    output: Annotated[
        Path, Option("--output", "-o", help=f"The report to write: {', '.join(ReportJob.endings)}; for many, a folder.")
    ],
    scoring: Annotated[
        Path | None, Option(help="The recording's scoring, in place of its saved review; for many, a folder.")
    ] = None,
    heading: HeadingOption = None,
    study: StudyOption = None,
    rules: RulesOption = None,
    ending: Annotated[str, format_option(ReportJob)] = "",
    workers: Workers = None,
    scheduler: Scheduler = "",
    options: ReadOptions = NO_CHOICES,
) -> None:
    """Write the report of a night, or one for each of many."""
    settings = load_settings()
    style = settings.report_style if heading is None else structs.replace(settings.report_style, heading=heading)
    job = ReportJob(chosen_ending(ReportJob, ending), settings.lab, StudyChoice(study, rules), options, style)
    if is_cohort(sources, output, ending, scheduler):
        run_many(replace(job, options=with_saved_layouts(options)), sources, output, workers, scheduler, scoring)
        return
    with progress_bar("Writing the report") as monitor:
        results = job.write(sources[0], output, scoring, monitor)
    provisional = (
        ["Provisional: it rests on suggestions that nobody has checked."] if results.figures.provisional else []
    )
    print_notices([*results.notices, *provisional, *results.figures.caveats])
    print(f"Wrote {output}")
