"""The benchmark's simulations on few runs. Each bound leaves room for that many runs' noise."""

import runpy
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from nlpeval.analysis.uncertainty.differences import TESTS

sim = SimpleNamespace(**runpy.run_path(Path(__file__).parents[3] / "benchmarks/simulations.py"))


@pytest.fixture(scope="module")
def translations(shared):
    folder = shared / "generation/wmt17-en-de-significance"
    systems = [folder / f"newstest2017.{name}.en-de" for name in ("LIUM-NMT.4900", "online-B.0")]
    return sim.bleu_of(systems, folder / "newstest2017.reference.de")


@pytest.mark.parametrize("kind", ["genre", "word", "two conditions"])
def test_a_planted_slice_is_found(kind):
    assert sim.rate(partial(sim.finds_planted_slice, kind), 10) >= 80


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
    assert sim.rate(trial, 10) <= 20


@pytest.mark.parametrize("size", sim.SLICE_SIZES)
@pytest.mark.parametrize("name", ["accuracy", "mean F1", "MCC", "BLEU"])
def test_intervals_cover(request, name, size):
    population = sim.populations().get(name) or request.getfixturevalue("translations")[0]
    assert 90 <= sim.rate(sim.covers(population, size), 200) <= (100 if size == 10 else 99)


@pytest.mark.parametrize(("kinds", "size", "skew"), [*sim.CLASS_SETS[:-2], (200, 1000, 1)])
@pytest.mark.parametrize("skill", sim.SKILLS)
def test_macro_f1_is_covered(kinds, size, skew, skill):
    assert sim.rate(partial(sim.covers_macro_f1, kinds, size, skew, skill), 200) >= 91


@pytest.mark.parametrize("skew", [0, 1])
def test_macro_f1_of_a_thousand_classes_is_covered(skew):
    assert sim.rate(partial(sim.covers_macro_f1, 1000, 5000, skew, 0.8), 10) >= 90


@pytest.mark.parametrize("size", [30, 200])
@pytest.mark.parametrize("test", TESTS)
def test_random_swaps_give_few_false_alarms(translations, test, size):
    assert 1 <= sim.rate(partial(sim.swaps_differ, translations, size, test), 100) <= 11


def test_unpaired_samples_give_few_false_alarms(translations):
    assert sim.rate(partial(sim.samples_differ, translations[0]), 50) <= 14


@pytest.mark.parametrize(
    ("trial", "runs", "low", "high"),
    [
        (partial(sim.finds_gap, 2, 0.03), 20, 85, 100),
        (partial(sim.finds_gap, 2, 0), 60, 0, 13),
        (sim.finds_detectable_gap, 30, 60, 97),
        (partial(sim.finds_word, 0.25), 10, 80, 100),
        (partial(sim.finds_word, 0), 15, 0, 20),
    ],
)
def test_bias(trial, runs, low, high):
    assert low <= sim.rate(trial, runs) <= high
