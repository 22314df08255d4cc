"""A day of naps in the window, from opening to the signed report."""

import pytest

from sleepviewer.core import Pass
from sleepviewer.review import edits
from sleepviewer.review.importing import import_scoring
from sleepviewer.simulation.naps import write_simulated_mslt, write_simulated_mwt
from tests.review.test_nap_days import write, write_night


@pytest.mark.parametrize(
    ("write_day", "apart_min", "study", "visited", "mean_min"),
    [(write_simulated_mslt, 22, "mslt", [18, 17, 28], 7.5), (write_simulated_mwt, 41, "mwt", [136, 135, 200], 28.75)],
)
def test_a_simulated_day_is_signed(technician, tmp_path, unhurried, write_day, apart_min, study, visited, mean_min):
    truth = write_day(tmp_path / "day.edf", apart_min=apart_min)
    at_day = technician(tmp_path / "day.edf")
    review, side = at_day.review, at_day.scoring_view.side
    assert review.study.type == study
    assert side.passes.buttons[Pass.BREATHING].isHidden()
    review.apply(import_scoring(review, truth, "the simulation", as_suggestions=True))
    for epoch in visited:
        at_day.run("next_doubtful")
        assert at_day.state.position.epoch == epoch
        review.apply(edits.decide(review, epoch, truth.stages[epoch]))
    first, second = (period.span(len(truth.stages)) for period in truth.lights.periods[:2])
    at_day.state.position.go_to_epoch(first[-1])
    at_day.run(f"stage_{truth.stages[first[-1]]}")
    assert at_day.state.position.epoch == second[0]
    at_day.run("accept_rest")
    at_day.wait(lambda: side.indices.rows[1].value == mean_min)
    assert "nap2_sleep_latency_min" in [row.key for row in side.indices.rows]
    at_day.run("sign")
    at_day.dialog.name.setText("ab")
    at_day.wait(at_day.dialog.sign.isEnabled)
    at_day.dialog.sign.click()
    at_day.wait(lambda: review.signed)
    at_day.will_choose(tmp_path / "day.pdf")
    at_day.run("report")
    at_day.wait((tmp_path / "day.pdf").exists)
    at_day.wait(lambda: not at_day.services.jobs.shown)


def test_the_night_before_is_found_left_out_and_attached(technician, tmp_path):
    night = write_night(tmp_path / "night.edf")
    for number in range(3):
        write(tmp_path / f"nap{number}.edf", 2 * number)
    at_day = technician(tmp_path / "nap0.edf")
    at_day.wait(lambda: "This day seems to lie in 3 files" in at_day.banners)
    at_day.click("Join them", at_day.window)
    at_day.wait(lambda: at_day.review.study.night_before)
    at_day.run("detach_night")
    assert at_day.review.figures()["night_before_tst_min"] is None
    at_day.will_choose(night)
    at_day.run("attach_night")
    at_day.wait(lambda: at_day.saved() and at_day.saved().night_before_chosen and at_day.saved().night_before)
    assert at_day.review.figures()["night_before_rem_latency_min"] == 10
