"""What makes large data quick changes no result: sparse statistics, and equal rows drawn as one."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats
from sklearn.metrics import f1_score, matthews_corrcoef

import nlpeval
from nlpeval.analysis.uncertainty.resampler import Resampler
from nlpeval.utils import row_statistics as stats

CLASSES, ROWS = 30, 600


def many_classes():
    random = np.random.default_rng(0)
    gold, genre = random.integers(CLASSES, size=ROWS), random.choice(["news", "speech"], ROWS)
    table = pd.DataFrame({"label": gold, "genre": genre, "doc": np.arange(ROWS) // 6})
    for name, skill in {"a_seed1": 0.8, "a_seed2": 0.8, "b_seed1": 0.7, "b_seed2": 0.7}.items():
        is_known = random.random(ROWS) < skill - 0.4 * (genre == "speech")
        table[f"prediction_{name}"] = np.where(is_known, gold, random.integers(CLASSES, size=ROWS))
    return table


def figures(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [figure for item in value for figure in figures(item)]
    return [value] if isinstance(value, float) else []


def test_many_classes_score_as_in_scikit_learn():
    table = many_classes()
    result, predicted = nlpeval.classify(gold=table), table["prediction_a_seed1"]
    expected = f1_score(table["label"], predicted, average="macro")
    assert result.score("macro_f1").value == pytest.approx(100 * expected)
    expected = matthews_corrcoef(table["label"], predicted)
    assert result.score("mcc").value == pytest.approx(100 * expected)


@pytest.mark.parametrize(
    "options", [{"test": "randomisation"}, {"cluster": "doc", "group_runs": True}, {"by": "genre"}]
)
def test_sparse_statistics_give_what_dense_ones_do(monkeypatch, options):
    def analysed():
        result = nlpeval.classify(gold=many_classes(), **options)
        is_dense = isinstance(result.evaluation.measures("mcc")[0].stats, np.ndarray)
        tables = [
            result.slices("genre", metric="mcc"),
            result.discover(metric="macro_f1"),
            result.diagnose(metric="mcc"),
            result.gaps("genre", metric="mcc"),
        ]
        return is_dense, figures([result.to_dict(), *(t.to_dict("records") for t in tables)])

    is_dense, when_sparse = analysed()
    assert not is_dense
    monkeypatch.setattr(stats, "_WIDEST_DENSE", 10**6)
    is_dense, when_dense = analysed()
    assert is_dense
    assert when_sparse == pytest.approx(when_dense, nan_ok=True, abs=1e-6)


def test_kinds_come_up_as_often_as_their_rows_would():
    rows, ones, hand, draws = 30_000, 6000, 10_000, 4000
    values = (np.random.default_rng(0).permutation(rows) < ones).astype(float)[:, None]
    resampler = Resampler.of([values])
    assert resampler.columns == 2
    for weightings, law in (
        (resampler.resamples(0, draws), scipy_stats.binom(rows, ones / rows)),
        (resampler.coin_flips(0, draws), scipy_stats.binom(ones, 0.5)),
        (
            [dealt for dealt, _ in resampler.splits(hand, 0, draws)],
            scipy_stats.hypergeom(rows, ones, hand),
        ),
    ):
        counts = np.vstack(list(weightings)) @ resampler.for_columns(values)
        assert counts.mean() == pytest.approx(law.mean(), abs=4 * law.std() / draws**0.5)
        assert counts.std() == pytest.approx(law.std(), rel=0.05)


def test_rows_are_of_one_kind_only_if_every_system_agrees():
    """Else the draws would not be paired. The oracle is the normal interval of a paired mean."""
    random = np.random.default_rng(1)
    gold = random.integers(2, size=25_000)
    first = np.where(random.random(len(gold)) < 0.8, gold, 1 - gold)
    second = np.where(random.random(len(gold)) < 0.03, gold, first)
    table = pd.DataFrame({"label": gold, "prediction_a": first, "prediction_b": second})
    gap = nlpeval.classify(gold=table).to_dict()["systems"][1]["scores"]["accuracy"]
    error = scipy_stats.sem(100.0 * (second == gold) - 100.0 * (first == gold))
    assert gap["difference_high"] - gap["difference_low"] == pytest.approx(
        2 * 1.96 * error, rel=0.1
    )
