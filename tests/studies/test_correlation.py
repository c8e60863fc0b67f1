import numpy as np
import pytest
from scipy import stats

import nlpeval
from nlpeval.analysis.resampling import bootstrap_weights
from nlpeval.studies.correlation import agreement as correlation

BY_ROW = ("kendall", "pearson", "spearman")


@pytest.mark.parametrize(
    ("table", "bleu", "chrf"),
    [
        ("mqm-ted-en-de/human.tsv", (1406, 1735, 1841, 6200), (1468, 1583, 1924, 5623)),
        ("mqm-ted-zh-en/human.tsv", (1191, 1584, 1581, 3315), (1246, 1532, 1646, 3401)),
        ("thumb-mscoco/human.jsonl", (1859, 2475, 2492), (2221, 3186, 2961)),
        ("thumb-cnndm/human.jsonl", (1241, 1963, 1820), (1143, 1924, 1681)),
    ],
)
def test_figures_on_real_ratings(cli, shared, monkeypatch, table, bleu, chrf):
    """The figures are in ten-thousandths. They need no intervals, so few resamples are drawn."""
    monkeypatch.setattr(
        correlation, "bootstrap_weights", lambda *given: bootstrap_weights(*given, 2)
    )
    by_metric = cli.json("correlate", shared / "generation" / table)["metrics"]
    for metric, expected in {"bleu": bleu, "chrf": chrf}.items():
        values = [1e4 * by_metric[metric][name]["value"] for name in (*BY_ROW, "system_pearson")]
        assert values[: len(expected)] == pytest.approx(expected, abs=0.5)


def ratings(human, **metrics):
    """From arrays of systems by segments."""
    return [
        {"system": f"s{system}", "segment": segment, "reference": f"a {segment}"}
        | {"candidate": "a", "human": float(score)}
        | {name: float(values[system, segment]) for name, values in metrics.items()}
        for (system, segment), score in np.ndenumerate(human)
    ]


def test_own_columns_against_scipy():
    human, noise, blind = np.random.default_rng(0).normal(size=(3, 4, 50))
    judge = human + noise
    record = nlpeval.correlate(ratings(human, judge=judge, blind=blind), metrics="judge").to_dict()
    oracles = (stats.kendalltau, stats.pearsonr, stats.spearmanr)
    expected = [oracle(judge.ravel(), human.ravel()).statistic for oracle in oracles]
    means = judge.mean(axis=1), human.mean(axis=1)
    expected += [stats.pearsonr(*means).statistic, (1 + stats.kendalltau(*means).statistic) / 2]
    values = [record["metrics"]["judge"][name]["value"] for name in correlation.STATISTICS]
    assert values == pytest.approx(expected)
    [lead] = record["leads"]
    assert lead["p"] < 0.01


def test_copying_a_system_does_not_narrow_the_interval():
    human, judge = np.random.default_rng(0).normal(size=(2, 1, 60))
    intervals = []
    for copies in (2, 8):
        table = ratings(human.repeat(copies, 0), judge=judge.repeat(copies, 0))
        scores = nlpeval.correlate(table, metrics="judge").to_dict()["metrics"]["judge"]
        intervals.append((scores["pearson"]["low"], scores["pearson"]["high"]))
        assert scores["system_pearson"]["value"] is None
    assert intervals[0] == pytest.approx(intervals[1])


def test_an_error_rate_is_negated():
    table = [
        {"system": "s", "segment": n, "reference": "a b c", "candidate": text, "human": n}
        for n, text in enumerate(["x y z", "a y z", "a b z", "a b c"])
    ]
    record = nlpeval.correlate(table, metrics="ter").to_dict()
    assert record["metrics"]["ter"]["kendall"]["value"] == pytest.approx(1)
    assert "negated" in [notice["code"] for notice in record["notices"]]


def test_a_source_column_that_is_not_text_is_passed_over():
    human, judge = np.random.default_rng(0).normal(size=(2, 1, 20))
    table = [row | {"prompt": [{"role": "user"}]} for row in ratings(human, judge=judge)]
    scores = nlpeval.correlate(table, metrics="judge").to_dict()["metrics"]["judge"]
    assert scores["pearson"]["value"] == pytest.approx(stats.pearsonr(judge[0], human[0])[0])


def test_a_negative_seed_is_refused():
    with pytest.raises(nlpeval.InputError, match="seed is negative"):
        nlpeval.correlate(ratings(np.eye(3)), seed=-1)
