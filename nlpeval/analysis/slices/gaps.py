"""Gaps between the scores of groups of rows, and the size of gap that could have been missed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from nlpeval.analysis.slices.scoring import scored_slices
from nlpeval.analysis.uncertainty.differences import Method, corrected, detectable, paired, unpaired
from nlpeval.analysis.uncertainty.resampling import FEWEST_ROWS, bootstrap
from nlpeval.core.evaluation import Evaluation, System, cached_analysis
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import SIGNIFICANCE, counted, figure, format_interval, p_value

_ALL_PAIRS_UP_TO = 8
_FEWEST_PAIRS = 6  # With five, p is 1/16 even if all pairs agree.
_PAIR_COLUMNS = ("pair", "pair_id")  # The user's column that pairs rows across groups.


@dataclass(frozen=True)
class Gap:
    """The second group's score minus the first group's.

    Attributes:
        first: The name of the first group.
        second: The name of the second group.
        measure: The metric's name.
        digits: The number of decimals to show.
        score: The difference, with its confidence interval and p-value.
        examples: The size of the smaller group.
        paired: Whether the groups' rows were matched one to one.
        detectable: The smallest true gap that the test would detect with 80% power.
    """

    first: str
    second: str
    measure: str
    digits: int
    score: Score
    examples: int
    paired: bool
    detectable: float | None = None

    @property
    def found(self) -> bool:
        """Whether the gap is significant."""
        return self.score.p is not None and self.score.p < SIGNIFICANCE

    def to_dict(self) -> dict[str, object]:
        """Return the gap for the JSON output."""
        names = {"first": self.first, "second": self.second, "measure": self.measure}
        rest = {"examples": self.examples, "paired": self.paired, "detectable": self.detectable}
        return names | self.score.to_dict() | rest


def group_pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """Return all pairs of groups. With many groups, pair each only with the first."""
    if len(names) > _ALL_PAIRS_UP_TO:
        return [(names[0], name) for name in names[1:]]
    return list(combinations(names, 2))


def paired_gap(names: tuple[str, str], first: Measure, second: Measure, seed: int) -> Gap:
    """Test the gap between two groups whose rows match one to one."""
    before, after = bootstrap([first, second], seed)
    score = paired(first, second, after - before, Method(seed=seed, test="randomisation"))
    return Gap(*names, first.title, first.digits, score, examples=len(first), paired=True)


def correct_gaps(gaps: Sequence[Gap]) -> list[Gap]:
    """Return the gaps sorted by p-value, with the p-values corrected for multiple testing.

    Each gap also gets `detectable`, the smallest true gap that its test could detect.
    """
    judged = [
        replace(gap, score=score, detectable=detectable(score, len(gaps)))
        for gap, score in zip(gaps, corrected([gap.score for gap in gaps]), strict=True)
    ]
    return sorted(judged, key=lambda gap: (gap.score.p or 1, -abs(gap.score.value or 0)))


def gap_summary(gaps: Sequence[Gap]) -> str:
    """Describe the clearest gap, or say how large a gap could have been missed."""
    if not (gaps := [gap for gap in gaps if gap.score.value is not None]):
        return "There are no two groups whose scores can be compared."
    top = gaps[0]
    if not top.found:
        return f"No gap found in {top.measure}{_could_be_missed(gaps)}"
    score, significant = top.score, sum(gap.found for gap in gaps)
    evidence = [p_value(score.p or 0, score.p_is_bound)]
    if interval := format_interval(score.low, score.high, top.digits):
        evidence.insert(0, f"95% confidence interval {interval}")
    tally = f" Pairs of groups that differ significantly: {significant} of {len(gaps)}."
    more = tally if len(gaps) > 1 else ""
    size = score.value or 0
    return (
        f"{top.measure} is {figure(abs(size), top.digits)} {'higher' if size > 0 else 'lower'} for "
        f"“{top.second}” than for “{top.first}” ({'; '.join(evidence)}).{more}"
    )


def _could_be_missed(gaps: Sequence[Gap]) -> str:
    top = gaps[0]
    most = max(gap.examples for gap in gaps)
    if all(gap.score.p is None for gap in gaps):
        return ", but the groups have too few documents for a test."
    if most < (_FEWEST_PAIRS if top.paired else FEWEST_ROWS):
        return f", but {counted(most, 'example')} could not reveal a gap of any size."
    if reaches := [gap.detectable for gap in gaps if gap.detectable]:
        return (
            f". A gap under {figure(max(reaches), top.digits)} is too small for this data to "
            "detect."
        )
    share = 1 - SIGNIFICANCE ** (1 / top.examples)
    return (
        f": the scores never vary. A gap that affects up to {share:.0%} of cases could still have "
        "been missed."
    )


@cached_analysis
def group_gaps(
    evaluation: Evaluation, system: System, feature: str, metric: str | None, seed: int
) -> list[Gap]:
    """Test the gaps between a feature's groups. A `pair` column makes the tests paired."""
    groups = scored_slices(evaluation, feature, metric, system.name)
    measure = system.measures[evaluation.metric(metric)]
    pairs = _pair_ids(evaluation)

    def gap(names: tuple[str, str]) -> Gap:
        first, second = groups[names[0]], groups[names[1]]
        if pairs and (partners := _partners(first, second, pairs)) is not None:
            return paired_gap(names, measure.take(first), measure.take(partners), seed)
        score = unpaired(measure.take(first), measure.take(second), seed)
        size = min(len(first), len(second))
        return Gap(*names, measure.title, measure.digits, score, examples=size, paired=False)

    return correct_gaps([gap(names) for names in group_pairs(list(groups))])


def _pair_ids(evaluation: Evaluation) -> Sequence[object]:
    for name, feature in evaluation.features.items():
        if plain_name(name) in _PAIR_COLUMNS:
            return feature.values
    return ()


def _partners(first: Ints, second: Ints, pairs: Sequence[object]) -> Ints | None:
    """Return the row of `second` that has the same pair id as each row of `first`.

    Return `None` if the two groups do not match one to one.
    """
    by_pair = {pairs[row]: row for row in second}
    wanted = [pairs[row] for row in first]
    if not len(first) == len(second) == len(by_pair) or set(wanted) != by_pair.keys():
        return None
    return np.array([by_pair[pair] for pair in wanted])
