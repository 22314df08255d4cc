import numpy as np
import pytest

from sleepviewer import open_recording
from sleepviewer.simulation.night import write_simulated_night
from sleepviewer.staging import nearby, traces
from sleepviewer.staging.stager import stage_recording


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "night.edf"
    write_simulated_night(path, hours=0.6)
    return open_recording(path)


def test_samples_that_are_read_twice_give_the_same_stages(recording, monkeypatch):
    kept = stage_recording(recording, eeg=["C4-M1"], eog=["E1-M2"])
    monkeypatch.setattr(traces, "_MOST_KEPT_EPOCHS", 10)
    read_twice = stage_recording(recording, eeg=["C4-M1"], eog=["E1-M2"])
    np.testing.assert_array_equal(read_twice.probabilities, kept.probabilities)


def test_the_epochs_around_the_page_are_suggested_first_and_no_other_is_called_unscorable(recording, monkeypatch):
    monkeypatch.setattr(nearby, "_SHORTEST_NIGHT_EPOCHS", 60)
    previews = []
    whole = stage_recording(recording, eeg=["C4-M1"], preview=previews.append, shown_epoch=30)
    assert [epoch for epoch, stage in enumerate(previews[0].stages) if stage] == list(range(22, 54))
    assert np.mean([previews[0].stages[epoch] == whole.stages[epoch] for epoch in range(22, 54)]) > 0.8
    assert previews[0].model.endswith("first look")
