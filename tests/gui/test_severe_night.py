"""A severe night from opening to signed, by a simulated technician who follows the guide and knows the truth."""

from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from sleepviewer.core import BREATHING_EVENTS, EPOCH_S, EventType, Pass, Stage, Status
from sleepviewer.core.events import PASS_TYPES
from sleepviewer.gui.actions.event_queue import JUST_CHANGED
from sleepviewer.gui.side.progress import event_progress
from sleepviewer.review.assurance import errors_left
from sleepviewer.review.settings import Settings, save_settings
from sleepviewer.simulation.night import CHANNELS, write_simulated_night

NAME = "Anna Technician"
STAGE_KEYS = {Stage.W: "W", Stage.N1: "1", Stage.N2: "2", Stage.N3: "3", Stage.R: "R"}
TYPE_KEYS = {
    EventType.OBSTRUCTIVE_APNEA: "O",
    EventType.CENTRAL_APNEA: "C",
    EventType.MIXED_APNEA: "M",
    EventType.HYPOPNEA: "H",
}
PASS_KEYS = {Pass.AROUSALS: "F3", Pass.BREATHING: "F4", Pass.LIMBS: "F5"}
MOST_STAGE_LOOKS, FEW_WRONG_SHARE = 70, 0.05
EVENT_LOOKS, MOST_BREATHING_LOOKS = 20, 100


class Scorer:
    """Counts every key and click, by the part of the work."""

    def __init__(self, at, truth):
        self.at, self.truth, self.inputs, self.part = at, truth, Counter(), "opening"

    def press(self, *keys):
        self.inputs[self.part] += len(keys)
        self.at.press(*keys)

    def look(self):
        """A look takes longer than learning does."""
        review = self.at.review
        self.at.wait(lambda: not (review.pending_learning() or review.pending_event_learning()))

    def score_stage(self):
        self.press(STAGE_KEYS[self.truth.stages[self.at.state.position.epoch]])
        self.look()

    def stage(self):
        self.part, review = "stages", self.at.review
        self.press("Q")
        for _ in range(MOST_STAGE_LOOKS):
            self.score_stage()
            if errors_left(review).expected < FEW_WRONG_SHARE * len(review.counted_epochs):
                break
        self.press("Shift+S")
        for _ in review.spot_checks:
            self.score_stage()
        self.press("Ctrl+Shift+Return")

    def true_event(self, event):
        types = BREATHING_EVENTS if event.type in BREATHING_EVENTS else {event.type}
        alike = (one for one in self.truth.events if one.type in types)
        return next((one for one in alike if one.onset_s < event.end_s and event.onset_s < one.end_s), None)

    def decide(self):
        true = self.true_event(self.at.state.selection.event)
        self.press(TYPE_KEYS.get(true.type, "Space") if true else "X")
        self.look()

    def is_settled(self, which):
        return which is not Pass.BREATHING or self.at.services.analysis.intervals["ahi"].settled_class

    def review_pass(self, which):
        self.part, review = str(which), self.at.review
        self.press(PASS_KEYS[which], "Tab")
        for look in range(MOST_BREATHING_LOOKS):
            has_looked_enough = look >= EVENT_LOOKS or not event_progress(review, which).doubtful
            if has_looked_enough and self.is_settled(which):
                break
            self.decide()
        self.press("Shift+S")
        while self.at.state.event_queue.spot_check:
            self.mend(self.at.state.event_queue.spot_check)
            self.press("Space")
            assert self.at.said != JUST_CHANGED
            self.look()
        self.press("Ctrl+Shift+Return")

    def mend(self, check):
        def inside(events):
            types = PASS_TYPES[check.which] - {EventType.PLMS}
            return [
                one for one in events if one.type in types and check.start_s <= one.onset_s <= one.end_s <= check.stop_s
            ]

        review = self.at.review
        wrong = [one for one in inside(review.events) if one.status is Status.SUGGESTED and not self.true_event(one)]
        for event in (*wrong, *filter(self.true_event, inside(review.possible_misses))):
            self.click(event.channel, (event.onset_s + event.end_s) / 2)
            self.decide()

    def click(self, label, time_s):
        self.inputs[self.part] += 1
        pane, point = self.at.place(label, time_s)
        QTest.mouseClick(pane, Qt.MouseButton.LeftButton, pos=point)

    def sign(self):
        self.part = "signing"
        self.press("Ctrl+K")
        dialog = self.at.dialog
        self.at.wait(dialog.sign.isEnabled)
        QTest.mouseClick(dialog.name, Qt.MouseButton.LeftButton)
        QTest.keyClicks(dialog.name, NAME)
        QTest.keyClick(dialog.name, Qt.Key.Key_Return)
        self.inputs[self.part] += len(NAME) + 2


def test_a_severe_night_is_signed_in_under_300_keys_and_clicks(technician, tmp_path, unhurried):
    path, backup_eeg = tmp_path / "severe.edf", {"F3-M2", "C3-M2", "O1-M2"}
    truth = write_simulated_night(path, ahi=73, restless=True, channels=set(CHANNELS) - backup_eeg)
    counts = {which: sum(event.type in types for event in truth.events) for which, types in PASS_TYPES.items()}
    assert counts == pytest.approx({Pass.BREATHING: 500, Pass.AROUSALS: 400, Pass.LIMBS: 300}, rel=0.1)
    save_settings(Settings(scorer=NAME))
    at = technician(path)
    at.wait(lambda: at.review.is_staged and "ari" in at.services.analysis.intervals)
    scorer = Scorer(at, truth)

    scorer.stage()
    for which in PASS_KEYS:
        scorer.review_pass(which)
    scorer.sign()

    figures = at.review.figures()
    true_ahi = counts[Pass.BREATHING] / (sum(stage is not Stage.W for stage in truth.stages) * EPOCH_S / 3600)
    print(dict(scorer.inputs), scorer.inputs.total(), counts, f"AHI {figures['ahi']:.1f}, truly {true_ahi:.1f}")
    assert scorer.inputs.total() < 300
    assert figures["ahi"] == pytest.approx(true_ahi, rel=0.1)
    assert (figures["signed_by"], figures["pending_events"], figures["suggested_epochs"]) == (NAME, 0, 0)
    assert all(figures[f"{which}_complete"] for which in Pass)
