"""Align the words of two texts one to one. It is fast enough for whole documents."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from nlpeval.core.notices import InputError
from nlpeval.utils.arrays import Floats, Ints

MAX_PAIRS = 10_000_000  # The most word pairs to consider. Each takes about 60 bytes.
# How much a pair's own strength (offset 0) and its neighbours' count. Neighbours only break ties.
_NEIGHBOURS = {-2: 1, -1: 2, 0: 100, 1: 2, 2: 1}
_WHOLE_TEXT = 20  # The cost, in the same units, of linking words at opposite ends of the texts.
_MARGIN = max(_NEIGHBOURS)

Strengths = Mapping[tuple[str, str], int]


def match(left: Sequence[str], right: Sequence[str], strengths: Strengths) -> list[tuple[int, int]]:
    """Link the words of two texts greedily, starting with the strongest possible links.

    Among equally strong links, it prefers those whose neighbouring words can also be linked, and
    those whose words are at similar positions.

    Args:
        left: The words of one text.
        right: The words of the other text.
        strengths: A number from 1 to 10 for each (left word, right word) pair that may be linked.

    Returns:
        The left and right position of each link, sorted by the left position.

    >>> match(["the", "mat"], "the cat on the rug".split(), {("the", "the"): 10, ("mat", "rug"): 8})
    [(0, 3), (1, 4)]
    """
    if not strengths:
        return []
    counts, columns = _linkable(left, right, strengths)
    (left_numbers, left_ids), (right_numbers, right_ids) = _word_ids(left), _word_ids(right)
    width = len(right_numbers) + 1
    table = np.zeros((len(left_numbers) + 1) * width, np.int16)
    for (word, other), strength in strengths.items():
        table[left_numbers[word] * width + right_numbers[other]] = strength
    link_scores = np.zeros(len(columns), np.int16)
    for step, factor in _NEIGHBOURS.items():
        start = _MARGIN + step
        cells = (left_ids[start : start + len(left)] * width).repeat(counts)
        cells += right_ids[start:].take(columns)
        link_scores += factor * table.take(cells)
    rows = np.arange(len(left)).repeat(counts)
    distances = abs((rows + 0.5) / len(left) - (columns + 0.5) / len(right))
    costs: Floats = _WHOLE_TEXT * distances - link_scores
    return _cheapest_first(rows, columns, costs, at_once=len(left) + len(right) + 1000)


def _linkable(left: Sequence[str], right: Sequence[str], strengths: Strengths) -> tuple[Ints, Ints]:
    """Return how many right positions each left word may link to, and all those positions."""
    places, partners = defaultdict(list), defaultdict[str, list[int]](list)
    for place, word in enumerate(right):
        places[word].append(place)
    for word, other in strengths:
        partners[word] += places[other]
    counts = np.array([len(partners[word]) for word in left])
    if counts.sum() > MAX_PAIRS:
        raise InputError(
            "A segment repeats its words too often for them to be aligned with the reference's "
            "words. Split the text into shorter segments."
        )
    arrays = {word: np.array(sorted(of_word), np.intp) for word, of_word in partners.items()}
    return counts, np.concatenate([arrays[word] for word in left])


def _word_ids(words: Sequence[str]) -> tuple[dict[str, int], Ints]:
    """Return a number from 1 for each distinct word, and the text as an array of these numbers.

    The array has zeros added at both ends.
    """
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words), 1)}
    return numbers, np.array([*[0] * _MARGIN, *(numbers[word] for word in words), *[0] * _MARGIN])


def _cheapest_first(
    rows: Ints, columns: Ints, costs: Floats, at_once: int
) -> list[tuple[int, int]]:
    """Link pairs in order of increasing cost, using each row and column at most once.

    Only about `at_once` pairs are sorted at a time. Linking them uses up rows and columns, so most
    of the other pairs never need sorting.
    """
    links: dict[int, int] = {}
    taken: set[int] = set()

    def link(pairs: Ints) -> None:
        for i, j in zip(rows[pairs].tolist(), columns[pairs].tolist(), strict=True):
            if i not in links and j not in taken:
                links[i] = j
                taken.add(j)

    while len(costs) > at_once:
        cheap = np.flatnonzero(costs <= np.partition(costs, at_once)[at_once])
        link(cheap[costs[cheap].argsort(kind="stable")])
        free = np.flatnonzero(~(np.isin(rows, list(links)) | np.isin(columns, list(taken))))
        rows, columns, costs = rows[free], columns[free], costs[free]
    link(costs.argsort(kind="stable"))
    return sorted(links.items())
