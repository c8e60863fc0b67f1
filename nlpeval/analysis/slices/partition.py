"""Dividing the rows into the slices of a feature: its categories, or ranges of its numbers."""

import math
from collections import defaultdict
from itertools import pairwise

import numpy as np

from nlpeval.core.evaluation import (
    Examples,
    Feature,
    cached_for_all_rows,
)
from nlpeval.core.view import Condition
from nlpeval.utils.arrays import Floats, Ints

MAX_SLICES = 50
_FEW_NUMBERS = 6
_QUANTILES = (0.2, 0.4, 0.6, 0.8, 0.95)  # The last one gives the largest values their own range.


def numbers_of(feature: Feature) -> Floats | None:
    """Return a numeric feature's values, with NaN where missing, or `None` for other features."""
    first = next((value for value in feature.values if value is not None), "")
    return np.array(feature.values, float) if isinstance(first, int | float) else None


def edges(numbers: Floats) -> list[float]:
    """Return round cut points that split the numbers into ranges of about equal size.

    The list is empty if there are only a few distinct values.
    """
    known = numbers[~np.isnan(numbers)]
    if len(np.unique(known)) <= _FEW_NUMBERS:
        return []
    cuts = np.quantile(known, _QUANTILES, method="inverted_cdf")
    spread = (cuts[-1] - cuts[0]) or np.ptp(known)
    step = 10.0 ** math.floor(math.log10(spread / 10))
    if (known % 1 == 0).all():
        step = max(step, 1)
    rounded = {float(f"{round(cut / step) * step:.12g}") for cut in cuts}
    return sorted(cut for cut in rounded if known.min() <= cut < known.max()) or [known.min()]


def _plain(number: float) -> str:
    return f"{number:.10g}"


def exact(number: float) -> str:
    """Format a number so that it parses back to the same value, and so selects the same rows.

    >>> exact(40.0), exact(0.1 + 0.2), exact(1700000000010.0)
    ('40', '0.30000000000000004', '1700000000010')
    """
    plain = _plain(number)
    return plain if float(plain) == number else repr(float(number)).removesuffix(".0")


def slices_of(feature: Feature) -> dict[str, Ints]:
    """Return the rows of each of a feature's slices, in the order in which they are shown.

    A row with several tags is in several slices. The rarest values share one last slice.
    """
    if (numbers := numbers_of(feature)) is not None:
        return _ranges(numbers)
    members = defaultdict(list)
    for row, value in enumerate(feature.values):
        tags = dict.fromkeys(value) if isinstance(value, tuple) else [value]
        for tag in tags:
            if tag:
                members[str(tag)].append(row)
    known = {name: place for place, name in enumerate(feature.order)}
    names = sorted(members, key=lambda name: (known.get(name, len(known)), -len(members[name])))
    slices = {name: np.array(members[name]) for name in names[:MAX_SLICES]}
    if rare := [row for name in names[MAX_SLICES:] for row in members[name]]:
        slices[f"({len(names) - MAX_SLICES:,} rarer values)"] = np.unique(rare)
    return slices


def _ranges(numbers: Floats) -> dict[str, Ints]:
    known = numbers[~np.isnan(numbers)]
    if not (cuts := edges(numbers)):
        values = np.unique(known)
        spell = _plain if len(set(map(_plain, values))) == len(values) else exact
        return {spell(value): np.flatnonzero(numbers == value) for value in values}
    least_integer = known.min() if (known % 1 == 0).all() else None
    ranges: dict[str, Ints] = {}
    for low, high in pairwise([-math.inf, *cuts, math.inf]):
        if len(rows := np.flatnonzero((numbers > low) & (numbers <= high))):
            ranges[_range_name(low, high, least_integer)] = rows
    return ranges


def _range_name(low: float, high: float, least_integer: float | None) -> str:
    """Return a label for the range above `low` and up to `high`, such as “6-10” or “over 10”."""
    if high == math.inf:
        return f"over {exact(low)}"
    if least_integer is None:
        return f"up to {exact(high)}" if low == -math.inf else f"{exact(low)} to {exact(high)}"
    start = max(low + 1, least_integer)
    if start == high:
        return exact(high)
    between = "-" if start >= 0 else " to "
    return f"{exact(start)}{between}{exact(high)}"


def slice_rows(examples: Examples, feature: str, system: str | None = None) -> dict[str, Ints]:
    """Return the rows of each of a feature's slices. For a feature of the output, name a system.

    If the selected rows are all in one test set, numbers are cut into the ranges that this set
    would have on its own.
    """
    only_set = None
    if examples.sets and examples.kept is not None:
        present = np.unique(examples.sets.of_row[examples.kept])
        only_set = int(present[0]) if len(present) == 1 else None
    return _slices_in_set(examples, feature, system, only_set)


def is_pool_of_rare_values(examples: Examples, condition: Condition) -> bool:
    """Return whether a condition selects the slice that pools a feature's rarest values."""
    return condition.value in list(slice_rows(examples, condition.feature))[MAX_SLICES:]


@cached_for_all_rows
def _slices_in_set(
    examples: Examples, name: str, system: str | None, only_set: int | None
) -> dict[str, Ints]:
    feature = examples.feature(name, system)
    if examples.sets and only_set is not None and (numbers := numbers_of(feature)) is not None:
        return _ranges(np.where(examples.sets.of_row == only_set, numbers, np.nan))
    return slices_of(feature)
