"""Sending a result to the lab's outbox, and saying so until it has arrived."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sleepviewer.core import SleepviewerError
from sleepviewer.core.errors import describe
from sleepviewer.gui.banners import Banner
from sleepviewer.gui.context import Context
from sleepviewer.gui.plain import ask
from sleepviewer.gui.threads import BackgroundJob
from sleepviewer.review.unsent import forget_unsent, is_unsent, note_unsent, unsent_recordings

_TITLE = "Not sent"


def send_on_countersigning(context: Context) -> None:
    """Send the open study if the lab has an outbox. A failure is told, and leaves the countersignature standing."""
    path = context.review.recording.path
    try:
        if context.settings.outbox_folder:  # noted first, since the lab's folder may be what fails
            note_unsent(context.review.study_key, path)
        context.reload_settings()
        if context.settings.outbox_folder:
            send(context)
        else:
            forget_unsent(context.review.study_key)
    except (SleepviewerError, OSError) as error:
        context.jobs.changed.emit()
        _tell_failure(context, path, describe(error))


def send(context: Context) -> None:
    """Write the open study's result to the outbox, while the window goes on."""
    from sleepviewer.report.outbox import require_sendable, send_result

    context.reload_settings()
    review, settings = context.review, context.settings
    scoring, path = review.scoring(), review.recording.path
    require_sendable(scoring, review.recording, settings)
    review.require_current()  # an older result would replace a correction
    note_unsent(review.study_key, path)
    job = BackgroundJob(
        partial(send_result, scoring, review.analysis, settings),
        lambda _: context.say(f"The result of {path.name} is in the outbox."),
        partial(_tell_failure, context, path),
        "Sending to the medical record",
        apart=True,
    )
    context.jobs.start(_job_name(review.study_key), job)


def unsent_banners(context: Context) -> Iterator[Banner]:
    """Yield a banner if the open study's result should be in the outbox, and is not."""
    key = context.review.study_key
    if context.review.signed and is_unsent(key) and _job_name(key) not in context.jobs:
        answers = {"Send it": partial(context.attempt, send, context), "Do not send": partial(_give_up, context, key)}
        yield Banner("The result has not been sent to the medical record.", "red", answers, closable=False)


def remind_of_unsent(context: Context) -> None:
    """Name the results that an earlier run of the program left unsent."""
    unsent = unsent_recordings()
    if unsent:
        key, path = next(iter(unsent.items()))
        text = "\n".join(["These results have not been sent to the medical record:", "", *map(str, unsent.values())])
        answers = {
            f"Open {path.name}": partial(context.attempt, context.open_path, path),
            f"Do not send {path.name}": partial(_give_up, context, key),
        }
        ask(context.widget, _TITLE, text, answers, leave="Later")


def _give_up(context: Context, study_key: str) -> None:
    forget_unsent(study_key)
    context.jobs.changed.emit()


def _tell_failure(context: Context, path: Path, cause: str) -> None:
    text = f"The result of {path.name} has not been sent to the medical record.\n\n{cause}."
    ask(context.widget, _TITLE, f"{text}\n\nReport > Send to the medical record tries again.")


def _job_name(study_key: str) -> str:
    return f"outbox {study_key}"
