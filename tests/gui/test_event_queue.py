"""The queue of events, and learning from it, in the real window."""

import math

import numpy as np
import pytest

from sleepviewer.core import Event, EventType, Pass, Status
from sleepviewer.report.one_night.provenance import sign_off
from sleepviewer.viewing import fresh
from sleepviewer.viewing.spans import Span
from tests.candidates import candidates_at, detections_of, give_stages
from tests.predictions import prediction_of

ONSETS_S = range(65, 1750, 60)
LOGITS = np.random.default_rng(0).permutation(np.linspace(-2, 2, len(ONSETS_S)))


@pytest.fixture
def at(at_night, unhurried):
    """A night of sleep with hypopneas of every probability."""
    give_stages(at_night.review, ["N2"] * 60)
    at_night.review.set_detections(detections_of(breathing=candidates_at(ONSETS_S, LOGITS, channel="Nasal Pressure")))
    return at_night


def learned(at):
    at.wait(lambda: not at.review.pending_event_learning())


def pending(at):
    return [event for event in (*at.review.events, *at.review.possible_misses) if event.status.is_pending]


def test_decisions_teach_in_the_background_and_undo_takes_the_lesson_back(at):
    before = pending(at)
    for _ in range(4):
        at.review.accept_event(at.review.next_doubtful_event(Pass.BREATHING))
    assert set(pending(at)) < set(before)
    learned(at)
    assert len(at.review.possible_misses) < sum(event.status is Status.POSSIBLE_MISS for event in before) - 2
    at.wait(lambda: at.saved().events == at.review.events)
    at.press(*["Ctrl+Z"] * 4)
    learned(at)
    assert pending(at) == before


def test_what_learning_raised_a_moment_ago_is_not_accepted_with_the_page(at, monkeypatch):
    monkeypatch.setattr(fresh, "monotonic", lambda: 0)
    for event in sorted(at.review.possible_misses, key=lambda event: event.probability)[:6]:
        at.review.accept_event(event)
    miss = max(at.review.possible_misses, key=lambda event: event.probability)
    at.state.show_event(miss)
    learned(at)
    raised = at.state.selection.event
    assert (raised.onset_s, raised.status) == (miss.onset_s, Status.SUGGESTED)
    at.press("Shift+Return")
    assert at.review.current(raised)
    monkeypatch.setattr(fresh, "monotonic", lambda: 1)
    at.press("Shift+Return")
    assert not at.review.current(raised)


def selected(at):
    return at.state.selection.event


def status_at(at, onset_s):
    return next((event.status for event in at.review.events if event.onset_s == onset_s), None)


def shown_span(at):
    return at.window.panes.lower_pane.page().span


class TestQueue:
    def test_tab_goes_to_the_most_doubtful_then_passes_over_it_and_shift_tab_goes_back(self, at):
        first = at.review.next_doubtful_event("breathing")
        at.press("F4", "Tab")
        assert selected(at) == first
        assert shown_span(at).holds(Span(first.onset_s - 10, first.end_s + 35))
        visited = []
        for _ in ONSETS_S:
            visited.append(selected(at))
            at.press("Tab")
        assert len(set(visited)) == len(ONSETS_S) and selected(at) == first
        at.press("Shift+Tab")
        assert selected(at) == visited[-1]

    @pytest.mark.parametrize(
        ("key", "status", "event_type"),
        [
            ("Space", Status.ACCEPTED, "Hypopnea"),
            ("Return", Status.ACCEPTED, "Hypopnea"),
            ("H", Status.ACCEPTED, "Hypopnea"),
            ("C", Status.CORRECTED, "Central apnea"),
            ("X", None, None),
            ("Del", None, None),
        ],
    )
    @pytest.mark.parametrize("passed_over", [0, 1])
    def test_one_key_decides_and_advances_and_undo_comes_back(self, at, key, status, event_type, passed_over):
        at.press("F4", "Tab", *["Tab"] * passed_over)
        event, stages = selected(at), dict(at.review.manual.decisions)
        following = at.state.event_queue.likely_after(event)
        at.press(key)
        now = [(one.status, one.type) for one in at.review.events if one.onset_s == event.onset_s]
        assert now == ([(status, event_type)] if status else [])
        assert selected(at).onset_s == following.onset_s and at.review.manual.decisions == stages
        learned(at)
        at.press("Ctrl+Z")
        learned(at)
        assert selected(at) == event and shown_span(at).holds(Span(event.onset_s, event.end_s))

    def test_a_retyped_possible_miss_brings_its_desaturation(self, at):
        fall = Event(320, 15, EventType.DESATURATION, "SpO2", Status.SUGGESTED)
        at.review.set_detections(detections_of(fall, breathing=candidates_at([300], -2)))
        at.press("F4", "Tab", "O")
        assert [(one.type, one.status) for one in at.review.events if one.onset_s >= 300 and one.onset_s < 330] == [
            ("Obstructive apnea", Status.CORRECTED),
            ("Desaturation", Status.ACCEPTED),
        ]

    @pytest.mark.parametrize("keys", [["Q", "Tab"], ["S"]])
    def test_after_q_or_a_step_in_time_decisions_advance_in_time(self, at, keys):
        at.press("F4", *keys)
        first = selected(at)
        second = next(one for one in at.review.events if one.probability and one.onset_s > first.onset_s)
        at.press("Space")
        assert selected(at).onset_s == second.onset_s  # learning may have moved its probability

    def test_space_never_takes_a_stage_for_an_event_or_the_reverse(self, at_night):
        at = at_night
        at.review.set_prediction(prediction_of(["N2"] * 60, 0.9))
        at.review.set_detections(detections_of(breathing=candidates_at([300, 600], 1)))
        at.press("S", "Space")
        assert not at.review.manual.decisions and "an event was selected" in at.said
        at.press("F4", "Space")
        assert selected(at) and not at.review.manual.decisions and len(pending(at)) >= 2
        at.press("F2", "Space")
        assert len(at.review.manual.decisions) == 1 and status_at(at, 300) is status_at(at, 600) is Status.SUGGESTED

    def test_an_event_whose_trace_is_hidden_is_not_decided(self, at):
        at.press("F4", "Tab", "F7")
        assert at.state.display.shown_panes == ["upper"]
        before = at.review.events
        at.press("Space", "X", "Shift+Return")
        assert at.review.events == before

    def test_an_arousal_across_two_epochs_is_shown_whole_and_no_half_seen_epoch_is_staged(self, at):
        at.review.set_detections(detections_of(arousals=candidates_at([325], 0, EventType.AROUSAL, 10, "C4-M1")))
        at.press("F3", "Tab")
        assert at.window.panes.upper_pane.page().span.holds(Span(315, 340))
        at.press("1")
        assert "N1" not in at.review.stages
        at.press("1")
        assert at.review.stages[at.state.position.epoch] == "N1"

    def test_stepping_skips_snoring_wake_and_the_biocalibration(self, at):
        give_stages(at.review, ["N2"] * 10 + ["W"] * 5 + ["N2"] * 45)
        snoring = Event(100, 20, EventType.SNORING, status=Status.SUGGESTED)
        at.review.set_detections(detections_of(snoring, breathing=candidates_at([10, 350, 900], 1)))
        for keys in (["S"], ["F4", "S"], ["Tab"]):
            at.press("Home", *keys)
            assert selected(at).onset_s == 900

    def test_a_suggestion_retyped_by_learning_a_moment_ago_needs_another_key(self, at, monkeypatch):
        monkeypatch.setattr(fresh, "monotonic", lambda: 0)
        at.press("F4", "Tab", *"CCCCCC")
        event = selected(at)
        learned(at)
        assert (event.type, selected(at).type, selected(at).onset_s) == ("Hypopnea", "Central apnea", event.onset_s)
        at.press("Space")
        assert selected(at).onset_s == event.onset_s and selected(at).status.is_pending


class TestPages:
    @pytest.fixture
    def awkward(self, at):
        """Events across the edges of pages, longer than any page, at the very ends, and a series of movements."""
        plain = (
            Event(0, 1800, EventType.LEFT, status=Status.SUGGESTED),
            Event(200, 500, EventType.SNORING, "Snore", Status.SUGGESTED),
            Event(1000, 100, EventType.BAD_SIGNAL, "C4-M1", Status.SUGGESTED),
            Event(1790, 10, EventType.DESATURATION, "SpO2", Status.SUGGESTED),
        )
        found = detections_of(
            *plain,
            breathing=candidates_at(range(110, 900, 115), 2, duration_s=50),
            arousals=candidates_at(range(85, 1700, 90), 2, EventType.AROUSAL, 12, "C4-M1"),
            limbs=candidates_at(range(1199, 1600, 30), 2, EventType.LIMB_MOVEMENT, 2, "Left Leg"),
        )
        at.review.set_detections(found)
        assert any(event.type is EventType.PLMS for event in at.review.events)
        return at

    @pytest.mark.parametrize("passes", [["F2"], ["F3", "F4", "F5"]])
    def test_paging_from_the_middle_leaves_nothing_and_accepts_only_what_was_shown(self, awkward, passes):
        at, seen = awkward, np.zeros((2, 1801), bool)
        for key in passes:
            at.state.position.go_to_epoch(30)
            at.press(key)
            for _ in range(60):
                before = set(at.review.events)
                for row, pane in enumerate((at.window.panes.upper_pane, at.window.panes.lower_pane)):
                    span = pane.page().span
                    seen[row, max(math.ceil(span.start_s - 0.5), 0) : int(span.stop_s) + 1] = True
                at.press("Shift+Return")
                for event in before - set(at.review.events):
                    end_s = event.onset_s if event.type is EventType.LEFT else event.end_s
                    assert seen[int(event.channel != "C4-M1"), int(event.onset_s) : int(end_s) + 1].all()
                if "No suggestion is left" in at.said:
                    break
        assert not pending(at)

    def test_a_pass_accepts_its_own_events_alone(self, awkward):
        awkward.state.position.go_to_time(170)
        awkward.press("F3", "Shift+Return", "Shift+Return")
        accepted = {event.type for event in awkward.review.events if event.status is Status.ACCEPTED_RANGE}
        assert accepted == {EventType.AROUSAL}


class TestEndingAPass:
    def test_the_interval_narrows_until_the_class_is_settled(self, at):
        panel = at.scoring_view.side.intervals
        at.wait(lambda: "Class open" in panel.verdict.text())
        wide = at.services.analysis.intervals["ahi"]
        at.press("F4", "Tab", *["Space"] * 25)
        learned(at)
        at.wait(lambda: "Class settled: severe" in panel.verdict.text())
        narrow = at.services.analysis.intervals["ahi"]
        assert narrow.high - narrow.low < (wide.high - wide.low) / 2 and panel.rows[0][0].startswith("AHI")
        at.wait(lambda: at.scoring_view.side.progress.text().startswith("25 decided"))

    def test_a_spot_check_shows_each_stretch_whole_and_is_on_record(self, at):
        at.review.set_detections(detections_of(breathing=candidates_at(range(100, 900, 90), 2)))
        at.press("F4", "Shift+S")
        first = at.state.event_queue.spot_check
        at.press("End", "Space")
        assert not at.review.manual.entries.event_spot_checks
        at.press("Space", "Ctrl+Z")
        assert at.state.event_queue.spot_check == first
        for _ in range(6):
            check = at.state.event_queue.spot_check
            assert shown_span(at).holds(Span(check.start_s, check.stop_s))
            at.press("Space")
        assert "spot check is over" in at.said
        assert at.review.figures().items() >= {"stretches_spot_checked": 6, "events_decided_one_by_one": 3}.items()

    def test_the_rest_is_accepted_with_all_that_was_learned_and_the_report_says_so(self, at):
        at.press("F4", "Tab", "X", *["Space"] * 5, "Ctrl+Shift+Return")
        learned(at)
        figures = at.review.figures()
        assert figures["breathing_complete"] and not figures["pending_events"]
        assert (figures["events_decided_one_by_one"], figures["events_rejected"]) == (5, 1)
        assert figures["events_accepted_at_once"] > 10
        table = list(sign_off(at.review.analysis.results(at.review.scoring())))[1]
        assert (
            dict(table.rows)["Events looked at"] == "5 accepted, changed or drawn one by one; 1 rejected; no spot check"
        )

    def test_a_pass_that_nothing_searched_is_not_marked_complete(self, at):
        at.press("F5", "Ctrl+Shift+Return")
        assert not at.review.manual.entries.completed

    def test_the_rest_of_the_stages_takes_one_click(self, at_night):
        at_night.review.set_prediction(prediction_of(["N2"] * 60, 0.9))
        at_night.press("1")
        at_night.click("Accept the rest", at_night.scoring_view.side)
        assert at_night.review.scoring().statuses == (Status.CORRECTED, *[Status.ACCEPTED_RANGE] * 59)
        assert at_night.review.manual.entries.completed == {Pass.STAGES}
        at_night.click("Limbs", at_night.scoring_view.side)
        assert at_night.state.display.current_pass is Pass.LIMBS
