"""The measures of labelled examples, on rows that may hold several of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.results import Floats, InputError, Ints, Notice
from nlpeval.core.wording import listed
from nlpeval.metrics import classes
from nlpeval.metrics.correlation import pearson, spearman
from nlpeval.tasks.classification.reading import Task

T = TypeVar("T")
_POSITIVE = {"1", "true", "yes", "positive", "pos"}


@dataclass(frozen=True)
class Rows:
    """What is resampled: an example, a MultiRC question, or an AX-g pair."""

    unit: str
    ids: list[str]
    members: list[list[int]]

    @classmethod
    def of(cls, task: Task, ids: list[str]) -> "Rows":
        if task.name == "multirc":
            return cls._grouped("question", _questions(ids))
        if task.name == "ax-g":
            return cls._grouped("pair", _pairs(ids))
        return cls("example", ids, [[row] for row in range(len(ids))])

    @classmethod
    def _grouped(cls, unit: str, names: Sequence[str]) -> "Rows":
        groups: dict[str, list[int]] = {}
        for row, name in enumerate(names):
            groups.setdefault(name, []).append(row)
        return cls(unit, list(groups), list(groups.values()))

    def first(self, cells: Sequence[T]) -> list[T]:
        return [cells[own[0]] for own in self.members]

    def joined(self, cells: Sequence[str], distinct: bool = False) -> list[str]:
        parts = ([cells[row] for row in own] for own in self.members)
        return [" | ".join(dict.fromkeys(own) if distinct else own) for own in parts]

    def summed(self, values: Floats | Ints) -> Floats:
        sizes = np.array([len(own) for own in self.members])
        order = [row for own in self.members for row in own]
        return np.add.reduceat(values[order].astype(float), sizes.cumsum() - sizes)


def _questions(ids: Sequence[str]) -> list[str]:
    """The reader spells a MultiRC id as paragraph/question/answer."""
    questions = [name.rpartition("/")[0] for name in ids]
    if "" in questions:
        raise InputError(
            "MultiRC's gold data must nest answers in questions, or have Hugging Face's “idx” "
            "objects."
        )
    return questions


def _pairs(ids: Sequence[str]) -> list[str]:
    """AX-g's partners are rows 2k and 2k + 1; its `pair_id` does not identify the pair."""
    numbered = all(name.isdecimal() and len(name) < 20 for name in ids)
    pairs = [str(number // 2) for number in (map(int, ids) if numbered else range(len(ids)))]
    sizes = Counter(pairs)
    if lone := [name for name, pair in zip(ids, pairs, strict=True) if sizes[pair] != 2]:
        raise InputError(
            f"AX-g comes in pairs, and the ids {listed(lone)} have no partner. Add them."
        )
    return pairs


def class_measures(
    task: Task, rows: Rows, truth: Ints, predicted: Ints, names: Sequence[str]
) -> dict[str, Measure]:
    """The task's official measures and accuracy, each with the majority class's score."""
    own = _measures(task, rows, truth, predicted, names)
    majority = np.full_like(truth, np.bincount(truth).argmax())
    baselines = _measures(task, rows, truth, majority, names)
    return {key: _with_baseline(own[key], baselines[key].value()) for key in own}


def _with_baseline(measure: Measure, baseline: float | None) -> Measure:
    return replace(measure, details=lambda _: {"majority_baseline": baseline})


def _measures(
    task: Task, rows: Rows, truth: Ints, predicted: Ints, names: Sequence[str]
) -> dict[str, Measure]:
    cells = rows.summed(classes.confusion(truth, predicted, len(names)))
    sizes = rows.summed(np.ones(len(truth)))
    right = rows.summed((truth == predicted).astype(int))
    if task.name == "multirc":
        f1 = classes.binary_f1(cells, 1, names[1], "F1a")
        return {"f1": f1, "exact": mean_of("EM", right == sizes)}
    accuracy = mean_of("Accuracy", right / sizes)
    if task.name == "ax-g":
        agree = rows.summed(predicted) != 1
        return {"accuracy": accuracy, "parity": mean_of("Gender parity", agree)}
    macro_f1, positive = classes.macro_f1(cells), _positive(task, names)
    known = {
        "accuracy": accuracy,
        "mcc": classes.mcc(cells),
        "macro_f1": macro_f1,
        "f1": macro_f1 if positive is None else classes.binary_f1(cells, positive, names[positive]),
    }
    own_f1 = ["f1"] if positive is not None and not task.benchmarks else []
    return {key: known[key] for key in [*task.metrics, "accuracy", *own_f1]}


def _positive(task: Task, names: Sequence[str]) -> int | None:
    """Of two classes, the one that F1 is about. In a user's table, its name has to say so."""
    if len(names) != 2:
        return None
    if task.benchmarks:
        return 1
    return next((number for number, name in enumerate(names) if name.lower() in _POSITIVE), None)


def number_measures(truth: Floats, predicted: Floats) -> dict[str, Measure]:
    message = "A system predicts one value throughout, so its correlations are undefined."
    notices = (Notice("constant-predictions", message),) if np.ptp(predicted) == 0 else ()
    return {
        "pearson": replace(pearson(truth, predicted), notices=notices),
        "spearman": spearman(truth, predicted),
        # Not official, but a correlation says nothing about one pair.
        "mae": mean_of(
            "Mean absolute error",
            abs(truth - predicted),
            scale=1,
            ceiling=None,
            higher_is_better=False,
        ),
    }
