"""How many of the 50 most doubtful gold labels are ones that were made wrong on purpose.

Usage: python -m benchmarks.doubt MNLI_TSV RUNS_FOLDER LOGITS SQUAD_2_GOLD ANSWERS... [--odds FILE]

The MNLI predictions are in the order contradiction, entailment, neutral. The no-answer scores are
those of the last system. Beside each figure is that of a plain rule: the rows with most errors.
"""

import argparse
import csv
import json
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

import numpy as np

import nlpeval
from nlpeval.analysis.errors.label_errors import doubts
from nlpeval.core.evaluation import Evaluation

TOP, SHARE, TRIALS = 50, 0.05, 5
ORDER = ["contradiction", "entailment", "neutral"]
Spoilt = tuple[Any, set[str]]  # Gold data, and the ids whose labels were changed.


def spoil_mnli(path: Path, random: Random) -> Spoilt:
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    chosen = random.sample(rows, round(SHARE * len(rows)))
    for row in chosen:
        row["gold_label"] = random.choice([name for name in ORDER if name != row["gold_label"]])
    return rows, {row["index"] for row in chosen}


def spoil_squad(path: Path, random: Random) -> Spoilt:
    """A question gets the answers of another on its passage, which may be none."""
    gold = json.loads(path.read_bytes())
    passages = [passage["qas"] for article in gold["data"] for passage in article["paragraphs"]]
    options = []
    for questions in passages:
        for question in questions:
            own = {answer["text"] for answer in question["answers"]}
            others = [
                other["answers"]
                for other in questions
                if (own or other["answers"]) and own.isdisjoint(a["text"] for a in other["answers"])
            ]
            if others:
                options.append((question, others))
    chosen = random.sample(options, round(SHARE * sum(map(len, passages))))
    for question, others in chosen:
        question["answers"] = deepcopy(random.choice(others))
        question["is_impossible"] = not question["answers"]
    return gold, {question["id"] for question, _ in chosen}


def report(name: str, spoil: Callable[[Random], Spoilt], score: Callable[..., Any]) -> None:
    precisions, plain, listed, recalls, overall = [], [], [], [], []
    for trial in range(TRIALS):
        gold, changed = spoil(Random(trial))
        evaluation: Evaluation = score(gold=gold).evaluation
        is_changed = np.array([name in changed for name in evaluation.ids])
        rows = [doubt.row for doubt in doubts(evaluation).rows]
        scores = np.sum([measure.each() for measure in evaluation.measures()], axis=0)
        precisions.append(is_changed[rows[:TOP]].sum() / TOP)
        plain.append(is_changed[scores == scores.min()].mean())
        listed.append(len(rows))
        overall.append(is_changed[rows].sum() / max(len(rows), 1))
        recalls.append(is_changed[rows].sum() / len(changed))
    print(
        f"{name}: {mean(precisions):.0%} of the top {TOP} ({min(precisions):.0%} to "
        f"{max(precisions):.0%}; plain rule {mean(plain):.0%}). All {mean(listed):.0f} listed: "
        f"precision {mean(overall):.0%}, recall {mean(recalls):.0%}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for argument in ("mnli", "runs", "logits", "squad"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("answers", type=Path, nargs="+")
    parser.add_argument("--odds", type=Path)
    given = parser.parse_args()
    mnli = partial(nlpeval.glue, "mnli", labels=ORDER)
    for title, files in {"runs": sorted(given.runs.iterdir()), "logits": given.logits}.items():
        report(f"MNLI, {title}", partial(spoil_mnli, given.mnli), partial(mnli, predictions=files))
    spoil = partial(spoil_squad, given.squad)
    report("SQuAD, systems", spoil, partial(nlpeval.squad, predictions=given.answers))
    if given.odds:
        last = partial(nlpeval.squad, predictions=given.answers[-1], no_answer_scores=given.odds)
        report("SQuAD, no-answer scores", spoil, last)
