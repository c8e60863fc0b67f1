import json
import re
import shlex

import numpy as np
import pytest
from scipy import stats

import nlpeval
from tests.messages import mentions, naming, p_values_in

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
    monkeypatch.setattr("nlpeval.studies.correlation.agreement.RESAMPLES", 2)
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
    names = (*BY_ROW, "system_pearson", "pairwise_accuracy")
    values = [record["metrics"]["judge"][name]["value"] for name in names]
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
    with pytest.raises(nlpeval.InputError, match=naming("seed")):
        nlpeval.correlate(ratings(np.eye(3)), seed=-1)


def kendall_of(record, key):
    return record["metrics"][key]["kendall"]["value"]


def codes(record):
    return {notice["code"] for notice in record["notices"] if notice["severity"] == "warning"}


def test_a_lead_can_be_significant_among_eleven_metrics():
    human, *noise = np.random.default_rng(0).normal(size=(11, 2, 40))
    columns = {f"noise{number}": values for number, values in enumerate(noise)}
    result = nlpeval.correlate(ratings(human, exact=human, **columns), metrics="exact")
    assert mentions(result.summary, "significant")
    assert not mentions(result.summary, "not")
    assert p_values_in(result.summary) == [0.001]


def test_a_column_where_lower_is_better_is_warned_of_and_can_be_turned():
    human, noise = np.random.default_rng(0).normal(size=(2, 2, 40))
    table, errors = ratings(human, MetricX=noise - human), (noise - human).ravel()
    backwards = nlpeval.correlate(table, metrics="metricx")
    [warning] = [notice for notice in backwards.notices if notice.code == "column-direction"]
    turned = nlpeval.correlate(table, metrics=warning.remedy.value).to_dict()
    expected = stats.kendalltau(-errors, human.ravel()).statistic
    assert kendall_of(turned, "metricx") == pytest.approx(expected)
    assert "column-direction" not in codes(turned)


def rated_by_overlap(sign, **columns):
    """Each candidate has as many of the reference's words as its rating says."""
    words = ["the", "ferry", "leaves", "our", "harbour"]
    return [
        {"reference": " ".join([*words, str(row)]), "candidate": " ".join(words[: 1 + row % 5])}
        | {"penalty" if sign < 0 else "human": sign * (row % 5)}
        | {name: values[row] for name, values in columns.items()}
        for row in range(30)
    ]


def test_ratings_that_are_penalties_are_fixed_by_the_flags_in_the_warning(cli, write):
    path = write("rated.json", json.dumps(rated_by_overlap(sign=-1)))
    command = ["correlate", path, "--column", "human=penalty"]
    flags = re.search(r"“penalty”.* Use (-.*)", cli(*command).out)[1]
    record = cli.json(*command, *shlex.split(flags))
    assert list(record["metrics"]) == ["bleu", "chrf"]
    assert kendall_of(record, "chrf") > 0.9
    assert codes(record) == set()


def test_a_direction_for_a_column_that_is_not_there_is_refused():
    with pytest.raises(nlpeval.InputError, match=naming("comet", "human")):
        nlpeval.correlate(rated_by_overlap(sign=1), metrics="comet:lower=true")


def test_a_column_named_like_a_metric_stands_beside_it():
    theirs = np.random.default_rng(0).normal(size=30).tolist()
    result = nlpeval.correlate(rated_by_overlap(sign=1, chrf=theirs), metrics="chrf")
    expected = stats.kendalltau(theirs, np.arange(30) % 5).statistic
    assert kendall_of(result.to_dict(), "chrf (column)") == pytest.approx(expected)
    assert kendall_of(result.to_dict(), "chrf") > 0.9
    assert list(result.sections("ratings")[0].table["metric"])[:2] == ["chrF", "chrf (column)"]


@pytest.mark.parametrize(("spread", "is_weak"), [(5, True), (0.5, False)])
def test_the_summary_says_when_the_best_agreement_is_weak(spread, is_weak):
    human, noise = np.random.default_rng(0).normal(size=(2, 2, 200))
    judge = human + spread * noise
    assert (0 < stats.kendalltau(judge.ravel(), human.ravel()).statistic < 0.2) == is_weak
    summary = nlpeval.correlate(ratings(human, judge=judge), metrics="judge").summary
    assert mentions(summary, "weak") == is_weak
