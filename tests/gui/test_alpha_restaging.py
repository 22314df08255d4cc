import numpy as np

from sleepviewer.core import AlphaFinding, Prediction
from sleepviewer.review import edits
from tests.analysis.test_occipital_alpha import LEANS_TO_N1


def test_a_finding_of_no_rhythm_and_its_undo_stage_again_from_the_automatic_channels(at_night, monkeypatch):
    at_night.run("stage_again")
    started = []
    monkeypatch.setattr(
        at_night.services.jobs, "start", lambda name, job: name == "staging" and started.append(job.work)
    )
    at_night.confirm()
    count = at_night.review.recording.epoch_count
    probabilities = np.tile(np.float32(LEANS_TO_N1), (count, 1))
    at_night.review.set_prediction(Prediction("default", probabilities, np.zeros(count, bool), {}))
    finding = AlphaFinding(False, None, 1, "O2-M1")
    at_night.state.edit(edits.set_entries(at_night.review, "Judged the biocalibration", alpha=finding))
    at_night.run("undo")
    assert [work.keywords["alpha"] for work in started] == [None, finding, None]
    assert all(work.args[1:] == ((), ()) for work in started)
