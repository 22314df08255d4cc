"""What a lab gains, or risks, by training on a few nights: real stages, on the Sleep-EDF features.

python benchmarks/lab_training.py DIR [--tune] [--people 5] [--folds 0 1 2 3] [--long-n1]

Each trial trains on one night of each of some people of a fold, and tests on that fold's other people. The files hold
no raw EEG, so the default here is the one shipped cascade that never saw the fold, and it is not told the site.
`--long-n1` stands in for a lab with a habit of its own: N2 within six minutes after wake is relabelled N1.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))  # model_training is not installed with the package

from model_training.sleep_edf import FOLD_COUNT, SleepEdfNight, read_nights, split_by_person
from sleepviewer.core import MODEL_STAGES, Integers, Stage
from sleepviewer.indices.concordance import confusion_matrix, kappa
from sleepviewer.staging.lab_inputs import LabInputs, region_columns
from sleepviewer.staging.spectral_inputs import profiles, spectral_inputs
from sleepviewer.staging.spectral_models import shipped_spectral_models
from sleepviewer.training.lab.examples import LabExample
from sleepviewer.training.lab.stages import validated_correction

LONG_N1_EPOCHS = 12
W, N1, N2 = (MODEL_STAGES.index(stage) for stage in (Stage.W, Stage.N1, Stage.N2))


def with_long_n1(stages: Integers) -> Integers:
    after_wake = np.convolve(stages == W, np.ones(LONG_N1_EPOCHS + 1))[: len(stages)] > 0
    return np.where(after_wake & (stages == N2), N1, stages)


def example_of(person: int, night: SleepEdfNight, fold: int, long_n1: bool) -> LabExample:
    shipped = shipped_spectral_models()
    default, _ = shipped.cascades[fold].run(spectral_inputs(profiles(night.features), shipped.rough_weights, False))
    inputs = LabInputs(default, {}, {"frontal": region_columns(night.features)})
    return LabExample(person, inputs, with_long_n1(night.stages) if long_n1 else night.stages)


def print_trial(training: list[LabExample], test: list[LabExample], tune: bool) -> None:
    started_s = time.process_time()
    correction, report = validated_correction(training, {each.person: [str(each.person)] for each in training}, tune)
    cpu_s = time.process_time() - started_s
    default = sum(confusion_matrix(each.stages, each.inputs.default.argmax(axis=1)) for each in test)
    lab = sum(confusion_matrix(each.stages, correction.probabilities(each.inputs).argmax(axis=1)) for each in test)
    print(*filter(None, [report.verdict, report.cascade_verdict]), sep="\n")
    print(
        f"{len(test)} other people: default {kappa(default):.3f}, lab {kappa(lab):.3f}. {cpu_s:.0f} s of CPU\n",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("features", type=Path)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--long-n1", action="store_true")
    parser.add_argument("--people", type=int, default=5)
    parser.add_argument("--folds", type=int, nargs="+", default=range(FOLD_COUNT))
    arguments = parser.parse_args()
    nights = read_nights(arguments.features)
    for fold in arguments.folds:
        one_each = {night.person: night for night in split_by_person(nights, fold)[1] if night.name.startswith("SC")}
        examples = [
            example_of(person, night, fold, arguments.long_n1) for person, night in enumerate(one_each.values())
        ]
        chosen = np.random.default_rng(fold).permutation(len(examples))[: arguments.people]
        training = [each for each in examples if each.person in chosen]
        print_trial(training, [each for each in examples if each.person not in chosen], arguments.tune)


if __name__ == "__main__":
    main()
