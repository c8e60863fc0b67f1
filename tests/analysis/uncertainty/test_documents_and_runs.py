"""Intervals and tests where rows come in documents, or a system in several training runs."""

from dataclasses import replace
from functools import partial
from statistics import NormalDist, fmean, stdev

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import nlpeval
from benchmarks import error_bars as sim
from benchmarks.simulations import rate
from nlpeval.analysis.uncertainty.differences import Method, estimate, unpaired
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.analysis.uncertainty.resampling import bootstrap
from nlpeval.core.measure import mean_of, mean_of_runs
from nlpeval.metrics import correlation
from nlpeval.metrics.classes import score as classes
from tests.messages import NOT_SIGNIFICANT, numbers_in


@pytest.fixture(scope="module")
def bleu(shared):
    return sim.wmt24_bleu(shared / "generation/wmt24")


@pytest.mark.parametrize("seed", range(5))
def test_the_standard_error_of_a_mean_is_that_of_statsmodels(seed):
    random = np.random.default_rng(seed)
    documents = random.integers(40, size=500)
    values = random.beta(2, 2, 40)[documents] * random.random(500)
    counts = random.random(500) < 0.8
    model = sm.OLS(100 * values[counts], np.ones(counts.sum()))
    clustered = model.fit(cov_type="cluster", cov_kwds={"groups": documents[counts]})
    mean = mean_of("F1", values, counts=counts)
    assert score_of(mean, 0).se == pytest.approx(model.fit().bse[0])
    assert score_of(mean.clustered(documents), 0).se == pytest.approx(clustered.bse[0])


def measures_of_each_kind(random, size):
    gold, noise = random.integers(3, size=size), random.normal(size=size)
    confusion = classes.confusion(gold, np.where(noise > 0.8, 0, gold), 3)
    return [
        mean_of("Accuracy", noise < 0.8),
        classes.mcc(confusion),
        classes.macro_f1(confusion),
        correlation.spearman(gold, gold + noise),
    ]


def width(score):
    return score.high - score.low


@pytest.mark.parametrize("kind", range(4))
def test_copies_of_a_row_in_one_document_add_no_certainty(kind):
    measure = measures_of_each_kind(np.random.default_rng(kind), 200)[kind]
    rows = np.repeat(np.arange(200), 5)
    once, copies = score_of(measure, 0), score_of(measure.take(rows).clustered(rows), 0)
    assert copies.value == pytest.approx(once.value)
    assert width(copies) == pytest.approx(width(once), rel=0.15)


@pytest.mark.parametrize("kind", range(4))
def test_documents_of_one_row_are_rows(kind):
    measure = measures_of_each_kind(np.random.default_rng(kind), 60)[kind]
    assert score_of(measure.clustered(np.arange(60)), 0) == score_of(measure, 0)


def test_two_documents_give_no_interval_and_no_test_of_groups():
    measure = mean_of("Accuracy", [1, 0] * 20).clustered(np.arange(40) // 10)
    first, second = measure.take(np.arange(20)), measure.take(np.arange(20, 40))
    assert (score_of(first, 0).low, unpaired(first, second, 0).p) == (None, None)


def test_a_lead_in_every_row_of_five_documents_is_one_chance_in_sixteen():
    documents = np.arange(500) // 100
    systems = [mean_of("Accuracy", np.full(500, right)).clustered(documents) for right in (0, 1)]
    assert estimate(systems, Method())[1].difference.p == pytest.approx(2 / 2**5, abs=0.015)


def test_a_system_of_runs_has_the_mean_and_deviation_of_their_scores():
    random = np.random.default_rng(0)
    gold = random.integers(2, size=300)
    predictions = [np.where(random.random(300) < rate, 1, gold) for rate in (0.1, 0.3, 0.7)]
    values = [100 * np.corrcoef(gold, predicted)[0, 1] for predicted in predictions]
    runs = [classes.mcc(classes.confusion(gold, predicted, 2)) for predicted in predictions]
    score = score_of(mean_of_runs(runs), 0)
    assert (score.value, score.sd) == pytest.approx((fmean(values), stdev(values)))


def test_where_only_the_runs_vary_the_interval_is_students():
    values = [0.5, 0.52, 0.55, 0.51, 0.56]
    score = score_of(mean_of_runs([mean_of("F1", np.full(200, value)) for value in values]), 0)
    low, high = 100 * np.array(stats.t.interval(0.95, 4, fmean(values), stats.sem(values)))
    assert width(score) == pytest.approx(high - low, rel=0.15)


def test_the_noise_of_two_runs_leads_no_interval_out_of_the_scores_range():
    gold = np.arange(200) % 2
    stats = (classes.confusion(gold, np.where(np.arange(200) < n, 1, gold), 2) for n in (4, 90))
    assert (
        score_of(mean_of_runs([classes.binary_f1(each, 1, "1") for each in stats]), 0).high == 100
    )


def test_steady_runs_still_show_a_real_gap():
    random = np.random.default_rng(0)
    worse, better = (
        mean_of_runs([mean_of("Accuracy", random.random(2000) < accuracy) for _ in range(5)])
        for accuracy in (0.7, 0.75)
    )
    assert estimate([worse, better], Method())[1].difference.p < 0.01


def test_runs_are_compared_by_clarks_quasi_f():
    """The mean squares are those of an analysis of variance, with runs nested in systems."""
    random, runs, rows = np.random.default_rng(0), 4, 300
    effects = [(rows,), (2, 1, rows), (2, runs, 1), (2, runs, rows)]
    values = sum(
        random.normal(0, sd, shape) for sd, shape in zip((1, 0.5, 0.05, 1), effects, strict=True)
    )
    values[1] += 0.1
    by_row, by_run = np.diff(values.mean(axis=1), axis=0)[0], values.mean(axis=2)
    residuals = values - values.mean(axis=1, keepdims=True)
    of_rows = by_row.var(ddof=1) / rows
    of_runs = by_run.var(axis=1, ddof=1) / runs
    of_both = residuals.var(axis=2, ddof=1).sum() / (runs - 1) / runs / rows
    assert of_runs.sum() > of_both
    variance = of_rows + of_runs.sum() - of_both
    freedom = variance**2 / (of_rows**2 / (rows - 1) + (of_runs**2).sum() / (runs - 1))

    mean = partial(mean_of, "Mean", scale=1, is_bounded=False)
    systems = [mean_of_runs(list(map(mean, own))) for own in values]
    gap = estimate(systems, Method())[1].difference
    assert width(gap) / 2 == pytest.approx(stats.t.ppf(0.975, freedom) * variance**0.5, rel=0.06)


def test_a_single_run_is_compared_with_the_prediction_interval_of_a_group():
    values = [0.5, 0.52, 0.55, 0.51, 0.56]
    *group, single = (mean_of("F1", np.full(2000, value)) for value in [*values, 0.57])
    gap = estimate([mean_of_runs(group), single], Method())[1].difference
    assert gap.p == pytest.approx(stats.ttest_ind(values, [0.57]).pvalue, abs=0.01)


def test_the_same_runs_on_two_measures_are_paired():
    """So the cost of an error type does not vary as much as the runs' scores do."""
    values = np.array([0.3, 0.5, 0.7])
    before, after = (
        mean_of_runs([mean_of("F1", np.full(50, value)) for value in values + gain])
        for gain in (0, 0.1)
    )
    assert np.diff(bootstrap([before, after], 0), axis=0) == pytest.approx(10)


def test_the_gap_that_could_be_detected_is_given_beside_chance():
    gold = np.random.default_rng(0).choice(["a", "b"], 400).tolist()
    flipped = {"a": "b", "b": "a"}
    one = [flipped[label] if row < 60 else label for row, label in enumerate(gold)]
    two = [flipped[label] if 60 <= row < 118 else label for row, label in enumerate(gold)]
    result = nlpeval.classify(gold=gold, predictions={"one": one, "two": two})
    error = 100 * stats.sem([1] * 60 + [-1] * 58 + [0] * 282)
    reach = result.to_dict()["systems"][1]["scores"]["accuracy"]["detectable"]
    normal = NormalDist()
    assert reach == pytest.approx((normal.inv_cdf(0.975) + normal.inv_cdf(0.8)) * error, rel=0.1)
    assert NOT_SIGNIFICANT in result.summary
    assert pytest.approx(reach, abs=0.05) in numbers_in(result.summary)


# Each bound lies between the rate that is promised and twice that rate.


def test_intervals_cover_from_thirty_real_documents(bleu):
    assert 92.5 <= rate(sim.covers(bleu[0], 30), 400) <= 98


def test_swapped_documents_give_few_false_alarms(bleu):
    assert 1 <= rate(partial(sim.swapped_documents_differ, bleu), 200) <= 7.5
    assert rate(partial(sim.swapped_documents_differ, bleu, clustered=False), 40) > 10


def test_groups_of_documents_give_few_false_alarms(bleu):
    assert rate(partial(sim.groups_of_documents_differ, bleu[0]), 150) <= 7.5


def test_halves_of_ten_real_runs_give_few_false_alarms(shared):
    files = sorted((shared / "glue/predictions/mnli-m.bert-base.seeds").iterdir())
    runs = sim.mnli_runs(shared / "glue/MNLI/dev_matched.5col.tsv", files)
    fifth = [replace(run, stats=run.stats[::5]) for run in runs]
    assert rate(partial(sim.halves_differ, fifth), 60) <= 7.5
