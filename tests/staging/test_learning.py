import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleepviewer.core import MODEL_STAGES, Prediction, Stage
from sleepviewer.staging.learning import Learner

N2, N3 = 2, 3
SURE_N2, N2_OR_N3 = [0.01, 0.01, 0.96, 0.01, 0.01], [0.01, 0.01, 0.6, 0.37, 0.01]


def predicted(probabilities, **fields):
    probabilities = np.array(probabilities, np.float32)
    return Prediction("test", probabilities, np.zeros(len(probabilities), bool), {}, **fields)


def night():
    """Sure N2, with two stretches that may be N3, and an end that was not staged."""
    probabilities = np.tile(SURE_N2, (400, 1))
    probabilities[50:70] = probabilities[300:320] = N2_OR_N3
    probabilities[390:] = np.nan
    return probabilities


def test_without_decisions_the_prediction_stands_and_doubt_comes_first():
    adapted = Learner(predicted(night())).adapt({})
    assert adapted.probabilities == pytest.approx(night(), abs=1e-6, nan_ok=True)
    assert set(np.argsort(-adapted.priority)[:40]) == {*range(50, 70), *range(300, 320)}


def test_a_correction_turns_its_doubtful_neighbours_but_not_the_sure_night():
    stages = Learner(predicted(night())).adapt({60: Stage.N3}).probabilities[:390].argmax(axis=1)
    assert np.flatnonzero(stages == N3).tolist() == [58, 59, 61, 62]


def test_a_second_correction_lets_the_first_reach_further():
    stages = Learner(predicted(night())).adapt({60: Stage.N3, 61: Stage.N3}).probabilities[:390].argmax(axis=1)
    assert set(stages[[55, 56, 57, 64, 65, 66]]) == {N3}
    assert set(stages[100:280]) == {N2}


def test_agreeing_settles_the_neighbours():
    learner = Learner(predicted(night()))
    before, after = learner.adapt({}).priority, learner.adapt({60: Stage.N2}).priority
    assert after[61] < before[61]
    assert np.nanargmax(np.delete(after, 60)) >= 299


def test_a_correction_reaches_far_epochs_that_resemble_it():
    embedding = np.random.default_rng(0).normal(size=(400, 8))
    embedding[50:70] = embedding[300:310] = 1
    adapted = Learner(predicted(night(), embedding=embedding)).adapt(dict.fromkeys((52, 60, 68), Stage.N3))
    assert adapted.probabilities[303, N3] > max(adapted.probabilities[316, N3], 0.5)


def test_u_and_epochs_that_were_not_staged_teach_nothing():
    learner = Learner(predicted(night()))
    taught = learner.adapt({60: Stage.N3, 61: Stage.U, 395: Stage.W})
    np.testing.assert_array_equal(taught.probabilities, learner.adapt({60: Stage.N3}).probabilities)


@given(st.data(), st.integers(1, 150), st.booleans())
def test_any_decisions_give_probabilities_whatever_came_before(data, count, embedded):
    random = np.random.default_rng(count)
    probabilities = random.dirichlet(np.full(5, 0.1), count)
    probabilities[random.random(count) < 0.2] = np.nan
    prediction = predicted(probabilities, embedding=probabilities[:, :3] if embedded else None)
    decisions = data.draw(st.dictionaries(st.integers(0, count - 1), st.sampled_from(Stage)))
    used = Learner(prediction)
    used.adapt(dict.fromkeys(range(count), Stage.R))
    adapted = used.adapt(decisions)
    fresh = Learner(prediction).adapt(dict(reversed(decisions.items())))
    np.testing.assert_array_equal(adapted.probabilities, fresh.probabilities)
    assert adapted.probabilities.sum(axis=1) == pytest.approx(probabilities.sum(axis=1), abs=1e-4, nan_ok=True)
    assert np.isnan(adapted.priority).tolist() == np.isnan(probabilities[:, 0]).tolist()


@pytest.mark.parametrize("decided", MODEL_STAGES)
@pytest.mark.parametrize("suggested", range(5))
def test_a_decision_makes_its_stage_likelier_beside_it(suggested, decided):
    probabilities = np.full((100, 5), 0.05)
    probabilities[:, suggested] = 0.8
    column = MODEL_STAGES.index(decided)
    adapted = Learner(predicted(probabilities)).adapt({50: decided})
    assert (adapted.probabilities[[49, 51], column] > probabilities[50, column]).all()


@pytest.mark.parametrize("slip", MODEL_STAGES)
@pytest.mark.parametrize("suggested", range(5))
def test_one_wrong_key_turns_no_confident_epoch_beyond_its_neighbours(suggested, slip):
    probabilities = np.full((300, 5), 0.01)
    probabilities[:, [suggested, suggested - 1]] = 0.82, 0.15
    stages = Learner(predicted(probabilities)).adapt({150: slip}).probabilities.argmax(axis=1)
    assert set(stages[:148]) == set(stages[153:]) == {suggested}
    assert set(stages) <= {suggested, MODEL_STAGES.index(slip)}


def test_a_repeated_correction_turns_confident_epochs_far_away():
    learner = Learner(predicted(np.tile([0.01, 0.01, 0.15, 0.82, 0.01], (300, 1))))
    assert learner.adapt(dict.fromkeys((20, 60, 100), Stage.N2)).probabilities[250].argmax() == N2


def test_eighty_hours_with_half_of_them_decided():
    adapted = Learner(predicted(np.tile(N2_OR_N3, (9600, 1)))).adapt(dict.fromkeys(range(0, 9600, 2), Stage.N3))
    assert set(adapted.probabilities[1::2].argmax(axis=1)) == {N3}
