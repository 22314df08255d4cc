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


def score_and_sign(review, apnea_count, stages=(Stage.N2,) * (DURATION_S // 30)):
    """Each apnea adds 6 to the AHI of a whole night."""
    apneas = [Event(30 + 60 * number, 15, EventType.OBSTRUCTIVE_APNEA) for number in range(apnea_count)]
    review.apply(import_scoring(review, Scoring(stages, (Status.IMPORTED,) * len(stages), tuple(apneas)), "a test"))
    review.sign()


def signed_study(path, apnea_count=1, details=None, **study):
    if not path.exists():
        small_study(path, **study)
    with open_review(path, "ab") as review:
        review.set_details(**details or {})
        score_and_sign(review, apnea_count)
    return path
