"""Checks that a system's rows, and its labels, are in the order that they were read in."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nlpeval.core.notices import Alternative, Notice, SetOption, warning_about
from nlpeval.core.questions import question
from nlpeval.inputs import checks
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.joining.pairing import LEVEL, MOST_ROWS, PairingTest, vectors
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.labels import NO_CLASS, Labels, spelling, spellings_in
from nlpeval.tasks.classification.predicted import Predicted, top_labels
from nlpeval.tasks.classification.probabilities import class_scores, score_columns
from nlpeval.tasks.classification.roles import PREDICTION
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import listed

_LABEL_ORDER = "label-order"


def pairing_notices(
    data: Dataset, system: SystemOutputs, gold: Sequence[Any], predicted: Sequence[Any]
) -> Iterator[Notice]:
    """Ask about shifted rows, and warn of a system at chance. One table counts as numbered rows."""
    test, paired_by = PairingTest(vectors(gold), predicted), system.paired_by
    codes = "shifted-rows", "chance-agreement"
    return checks.pairing_notices(
        system.name, test, data.ids, paired_by if system.owner else "row numbers", codes
    )


def better_order(gold: Ints, predicted: Ints, size: int) -> Ints | None:
    """Return the gold class that each predicted class stands for, if that fits far better.

    The gain is counted beyond chance, since a weak model may gain just by naming the commonest
    class more often. Its test is Hoeffding's bound, corrected for the number of orders.
    """
    critical = 2 * (math.lgamma(size + 1) - math.log(LEVEL))  # For the square of a z-score.
    if np.count_nonzero(predicted != gold) < critical:
        return None
    cells = np.bincount((predicted + 1) * size + gold, minlength=size * (size + 1))
    counts, places = cells[size:].reshape(size, size), np.arange(size)  # Without `NO_CLASS`.
    excess = counts - np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
    if (excess.diagonal() >= excess.max(axis=1)).all():
        return None
    from scipy.optimize import linear_sum_assignment  # It is slow to import.

    order: Ints = linear_sum_assignment(excess + 1e-6 * np.eye(size), maximize=True)[1]
    gain = min(each[places, order].sum() - each.trace() for each in (counts, excess))
    changed = (counts[places, order] + counts.diagonal())[order != places].sum()
    return order if gain > math.sqrt(critical * changed) else None


def key_test(gold: Sequence[str], table: Table) -> PairingTest:
    """Test a pairing of rows before the label order is known, under the order that fits best."""
    table, columns = table.take(range(min(len(table), MOST_ROWS))), score_columns(table)
    if columns and table.roles[PREDICTION.name] in ((), columns):
        rows = class_scores(table, columns)
        cells: Sequence[str] = [str(np.array(row, float).argmax()) for row in rows]
    else:
        cells, _ = top_labels(table.values[PREDICTION.name])
    names, codes = np.unique([*map(spelling, (*gold[: len(cells)], *cells))], return_inverse=True)
    wanted, given = codes[: len(cells)], codes[len(cells) :]
    order = better_order(wanted, given, len(names))
    return PairingTest(
        vectors(wanted.tolist()), (given if order is None else order[given]).tolist()
    )


def order_notices(
    system: SystemOutputs, gold: Ints, predicted: Predicted, labels: Labels, spelled: Sequence[str]
) -> Iterator[Notice]:
    """Report labels that fit the gold far better in another order.

    `spelled` is how a label order must name each class to change the predictions alone. It is a
    question if the gain is significant and the user gave no order, and otherwise a warning.
    """
    names, values = labels.names, np.asarray(predicted.values, int)
    written = spellings_in(predicted.written or ())
    if "0" in written and written <= labels.coded.keys() and not labels.is_given:
        statement = f"its integers count from 0, but the gold labels are {listed(names)}."
        from_zero = SetOption(LABELS.name, names, system.owner)
        choice = Alternative(f"Read 0 as {names[0]}, and so on", from_zero)
        yield question(system.name, _LABEL_ORDER, statement, choice)
        return
    best = significant = better_order(gold, values, len(names))
    if best is None and predicted.as_integers:
        best = _perfect_order(gold, values, len(names))
    if best is None:
        return
    order = tuple(spelled[best[place]] for place in labels.order)
    now, then = np.mean(values == gold), np.mean((best[values] == gold) & (values != NO_CLASS))
    statement = "its labels fit the gold labels far better in another order."
    evidence = f"accuracy {100 * now:.1f}; in the order {listed(order)}, {100 * then:.1f}"
    remedy = SetOption(LABELS.name, order, system.owner) if predicted.as_integers else None
    if remedy is None:
        statement += " Check the model's id2label, and write the predictions again."
    if labels.is_given or significant is None:
        yield warning_about(system.name, _LABEL_ORDER, statement, remedy, evidence=evidence)
    else:
        choices = [Alternative("Use the order that fits better", remedy)] if remedy else []
        keep = f"Keep the order {listed(names)}"
        yield question(
            system.name, _LABEL_ORDER, statement, *choices, as_given=keep, evidence=evidence
        )


def _perfect_order(gold: Ints, predicted: Ints, size: int) -> Ints | None:
    """Return the order under which a mostly wrong system is always right, however few the rows."""
    if np.mean(predicted == gold) >= 0.5 or NO_CLASS in predicted:
        return None
    order = np.arange(size)
    order[predicted] = gold
    return order if len(set(order)) == size and (order[predicted] == gold).all() else None
