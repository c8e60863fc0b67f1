"""Signs that labels do not mean what they were taken to mean."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from nlpeval.core.arrays import Floats, Ints
from nlpeval.core.notices import Notice, SetOption, Severity, about, warning_about
from nlpeval.core.wording import listed, quoted
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.labels import NO_CLASS, Labels
from nlpeval.tasks.classification.predicted import Predicted
from nlpeval.tasks.classification.resemblance import hint_for_predictions
from nlpeval.tasks.classification.systems import Predictions
from nlpeval.tasks.classification.variants import Variant

_FAR_BETTER = 20  # Points of accuracy.
_FEW_CLASSES = 7  # Every order is tried.
_ENOUGH_NUMBERS = 10


def label_notices(
    each: Predictions, gold: Ints, predicted: Predicted, labels: Labels, *, spelled: Sequence[str]
) -> Iterator[Notice]:
    """`spelled` is how a label order must name each class to change the predictions alone."""
    size, is_label = len(labels.names), predicted.values != NO_CLASS
    values = predicted.values.astype(int)[is_label]
    # Classes called 1, 2 and 3 are names, which no order of 0, 1 and 2 can change.
    numerals = {label for label in labels.names if label.isdigit()}
    are_codes = predicted.as_integers and numerals <= set(map(str, range(size)))
    if len(values) > 1 and np.ptp(values) == 0 and (is_label.all() or np.ptp(gold[is_label]) > 0):
        yield warning_about(
            each.system,
            "constant-predictions",
            "the same label is predicted every time. Accuracy is then no better than the majority "
            "baseline, and MCC is 0 by convention.",
            evidence=quoted(labels.names[values[0]]),
        )
    elif are_codes and size <= _FEW_CLASSES:
        counts = np.bincount(values * size + gold[is_label], minlength=size**2).reshape(size, size)
        shares = 100 * counts / len(gold)
        best = max(permutations(range(size)), key=lambda order: shares[:, order].trace())
        now, then = shares.trace(), shares[:, best].trace()
        if then >= now + _FAR_BETTER:
            assumed = listed((labels.names[number] for number in labels.order), size)
            order = tuple(spelled[best[number]] for number in labels.order)
            yield warning_about(
                each.system,
                "label-order",
                f"the integers were read as {assumed}, but another order scores far better. Is "
                "that the model's order?",
                SetOption(LABELS.name, order, system=each.owner),
                evidence=f"accuracy {now:.1f}; in the order {','.join(order)}, {then:.1f}",
            )


def assumed_order(subject: str, labels: Labels) -> Notice:
    meanings = listed((f"{code} as {name}" for code, name in enumerate(labels.names)), 6)
    statement = f"classes that have only a number were read in an assumed order: {meanings}."
    return about(subject, "assumed-order", statement, SetOption(LABELS.name))


def absent_classes(
    subject: str, names: Sequence[str], gold: Ints, *, averages: bool
) -> list[Notice]:
    """`averages` says whether a score is a mean over all the classes."""
    present = set(np.flatnonzero(np.bincount(gold)).tolist())
    if not (absent := [quoted(name) for place, name in enumerate(names) if place not in present]):
        return []
    statement = f"no example is labelled {listed(absent).replace(' and ', ' or ')}."
    if averages:
        statement += (
            f" Macro F1 counts an absent class as 0, so it can reach only "
            f"{100 * len(present) / len(names):.2f}."
        )
    severity = Severity.WARNING if averages else Severity.INFO
    return [about(subject, "absent-class", statement, severity=severity)]


def classes_as_numbers(
    variant: Variant, each: Predictions, gold: Floats, predicted: Floats
) -> Iterator[Notice]:
    values = set(predicted.tolist())
    if len(gold) >= _ENOUGH_NUMBERS and values in ({0, 1}, {0, 1, 2}) and gold.max() > 2:
        usual = "SST-2, CoLA or MRPC" if len(values) == 2 else "MNLI"
        yield warning_about(
            each.system,
            "another-task",
            f"the predictions look like the classes of a task such as {usual}, not like "
            f"{variant.title}'s scores. Check the file."
            + hint_for_predictions(variant, each.as_given),
            evidence=f"only {listed(sorted(map(int, values)))}",
        )
