import random

from msgspec.structs import replace

from sleepviewer.review.review import Review
from sleepviewer.viewing.epoch_queue import EpochQueue
from tests.predictions import prediction_of, slow_waves_of


def test_the_doubtful_epochs_come_first_and_those_passed_over_come_round_again(state):
    state.review.set_prediction(prediction_of(["N2"] * 60, [0.3 if at in (20, 40) else 0.99 for at in range(60)]))
    visited = [0]
    for _ in range(61):
        visited.append(state.epoch_queue.advance_from(visited[-1]))
    assert set(visited[1:3]) == {20, 40}
    assert sorted(visited[1:61]) == list(range(60))
    assert visited[61] in (20, 40)


def test_nothing_follows_the_last_undecided_epoch(state):
    for epoch in range(59):
        state.review.set_stage(epoch, "N2")
    assert state.epoch_queue.advance_from(0) == 59
    assert state.epoch_queue.advance_from(59) is None


def test_a_correction_against_clear_evidence_comes_back_once(state):
    state.review.set_prediction(replace(prediction_of(["N3"] * 60), waves=slow_waves_of([12] * 60)))
    state.review.set_stage(30, "N2")
    visited = [30]
    for _ in range(6):
        visited.append(state.epoch_queue.advance_from(visited[-1]))
    assert [turn for turn, epoch in enumerate(visited) if epoch == 30] == [0, 2]


def test_planned_steps_are_those_that_waiting_for_learning_gives(state):
    draw = random.Random(0)
    stages = [draw.choice(["N1", "N2", "N2", "R"]) for _ in range(60)]
    review, queue, epoch = state.review, state.epoch_queue, 30
    review.set_prediction(prediction_of(stages, [draw.uniform(0.4, 0.9) for _ in stages]))
    queue.toggle_doubtful_only()
    with Review(review.recording, "in a window", in_background=True) as windows:
        windows.set_prediction(review.prediction)
        planning = EpochQueue(windows)
        planning.toggle_doubtful_only()
        for step in range(25):
            windows.next_doubtful()  # learning catches up
            planning.set_plan(planning.pending_plan(epoch)())
            foreseen, is_corrected = planning.likely_after(epoch), step % 4 == 3
            assert not planning.pending_plan(epoch)
            for each in (review, windows) if step % 4 else ():
                each.set_stage(epoch, "U" if is_corrected else each.stage_of(epoch))
            assert bool(planning.plan_from(epoch)) != is_corrected
            epoch, expected = planning.advance_from(epoch), queue.advance_from(epoch)
            assert epoch == expected and (is_corrected or epoch in foreseen)
            assert not windows.pending_learning() and windows.stages == review.stages
