"""One-to-one links between the words of two texts, for a sentence or for a whole document."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from nlpeval.core.notices import InputError
from nlpeval.utils.arrays import Floats, Ints

MAX_PAIRS = 10_000_000  # Of words that could link. Each takes about 60 bytes.
# By distance from a pair, how much the merit there counts. Neighbours only choose among equals.
_NEIGHBOURS = {-2: 1, -1: 2, 0: 100, 1: 2, 2: 1}
_WHOLE_TEXT = 20  # What lying a whole text apart costs, in the same units.
_MARGIN = max(_NEIGHBOURS)

Merits = Mapping[tuple[str, str], int]


def match(left: Sequence[str], right: Sequence[str], merits: Merits) -> list[tuple[int, int]]:
    """Link greedily: by merit, then by the neighbours' merit and by nearness of place.

    Args:
        left: The words of one text.
        right: Those of the other.
        merits: From 1 to 10, for each left and right word that may link.

    Returns:
        The two places of each link, in the order of `left`.

    >>> match(["the", "mat"], "the cat on the rug".split(), {("the", "the"): 10, ("mat", "rug"): 8})
    [(0, 3), (1, 4)]
    """
    if not merits:
        return []
    counts, columns = _partners(left, right, merits)
    (left_numbers, left_ids), (right_numbers, right_ids) = _numbered(left), _numbered(right)
    width = len(right_numbers) + 1
    table = np.zeros((len(left_numbers) + 1) * width, np.int16)
    for (word, other), merit in merits.items():
        table[left_numbers[word] * width + right_numbers[other]] = merit
    worth = np.zeros(len(columns), np.int16)
    for step, factor in _NEIGHBOURS.items():
        start = _MARGIN + step
        cells = (left_ids[start : start + len(left)] * width).repeat(counts)
        cells += right_ids[start:].take(columns)
        worth += factor * table.take(cells)
    rows = np.arange(len(left)).repeat(counts)
    distances = abs((rows + 0.5) / len(left) - (columns + 0.5) / len(right))
    costs: Floats = _WHOLE_TEXT * distances - worth
    return _cheapest_first(rows, columns, costs, at_once=len(left) + len(right) + 1000)


def _partners(left: Sequence[str], right: Sequence[str], merits: Merits) -> tuple[Ints, Ints]:
    """How many places in `right` each left word may link to, and all those places end to end."""
    places, partners = defaultdict(list), defaultdict[str, list[int]](list)
    for place, word in enumerate(right):
        places[word].append(place)
    for word, other in merits:
        partners[word] += places[other]
    counts = np.array([len(partners[word]) for word in left])
    if counts.sum() > MAX_PAIRS:
        raise InputError("A segment repeats its words too often to be aligned. Split the text.")
    arrays = {word: np.array(sorted(of_word), np.intp) for word, of_word in partners.items()}
    return counts, np.concatenate([arrays[word] for word in left])


def _numbered(words: Sequence[str]) -> tuple[dict[str, int], Ints]:
    """A number from 1 for each distinct word, and the text in numbers with zeros at its ends."""
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words), 1)}
    return numbers, np.array([*[0] * _MARGIN, *(numbers[word] for word in words), *[0] * _MARGIN])


def _cheapest_first(
    rows: Ints, columns: Ints, costs: Floats, at_once: int
) -> list[tuple[int, int]]:
    """Sorts about `at_once` pairs at a time, since their links rule out most of the others."""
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
