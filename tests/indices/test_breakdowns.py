import datetime as dt
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from sleepviewer.analysis.signing import figures_to_sign, results_as_signed
from sleepviewer.core import Event, EventType, Kind, Pass, Signature, Status
from sleepviewer.core.arrhythmias import Arrhythmia, ArrhythmiaAnswers
from tests.indices.nights import night, oximeter, sensor, signals
from tests.report.pages import results_of

HOUR = "N2*60 R*60"
BREATHING = (
    Event(100, 12, EventType.OBSTRUCTIVE_APNEA),
    Event(300, 30, EventType.OBSTRUCTIVE_APNEA),
    Event(500, 18, EventType.CENTRAL_APNEA),
    Event(2000, 25, EventType.HYPOPNEA),
)
# After an apnea; after an apnea and with a movement; 0.4 s after a movement; 0.6 s after one; alone.
AROUSALS = tuple(Event(onset_s, 5, EventType.AROUSAL) for onset_s in (113, 332, 1002.4, 1202.6, 1500))
MOVEMENTS = tuple(Event(onset_s, 2, EventType.LIMB_MOVEMENT) for onset_s in (332, 1000, 1200))
CAUSES = ("respiratory_ari", "limb_ari", "spontaneous_ari")


def values(figures, *keys):
    return [figures[key].value for key in keys]


def test_mean_and_longest_event():
    figures = results_of(night(HOUR + " W*4", *BREATHING, Event(3620, 90, EventType.OBSTRUCTIVE_APNEA))).figures
    assert values(figures, "obstructive_apnea_mean_s", "apnea_mean_s", "apnea_longest_s") == [21, 20, 30]
    assert values(figures, "hypopnea_longest_s", "mixed_apnea_mean_s") == [25, None]
    assert figures["apnea_longest_s"].events == (BREATHING[1],)


def test_lengths_are_withheld_where_a_file_gives_none():
    figures = results_of(night(HOUR, *BREATHING, Event(900, 0, EventType.CENTRAL_APNEA))).figures
    assert values(figures, "apnea_mean_s", "central_apnea_longest_s", "obstructive_apnea_mean_s") == [None, None, 21]


def test_each_arousal_has_one_cause_and_breathing_goes_first():
    figures = results_of(night(HOUR, *BREATHING, *AROUSALS, *MOVEMENTS)).figures
    assert values(figures, "ari", *CAUSES) == [5, 2, 1, 2]
    assert figures["limb_ari"].events == (AROUSALS[2],) and not figures["spontaneous_ari"].provisional


def test_no_arousal_is_spontaneous_unless_its_causes_were_looked_for():
    assert values(results_of(night(HOUR, *BREATHING, *AROUSALS)).figures, *CAUSES) == [2, None, None]
    assert values(results_of(night(HOUR, *AROUSALS, *MOVEMENTS)).figures, *CAUSES) == [None] * 3
    lost = results_of(night(HOUR, *BREATHING, *AROUSALS), signals(3600, flow_lost=(1700, 3600))).figures
    assert "airflow" in lost["respiratory_ari"].denominator and lost["respiratory_ari"].value is None


def test_a_cause_that_is_only_suggested_is_provisional():
    suggested = [structs.replace(event, status=Status.SUGGESTED) for event in MOVEMENTS]
    figures = results_of(night(HOUR, *BREATHING, *AROUSALS, *suggested)).figures
    assert [figures[key].provisional for key in CAUSES] == [False, True, True]


def test_spo2_bands_share_out_the_valid_readings():
    spo2 = oximeter(3600, (0, 600, np.nan), (600, 900, 90), (900, 960, 89.9), (960, 990, 80), (990, 1020, 69))
    figures = results_of(night(HOUR), signals(3600, spo2=spo2)).figures
    bands = ("95_100", "90_94", "85_89", "80_84", "70_79", "below_70")
    assert values(figures, *(f"spo2_{band}_min" for band in bands)) == [43, 5, 1, 0.5, 0, 0.5]
    assert values(figures, "spo2_90_94_pct", "t90_min") == [10, 2]
    assert results_of(night(HOUR), signals(3600)).figures["spo2_90_94_min"].value is None


def test_supine_r_and_its_index():
    positions = (Event(0, 0, EventType.SUPINE), Event(2400, 0, EventType.LEFT))
    assert values(results_of(night(HOUR, *BREATHING, *positions)).figures, "supine_r_min", "ahi_supine_r") == [10, 6]
    unknown = results_of(night(HOUR, *BREATHING)).figures["ahi_supine_r"]
    assert (unknown.value, unknown.denominator) == (None, "the position is not known")


@pytest.mark.parametrize(("ecg_s", "no"), [(3600, "no"), (1700, "n/a")])
def test_only_a_person_with_an_ecg_rules_an_arrhythmia_out(ecg_s, no):
    answers = ArrhythmiaAnswers(frozenset({Arrhythmia.OTHER}), frozenset({Arrhythmia.ASYSTOLE, Arrhythmia.BRADYCARDIA}))
    scoring = night(HOUR, Event(60, 40, EventType.BRADYCARDIA), arrhythmias=answers, completed=frozenset(Pass))
    figures = results_of(scoring, signals(3600, others=[sensor("ECG", Kind.ECG, np.arange(3600) < ecg_s)])).figures
    keys = ("other_arrhythmia", "asystole", "bradycardia", "atrial_fibrillation")
    assert [figures[key].text for key in keys] == ["yes", no, "yes", "n/a"]


def test_a_signature_from_before_these_figures_neither_covers_them_nor_differs():
    scoring, sensors = night(HOUR, *BREATHING, *AROUSALS), signals(3600, spo2=oximeter(3600))
    counted = results_of(scoring, sensors)
    signed = figures_to_sign(counted)
    older = {figure.key for figure in counted.figures if not figure.edition}
    before = structs.replace(signed, edition=0, values={key: signed.values[key] for key in older & set(signed.values)})
    for figures, longest_s in ((signed, 30), (before, None)):
        signature = Signature("ab", dt.datetime(2026, 1, 1, 8, tzinfo=dt.UTC), figures)
        results = results_as_signed(results_of(replace(scoring, signature=signature), sensors))
        assert results.figures.caveats == counted.figures.caveats
        assert (results.fields()["apnea_longest_s"], results.fields()["ahi"]) == (longest_s, 4)
    assert "signed before" in results.figures["apnea_longest_s"].denominator
