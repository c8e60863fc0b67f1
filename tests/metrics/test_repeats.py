"""pass@K and pass^K, against a count over every set of K samples."""

import random
from itertools import combinations
from statistics import fmean

import pytest

from nlpeval.core.notices import InputError
from nlpeval.metrics.repeats import (
    PassMetric,
    default_pass_metrics,
    parse_pass_metric,
    solved_feature,
)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("sign", "passes"), [("@", any), ("^", all)])
def test_the_estimate_is_the_share_of_all_sets_of_k_samples(seed, sign, passes):
    rng = random.Random(seed)
    verdicts = [[rng.random() < 0.5 for _ in range(rng.randint(4, 8))] for _ in range(12)]
    for k in range(1, 5):
        metric = parse_pass_metric(f"pass{sign}{k}")
        shares = [100 * fmean(map(passes, combinations(own, k))) for own in verdicts]
        assert metric.measure(verdicts).each() == pytest.approx(shares)
        assert metric.measure([*verdicts, []]).value() == pytest.approx(fmean(shares))
        assert metric.perfect(verdicts).value() == 100


def test_thousands_of_samples_do_not_overflow():
    assert PassMetric(1000).measure([[True] + [False] * 3999]).value() == pytest.approx(25)


def test_k_is_at_most_the_fewest_samples():
    verdicts = [[True] * 5, [False] * 3, []]
    assert [each.name for each in default_pass_metrics(verdicts)] == ["pass@1", "pass@3", "pass^3"]
    with pytest.raises(InputError, match="only 3"):
        PassMetric(4).measure(verdicts)


def test_problems_are_always_sometimes_or_never_solved():
    feature = solved_feature([[True, True], [False, True], [False], []])["solved"]
    assert feature.values == ["always", "sometimes", "never", None]
