"""The conditions that the slice search tries: feature values, thresholds and frequent words."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from nlpeval.analysis.slices.partition import edges, exact, numbers_of, slice_rows
from nlpeval.analysis.slices.selection import word_rows
from nlpeval.core.evaluation import Evaluation, cached_for_all_rows
from nlpeval.core.view import Condition, Relation
from nlpeval.utils.arrays import Ints, Mask

MIN_ROWS = 10  # A smaller slice is not tested.
SAME_ROWS = 0.7  # Two slices with a larger Jaccard index count as the same slice.
_FREQUENT_WORDS = 200
_MAX_CONDITIONS = 1000


@cached_for_all_rows
def conditions(evaluation: Evaluation) -> dict[Condition, Mask]:
    """Return every condition on the inputs, each with a mask of the rows that meet it."""
    size = len(evaluation)
    masks = _as_masks(_feature_conditions(evaluation), size, _MAX_CONDITIONS)
    of_features = np.array(list(masks.values()), bool).reshape(-1, size)
    words = _word_conditions(evaluation, of_features)
    return masks | _as_masks(words, size, _MAX_CONDITIONS - len(masks))


def _as_masks(
    offered: Iterable[tuple[Condition, Ints]], size: int, limit: int
) -> dict[Condition, Mask]:
    """Return masks for the conditions that have enough rows both inside and outside them."""
    usable = ((name, rows) for name, rows in offered if MIN_ROWS <= len(rows) <= size - MIN_ROWS)
    return {name: np.bincount(rows, minlength=size) > 0 for name, rows in islice(usable, limit)}


def _feature_conditions(evaluation: Evaluation) -> Iterator[tuple[Condition, Ints]]:
    for name, feature in evaluation.features.items():
        if not feature.searchable:
            continue
        slices = list(slice_rows(evaluation, name).items())
        if (numbers := numbers_of(feature)) is not None and (cuts := edges(numbers)):
            slices = slices[1:-1]  # The first and the last range are covered by the thresholds.
            for cut in cuts:
                bound = exact(cut)
                yield Condition(name, Relation.AT_MOST, bound), np.flatnonzero(numbers <= cut)
                yield Condition(name, Relation.ABOVE, bound), np.flatnonzero(numbers > cut)
        for value, rows in slices:
            yield Condition(name, Relation.EQUALS, value), rows


def _word_conditions(evaluation: Evaluation, of_features: Mask) -> Iterator[tuple[Condition, Ints]]:
    """Yield the frequent words, except those that select nearly the same rows as a feature."""
    sizes = of_features.sum(axis=1)
    index = word_rows(evaluation)
    words = [word for word, rows in index.items() if len(rows) <= len(evaluation) / 2]
    for word in sorted(words, key=lambda word: -len(index[word]))[:_FREQUENT_WORDS]:
        rows = index[word]
        shared = of_features[:, rows].sum(axis=1)
        if not (shared > SAME_ROWS * (sizes + len(rows) - shared)).any():
            yield Condition.has(word), np.array(rows)
