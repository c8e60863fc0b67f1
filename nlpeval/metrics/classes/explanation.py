"""Accuracy, F1 and MCC worked out from a confusion matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nlpeval.core.explanation import EvidenceTable, Explanation
from nlpeval.core.formula import Calculation, sum_of
from nlpeval.core.measure import Display, Measure, mean_of
from nlpeval.metrics.classes import score as classes
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import counted, figure, quoted


class ClassCounts(NamedTuple):
    name: str
    right: int
    gold: int
    predicted: int

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.gold + self.predicted, 1)


@dataclass(frozen=True, eq=False)
class Confusion:
    """Examples counted by their gold class (a row) and their predicted one (a column).

    There is at least one.
    """

    names: Sequence[str]
    counts: Ints
    positive: int = 0

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    @property
    def by_class(self) -> list[ClassCounts]:
        sums = self.counts.diagonal(), self.counts.sum(1), self.counts.sum(0)
        return list(map(ClassCounts, self.names, *(each.tolist() for each in sums)))

    def measure(self, make: Callable[..., Measure], *arguments: object) -> Measure:
        """The scorer's own figure, from a row for each cell that is weighted by its count."""
        gold, predicted = np.divmod(np.arange(self.counts.size), len(self.names))
        by_cell = make(classes.confusion(gold, predicted, len(self.names)), *arguments)
        [score] = by_cell.weigh(self.counts.reshape(1, -1).astype(float))
        return Measure(
            Display(
                by_cell.title, signature=by_cell.display.signature, reason=by_cell.display.reason
            ),
            np.array([[score]]),
            lambda totals: totals[..., 0],
        )

    def table(self) -> EvidenceTable:
        return EvidenceTable(
            "By class", ["class", "right", "in the gold", "predicted"], self.by_class
        )


def explain_accuracy(confusion: Confusion) -> Explanation:
    right, size = int(confusion.counts.trace()), confusion.size
    calculation = Calculation(right=right, examples=size)
    calculation.add("accuracy", "100 * (right / examples)")
    commonest = max(confusion.by_class, key=lambda each: each.gold)
    baseline = figure(100 * commonest.gold / size)
    cause = (
        f"{_worst_cell(confusion)} Always saying {quoted(commonest.name)} would score {baseline}."
    )
    measure = mean_of("Accuracy", [right / size])
    return Explanation.of(measure, cause, calculation.steps, [confusion.table()])


def explain_f1(confusion: Confusion) -> Explanation:
    name, right, gold, predicted = confusion.by_class[confusion.positive]
    calculation = Calculation(TP=right, FP=predicted - right, FN=gold - right)
    calculation.add("precision", "TP / (TP + FP)", f"of those called {quoted(name)}")
    calculation.add("recall", "TP / (TP + FN)", f"of those that are {quoted(name)}")
    calculation.add(
        "F1", "100 * (2 * TP / (2 * TP + FP + FN))", "their harmonic mean; TN plays no part"
    )
    if right == gold == predicted:
        cause = f"Every {quoted(name)} is found, and nothing else is called so."
    elif predicted > gold:
        wrong = f"{predicted - right:,} of {predicted:,}"
        cause = f"Precision costs most: {wrong} called {quoted(name)} are not."
    else:
        verdict = "Recall costs most" if gold > predicted else "Precision and recall cost the same"
        cause = f"{verdict}: it misses {gold - right:,} of {gold:,} that are {quoted(name)}."
    measure = confusion.measure(classes.binary_f1, confusion.positive, name)
    return Explanation.of(measure, cause, calculation.steps, [confusion.table()])


def explain_macro_f1(confusion: Confusion) -> Explanation:
    terms = [f"2 * {each.right} / ({each.gold} + {each.predicted})" for each in confusion.by_class]
    calculation = Calculation()
    note = "for each class, twice the right ones over the gold and the predicted"
    calculation.add("macro F1", f"100 * ({sum_of(terms)} / {len(terms)})", note)
    weakest = min(confusion.by_class, key=lambda each: each.f1)
    name, f1 = quoted(weakest.name), figure(100 * weakest.f1, 0)
    cause = f"The weakest class is {name}, at {f1}, and it counts as much as any."
    if not (weakest.gold or weakest.predicted):
        cause = f"No example is labelled or predicted {name}, so its F1 is 0/0. That counts as 0."
    elif weakest.f1 == 1:
        cause = _worst_cell(confusion)
    measure = confusion.measure(classes.macro_f1)
    return Explanation.of(measure, cause, calculation.steps, [confusion.table()])


def explain_mcc(confusion: Confusion) -> Explanation:
    by_class, size = confusion.by_class, confusion.size
    if len(by_class) == 2:
        _, right, gold, predicted = by_class[confusion.positive]
        calculation = Calculation(
            TP=right, FP=predicted - right, FN=gold - right, TN=size - gold - predicted + right
        )
        calculation.add("agreement", "TP * TN - FP * FN")
        calculation.add("spread", "(TP + FP) * (TP + FN) * (TN + FP) * (TN + FN)")
    else:
        calculation = Calculation(right=int(confusion.counts.trace()), n=size)
        chance = sum_of([f"{each.gold} * {each.predicted}" for each in by_class])
        of_gold = sum_of([f"{each.gold} ** 2" for each in by_class])
        of_predictions = sum_of([f"{each.predicted} ** 2" for each in by_class])
        calculation.add(
            "agreement", f"right * n - {chance}", "less each class's gold times predicted"
        )
        calculation.add("spread", f"(n**2 - {of_gold}) * (n**2 - {of_predictions})")
    calculation.add("MCC", "100 * (agreement / sqrt(spread))", "taken as 0 without any spread")
    said = [each.name for each in by_class if each.predicted]
    cause = _worst_cell(confusion)
    if len(said) == 1:
        cause = f"It always says {quoted(said[0])}, so it tells nothing about the gold label."
    return Explanation.of(
        confusion.measure(classes.mcc), cause, calculation.steps, [confusion.table()]
    )


def _worst_cell(confusion: Confusion) -> str:
    errors = confusion.counts - np.diag(confusion.counts.diagonal())
    if not errors.any():
        return "Every example is right."
    gold, predicted = (
        quoted(confusion.names[at]) for at in divmod(int(errors.argmax()), len(errors))
    )
    return (
        f"The commonest error is {gold} taken for {predicted}: {counted(errors.max(), 'example')}."
    )


# By the keys of the classification tasks' measures.
CLASS_METRICS: dict[str, Callable[[Confusion], Explanation]] = {
    "accuracy": explain_accuracy,
    "f1": explain_f1,
    "macro_f1": explain_macro_f1,
    "mcc": explain_mcc,
}
