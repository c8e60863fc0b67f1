"""Notices about the classes of the gold data and of the predictions."""

from collections.abc import Iterator, Sequence

import numpy as np

from nlpeval.core.notices import (
    Alternative,
    Notice,
    SetOption,
    Severity,
    notice_about,
    warning_about,
)
from nlpeval.core.questions import question
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.labels import NO_CLASS
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import listed, quoted

GOLD_DATA = "Gold data"  # As the subject of a notice, beside systems.


def constant_predictions(
    system: str, gold: Ints, predicted: Ints, names: Sequence[str]
) -> Iterator[Notice]:
    is_label = predicted != NO_CLASS
    values = predicted if is_label.all() else predicted[is_label]
    if len(values) > 1 and np.ptp(values) == 0 and (is_label.all() or np.ptp(gold[is_label]) > 0):
        statement = (
            "the same label is predicted every time. Accuracy is then no better than the majority "
            "baseline, and MCC is 0 by convention."
        )
        evidence = quoted(names[values[0]])
        yield warning_about(system, "constant-predictions", statement, evidence=evidence)


def assumed_order(subject: str, names: Sequence[str]) -> Notice:
    meanings = listed((f"{code} as {name}" for code, name in enumerate(names)), 6)
    statement = f"integer labels were read in an assumed order: {meanings}."
    return notice_about(subject, "assumed-order", statement, SetOption(LABELS.name))


def unnamed_labels(names: Sequence[str], *, in_one_table: bool) -> Notice:
    """Offer to name integer labels. With files of predictions, a label order is theirs alone."""
    how = "give them in the integers' order" if in_one_table else "put them in the gold data"
    statement = f"its labels are integers with no known names. To see {listed(names)}, {how}."
    remedy = SetOption(LABELS.name) if in_one_table else None
    return notice_about(GOLD_DATA, "unnamed-labels", statement, remedy)


def unpredicted_class() -> Notice:
    return question(
        GOLD_DATA,
        "unpredicted-class",
        "no system predicts -1. Is it a class beside 0 and 1, or does it mark rows with no label?",
        Alternative("Leave those rows out", SetOption(LABELS.name, ("0", "1"))),
        as_given="Score -1 as a class",
    )


def absent_classes(names: Sequence[str], gold: Ints, *, averages: bool) -> Iterator[Notice]:
    """Report classes that no example has. `averages` says whether a score is a mean over them."""
    counts = np.bincount(gold, minlength=len(names))
    if absent := [quoted(names[place]) for place in np.flatnonzero(counts == 0).tolist()]:
        statement = f"no example is labelled {listed(absent).replace(' and ', ' or ')}."
        if averages:
            highest = 100 * np.mean(counts > 0)
            statement += (
                f" Macro F1 counts an absent class as 0, so it cannot exceed {highest:.2f}."
            )
        severity = Severity.WARNING if averages else Severity.INFO
        yield notice_about(GOLD_DATA, "absent-class", statement, severity=severity)
