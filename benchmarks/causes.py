"""Seeded simulations of the search for causes, where the truth is known.

python -m benchmarks.causes [--runs N]
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import permutations
from statistics import fmean

import numpy as np
from numpy.random import Generator

from benchmarks.simulations import Trial, bleu_measure, rate, zipf
from nlpeval.analysis.errors.diagnosis import diagnose
from nlpeval.analysis.errors.gap_parts import split_gap
from nlpeval.analysis.errors.parts import Part
from nlpeval.analysis.slices.discovery import discover
from nlpeval.analysis.uncertainty.differences import Method
from nlpeval.core.evaluation import Evaluation, Feature, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.tasks.common.features import flags
from nlpeval.utils.arrays import Floats, Ints, Mask

ROWS = 10_000
_ACCURACY = 0.85  # Where no cause applies.
_HARM = {"genre": 0.2, "length": 0.15, "negation": 0.15}  # The chance that a cause spoils a row.
_ROWS_IN_A_DOCUMENT = 10


@dataclass(frozen=True)
class World:
    examples: Evaluation
    documents: Ints
    planted: dict[str, Mask]  # By the feature that shows each cause.


@cache
def world(size: int) -> World:
    """Letters tend to be long, and long texts to have negation. Two more features follow length.

    Genre and source belong to the document, and documents differ in size. The cut for long texts
    is none that the search tries.
    """
    random = np.random.default_rng(0)
    count = size // _ROWS_IN_A_DOCUMENT
    weights = random.lognormal(0, 0.7, count)
    documents = np.sort(random.choice(count, size, p=weights / weights.sum()))
    genres = np.where(random.random(count) < 0.1, "letters", zipf(random, "genre", 6, count))
    letters = genres[documents] == "letters"
    lengths = 4 + random.lognormal(2.2 + 0.4 * letters, 0.6).astype(int)
    long = lengths > np.quantile(lengths, 0.78)
    negated = random.random(size) < np.where(long, 0.25, 0.12)
    features = {
        "genre": Feature(genres[documents].tolist()),
        "source": Feature(np.array(zipf(random, "source", 35, count))[documents].tolist()),
        "label": Feature(zipf(random, "label", 3, size)),
        "length": Feature(lengths.tolist()),
        "clauses": Feature(random.poisson(lengths / 6).tolist()),
        "word overlap (%)": Feature((100 * random.beta(4, 2 + lengths / 15)).round().tolist()),
        "negation": flags(negated),
        "numbers": flags(random.random(size) < 0.2),
    }
    examples = Evaluation(
        task="simulation",
        unit="example",
        ids=[str(row) for row in range(size)],
        inputs=[" ".join(zipf(random, "w", 3000, length)) for length in lengths],
        describe=features.copy,
        systems=[],
    )
    return World(examples, documents, {"genre": letters, "length": long, "negation": negated})


def _evaluation(*measures: Measure) -> Evaluation:
    """Return the world's examples with these systems. All runs share the cached conditions."""
    systems = [
        System(name=f"system {number}", measures={"score": measure}, outputs={})
        for number, measure in enumerate(measures)
    ]
    return replace(world(len(measures[0])).examples, systems=systems)


def _causes(measure: Measure) -> Sequence[Part]:
    evaluation = _evaluation(measure)
    return diagnose(evaluation, evaluation.systems[0], "score").causes


def _accuracy(random: Generator, chances: Floats) -> Measure:
    return mean_of("Accuracy", random.random(len(chances)) < chances)


# Planted causes


def _chances(active: Sequence[str]) -> Floats:
    spared = [1 - _HARM[name] * world(ROWS).planted[name] for name in active]
    return np.asarray(_ACCURACY * np.prod([np.ones(ROWS), *spared], axis=0))


@cache
def true_cost(name: str) -> float:
    """Return the gain from removing a cause, averaged over the orders of removing all three."""
    left = (order[order.index(name) :] for order in permutations(_HARM))
    return 100 * fmean((_chances(active[1:]) - _chances(active)).mean() for active in left)


@dataclass(frozen=True)
class PlantedRates:
    once: dict[str, float]  # The percentage of runs that report each cause exactly once.
    extra: float  # Other causes, in a run.
    cost_error: float  # The mean distance from the true cost, as a percentage of it.


def planted_rates(runs: int) -> PlantedRates:
    """Count the planted causes that are reported. A report needs a Jaccard index above 0.5."""
    planted = world(ROWS).planted
    once, extra, errors = dict.fromkeys(planted, 0), 0, []
    for seed in range(runs):
        causes = _causes(_accuracy(np.random.default_rng(seed), _chances(list(_HARM))))
        extra += len(causes)
        for name, mask in planted.items():
            reports = [cause for cause in causes if _overlap(cause.rows, mask) > 0.5]
            once[name] += len(reports) == 1
            extra -= bool(reports)
            errors += [abs(cause.gain / true_cost(name) - 1) for cause in reports]
    shares = {name: 100 * count / runs for name, count in once.items()}
    return PlantedRates(shares, extra / runs, 100 * fmean(errors))


def _overlap(rows: Ints, mask: Mask) -> float:
    shared = mask[rows].sum()
    return float(shared / (len(rows) + mask.sum() - shared))


# Noise


def noise(size: int, accuracy: float, random: Generator) -> bool:
    return bool(_causes(_accuracy(random, np.full(size, accuracy))))


def noise_in_bleu(size: int, random: Generator) -> bool:
    lengths = np.array(world(size).examples.features["length"].values)
    return bool(_causes(bleu_measure(random, lengths)))


def _with_hard_documents(size: int, random: Generator) -> Measure:
    """Each document has its own accuracy, around 80%. Two of its rows correlate by 0.17."""
    documents = world(size).documents
    chances = random.beta(4, 1, documents.max() + 1)[documents]
    return _accuracy(random, chances).clustered(documents)


def noise_in_documents(size: int, random: Generator, *, clustered: bool = True) -> bool:
    measure = _with_hard_documents(size, random)
    return bool(_causes(measure if clustered else replace(measure, clusters=None)))


def findings_in_documents(size: int, random: Generator) -> bool:
    evaluation = _evaluation(_with_hard_documents(size, random))
    return bool(discover(evaluation, evaluation.systems[0], None, Method()).findings)


def noise_in_a_gap(size: int, random: Generator) -> bool:
    evaluation = _evaluation(*(_with_hard_documents(size, random) for _ in range(2)))
    split = split_gap(evaluation, evaluation.systems[0], evaluation.systems[1], "score")
    return bool(split and split.parts)


def noise_trials(size: int) -> Iterator[tuple[str, Trial]]:
    for accuracy in (0.98, 0.8, 0.5, 0.1):
        yield f"accuracy of {accuracy:.0%}", partial(noise, size, accuracy)
    yield "BLEU", partial(noise_in_bleu, size)
    yield "documents", partial(noise_in_documents, size)
    yield "documents, taken for rows", partial(noise_in_documents, size, clustered=False)
    yield "documents, the full list of weak slices", partial(findings_in_documents, size)
    yield "documents, the gap between two systems", partial(noise_in_a_gap, size)


def main() -> None:
    parser = argparse.ArgumentParser(description="Print the rate of each simulated event.")
    parser.add_argument("--runs", type=int, default=400)
    runs = parser.parse_args().runs
    print(planted_rates(runs), flush=True)
    for size in (1000, ROWS):
        for name, trial in noise_trials(size):
            print(f"false cause, {size:,} rows: {name:<45}{rate(trial, runs):5.1f}%", flush=True)


if __name__ == "__main__":
    main()
