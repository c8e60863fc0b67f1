"""Explain accuracy, F1 and MCC from a confusion matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nlpeval.core.measure import Measure, mean_of
from nlpeval.metrics.classes import score as classes
from nlpeval.metrics.common.explanation import EvidenceTable, Explanation
from nlpeval.metrics.common.formula import Calculation, sum_of
from nlpeval.utils.arrays import Floats, Ints
from nlpeval.utils.wording import counted, figure, quoted


class ClassCounts(NamedTuple):
    """How many examples of one class are correct, in the gold labels, and in the predictions."""

    name: str
    right: int
    gold: int
    predicted: int

    @property
    def f1(self) -> float:
        """The class's F1, from 0 to 1."""
        return 2 * self.right / max(self.gold + self.predicted, 1)


@dataclass(frozen=True, eq=False)
class Confusion:
    """A confusion matrix with at least one example.

    Attributes:
        names: The names of the classes.
        counts: The number of examples with each gold class (row) and predicted class (column).
        positive: The index of the positive class, for F1.
    """

    names: Sequence[str]
    counts: Ints
    positive: int = 0

    @property
    def size(self) -> int:
        """The number of examples."""
        return int(self.counts.sum())

    @property
    def by_class(self) -> list[ClassCounts]:
        """The counts of each class."""
        return list(map(ClassCounts, self.names, *self.stats.astype(int).reshape(3, -1).tolist()))

    @property
    def stats(self) -> Floats:
        """The matrix as one row of the statistics that the classification metrics take."""
        sums = self.counts.diagonal(), self.counts.sum(1), self.counts.sum(0)
        return np.concatenate(sums, dtype=float)[None]

    def explanation(self, measure: Measure, cause: str, calculation: Calculation) -> Explanation:
        """Build an explanation whose evidence is a table of each class's counts."""
        table = EvidenceTable("By class", ["class", "correct", "gold", "predicted"], self.by_class)
        return Explanation.of(measure, cause, calculation.steps, [table])


def explain_accuracy(confusion: Confusion) -> Explanation:
    """Explain accuracy, and compare it with always predicting the most common class."""
    right, size = int(confusion.counts.trace()), confusion.size
    calculation = Calculation(correct=right, examples=size)
    calculation.add("accuracy", "100 * (correct / examples)")
    commonest = max(confusion.by_class, key=lambda each: each.gold)
    name, baseline = quoted(commonest.name), figure(100 * commonest.gold / size)
    cause = f"{_most_common_error(confusion)} Always predicting {name} would score {baseline}."
    return confusion.explanation(mean_of("Accuracy", [right / size]), cause, calculation)


def explain_f1(confusion: Confusion) -> Explanation:
    """Explain the F1 of the positive class."""
    label, right, gold, predicted = confusion.by_class[confusion.positive]
    name = quoted(label)
    calculation = Calculation(TP=right, FP=predicted - right, FN=gold - right)
    calculation.add("precision", "TP / (TP + FP)", f"among examples predicted {name}")
    calculation.add("recall", "TP / (TP + FN)", f"among examples that are {name}")
    calculation.add("F1", "100 * (2 * TP / (2 * TP + FP + FN))", "their harmonic mean; ignores TN")
    if right == gold == predicted:
        cause = f"Every {name} example is found, with no false positives."
    elif predicted > gold:
        wrong = f"{predicted - right:,} of the {counted(predicted, f'{name} prediction')}"
        cause = f"Precision lowers the score most: the model is wrong in {wrong}."
    else:
        verdict = "Recall lowers the score most"
        if gold == predicted:
            verdict = "Precision and recall lower the score equally"
        missed = f"{gold - right:,} of the {counted(gold, f'{name} example')}"
        cause = f"{verdict}: the model misses {missed}."
    measure = classes.binary_f1(confusion.stats, confusion.positive, label)
    return confusion.explanation(measure, cause, calculation)


def explain_macro_f1(confusion: Confusion) -> Explanation:
    """Explain macro F1, the mean of the classes' F1 scores."""
    terms = [f"2 * {each.right} / ({each.gold} + {each.predicted})" for each in confusion.by_class]
    calculation = Calculation()
    note = "each class's F1 is 2 × correct / (gold + predicted)"
    calculation.add("macro F1", f"100 * ({sum_of(terms)} / {len(terms)})", note)
    weakest = min(confusion.by_class, key=lambda each: each.f1)
    name, f1 = quoted(weakest.name), figure(100 * weakest.f1, 0)
    cause = f"The class {name} has the lowest F1, {f1}. All classes count equally, even rare ones."
    if not (weakest.gold or weakest.predicted):
        cause = f"No example is labelled or predicted {name}, so its F1 is 0/0. That counts as 0."
    elif weakest.f1 == 1:
        cause = _most_common_error(confusion)
    return confusion.explanation(classes.macro_f1(confusion.stats), cause, calculation)


def explain_mcc(confusion: Confusion) -> Explanation:
    """Explain the Matthews correlation coefficient."""
    by_class, size = confusion.by_class, confusion.size
    if len(by_class) == 2:
        _, right, gold, predicted = by_class[confusion.positive]
        calculation = Calculation(
            TP=right, FP=predicted - right, FN=gold - right, TN=size - gold - predicted + right
        )
        calculation.add("agreement", "TP * TN - FP * FN")
        calculation.add("spread", "(TP + FP) * (TP + FN) * (TN + FP) * (TN + FN)")
    else:
        calculation = Calculation(correct=int(confusion.counts.trace()), n=size)
        chance = sum_of([f"{each.gold} * {each.predicted}" for each in by_class])
        of_gold = sum_of([f"{each.gold} ** 2" for each in by_class])
        of_predictions = sum_of([f"{each.predicted} ** 2" for each in by_class])
        calculation.add("agreement", f"correct * n - {chance}", "each term is gold × predicted")
        calculation.add("spread", f"(n**2 - {of_gold}) * (n**2 - {of_predictions})")
    calculation.add("MCC", "100 * (agreement / sqrt(spread))", "defined as 0 if the spread is 0")
    used = [each.name for each in by_class if each.predicted]
    cause = _most_common_error(confusion)
    if len(used) == 1:
        cause = f"The model always predicts {quoted(used[0])}, which is no better than chance."
    return confusion.explanation(classes.mcc(confusion.stats), cause, calculation)


def _most_common_error(confusion: Confusion) -> str:
    errors = confusion.counts - np.diag(confusion.counts.diagonal())
    if not errors.any():
        return "Every prediction is correct."
    gold, predicted = (
        quoted(confusion.names[i]) for i in divmod(int(errors.argmax()), len(errors))
    )
    examples = counted(errors.max(), "example")
    return f"The most common error is predicting {predicted} instead of {gold} ({examples})."


# The keys are the metric names that the classification tasks use.
CLASS_METRICS: dict[str, Callable[[Confusion], Explanation]] = {
    "accuracy": explain_accuracy,
    "f1": explain_f1,
    "macro_f1": explain_macro_f1,
    "mcc": explain_mcc,
}
