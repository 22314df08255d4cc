import numpy as np
import pytest

from sleepviewer.indices import concordance


def test_figures_match_scikit_learn():
    metrics = pytest.importorskip("sklearn.metrics")
    random = np.random.default_rng(0)
    reference = random.integers(0, 5, 500)
    other = np.where(random.random(500) < 0.7, reference, random.integers(0, 5, 500))
    matrix = concordance.confusion_matrix(np.append(reference, -1), np.append(other, 2))
    assert matrix.tolist() == metrics.confusion_matrix(reference, other).tolist()
    assert concordance.kappa(matrix) == pytest.approx(metrics.cohen_kappa_score(reference, other))
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(reference, other)
    assert concordance.predictive_value(matrix) == pytest.approx(precision)
    assert concordance.positive_agreement(matrix) == pytest.approx(recall)
    assert concordance.f1_scores(matrix) == pytest.approx(f1)
    assert concordance.negative_agreement(matrix)[2] == pytest.approx(metrics.recall_score(reference != 2, other != 2))


def test_icc_matches_pingouin_for_a_resample_with_a_missing_value():
    pingouin, pandas = pytest.importorskip("pingouin"), pytest.importorskip("pandas")
    random = np.random.default_rng(0)
    first = random.normal(400, 50, 12)
    second = first + random.normal(15, 20, 12)
    second[0] = np.nan
    weights = random.integers(0, 4, 12)
    drawn = np.repeat(np.arange(1, 12), weights[1:])
    rows = [(night, rater, each[at]) for rater, each in enumerate((first, second)) for night, at in enumerate(drawn)]
    table = pingouin.intraclass_corr(pandas.DataFrame(rows, columns=["night", "rater", "tst"]), "night", "rater", "tst")
    expected = table[table["Type"].isin(["ICC2", "ICC(A,1)"])]["ICC"].item()
    assert concordance.intraclass_correlation(first, second, weights[None].astype(float)) == pytest.approx([expected])


def test_figures_without_a_denominator_are_nan():
    assert np.isnan(concordance.kappa(np.diag([9, 0, 0, 0, 0])))
    assert np.isnan(concordance.intraclass_correlation(np.full(5, 0.1), np.full(5, 0.1)))
    assert np.isnan(concordance.intraclass_correlation(np.array([1.0]), np.array([2.0])))
