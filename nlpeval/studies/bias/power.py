"""One 5% chance of a false alarm, shared by gaps and words, and what the tests can then detect."""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt

from nlpeval.analysis.slices.gaps import Gap, group_pairs
from nlpeval.analysis.uncertainty.differences import detectable_errors
from nlpeval.studies.bias.differences import MIN_PAIRS
from nlpeval.studies.bias.word_gaps import WordGap
from nlpeval.utils.wording import SIGNIFICANCE


def corrected_for_each_other(
    gaps: Sequence[Gap], words: Sequence[WordGap]
) -> tuple[list[Gap], list[WordGap]]:
    """Each family gets half. Once every gap is found, the words get the gaps' half too."""
    widening = detectable_errors(2 * len(gaps)) / detectable_errors(len(gaps))
    gaps = [
        replace(
            gap,
            score=replace(gap.score, p=gap.score.p and min(1.0, 2 * gap.score.p)),
            detectable=gap.detectable and gap.detectable * widening,
        )
        for gap in gaps
    ]
    weakest = max(1.0 if gap.score.p is None else gap.score.p for gap in gaps)
    return gaps, [replace(word, p=min(2 * word.p, max(word.p, weakest))) for word in words]


def detectable_deviations(pairs: int, groups: Sequence[str]) -> float:
    """The gap in scores found four times in five, in standard deviations of the differences."""
    return detectable_errors(len(group_pairs(groups))) / sqrt(pairs)


def fewest_pairs_for_a_word(groups: int) -> int:
    """In how many pairs one group must get a word in place of another, if all else is equal."""
    tests = 2 * 2 * groups  # Two words for each group, and as much again for the gaps.
    pairs = MIN_PAIRS
    while tests / groups**pairs >= SIGNIFICANCE:
        pairs += 1
    return pairs
