"""Desaturations, limb movements, snoring and position."""

import numpy as np
import pytest

from sleepviewer.core import Event, EventType, Pass, Rules, Scoring, Status
from sleepviewer.detection.merging import new_suggestions
from sleepviewer.sensors.falls import find_falls
from tests.analysed import detect_events
from tests.recordings import memory_recording, sine


def spo2(*knots):
    return np.interp(range(knots[-1][0]), *zip(*knots, strict=True)).round()


def falls(readings):
    return [(fall.depth_pct, fall.is_clear) for fall in find_falls(readings) if fall.depth_pct >= 3]


def test_a_desaturation_runs_from_the_last_stable_reading_to_the_nadir():
    (fall,) = find_falls(np.array([96.0] * 60 + [95, 95, 94, 94, 93, 93, 92, 92, 92, 94] + [96] * 30))
    assert (fall.onset_s, fall.nadir_s, fall.rise_s, fall.depth_pct) == (59, 66, 68, 4)


def test_flicker_does_not_split_a_desaturation_but_recovery_does():
    assert falls(spo2((0, 96), (20, 96), (30, 93), (34, 94), (44, 90), (54, 96), (80, 96))) == [(6, True)]
    assert falls(spo2((0, 96), (20, 96), (30, 92), (38, 95), (48, 90), (58, 96), (80, 96))) == [(4, True), (5, True)]


def test_a_slow_drift_is_no_desaturation_and_a_lasting_fall_is_no_clear_one():
    assert falls(spo2((0, 97), (600, 91))) == []
    assert falls(spo2((0, 96), (20, 96), (35, 92), (200, 92))) == [(4, False)]


def test_an_analogue_output_keeps_its_three_per_cent():
    assert falls(0.97 * spo2((0, 96), (20, 96), (30, 93), (34, 93), (44, 96), (60, 96))) == [(3, True)]


def test_oximeter_artefact_is_no_desaturation():
    readings = np.full(600, 96.0)
    readings[100:104], readings[200:260], readings[400:402] = 70, 0, 127
    found = detect_events(memory_recording({"SpO2": (1, readings, "%")}), Scoring())
    assert [(event.type, event.onset_s, event.duration_s) for event in found.events] == [
        (EventType.BAD_SIGNAL, 200, 60)
    ]


@pytest.mark.parametrize(("unit", "scale"), [("nV", 1), ("mV", 1), ("V", 1), ("V", 0.01), ("", 1)])
def test_an_oximeter_is_read_whatever_its_unit_is_called(unit, scale):
    readings = scale * spo2((0, 96), (20, 96), (30, 92), (34, 92), (44, 96), (60, 96))
    (fall,) = detect_events(memory_recording({"SpO2": (1, readings, unit)}), Scoring()).events
    assert fall.reason == "SpO2 fell 4%, to 92%"


def bursts(spans, rate_hz=200, rest=1.0, length_s=400):
    """Return noise that has another size in each span of onset, duration and size."""
    size = np.full(length_s * rate_hz, rest)
    for onset_s, duration_s, height in spans:
        size[round(onset_s * rate_hz) : round((onset_s + duration_s) * rate_hz)] = height
    return size * np.random.default_rng(0).standard_normal(len(size))


def leg_events(samples, unit="uV", scoring=None):
    return detect_events(memory_recording({"Left Leg": (200, samples, unit)}), scoring or Scoring())


def test_a_limb_movement_keeps_to_the_rule_through_hum_heartbeats_and_offset():
    too_short, too_long, too_weak = (20, 0.2, 30), (50, 12, 30), (90, 2, 6)
    samples = bursts([too_short, too_long, too_weak, (150, 1, 30), (151.25, 1, 30), (300, 1, 30), (302, 1, 30)])
    samples += sine(50, 40, 200, 400) + sine(0.05, 2000, 200, 400) + 80 * (np.arange(len(samples)) % 130 < 4)
    spans = [(event.onset_s, event.duration_s) for event in leg_events(samples).events]
    assert spans == [pytest.approx(span, abs=0.25) for span in ((150, 2.25), (300, 1), (302, 1))]


def test_a_strong_twitch_is_not_drawn_out_into_a_movement():
    assert leg_events(bursts([(20 + 30 * turn, 0.3, 150) for turn in range(10)])).events == ()


@pytest.mark.parametrize(("count", "series"), [(3, 0), (4, 1)])
def test_four_movements_make_a_series(count, series):
    events = leg_events(bursts([(30 + 25 * turn, 2, 30) for turn in range(count)])).events
    assert sum(event.type is EventType.LIMB_MOVEMENT for event in events) == count
    reasons = [event.reason for event in events if event.type is EventType.PLMS]
    assert reasons == ["4 movements, 25 s apart on average"] * series


def test_a_movement_at_a_breathing_event_is_in_no_series():
    scoring = Scoring(events=(Event(40, 15, EventType.APNEA),))
    events = leg_events(bursts([(30 + 25 * turn, 2, 30) for turn in range(4)]), scoring=scoring).events
    assert [event.type for event in events] == [EventType.LIMB_MOVEMENT] * 4


def test_a_coarse_exports_flicker_is_no_movement():
    flicker = 30 * (bursts([(30, 2, 1), (60, 2, 1)], rest=0) > 0)
    assert leg_events(flicker).events == ()


@pytest.mark.parametrize(
    ("samples", "unit", "cause"),
    [(bursts([]), "", "voltage"), (np.ones(8000), "uV", "signal"), (bursts([(30, 2, 30)]), "nV", "unit")],
)
def test_legs_that_cannot_be_measured_leave_the_pass_open(samples, unit, cause):
    found = leg_events(samples, unit)
    assert Pass.LIMBS not in found.passes
    assert any("limb movements" in notice and cause in notice for notice in found.notices)


@pytest.mark.parametrize("form", ["sound", "loudness", "decibels"])
def test_snoring_is_a_run_of_breath_long_sounds(form):
    cough, talk = (30, 0.5, 20), (60, 20, 20)
    sound = bursts([cough, talk, *((200 + 4 * breath, 1, 12) for breath in range(10))])
    loudness = sound.reshape(-1, 25).std(axis=1)
    forms = {
        "sound": (200, sound, ""),
        "loudness": (8, loudness - 7, ""),
        "decibels": (8, 20 * np.log10(loudness), "dB"),
    }
    (spell,) = detect_events(memory_recording({"Snore": forms[form]}), Scoring()).events
    assert (spell.type, spell.reason) == (EventType.SNORING, "10 snores")
    assert (spell.onset_s, spell.end_s) == pytest.approx((200, 237), abs=0.5)


def test_position_codes_are_read_only_once_the_lab_has_set_them():
    recording = memory_recording({"Position": (1, np.repeat([1, 2, 1, 9, 2], [100, 4, 96, 50, 100]), "")})
    unset = detect_events(recording, Scoring())
    assert not unset.events and any("position codes" in notice for notice in unset.notices)
    found = detect_events(recording, Scoring(rules=Rules(position_codes=((1, "Prone"), (2, "Right")))))
    assert [(event.type, event.onset_s) for event in found.events] == [(EventType.PRONE, 0), (EventType.RIGHT, 250)]


@pytest.mark.parametrize(
    ("kept", "stays"),
    [
        (Event(105, 20, EventType.OBSTRUCTIVE_APNEA), False),
        (Event(100, 20, EventType.HYPOPNEA, status=Status.REJECTED), False),
        (Event(110, 0, EventType.RERA, status=Status.IMPORTED), False),
        (Event(100, 20, EventType.HYPOPNEA, status=Status.SUGGESTED), True),
        (Event(120, 20, EventType.HYPOPNEA), True),
        (Event(100, 20, EventType.AROUSAL), True),
    ],
)
def test_a_suggestion_gives_way_to_a_decision_in_its_family(kept, stays):
    found = Event(100, 20, EventType.HYPOPNEA, status=Status.SUGGESTED)
    assert new_suggestions([found], [Event(0, 10, EventType.APNEA), kept]) == [found] * stays
