import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

import nlpeval
from nlpeval.analysis.uncertainty.differences import TESTS, Method, all_pairs, estimate, unpaired
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.analysis.uncertainty.resampling import student_t
from nlpeval.core.measure import mean_of
from nlpeval.metrics.correlation import spearman


def accuracy(*runs):
    """Runs of right and wrong answers in turn."""
    return mean_of("Accuracy", np.repeat(np.arange(len(runs)) % 2 == 0, runs))


@pytest.mark.parametrize(("right", "wrong"), [(0, 10), (9, 1), (10, 0), (1, 0), (130, 70)])
def test_a_proportion_gets_wilsons_interval(right, wrong):
    score = score_of(accuracy(right, wrong), 0)
    expected = stats.binomtest(right, right + wrong).proportion_ci(method="wilson")
    assert (score.low / 100, score.high / 100) == pytest.approx(expected)


def test_an_unbounded_mean_gets_about_students_interval():
    values = np.random.default_rng(0).normal(5, 2, 400)
    score = score_of(mean_of("Mean", values, scale=1, is_bounded=False), 0)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (score.low, score.high) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize(("fixed", "broken"), [(0, 0), (5, 0), (14, 6), (130, 100)])
def test_paired_accuracy_is_near_mcnemars_exact_test(test, fixed, broken):
    base, other = accuracy(300, fixed, broken), accuracy(300 + fixed, broken)
    gap = estimate([base, other], Method(0, test))[1].difference
    exact = stats.binomtest(fixed, fixed + broken).pvalue if fixed else 1
    assert gap.value == pytest.approx(100 * (fixed - broken) / len(base))
    assert gap.p == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize(("fixed", "broken"), [(1, 0), (3, 0), (9, 1), (14, 6), (20, 25)])
def test_few_differences_get_about_bonett_and_prices_interval(fixed, broken):
    base, other = accuracy(300, fixed, broken), accuracy(300 + fixed, broken)
    gap, rows = estimate([base, other], Method())[1].difference, len(base) + 2
    up, down = (fixed + 1) / rows, (broken + 1) / rows
    half = 1.96 * ((up + down - (up - down) ** 2) / rows) ** 0.5
    expected = 100 * (up - down - half), 100 * (up - down + half)
    assert (gap.low, gap.high) == pytest.approx(expected, abs=8 * half)  # 8% of the half width.


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("size", [8, 40, 400])
def test_an_interval_excludes_zero_just_when_p_is_significant(test, size):
    random, verdicts = np.random.default_rng(size), set()
    for seed in range(12):
        values = random.normal([[0], [(seed % 6 + 1) / size**0.5]], 1, (2, size))
        for systems in (
            [mean_of("Accuracy", own > 0) for own in values],
            [mean_of("Cost", np.exp(own), is_bounded=False) for own in values],
        ):
            paired = estimate(systems, Method(seed, test))[1].difference
            for gap in (paired, unpaired(*systems, seed)):
                assert gap.low <= gap.value <= gap.high
                assert (gap.p < 0.05) != (gap.low <= 0 <= gap.high)
                verdicts.add(gap.p < 0.05)
    assert verdicts == {True, False}


@pytest.mark.parametrize(("first", "second"), [((30, 20), (39, 11)), ((20, 0), (5, 5))])
def test_unpaired_accuracy_gets_newcombes_interval(first, second):
    gap = unpaired(accuracy(*first), accuracy(*second), 0)
    counts = second[0], sum(second), first[0], sum(first)
    expected = confint_proportions_2indep(*counts, method="newcomb")
    assert (gap.low / 100, gap.high / 100) == pytest.approx(expected)


@pytest.mark.parametrize("freedom", [1, 2.5, 29.9, 30, 100, 10**6])
def test_students_t_is_scipys(freedom):
    assert student_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=1e-4)


@pytest.mark.parametrize(("values", "has_interval"), [([1, 2], 0), ([4] * 50, 0), ([1, 2, 4], 1)])
def test_a_score_has_an_interval_or_says_why_not(values, has_interval):
    record = score_of(mean_of("Cost", values, is_bounded=False), 0).to_dict()
    assert (record["low"] is not None, "interval_note" not in record) == (has_interval,) * 2


def test_swapping_works_for_a_score_that_is_no_sum():
    truth, noise = np.random.default_rng(0).normal(size=(2, 40))
    poor, good = spearman(truth, noise), spearman(truth, truth + noise / 4)
    _, same, better = estimate([poor, poor, good], Method())
    assert (same.score.p, better.score.p) == (1, pytest.approx(0, abs=0.002))


def test_unpaired_accuracy_is_near_fishers_exact_test():
    gap = unpaired(accuracy(30, 20), accuracy(39, 11), 0)
    exact = stats.fisher_exact([[30, 20], [39, 11]]).pvalue
    assert (gap.value, gap.p) == pytest.approx((18, exact), abs=0.02)


def test_all_pairs_are_corrected_for_their_number():
    gaps = all_pairs([accuracy(20, 5), accuracy(20, 5), accuracy(25)], Method(0, "randomisation"))
    assert {pair: gap.p for pair, gap in gaps.items()} == pytest.approx(
        {(0, 1): 1, (0, 2): 3 / 16, (1, 2): 3 / 16}, abs=0.02
    )


def test_wmt17_p_values_are_near_multevals(cli, shared):
    multeval = {"FBK.4870": 0.0218, "online-A.0": 0.0001, "online-B.0": 0.9411, "xmu.4910": 0.7107}
    folder = shared / "generation/wmt17-en-de-significance"
    files = [folder / f"newstest2017.{name}.en-de" for name in ("LIUM-NMT.4900", *multeval)]
    options = ["-r", folder / "newstest2017.reference.de", "-m", "bleu", "--tokenize", "none"]
    for test, tolerance in {"randomisation": 0.015, "bootstrap": 0.04}.items():
        systems = cli.json("score", *files, *options, "--test", test)["systems"]
        p_values = [system["scores"]["bleu"]["p"] for system in systems]
        assert p_values == pytest.approx([None, *multeval.values()], abs=tolerance)


@pytest.mark.parametrize("test", TESTS)
def test_a_system_is_no_different_from_its_copy(test):
    texts = [f"the ferry leaves at {hour} sharp" for hour in range(20)]
    result = nlpeval.score(
        candidates={"a": texts, "b": texts}, references=["the ferry leaves at 9"] * 20, test=test
    )
    assert result.score(system="b").p == 1
    assert "identical" in result.summary + str(result.notices)


def test_the_seed_decides_the_interval():
    measure = mean_of("Mean", np.arange(50.0) ** 2, is_bounded=False)
    assert score_of(measure, 1) == score_of(measure, 1) != score_of(measure, 2)
