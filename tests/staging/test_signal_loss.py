import numpy as np
import pytest

from sleepviewer.sensors.signal_loss import lost_epochs, noisy_epochs

RANDOM = np.random.default_rng(0)
STILL = {
    "zero": np.zeros(3000),
    "offset": 812 + RANDOM.uniform(-0.49, 0.49, 3000),
    "gap": np.full(3000, np.nan),
    "both rails": np.tile(np.repeat([500, -500], 100), 15),
    "gap and flat": np.r_[np.full(700, np.nan), np.zeros(2300)],
}


@pytest.mark.parametrize("kind", STILL)
@pytest.mark.parametrize(("seconds", "lost"), [(0, False), (14, False), (15, True), (30, True)])
def test_an_epoch_is_lost_from_fifteen_still_seconds(kind, seconds, lost):
    epoch = np.random.default_rng(1).normal(0, 20, 3000)
    epoch[: seconds * 100] = STILL[kind][: seconds * 100]
    assert lost_epochs(np.roll(epoch, 333)[None]).tolist() == [lost]


def test_quiet_or_coarsely_stored_eeg_is_not_lost():
    noise = np.random.default_rng(2).normal(size=3000)
    assert not lost_epochs(np.array([2 * noise, 4 * np.round(2 * noise)])).any()


@pytest.mark.parametrize(
    ("amplitudes_uv", "fast_shares", "noisy"),
    [
        ([20, 35], [0.03, 0.05], [False, False]),
        ([20, 900], [0.03, 0.001], [False, True]),
        ([20, 25], [0.02, 0.45], [False, True]),
        ([30, 1.5], [0.03, 0.01], [False, True]),
        ([400, 600], [0.4, 0.5], [False, False]),
        ([np.nan, 900], [np.nan, 0.5], [False, False]),
    ],
    ids=["both good", "loud", "hiss", "faint", "movement on all", "the last one stays"],
)
def test_a_channel_is_noisy_only_beside_a_better_one(amplitudes_uv, fast_shares, noisy):
    found = noisy_epochs(np.array([amplitudes_uv]).T, np.array([fast_shares]).T, np.array([True, True]))
    assert found[:, 0].tolist() == noisy
