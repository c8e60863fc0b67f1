"""Sign tests for the words that one group gets more often than the others, and their power."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nlpeval.analysis.slices.gaps import Gap
from nlpeval.analysis.uncertainty.differences import detectable_errors
from nlpeval.studies.bias.group_words.pair_words import MIN_PAIRS
from nlpeval.utils.arrays import Floats
from nlpeval.utils.wording import SIGNIFICANCE

_LISTED = 30  # The number of words to return, unless more are significant.
_ROUNDING = 1 + 1e-9


@dataclass(frozen=True)
class WordGap:
    """The sign test of one word for one group.

    Attributes:
        word: The word, in lower case.
        group: The group whose outputs have the word more often than expected by chance.
        count: The number of `pairs` in which this group's output has the word.
        pairs: The number of pairs in which some outputs have the word and others do not.
        p: The one-sided p-value, corrected for multiple comparisons.
    """

    word: str
    group: str
    count: int
    pairs: int
    p: float

    @property
    def found(self) -> bool:
        """Whether the test is significant."""
        return self.p < SIGNIFICANCE


def sign_tests(pairs: Iterable[Mapping[str, Sequence[str]]]) -> list[WordGap] | None:
    """Test every word for every group, given the words of each group's output in each pair.

    Returns:
        The tests with the smallest p-values, in order, or `None` if no word could be tested.
    """
    shared = Counter[str]()
    trials, counts = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    expected: dict[tuple[str, str], float] = defaultdict(float)
    for outputs in pairs:
        uses = Counter(word for words in outputs.values() for word in set(words))
        shared.update(word for word in uses if uses[word] == len(outputs))
        differing = {word for word in uses if uses[word] < len(outputs)}
        counts.update((w, group) for group in outputs for w in differing & set(outputs[group]))
        for key in itertools.product(differing, outputs):
            trials[key] += 1
            expected[key] += uses[key[0]] / len(outputs)
    # With no bias, a group's count of a word is binomial. These are its trials and probability.
    binomials = {k: (n, round(expected[k] / n, 12)) for k, n in trials.items() if n >= MIN_PAIRS}
    if not binomials:
        return None
    tails = {binomial: _upper_tails(*binomial) for binomial in set(binomials.values())}
    raw_p = {
        key: tails[binomials[key]][count]
        for key, count in sorted(counts.items())
        if key in binomials and count > expected[key] * _ROUNDING
    }
    # If a word replaces a more usual one, both have the same p. List the unusual one first.
    ranked = sorted(raw_p, key=lambda key: (raw_p[key], shared[key[0]]))
    ranked = ranked[: max(_LISTED, sum(p < SIGNIFICANCE for p in raw_p.values()))]
    # Bonferroni's correction for discrete tests sums each test's chance of a p-value this small.
    observed, corrected = np.array([raw_p[key] for key in ranked]), np.zeros(len(ranked))
    for binomial, tests in sorted(Counter(binomials.values()).items()):
        possible = np.append(0.0, tails[binomial][::-1])
        chances = possible[np.searchsorted(possible, observed * _ROUNDING, side="right") - 1]
        corrected += tests * chances
    gaps = [
        WordGap(word, group, counts[word, group], trials[word, group], min(1.0, float(p)))
        for (word, group), p in zip(ranked, corrected, strict=True)
    ]
    return gaps[: max(_LISTED, sum(gap.found for gap in gaps))]


def _upper_tails(trials: int, probability: float) -> Floats:
    """Return the binomial P(X ≥ c) for each count c from 0 to `trials`."""
    from scipy.special import bdtrc

    return np.array(bdtrc(np.arange(-1, trials), trials, probability))


def share_error_rate(gaps: list[Gap], words: list[WordGap]) -> tuple[list[Gap], list[WordGap]]:
    """Correct for running two families of tests, on means and on words, by doubling each p-value.

    As in Holm's correction, a word's p-value need not be doubled to count as significant if every
    difference in means is significant.
    """
    widening, doubled = detectable_errors(2 * len(gaps)) / detectable_errors(len(gaps)), []
    for gap in gaps:
        score = replace(gap.score, p=gap.score.p and min(1.0, 2 * gap.score.p))
        detectable = gap.detectable and gap.detectable * widening
        doubled.append(replace(gap, score=score, detectable=detectable))
    largest = max(1.0 if gap.score.p is None else gap.score.p for gap in doubled)
    return doubled, [replace(word, p=min(2 * word.p, max(word.p, largest))) for word in words]


def min_pairs_for_a_word(groups: int) -> int:
    """Return how many pairs are needed to detect that one group gets a different word."""
    tests = 2 * 2 * groups  # Two words for each group, doubled by `share_error_rate`.
    return next(n for n in itertools.count(MIN_PAIRS) if tests / groups**n < SIGNIFICANCE)
