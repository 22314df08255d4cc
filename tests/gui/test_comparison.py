import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from sleepviewer.core import Stage
from sleepviewer.gui.theme import DARK
from sleepviewer.viewing.comparison import closest_example
from tests.predictions import prediction_of, slow_waves_of, torn_between


def shown(at):
    strip = at.scoring_view.comparison
    return [tuple(each) for each in strip.compared] if strip and strip.isVisible() else None


def test_a_jump_brings_the_neighbours_and_a_key_hides_them(at_night):
    at_night.review.set_prediction(prediction_of(["N2"] * 60, [0.3 if at == 20 else 0.6 for at in range(60)]))
    assert shown(at_night) is None
    at_night.press("Tab")
    epoch = at_night.state.position.epoch
    assert shown(at_night)[:2] == [("Before", epoch - 1), ("After", epoch + 1)]
    at_night.wait(lambda: at_night.scoring_view.comparison.is_drawn)
    at_night.press("F4")
    assert shown(at_night) is None
    at_night.press("F2", "Shift+F8", "Tab")
    assert shown(at_night) is None


def test_the_examples_are_the_likest_epochs_that_were_decided_one_by_one(at_night):
    likeness = np.arange(60, dtype=np.float32)[:, None]
    likeness[50] = 20
    review = at_night.review
    review.set_prediction(replace(torn_between("N2", "N3", 60), embedding=likeness))
    for epoch in (17, 21, 50):
        review.set_stage(epoch, "N2")
    at_night.press("Shift+F8")
    at_night.state.position.go_to_epoch(20)
    assert set(shown(at_night)[2:]) == {("You decided", 50), ("No other N3 decided yet", None)}


def test_a_click_enlarges_a_neighbour_until_the_page_turns(at_night):
    at_night.press("Shift+F8")
    assert shown(at_night) == [("The recording begins here", None), ("After", 1)]
    at_night.press("Right")
    QTest.mouseClick(at_night.scoring_view.comparison, Qt.MouseButton.LeftButton, pos=QPoint(30, 50))
    assert shown(at_night) == [("Before", 0)]
    at_night.press("Right")
    assert shown(at_night) == [("Before", 1), ("After", 3)]


def test_an_example_that_goes_against_a_rule_comes_last(at_night):
    review, waves = at_night.review, slow_waves_of([12 if epoch == 17 else 0 for epoch in range(60)])
    review.set_prediction(replace(torn_between("N2", "N3", 60), waves=waves))
    review.set_stage(17, "N2")
    assert closest_example(review, 20, Stage.N2) == 17
    review.set_stage(50, "N2")
    assert closest_example(review, 20, Stage.N2) == 50


def test_the_queue_leads_to_the_landmarks_and_then_says_that_the_review_can_stop(at_night):
    at_night.review.set_prediction(prediction_of(["N2"] * 30 + ["R"] * 20 + ["W"] * 10, 0.999))
    advice = at_night.scoring_view.side.advice
    at_night.wait(lambda: advice.text().startswith("Nearly done"))
    at_night.press("Q", *["Space"] * 5)
    assert {0, 30, 49, 50} <= set(at_night.review.manual.decisions)
    at_night.wait(lambda: advice.text().startswith("You can stop"))
    at_night.run("dark")
    at_night.wait(lambda: advice.palette().windowText().color() == DARK.hue("green"))
