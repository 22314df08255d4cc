"""Nothing is lost when the disk, the folder, the file or the program fails."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sleepviewer import open_recording, open_review
from sleepviewer.core import Event, EventType, ReviewError
from sleepviewer.review import edits, event_edits
from sleepviewer.review.document import UnreadableReview, encode, read_document
from sleepviewer.review.listing.entry import State
from sleepviewer.review.listing.scanning import list_studies
from sleepviewer.review.saved import saved_scorings, scoring_of
from tests.faults import failing_writes
from tests.predictions import prediction_of
from tests.recordings import noise_signals, write_edf

pytestmark = pytest.mark.filterwarnings("ignore:The review is saved as")


def test_the_recording_is_never_written_to(review, night):
    before = night.read_bytes(), night.stat().st_mtime_ns
    review.set_stage(0, "W")
    assert (night.read_bytes(), night.stat().st_mtime_ns) == before


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
def test_the_review_of_a_private_recording_is_private(night):
    night.chmod(0o400)
    with open_review(night, "ab") as review:
        review.set_stage(0, "W")
    assert review.store.home.stat().st_mode & 0o777 == 0o600


def test_scorers_whose_names_look_alike_never_share_a_file(night):
    names = ["A B", "A.B", "a_b", "../../ab", "Å/ß", "???"]
    for epoch, name in enumerate(names):
        with open_review(night, name) as review:
            review.set_stage(epoch, "W")
            assert review.store.home.parent == night.parent
    assert {each.scorer: each.reviewed_count for each in saved_scorings(open_recording(night))} == dict.fromkeys(
        names, 1
    )
    assert open_review(night, "a b").stages[0] == "W"


def test_a_second_writer_is_refused_until_the_first_has_closed(review, night):
    review.set_stage(0, "W")
    second = open_review(night, "ab")
    with pytest.raises(ReviewError, match="another window"):
        second.set_stage(1, "N1")
    review.set_stage(2, "N2")
    review.close()
    second.set_stage(1, "N1")
    assert second.stages[:3] == ["W", "N1", "N2"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:-40], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: text.replace('"N2"', '"N7"'), "damaged"),
        (lambda text: text.replace('"decisions":{"0"', '"decisions":{"999"'), "damaged"),
        (lambda text: text.replace('"version":', '"version":9'), "newer"),
    ],
)
def test_a_review_that_cannot_be_read_is_never_written_over(review, night, spoil, cause):
    review.set_stage(0, "N2")
    review.close()
    review.store.home.write_text(spoiled := spoil(review.store.home.read_text()))
    with pytest.raises(UnreadableReview, match=cause):
        open_review(night, "ab")
    assert review.store.home.read_text() == spoiled


@pytest.mark.parametrize("fault", [errno.EROFS, errno.ENOSPC])
def test_a_folder_that_takes_no_writes_sends_the_review_to_the_user_and_back(review, night, user_folder, fault):
    review.set_stage(0, "W")
    with failing_writes(fault, night.parent):
        with pytest.warns(UserWarning, match="is saved as"):
            review.set_stage(1, "N1")
        assert review.store.path.is_relative_to(user_folder) and not review.store.can_move_home()
        review.close()
    again = open_review(night, "ab")
    assert again.stages[:2] == ["W", "N1"] and again.store.can_move_home()
    assert saved_scorings(again.recording)[0].stages[:2] == ("W", "N1")
    again.store.move_home(again.document())
    assert len(read_document(again.store.home).decisions) == 2 and not again.store.spare.exists()


def test_a_full_disk_is_an_error_that_keeps_the_last_save_and_the_edit(review, night):
    review.set_stage(0, "W")
    with failing_writes(errno.ENOSPC), pytest.raises(ReviewError, match="No space"):
        review.set_stage(1, "N1")
    assert len(read_document(review.store.home).decisions) == 1
    review.set_stage(2, "N2")
    assert saved_scorings(review.recording)[0].stages[:3] == ("W", "N1", "N2")


def test_a_folder_that_vanishes_loses_nothing(review, night):
    review.set_stage(0, "W")
    away = night.parent.rename(night.parent.with_name("away"))
    review.set_stage(1, "N1")
    assert not night.parent.exists()
    review.close()
    away.rename(night.parent)
    assert open_review(night, "ab").stages[:2] == ["W", "N1"]


def test_where_locks_fail_both_writers_work_is_kept(review, night):
    review.set_stage(0, "W")
    theirs = review.store.home.read_text().replace("Epoch 1: W scored", "From another machine")
    review.store.home.write_text(theirs)
    review.set_stage(1, "N1")
    assert review.store.home.read_text() == theirs
    review.store.move_home(review.document())
    assert [path.read_text() for path in night.parent.glob("*.kept-*")] == [theirs]
    assert len(read_document(review.store.home).decisions) == 2


def test_a_stale_spare_copy_does_not_hide_a_review_signed_elsewhere(review, night, monkeypatch, user_folder, tmp_path):
    review.set_stage(0, "W")
    with failing_writes(errno.EROFS, night.parent):
        review.set_stage(1, "N1")
        review.close()
    monkeypatch.setenv("SLEEPVIEWER_HOME", str(tmp_path / "another computer"))
    with open_review(night, "ab") as elsewhere:
        elsewhere.set_stage(1, "R")
        elsewhere.sign()
    monkeypatch.setenv("SLEEPVIEWER_HOME", str(user_folder))
    again = open_review(night, "ab")
    assert again.signed and again.stages[1] == "R"
    assert [(each.scorer[:8], each.stages[1]) for each in saved_scorings(again.recording)] == [
        ("ab", "R"),
        ("ab (copy", "N1"),
    ]


def test_notes_typed_while_the_folder_fails_are_kept(review, night):
    review.apply(edits.set_entries(review, "Notes", notes="P"), merge=True)
    with failing_writes(errno.EROFS, night.parent):
        review.apply(edits.set_entries(review, "Notes", notes="Poor signal"), merge=True)
    review.close()
    assert open_review(night, "ab").manual.entries.notes == "Poor signal"


def test_a_review_follows_its_recording_to_a_new_name(review, night):
    review.set_stage(0, "R")
    review.close()
    with open_review(night.rename(night.with_name("renamed.edf")), "ab") as again:
        again.set_stage(1, "W")
    assert [each.stages[:2] for each in saved_scorings(again.recording)] == [("R", "W")]


def test_a_review_travels_with_its_recording(review, night, tmp_path):
    review.set_stage(0, "R")
    moved = shutil.copytree(night.parent, tmp_path / "archive")
    assert open_review(moved / night.name, "ab").stages[0] == "R"


def test_the_worklist_tells_how_far_each_study_is(tmp_path):
    paths = [write_edf(tmp_path / f"{name}.edf", noise_signals(seed=seed)) for seed, name in enumerate("abcd")]
    (tmp_path / "e.edf").write_text("<html>")
    open_review(paths[1], "ab").set_prediction(prediction_of(["W"] * 6))
    open_review(paths[2], "ab").set_stage(0, "W")
    open_review(paths[3], "ab").sign()
    studies = list_studies(tmp_path)
    assert [study.state for study in studies] == [
        State.NEW,
        State.STAGED,
        State.IN_REVIEW,
        State.SCORED,
        State.UNREADABLE,
    ]
    assert (studies[2].detail, studies[2].duration_s) == ("ab: 1 of 6 epochs", 180)


@pytest.fixture
def full_review(review):
    review.set_prediction(prediction_of(["N2"] * 20))
    review.set_stage(1, "W")
    review.apply(event_edits.add_event(review, Event(3.0, 0.0, EventType.COMMENT, text='"Ünï"\n\\')))
    return review


def test_a_review_file_round_trips(full_review):
    saved, held = (json.loads(encode(each)) for each in (read_document(full_review.store.home), full_review.document()))
    assert saved == held | {
        "recording": held["recording"] | {key: saved["recording"][key] for key in ("marks", "folder")}
    }


def test_a_review_of_format_1_opens_whole():
    scoring = scoring_of(read_document(Path(__file__).with_name("format-1.review.json")))
    assert scoring.stages == ("W", "N1", "N2", None)
    assert scoring.statuses == ("corrected", "accepted_range", "suggested", "not_scored")
    assert [(event.type, event.status) for event in scoring.events] == [
        ("Comment", "scored"),
        ("Hypopnea", "suggested"),
    ]
    assert (scoring.signature.scorer, scoring.lights.on_s, scoring.notes) == ("ab", 90, "A note")
    assert scoring.probabilities[2, 2] == pytest.approx(0.9)


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10**6), st.sampled_from([None, -1, 10**30, 1e308, 7, "", "bool", "AAAA", [], [10**9, 5], {}]))
def test_any_wrong_value_in_a_review_file_is_harmless_or_refused(full_review, tmp_path, place, value):
    content = json.loads(encode(full_review.document()))
    places = list(places_in(content))
    holder, key = places[place % len(places)]
    holder[key] = value
    (path := tmp_path / "spoiled.json").write_text(json.dumps(content))
    try:
        scoring = scoring_of(read_document(path))
    except UnreadableReview as error:
        assert "spoiled.json" in str(error)
    else:
        assert len(scoring.stages) == len(scoring.statuses) == 20


KILLER = """
import os, random, signal, sys, time
from sleepviewer import open_review
from sleepviewer.core import Event, EventType
from sleepviewer.review import edits, event_edits

night, moments = sys.argv[1], random.Random(0)
with open_review(night, "warm-up") as review:  # loads what the first edit needs
    review.apply(event_edits.add_event(review, Event(0, 1, EventType.AROUSAL)))
for _ in range(200):
    reader, writer = os.pipe()
    if not (child := os.fork()):
        review = open_review(night, "ab")
        while True:
            os.write(writer, b"%d\\n" % len(review.events))
            review.apply(event_edits.add_event(review, Event(len(review.events) / 100, 1, EventType.AROUSAL)))
    os.close(writer)
    with os.fdopen(reader) as counts:
        confirmed = counts.readline()
        time.sleep(moments.uniform(0, 0.01))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        confirmed = [confirmed, *counts][-1]
    with open_review(night, "ab") as review:
        print(int(confirmed), len(review.events), review.read_only or "writable", flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_200_kills_at_random_moments_lose_no_confirmed_edit(night):
    done = subprocess.run([sys.executable, "-c", KILLER, night], capture_output=True, text=True, check=True)
    rounds = [line.split() for line in done.stdout.splitlines()]
    assert len(rounds) == 200 and int(rounds[-1][1]) > 20
    assert all(0 <= int(found) - int(confirmed) <= 1 and access == "writable" for confirmed, found, access in rounds)
    assert not list(night.parent.glob("*.part"))
