"""What holds for every measure of every task and text metric. A new one needs no entry here."""

import json
import os
from dataclasses import replace

import numpy as np
import pytest

import nlpeval
from nlpeval.analysis.uncertainty.differences import Method, estimate
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.bundle import bundled
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import METRICS
from nlpeval.tasks.arguments import run_with, sample_request
from nlpeval.tasks.classification.variants import variants
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.tasks.ranking.arguments import RANKING_MEASURES
from nlpeval.tasks.ranking.task import RANKING
from nlpeval.tasks.registry import TASKS
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.utils.cache import Cache
from tests.made_up import glue_rows

NEEDS_MODEL = pytest.mark.skipif(
    os.environ.get("NLPEVAL_TEST_MODELS") != "1", reason="needs a model: NLPEVAL_TEST_MODELS=1"
)
RANKING_KEYS = ("mrr", "ndcg", "map", "recall@5", "precision@5", "success@1", "judged@10")


def on_sample(task, sample, option=None, value=None):
    request = sample_request(task, sample)
    if option:
        request = request.with_option(option, value)
    return task.run(request, Cache()).evaluation


def on_a_few_segments(metric):
    """The start of the sample, for a metric that is slow."""

    def first_lines(name):
        return bundled("data", "translation", name).read_text("utf-8").splitlines()[:8]

    references = [json.loads(line)["references"] for line in first_lines("references.jsonl")]
    systems = {name: first_lines(f"{name}.txt") for name in ("t5-small", "flan-t5-base")}
    return nlpeval.score(candidates=systems, references=references, metrics=metric).evaluation


def on_made_up_data(task):
    gold, predictions = glue_rows(variants()[task.name])
    return run_with(task, gold=gold, predictions=predictions).evaluation


def cases():
    """Each is a function that makes an evaluation, and its arguments."""
    for name, task in TASKS.items():
        if not isinstance(task, ScoringTask):
            continue
        for number, sample in enumerate(task.samples, 1):
            yield pytest.param((on_sample, task, sample), id=f"{name}-sample{number}")
        if not task.samples:
            yield pytest.param((on_made_up_data, task), id=name)
    every_measure = on_sample, RANKING, RANKING.samples[0], RANKING_MEASURES, RANKING_KEYS
    yield pytest.param(every_measure, id="every-ranking-measure")
    for name, metric in METRICS.items():
        if metric.neural:
            yield pytest.param((on_a_few_segments, name), id=name, marks=NEEDS_MODEL)
        else:
            case = on_sample, GENERATION, GENERATION.samples[0], TEXT_METRICS, (name,)
            yield pytest.param(case, id=name)


@pytest.fixture(scope="module", params=list(cases()))
def evaluation(request):
    make, *arguments = request.param
    return make(*arguments)


@pytest.fixture
def measures(evaluation):
    every = []
    for system in evaluation.systems:
        every += system.measures.values()
        if system.row_measure is not None:
            every.append(system.row_measure)
    return every


@pytest.fixture
def random():
    return np.random.default_rng(0)


def assert_same(measure, weights, rows):
    """The score under a weighting is the score of these rows."""
    [weighted], taken = measure.weigh(np.array([weights], float)), measure.take(rows).value()
    expected = np.nan if taken is None else taken
    assert weighted == pytest.approx(expected, abs=1e-9, nan_ok=True), measure.title


def test_a_measure_has_finite_statistics_for_each_row(evaluation, measures):
    for measure in measures:
        assert measure.title
        assert measure.stats.ndim == 2, measure.title
        assert len(measure) == len(evaluation), measure.title
        assert np.isfinite(measure.stats).all(), measure.title


def test_systems_agree_on_what_a_metric_is(evaluation):
    def kind(measure):
        arithmetic = measure.stats.shape, measure.is_sum, measure.scores_rows, measure.sign
        return (
            arithmetic,
            measure.title,
            measure.digits,
            measure.interval.is_wilson,
            measure.ceiling,
        )

    for key in evaluation.metrics:
        first, *others = evaluation.measures(key)
        for other in others:
            assert kind(other) == kind(first)
            # A paired test scores one system's rows with the other's functions.
            assert replace(first, stats=other.stats).value() == pytest.approx(other.value()), key


def test_the_order_of_rows_does_not_matter(measures, random):
    for measure in measures:
        assert_same(measure, np.ones(len(measure)), random.permutation(len(measure)))


def test_whole_weights_equal_repeated_rows(measures, random):
    for measure in measures:
        repeats = random.integers(4, size=len(measure))
        assert_same(measure, repeats, np.repeat(np.arange(len(measure)), repeats))


def test_weights_of_zero_and_one_equal_taking_the_rows(measures, random):
    for measure in measures:
        for size in (1, 2, len(measure) // 2):
            kept = random.permutation(len(measure)) < size
            assert_same(measure, kept, kept)


def test_weightings_are_scored_independently(measures, random):
    for measure in measures:
        weights = random.integers(3, size=(4, len(measure))).astype(float)
        one_by_one = [measure.weigh(weighting[None])[0] for weighting in weights]
        assert measure.weigh(weights) == pytest.approx(one_by_one, nan_ok=True), measure.title


def test_rows_that_do_not_count_change_nothing(measures):
    for measure in measures:
        assert_same(measure, np.ones(len(measure)), measure.counted())


def test_the_totals_of_a_sum_add_up(measures, random):
    for measure in measures:
        if measure.is_sum:
            half = random.random(len(measure)) < 0.5
            added = measure.take(half).totals() + measure.take(~half).totals()
            assert added == pytest.approx(measure.totals()), measure.title


def test_a_row_scores_what_it_would_alone(measures):
    for measure in measures:
        if not measure.scores_rows:
            continue
        scores = measure.each()
        assert scores.shape == (len(measure),), measure.title
        assert (np.isfinite(scores) == measure.counted()).all(), measure.title
        for row in np.flatnonzero(measure.counted())[:20]:
            alone = measure.take(np.array([row]))
            assert alone.each() == pytest.approx([scores[row]]), measure.title
            if measure.finish_row is None:
                assert alone.value() == pytest.approx(scores[row]), measure.title


def test_every_system_can_say_how_right_a_row_is(evaluation):
    for system in evaluation.systems:
        for key, measure in system.measures.items():
            by_row = measure if measure.scores_rows else system.row_measure
            assert by_row is not None, key
            assert by_row.scores_rows, key


def test_the_interval_holds_the_value(measures):
    for measure in measures:
        score = score_of(measure, seed=0)
        if score.value is None:
            assert score.reason, measure.title
        elif score.low is None:
            assert score.interval_note, measure.title
        else:
            assert score.low <= score.value <= score.high, measure.title
        json.dumps(score.to_dict(), allow_nan=False)


def test_wilson_s_interval_is_for_a_mean_within_its_ceiling(measures):
    for measure in measures:
        if not measure.interval.is_wilson or measure.value() is None:
            continue
        values, score = measure.each()[measure.counted()], score_of(measure, seed=0)
        assert score.value == pytest.approx(values.mean()), measure.title
        assert 0 <= values.min() <= values.max() <= measure.ceiling + 1e-9, measure.title
        assert 0 <= score.low < score.high <= measure.ceiling, measure.title


def test_unseen_rows_can_be_added_to_the_totals(measures):
    for measure in measures:
        if (unseen := measure.interval.unseen) is not None:
            assert measure.is_sum, measure.title
            assert unseen.shape[1] == measure.stats.shape[1], measure.title


@pytest.mark.filterwarnings("error")
def test_a_score_on_few_rows_is_a_number_or_none_with_a_reason(measures, random):
    for measure in measures:
        for size in (0, 1, 2, 3):
            score = score_of(measure.take(random.permutation(len(measure))[:size]), seed=0)
            assert (score.value is None) == bool(score.reason), measure.title
            assert size or score.value is None, measure.title
            json.dumps(score.to_dict(), allow_nan=False)


def test_a_system_does_not_differ_from_its_copy(evaluation):
    for key, measure in evaluation.system().measures.items():
        difference = estimate([measure, replace(measure)], Method())[1].difference
        if measure.value() is None:
            assert (difference.value, bool(difference.reason)) == (None, True), key
        else:
            assert (difference.value, difference.p) == (0, 1), key
