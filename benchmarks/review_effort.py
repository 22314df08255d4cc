"""Count the epochs that a simulated scorer must look at until the night agrees 95% with the reference.

Usage: python benchmarks/review_effort.py [--features DIR --folds FOLDER] [--night RECORDING SCORING]...

DIR holds the Sleep-EDF feature files, and FOLDER is what `python -m model_training.members --folds` wrote.
The trees, the cascade and the learner have not seen the people who are tested.
A night must last half an hour or more. Every review follows the real queue, through the public Python names.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from timeit import repeat
from typing import NamedTuple

import edfio
import numpy as np

import sleepviewer

sys.path.append(str(Path(__file__).parents[1]))  # model_training is not installed with the package

from model_training.simulated_scorer import TEST_FOLDS, Case, staged_case, unseen_nights
from model_training.sleep_edf import HALF_HOUR_EPOCHS, read_nights
from sleepviewer.core import EPOCH_S, MODEL_STAGES, Floats, Integers, Lights, Stage
from sleepviewer.core.prediction import most_likely_stages
from sleepviewer.formats.scorings.reading import read_scoring
from sleepviewer.indices.concordance import confusion_matrix, kappa, stage_codes
from sleepviewer.review import edits
from sleepviewer.review.assurance import stopping_advice
from sleepviewer.review.review import Review
from sleepviewer.review.stage_queue import STRETCH_EPOCHS
from sleepviewer.staging.learning import Learner
from sleepviewer.staging.remaining_errors import remaining_errors, spot_check
from sleepviewer.staging.stage_rules import CONFLICT_NAMES

TOLERATED_SHARE = 0.05
PARTIAL_SHARE = 0.1
SLIP_STEP = 5


class Walk(NamedTuple):
    case: Case
    order: list[int]
    looks: int  # until the night agreed
    advised_looks: int  # until the advice was to stop
    agreed_when_advised: bool

    @property
    def jumps(self) -> int:
        return int(np.count_nonzero(np.abs(np.diff(self.order[: self.looks])) > STRETCH_EPOCHS))


def tolerated(stages: Integers) -> float:
    return TOLERATED_SHARE * np.count_nonzero(stages >= 0)


def looks_in_fixed_order(probabilities: Floats, stages: Integers) -> int:
    """The least confident epoch first, and no suggestion ever changes."""
    wrong = ((probabilities.argmax(axis=1) != stages) & (stages >= 0))[np.argsort(probabilities.max(axis=1))]
    return int(np.argmax(wrong.sum() - np.cumsum([0, *wrong]) <= tolerated(stages)))


def walk(night: Review, stages: Integers) -> Walk:
    """Follow the queue until the night has agreed and may stop, and for a PARTIAL_SHARE."""
    order: list[int] = []
    looks = advised_looks = None
    agreed_when_advised = False
    while True:
        epoch = night.next_doubtful()
        agrees = np.count_nonzero((stage_codes(night.stages) != stages) & (stages >= 0)) <= tolerated(stages)
        if looks is None and agrees:
            looks = len(order)
        if advised_looks is None and stopping_advice(night).can_stop:
            advised_looks, agreed_when_advised = len(order), agrees
        if looks is not None and advised_looks is not None and len(order) >= PARTIAL_SHARE * len(night.counted_epochs):
            return Walk(Case(night.prediction, stages), order, looks, advised_looks, agreed_when_advised)
        night.set_stage(epoch, (*MODEL_STAGES, Stage.U)[stages[epoch]])
        order.append(epoch)


def review(case: Case) -> Walk:
    """Review a prediction that has no recording, on a blank one of its length. Nothing is saved."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "blank.edf"
        edfio.Edf([edfio.EdfSignal(np.zeros(len(case.stages) * EPOCH_S), 1, label="EEG C4-M1")]).write(path)
        with Review(sleepviewer.open_recording(path), "simulated", in_background=True) as night:
            night.set_prediction(case.prediction)
            return walk(night, case.stages)


def print_effort(title: str, walks: Sequence[Walk]) -> None:
    cases = [walk.case for walk in walks]
    fixed = np.array([looks_in_fixed_order(case.prediction.probabilities, case.stages) for case in cases])
    learned = np.array([walk.looks for walk in walks])
    epochs = sum(np.count_nonzero(case.stages >= 0) for case in cases)
    print(
        f"{title}, {len(cases)} with {epochs} epochs: fixed order {fixed.sum()} looks, the queue {learned.sum()} with "
        f"{sum(walk.jumps for walk in walks)} jumps; fewer looks in {np.sum(learned < fixed)}, "
        f"more in {np.sum(learned > fixed)}\n  May stop after {sum(walk.advised_looks for walk in walks)} looks; "
        f"{sum(walk.agreed_when_advised for walk in walks)} of {len(walks)} then agreed",
        flush=True,
    )


def print_paging(cases: Sequence[Case]) -> None:
    """Page through the night in order, and count the suggestions that are wrong when they come on the screen."""
    without = with_learning = 0
    for case in cases:
        learner, sampled = Learner(case.prediction), range(0, len(case.stages), 40)
        without += np.isin(sampled, case.wrong(case.prediction.probabilities)).sum()
        with_learning += sum(at in case.wrong(learner.adapt(case.decisions(range(at))).probabilities) for at in sampled)
    print(f"Paging in order, every 40th epoch: {without} corrections without learning, {with_learning} with it")


def print_calibration(walks: Sequence[Walk], share: float, spot_checked: bool) -> None:
    rows = []
    for case, order, *_ in walks:
        decisions = case.decisions(order[: int(share * len(case.stages))])
        checks = spot_check(case.prediction, decisions) if spot_checked else []
        decisions |= case.decisions(checks)
        probabilities = Learner(case.prediction).adapt(decisions).probabilities
        suggestions = most_likely_stages(probabilities, case.stages < 0)
        estimate = remaining_errors(case.prediction, probabilities, suggestions, decisions, checks)
        true = len(np.setdiff1d(case.wrong(probabilities), list(decisions)))
        rows.append((estimate.expected, true, estimate.low <= true <= estimate.high))
    expected, found, covered = np.mean(rows, axis=0)
    print(
        f"Remaining errors after {share:.0%}{' and a spot check' if spot_checked else ''}: estimated {expected:.0f} "
        f"a night, true {found:.0f}; the interval holds on {covered:.0%} of nights",
        flush=True,
    )


def review_features(features: Path, folds: Path) -> None:
    unseen = list(unseen_nights(read_nights(features), folds, TEST_FOLDS))
    nights = [review(staged_case(members, night)) for members, night in unseen]
    print_effort("Whole nights", nights)
    print_effort(
        "Half hours",
        [
            review(staged_case(members, night, slice(first, first + HALF_HOUR_EPOCHS), fpz_cz=False))
            for members, night in unseen
            for first in range(40, len(night.stages) - HALF_HOUR_EPOCHS, 300)
        ],
    )
    print_paging([walk.case for walk in nights])
    for share, spot_checked in ((0, False), (PARTIAL_SHARE, False), (PARTIAL_SHARE, True)):
        print_calibration(nights, share, spot_checked)


def review_between(path: Path, stages: Integers, lights: Lights) -> Walk:
    """Stage the time between the lights alone, and review it."""
    counted = lights.span(len(stages))
    with sleepviewer.open_review(path, scorer=f"simulated {counted.start} to {counted.stop}") as night:
        night.apply(edits.set_lights(night, lights))
        night.auto_stage()
        return walk(night, np.where(np.isin(np.arange(len(stages)), counted), stages, -1))


def print_slips(case: Case) -> None:
    """Decide one epoch wrongly, as the first decision of the night, and count the other epochs that it turns."""
    learner, first = Learner(case.prediction), case.prediction.probabilities.argmax(axis=1)
    turned = []
    for epoch in np.flatnonzero(case.stages >= 0)[::SLIP_STEP]:
        for stage in set(MODEL_STAGES) - {MODEL_STAGES[case.stages[epoch]]}:
            turned.append(np.count_nonzero(learner.adapt({epoch: stage}).probabilities.argmax(axis=1) != first))
    print(
        f"  {len(turned)} wrong keys, each alone: a median of {np.median(turned):g} epochs turn, at most {max(turned)}"
    )


def print_conflicts(path: Path, stages: Integers) -> None:
    """Count the first suggestions that go against a rule, with the detector's arousals, and the wrong ones of those."""
    with sleepviewer.open_review(path, scorer="conflicts") as night:
        night.auto_stage()
        night.auto_detect()
        first, conflicts, epochs = stage_codes(night.stages), night.suggestions.rules.conflicts, np.arange(len(stages))
    print(f"  Kappa before any decision: {kappa(confusion_matrix(stages, first)):.3f}")
    for conflict, name in CONFLICT_NAMES.items():
        found, in_reference = ((conflicts[epochs, codes] == conflict) & (stages >= 0) for codes in (first, stages))
        wrong = np.count_nonzero(found & (first != stages))
        print(f"  {name}: {found.sum()} suggested, {wrong} of them wrong; {in_reference.sum()} in the reference")


def print_update_time(case: Case) -> None:
    learner, decisions = Learner(case.prediction), case.decisions(range(0, len(case.stages), 2))
    seconds = min(repeat(lambda: learner.adapt(decisions), number=1))
    print(f"  An update with half the night decided: {1000 * seconds:.0f} ms")


def review_recording(path: Path, scoring: Path) -> None:
    stages = stage_codes(read_scoring(scoring, sleepviewer.open_recording(path)).stages)
    half_hour_s = HALF_HOUR_EPOCHS * EPOCH_S
    starts_s = range(0, len(stages) // HALF_HOUR_EPOCHS * half_hour_s, half_hour_s)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(path, folder))
        whole = review_between(copy, stages, Lights())
        print_effort(path.name, [whole])
        print_conflicts(copy, stages)
        print_slips(whole.case)
        print_update_time(whole.case)
        print_effort("Its half hours", [review_between(copy, stages, Lights(at, at + half_hour_s)) for at in starts_s])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--features", type=Path, metavar="DIR")
    parser.add_argument("--folds", type=Path, metavar="FOLDER")
    parser.add_argument("--night", type=Path, nargs=2, action="append", default=[], metavar=("RECORDING", "SCORING"))
    arguments = parser.parse_args()
    if bool(arguments.features) != bool(arguments.folds) or not (arguments.features or arguments.night):
        parser.error("give --features with --folds, or --night")
    for recording, scoring in arguments.night:
        review_recording(recording, scoring)
    if arguments.features:
        review_features(arguments.features, arguments.folds)


if __name__ == "__main__":
    main()
