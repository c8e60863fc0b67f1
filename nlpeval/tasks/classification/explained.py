"""An example's place in the confusion matrix, and what it does to the score."""

from dataclasses import replace

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.explanation import EvidenceTable, Explanation
from nlpeval.metrics.classes.explanation import CLASS_METRICS, Confusion
from nlpeval.tasks.classification.features import GOLD_LABEL, PREDICTED_LABEL
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import figure, quoted

_MOST_CLASSES = 10


def explain_label(focus: Focus[Evaluation], row: int, system: System) -> Explanation | None:
    if (explain := CLASS_METRICS.get(focus.metric)) is None:
        return None
    sides = focus.evaluation.texts[GOLD_LABEL], system.outputs[PREDICTED_LABEL]
    names = sorted({str(label) for side in sides for label in set(side)})
    if not 1 < len(names) <= _MOST_CLASSES:
        return None
    place = {name: at for at, name in enumerate(names)}
    gold, predicted = (np.array([place[str(label)] for label in side]) for side in sides)
    positive = system.measures[focus.metric].display.signature.removeprefix("positive:")

    def confusion_of(labels: Ints) -> Confusion:
        counts = np.bincount(gold * len(names) + labels, minlength=len(names) ** 2)
        return Confusion(names, counts.reshape(len(names), -1), place.get(positive, 0))

    confusion = confusion_of(predicted)
    explanation = explain(confusion)
    cell = int(gold[row]), int(predicted[row])
    wanted, given = (quoted(names[at]) for at in cell)
    cause = f"This example is rightly called {given}."
    if cell[0] != cell[1]:
        mended = explain(confusion_of(np.where(np.arange(len(gold)) == row, gold, predicted)))
        cause = (
            f"This example is {wanted}, taken for {given}. "
            f"Were it right, the score would be {figure(mended.value)}."
        )
    return replace(
        explanation,
        summary=f"{explanation.title} is {figure(explanation.value)} on all examples. {cause}",
        evidence=[_matrix(confusion, cell), *explanation.evidence],
    )


def _matrix(confusion: Confusion, cell: tuple[int, int]) -> EvidenceTable:
    names, (gold, predicted) = confusion.names, cell
    counts = [[f"{count:,}" for count in row] for row in confusion.counts.tolist()]
    counts[gold][predicted] += " ◀ this one"
    rows = [[name, *row] for name, row in zip(names, counts, strict=True)]
    return EvidenceTable("Confusion", ["gold", *(f"called {name}" for name in names)], rows)
