"""Explaining a score from its confusion matrix, and what one example contributes to it."""

from dataclasses import replace

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import System
from nlpeval.metrics.classes.explanation import CLASS_METRICS, Confusion
from nlpeval.metrics.common.explanation import EvidenceTable, Explanation
from nlpeval.tasks.classification.roles import LABEL, PREDICTION
from nlpeval.tasks.classification.scoring.evaluation import VariantEvaluation
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import figure, quoted

_MOST_CLASSES = 10


def explain_label(focus: Focus[VariantEvaluation], row: int, system: System) -> Explanation | None:
    """Work out a system's score on all examples, and mark this row in the confusion matrix."""
    evaluation = focus.evaluation
    explain = CLASS_METRICS.get(evaluation.variant.computed_as.get(focus.metric, focus.metric))
    sides = evaluation.texts[LABEL.name], system.outputs[PREDICTION.name]
    names = sorted({str(label) for side in sides for label in set(side)})
    if explain is None or not 1 < len(names) <= _MOST_CLASSES:
        return None
    number = {name: place for place, name in enumerate(names)}
    gold, predicted = (np.array([number[str(label)] for label in side]) for side in sides)

    def confusion_of(labels: Ints) -> Confusion:
        counts = np.bincount(gold * len(names) + labels, minlength=len(names) ** 2)
        positive = number.get(evaluation.positive_label, 0)
        return Confusion(names, counts.reshape(len(names), -1), positive)

    confusion = confusion_of(predicted)
    explanation, wanted, given = explain(confusion), gold[row], predicted[row]
    summary = f"{explanation.title} is {figure(explanation.value)} on all examples. This example is"
    if wanted == given:
        summary += f" correctly predicted as {quoted(names[given])}."
    else:
        fixed = explain(confusion_of(np.where(np.arange(len(gold)) == row, gold, predicted)))
        summary += f" {quoted(names[wanted])}, but was predicted as {quoted(names[given])}."
        summary += f" If it were correct, the score would be {figure(fixed.value)}."
    counts = [[f"{count:,}" for count in by_gold] for by_gold in confusion.counts.tolist()]
    counts[wanted][given] += " ◀ this one"
    rows = [[name, *by_gold] for name, by_gold in zip(names, counts, strict=True)]
    matrix = EvidenceTable("Confusion", ["gold", *(f"predicted {name}" for name in names)], rows)
    return replace(explanation, summary=summary, evidence=[matrix, *explanation.evidence])
