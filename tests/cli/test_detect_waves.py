"""`detect --waves`, and what becomes of its events."""

import json
from collections import Counter

import pytest

from sleepviewer import open_review
from sleepviewer.core import Rules, Scoring
from sleepviewer.core.events import WAVE_EVENTS
from sleepviewer.detection.waves.events import with_wave_events
from sleepviewer.detection.waves.find import find_waves
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.reading import read_scoring
from sleepviewer.review.importing import import_scoring
from sleepviewer.viewing.event_list import WAVES_FILTER, EventList
from tests.detection.test_waves import background, placed, saccade, spindle
from tests.recordings import memory_recording, sine, write_edf

EXPECTED = {"Sleep spindle": 2, "K-complex": 1, "Rapid eye movement": 1}


@pytest.fixture
def night(tmp_path):
    eeg = background() + placed(spindle(), 10, 45, 100) + placed(-sine(1, 80, 100, 1), 70)
    gaze = placed(saccade(), 80)
    signals = {"C4-M1": (100, eeg), "E1-M2": (100, background(1) + gaze), "E2-M2": (100, background(2) - gaze)}
    (tmp_path / "stages.txt").write_text("W\nN2\nN2\nN2\n")
    return write_edf(tmp_path / "night.edf", signals)


def waves_in(path, night):
    return Counter(
        event.type for event in read_scoring(path, open_recording(night)).events if event.type in WAVE_EVENTS
    )


@pytest.mark.parametrize("ending", [".edf", ".events.csv", ".annot", ".xml", ".tsv"])
def test_every_format_holds_them_but_no_spindle_in_a_persons_wake(run, night, ending):
    output = night.with_name(f"out{ending}")
    run("detect", night, "--scoring", night.with_name("stages.txt"), "--waves", "-o", output)
    assert waves_in(output, night) == EXPECTED


def test_they_are_pending_nowhere_and_stay_out_of_the_list(run, night):
    reports = []
    for name, options in (("plain", []), ("waves", ["--waves"])):
        output, report = night.with_name(f"{name}.edf"), night.with_name(f"{name}.json")
        run("detect", night, "--scoring", night.with_name("stages.txt"), *options, "-o", output)
        run("report", night, "--scoring", output, "-o", report)
        reports.append({key: value for key, value in json.loads(report.read_text()).items() if key != "created"})
    assert reports[0] == reports[1] and not waves_in(night.with_name("plain.edf"), night)
    with open_review(night, scorer="ab") as review:
        review.apply(import_scoring(review, read_scoring(output, review.recording), output.name))
        listing = EventList(review)
        assert not any(event.type in WAVE_EVENTS for event in listing.events)
        listing.set_filter(WAVES_FILTER)
        assert Counter(event.type for event in listing.events) == EXPECTED


@pytest.mark.parametrize(
    ("duration_s", "expected"),
    [
        (20, ["Waves were not looked for: the recording is shorter than an epoch"]),
        (115, ["Waves were not looked for in the last 25 s, which are less than an epoch"]),
        (120, []),
    ],
)
def test_what_fills_no_epoch_does_not_pass_for_free_of_waves(duration_s, expected):
    recording = memory_recording({"C4-M1": (100, background(duration_s=duration_s))})
    notices = with_wave_events(Scoring(), find_waves(recording, Rules()), recording.duration_s).notices
    assert [notice for notice in notices if not notice.startswith("Rapid eye movement")] == expected
