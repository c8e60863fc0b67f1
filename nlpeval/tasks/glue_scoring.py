"""The measures of labelled examples, on rows that may hold several of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from nlpeval.metrics import classes
from nlpeval.metrics.correlation import pearson, spearman
from nlpeval.metrics.measure import Measure, mean_of
from nlpeval.readers.glue import Task
from nlpeval.results import Floats, InputError, Ints, Notice
from nlpeval.wording import listed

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
        if task.name not in ("multirc", "ax-g"):
            return cls("example", ids, [[row] for row in range(len(ids))])
        groups: dict[str, list[int]] = {}
        for row, name in enumerate(ids):
            # AX-g's partners are rows 2k and 2k + 1; its `pair_id` does not identify the pair.
            number = int(name) if name.isdecimal() and len(name) < 20 else row
            group = name.rpartition("/")[0] if task.name == "multirc" else str(number // 2)
            groups.setdefault(group, []).append(row)
        if "" in groups:
            raise InputError(
                "MultiRC's gold data must nest answers in questions, or have Hugging Face's “idx” objects."
            )
        if task.name == "ax-g" and (
            lone := [ids[own[0]] for own in groups.values() if len(own) != 2]
        ):
            raise InputError(
                f"AX-g comes in pairs, and the ids {listed(lone)} have no partner. Add them."
            )
        return cls(
            "question" if task.name == "multirc" else "pair", list(groups), list(groups.values())
        )

    def first(self, cells: Sequence[T]) -> list[T]:
        return [cells[own[0]] for own in self.members]

    def joined(self, cells: Sequence[str], distinct: bool = False) -> list[str]:
        parts = ([cells[row] for row in own] for own in self.members)
        return [" | ".join(dict.fromkeys(own) if distinct else own) for own in parts]

    def summed(self, values: Floats | Ints) -> Floats:
        sizes = np.array([len(own) for own in self.members])
        order = [row for own in self.members for row in own]
        return np.add.reduceat(values[order].astype(float), sizes.cumsum() - sizes)


def class_measures(
    task: Task, rows: Rows, truth: Ints, predicted: Ints, names: Sequence[str]
) -> dict[str, Measure]:
    """The task's official measures and accuracy, each with the majority class's score."""
    own = _measures(task, rows, truth, predicted, names)
    majority = np.full_like(truth, np.bincount(truth).argmax())
    baselines = _measures(task, rows, truth, majority, names)
    return {
        key: replace(measure, details=lambda _, b=baselines[key].value(): {"majority_baseline": b})  # type: ignore[misc]
        for key, measure in own.items()
    }


def _measures(
    task: Task, rows: Rows, truth: Ints, predicted: Ints, names: Sequence[str]
) -> dict[str, Measure]:
    cells = rows.summed(classes.confusion(truth, predicted, len(names)))
    sizes = rows.summed(np.ones(len(truth)))
    right = rows.summed((truth == predicted).astype(int))
    if task.name == "multirc":
        return {
            "f1": classes.binary_f1(cells, 1, names[1], "F1a"),
            "exact": mean_of("EM", right == sizes),
        }
    known = {"accuracy": mean_of("Accuracy", right / sizes), "mcc": classes.mcc(cells)}
    known["f1"] = known["macro_f1"] = classes.macro_f1(cells)
    keys = [*task.metrics, "accuracy"]
    if len(names) == 2 and (task.benchmarks or names[1].lower() in _POSITIVE):
        known["f1"] = classes.binary_f1(cells, 1, names[1])
        keys += [] if task.benchmarks else ["f1"]
    if task.name == "ax-g":
        known["parity"] = mean_of("Gender parity", rows.summed(predicted) != 1)
    return {key: known[key] for key in keys}


def number_measures(truth: Floats, predicted: Floats) -> dict[str, Measure]:
    message = "A system predicts one value throughout, so its correlations are undefined."
    notices = (Notice("constant-predictions", message),) if np.ptp(predicted) == 0 else ()
    return {
        "pearson": replace(pearson(truth, predicted), notices=notices),
        "spearman": spearman(truth, predicted),
    }
