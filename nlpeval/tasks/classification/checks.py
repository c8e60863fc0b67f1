"""The output checks of predicted labels."""

from collections.abc import Sequence

import numpy as np

from nlpeval.core.arrays import Mask
from nlpeval.core.checks import most_telling
from nlpeval.tasks.classification.rows import Rows


def label_flags(lacks_label: Mask, written: Sequence[str] | None, rows: Rows) -> dict[str, Mask]:
    """A row is flagged if any of its examples is. `written` has each example's cell, if known."""
    is_blank = [not cell.strip() for cell in written] if written else np.zeros_like(lacks_label)
    by_example = {"blank": lacks_label & is_blank, "no-valid-label": lacks_label}
    return most_telling(
        {code: rows.summed(flags.astype(int)) > 0 for code, flags in by_example.items()}
    )
