"""Test sets that are too small for the weight that a mean of sets gives them."""

from collections.abc import Iterator

import numpy as np

from nlpeval.core.arrays import Ints
from nlpeval.core.evaluation import Sets
from nlpeval.core.notices import Notice, warning
from nlpeval.core.view import Condition, Relation
from nlpeval.core.wording import counted, listed, quoted

_FEW = 10  # A tiny set has fewer rows than this, and the median set this many times as many.


def tiny_set_warnings(sets: Sets, selected: Ints, unit: str) -> Iterator[Notice]:
    """Such as WMT24's canary, one line that every system copies. A selection can leave it out."""
    sizes = np.bincount(sets.of_row)
    in_view = np.unique(sets.of_row[selected])
    is_tiny = (sizes < _FEW) & (_FEW * sizes <= np.median(sizes))
    tiny = {sets.names[place]: int(sizes[place]) for place in in_view if is_tiny[place]}
    if tiny and sets.weights is None and len(in_view) > 1:
        named = (f"{quoted(name)} ({counted(size, unit)})" for name, size in tiny.items())
        without = Condition(sets.feature, Relation.DIFFERS, next(iter(tiny)))
        message = (
            f"In the mean, a tiny test set weighs as much as any other: {listed(named, 3)}. To "
            f"leave one out, keep only the rows where {quoted(str(without))}."
        )
        yield warning("tiny-sets", message)
