"""Staging the studies that wait in a worklist."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.core import Lights, Prediction, Recording, SleepviewerError
from sleepviewer.formats.recordings import open_recording
from sleepviewer.gui.context import Context
from sleepviewer.gui.threads import BackgroundJob
from sleepviewer.review.review import Review


def stage_upcoming(context: Context, paths: Sequence[Path], after_each: Callable[[], object]) -> None:
    """Stage studies one after another, also while another night is being scored."""
    for index, path in enumerate(paths):
        try:
            recording = open_recording(path)
            with Review(recording, context.scorer) as review:
                if review.read_only or review.blind or review.is_staged or not review.study.type.is_staged:
                    continue
                review.adopt_recording_marks()
                _stage(context, recording, review.study.lights, paths[index + 1 :], after_each)
                return
        except (SleepviewerError, OSError) as error:
            context.say(f"{path.name} was not staged: {error}")


def _stage(
    context: Context, recording: Recording, lights: Lights, rest: Sequence[Path], after_each: Callable[[], object]
) -> None:
    scorer = context.scorer

    def keep(prediction: Prediction) -> None:
        with Review(recording, scorer) as review:
            # A night that was opened meanwhile is staged by its window.
            if not review.read_only and (not review.prediction or review.has_first_look):
                review.adopt_recording_marks()
                context.attempt(partial(review.set_prediction, prediction, keep_shown=True))
        go_on()

    def go_on(reason: str = "") -> None:
        if reason:
            context.say(f"{recording.path.name} was not staged: {reason}")
        after_each()
        stage_upcoming(context, rest, after_each)

    work = partial(NightAnalysis(recording, context.settings.lab).stage, lights)
    context.jobs.start(
        "upcoming", BackgroundJob(work, keep, go_on, f"Staging upcoming studies, {len(rest) + 1} to go", apart=True)
    )
