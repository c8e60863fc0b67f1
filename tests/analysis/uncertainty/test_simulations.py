"""The simulations of `benchmarks/`, on fewer runs.

The runs are seeded. Their numbers and bounds are chosen so that a method with 5% false alarms would
pass at least 95 times in 100, and one with 15% fewer than 5 times in 100.
"""

from functools import partial

import pytest

from benchmarks import simulations as sim
from nlpeval.analysis.slices import search
from nlpeval.analysis.uncertainty.differences import TESTS

RUNS, MOST_FALSE_ALARMS = 120, 8.5
FEW_EXAMPLES = 400


@pytest.fixture(scope="module")
def translations(shared):
    folder = shared / "generation/wmt17-en-de-significance"
    systems = [folder / f"newstest2017.{name}.en-de" for name in ("LIUM-NMT.4900", "online-B.0")]
    return sim.bleu_of(systems, folder / "newstest2017.reference.de")


@pytest.mark.parametrize("kind", ["genre", "word", "two conditions"])
def test_a_planted_slice_is_found(kind):
    assert sim.rate(partial(sim.finds_planted_slice, kind), 20) >= 90


@pytest.mark.parametrize(
    "trial",
    [
        partial(sim.noise_in_accuracy, 0.02),
        partial(sim.noise_in_accuracy, 0.5),
        partial(sim.noise_in_bleu, 2),
        sim.noise_against_baseline,
    ],
)
def test_noise_seldom_gives_a_finding(trial):
    assert sim.rate(partial(trial, size=FEW_EXAMPLES), RUNS) <= MOST_FALSE_ALARMS


def test_a_search_that_is_too_lenient_exceeds_the_bound(monkeypatch):
    monkeypatch.setattr(search, "SIGNIFICANCE", 0.25)
    trial = partial(sim.noise_in_accuracy, 0.5, size=FEW_EXAMPLES)
    assert sim.rate(trial, RUNS) > MOST_FALSE_ALARMS


@pytest.mark.parametrize("size", sim.SLICE_SIZES)
def test_intervals_cover_on_real_translations(translations, size):
    low, high = (90, 100) if size == 10 else (92, 98.5)
    assert low <= sim.rate(sim.covers(translations[0], size), 400) <= high


@pytest.mark.parametrize(("kinds", "size", "skew"), [*sim.CLASS_SETS[:-2], (200, 1000, 1)])
@pytest.mark.parametrize("skill", sim.SKILLS)
def test_macro_f1_is_covered(kinds, size, skew, skill):
    assert sim.rate(partial(sim.covers_macro_f1, kinds, size, skew, skill), 200) >= 91


@pytest.mark.parametrize("skew", [0, 1])
def test_macro_f1_of_a_thousand_classes_is_covered(skew):
    assert sim.rate(partial(sim.covers_macro_f1, 1000, 5000, skew, 0.8), 40) >= 92


@pytest.mark.parametrize("size", [30, 200])
@pytest.mark.parametrize("test", TESTS)
def test_random_swaps_give_few_false_alarms(translations, test, size):
    trial = partial(sim.swaps_differ, translations, size, test)
    assert 1 <= sim.rate(trial, RUNS) <= MOST_FALSE_ALARMS


def test_unpaired_samples_give_few_false_alarms(translations):
    assert sim.rate(partial(sim.samples_differ, translations[0]), RUNS) <= MOST_FALSE_ALARMS


@pytest.mark.parametrize(
    ("trial", "runs", "low", "high"),
    [
        (partial(sim.finds_gap, 2, 0.03), 20, 85, 100),
        (partial(sim.finds_gap, 2, 0), RUNS, 0, MOST_FALSE_ALARMS),
        (sim.finds_detectable_gap, 50, 68, 92),
        (partial(sim.finds_word, 0.25), 20, 90, 100),
        (partial(sim.finds_word, 0), 60, 0, 7),  # A run is slow, and this test is conservative.
    ],
)
def test_bias(trial, runs, low, high):
    assert low <= sim.rate(trial, runs) <= high
