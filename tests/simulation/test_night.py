import numpy as np
import pyedflib
import pytest

from sleepviewer.core import BREATHING_EVENTS, MODEL_STAGES, EventType, SleepviewerError, Stage
from sleepviewer.core.derivations import standard_derivations
from sleepviewer.dsp.spectra import band_power, power_spectrum
from sleepviewer.formats.recordings import open_recording
from sleepviewer.simulation.night import CHANNELS, is_simulated, write_simulated_night
from sleepviewer.simulation.plan import plan_night
from sleepviewer.staging.stager import stage_recording


def test_it_is_a_valid_labelled_file_with_a_full_montage(tmp_path):
    path = tmp_path / "night.edf"
    truth = write_simulated_night(path, hours=0.05)
    with pyedflib.EdfReader(str(path)) as reader:
        assert reader.getPatientCode() == "SIMULATED"
        assert list(reader.readAnnotations()[2]) == ["Eyes open", "Eyes closed"]
    recording = open_recording(path)
    assert is_simulated(path) and not recording.notices and recording.epoch_count == len(truth.stages)
    assert {derivation.label for derivation in standard_derivations(recording.channels)} == set(CHANNELS)
    eyes_open, eyes_closed = (
        band_power(*power_spectrum(recording.read(2, start_s, start_s + 30), 200), 8, 12) for start_s in (0, 30)
    )
    assert eyes_closed > 5 * eyes_open


def test_the_seed_decides_the_night(tmp_path):
    def content(seed):
        write_simulated_night(tmp_path / "night.edf", hours=0.05, seed=seed)
        return (tmp_path / "night.edf").read_bytes()

    assert content(1) == content(1) != content(2)


def test_a_full_night_has_cycles_and_the_severity_that_was_asked():
    plan = plan_night(np.random.default_rng(0), 900, 16, 14)
    early, late = plan.stages[:450], plan.stages[450:]
    assert early.count(Stage.N3) > 2 * late.count(Stage.N3) and late.count(Stage.R) > early.count(Stage.R)
    assert len(plan.breathing) / (sum(stage is not Stage.W for stage in plan.stages) / 120) == pytest.approx(
        16, abs=0.2
    )
    types = {event.type for event in plan.breathing}
    assert {EventType.CENTRAL_APNEA, EventType.MIXED_APNEA, EventType.HYPOPNEA} < types < BREATHING_EVENTS


def test_the_stager_finds_its_stages_plausible(tmp_path):
    truth = write_simulated_night(tmp_path / "night.edf", hours=1, channels=("C4-M1", "E1-M2"))
    assert set(truth.stages) == set(MODEL_STAGES)
    stages = stage_recording(open_recording(tmp_path / "night.edf")).stages
    assert np.mean(np.array(stages) == np.array(truth.stages)) > 0.85


@pytest.mark.parametrize("options", [{"hours": 0}, {"hours": 1000}, {"channels": ["Cz"]}])
def test_what_cannot_be_simulated_is_refused(tmp_path, options):
    with pytest.raises(SleepviewerError, match="cannot simulate"):
        write_simulated_night(tmp_path / "night.edf", **options)
    assert not list(tmp_path.iterdir())
