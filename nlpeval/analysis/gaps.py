"""Gaps between groups, and the size of gap that the data could have missed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import NormalDist

import numpy as np

from nlpeval.analysis.estimates import Method, corrected, paired, unpaired
from nlpeval.analysis.resampling import Z, bootstrap
from nlpeval.analysis.slices import remembered, slice_rows
from nlpeval.metrics.measure import Measure
from nlpeval.readers.columns import plain_name
from nlpeval.results import Ints, Score
from nlpeval.tasks.evaluation import Evaluation, System
from nlpeval.wording import SIGNIFICANCE, counted, figure, p_value, span

_ALL_PAIRS_UP_TO = 8
_POWER = 0.8


@dataclass(frozen=True)
class Gap:
    """`second` less `first`. Its p-value is corrected for all the gaps tested with it."""

    first: str
    second: str
    measure: str
    digits: int
    score: Score
    examples: int
    paired: bool
    detectable: float | None = None  # The smallest gap found four times in five.

    @property
    def found(self) -> bool:
        return self.score.p is not None and self.score.p < SIGNIFICANCE

    def to_dict(self) -> dict[str, object]:
        names = {"first": self.first, "second": self.second, "measure": self.measure}
        rest = {"examples": self.examples, "paired": self.paired, "detectable": self.detectable}
        return names | self.score.to_dict() | rest


def group_pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """Every two groups; of many groups, each against the first."""
    if len(names) > _ALL_PAIRS_UP_TO:
        return [(names[0], name) for name in names[1:]]
    return list(combinations(names, 2))


def paired_gap(names: tuple[str, str], first: Measure, second: Measure, seed: int) -> Gap:
    before, after = bootstrap([first, second], seed)
    score = paired(first, second, after - before, Method(seed, "randomisation"))
    return Gap(*names, first.title, first.digits, score, len(first), paired=True)


def judged_together(gaps: Sequence[Gap]) -> list[Gap]:
    """Correct the p-values, say what each test could detect, and put the clearest gap first."""
    normal = NormalDist()
    reach = normal.inv_cdf(1 - SIGNIFICANCE / 2 / max(len(gaps), 1)) + normal.inv_cdf(_POWER)
    judged = []
    for gap, score in zip(gaps, corrected([gap.score for gap in gaps]), strict=True):
        width = 0.0 if score.low is None or score.high is None else score.high - score.low
        judged.append(replace(gap, score=score, detectable=reach * width / (2 * Z) or None))
    return sorted(judged, key=lambda gap: (gap.score.p or 1, -abs(gap.score.value or 0)))


def gap_summary(gaps: Sequence[Gap]) -> str:
    if not (gaps := [gap for gap in gaps if gap.score.value is not None]):
        return "There are no two groups whose scores can be compared."
    top, found = gaps[0], sum(gap.found for gap in gaps)
    if found and top.score.value is not None and top.score.p is not None:
        more = f" {found} of {len(gaps)} gaps are more than chance." if len(gaps) > 1 else ""
        return (
            f"{top.measure} differs: {top.second} less {top.first} is {top.score.value:+.{top.digits}f} (95% interval "
            f"{span(top.score.low, top.score.high, top.digits)}; {p_value(top.score.p)}).{more}"
        )
    if reaches := [gap.detectable for gap in gaps if gap.detectable]:
        return f"No gap found in {top.measure}. A gap under {figure(max(reaches), top.digits)} could have been missed."
    if top.examples < 3:
        return f"No gap found in {top.measure}, but {counted(top.examples, 'example')} could miss a gap of any size."
    return (
        f"No gap found in {top.measure}: it does not vary. A gap in up to "
        f"{1 - SIGNIFICANCE ** (1 / top.examples):.0%} of cases could have been missed."
    )


@remembered
def group_gaps(
    evaluation: Evaluation, system: System, feature: str, metric: str | None, seed: int
) -> list[Gap]:
    """Paired, where a `pair` column matches the groups' rows one to one; else unpaired."""
    groups = slice_rows(evaluation, system, feature)
    measure = evaluation.measures(metric)[evaluation.systems.index(system)]
    pairs = next(
        (f.values for n, f in evaluation.features.items() if plain_name(n) in ("pair", "pair_id")),
        None,
    )
    gaps = []
    for names in group_pairs(list(groups)):
        rows = [groups[name] for name in names]
        if pairs is not None and (
            matched := _matched(*({pairs[r]: r for r in own} for own in rows), rows)
        ):
            gaps.append(paired_gap(names, measure.take(matched[0]), measure.take(matched[1]), seed))
        else:
            score = unpaired(measure.take(rows[0]), measure.take(rows[1]), seed)
            gaps.append(
                Gap(*names, measure.title, measure.digits, score, min(map(len, rows)), paired=False)
            )
    return judged_together(gaps)


def _matched(
    first: Mapping[object, int], second: Mapping[object, int], rows: Sequence[Ints]
) -> list[Ints]:
    if first.keys() != second.keys() or any(len(own) != len(first) for own in rows):
        return []
    return [np.array([side[pair] for pair in first]) for side in (first, second)]
