"""Arousals, from one EEG, with an EOG and the chin wherever they work."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.special import logit

from sleepviewer.core import (
    Derivation,
    Event,
    EventType,
    Flags,
    Floats,
    Integers,
    Kind,
    ModelError,
    Monitor,
    Pass,
    Rules,
    Status,
)
from sleepviewer.detection.candidates import CLEAR_OF_LINE, LINE_LOGIT, Candidates
from sleepviewer.detection.detector import Detector, Found
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.dsp.blocks import block_means
from sleepviewer.dsp.resampling import resampled
from sleepviewer.dsp.runs import joined, runs
from sleepviewer.models.arousal_network import RATE_HZ, THRESHOLD, ArousalNetwork

_SCALING_S = 18 * 60  # as in the network's training
_LARGEST = 20
_BLIND_MARGIN_S = 5
_PIECE_S, _MARGIN_S = 240, 8
# By the number of inputs that are lacking. With zeros in their place the network stays precise, but answers lower.
_WORKING_POINTS = np.array([THRESHOLD, 0.22, 0.16])
# Of a scorer's log-odds against the network's: see resources/models/graphs/README.md.
_SLOPES = np.array([1.1, 1.0, 0.8])
_FAINTEST = THRESHOLD / 4  # of a possible miss
_SUREST = 0.95
_EDGE = 0.6  # of its level, where a possible miss begins and ends
_LONG_S, _BEFORE_S, _FULL_RISE = 15, 10, 4
_LEAST_LOSS_S = 60  # that is worth a notice
_READ_FROM = {
    (True, True): "the EEG, EOG and chin",
    (True, False): "the EEG and EOG, without the chin",
    (False, True): "the EEG and chin, without an EOG",
    (False, False): "the EEG alone",
}


class _Input(NamedTuple):
    signal: Floats  # standardised, at the network's rate; zero where nothing works
    labels: NDArray[np.object_]  # of the derivation used in each second, or ""

    @property
    def works(self) -> Flags:
        return self.labels != ""


def _find(night: DetectorInput, monitor: Monitor) -> Found:
    """Those in wake are found too, and are suggested only while the stages allow sleep before them."""
    # The network learned from central derivations.
    eegs = sorted(_fast_enough(night, Kind.EEG), key=lambda one: one.electrode not in ("C4", "C3"))
    if not eegs:
        raise ModelError(f"the recording has no EEG at {RATE_HZ} Hz or more")
    eeg = _input(night, eegs)
    if not eeg.works.any():
        raise ModelError("no EEG channel holds a signal")
    eog, chin = (_input(night, _fast_enough(night, kind)) for kind in (Kind.EOG, Kind.EMG_CHIN))
    output = ArousalNetwork().probabilities(np.stack([eeg.signal, eog.signal, chin.signal], axis=1), monitor)
    candidates = _candidates(ndimage.uniform_filter1d(output, RATE_HZ), eeg, eog, chin, night.rules)
    return Found(notices=_notices(eeg.works, eog.works, chin.works), candidates=candidates)


def _fast_enough(night: DetectorInput, kind: Kind) -> list[Derivation]:
    return [one for one in night.of_kind(kind) if one.rate_hz >= RATE_HZ]


def _candidates(output: Floats, eeg: _Input, eog: _Input, chin: _Input, rules: Rules) -> Candidates:
    has_eog, has_chin = eog.works, chin.works
    lacking = 2 - has_eog.astype(int) - has_chin
    level = _as_with_all_inputs(output, lacking)
    suggested = _spans(level, THRESHOLD, rules)
    spans = np.vstack([suggested, _near_misses(level, suggested, rules)])
    seen = ~ndimage.maximum_filter1d(~eeg.works, 2 * _BLIND_MARGIN_S + 1)[spans[:, 0] // RATE_HZ]
    spans, is_suggested = spans[seen], np.flatnonzero(seen) < len(suggested)
    seconds = spans[:, 0] // RATE_HZ
    levels = np.array([_held(level[first:stop], rules) for first, stop in spans.tolist()]).clip(_FAINTEST, _SUREST)
    margins = _SLOPES[lacking[seconds]] * (logit(levels) - logit(THRESHOLD))
    margins = np.where(is_suggested, np.maximum(margins, 0), np.minimum(margins, -CLEAR_OF_LINE))
    events = []
    for (first, stop), second in zip(spans.tolist(), seconds.tolist(), strict=True):
        reason = f"judged from {_READ_FROM[has_eog[second], has_chin[second]]}"
        onset_s, duration_s, label = first / RATE_HZ, (stop - first) / RATE_HZ, str(eeg.labels[second])
        events.append(Event(onset_s, duration_s, EventType.AROUSAL, label, Status.SUGGESTED, reason=reason))
    lengths = np.interp(np.diff(spans).ravel() / RATE_HZ, (0, _LONG_S), (0, 1))
    features = np.column_stack([levels, lengths, _rises(eeg, spans), _rises(chin, spans), lacking[seconds] / 2])
    return Candidates.of(events, LINE_LOGIT + margins, features)


def _as_with_all_inputs(output: Floats, lacking: Integers) -> Floats:
    """Raise the odds of each second so that its working point comes to lie at the network's own."""
    gains = np.exp(logit(THRESHOLD) - logit(_WORKING_POINTS)).astype(np.float32)[lacking, None]
    seconds = output.reshape(-1, RATE_HZ)
    return (seconds * gains / (1 + seconds * (gains - 1))).ravel()


def _spans(level: Floats, least: float, rules: Rules) -> Integers:
    """Return the stretches that reach a level for long enough. Two with too little sleep between them are one."""
    spans = joined(runs(level >= least), RATE_HZ)
    spans = spans[spans[:, 1] - spans[:, 0] >= rules.arousal_min_s * RATE_HZ]
    return joined(spans, round(rules.arousal_prior_sleep_s * RATE_HZ) - 1)


def _near_misses(level: Floats, suggested: Integers, rules: Rules) -> Integers:
    """Return the fainter stretches that have an arousal's sleep between them and every suggested one."""
    sleep = round(rules.arousal_prior_sleep_s * RATE_HZ)
    free_level = level.copy()
    for first, stop in suggested.tolist():
        free_level[max(first - sleep, 0) : stop + sleep] = np.nan
    # One that runs into such a margin is the slope of the suggested arousal.
    for first, stop in runs(~(free_level < _FAINTEST)).tolist():
        if np.isnan(free_level[first:stop]).any():
            free_level[first:stop] = 0
    misses = _spans(free_level, _FAINTEST, rules)
    for row, (first, stop) in enumerate(misses.tolist()):
        high = np.flatnonzero(level[first:stop] >= _EDGE * _held(level[first:stop], rules))
        misses[row] = first + high[0], first + high[-1] + 1
    return misses


def _held(level: Floats, rules: Rules) -> float:
    """Return the highest level that is reached for as long as the shortest arousal."""
    return float(np.sort(level)[-int(np.ceil(rules.arousal_min_s * RATE_HZ))])


def _rises(source: _Input, spans: Integers) -> Floats:
    """Return from 0 to 1 how much the fast activity in each span exceeds that just before it."""
    rises = np.ones(len(spans))
    for row, (first, stop) in enumerate(spans.tolist()):
        before = np.abs(np.diff(source.signal[max(first - _BEFORE_S * RATE_HZ, 0) : first]))
        within = np.abs(np.diff(source.signal[first:stop]))
        if before.any() and within.any():
            rises[row] = within.mean() / before.mean()
    return np.interp(np.log(rises), (0, np.log(_FULL_RISE)), (0, 1))


def _notices(has_eeg: Flags, has_eog: Flags, has_chin: Flags) -> list[str]:
    notices = []
    for (with_eog, with_chin), read_from in _READ_FROM.items():
        seconds = np.count_nonzero(has_eeg & (has_eog == with_eog) & (has_chin == with_chin))
        is_whole_night = seconds == np.count_nonzero(has_eeg)
        if not (with_eog and with_chin) and (is_whole_night or seconds >= _LEAST_LOSS_S):
            when = "Arousals" if is_whole_night else f"For {seconds / 60:.0f} min, arousals"
            caution = "" if with_chin else ", and the chin's rise in R was not checked"
            notices.append(f"{when} were judged from {read_from}. They are less sure{caution}")
    return notices


def _input(night: DetectorInput, derivations: list[Derivation]) -> _Input:
    """Take each second from the first derivation that works in it."""
    second_count = night.recording.second_count
    signal = np.zeros((second_count, RATE_HZ), np.float32)
    labels = np.full(second_count, "", object)
    wanted = np.ones(second_count, bool)
    for derivation in derivations:
        working = night.valid(derivation)
        used = wanted & working
        if used.any():
            samples = night.read(derivation)
            signal[used] = _standardised(_at_network_rate(samples, derivation.rate_hz, working), working)[used]
            labels[used] = derivation.label
            wanted &= ~working
        if not wanted.any():
            break
    return _Input(signal.ravel(), labels)


def _at_network_rate(samples: Floats, rate_hz: float, working: Flags) -> Floats:
    """Return seconds × RATE_HZ. Short pieces are quicker than the night at once."""
    if not working.all():
        # A step to a far level would ring into the good signal beside it.
        levels = block_means(samples, rate_hz, 1, len(working))
        levels = np.interp(np.arange(len(working)), np.flatnonzero(working), levels[working])
        for start_s, stop_s in runs(~working):
            lost = samples[round(start_s * rate_hz) : round(stop_s * rate_hz)]
            lost[:] = np.linspace(levels[start_s], levels[stop_s - 1], len(lost))
        np.nan_to_num(samples, copy=False)
    result = np.empty((len(working), RATE_HZ), np.float32)
    for start_s in range(0, len(working), _PIECE_S):
        first_s, stop_s = max(start_s - _MARGIN_S, 0), min(start_s + _PIECE_S + _MARGIN_S, len(working))
        piece = resampled(samples[round(first_s * rate_hz) : round(stop_s * rate_hz)], (stop_s - first_s) * RATE_HZ)
        result[start_s : start_s + _PIECE_S] = piece.reshape(-1, RATE_HZ)[start_s - first_s :][:_PIECE_S]
    return result


def _standardised(seconds: Floats, working: Flags) -> Floats:
    """Take out the running mean and spread of the seconds in which the channel works."""

    def running(means: Floats) -> Floats:
        total, weight = ndimage.uniform_filter1d(np.array([means * working, working], float), _SCALING_S)
        return (total / np.maximum(weight, 1e-9)).astype(np.float32)[:, None]

    seconds = seconds - running(seconds.mean(axis=1))
    spread = np.sqrt(np.maximum(running((seconds**2).mean(axis=1)), 1e-30))
    return (seconds / spread).clip(-_LARGEST, _LARGEST)


DETECTOR = Detector("arousals", _find, Pass.AROUSALS, effort=12, applies=lambda study: study.type.is_staged)
