"""What the measured waves and the arousals mean for a stage, by the rules of the scoring manual.

A "no" is said only of what was measured: not of a missing or lost channel, nor of arousals that nobody looked for.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sleepviewer.core import EPOCH_S, MODEL_STAGES, Flags, Floats, Integers, Prediction, Stage
from sleepviewer.core.waves import WaveKind, Waves
from sleepviewer.models.probabilities import log_probabilities, softmax

N3_SLOW_WAVES_S = 6
_HALF_EPOCH_S = EPOCH_S / 2
_W, _N1, _N2, _N3, _R = map(MODEL_STAGES.index, (Stage.W, Stage.N1, Stage.N2, Stage.N3, Stage.R))
_N2_WAVES = (WaveKind.SPINDLE, WaveKind.K_COMPLEX)
_LOOK_BACK_S = 180
_LEAST_ALPHA_S = 2
_LOW_CHIN_TONE, _HIGH_CHIN_TONE = 1.4, 3  # in times the level of atonia
# Evidence is clear only well beyond the manual's line. Slow waves are lower away from the forehead.
_CLEARLY_MANY_S, _CLEARLY_FEW_S, _CLEARLY_FEW_ON_STAND_IN_S = 8, 3, 1.5
_SURE = 0.8
_LEAST_SURE_EPOCHS = 10
# Slow waves are weighed by the root of their seconds, whose spread is much the same in N2 and in N3.
_MOST_PULL = 0.7  # of the line between them, toward the manual's
# The share of each stage's epochs that show a sign. They are judgements, which a night's own epochs soon outweigh.
_USUAL_LOW_CHIN_TONE = (0.15, 0.3, 0.4, 0.4, 0.85)
_USUAL_HIGH_CHIN_TONE = (0.5, 0.25, 0.1, 0.1, 0.02)
_USUAL_EPOCHS = 20
_CHIN_WEIGHT = 0.5  # its two signs are not independent, and the stager sees some muscle in the EEG


class Conflict(IntEnum):
    """The ways in which a stage can go against a rule."""

    NONE = 0
    TOO_MANY_SLOW_WAVES = 1
    TOO_FEW_SLOW_WAVES = 2
    CHIN_TONE_IN_R = 3
    N2_AFTER_AROUSAL = 4


CONFLICT_NAMES = {
    Conflict.TOO_MANY_SLOW_WAVES: "N1, N2 or R with the slow waves of N3",
    Conflict.TOO_FEW_SLOW_WAVES: "N3 with too few slow waves",
    Conflict.CHIN_TONE_IN_R: "R with high chin tone",
    Conflict.N2_AFTER_AROUSAL: "N2 after an arousal, with no new spindle or K-complex",
}
# A spindle is too easily missed for its absence to be clear evidence.
CLEAR_CONFLICTS = (Conflict.TOO_MANY_SLOW_WAVES, Conflict.TOO_FEW_SLOW_WAVES, Conflict.CHIN_TONE_IN_R)
# How often a suggestion in conflict is wrong. The first and the last are rounded up from the counts in
# docs/accuracy.md. The others are judgements, as there were too few to count.
CONFLICT_ERROR_SHARES = {
    Conflict.TOO_MANY_SLOW_WAVES: 0.3,
    Conflict.TOO_FEW_SLOW_WAVES: 0.5,
    Conflict.CHIN_TONE_IN_R: 0.5,
    Conflict.N2_AFTER_AROUSAL: 0.2,
}


class Arousals(NamedTuple):
    spans_s: Floats = np.empty((0, 2))  # rows of start and stop, in order of their starts
    were_sought: bool = False


NO_AROUSALS = Arousals()


class StageRules:
    """The rules, applied to one night's measurements."""

    def __init__(self, prediction: Prediction, arousals: Arousals = NO_AROUSALS) -> None:
        waves = prediction.waves or Waves()
        self._tracks, self.arousals = waves.tracks, arousals
        unknown = np.full(len(prediction.probabilities), np.nan)
        slow_waves, alpha = self._tracks.get(WaveKind.SLOW_WAVE), self._tracks.get(WaveKind.ALPHA)
        self._slow_waves_s = slow_waves.seconds() if slow_waves else unknown
        self._alpha_s = alpha.seconds() if alpha else unknown
        self._chin_tone = unknown if waves.chin_tone is None else waves.chin_tone
        self._counts = {kind: self._tracks[kind].counts() if kind in self._tracks else unknown for kind in WaveKind}
        self.conflicts = self._conflicts(prediction.probabilities)  # epochs × MODEL_STAGES, each a `Conflict`

    # Weighing

    def weighed(self, probabilities: Floats) -> Floats:
        """Return the stager's probabilities, moved by what it ignores: the height of slow waves, and the chin.

        It sees spindles, alpha and eye movements for itself.
        """
        has_chin = ~np.isnan(self._chin_tone)
        if has_chin.any():
            low = _log_likelihoods(self._chin_tone < _LOW_CHIN_TONE, has_chin, _USUAL_LOW_CHIN_TONE, probabilities)
            high = _log_likelihoods(self._chin_tone >= _HIGH_CHIN_TONE, has_chin, _USUAL_HIGH_CHIN_TONE, probabilities)
            probabilities = softmax(log_probabilities(probabilities) + _CHIN_WEIGHT * (low + high)).astype(np.float32)
        return self._divided_by_slow_waves(probabilities)

    def _divided_by_slow_waves(self, probabilities: Floats) -> Floats:
        """Share out anew what N2 and N3 have together, by a line between the manual's and the stager's own."""
        shares = probabilities[:, _N2] + probabilities[:, _N3]
        epochs = np.flatnonzero(~np.isnan(self._slow_waves_s) & (shares > 0))
        if not len(epochs):
            return probabilities
        roots, shares, n3 = np.sqrt(self._slow_waves_s[epochs]), shares[epochs], probabilities[epochs, _N3]
        # At this line the waves would give as much N3 as the stager does, whatever the age and the calibration.
        line = np.quantile(roots, np.clip(1 - n3.sum() / shares.sum(), 0, 1), weights=shares, method="inverted_cdf")
        line += np.clip((np.sqrt(N3_SLOW_WAVES_S) - line) / 2, -_MOST_PULL, _MOST_PULL)
        scores = log_probabilities(probabilities[epochs][:, [_N2, _N3]])
        scores[:, 1] += roots - line
        divided = probabilities.copy()
        divided[epochs[:, None], [_N2, _N3]] = shares[:, None] * softmax(scores)
        return divided

    # Conflicts

    @property
    def ruled_out(self) -> Flags:
        """Epochs × MODEL_STAGES with clear evidence against them."""
        return np.isin(self.conflicts, CLEAR_CONFLICTS)

    def conflict_text(self, epoch: int, stage: Stage) -> str:
        """Say which rule a stage would go against; nothing where there is none."""
        conflict = self.conflicts[epoch, MODEL_STAGES.index(stage)] if stage in MODEL_STAGES else Conflict.NONE
        match conflict:
            case Conflict.TOO_MANY_SLOW_WAVES:
                return f"{stage} with {self._slow_waves_s[epoch]:.1f} s of slow waves; {N3_SLOW_WAVES_S} s make N3"
            case Conflict.TOO_FEW_SLOW_WAVES:
                return f"N3 with {self._slow_waves_s[epoch]:.1f} s of slow waves; it needs {N3_SLOW_WAVES_S} s"
            case Conflict.CHIN_TONE_IN_R:
                return f"R with chin tone at {self._chin_tone[epoch]:.0f} times its lowest"
            case Conflict.N2_AFTER_AROUSAL:
                return CONFLICT_NAMES[Conflict.N2_AFTER_AROUSAL]
        return ""

    def _conflicts(self, probabilities: Floats) -> Integers:
        conflicts = np.zeros(probabilities.shape, np.int8)
        few_s, many_s = self._clear_slow_waves_s(probabilities)
        conflicts[self._follows_arousal(), _N2] = Conflict.N2_AFTER_AROUSAL
        conflicts[self._chin_tone >= _HIGH_CHIN_TONE, _R] = Conflict.CHIN_TONE_IN_R
        conflicts[self._slow_waves_s < few_s, _N3] = Conflict.TOO_FEW_SLOW_WAVES
        # In wake, the eyes and the body make waves as slow and as high.
        has_many = (self._slow_waves_s >= many_s) & ~(probabilities[:, _W] > 0.5)
        for column in (_N1, _N2, _R):
            conflicts[has_many, column] = Conflict.TOO_MANY_SLOW_WAVES
        return conflicts

    def _clear_slow_waves_s(self, probabilities: Floats) -> tuple[float, float]:
        """Return the seconds below which an epoch is clearly not N3, and those from which it clearly is.

        Age and a wrong calibration move the height of all waves. The stager ignores the scale, so the epochs that it is
        sure of show how far the lines must give.
        """
        track = self._tracks.get(WaveKind.SLOW_WAVE)
        few_s = _CLEARLY_FEW_ON_STAND_IN_S if track and track.is_stand_in else _CLEARLY_FEW_S
        many_s: float = _CLEARLY_MANY_S
        measured = ~np.isnan(self._slow_waves_s)
        in_n2, in_n3 = (self._slow_waves_s[measured & (probabilities[:, column] >= _SURE)] for column in (_N2, _N3))
        if len(in_n3) >= _LEAST_SURE_EPOCHS:
            few_s = min(few_s, float(np.median(in_n3)) / 3)
        if len(in_n2) >= _LEAST_SURE_EPOCHS:
            many_s = max(many_s, 2 * float(np.median(in_n2)))
        return few_s, many_s

    def _follows_arousal(self) -> Flags:
        """Flag the epoch that lies mostly after each arousal, where no spindle or K-complex comes before its end."""
        follows = np.zeros(len(self._slow_waves_s), bool)
        if not len(self.arousals.spans_s) or not all(kind in self._tracks for kind in _N2_WAVES):
            return follows
        stops_s = self.arousals.spans_s[:, 1]
        epochs = ((stops_s + _HALF_EPOCH_S) // EPOCH_S).astype(np.intp)
        is_bare = (epochs >= 0) & (epochs < len(follows))
        for kind in _N2_WAVES:
            track = self._tracks[kind]
            next_wave_s = np.append(track.spans_s[:, 0], np.inf)[np.searchsorted(track.spans_s[:, 0], stops_s)]
            is_bare &= next_wave_s >= (epochs + 1) * EPOCH_S
            is_bare &= track.measured.take(epochs, mode="clip")
            is_bare &= track.measured.take((stops_s // EPOCH_S).astype(np.intp), mode="clip")
        follows[epochs[is_bare]] = True
        return follows

    # Reasons

    def reasons(self, epoch: int, stage: Stage) -> str:
        """Say what speaks for a stage, or else which of its signs is absent. Nothing where none was measured."""
        signs = {
            Stage.W: self._signs_of_wake,
            Stage.N1: self._signs_of_n1,
            Stage.N2: self._signs_of_n2,
            Stage.N3: self._signs_of_n3,
            Stage.R: self._signs_of_r,
        }
        return ", ".join(filter(None, signs[stage](epoch)))

    def _signs_of_wake(self, epoch: int) -> list[str]:
        alpha_s, aroused_s = self._alpha_s[epoch], self._aroused_s(epoch)
        signs = []
        if alpha_s >= _LEAST_ALPHA_S:
            signs.append(f"alpha for {alpha_s:.0f} s")
        if aroused_s >= _HALF_EPOCH_S:
            signs.append(f"aroused for {aroused_s:.0f} s")
        if self._chin_tone[epoch] >= _HIGH_CHIN_TONE:
            signs += ["high chin tone", self._counted(WaveKind.RAPID_EYE_MOVEMENT, epoch)]
        return signs or [self._little_alpha(epoch)]

    def _signs_of_n1(self, epoch: int) -> list[str]:
        start_s, stop_s = epoch * EPOCH_S, (epoch + 1) * EPOCH_S
        arousal_s = self._last_arousal_s(start_s - EPOCH_S, stop_s)
        signs = [self._counted(WaveKind.SLOW_EYE_MOVEMENT, epoch)]
        if arousal_s is not None:
            signs.append(f"arousal {_when(arousal_s, epoch)}")
            if self._has_no_n2_wave(arousal_s, stop_s):
                signs.append("no spindle or K-complex since")
        elif self._has_no_n2_wave(start_s - _HALF_EPOCH_S, stop_s):
            signs.append("no spindle or K-complex")
        if epoch and self._alpha_s[epoch - 1] > _HALF_EPOCH_S >= self._alpha_s[epoch]:
            signs.append(f"alpha falls to {self._alpha_s[epoch]:.0f} s")
        return signs if any(signs) else [self._little_alpha(epoch)]

    def _signs_of_n2(self, epoch: int) -> list[str]:
        start_s, stop_s = epoch * EPOCH_S, (epoch + 1) * EPOCH_S
        # A wave in the second half begins N2 only with the next epoch, so an earlier one says more.
        deciding = self._n2_waves(start_s - _HALF_EPOCH_S, start_s + _HALF_EPOCH_S)
        found = deciding or self._n2_waves(start_s, stop_s)[:1] or self._n2_waves(start_s - _LOOK_BACK_S, start_s)
        if not found:
            is_bare = self._has_no_n2_wave(start_s - _LOOK_BACK_S, stop_s)
            return [f"no spindle or K-complex for {_LOOK_BACK_S // 60} min" if is_bare else ""]
        wave_s, kind = found[-1]
        arousal_s = self._last_arousal_s(wave_s, stop_s)
        signs = [f"{kind} {_when(wave_s, epoch)}"]
        if arousal_s is not None:
            signs.append(f"but an arousal {_when(arousal_s, epoch)}" if arousal_s > wave_s else "but in an arousal")
        elif self.arousals.were_sought and self._was_measured(kind, wave_s, stop_s):
            signs.append("no arousal since")
        return signs

    def _signs_of_n3(self, epoch: int) -> list[str]:
        seconds = self._slow_waves_s[epoch]
        if np.isnan(seconds):
            return []
        track = self._tracks[WaveKind.SLOW_WAVE]
        site = f" on {track.channel}" if track.is_stand_in else ""
        if round(seconds, 1) >= N3_SLOW_WAVES_S:
            return [f"slow waves for {seconds:.1f} s{site}"]
        return [f"slow waves for only {seconds:.1f} s{site}" if seconds else f"no slow waves{site}"]

    def _signs_of_r(self, epoch: int) -> list[str]:
        signs = [self._counted(WaveKind.RAPID_EYE_MOVEMENT, epoch)]
        if self._chin_tone[epoch] < _LOW_CHIN_TONE:
            signs.append("low chin tone")
        if self._counts[WaveKind.RAPID_EYE_MOVEMENT][epoch] == 0:
            signs.append("no rapid eye movement")
        elif self._has_no_n2_wave(epoch * EPOCH_S, (epoch + 1) * EPOCH_S):
            signs.append("no spindle or K-complex")
        if self._chin_tone[epoch] >= _HIGH_CHIN_TONE:
            signs.append("but high chin tone" if any(signs) else "chin tone is high")
        return signs

    def _little_alpha(self, epoch: int) -> str:
        if self._alpha_s[epoch] == 0:
            return "no alpha"
        return f"alpha for only {self._alpha_s[epoch]:.0f} s" if self._alpha_s[epoch] <= _HALF_EPOCH_S else ""

    def _counted(self, kind: WaveKind, epoch: int) -> str:
        count = self._counts[kind][epoch]
        if count > 1:
            return f"{count:.0f} {kind}s"
        return f"1 {kind}" if count == 1 else ""

    def _n2_waves(self, start_s: float, stop_s: float) -> list[tuple[float, WaveKind]]:
        """Return the start and the kind of each spindle and K-complex that touches a stretch, in order."""
        kinds = [kind for kind in _N2_WAVES if kind in self._tracks]
        return sorted((at_s, kind) for kind in kinds for at_s, _ in self._tracks[kind].within(start_s, stop_s).tolist())

    def _has_no_n2_wave(self, start_s: float, stop_s: float) -> bool:
        was_measured = all(self._was_measured(kind, start_s, stop_s) for kind in _N2_WAVES)
        return was_measured and not self._n2_waves(start_s, stop_s)

    def _was_measured(self, kind: WaveKind, start_s: float, stop_s: float) -> bool:
        epochs = slice(max(int(start_s // EPOCH_S), 0), int(stop_s // EPOCH_S))
        return kind in self._tracks and bool(self._tracks[kind].measured[epochs].all())

    def _last_arousal_s(self, start_s: float, stop_s: float) -> float | None:
        """Return the start of the last arousal that touches a stretch."""
        spans_s = self.arousals.spans_s
        starts_s = spans_s[(spans_s[:, 1] > start_s) & (spans_s[:, 0] < stop_s), 0]
        return float(starts_s[-1]) if len(starts_s) else None

    def _aroused_s(self, epoch: int) -> float:
        return float(np.diff(self.arousals.spans_s.clip(epoch * EPOCH_S, (epoch + 1) * EPOCH_S)).sum())


def _log_likelihoods(is_shown: Flags, is_measured: Flags, usual: tuple[float, ...], probabilities: Floats) -> Floats:
    """Return epochs × MODEL_STAGES: how well each stage of this sleeper explains a sign, or its absence."""
    weights = np.nan_to_num(probabilities) * is_measured[:, None]
    shares = (weights[is_shown].sum(axis=0) + _USUAL_EPOCHS * np.array(usual)) / (weights.sum(axis=0) + _USUAL_EPOCHS)
    return np.log(np.where(is_shown[:, None], shares, 1 - shares)) * is_measured[:, None]


def _when(time_s: float, epoch: int) -> str:
    seconds = int(time_s // 1) - epoch * EPOCH_S
    return f"at {seconds} s" if seconds >= 0 else f"{-seconds} s before"
