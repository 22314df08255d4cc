"""The epochs on which a night's latencies and its wake after sleep onset rest."""

from collections.abc import Iterator

from sleepviewer.indices.sleep import SleepSummary


def night_landmarks(sleep: SleepSummary) -> Iterator[tuple[str, int]]:
    """Yield the name and the epoch of each. The final awakening has two: the last of sleep, and the next."""
    if sleep.sleep_onset is not None:
        yield "Sleep onset", sleep.sleep_onset
    if sleep.first_rem is not None:
        yield "The first R epoch", sleep.first_rem
    if sleep.last_sleep is not None:
        if sleep.last_sleep + 1 in sleep.epochs:
            yield "The final awakening", sleep.last_sleep
            yield "The final awakening", sleep.last_sleep + 1
        else:
            yield "The last epoch of sleep", sleep.last_sleep
