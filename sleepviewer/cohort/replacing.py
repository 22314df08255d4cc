"""An automatic scoring may replace an earlier one, but never a person's work."""

from pathlib import Path

from sleepviewer.core import FormatError, Recording, Scoring, SleepviewerError
from sleepviewer.formats.scorings.reading import ChoiceNeeded, read_scoring
from sleepviewer.formats.scorings.writing import ending_of, write_scoring


def write_automatic(scoring: Scoring, output: Path, recording: Recording) -> None:
    # A stage per line cannot say who made it, so the user's choice of its name decides.
    if output.is_file() and ending_of(output) != ".txt" and _would_lose_work(output, scoring, recording):
        raise SleepviewerError(f"{output} holds a person's scoring and is never written over; choose another name")
    write_scoring(scoring, output, recording)


def _would_lose_work(output: Path, new: Scoring, recording: Recording) -> bool:
    try:
        old = read_scoring(output, recording)
    except ChoiceNeeded:
        return True
    except FormatError:
        return False
    return not _work_in(old) <= _work_in(new)


def _work_in(scoring: Scoring) -> set[tuple[int, str]]:
    epochs = enumerate(zip(scoring.stages, scoring.statuses, strict=True))
    return {(epoch, stage) for epoch, (stage, status) in epochs if stage and status.by_person} | {
        (round(event.onset_s), event.type) for event in scoring.events if event.status.by_person
    }
