"""Each scorer against the reference, as far as one person may see it; and the reference's signature."""

import datetime as dt
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from sleepviewer.agreement.events import EVENT_FIGURES, EVENT_KINDS, event_figures
from sleepviewer.core import ReviewError
from sleepviewer.indices.concordance import kappa, overall_agreement
from sleepviewer.review.rounds.comparing import Disagreement, SampleComparison, compare_sample
from sleepviewer.review.rounds.document import Round, RoundSignature, read_round, write_round
from sleepviewer.review.rounds.work import SampleWork, scorers_of, work_of
from sleepviewer.review.saved import scoring_of

_POOR_POSITIVE_AGREEMENT = 0.5


class RoundVerdict(StrEnum):
    PASS = "Pass"
    BELOW = "Below the mark"
    UNFINISHED = "Unfinished"
    WAITING = "Waiting"  # for the reference's samples, or for those of whoever looks


class Measure(NamedTuple):
    """The agreement on stages or on one kind of event, over all compared samples."""

    label: str
    epoch_count: int
    figures: dict[str, float | None]  # by EVENT_FIGURES; stages have the first two
    meets_mark: bool


class ScorerResult(NamedTuple):
    scorer: str
    work: list[SampleWork]
    compared: list[int]  # the samples' numbers
    measures: dict[str, Measure]
    disagreements: list[Disagreement]
    verdict: RoundVerdict


class RoundResults(NamedTuple):
    round: Round
    reference_work: list[SampleWork]
    scorers: list[ScorerResult]
    withheld: list[int]  # the numbers of the samples that the viewer has not finished

    @property
    def is_over(self) -> bool:
        """Whether everybody who is known to take part has done all that they can."""
        all_work = [*self.reference_work, *(work for each in self.scorers for work in each.work)]
        return bool(self.round.document.signature) or all(work.finished for work in all_work)

    @property
    def notices(self) -> list[str]:
        """What a reader must know."""
        notices = [f"Sample {number} is left out until you have finished it." for number in self.withheld]
        for work in self.reference_work:
            if not work.finished and work.sample.number not in self.withheld:
                notices.append(f"Sample {work.sample.number} is left out, since the reference has not finished it.")
        for sample in self.round.document.samples:
            lacking = {kind.scoring_pass for kind in EVENT_KINDS.values()}.difference(sample.passes)
            if lacking:
                notices.append(f"Sample {sample.number} is left out for {' and '.join(sorted(lacking))}: no sensor.")
        return [*notices, *(notice for each in self.scorers for notice in _flattered(each))]


def round_results(path: Path, viewer: str) -> RoundResults:
    """Return the results of the samples that `viewer` has finished, or of all once the round is signed."""
    drawn = read_round(path)
    withheld = [work.sample.number for work in work_of(drawn, viewer) if not work.finished]
    if drawn.document.signature:
        withheld = []
    reference_work = work_of(drawn, drawn.document.reference)
    scorers = [_scorer_result(drawn, scorer, reference_work, withheld) for scorer in scorers_of(drawn)]
    return RoundResults(drawn, reference_work, scorers, withheld)


def sign_round(path: Path, signer: str, corrective_actions: str) -> None:
    """Close a round under the reference's name. Samples that are unfinished now stay so."""
    results = round_results(path, signer)
    drawn, actions = results.round, corrective_actions.strip()
    not_passed = [each.scorer for each in results.scorers if each.verdict is not RoundVerdict.PASS]
    if drawn.document.signature:
        raise ReviewError("The round is signed already")
    if not drawn.is_reference(signer):
        raise ReviewError(f"Only the reference scorer, {drawn.document.reference}, signs the round")
    if results.withheld:
        raise ReviewError("The reference must finish every sample before signing")
    if not any(each.compared for each in results.scorers):
        raise ReviewError("No scorer has finished a sample yet")
    if not_passed and not actions:
        raise ReviewError(f"Write the corrective actions for {', '.join(not_passed)}")
    all_work = [*results.reference_work, *(work for each in results.scorers for work in each.work)]
    seals = {drawn.sample_path(work.sample, work.scorer).name: work.finished.seal for work in all_work if work.finished}
    scorers = tuple(each.scorer for each in results.scorers)
    signature = RoundSignature(dt.datetime.now().astimezone(), actions, scorers, seals)
    write_round(Round(drawn.path, replace(drawn.document, signature=signature)), drawn.path)


def _scorer_result(drawn: Round, scorer: str, reference_work: list[SampleWork], withheld: list[int]) -> ScorerResult:
    work = work_of(drawn, scorer)
    compared = {
        own.sample.number: compare_sample(own.sample, scoring_of(reference.finished), scoring_of(own.finished))
        for reference, own in zip(reference_work, work, strict=True)
        if reference.finished and own.finished and own.sample.number not in withheld
    }
    measures = dict(_measures(list(compared.values()), drawn.document.pass_mark_pct)) if compared else {}
    if not all(each.finished for each in work):
        verdict = RoundVerdict.UNFINISHED
    elif len(compared) < len(work):
        verdict = RoundVerdict.WAITING
    else:
        verdict = RoundVerdict.PASS if all(measure.meets_mark for measure in measures.values()) else RoundVerdict.BELOW
    disagreements = [found for each in compared.values() for found in each.disagreements]
    return ScorerResult(scorer, work, list(compared), measures, disagreements, verdict)


def _measures(compared: Sequence[SampleComparison], pass_mark_pct: float) -> Iterator[tuple[str, Measure]]:
    def measure(label: str, epoch_count: int, values: Sequence[float]) -> Measure:
        figures = {name: None if np.isnan(value) else value for name, value in zip(EVENT_FIGURES, values, strict=False)}
        return Measure(label, epoch_count, figures, round(100 * values[0], 9) >= pass_mark_pct)

    matrix = np.sum([each.stages for each in compared], axis=0)
    yield "stages", measure("Stages", int(matrix.sum()), [float(overall_agreement(matrix)), float(kappa(matrix))])
    for name, kind in EVENT_KINDS.items():
        by_sample = [each.events[name] for each in compared if name in each.events]
        if by_sample:
            counts = np.sum(by_sample, axis=0)
            yield name, measure(kind.label, int(counts[:4].sum()), event_figures(counts).tolist())


def _flattered(result: ScorerResult) -> Iterator[str]:
    labels = []
    for measure in result.measures.values():
        positive = measure.figures.get("positive_agreement")
        if measure.meets_mark and positive is not None and positive < _POOR_POSITIVE_AGREEMENT:
            labels.append(measure.label)
    if labels:
        kinds = ", ".join(labels)
        yield f"{result.scorer} meets the mark through empty epochs, with positive agreement under 50%: {kinds}."
