import pytest

from sleepviewer.core import ModelError, SleepviewerError
from sleepviewer.staging.inputs import staging_inputs
from tests.recordings import memory_recording, noise_signals

MONTAGE = ("F4-M1", "C4-M1", "O2-M1", "F3-M2", "C3-M2", "O1-M2", "E1-M2", "E2-M2", "Chin", "Aux")


def chosen(labels, rate_hz=100, **named):
    inputs = staging_inputs(memory_recording(noise_signals(1, labels, rate_hz)), **named)
    return [[derivation.label for derivation in group] for group in inputs]


def test_central_and_frontal_eeg_are_staged_and_the_rest_is_in_reserve():
    assert chosen(MONTAGE) == [["C4-M1", "C3-M2", "F4-M1", "F3-M2"], ["E1-M2", "E2-M2"], ["O2-M1", "O1-M2"]]


@pytest.mark.parametrize("label", ["O1-M2", "Fpz-Cz", "EEG"])
def test_one_channel_of_any_site_at_50_hz_is_enough(label):
    assert chosen([label], 50) == [[label], [], []]


def test_named_eeg_replaces_the_whole_choice():
    assert chosen(MONTAGE, eeg=["Aux", "aux"]) == [["Aux"], [], []]


def test_named_eog_keeps_the_automatic_eeg():
    eeg, eog, _ = chosen(MONTAGE, eog=["E2-M2"])
    assert (len(eeg), eog) == (4, ["E2-M2"])


@pytest.mark.parametrize(
    ("labels", "rate_hz", "named", "cause"),
    [
        (["ECG", "E1-M2"], 100, [], "no channel is recognised as EEG.*ECG"),
        (["C4-M1"], 32, [], "C4-M1 is sampled at 32 Hz"),
        (["Flow"], 32, ["Flow"], "Flow is sampled at 32 Hz"),
    ],
)
def test_it_says_why_there_is_no_eeg(labels, rate_hz, named, cause):
    with pytest.raises(ModelError, match=cause):
        chosen(labels, rate_hz, eeg=named)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(SleepviewerError, match=r"'Cz'.*C4-M1"):
        chosen(MONTAGE, eeg=["Cz"])
