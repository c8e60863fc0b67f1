"""What holds for the error breakdown of every task. A new task needs no entry here."""

from dataclasses import replace

import numpy as np
import pytest

from nlpeval.analysis.errors.breakdown import break_down
from nlpeval.core.options import GROUP_RUNS
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import METRICS
from nlpeval.tasks.arguments import request_for, sample_request
from nlpeval.tasks.classification.variants import variants
from nlpeval.tasks.common.metadata import METADATA
from nlpeval.tasks.common.sets import BY
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.tasks.ranking.arguments import RANKING_MEASURES
from nlpeval.tasks.ranking.measures import MEASURES
from nlpeval.tasks.ranking.task import RANKING
from nlpeval.tasks.registry import TASKS
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.utils.cache import Cache
from tests.made_up import glue_rows

# CIDEr has no fixed best score, so it may go without a breakdown.
NO_PERFECT_SCORE = {"cider"}


def made_up_request(task):
    gold, predictions = glue_rows(variants()[task.name])
    return request_for(task, {"gold": gold, "predictions": predictions}, Cache())


def cases():
    """Yield each task with a request: its samples, and then every metric that it offers."""
    for name, task in TASKS.items():
        if not isinstance(task, ScoringTask):
            continue
        for number, sample in enumerate(task.samples, 1):
            yield pytest.param((task, sample_request(task, sample)), id=f"{name}-sample{number}")
        if not task.samples:
            yield pytest.param((task, made_up_request(task)), id=name)
    ranking = tuple(f"{name}@{k}" for name in MEASURES for k in (1, 5, 1000))
    texts = tuple(name for name, metric in METRICS.items() if not metric.neural)
    for task, option, keys in (
        (RANKING, RANKING_MEASURES, ranking),
        (GENERATION, TEXT_METRICS, texts),
    ):
        request = sample_request(task, task.samples[0]).with_option(option, keys)
        yield pytest.param((task, request), id=f"{task.name}-every-metric")


@pytest.fixture(scope="module", params=list(cases()))
def run(request):
    """A function that evaluates the case's request, after a change to it."""
    (task, given), cache = request.param, Cache()
    return lambda change=lambda same: same: task.run(change(given), cache).evaluation


def perfect_score(measure):
    if not measure.higher_is_better:
        return 0
    return measure.ceiling or 100


def assert_costs_add_up(evaluation):
    """Check every system and metric. One that has no repairs fails, unless it is perfect."""
    checked = 0
    for system in evaluation.systems:
        for metric in set(evaluation.metrics) - NO_PERFECT_SCORE:
            measure = system.measures[metric]
            if (value := evaluation.kept_part(measure).value()) is None:
                continue
            costs = break_down(evaluation, system, metric, 0)
            distance = measure.sign * (perfect_score(measure) - value)
            total = sum(each.cost for each in costs)
            assert total == pytest.approx(distance, abs=1e-6), (system.name, metric)
            checked += 1
    assert checked


def test_the_costs_add_up_to_the_distance_from_a_perfect_score(run):
    assert_costs_add_up(run())


def test_the_costs_add_up_on_a_selection(run):
    evaluation = run()
    is_kept = np.random.default_rng(0).random(len(evaluation)) < 0.6
    assert_costs_add_up(evaluation.within(np.flatnonzero(is_kept)))


def in_two_sets(request, evaluation):
    halves = np.random.default_rng(0).choice(["first", "second"], len(evaluation)).tolist()
    return request.with_files(METADATA, {"half": halves}).with_option(BY, "half")


def as_runs(request):
    """Make the systems training runs of one model. A lone system is run twice."""
    systems = [*request.systems, *request.systems][:2]
    runs = (replace(system, name=f"model-seed{seed}") for seed, system in enumerate(systems))
    return replace(request, systems=tuple(runs)).with_option(GROUP_RUNS, True)


def test_the_costs_add_up_over_test_sets(run):
    evaluation = run(lambda request: in_two_sets(request, run()))
    assert sorted(evaluation.sets.names) == ["first", "second"]
    assert_costs_add_up(evaluation)


def test_the_costs_add_up_over_runs(run):
    evaluation = run(as_runs)
    assert len(evaluation.system().runs) == 2
    assert_costs_add_up(evaluation)


def test_the_costs_add_up_on_a_selection_from_test_sets_and_runs(run):
    evaluation = run(lambda request: as_runs(in_two_sets(request, run())))
    assert_costs_add_up(evaluation.within(np.flatnonzero(np.arange(len(evaluation)) % 5)))


def test_each_type_of_error_is_described_and_has_examples(run):
    evaluation = run()
    for system in evaluation.systems:
        for metric in evaluation.metrics:
            costs = break_down(evaluation, system, metric, 0)
            assert len({each.error.name for each in costs}) == len(costs), metric
            for each in costs:
                assert each.error.description, each.error.name
                assert len(each.rows), each.error.name
                assert each.low is None or each.low <= each.cost <= each.high, each.error.name
