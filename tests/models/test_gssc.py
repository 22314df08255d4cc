from importlib.resources import files

import numpy as np
import pytest

from sleepviewer.core import Cancelled, ModelError, Monitor
from sleepviewer.models import gru, gssc_weights
from sleepviewer.models.gssc import SAMPLES_PER_EPOCH, load_gssc
from sleepviewer.models.probabilities import softmax

EEG, EOG = np.random.default_rng(0).normal(size=(2, 11, SAMPLES_PER_EPOCH)).astype(np.float32)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("with_eog", [False, True])
def test_it_computes_what_the_original_networks_do(with_eog):
    import torch

    epoch_network, night_network = (
        torch.load(files("gssc") / "nets" / name, weights_only=False).eval()
        for name in ("sig_net_v1.pt", "gru_net_v1.pt")
    )
    signals = {"eeg": EEG, "eog": EOG} if with_eog else {"eeg": EEG}
    with torch.no_grad():
        mixed, by_epoch = epoch_network({kind: torch.tensor(rows[:, None]) for kind, rows in signals.items()}, True)
        by_night, _ = night_network(mixed.swapaxes(-1, 1), torch.zeros(10, 1, 256))

    gssc = load_gssc()
    reading = gssc.read(gssc.mix(gssc.encode_eeg(EEG), gssc.encode_eog(EOG) if with_eog else None))
    assert softmax(reading.epoch_logits) == pytest.approx(by_epoch[..., 0].exp().numpy(), abs=1e-4)
    assert softmax(reading.night_logits) == pytest.approx(by_night[:, 0].exp().numpy(), abs=1e-4)


def test_an_epoch_without_eog_is_read_from_its_eeg_alone():
    gssc = load_gssc()
    eeg, eog = gssc.encode_eeg(EEG[:3]), gssc.encode_eog(EOG[:3])
    both, alone = gssc.read(gssc.mix(eeg, eog)), gssc.read(gssc.mix(eeg))
    eog[1] = np.nan
    expected = np.array([both.epoch_logits[0], alone.epoch_logits[1], both.epoch_logits[2]])
    assert gssc.read(gssc.mix(eeg, eog)).epoch_logits == pytest.approx(expected, abs=1e-4)


def test_reading_a_night_can_be_cancelled():
    gssc = load_gssc()
    with pytest.raises(Cancelled):
        gssc.read(gssc.mix(gssc.encode_eeg(EEG[:1])), monitor=Monitor(cancelled=lambda: True))


@pytest.mark.parametrize(
    "damage", [lambda whole: whole[:100_000], lambda whole: whole[:9_000_000] + b"oops" + whole[9_000_004:]]
)
def test_damaged_weights_are_refused(damage, tmp_path, monkeypatch):
    (tmp_path / "nets").mkdir()
    (tmp_path / "nets" / "gru.pt").write_bytes(damage((files("gssc") / "nets" / "gru_net_v1.pt").read_bytes()))
    monkeypatch.setattr(gssc_weights, "files", lambda package: tmp_path)
    with pytest.raises(ModelError, match="reinstall gssc"):
        gssc_weights.read_network("gru.pt")


def test_a_gru_carries_its_state_from_one_part_of_a_night_to_the_next(monkeypatch):
    gssc = load_gssc()
    mixed = gssc.mix(gssc.encode_eeg(EEG))
    whole = gssc.read(mixed).night_logits
    monkeypatch.setattr(gru, "_STEPS_AT_ONCE", 4)
    assert gssc.read(mixed).night_logits == pytest.approx(whole, abs=1e-4)
