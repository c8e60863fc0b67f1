"""The conditions that a search tries, and each one's share of the allowance for false findings."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from nlpeval.analysis.slices.scoring import edges, exact, numbers_of, slice_rows
from nlpeval.analysis.slices.selection import word_rows
from nlpeval.core.evaluation import Evaluation, cached_for_all_rows
from nlpeval.core.view import Condition, Relation
from nlpeval.utils.arrays import Floats, Ints, Mask, ratio

MIN_ROWS = 10
FREQUENT_WORDS = 200
SAME_ROWS = 0.7  # The overlap (Jaccard) from which two slices are one.
NESTED = 0.9  # The share of a slice's rows from which it lies inside another.
_MAX_CONDITIONS = 1000


@cached_for_all_rows
def conditions(evaluation: Evaluation) -> tuple[list[Condition], Mask]:
    """Every condition on the inputs, and a row of the matrix for each: which rows meet it."""
    size = len(evaluation)
    masks = _usable(_feature_conditions(evaluation), size, _MAX_CONDITIONS)
    named = np.array(list(masks.values()), bool).reshape(-1, size)
    masks |= _usable(_word_conditions(evaluation, named), size, _MAX_CONDITIONS - len(masks))
    return list(masks), np.array(list(masks.values()), bool).reshape(-1, size)


def _usable(
    offered: Iterable[tuple[Condition, Ints]], size: int, limit: int
) -> dict[Condition, Mask]:
    """Those that leave enough rows on both sides, as masks."""
    usable = ((name, rows) for name, rows in offered if MIN_ROWS <= len(rows) <= size - MIN_ROWS)
    return {name: np.bincount(rows, minlength=size) > 0 for name, rows in islice(usable, limit)}


def _feature_conditions(evaluation: Evaluation) -> Iterator[tuple[Condition, Ints]]:
    for name, feature in evaluation.features.items():
        if not feature.searchable:
            continue
        slices = list(slice_rows(evaluation, name).items())
        if (numbers := numbers_of(feature)) is not None and (cuts := edges(numbers)):
            slices = slices[1:-1]  # The two outer ranges come again as thresholds.
            for cut in cuts:
                bound = exact(cut)
                yield Condition(name, Relation.AT_MOST, bound), np.flatnonzero(numbers <= cut)
                yield Condition(name, Relation.ABOVE, bound), np.flatnonzero(numbers > cut)
        for value, rows in slices:
            yield Condition(name, Relation.EQUALS, value), rows


def _word_conditions(evaluation: Evaluation, named: Mask) -> Iterator[tuple[Condition, Ints]]:
    """Frequent words, unless a feature in `named` picks out nearly the same rows."""
    sizes = named.sum(axis=1)
    index = word_rows(evaluation)
    telling = [word for word, rows in index.items() if len(rows) <= len(evaluation) / 2]
    for word in sorted(telling, key=lambda word: -len(index[word]))[:FREQUENT_WORDS]:
        rows = index[word]
        shared = named[:, rows].sum(axis=1)
        if not (shared > SAME_ROWS * (sizes + len(rows) - shared)).any():
            yield Condition.has(word), np.array(rows)


def subject(condition: Condition) -> str:
    """What a condition is about. Each word is a subject of its own."""
    return str(condition) if condition.relation is Relation.HAS else condition.feature


def combinable(names: list[Condition]) -> Mask:
    """Each condition with itself, and each two on different subjects, once."""
    subjects = np.array(list(map(subject, names)))
    differ: Mask = np.triu(subjects[:, None] != subjects)
    return np.eye(len(names), dtype=bool) | differ


def allowances(names: list[Condition], tried: Mask) -> Floats:
    """Each slice's share of the allowance for false findings: a weighted Bonferroni correction.

    Single conditions get half, or the far more numerous pairs would drown them. Features get
    equal parts, so that one with many cuts does not win by having had more tries.
    """
    counts = Counter(condition.feature for condition in names)
    weights = np.array([1 / counts[condition.feature] for condition in names])
    pairs = np.triu(np.outer(weights, weights) * tried, 1)
    shares: Floats = np.diag(weights / weights.sum()) + ratio(pairs, pairs.sum(), 0)
    return shares / 2
