"""What each nap of an MSLT, or trial of an MWT, shows by the rules of its test."""

from collections.abc import Iterator
from typing import NamedTuple

from sleepviewer.core import EPOCH_S, Integers, Lights, Rules, Stage, Study, StudyType
from sleepviewer.indices.sleep import CODES, REM, WAKE, SleepSummary, summarise_codes


class Nap(NamedTuple):
    name: str  # such as "Nap 2" or "Trial 2"
    sleep: SleepSummary  # all that lies between its lights, in time or not
    latency_min: float | None  # None until it is wholly staged
    sleep_onset: int | None  # this and the next are epochs; None too where sleep came after the time allowed
    first_rem: int | None
    rem_latency_min: float | None
    is_soremp: bool
    due_end_s: float  # when the rules end it

    @property
    def missing_min(self) -> float:
        """How much too early the lights came on. Half an epoch or less is nothing, as epochs go by their midpoints."""
        missing_s = self.due_end_s - self.sleep.stop_s
        return missing_s / 60 if missing_s > EPOCH_S / 2 and self.latency_min is not None else 0


def period_noun(study_type: StudyType) -> str:
    """Return what a study calls one period between lights."""
    return {StudyType.MSLT: "Nap", StudyType.MWT: "Trial"}.get(study_type, "Period")


def allowed_min(study: Study) -> float:
    """Return how long a nap or a trial waits for sleep, which is also the latency of one without it."""
    return study.rules.mwt_trial_min if study.type is StudyType.MWT else study.rules.mslt_nap_min


def is_soremp(rem_latency_min: float | None, rules: Rules) -> bool:
    """Whether R came early enough to be a sleep-onset R period. An epoch that starts at the limit lies beyond it."""
    return rem_latency_min is not None and rem_latency_min < rules.soremp_within_min


def naps_of(codes: Integers, study: Study) -> list[Nap]:
    """Return the study's naps in order, from each epoch's code. Without lights marks, the scored span is one."""
    periods = summarise_codes(codes, study.lights).lights.periods
    noun = period_noun(study.type)
    return [_nap(f"{noun} {number}", codes, lights, study) for number, lights in enumerate(periods, 1)]


def landmarks(nap: Nap) -> Iterator[tuple[str, int]]:
    """Yield the name and the epoch of a nap's sleep onset, of the epoch before, and of its first R."""
    if nap.sleep_onset is not None:
        yield "sleep onset", nap.sleep_onset
        if nap.sleep_onset - 1 in nap.sleep.epochs:
            yield "the epoch before sleep onset", nap.sleep_onset - 1
    if nap.first_rem is not None:
        yield "the first R epoch", nap.first_rem


def _nap(name: str, codes: Integers, lights: Lights, study: Study) -> Nap:
    sleep, limit_min = summarise_codes(codes, lights), allowed_min(study)
    is_staged = sleep.tst_min is not None and not sleep.not_scored_min
    limit_s = sleep.start_s + limit_min * 60
    onset = sleep.sleep_onset
    if onset is None or onset not in Lights(sleep.start_s, limit_s).span(len(codes)):
        return Nap(name, sleep, limit_min if is_staged else None, None, None, None, False, limit_s)
    latency_min = sleep.sl_min if is_staged else None
    if study.type is StudyType.MWT:
        end_s = min(_unequivocal_sleep_s(codes, sleep, study.rules) or limit_s, limit_s)
        return Nap(name, sleep, latency_min, onset, None, None, False, end_s)
    end_s = onset * EPOCH_S + study.rules.soremp_within_min * 60
    has_soremp = is_soremp(sleep.rem_latency_min, study.rules)
    return Nap(name, sleep, latency_min, onset, sleep.first_rem, sleep.rem_latency_min, has_soremp, end_s)


def _unequivocal_sleep_s(codes: Integers, sleep: SleepSummary, rules: Rules) -> float | None:
    """Return the end of the first run of enough N1 epochs, or of the first epoch of any other sleep."""
    n1_count = 0
    for epoch in sleep.epochs:
        is_n1 = codes[epoch] == CODES[Stage.N1]
        n1_count = n1_count + 1 if is_n1 else 0
        if n1_count >= rules.mwt_n1_count or (WAKE < codes[epoch] <= REM and not is_n1):
            return (epoch + 1) * EPOCH_S
    return None
