"""Cheyne-Stokes breathing and R without atonia in the window, from the suggestions to the signed report."""

from dataclasses import replace

import pytest

from sleepviewer import open_review
from sleepviewer.core import EPOCH_S, EventType, Status
from sleepviewer.formats.scorings.reading import read_scoring
from sleepviewer.formats.scorings.writing import write_scoring
from sleepviewer.gui.side.progress import event_progress
from sleepviewer.review.document import read_document
from sleepviewer.review.importing import import_scoring
from sleepviewer.simulation.findings import write_findings_night

CS, RSWA = EventType.CHEYNE_STOKES, EventType.R_WITHOUT_ATONIA


def detect(at, truth):
    at.review.apply(import_scoring(at.review, replace(truth, events=(), completed=frozenset()), "the simulation"))
    at.review.auto_detect()


def marks(at, kind, status=Status.SUGGESTED):
    return [event for event in at.review.events if (event.type, event.status) == (kind, status)]


def test_both_are_stepped_through_accepted_and_reported(technician, unhurried, tmp_path):
    truth = write_findings_night(tmp_path / "findings.edf", hours=2.5)
    at = technician(tmp_path / "findings.edf")
    detect(at, truth)
    assert len(marks(at, CS)) == sum(event.type is CS for event in truth.events)

    first = marks(at, RSWA)[0]
    at.state.position.go_to_time(first.onset_s)
    at.press("2")
    at.wait(lambda: all(mark.onset_s // EPOCH_S != first.onset_s // EPOCH_S for mark in marks(at, RSWA)))
    at.press("Ctrl+Z")
    at.wait(lambda: marks(at, RSWA)[0] == first)

    for key, name, kind, other in (("F4", "Cheyne-Stokes breathing", CS, RSWA), ("F3", "R without atonia", RSWA, CS)):
        at.press(key)
        at.scoring_view.side.events.kinds.setCurrentText(name)
        at.state.position.go_to_time(0)
        waiting, others = marks(at, kind), marks(at, other)
        assert f"{kind}: {len(waiting)} pending" in event_progress(at.review, at.state.display.current_pass).text
        at.press("S")
        assert at.state.selection.event == waiting[0]
        at.press("Return")
        assert len(marks(at, kind, Status.ACCEPTED)) == 1 and at.state.selection.event == waiting[1]
        at.run("accept_rest")
        assert not marks(at, kind) and marks(at, other) == others

    at.press("F5")
    at.run("accept_rest")
    at.review.sign()
    fields = at.review.figures()
    assert (fields["study"], fields["cheyne_stokes"], fields["provisional"]) == ("night", 1, False)
    assert fields["cheyne_stokes_cycle_s"] == pytest.approx(64, abs=2)
    assert fields["rswa_pct"] > 18 and fields["hypoxic_burden"] > 20
    at.will_choose(tmp_path / "report.html")
    at.press("Ctrl+R")
    assert "Wrote" in at.await_message()
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(
        words in page for words in ("Hypoxic burden, %·min/h", "Present by the rule", "above the cut-off of 18%")
    )
    assert read_document(at.review.store.path).detections.sought == {CS, RSWA}
    write_scoring(at.saved(), tmp_path / "export.edf")
    assert read_scoring(tmp_path / "export.edf").sought == {CS, RSWA}


def test_a_normal_night_has_neither_finding(at_night, simulated):
    detect(at_night, simulated[1])
    assert at_night.review.detections.sought == {CS, RSWA}
    assert not marks(at_night, CS) and 0 < at_night.review.figures()["rswa_pct"] < 18


def test_none_found_survives_export_and_import(at_night, simulated, night_path, tmp_path):
    detect(at_night, simulated[1])
    write_scoring(at_night.review.scoring(), tmp_path / "export.edf")
    with open_review(night_path, "cd") as other:
        other.apply(import_scoring(other, read_scoring(tmp_path / "export.edf"), "export.edf"))
        assert (other.figures()["rswa_tonic_pct"], other.figures()["cheyne_stokes_min"]) == (0, 0)
