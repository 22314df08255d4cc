import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from sleepviewer.analysis.lab import StudyChoice
from sleepviewer.core import EventType, StudyType
from sleepviewer.gui.painting import MARGIN_PX
from sleepviewer.indices.time_off import TimeOff
from sleepviewer.review import edits
from sleepviewer.review.listing.scanning import list_studies
from sleepviewer.simulation.home import write_simulated_home_test
from sleepviewer.simulation.night import write_simulated_night
from tests.gui.technician import NO_KEY

CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def at_home(technician, tmp_path):
    write_simulated_home_test(tmp_path / "home.edf", hours=0.25)
    return technician(tmp_path / "home.edf")


def drag_along_top(widget, x_of, from_s, to_s, key=NO_KEY):
    start, stop = (QPoint(round(x_of(time_s)), 6) for time_s in (from_s, to_s))
    QTest.mousePress(widget, Qt.MouseButton.LeftButton, key, start)
    QTest.mouseMove(widget, stop)
    widget.repaint()
    QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, key, stop)


def taken_off(technician, *causes):
    return [tuple(stretch) for stretch in technician.state.findings.taken_off if stretch.cause in causes]


def marks(technician):
    return [(event.type, event.onset_s, event.end_s, event.channel) for event in technician.review.events[2:]]


def test_the_overview_trims_and_marks_by_dragging(at_home):
    overview = at_home.scoring_view.overview
    assert at_home.review.study.type is StudyType.HOME
    for drag in ((1, 71), (899, 850), (100, 147), (230, 200, CTRL)):
        drag_along_top(overview, lambda time_s: MARGIN_PX + time_s / 900 * (overview.width() - MARGIN_PX), *drag)
    causes = TimeOff.TRIMMED, TimeOff.WAKE, TimeOff.ARTEFACT
    expected = [(causes[0], 0, 71), (causes[0], 850, 900), (causes[1], 100, 147), (causes[2], 200, 230)]
    at_home.wait(lambda: len(taken_off(at_home, *causes)) == 4)
    assert taken_off(at_home, *causes) == expected
    at_home.press("Ctrl+Z")
    at_home.wait(lambda: taken_off(at_home, *causes) == expected[:3])
    assert "epoch" not in list_studies(at_home.review.recording.path.parent)[0].detail


def test_the_traces_trim_and_mark_by_dragging_and_by_keys(at_home):
    pane, _ = at_home.place("Nasal Pressure", 0)
    drag_along_top(pane, pane.page().x, 0.2, 11)
    drag_along_top(pane, pane.page().x, 63, 77)
    at_home.drag("Thorax", 91, 104, SHIFT)
    at_home.press("U")
    assert at_home.review.study.lights.off_s == 11
    assert marks(at_home) == [(EventType.AWAKE, 63, 77, ""), (EventType.BAD_SIGNAL, 91, 104, "")]
    at_home.drag("Thorax", 3, 23, SHIFT)
    at_home.press("L")
    assert at_home.review.study.lights.off_s == 23
    at_home.state.position.go_to_epoch(10)
    at_home.press("Esc", "[")
    at_home.state.position.go_to_epoch(12)
    at_home.press("W")
    assert marks(at_home)[-1] == (EventType.AWAKE, 300, 390, "")


def test_oximetry_alone_goes_from_an_estimate_to_a_signature(technician, tmp_path):
    write_simulated_night(tmp_path / "ring.edf", hours=1.2, ahi=30, channels=("SpO2",))
    at_home = technician(tmp_path / "ring.edf")
    at_home.review.auto_detect()
    footnote = at_home.scoring_view.side.footnote
    at_home.wait(lambda: "90% interval" in footnote.text())
    assert "Inadequate test" in footnote.text()
    at_home.run("accept_rest")
    figures = at_home.review.figures()
    assert (figures["pending_events"], figures["rei"], figures["adequate"]) == (0, None, False)
    assert figures["estimated_index_low"] < figures["estimated_index"] < figures["estimated_index_high"]
    at_home.run("sign")
    assert [which for which, box in at_home.dialog.passes.items() if box.isVisible()] == ["breathing", "limbs"]
    at_home.review.sign()
    at_home.wait(lambda: at_home.saved().signature)
    signed = at_home.saved().signature.figures.one_sensor_estimate
    assert signed.interval == (figures["estimated_index_low"], figures["estimated_index_high"])


def test_the_menus_offer_no_staging_until_the_study_is_a_night(at_home):
    def listed():
        (menu,) = (one for one in at_home.window.findChildren(QMenu) if one.title() in ("&Stages", "&Scoring"))
        return {menu.title(), *(action.text() for action in menu.actions())}

    assert {"&Scoring", "Mark wake", "Trim the start here"} <= listed()
    assert not {"Score N2", "Stage again…"} & listed()
    at_home.review.apply(edits.choose_study(at_home.review, StudyChoice(StudyType.NIGHT)))
    at_home.wait(lambda: {"&Stages", "Score W", "Score N2", "Stage again…"} <= listed())
