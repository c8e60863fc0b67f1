"""Checks that a system's rows line up with the gold rows, and that its labels are not permuted."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nlpeval.core.notices import Alternative, Notice, SetOption, warning_about
from nlpeval.inputs import checks
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.joining.pairing import LEVEL, MOST_ROWS, PairingTest, vectors
from nlpeval.inputs.questions import question
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.labels import NO_CLASS, Labels, spelling, spellings_in
from nlpeval.tasks.classification.reading.predictions import Predictions, top_labels
from nlpeval.tasks.classification.reading.probabilities import class_scores, has_only_scores
from nlpeval.tasks.classification.roles import PREDICTION
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import listed


def pairing_notices(
    data: Dataset, system: SystemOutputs, gold: Sequence[Any], predicted: Sequence[Any]
) -> Iterator[Notice]:
    """Ask the user if the rows seem shifted, and warn if the system does no better than chance."""
    test, codes = PairingTest(vectors(gold), predicted), ("shifted-rows", "chance-agreement")
    # A column beside the gold labels may have been pasted there in the wrong order.
    paired_by = system.paired_by if system.owner else "row numbers"
    return checks.pairing_notices(system.name, test, data.ids, paired_by, codes)


def better_order(gold: Ints, predicted: Ints, size: int) -> Ints | None:
    """Return the permutation of the predicted classes that fits significantly better, if any.

    Only the gain beyond chance counts, because a weak model can gain just by predicting the
    commonest class more often. The test is Hoeffding's bound, corrected for the number of orders.
    """
    critical = 2 * (math.lgamma(size + 1) - math.log(LEVEL))  # For the square of a z-score.
    if np.count_nonzero(predicted != gold) < critical:
        return None
    cells = np.bincount((predicted + 1) * size + gold, minlength=size * (size + 1))
    counts, classes = cells[size:].reshape(size, size), np.arange(size)  # Without `NO_CLASS`.
    excess = counts - np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
    if (excess.diagonal() >= excess.max(axis=1)).all():
        return None
    from scipy.optimize import linear_sum_assignment  # It is slow to import.

    order: Ints = linear_sum_assignment(excess + 1e-6 * np.eye(size), maximize=True)[1]
    gain = min(each[classes, order].sum() - each.trace() for each in (counts, excess))
    changed = (counts[classes, order] + counts.diagonal())[order != classes].sum()
    return order if gain > math.sqrt(critical * changed) else None


def _perfect_order(gold: Ints, predicted: Ints, size: int) -> Ints | None:
    """Return the permutation that makes a mostly wrong system always right, if there is one."""
    if np.mean(predicted == gold) >= 0.5 or NO_CLASS in predicted:
        return None
    order = np.arange(size)
    order[predicted] = gold
    return order if len(set(order)) == size and (order[predicted] == gold).all() else None


def key_test(gold: Sequence[str], table: Table) -> PairingTest:
    """Return a test of whether the table's predictions line up with the gold rows.

    The label order is not known yet, so the test uses the label order that fits the gold best.
    """
    table = table.take(range(min(len(table), MOST_ROWS)))
    if has_only_scores(table):
        cells: Sequence[str] = [str(np.array(row, float).argmax()) for row in class_scores(table)]
    else:
        cells, _ = top_labels(table.values[PREDICTION.name])
    names, codes = np.unique([*map(spelling, (*gold[: len(cells)], *cells))], return_inverse=True)
    wanted, given = np.split(codes, 2)
    order = better_order(wanted, given, len(names))
    best = given if order is None else order[given]
    return PairingTest(vectors(wanted.tolist()), best.tolist())


def label_order_notice(
    system: SystemOutputs, gold: Ints, predicted: Predictions, labels: Labels, words: Sequence[str]
) -> Notice | None:
    """Report predictions that would fit the gold labels much better in another label order.

    The notice is a question if the gain is significant and the user gave no order, and otherwise a
    warning. `words` says how to write each class in the suggested label order.
    """
    names, values, code = tuple(labels.names), predicted.values, "label-order"
    written = spellings_in(predicted.written or ())
    if "0" in written and written <= labels.by_integer.keys() and not labels.given_order:
        statement = f"its predictions count from 0, but the gold labels are {listed(names)}."
        from_zero = SetOption(LABELS.name, names, system.owner)
        choice = Alternative(f"Read 0 as {names[0]}, and so on", from_zero)
        return question(system.name, code, statement, choice)
    best = significant = better_order(gold, values, len(names))
    if best is None and predicted.are_integers:
        best = _perfect_order(gold, values, len(names))
    if best is None:
        return None
    order = tuple(words[best[number]] for number in labels.order)
    now, then = np.mean(values == gold), np.mean((best[values] == gold) & ~predicted.is_invalid)
    statement = "its predictions match the gold labels much better in another label order."
    evidence = f"accuracy {100 * now:.1f} now, and {100 * then:.1f} in the order {listed(order)}"
    remedy = SetOption(LABELS.name, order, system.owner) if predicted.are_integers else None
    if remedy is None:
        statement += " Check the model's id2label setting, and write the predictions again."
    if labels.given_order or significant is None:
        return warning_about(system.name, code, statement, remedy, evidence=evidence)
    choices = [Alternative("Use the order that fits better", remedy)] if remedy else []
    keep = f"Keep the order {listed(names)}"
    return question(system.name, code, statement, *choices, as_given=keep, evidence=evidence)
