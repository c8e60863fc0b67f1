"""`compare --human`: the score that people would give, by prediction-powered inference."""

import warnings

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

import nlpeval
from benchmarks.judges import nq301
from nlpeval.analysis.prediction_powered import prediction_powered
from nlpeval.analysis.uncertainty.intervals import score_of
from tests.messages import naming

with warnings.catch_warnings():  # Importing it would switch off all warnings.
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate


def judged(seed=0, labels=200, rate=0.6, errors=0.15):
    random = np.random.default_rng(seed)
    human = random.random(1000) < rate
    judge = human ^ (random.random(1000) < errors)
    return pd.DataFrame(
        {"judge": 1 * judge, "people": np.where(np.arange(1000) < labels, human, np.nan)}
    )


def oracle(table, scale=100):
    known = table["people"].notna()
    arrays = table["people"][known], table["judge"][known], table["judge"][~known]
    arrays = [each.to_numpy(float) for each in arrays]
    figures = [ppi_mean_pointestimate(*arrays), *ppi_mean_ci(*arrays, alpha=0.05)]
    return pytest.approx(scale * np.ravel(figures))


def estimate(table, column="people", **options):
    score = nlpeval.compare(table, human=column, **options).score()
    return [score.value, score.low, score.high]


@pytest.mark.parametrize("errors", [0.1, 0.5, 0.9])
def test_verdicts_equal_ppi_python(errors):
    table = judged(errors=errors)
    assert estimate(table) == oracle(table)


def test_ratings_equal_ppi_python():
    random = np.random.default_rng(0)
    human = random.integers(1, 6, 500).astype(float)
    table = pd.DataFrame({"judge": human + random.normal(1, 1, 500), "people": human})
    table.loc[50:, "people"] = np.nan
    assert estimate(table) == oracle(table, scale=1)


@pytest.mark.parametrize("judge", ["judge", "score"])
@pytest.mark.parametrize("column", ["People", "human_score", "label"])
def test_any_names_and_words(cli, tmp_path, judge, column):
    table = judged()
    words = table["people"].map({1: "yes", 0: "no"})
    pd.DataFrame({judge: table["judge"], column: words}).to_csv(tmp_path / "a.csv", index=False)
    record = cli.json("compare", tmp_path / "a.csv", "--human", column)
    scores = record["systems"][0]["scores"]
    assert list(scores) == ["human", judge]
    assert [scores["human"][key] for key in ("value", "low", "high")] == oracle(table)
    assert [notice["code"] for notice in record["notices"]] == ["random-sample"]


def test_each_system_gets_its_own_estimate():
    tables = {"old": judged(0), "new": judged(1, rate=0.8)}
    result = nlpeval.compare(tables, human="people")
    for name, table in tables.items():
        score = result.score("human", name)
        assert [score.value, score.low, score.high] == oracle(table)
    assert result.score("human", "new").p < 0.05
    assert result.report()


def test_a_column_of_each_kind_for_each_system():
    tables = {"old": judged(0), "new": judged(1, rate=0.8)}
    wide = pd.concat([table.add_suffix(f"_{name}") for name, table in tables.items()], axis=1)
    columns = {"system_score": ["judge_old", "judge_new"]}
    assert estimate(wide, columns=columns) == oracle(tables["old"])


def test_the_sample_may_be_in_the_metadata():
    tables = {"old": judged(0), "new": judged(1, rate=0.8)}
    judges = {name: table[["judge"]].reset_index(names="id") for name, table in tables.items()}
    labels = pd.DataFrame({f"people_{name}": table["people"] for name, table in tables.items()})
    labels = labels.dropna().reset_index(names="id").iloc[::-1]
    assert estimate(judges, metadata=labels) == oracle(tables["old"])
    labels["people"] = labels["people_new"].map({1: "yes", 0: "no"})
    assert estimate(judges["new"], metadata=labels[["id", "people"]]) == oracle(tables["new"])


def test_with_every_row_labelled_it_is_their_mean():
    table = judged(labels=1000)
    assert estimate(table)[0] == pytest.approx(100 * table["people"].mean())


def test_a_sample_with_no_wrong_answer_gets_wilsons_interval():
    low, _ = proportion_confint(40, 40, method="wilson")
    assert estimate(judged(labels=40, rate=1)) == pytest.approx([100, 100 * low, 100])


@pytest.mark.parametrize(
    ("table", "column", "named"),
    [
        (judged(), "absent", "absent"),
        (judged(labels=20), "people", "30"),
        (judged()[["people"]].fillna(1), "people", "scores"),
        (judged().assign(note="unsure"), "note", "unsure"),
        ({"a": judged(), "b": judged()}, "people", "systems"),
    ],
)
def test_what_cannot_be_estimated_is_refused(table, column, named):
    with pytest.raises(nlpeval.InputError, match=naming(named)):
        estimate(table, column)


def test_coverage_and_width_on_nq301(shared):
    judge, human = nq301(shared / "answers/openqa")[["judge", "human"]].to_numpy(float).T
    random, covered, narrower = np.random.default_rng(0), [], []
    for _ in range(300):
        is_labelled = random.permutation(len(human)) < 200
        score = score_of(prediction_powered(judge, np.where(is_labelled, human, np.nan)), seed=0)
        low, high = proportion_confint(human[is_labelled].sum(), 200, method="wilson")
        covered.append(score.low <= 100 * human.mean() <= score.high)
        narrower.append(score.high - score.low < 100 * (high - low))
    assert np.mean(covered) >= 0.93
    assert all(narrower)
