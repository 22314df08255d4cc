"""What the measured waves and the arousals mean for a stage, by the rules of the scoring manual.

A "no" is said only of what was measured: not of a missing or lost channel, nor of arousals that nobody looked for.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sleepviewer.core import EPOCH_S, MODEL_STAGES, Flags, Floats, Integers, Prediction, Stage
from sleepviewer.core.waves import LOW_CHIN_TONE, WaveKind, Waves
from sleepviewer.models.probabilities import log_probabilities, softmax

N3_SLOW_WAVES_S = 6
_HALF_EPOCH_S = EPOCH_S / 2
_W, _N1, _N2, _N3, _R = map(MODEL_STAGES.index, (Stage.W, Stage.N1, Stage.N2, Stage.N3, Stage.R))
_N2_WAVES = (WaveKind.SPINDLE, WaveKind.K_COMPLEX)
_LOOK_BACK_S = 180
_LEAST_ALPHA_S = 2
_HIGH_CHIN_TONE = 3  # in times the level of atonia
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
            low = _log_likelihoods(self._chin_tone < LOW_CHIN_TONE, has_chin, _USUAL_LOW_CHIN_TONE, probabilities)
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
        aroused_s, chin_tone = self._aroused_s(epoch), self._chin_tone[epoch]
        signs = [
            self._alpha(epoch) if self._alpha_s[epoch] >= _LEAST_ALPHA_S else "",
            f"arousal for {aroused_s:.0f} s" if aroused_s >= _HALF_EPOCH_S else "",
            "high chin tone" if chin_tone >= _HIGH_CHIN_TONE else "",
            "" if chin_tone < LOW_CHIN_TONE else self._counted(WaveKind.RAPID_EYE_MOVEMENT, epoch),
        ]
        return signs if any(signs) else [self._alpha(epoch)]

    def _signs_of_n1(self, epoch: int) -> list[str]:
        start_s, middle_s, stop_s = _times_s(epoch)
        # After an arousal in the second half, most of the epoch is still what it was.
        arousals = self._arousals_within(start_s - EPOCH_S, middle_s)
        signs = [self._counted(WaveKind.SLOW_EYE_MOVEMENT, epoch)]
        if epoch and self._alpha_s[epoch - 1] > _HALF_EPOCH_S >= self._alpha_s[epoch]:
            signs.append(f"alpha falls to {self._alpha_s[epoch]:.0f} s")
        if arousals:
            arousal_s, end_s = arousals[-1]
            signs.append(f"arousal {_when(arousal_s, epoch)}")
            later = [(wave_s, kind) for wave_s, kind in self._n2_waves(end_s, middle_s) if wave_s >= end_s]
            if later:
                signs.append(f"but a {later[0][1]} {_when(later[0][0], epoch)}")
            elif self._has_no_n2_wave(arousal_s, stop_s):
                signs.append("no spindle or K-complex since")
        elif self._has_no_n2_wave(start_s - _HALF_EPOCH_S, stop_s):
            signs.append("no spindle or K-complex")
        if self._alpha_s[epoch] > _HALF_EPOCH_S:
            return [*signs, f"but {self._alpha(epoch)}"]
        return signs if any(signs) else [self._alpha(epoch)]

    def _signs_of_n2(self, epoch: int) -> list[str]:
        start_s, middle_s, stop_s = _times_s(epoch)
        waves = self._n2_waves(start_s - _LOOK_BACK_S, stop_s)
        if not waves:
            how_long = f"for {_LOOK_BACK_S // 60} min" if start_s >= _LOOK_BACK_S else "yet"
            is_bare = self._has_no_n2_wave(start_s - _LOOK_BACK_S, stop_s)
            return [f"no spindle or K-complex {how_long}" if is_bare else ""]
        # A wave in the second half begins N2 only with the next epoch, and one in an arousal may be an artefact.
        in_time = [wave for wave in waves if wave[0] < middle_s]
        clear = [wave for wave in in_time if not self._arousals_within(wave[0], wave[0])]
        wave_s, kind = (clear or in_time or waves[:1])[-1]
        signs = [f"{kind} {_when(wave_s, epoch)}"]
        if not in_time:
            return [*signs, "but only in the second half"]
        if not clear:
            return [*signs, "but in an arousal"]
        arousals_s = [arousal_s for arousal_s, _ in self._arousals_within(wave_s, stop_s)]
        ending_s = [arousal_s for arousal_s in arousals_s if arousal_s < middle_s]
        if ending_s:
            signs.append(f"but an arousal {_when(ending_s[-1], epoch)}")
        elif self.arousals.were_sought and self._was_measured(kind, wave_s, stop_s):
            signs.append(f"no arousal until {int(arousals_s[0] - start_s)} s" if arousals_s else "no arousal since")
        return signs

    def _signs_of_n3(self, epoch: int) -> list[str]:
        seconds = self._slow_waves_s[epoch]
        if np.isnan(seconds):
            return []
        site = self._site(WaveKind.SLOW_WAVE, epoch)
        if round(seconds, 1) >= N3_SLOW_WAVES_S:
            aroused_s = self._aroused_slow_waves_s(epoch)
            rests_on_arousal = round(seconds - aroused_s, 1) < N3_SLOW_WAVES_S
            doubt = f"but {aroused_s:.1f} s of them in an arousal" if rests_on_arousal else ""
            return [f"slow waves for {seconds:.1f} s{site}", doubt]
        return [f"slow waves for only {seconds:.1f} s{site}" if seconds else f"no slow waves{site}"]

    def _signs_of_r(self, epoch: int) -> list[str]:
        start_s, _, stop_s = _times_s(epoch)
        are_eyes_still = self._counts[WaveKind.RAPID_EYE_MOVEMENT][epoch] == 0
        signs = [self._counted(WaveKind.RAPID_EYE_MOVEMENT, epoch)]
        if are_eyes_still:  # R goes on without them
            earlier_s = self._tracks[WaveKind.RAPID_EYE_MOVEMENT].within(start_s - _LOOK_BACK_S, start_s)[:, 0]
            signs = [f"rapid eye movement {_when(earlier_s[-1], epoch)}" if len(earlier_s) else ""]
        against = ["no rapid eye movement"] if are_eyes_still and not any(signs) else []
        if self._chin_tone[epoch] < LOW_CHIN_TONE:
            signs.append("low chin tone")
        if not against and self._has_no_n2_wave(start_s, stop_s):
            signs.append("no spindle or K-complex")
        if self._chin_tone[epoch] >= _HIGH_CHIN_TONE:
            against.append("chin tone is high")
        return [*signs, *(f"but {sign}" if any(signs) else sign for sign in against)]

    def _alpha(self, epoch: int) -> str:
        """Wake by alpha takes more than half of the epoch."""
        seconds = self._alpha_s[epoch]
        if np.isnan(seconds):
            return ""
        site = self._site(WaveKind.ALPHA, epoch)
        if seconds == 0:
            return f"no alpha{site}"
        only = "" if seconds > _HALF_EPOCH_S else "only "
        return f"alpha for {only}{max(seconds, 1):.0f} s{site}"

    def _site(self, kind: WaveKind, epoch: int) -> str:
        """Name the channel where it is not the usual one, since less may show there."""
        track = self._tracks[kind]
        channel = track.channel_at(epoch)
        return f" on {channel}" if track.is_stand_in or channel != track.channel else ""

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

    def _arousals_within(self, start_s: float, stop_s: float) -> list[list[float]]:
        """Return the start and the stop of each arousal that touches a stretch."""
        spans_s = self.arousals.spans_s
        found: list[list[float]] = spans_s[(spans_s[:, 1] > start_s) & (spans_s[:, 0] < stop_s)].tolist()
        return found

    def _aroused_slow_waves_s(self, epoch: int) -> float:
        """Return the seconds of an epoch's slow waves that lie in arousals, where they may be movement."""
        start_s, _, stop_s = _times_s(epoch)
        waves_s = self._tracks[WaveKind.SLOW_WAVE].within(start_s, stop_s).clip(start_s, stop_s)
        arousals = self._arousals_within(start_s, stop_s)
        return sum(float(np.diff(waves_s.clip(onset_s, end_s)).sum()) for onset_s, end_s in arousals)

    def _aroused_s(self, epoch: int) -> float:
        return float(np.diff(self.arousals.spans_s.clip(epoch * EPOCH_S, (epoch + 1) * EPOCH_S)).sum())


def _log_likelihoods(is_shown: Flags, is_measured: Flags, usual: tuple[float, ...], probabilities: Floats) -> Floats:
    """Return epochs × MODEL_STAGES: how well each stage of this sleeper explains a sign, or its absence."""
    weights = np.nan_to_num(probabilities) * is_measured[:, None]
    shares = (weights[is_shown].sum(axis=0) + _USUAL_EPOCHS * np.array(usual)) / (weights.sum(axis=0) + _USUAL_EPOCHS)
    return np.log(np.where(is_shown[:, None], shares, 1 - shares)) * is_measured[:, None]


def _times_s(epoch: int) -> tuple[float, float, float]:
    """Return an epoch's start, middle and stop."""
    return epoch * EPOCH_S, epoch * EPOCH_S + _HALF_EPOCH_S, (epoch + 1) * EPOCH_S


def _when(time_s: float, epoch: int) -> str:
    seconds = int(time_s // 1) - epoch * EPOCH_S
    return f"at {seconds} s" if seconds >= 0 else f"{-seconds} s before"
