"""The output checks of predicted labels and numbers."""

from collections.abc import Sequence

import numpy as np

from nlpeval.core.checks import one_check_per_row
from nlpeval.core.evaluation import System
from nlpeval.inputs.tables.cells import as_number
from nlpeval.tasks.classification.mentions import number_named
from nlpeval.tasks.classification.rows import Rows
from nlpeval.utils.arrays import Mask


def label_flags(lacks_label: Mask, written: Sequence[str] | None, rows: Rows) -> dict[str, Mask]:
    """A row is flagged if any of its examples is. `written` has each example's cell, if known."""
    is_blank = [not cell.strip() for cell in written] if written else np.zeros_like(lacks_label)
    by_example = {"blank": lacks_label & is_blank, "no-valid-label": lacks_label}
    return one_check_per_row(
        {code: rows.summed(flags.astype(float)) > 0 for code, flags in by_example.items()}
    )


def number_flags(written: Sequence[str] | None, size: int) -> dict[str, Mask]:
    """`written` has the cells, if some are not plain numbers."""
    cells = written or ["0"] * size
    lacks_number = [as_number(cell) is None and number_named(cell) is None for cell in cells]
    is_blank = [not cell.strip() for cell in cells]
    return one_check_per_row({"blank": is_blank, "no-valid-label": lacks_number})


def joined_flags(parts: Sequence[System], sizes: Sequence[int]) -> dict[str, Mask]:
    """Of one system on several tasks, whose rows follow each other."""
    checked = [
        (part.check(), np.zeros(size, bool)) for part, size in zip(parts, sizes, strict=True)
    ]
    codes = {code for flags, _ in checked for code in flags}
    return one_check_per_row(
        {code: np.concatenate([flags.get(code, none) for flags, none in checked]) for code in codes}
    )
