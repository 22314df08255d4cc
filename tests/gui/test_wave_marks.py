"""The marks of spindles and other waves on the page."""

import dataclasses
from unittest.mock import Mock

import numpy as np
import pytest
from msgspec.structs import replace

from sleepviewer import open_review
from sleepviewer.core import Stage
from sleepviewer.core.waves import WaveKind
from sleepviewer.gui.traces import slow_waves
from sleepviewer.gui.traces.pane import TracePane
from sleepviewer.gui.traces.wave_marks import wave_marks
from sleepviewer.review import edits
from sleepviewer.review.saved import saved_documents
from sleepviewer.viewing.display import Display
from tests.predictions import prediction_of, slow_waves_of


def upper_page(at_work):
    pages = (pane.page() for pane in at_work.scoring_view.findChildren(TracePane))
    return next(page for page in pages if page.lane_labelled("C4-M1"))


def test_the_key_finds_and_marks_the_waves_and_is_remembered_for_the_scorer(at_night):
    state, review = at_night.state, at_night.review
    review.set_prediction(prediction_of([Stage.N2] * review.recording.epoch_count))
    assert not wave_marks(upper_page(at_night))
    at_night.press("Y")
    at_night.wait(lambda: review.waves)
    spindles = review.waves.tracks[WaveKind.SPINDLE]
    state.position.go_to_epoch(int(np.nanargmax(spindles.counts())))
    page = upper_page(at_night)
    marks = [mark for mark in wave_marks(page) if mark.kind is WaveKind.SPINDLE]
    assert len(marks) == len(spindles.within(*page.span)) > 0 and marks[0].name == "spindle"
    assert {mark.lane.derivation.label for mark in marks} == {"C4-M1"}
    assert not any(mark.name_box.intersects(box) for mark in marks for box in page.boxes.values())
    assert [Display(review.recording, name, "light").shows_wave_marks for name in ("ab", "cd")] == [True, False]
    at_night.wait(lambda: any(each.prediction and each.prediction.waves for each in saved_documents(review.recording)))
    saved = saved_documents(review.recording)[0].prediction.waves
    assert saved.tracks[WaveKind.SPINDLE].spans_s == pytest.approx(spindles.spans_s)
    at_night.press("Y")
    assert not wave_marks(upper_page(at_night))


def test_a_blind_scorer_gets_no_marks_even_if_they_were_on(at_night):
    at_night.run("score_blind")
    at_night.wait(lambda: at_night.review.blind)
    at_night.settle()
    at_night.state.display.toggle_wave_marks()
    assert not at_night.window.menus.actions["wave_marks"].isEnabled()
    assert "waves" not in at_night.services.jobs and not upper_page(at_night).marks_waves


def test_a_signed_review_shows_waves_and_stays_as_signed(at_night):
    review = at_night.review
    review.sign()
    revision = review.revision
    at_night.press("Y")
    at_night.wait(lambda: at_night.state.waves)
    assert upper_page(at_night).waves.tracks and review.signed and review.revision == revision


def test_the_waves_follow_the_rule_though_it_changes_again_during_the_search(at_night):
    review = at_night.review
    count = review.recording.epoch_count
    review.set_prediction(replace(prediction_of([Stage.N2] * count), waves=slow_waves_of([0] * count)))
    for least_uv in (60, 40):
        review.apply(edits.set_study(review, "Rules", rules=replace(review.study.rules, slow_wave_uv=least_uv)))
        assert not review.waves and "waves" in at_night.services.jobs
    at_night.wait(lambda: "waves" not in at_night.services.jobs)
    assert review.prediction.waves.slow_wave_uv == 40 and review.waves.tracks[WaveKind.SLOW_WAVE].seconds().any()


def test_a_review_that_was_staged_without_waves_gets_them_on_opening(technician, night_path):
    with open_review(night_path, "ab") as review:
        review.set_prediction(prediction_of([Stage.N2] * review.recording.epoch_count))
        review.set_stage(3, "N1")
    at = technician(night_path, stage_on_opening=True)
    at.wait(lambda: "waves" not in at.services.jobs)
    assert at.review.waves and at.review.prediction.model == "test model" and at.review.stages[3] == "N1"


def test_the_seconds_of_slow_waves_cover_no_trace(at_night, monkeypatch):
    boxes = []
    monkeypatch.setattr(slow_waves, "draw_text", lambda painter, box, *style: boxes.append(box))
    page = dataclasses.replace(upper_page(at_night), slow_waves_in=0, waves=slow_waves_of([9] * 60))
    slow_waves.draw_slow_waves(Mock(), at_night.state.recording, page)
    assert boxes and not any(label.intersects(box) for label in boxes for box in page.boxes.values())
    assert boxes[-1].bottom() <= page.top_strip.bottom()
