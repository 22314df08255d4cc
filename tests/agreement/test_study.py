import numpy as np
import pytest

from sleepviewer.agreement.bootstrap import night_weights
from sleepviewer.agreement.study import Rater, StagedNight, study_agreement
from sleepviewer.core import MODEL_STAGES, Lights, SleepviewerError
from tests.indices.nights import stages


def rater(*texts):
    return Rater("", [StagedNight(stages(text), Lights()) for text in texts])


def test_each_analysis_uses_the_epochs_that_all_of_its_scorings_staged():
    scorers = [rater("W N1 N2 U R"), rater("W N2 N3 W R"), rater("W N2 R W R")]
    agreement = study_agreement(scorers, rater("W N1 N2 W R W"), rater("U N1 N2 W N2 W"))
    found = agreement.comparisons
    assert agreement.vote_counts == {"full": 2, "partial": 1, "none": 1}
    assert {name: (tuple(each.epochs), each.figures["opa"].value) for name, each in found.items() if each.epochs} == {
        "auto_vs_majority": ((3, 3), pytest.approx(2 / 3)),
        "auto_vs_scorers": ((4, 2), pytest.approx(8 / 12)),
        "between_scorers": ((4, 2), pytest.approx(7 / 12)),
        "auto_vs_clinical": ((5, 1), 0.8),
        "auto_vs_clinical_common": ((3, 3), pytest.approx(2 / 3)),
        "scorers_vs_clinical": ((3, 3), pytest.approx(2 / 9)),
    }
    assert found["difference_clinical"].figures["opa"].value == pytest.approx(4 / 9)
    assert found["difference"].figures["opa"].excludes_zero is None


def test_intervals_are_those_of_resampling_whole_nights():
    random = np.random.default_rng(1)
    first = [random.integers(0, 5, 40 + 9 * night) for night in range(6)]
    second = [np.where(random.random(len(codes)) < 0.1 * night, 0, codes) for night, codes in enumerate(first)]
    raters = [rater(*(" ".join(MODEL_STAGES[code] for code in codes) for codes in each)) for each in (first, second)]
    overall = study_agreement(raters).comparisons["between_scorers"].figures["opa"]
    agreed, counts = np.array([((one == other).sum(), len(one)) for one, other in zip(first, second, strict=True)]).T
    drawn = random.integers(0, 6, (20_000, 6))
    expected = np.percentile(agreed[drawn].sum(axis=1) / counts[drawn].sum(axis=1), (50, 2.5, 97.5))
    assert (overall.median, overall.low, overall.high) == pytest.approx(expected, abs=0.005)
    assert night_weights(6).shape == (10_001, 6)
    assert (night_weights(6) == night_weights(6)).all()


def test_identical_scorings_differ_in_nothing():
    same = rater("W N1 N2 R", "W W N2 N3 R", "N2 N2 N2")
    difference = study_agreement([same] * 3, same).comparisons["difference"]
    assert not any(figure.excludes_zero for figure in difference.figures.values())


@pytest.mark.parametrize(("texts", "message"), [(["W"], "two scorers"), (["W -", "- W"], "no epoch")])
def test_what_cannot_be_compared(texts, message):
    with pytest.raises(SleepviewerError, match=message):
        study_agreement([rater(text) for text in texts])
