"""Stage a recording."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from sleepviewer import __version__
from sleepviewer.core import (
    EPOCH_S,
    SILENT,
    Derivation,
    Lights,
    ModelError,
    Monitor,
    Prediction,
    Recording,
    Scoring,
    Status,
)
from sleepviewer.core.threads import thread_team, wait_for
from sleepviewer.formats.spelling import counted
from sleepviewer.models import gssc
from sleepviewer.staging.ensemble import MemberVotes, Verdict, ensemble_verdict, member_votes
from sleepviewer.staging.inputs import StagingChannels, staging_inputs
from sleepviewer.staging.lab_model import lacks_staging, read_lab_model
from sleepviewer.staging.nearby import nearby_epochs
from sleepviewer.staging.pairings import Pairings, paired
from sleepviewer.staging.spectra import eeg_spectra
from sleepviewer.staging.traces import StagingSignal, covered
from sleepviewer.staging.usable_traces import usable_traces

MODEL_NAME = f"Sleepviewer {__version__} ensemble with {gssc.NAME}"
MOST_HOURS = 240
_NO_LIGHTS = Lights()
_READING_SHARE = 0.1
_NOTED_SHARE = 0.05  # of the night, from which a channel's loss is worth a notice
_STEP = "Staging"


def stage_recording(
    recording: Recording,
    *,
    lights: Lights = _NO_LIGHTS,
    eeg: Sequence[str] = (),
    eog: Sequence[str] = (),
    model: Path | None = None,
    monitor: Monitor = SILENT,
    preview: Callable[[Prediction], object] | None = None,
    weigh: Callable[[Prediction, Sequence[Derivation]], Prediction] | None = None,
    shown_epoch: int | None = None,
) -> Prediction:
    """Stage every whole epoch between the lights. Raises `ModelError` where that cannot be done.

    `eeg` and `eog` name channels in place of the automatic choice, and `model` is a folder that `train` wrote. Where
    there are several channels, `preview` gets a first hypnogram from the best one while the others are still running.
    Before that, it gets the epochs around `shown_epoch`.
    `weigh` adds other evidence to the default's answer before a lab's model corrects it, and is told the named EEG.
    """
    lab = read_lab_model(model) if model and not lacks_staging(model) else None
    inputs = staging_inputs(recording, eeg, eog)
    epochs = _staged_epochs(recording, lights)
    if preview and shown_epoch is not None:
        _preview_nearby(recording, inputs, *nearby_epochs(epochs, shown_epoch), preview)
    default_done = 0.85 if lab else 1
    prediction = _default_prediction(recording, inputs, epochs, monitor.part(0, default_done), preview)
    named_eeg = inputs.eeg if eeg else ()
    if weigh:
        prediction = weigh(prediction, named_eeg)
    if lab:
        prediction = lab.refine(recording, prediction, named_eeg, monitor.part(default_done, 1))
    monitor.step(1, _STEP)
    return prediction


def suggested_scoring(recording: Recording, prediction: Prediction, lights: Lights = _NO_LIGHTS) -> Scoring:
    """Return a prediction as a scoring that nobody has reviewed."""
    inside = lights.epochs(recording.epoch_count)
    stages = tuple(stage if epoch in inside else None for epoch, stage in enumerate(prediction.stages))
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


def _staged_epochs(recording: Recording, lights: Lights) -> list[int]:
    epochs = list(lights.epochs(recording.epoch_count))
    if not recording.epoch_count:
        raise ModelError(f"the recording lasts {recording.duration_s:g} s, and staging needs an epoch of {EPOCH_S} s")
    if not epochs:
        raise ModelError("no epoch lies between lights off and lights on; move the marks")
    hours = len(epochs) * EPOCH_S / 3600
    if hours > MOST_HOURS:
        raise ModelError(f"{hours:.0f} hours are more than the {MOST_HOURS} that can be staged; mark the lights")
    return epochs


def _default_prediction(
    recording: Recording,
    inputs: StagingChannels,
    epochs: Sequence[int],
    monitor: Monitor,
    preview: Callable[[Prediction], object] | None,
) -> Prediction:
    with thread_team() as team:
        networks = team.submit(gssc.load_gssc)
        eeg, eog = usable_traces(recording, inputs, epochs, team, monitor.part(0, _READING_SHARE))

        def show(first: Verdict) -> None:
            if preview:
                preview(_preview(recording, epochs, first, eeg))

        used_eeg = [trace for trace in eeg if trace.used.any()]
        used_eog = [trace for trace in eog if trace.used.any()]
        pairings = Pairings(networks.result(), team, epochs)
        votes = team.submit(member_votes, recording, epochs, used_eeg, used_eog, team.monitor)
        verdict = _verdict(pairings, used_eeg, used_eog, votes, monitor.part(_READING_SHARE, 1), show)
    return _prediction(recording, epochs, verdict, eeg, eog)


def _preview_nearby(
    recording: Recording,
    inputs: StagingChannels,
    nearby: Sequence[int],
    read: Sequence[int],
    preview: Callable[[Prediction], object],
) -> None:
    if not nearby:
        return
    with thread_team() as team, suppress(ModelError):  # the whole night will tell what is wrong
        networks = team.submit(gssc.load_gssc)
        eeg, _ = usable_traces(recording, StagingChannels(inputs.eeg[:2], ()), read, team, SILENT)
        best = eeg[0]
        best.used &= np.isin(read, nearby)
        if best.used.any():
            votes = MemberVotes(eeg_spectra([best], SILENT), [])  # the other members need hours to judge by
            pairings = Pairings(networks.result(), team, read)
            pairings.start(best, None)
            verdict = ensemble_verdict([pairings.results[0].result()], votes)
            first = _preview(recording, read, verdict, [best])
            preview(replace(first, unscorable=np.zeros_like(first.unscorable), notices=()))


def _verdict(
    pairings: Pairings,
    eeg: Sequence[StagingSignal],
    eog: Sequence[StagingSignal],
    votes: Future[MemberVotes],
    monitor: Monitor,
    show: Callable[[Verdict], None],
) -> Verdict:
    """Stage from the best EEG, show that, and then hear the other channels."""
    first, *others = paired(eeg, eog)
    first_done = 1 / (1 + len(others) / 4)
    pairings.start(*first)
    first_tasks = [votes, *pairings.tasks]
    if eog:
        pairings.start(*others[0])  # the best EOG needs no first answer, and keeps the threads busy meanwhile
    wait_for(first_tasks, monitor.part(0, first_done), _STEP)
    verdict = ensemble_verdict([pairings.results[0].result()], votes.result())
    if not others:
        return verdict
    pairings.focus(verdict.probabilities)
    # The passes over the night cannot be split, so they come last and together, and leave no core idle.
    for step in (pairings.encode, pairings.start):
        for pair in others[bool(eog) :]:
            step(*pair)
    show(verdict)
    wait_for(pairings.tasks[len(first_tasks) - 1 :], monitor.part(first_done, 1), _STEP)
    return ensemble_verdict([result.result() for result in pairings.results], votes.result())


def _preview(recording: Recording, epochs: Sequence[int], verdict: Verdict, eeg: Sequence[StagingSignal]) -> Prediction:
    """An epoch that only the other channels have is not scored yet, rather than U."""
    prediction = _prediction(recording, epochs, verdict, eeg, [])
    best = eeg[0].derivation.label
    return replace(prediction, model=f"{prediction.model}, first look", lost={best: prediction.lost[best]})


def _prediction(
    recording: Recording,
    epochs: Sequence[int],
    verdict: Verdict,
    eeg: Sequence[StagingSignal],
    eog: Sequence[StagingSignal],
) -> Prediction:
    def whole(rows: NDArray[Any]) -> NDArray[Any]:
        """Add the epochs outside the lights."""
        every = np.full((recording.epoch_count, *rows.shape[1:]), False if rows.dtype == bool else np.nan, rows.dtype)
        every[epochs] = rows
        return every

    return Prediction(
        model=MODEL_NAME,
        probabilities=whole(verdict.probabilities),
        unscorable=whole(~covered(eeg)),
        lost={trace.derivation.label: whole(~trace.used) for trace in (*eeg, *eog)},
        members={name: whole(rows) for name, rows in verdict.members.items()},
        band_powers={band: whole(powers) for band, powers in verdict.band_powers.items()},
        embedding=whole(verdict.embedding),
        notices=tuple(_notices(eeg, eog)),
    )


def _notices(eeg: Sequence[StagingSignal], eog: Sequence[StagingSignal]) -> Iterator[str]:
    unscorable = int(np.count_nonzero(~covered(eeg)))
    if unscorable:
        yield f"No EEG remains in {counted(unscorable, 'epoch')}, so U is suggested there."
    for trace in (*eeg, *eog):
        spoiled = np.isnan(trace.amplitude_uv) & covered(eeg)
        if spoiled.mean() >= _NOTED_SHARE:
            count = counted(int(spoiled.sum()), "epoch")
            yield f"{trace.derivation.label} is lost or noisy in {count}, which other channels staged."
