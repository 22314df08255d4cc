import numpy as np
import pytest

from sleepviewer.analysis.lab import Lab
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.analysis.occipital_alpha import alpha_weigher
from sleepviewer.core import AlphaFinding, Annotation, Lights, Prediction, Rules
from sleepviewer.core.derivations import named_derivation
from sleepviewer.staging import stager
from sleepviewer.staging.occipital_alpha import weighed_by_alpha
from tests.detection.test_eyes import eeg
from tests.recordings import memory_recording

LEANS_TO_N1 = [0.3, 0.6, 0.06, 0.01, 0.03]
DOUBTFUL = Prediction("default", np.tile(np.float32(LEANS_TO_N1), (4, 1)), np.zeros(4, bool), {})
TURNED = ["N1", "W", "N1", "W"]  # the second and the fourth epoch hold alpha


def night(back=None, label="O2-M1", **fields):
    signals = {"C4-M1": (128, eeg(alpha_uv=0, seed=1)), label: (128, eeg() if back is None else back)}
    return memory_recording(signals, **fields)


def test_alpha_moves_a_bounded_share_from_n1_to_wake_and_nothing_else():
    weighed = weighed_by_alpha(DOUBTFUL.probabilities, np.array([np.nan, 15, 17.5, 30]))
    assert weighed[:, 0] / weighed[:, 1] == pytest.approx([0.5, 0.5, 1.25, 2])
    assert weighed.sum(axis=1) == pytest.approx(1)
    np.testing.assert_array_equal(weighed[:, 2:], DOUBTFUL.probabilities[:, 2:])


def test_epochs_in_another_doubt_or_unstaged_stay():
    others = np.array([[0.3, 0.3, 0.4, 0, 0], [0.2, 0.5, 0, 0, 0.3], [np.nan] * 5])
    np.testing.assert_array_equal(weighed_by_alpha(others, np.full(3, 30)), others)


def test_the_window_and_the_command_get_the_same_turned_epochs(monkeypatch):
    monkeypatch.setattr(stager, "_default_prediction", lambda *_: DOUBTFUL)
    analysis = NightAnalysis(night(), Lab(Rules()))
    prediction = analysis.stage(Lights())
    assert prediction.stages == list(analysis.staged().stages) == TURNED
    assert prediction.notices == ("Alpha in O2-M1 turned 2 epochs from N1 to W.",)
    assert analysis.stage(Lights(), ["C4-M1"]).stages == ["N1"] * 4
    assert analysis.stage(Lights(), alpha=AlphaFinding(False, None, 1, "O2-M1")).stages == ["N1"] * 4


def test_a_named_occipital_channel_counts():
    recording = night()
    assert alpha_weigher(recording)(DOUBTFUL, [named_derivation(recording.channels, "O2-M1")]).stages == TURNED


@pytest.mark.parametrize(
    "recording",
    [
        night(label="P4-M1"),
        night(np.zeros(120 * 128)),
        night(eeg() + np.random.default_rng(0).normal(0, 500, 120 * 128)),
        # Its biocalibration shows the rhythm with open eyes only, so it is not alpha.
        night(annotations=(Annotation(0, 30, "Eyes closed"), Annotation(30, 30, "Eyes open"))),
    ],
    ids=["no occipital channel", "lost", "noisy", "no rhythm"],
)
def test_the_prediction_is_the_very_same(recording):
    assert alpha_weigher(recording)(DOUBTFUL, ()) is DOUBTFUL
