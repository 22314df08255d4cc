"""Stage a recording."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sleepviewer import __version__
from sleepviewer.core import EPOCH_S, SILENT, Lights, ModelError, Monitor, Prediction, Recording, Scoring, Status
from sleepviewer.models import gssc
from sleepviewer.staging.ensemble import Verdict, combine
from sleepviewer.staging.inputs import staging_inputs
from sleepviewer.staging.pairings import Pairings, paired
from sleepviewer.staging.traces import Trace
from sleepviewer.staging.usable_traces import covered, usable_traces
from sleepviewer.staging.workers import wait_for, workers

MODEL_NAME = f"Sleepviewer {__version__} ensemble with {gssc.NAME}"
MOST_HOURS = 240
_NO_LIGHTS = Lights()
_READING_SHARE = 0.1


def stage_recording(
    recording: Recording,
    *,
    lights: Lights = _NO_LIGHTS,
    eeg: Sequence[str] = (),
    eog: Sequence[str] = (),
    model: Path | None = None,
    monitor: Monitor = SILENT,
    preview: Callable[[Prediction], object] | None = None,
) -> Prediction:
    """Stage every whole epoch between the lights. Raises `ModelError` where that cannot be done.

    `eeg` and `eog` name channels in place of the automatic choice, and `model` is a folder that `train` wrote. Where
    there are several channels, `preview` gets a first hypnogram from the best one while the others are still running.
    """
    inputs = staging_inputs(recording, eeg, eog)
    epochs = _staged_epochs(recording, lights)
    with workers() as team:
        networks = team.submit(gssc.load_gssc)
        eeg_traces, eog_traces = usable_traces(recording, inputs, epochs, team, monitor.part(0, _READING_SHARE))
        first, *others = paired(*([trace for trace in kind if trace.used.any()] for kind in (eeg_traces, eog_traces)))
        pairings = Pairings(networks.result(), team)
        pairings.start(*first)
        first_tasks = list(pairings.tasks)
        for pair in others:
            pairings.start(*pair)
        first_done = _READING_SHARE + (1 - _READING_SHARE) * len(first_tasks) / len(pairings.tasks)
        wait_for(first_tasks, monitor.part(_READING_SHARE, first_done), "Staging")
        if preview and others:
            preview(_prediction(recording, epochs, combine([pairings.results[0].result()]), eeg_traces, []))
        wait_for(pairings.tasks[len(first_tasks) :], monitor.part(first_done, 1), "Staging")
        verdict = combine([result.result() for result in pairings.results])
    monitor.step(1, "Staging")
    return _prediction(recording, epochs, verdict, eeg_traces, eog_traces)


def suggested_scoring(recording: Recording, prediction: Prediction, lights: Lights = _NO_LIGHTS) -> Scoring:
    """Return a prediction as a scoring that nobody has reviewed."""
    counted = lights.epochs(recording.epoch_count)
    stages = tuple(stage if epoch in counted else None for epoch, stage in enumerate(prediction.stages))
    return Scoring(
        stages=stages,
        statuses=tuple(Status.SUGGESTED if stage else Status.NOT_SCORED for stage in stages),
        lights=lights,
        start=recording.start,
        patient=recording.patient,
        probabilities=prediction.probabilities,
        model=prediction.model,
        notices=prediction.notices,
    )


def _staged_epochs(recording: Recording, lights: Lights) -> range:
    epochs = lights.epochs(recording.epoch_count)
    if not recording.epoch_count:
        raise ModelError(f"the recording lasts {recording.duration_s:g} s, and staging needs an epoch of {EPOCH_S} s")
    if not epochs:
        raise ModelError("no epoch lies between lights off and lights on; move the marks")
    if (hours := len(epochs) * EPOCH_S / 3600) > MOST_HOURS:
        raise ModelError(f"{hours:.0f} hours are more than the {MOST_HOURS} that can be staged; mark the lights")
    return epochs


def _prediction(
    recording: Recording, epochs: range, verdict: Verdict, eeg: Sequence[Trace], eog: Sequence[Trace]
) -> Prediction:
    def whole(rows: NDArray[Any]) -> NDArray[Any]:
        """Add the epochs outside the lights."""
        margins = [(epochs.start, recording.epoch_count - epochs.stop)] + [(0, 0)] * (rows.ndim - 1)
        return np.pad(rows, margins, constant_values=False if rows.dtype == bool else np.nan)

    return Prediction(
        model=MODEL_NAME,
        probabilities=whole(verdict.probabilities),
        unscorable=whole(~covered(eeg)),
        lost={trace.derivation.label: whole(~trace.used) for trace in (*eeg, *eog)},
        members={name: whole(rows) for name, rows in verdict.members.items()},
        embedding=None if verdict.embedding is None else whole(verdict.embedding),
    )
