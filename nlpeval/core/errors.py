"""The types of error that a task finds in a system's outputs, for the error breakdown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from nlpeval.core.measure import Measure
from nlpeval.utils.arrays import Ints, Mask

ERROR, NO_ERROR = "error", "none"  # The feature with each row's error types, and its empty value.

Scorer = Callable[[Ints], Mapping[str, Measure]]  # From one test set's rows to measures by metric.


class ErrorGroup(StrEnum):
    """Whether an error type is the fault of the model or of the metric."""

    OUTPUT = "output"  # The output is blank or cut off, or gives no answer.
    FORM = "form"  # A person might well accept the output, but the metric does not.
    CONTENT = "content"


@dataclass(frozen=True)
class ErrorType:
    """One kind of error.

    Attributes:
        name: What users see, and type in `--where "error = NAME"`.
        group: Its group.
        description: A sentence that defines it, for a tooltip or a key.
        failure_case: The key of the failure case that illustrates it, if there is one.
        is_residual: Whether it only collects what fits no other type, and so explains nothing.
    """

    name: str
    group: ErrorGroup
    description: str = ""
    failure_case: str = ""
    is_residual: bool = False


@dataclass(frozen=True, eq=False)
class Repair:
    """The rows that have one type of error, and how they score once it is fixed.

    A system has one `Repair` for each type of error. They are applied in order, and together they
    must make every row correct.

    Attributes:
        error: The type of error.
        rows: A mask of the rows that have it. A row may have several types.
        fixed: Scores the outputs after this repair and all earlier ones. Its statistics must have
            the same columns as the system's own, and only those of `rows` are used.
    """

    error: ErrorType
    rows: Mask
    fixed: Scorer


def whole_row_repairs(errors: Sequence[ErrorType], of_row: Ints, perfect: Scorer) -> list[Repair]:
    """Return a `Repair` for each type of error, for a task with at most one error in a row.

    A `Repair` holds the rows that have the error, and a function that scores them once it is fixed.

    Args:
        errors: The types, in the order in which they are fixed.
        of_row: Each row's index in `errors`, or −1 if the row is right.
        perfect: Scores outputs that are all right.
    """
    return [Repair(error, np.equal(of_row, index), perfect) for index, error in enumerate(errors)]


def scorer_of(metric: str, measure: Measure) -> Scorer:
    """Return a function that restricts a measure to given rows, as `{metric: measure}`.

    This is valid only if no row's statistics depend on the other rows.
    """
    return lambda rows: {metric: measure.take(rows)}
