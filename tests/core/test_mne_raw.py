import datetime as dt

import numpy as np
from numpy.testing import assert_allclose

from sleepviewer.core import Annotation, Gap
from tests.recordings import START, memory_recording, sine


def test_mixed_rates_come_at_the_highest_with_their_types_in_volts():
    raw = memory_recording(
        {
            "C4-M1": (200, sine(10, 50, 200, 20)),
            "ECG": (128, sine(2, 0.5, 128, 20), "mV"),
            "Position": (1, np.repeat([1, 4], 10), ""),
            "E1-M2": (200, np.ones(4000), ""),
        }
    ).to_mne()
    assert (raw.info["sfreq"], raw.get_channel_types()) == (200, ["eeg", "ecg", "misc", "misc"])
    assert raw.info["meas_date"] == START.replace(tzinfo=dt.UTC)
    eeg, ecg, position, _ = raw.get_data()
    assert_allclose(eeg, sine(10, 50e-6, 200, 20), atol=1e-12)
    assert_allclose(ecg[50:-50], sine(2, 500e-6, 200, 20)[50:-50], atol=1e-6)
    assert_allclose(position, np.repeat([1, 4], 2000))


def test_gaps_and_annotations_are_marked():
    samples = np.repeat([1, np.nan, 1], 500)
    annotations = (Annotation(1, None, "Lights off"), Annotation(99, 1, "Outside"))
    raw = memory_recording({"C4-M1": (100, samples)}, gaps=(Gap(5, 5),), annotations=annotations).to_mne()
    assert list(raw.annotations.description) == ["Lights off", "BAD_ACQ_SKIP"]
    assert_allclose(raw.get_data(reject_by_annotation="NaN")[0], samples * 1e-6)
