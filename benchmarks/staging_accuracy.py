"""Measure staging on raw recordings that a person has scored.

Usage: python benchmarks/staging_accuracy.py [--night RECORDING SCORING]... [--own-code RECORDING]...

--night compares each member and the ensemble with the scoring, also after spoiling the recording's first EEG.
--own-code compares our runner of GSSC's networks with GSSC's own code, for the same pairing of channels.
"""

import argparse
import contextlib
import io
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import mne
import numpy as np
from msgspec import structs
from numpy.typing import DTypeLike
from sklearn.metrics import roc_auc_score

from sleepviewer import open_recording
from sleepviewer.core import EPOCH_S, SILENT, Floats, Integers, Lights, Recording
from sleepviewer.core.threads import thread_team
from sleepviewer.dsp.resampling import resampled
from sleepviewer.formats.scorings.reading import read_scoring
from sleepviewer.indices.concordance import confusion_matrix, kappa, stage_codes
from sleepviewer.models.gssc import load_gssc
from sleepviewer.staging.ensemble import GSSC_MEMBER
from sleepviewer.staging.inputs import StagingChannels, staging_inputs
from sleepviewer.staging.pairings import Pairings
from sleepviewer.staging.stager import stage_recording
from sleepviewer.staging.usable_traces import usable_traces
from sleepviewer.training.classifiers import log_loss

HALF_HOUR_S = 1800


@dataclass
class OneSignal:
    samples: Floats

    def read(self, channel: int, first: int, count: int, dtype: DTypeLike) -> Floats:
        positions = np.arange(first, first + count)
        inside = (positions >= 0) & (positions < len(self.samples))
        return np.where(inside, self.samples.take(positions, mode="clip"), np.nan).astype(dtype)


def print_row(name: str, probabilities: Floats, stages: Integers) -> None:
    scored = (stages >= 0) & ~np.isnan(probabilities[:, 0])
    probabilities, stages = probabilities[scored], stages[scored]
    best, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    figures = kappa(confusion_matrix(stages, best)), np.mean(best == stages), confidence.mean()
    figures += log_loss(probabilities, stages), roc_auc_score(best == stages, confidence)
    print(f"{name:34}", *(f"{figure:10.3f}" for figure in figures), flush=True)


def spoiled_versions(recording: Recording, stages: Integers) -> Iterator[tuple[str, Recording, Integers]]:
    """Yield the first EEG with a fault, and the stages of the epochs that the fault leaves alone."""
    eeg = staging_inputs(recording).eeg[0]
    samples = recording.read_derivation(eeg, 0, len(stages) * EPOCH_S).reshape(len(stages), -1)

    def alone(epochs: Floats, unit: str = "uV") -> Recording:
        rate_hz = epochs.shape[1] / EPOCH_S
        channel = structs.replace(recording.channels[eeg.terms[0][0]], rate_hz=rate_hz, unit=unit)
        return replace(
            recording, channels=(channel,), duration_s=len(epochs) * EPOCH_S, source=OneSignal(epochs.ravel())
        )

    rng = np.random.default_rng(0)
    hit = np.arange(len(stages)) * 8 // len(stages) == 4
    for name, fault in (("railed", 3000), ("of 1 mV noise", rng.normal(0, 1000, samples.shape))):
        yield f"An eighth of the night {name}", alone(np.where(hit[:, None], fault, samples)), np.where(hit, -1, stages)
    yield "At 50 Hz", alone(resampled(samples.ravel(), 50 * EPOCH_S * len(stages)).reshape(len(stages), -1)), stages
    yield "In an unknown unit", alone(samples / 1e5, ""), stages
    wake = np.resize(samples[stages == 0], (len(stages), samples.shape[1]))
    yield "After as long again of wake", alone(np.vstack([wake, samples])), np.r_[np.full(len(stages), -1), stages]


def measure_night(path: Path, scoring: Path) -> None:
    recording = open_recording(path)
    stages = stage_codes(read_scoring(scoring, recording).stages)
    prediction = stage_recording(recording)
    print(
        f"\n{path.name:34}", *(f"{name:>10}" for name in ("kappa", "accuracy", "confidence", "log loss", "error AUC"))
    )
    for name, probabilities in {**prediction.members, "Ensemble": prediction.probabilities}.items():
        print_row(name, probabilities, stages)
    starts_s = range(0, recording.epoch_count * EPOCH_S, HALF_HOUR_S)
    parts = [stage_recording(recording, lights=Lights(start_s, start_s + HALF_HOUR_S)) for start_s in starts_s]
    print_row("Half hours alone, GSSC", np.nansum([part.members[GSSC_MEMBER] for part in parts], axis=0), stages)
    print_row("Half hours alone, ensemble", np.nansum([part.probabilities for part in parts], axis=0), stages)
    for name, spoiled, known in spoiled_versions(recording, stages):
        print_row(name, stage_recording(spoiled).probabilities, known)


def our_labels(recording: Recording, inputs: StagingChannels) -> Integers:
    with thread_team() as team:
        eeg, eog = usable_traces(recording, inputs, range(recording.epoch_count), team, SILENT)
        pairings = Pairings(load_gssc(), team, recording.epoch_count)
        pairings.start(eeg[0], eog[0] if eog else None)
        return pairings.results[0].result().reading.night_logits.argmax(axis=1)


def their_labels(recording: Recording, inputs: StagingChannels) -> Integers:
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # its loader predates torch's refusal of pickled modules
    from gssc.infer import EEGInfer

    eeg, eog = ([derivation.label for derivation in group] for group in (inputs.eeg, inputs.eog))
    volts = [recording.read_derivation(derivation) * 1e-6 for derivation in (*inputs.eeg, *inputs.eog)]
    with (
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        mne.use_log_level("error"),
    ):
        raw = mne.io.RawArray(volts, mne.create_info(eeg + eog, inputs.eeg[0].rate_hz, "eeg"))
        return EEGInfer(use_cuda=False).mne_infer(raw, 16, eeg, eog, eeg_drop=False, eog_drop=not eog)[0]


def compare_with_own_code(path: Path) -> None:
    recording = open_recording(path)
    automatic = staging_inputs(recording)
    inputs = StagingChannels(automatic.eeg[:1], automatic.eog[:1])
    theirs = their_labels(recording, inputs)
    same = our_labels(recording, inputs)[: len(theirs)] == theirs  # it drops the last epoch
    pairing = " with ".join(derivation.label for derivation in (*inputs.eeg, *inputs.eog))
    print(f"{path.name}, {pairing}: GSSC's own labels in {same.sum()} of {len(same)} epochs, {same.mean():.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--night", type=Path, nargs=2, action="append", default=[], metavar=("RECORDING", "SCORING"))
    parser.add_argument("--own-code", type=Path, action="append", default=[], metavar="RECORDING")
    arguments = parser.parse_args()
    if not (arguments.night or arguments.own_code):
        parser.error("give --night or --own-code")
    for path in arguments.own_code:
        compare_with_own_code(path)
    for recording, scoring in arguments.night:
        measure_night(recording, scoring)


if __name__ == "__main__":
    main()
