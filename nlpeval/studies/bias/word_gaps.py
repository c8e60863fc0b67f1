"""Words that go with a group: a sign test for each word and group."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nlpeval.studies.bias.differences import MIN_PAIRS
from nlpeval.utils.arrays import Floats
from nlpeval.utils.wording import SIGNIFICANCE

WordsByGroup = Mapping[str, Sequence[tuple[str, ...]]]  # Of each pair's output.
_LISTED = 30
_ROUNDING = 1 + 1e-9


@dataclass(frozen=True)
class WordGap:
    """A word that one group gets in pairs where another group does not."""

    word: str
    group: str
    count: int
    pairs: int  # Where some groups have the word and some do not.
    p: float

    @property
    def found(self) -> bool:
        """Whether it is more than chance explains."""
        return self.p < SIGNIFICANCE


@dataclass(frozen=True)
class WordTests:
    gaps: list[WordGap]  # The clearest first.
    tested: int  # Words that differ in enough pairs, whether or not they lean to a group.


def word_tests(outputs: WordsByGroup) -> WordTests:
    differing, holders, counts = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    everywhere = Counter[str]()
    for row in zip(*outputs.values(), strict=True):
        sets = list(map(set, row))
        common = set.intersection(*sets)
        everywhere.update(common)
        differing.update(set.union(*sets) - common)
        for group, group_words in zip(outputs, sets, strict=True):
            holders.update(group_words - common)
            counts.update((word, group) for word in group_words - common)
    # For each word, its pairs, and the share of the groups that have it in them.
    binomials = {
        word: (size, holders[word] / (size * len(outputs)))
        for word, size in differing.items()
        if size >= MIN_PAIRS
    }
    tails = {binomial: _tails(*binomial) for binomial in set(binomials.values())}
    uncorrected = {
        (word, group): tails[binomials[word]][count]
        for (word, group), count in sorted(counts.items())
        if word in binomials and count * len(outputs) > holders[word]
    }
    # Of a word and the usual one that it replaces, the unusual one comes first.
    ranked = sorted(uncorrected, key=lambda key: (uncorrected[key], everywhere[key[0]]))
    ranked = ranked[: max(_LISTED, sum(p < SIGNIFICANCE for p in uncorrected.values()))]
    observed = np.array([uncorrected[key] for key in ranked])
    # Bonferroni's sum for discrete tests: a word too rare to reach a p-value adds nothing to it.
    corrected = np.zeros(len(ranked))
    for binomial, word_count in sorted(Counter(binomials.values()).items()):
        corrected += word_count * len(outputs) * _chance_of_reaching(observed, tails[binomial])
    gaps = [
        WordGap(word, group, counts[word, group], differing[word], min(1.0, float(p)))
        for (word, group), p in zip(ranked, corrected, strict=True)
    ]
    return WordTests(gaps[: max(_LISTED, sum(gap.found for gap in gaps))], len(binomials))


def _tails(trials: int, chance: float) -> Floats:
    """P(X ≥ c) for each count c from 0 to `trials`."""
    from scipy.special import bdtrc

    return np.array(bdtrc(np.arange(-1, trials), trials, chance))


def _chance_of_reaching(p_values: Floats, tails: Floats) -> Floats:
    """For each p-value, the largest that the test can give without exceeding it, or 0."""
    possible = np.append(0.0, tails[::-1])
    return possible[np.searchsorted(possible, p_values * _ROUNDING, side="right") - 1]
