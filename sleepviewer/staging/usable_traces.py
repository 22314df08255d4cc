"""Read the chosen channels, and settle which of them stages each epoch."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from sleepviewer.core import Derivation, Flags, ModelError, Monitor, Recording
from sleepviewer.core.threads import Team, wait_for
from sleepviewer.sensors.signal_loss import FLAT_UV, noisy_epochs
from sleepviewer.staging.inputs import StagingChannels
from sleepviewer.staging.traces import EpochReader, StagingSignal, covered, start_reading

_CONTEXT_EPOCHS = 10  # that a reserve channel stages on each side of where it is needed
_STEP = "Reading the signals"


def usable_traces(
    recording: Recording, inputs: StagingChannels, epochs: Sequence[int], team: Team, monitor: Monitor
) -> tuple[list[StagingSignal], list[StagingSignal]]:
    """Return the EEG and the EOG, each with the most complete first. Reserve EEG is included where it is needed."""

    def read(eeg: Sequence[Derivation], eog: Sequence[Derivation], monitor: Monitor) -> list[StagingSignal]:
        started = [start_reading(recording, each, epochs, team) for each in (*eeg, *eog)]
        wait_for([task for _, tasks in started for task in tasks], monitor, _STEP)
        return [trace for trace, _ in started]

    # It takes a second channel to tell that the first is noisy.
    judged = (*inputs.eeg, *inputs.reserve[: len(inputs.eeg) == 1])
    traces = read(judged, inputs.eog, monitor)
    _leave_out_noise(traces, len(judged))
    eeg, spares, eog = traces[: len(inputs.eeg)], traces[len(inputs.eeg) : len(judged)], traces[len(judged) :]
    for derivation in inputs.reserve:
        monitor.step(1, _STEP)
        wanted = ~covered(eeg)
        if spares or _has_signal(EpochReader(recording, derivation, epochs), np.asarray(epochs)[wanted]):
            spare = spares.pop() if spares else read([derivation], [], monitor.part(1, 1))[0]
            if (spare.used & wanted).any():
                spare.used &= _widened(wanted)
                eeg.append(spare)
    if not covered(eeg).any():
        labels = ", ".join(derivation.label for derivation in (*inputs.eeg, *inputs.reserve[:4]))
        raise ModelError(
            f"there is no usable EEG: the signal of {labels} is missing, railed or within {FLAT_UV} µV of a flat line "
            "in every epoch; check the channel and its unit"
        )
    return _most_complete_first(eeg), _most_complete_first(eog)


def _leave_out_noise(traces: Sequence[StagingSignal], eeg_count: int) -> None:
    amplitudes_uv = np.array([trace.amplitude_uv for trace in traces])
    fast_shares = np.array([trace.fast_share for trace in traces])
    noise = noisy_epochs(amplitudes_uv, fast_shares, np.arange(len(traces)) < eeg_count)
    for trace, noisy in zip(traces, noise, strict=True):
        trace.used &= ~noisy
        trace.amplitude_uv[noisy] = np.nan


def _has_signal(source: EpochReader, epochs: Iterable[int]) -> bool:
    return any(not source.read(range(epoch, epoch + 1))[1][0] for epoch in epochs)


def _widened(flags: Flags) -> Flags:
    return np.convolve(flags, np.ones(2 * _CONTEXT_EPOCHS + 1))[_CONTEXT_EPOCHS:-_CONTEXT_EPOCHS] > 0


def _most_complete_first(traces: list[StagingSignal]) -> list[StagingSignal]:
    # A few epochs more or less do not outweigh the order of the sites.
    return sorted(traces, key=lambda trace: -math.ceil(10 * float(trace.used.mean())))
