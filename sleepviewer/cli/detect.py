"""The `detect` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sleepviewer.analysis.lab import StudyChoice
from sleepviewer.cli.cohorts import (
    Scheduler,
    Workers,
    check_is_folder,
    chosen_ending,
    format_option,
    is_cohort,
    run_many,
)
from sleepviewer.cli.console import print_notices, progress_bar
from sleepviewer.cli.scoring_options import reads_scorings
from sleepviewer.cli.study_options import RulesOption, StudyOption
from sleepviewer.cohort.detection import DetectJob, detect_file, suggested_counts
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.formats.scorings.saved_layouts import with_saved_layouts
from sleepviewer.formats.scorings.writing import export_notices
from sleepviewer.review.settings import load_settings


@reads_scorings
def detect(
    recordings: Annotated[list[Path], Argument(help="The recordings to search, or folders of them.")],
    output: Annotated[
        Path, Option("--output", "-o", help="The scoring to write, such as night.events.csv; for many, a folder.")
    ],
    scoring: Annotated[
        Path | None, Option(help="Keep this scoring's stages and events, and do not stage; for many, a folder.")
    ] = None,
    minutes: Annotated[
        Path | None, Option(help="Also write each minute's probability of apnea, as CSV; for many, a folder.")
    ] = None,
    waves: Annotated[bool, Option("--waves", help="Also give spindles, K-complexes and rapid eye movements.")] = False,
    study: StudyOption = None,
    rules: RulesOption = None,
    ending: Annotated[str, format_option(DetectJob)] = "",
    workers: Workers = None,
    scheduler: Scheduler = "",
    options: ReadOptions = NO_CHOICES,
) -> None:
    """Suggest apneas, hypopneas, desaturations, arousals, limb movements, snoring and body position."""
    job = DetectJob(
        chosen_ending(DetectJob, ending),
        load_settings().lab,
        StudyChoice(study, rules),
        options=options,
        gives_waves=waves,
    )
    if is_cohort(recordings, output, ending, scheduler):
        check_is_folder(minutes, "--minutes")
        job = replace(job, minutes_folder=minutes and minutes.resolve(), options=with_saved_layouts(options))
        run_many(job, recordings, output, workers, scheduler, scoring)
        return
    with progress_bar("Detecting") as monitor:
        result, by_minute = detect_file(recordings[0], output, job, scoring, minutes, monitor)
    print_notices([*result.notices, *export_notices(result, output)])
    counts = ", ".join(f"{kind.value} {count}" for kind, count in suggested_counts(result).most_common())
    print(f"Wrote {output}. Suggested: {counts or 'no events'}.")
    estimate = by_minute.estimate if by_minute else None
    if estimate:
        print(f"Estimate from {estimate.sensors} alone, not a scored index: {estimate.text}.")
