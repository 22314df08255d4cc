"""Join the alpha that the wave detector measures to the stager's answer."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from sleepviewer.core import AlphaFinding, Derivation, Prediction, Recording
from sleepviewer.detection.waves.sites import is_occipital, wave_sites
from sleepviewer.formats.spelling import counted
from sleepviewer.staging.occipital_alpha import between_wake_and_n1, weighed_by_alpha


def alpha_weigher(
    recording: Recording, finding: AlphaFinding | None = None
) -> Callable[[Prediction, Sequence[Derivation]], Prediction]:
    """Return what `stage_recording` takes as `weigh`, to let occipital alpha count for wake against N1.

    It does not where the sleeper has no alpha rhythm: by `finding`, or else by the recording's own biocalibration.
    """
    return partial(_with_alpha, recording, finding)


def _with_alpha(
    recording: Recording, finding: AlphaFinding | None, prediction: Prediction, named: Sequence[Derivation]
) -> Prediction:
    channels = [eeg for eeg in named or wave_sites(recording.channels).occipital if is_occipital(eeg)]
    in_doubt = between_wake_and_n1(prediction.probabilities)
    if not channels or not in_doubt.any():
        return prediction
    from sleepviewer.detection.waves.find import find_alpha

    alpha = find_alpha(recording, channels, in_doubt)
    probabilities = weighed_by_alpha(prediction.probabilities, alpha.seconds())
    if np.array_equal(probabilities, prediction.probabilities, equal_nan=True) or _lacks_rhythm(recording, finding):
        return prediction
    turned_count = np.count_nonzero(probabilities.argmax(axis=1) != prediction.probabilities.argmax(axis=1))
    notice = f"Alpha in {alpha.channel} turned {counted(int(turned_count), 'epoch')} from N1 to W."
    notices = (*prediction.notices, notice) if turned_count else prediction.notices
    return replace(prediction, probabilities=probabilities, notices=notices)


def _lacks_rhythm(recording: Recording, finding: AlphaFinding | None) -> bool:
    if not finding:
        from sleepviewer.detection.eyes.alpha import biocalibration
        from sleepviewer.detection.eyes.marks import annotated_marks

        calibration = biocalibration(recording, annotated_marks(recording))
        finding = calibration.finding if calibration else None
    return finding is not None and not finding.has_rhythm
