"""Small studies in folders, new or signed."""

import numpy as np

from sleepviewer import open_review
from sleepviewer.core import Event, EventType, Scoring, Stage, Status
from sleepviewer.review.importing import import_scoring
from tests.recordings import START, noise_signals, sine, write_edf

DURATION_S = 600


def small_study(path, seed=0, year=2024, **patient):
    path.parent.mkdir(parents=True, exist_ok=True)
    signals = noise_signals(DURATION_S, ["EEG C4-M1"], seed=seed)
    signals["Airflow"] = (10, sine(0.25, 100, 10, DURATION_S))
    signals["SpO2"] = (1, 95 + np.arange(DURATION_S) // 7 % 2.0, "%")
    patient = {"code": "P1", "name": "Demo_patient"} | patient
    return write_edf(path, signals, start=START.replace(year=year), patient=patient)


def signed_study(path, apnea_count=1, details=None, **study):
    """Each apnea adds 6 to the AHI."""
    if not path.exists():
        small_study(path, **study)
    apneas = [Event(30 + 60 * number, 15, EventType.OBSTRUCTIVE_APNEA) for number in range(apnea_count)]
    epochs = DURATION_S // 30
    scoring = Scoring((Stage.N2,) * epochs, (Status.IMPORTED,) * epochs, tuple(apneas))
    with open_review(path, "ab") as review:
        review.apply(import_scoring(review, scoring, "a test"))
        review.set_details(**details or {})
        review.sign()
    return path
