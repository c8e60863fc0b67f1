"""Greedy links against the same rule written out pair by pair."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

from nlpeval import InputError
from nlpeval.metrics.common.matching import match
from tests.messages import naming


def plainly(left, right, merits):
    def merit(i, j):
        inside = 0 <= i < len(left) and 0 <= j < len(right)
        return merits.get((left[i], right[j]), 0) if inside else 0

    def rank(pair):
        i, j = pair
        context = sum(Fraction(merit(i + s, j + s), 10 * abs(s)) for s in (-2, -1, 1, 2))
        distance = abs(Fraction(2 * i + 1, 2 * len(left)) - Fraction(2 * j + 1, 2 * len(right)))
        return -merit(i, j), distance - context

    pairs = [pair for pair in product(range(len(left)), range(len(right))) if merit(*pair)]
    links = {}
    for i, j in sorted(pairs, key=rank):
        if i not in links and j not in links.values():
            links[i] = j
    return sorted(links.items())


# Powers of two, so that floating point breaks no tie. The long ones take several rounds.
@pytest.mark.parametrize("lengths", [(1, 4), (8, 8), (16, 4), (128, 128), (64, 256)])
def test_links_are_those_of_one_plain_sort(lengths):
    random = Random(sum(lengths))
    left, right = (random.choices("abcdef", k=length) for length in lengths)
    pairs = sorted(product(set(left), set(right)))
    merits = {pair: random.choice([3, 6, 10]) for pair in random.sample(pairs, len(pairs) // 3 + 1)}
    assert match(left, right, merits) == plainly(left, right, merits)


def test_too_many_possible_links_are_refused_before_they_fill_the_memory():
    with pytest.raises(InputError, match=naming("segment", "split")):
        match(["la"] * 4000, ["la"] * 4001, {("la", "la"): 10})
