"""A weighting of rows gives what SciPy and scikit-learn give on the rows repeated."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from nlpeval.metrics import correlation
from nlpeval.metrics.classes import score as classes

pytestmark = pytest.mark.filterwarnings("ignore:A single label was found")


def rows(values):
    """Two columns, and how often each row is repeated."""
    drawn = st.lists(st.tuples(values, values, st.integers(0, 3)), min_size=1, max_size=30)
    return drawn.filter(lambda table: any(row[2] for row in table)).map(np.transpose)


def assert_weighted(measure, repeats, expected):
    weights = np.array([np.ones_like(repeats), repeats], float)
    assert measure.weigh(weights)[1] == pytest.approx(expected, abs=1e-7, nan_ok=True)
    taken = measure.take(np.repeat(np.arange(len(repeats)), repeats)).value()
    assert taken == (None if np.isnan(expected) else pytest.approx(expected, abs=1e-7))


@pytest.mark.parametrize(
    ("ours", "oracle"),
    [
        (correlation.kendall, stats.kendalltau),
        (correlation.spearman, stats.spearmanr),
        (correlation.pearson, stats.pearsonr),
    ],
)
@given(
    drawn=rows(st.integers(0, 3)) | rows(st.integers(-999, 999)), shift=st.sampled_from([0, 1e6])
)
def test_correlations(ours, oracle, drawn, shift):
    x, y, repeats = drawn[0] / 7 + shift, drawn[1] / 10, drawn[2]
    repeated = np.repeat(x, repeats), np.repeat(y, repeats)
    expected = oracle(*repeated).statistic if all(map(np.ptp, repeated)) else np.nan
    assert_weighted(ours(x, y, scale=1), repeats, expected)


def test_pearson_along_the_last_axis():
    x, y = np.random.default_rng(0).normal(size=(2, 5, 9))
    assert correlation.pearson_along(x, y) == pytest.approx(stats.pearsonr(x, y, axis=-1).statistic)


@pytest.mark.parametrize("size", [2, 3, 7])
@given(data=st.data())
def test_class_measures(size, data):
    gold, predicted, repeats = data.draw(rows(st.integers(0, size - 1)))
    cells = classes.confusion(gold, predicted, size)
    repeated = np.repeat(gold, repeats), np.repeat(predicted, repeats)
    f1 = 100 * metrics.f1_score(*repeated, labels=range(size), average=None, zero_division=np.nan)
    mcc = 100 * metrics.matthews_corrcoef(*repeated) if np.ptp(repeated[0]) else np.nan
    assert_weighted(classes.binary_f1(cells, 1, "yes"), repeats, f1[1])
    assert_weighted(classes.macro_f1(cells), repeats, np.nan_to_num(f1).mean())
    assert_weighted(classes.mcc(cells), repeats, mcc)
