"""Seeded simulations of `correlate`'s intervals with documents, and of `compare --human`.

    python -m benchmarks.judges OPENQA_FOLDER [--runs N]

The folder is `data/` of ehsk/OpenQA-eval, with people's and GPT-4's verdicts on NQ301.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

import nlpeval
from nlpeval.analysis.prediction_powered import prediction_powered
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.measure import mean_of
from nlpeval.core.score import Score
from nlpeval.studies.correlation.agreement import FOR_SYSTEMS, PAIRWISE, SOFT_PAIRWISE
from nlpeval.studies.correlation.result import Correlations

_BY_PEOPLE, _BY_METRIC = np.array([[0, 0.2, 0.4, 0.8], [0, 0.3, 0.2, 0.7]])  # The systems' means.


def rated_documents(random: Generator, count: int, *, verdicts: bool = False) -> pd.DataFrame:
    """Four systems on documents of about six segments, and two metrics that are equally good.

    A document has its own difficulty, and its own error for each metric and system.
    """
    document = np.repeat(np.arange(count), 1 + random.lognormal(1.5, 0.6, count).astype(int))

    def noise() -> np.ndarray:
        shared = random.normal(0, 0.6, (count, 1)) + random.normal(0, 0.4, (count, 4))
        return np.asarray(shared[document] + random.normal(0, 0.7, (len(document), 4)))

    quality = noise()
    scores = {"human": (quality + _BY_PEOPLE).round()}
    scores |= {name: quality + noise() + _BY_METRIC for name in ("first", "second")}
    segment, system = (each.ravel() for each in np.indices(quality.shape))
    columns = {name: (each > 0 if verdicts else each).ravel() for name, each in scores.items()}
    keys = {"system": system, "seg_id": segment, "doc_id": document[segment]}
    return pd.DataFrame({**keys, "reference": "a", "candidate": "a", **columns})


def _covers(score: Score, truth: float) -> float:
    return np.nan if score.low is None or score.high is None else score.low <= truth <= score.high


def correlate_rates(count: int, runs: int, statistics: list[str], cluster: str | None) -> None:
    """Print each statistic's coverage, its width, and its rate of false alarms."""
    random, verdicts = np.random.default_rng(count), "kappa" in statistics

    def study(size: int) -> Correlations:
        table = rated_documents(random, size, verdicts=verdicts)
        return nlpeval.correlate(table, metrics=["first", "second"], cluster=cluster)

    population = study(1500)
    samples = ([each.ranking(name) for name in statistics] for each in map(study, [count] * runs))
    for name, rankings in zip(statistics, zip(*samples, strict=True), strict=True):
        scores = [score for each in rankings for score in each.scores.values()]
        # These two depend on the size of the test set, so their truth is their mean at this size.
        typical = scores if name in (PAIRWISE, SOFT_PAIRWISE) else None
        truth = np.mean([s.value for s in typical or population.ranking(name).scores.values()])
        covered = np.nanmean([_covers(score, truth) for score in scores])
        width = np.mean([s.high - s.low for s in scores if s.low is not None])
        alarms = np.mean([each.differ("first", "second") for each in rankings])
        figures = f"covers {covered:.1%}, width {width:.3f}, false alarms {alarms:.1%}"
        print(f"{count} documents, cluster {cluster}, {name}: {figures}", flush=True)


def nq301(folder: Path) -> pd.DataFrame:
    """Return the answers that both people and GPT-4 judged, with verdicts of 1 and 0."""

    def verdicts(name: str, column: str) -> pd.DataFrame:
        table = pd.read_csv(folder / f"NQ301_{name}.tsv", sep="\t", keep_default_na=False)
        table[column] = table["Acceptable?"].map({"Yes": 1, "No": 0})
        return table.drop_duplicates(["id", "Model answer"])[["Question", "Model answer", column]]

    return verdicts("human", "human").merge(verdicts("gpt-4", "judge")).dropna()


def human_rates(folder: Path, runs: int, labels: int = 200) -> None:
    """Print the coverage and width with and without the judge. Answers are resampled."""
    table, random = nq301(folder), np.random.default_rng(0)
    truth, scores = 100 * table["human"].mean(), []
    for _ in range(runs):
        sample = table.sample(frac=1, replace=True, random_state=random)
        judge, human = sample[["judge", "human"]].to_numpy(float, copy=True).T
        human[labels:] = np.nan
        measures = prediction_powered(judge, human), mean_of("", human[:labels])
        scores.append([score_of(measure, seed=0) for measure in measures])
    for name, own in zip(("with GPT-4", "alone"), zip(*scores, strict=True), strict=True):
        covered = np.mean([_covers(score, truth) for score in own])
        width = np.mean([score.high - score.low for score in own])
        print(f"{labels} of {len(table)} verdicts, {name}: covers {covered:.1%}, width {width:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=300)
    arguments = parser.parse_args()
    human_rates(arguments.folder, 10 * arguments.runs)
    for size in (10, 30):
        for names in (
            ["kendall", "pearson", "tie_calibrated_accuracy", *FOR_SYSTEMS],
            ["kappa", "accuracy"],
        ):
            correlate_rates(size, arguments.runs, names, None)
    correlate_rates(30, arguments.runs, ["kendall"], "none")
