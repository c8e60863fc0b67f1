"""Seeded simulations of the intervals and tests on real documents and real training runs.

    python -m benchmarks.error_bars WMT24_FOLDER MNLI_GOLD MNLI_RUN... [--runs N]

The folder is `txt/` of WMT24's news systems. Each MNLI run is a file of predictions.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

import nlpeval
from benchmarks.simulations import Trial, rate
from nlpeval.analysis.uncertainty.differences import Method, estimate, unpaired
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.measure import Measure, mean_of_runs
from nlpeval.core.score import Score
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import SIGNIFICANCE

DOCUMENT_COUNTS = (10, 30, 100, 300)


def _difference(first: Measure, second: Measure, random: Generator) -> Score:
    gap = estimate([first, second], Method(seed=int(random.integers(2**31))))[1].difference
    assert gap is not None
    return gap


def _is_significant(gap: Score) -> bool:
    return gap.p is not None and gap.p < SIGNIFICANCE


@cache
def _documents(population: Measure) -> list[Ints]:
    assert population.clusters is not None
    order = np.argsort(population.clusters, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(population.clusters[order])) + 1)


def _samples(populations: Sequence[Measure], count: int, random: Generator) -> list[Measure]:
    """The same documents of each, drawn with replacement."""
    documents = _documents(populations[0])
    drawn = [documents[each] for each in random.integers(len(documents), size=count)]
    clusters = np.repeat(np.arange(count), list(map(len, drawn)))
    return [each.take(np.concatenate(drawn)).clustered(clusters) for each in populations]


def _holds(score: Score, truth: float) -> bool | None:
    return None if score.low is None or score.high is None else score.low <= truth <= score.high


def covers(population: Measure, count: int) -> Trial:
    truth = population.value() or 0

    def trial(random: Generator) -> bool | None:
        [sample] = _samples([population], count, random)
        return _holds(score_of(sample, int(random.integers(2**31))), truth)

    return trial


def covers_difference(systems: Sequence[Measure], count: int, random: Generator) -> bool | None:
    first, second = _samples(systems, count, random)
    truth = (systems[1].value() or 0) - (systems[0].value() or 0)
    return _holds(_difference(first, second, random), truth)


def swapped_documents_differ(
    systems: Sequence[Measure], random: Generator, *, clustered: bool = True
) -> bool:
    first, second = systems
    assert first.clusters is not None
    swapped = (random.random(first.clusters.max() + 1) < 0.5)[first.clusters, None]
    like = first if clustered else replace(first, clusters=None)
    one, other = (
        replace(like, stats=np.where(side, first.stats, second.stats))
        for side in (swapped, ~swapped)
    )
    return _is_significant(_difference(one, other, random))


def groups_of_documents_differ(population: Measure, random: Generator) -> bool:
    [sample] = _samples([population], 60, random)
    assert sample.clusters is not None
    few = sample.clusters < 15
    return _is_significant(unpaired(sample.take(few), sample.take(~few), seed=0))


def halves_differ(runs: Sequence[Measure], random: Generator) -> bool:
    order = [runs[each] for each in random.permutation(len(runs))]
    half = len(runs) // 2
    return _is_significant(
        _difference(mean_of_runs(order[:half]), mean_of_runs(order[half:]), random)
    )


def wmt24_bleu(folder: Path) -> list[Measure]:
    result = nlpeval.score(
        candidates=[folder / f"system-outputs/en-de/{name}.txt" for name in ("GPT-4", "ONLINE-B")],
        references=folder / "references/en-de.refA.txt",
        metadata=folder / "documents/en-de.docs",
        metrics="bleu",
    )
    return result.evaluation.measures()


def mnli_runs(gold: Path, runs: Sequence[Path]) -> list[Measure]:
    labels = ["contradiction", "entailment", "neutral"]
    return nlpeval.glue("mnli", gold=gold, predictions=runs, labels=labels).evaluation.measures()


def trials(bleu: Sequence[Measure], runs: Sequence[Measure]) -> Iterator[tuple[str, Trial]]:
    for count in DOCUMENT_COUNTS:
        yield f"interval covers: BLEU, {count} documents", covers(bleu[0], count)
        difference = partial(covers_difference, bleu, count)
        yield f"interval covers: a difference in BLEU, {count} documents", difference
    swapped = partial(swapped_documents_differ, bleu)
    yield "false alarm: swapped documents", swapped
    yield "false alarm: swapped documents, taken for rows", partial(swapped, clustered=False)
    yield "false alarm: two groups of documents", partial(groups_of_documents_differ, bleu[0])
    yield "false alarm: halves of the real runs", partial(halves_differ, runs)


def main() -> None:
    parser = argparse.ArgumentParser(description="Print the rate of each simulated event.")
    parser.add_argument("wmt24", type=Path)
    parser.add_argument("mnli_gold", type=Path)
    parser.add_argument("mnli_runs", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", default="", help="run the simulations whose name has this text")
    arguments = parser.parse_args()
    runs = mnli_runs(arguments.mnli_gold, arguments.mnli_runs)
    for name, trial in trials(wmt24_bleu(arguments.wmt24), runs):
        if arguments.only in name:
            print(f"{name:<65}{rate(trial, arguments.runs):5.1f}%", flush=True)


if __name__ == "__main__":
    main()
