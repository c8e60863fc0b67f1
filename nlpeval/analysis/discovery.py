"""The search for slices where a system is weak, with a test that allows for the search.

Each row's influence on the score is found once. A slice's test statistic is the sum of its rows'
influences, so every condition and every pair of conditions is tested by three matrix products.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from nlpeval.analysis.estimates import Method, score_of
from nlpeval.analysis.selection import word_rows
from nlpeval.analysis.slices import edges, numbers_of, slice_rows
from nlpeval.core.arrays import Floats, Ints, Mask, defined, ratio
from nlpeval.core.evaluation import Evaluation, System, remembered
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.core.view import Condition, Relation
from nlpeval.core.wording import SIGNIFICANCE, counted, figure

MIN_ROWS = 10
FREQUENT_WORDS = 200
_MAX_CONDITIONS = 1000
_SECOND_CONDITION_Z = 2.5  # How clearly a pair must be worse than each of its halves.
_SAME = 0.7  # The overlap (Jaccard) from which two slices are one finding.
_INSIDE = 0.9  # The share of a slice's rows from which it is a part of another.
_WEAKEST = 5
_ROUNDING = 1e-9
_BLOCK = 8192  # Rows multiplied at a time, so that memory stays flat.


@dataclass(frozen=True, eq=False)
class Finding:
    conditions: tuple[Condition, ...]  # The narrower first.
    rows: Ints = field(repr=False)
    score: Score
    against: str | None  # The baseline's name, or `None` for the same system on the other rows.
    other: float
    p: float  # Corrected for every slice tried.
    sentence: str

    @property
    def slice(self) -> str:
        return " and ".join(map(str, self.conditions))


@dataclass(frozen=True)
class Discovery:
    findings: list[Finding]
    weakest: list[Finding]  # Only when nothing is found: these may be chance.
    tried: int


class _Lead(NamedTuple):
    """A slice that looks weak, before it is scored. Leads sort with the clearest first."""

    p: float  # Corrected, and not yet capped at 1.
    minus_z: float
    influence: float  # The mean over its rows.
    first: int  # Its conditions; a single one is given twice.
    second: int
    paired: bool  # Against the baseline, or else against the other rows.


class _Sums(NamedTuple):
    """Of the influences in each of some sets of rows."""

    size: Floats
    total: Floats
    squares: Floats


@remembered
def conditions(evaluation: Evaluation) -> tuple[list[Condition], Mask]:
    """Every condition on the inputs, and a row of the matrix for each: which rows meet it."""
    size = len(evaluation)
    found = _usable(_feature_conditions(evaluation), size, _MAX_CONDITIONS)
    named = np.array(list(found.values()), bool).reshape(-1, size)
    found |= _usable(_word_conditions(evaluation, named), size, _MAX_CONDITIONS - len(found))
    return list(found), np.array(list(found.values()), bool).reshape(-1, size)


def _usable(
    offered: Iterable[tuple[Condition, Ints]], size: int, limit: int
) -> dict[Condition, Mask]:
    """Those that leave enough rows on both sides, as masks."""
    usable = (item for item in offered if MIN_ROWS <= len(item[1]) <= size - MIN_ROWS)
    return {name: np.bincount(rows, minlength=size) > 0 for name, rows in islice(usable, limit)}


def _feature_conditions(evaluation: Evaluation) -> Iterator[tuple[Condition, Ints]]:
    for name, feature in evaluation.features.items():
        if not feature.searchable:
            continue
        slices = list(slice_rows(evaluation, name).items())
        if (numbers := numbers_of(feature)) is not None and (cuts := edges(numbers)):
            slices = slices[1:-1]  # The two outer ranges come again as thresholds.
            for cut in cuts:
                yield (
                    Condition(name, Relation.AT_MOST, f"{cut:.10g}"),
                    np.flatnonzero(numbers <= cut),
                )
                yield Condition(name, Relation.ABOVE, f"{cut:.10g}"), np.flatnonzero(numbers > cut)
        for value, rows in slices:
            yield Condition(name, Relation.EQUALS, value), rows


def _word_conditions(evaluation: Evaluation, named: Mask) -> Iterator[tuple[Condition, Ints]]:
    """Frequent words, unless a feature in `named` picks out nearly the same rows."""
    sizes = named.sum(axis=1)
    most = len(evaluation) / 2
    telling = [item for item in word_rows(evaluation).items() if len(item[1]) <= most]
    for word, rows in sorted(telling, key=lambda item: -len(item[1]))[:FREQUENT_WORDS]:
        shared = named[:, rows].sum(axis=1)
        if not (shared > _SAME * (sizes + len(rows) - shared)).any():
            yield Condition.has(word), np.array(rows)


@remembered
def discover(
    evaluation: Evaluation, system: System, metric: str | None, method: Method
) -> Discovery:
    measures = evaluation.measures(metric)
    own, base = measures[evaluation.systems.index(system)], measures[method.baseline]
    names, masks = conditions(evaluation)
    if not names or own.value() is None:
        return Discovery([], [], 0)
    leads, tried = _leads(names, masks, own, base)
    sizes = masks.sum(axis=1)

    def confirmed(leads: Iterable[_Lead]) -> Iterator[Finding]:
        """The leads that repeat no clearer one, and whose real score is the worse."""
        kept = {paired: _Kept(len(evaluation)) for paired in (False, True)}
        for lead in leads:
            places = sorted({lead.first, lead.second}, key=lambda place: (sizes[place], place))
            met = tuple(names[place] for place in places)
            mask = masks[lead.first] & masks[lead.second]
            if kept[lead.paired].covers(met, mask, lead.influence):
                continue
            part = own.take(np.flatnonzero(mask))
            rival, its_rows = (base, mask) if lead.paired else (own, ~mask)
            value, other = part.value(), defined(rival.weigh(its_rows[None].astype(float))[0])
            if value is None or other is None or own.sign * (other - value) <= 0:
                continue  # The influences only approximate a score that is no mean.
            against = evaluation.systems[method.baseline].name if lead.paired else None
            rows, score = np.flatnonzero(mask), score_of(part, method.seed)
            sentence = _sentence(met, part, other, against, evaluation.unit)
            kept[lead.paired].add(met, mask, lead.influence)
            yield Finding(met, rows, score, against, other, min(lead.p, 1), sentence)

    if findings := list(confirmed(lead for lead in leads if lead.p < SIGNIFICANCE)):
        return Discovery(findings, [], tried)
    return Discovery([], list(islice(confirmed(leads), _WEAKEST)), tried)


def _subject(condition: Condition) -> str:
    """What a condition is about. Each word is a subject of its own."""
    return str(condition) if condition.relation is Relation.HAS else condition.feature


def _leads(
    names: list[Condition], masks: Mask, own: Measure, base: Measure
) -> tuple[list[_Lead], int]:
    """The slices that look weak, the clearest first, and how many were tried."""
    influences = {False: own.stats @ _gradient(own, own.totals())}
    if own is not base:
        midway = (own.totals() + base.totals()) / 2
        influences[True] = (own.stats - base.stats) @ _gradient(own, midway)
    subjects = np.array([_subject(condition) for condition in names])
    distinct = np.eye(len(names), dtype=bool) | np.triu(subjects[:, None] != subjects)
    leads, total = [], 0
    for paired, influence in influences.items():
        z, sums = _z_scores(masks, influence, paired)
        tried = distinct & (sums.size >= MIN_ROWS)
        total += int(tried.sum())
        shares = _shares(names, tried) / len(influences)
        for a, b in np.argwhere(tried & (z > 0.5)).tolist():
            p = math.erfc(z[a, b] / math.sqrt(2)) / 2 / float(shares[a, b])
            mean = float(sums.total[a, b] / sums.size[a, b])
            leads.append(_Lead(p, -float(z[a, b]), mean, a, b, paired))
    return sorted(leads), total


def _shares(names: list[Condition], tried: Mask) -> Floats:
    """Each slice's share of the allowance for false findings: a weighted Bonferroni correction.

    Single conditions get half, or the far more numerous pairs would drown them. Features get
    equal parts, so that one with many cuts does not win by having had more tries.
    """
    counts = Counter(condition.feature for condition in names)
    weights = np.array([1 / counts[condition.feature] for condition in names])
    pairs = np.triu(np.outer(weights, weights) * tried, 1)
    shares: Floats = np.diag(weights / weights.sum()) + ratio(pairs, pairs.sum(), 0)
    return shares / 2


def _gradient(measure: Measure, totals: Floats) -> Floats:
    """How the score, with higher as better, moves with each pooled statistic."""
    step = 1e-6 * np.maximum(abs(totals), 1)
    moved = measure.finish(totals + np.diag(step)) - measure.finish(totals - np.diag(step))
    return measure.sign * np.nan_to_num(moved) / (2 * step)


def _z_scores(masks: Mask, influence: Floats, paired: bool) -> tuple[Floats, _Sums]:
    """The weakness and the sums of each pair of conditions; single ones are on the diagonal."""
    scale = abs(influence).max()
    influence = influence / scale if scale > _ROUNDING else np.zeros_like(influence)
    powers = np.stack([np.ones_like(influence), influence, influence**2])
    pairs = _Sums(*_pair_sums(masks, powers))
    z = _shortfall(pairs, _Sums(*powers.sum(axis=1)))
    if paired:  # It must also be worse than the baseline outright: McNemar's test.
        z = np.minimum(z, ratio(-pairs.total, np.sqrt(pairs.squares), 0))
    halves = _Sums(*(sums.diagonal()[:, None] for sums in pairs))
    below_half = _shortfall(pairs, halves) > _SECOND_CONDITION_Z
    both_matter = np.eye(len(masks), dtype=bool) | (below_half & below_half.T)
    return np.where(both_matter, z, 0), pairs


def _pair_sums(masks: Mask, values: Floats) -> Floats:
    """The sum of each vector of `values` over the rows that meet both conditions of each pair."""
    sums = np.zeros((len(values), len(masks), len(masks)))
    for start in range(0, masks.shape[1], _BLOCK):
        block = masks[:, start : start + _BLOCK].astype(float)
        for total, vector in zip(sums, values[:, start : start + _BLOCK], strict=True):
            total += (block * vector) @ block.T
    return sums


def _shortfall(part: _Sums, whole: _Sums) -> Floats:
    """How far below the mean of the whole each part lies, in standard errors.

    The larger of the part's and the rest's variance is used. That keeps the test honest where
    outcomes are skewed, and where some rows, such as long segments, weigh more than others.
    """
    mean = ratio(whole.total, whole.size, 0)
    own = part.squares - 2 * mean * part.total + part.size * mean**2
    rest = whole.squares - whole.size * mean**2 - own
    like_the_rest = part.size * ratio(rest, whole.size - part.size, 0)
    variance = np.maximum(own, like_the_rest) * (1 - ratio(part.size, whole.size, 0))
    return ratio(part.size * mean - part.total, np.sqrt(np.maximum(variance, 0).round(12)), 0)


class _Kept:
    """The clearer findings so far. Their rows are bits: large sets have thousands to compare."""

    def __init__(self, rows: int) -> None:
        self._bits = np.empty((0, -(-rows // 64)), np.uint64)
        self._sizes: list[int] = []
        self._influences: list[float] = []
        self._subjects: list[set[str]] = []

    def _packed(self, mask: Mask) -> Ints:
        return np.packbits(np.pad(mask, (0, -len(mask) % 64))).view(np.uint64)

    def add(self, met: tuple[Condition, ...], mask: Mask, influence: float) -> None:
        self._bits = np.vstack([self._bits, self._packed(mask)])
        self._sizes.append(int(np.count_nonzero(mask)))
        self._influences.append(influence)
        self._subjects.append({_subject(condition) for condition in met})

    def covers(self, met: tuple[Condition, ...], mask: Mask, influence: float) -> bool:
        """Whether a slice adds nothing to one of the findings."""
        size, subjects = np.count_nonzero(mask), {_subject(condition) for condition in met}
        shared = np.bitwise_count(self._bits & self._packed(mask)).sum(axis=1, dtype=np.int32)
        same_rows = shared > _SAME * (size + np.array(self._sizes) - shared)
        same_subjects = np.array([own == subjects for own in self._subjects], bool)
        another_cut = same_subjects & (shared > np.minimum(size, self._sizes) / 2)
        ordinary_part = (shared > _INSIDE * size) & (influence >= np.array(self._influences))
        return bool((same_rows | another_cut | ordinary_part).any())


def _sentence(
    met: tuple[Condition, ...], part: Measure, other: float, against: str | None, unit: str
) -> str:
    where = " and ".join(f"the text {c}" if c.relation is Relation.HAS else str(c) for c in met)
    elsewhere = "on the rest" if against is None else f"for {against}"
    return (
        f"Where {where} ({counted(len(part), unit)}), {part.title} is "
        f"{figure(part.value(), part.digits)}, against {figure(other, part.digits)} {elsewhere}."
    )


def by_feature(findings: list[Finding]) -> dict[str, list[Finding]]:
    """Findings grouped by what they are about, so that one cause does not fill the list.

    A pair of conditions goes with the narrower one: the wider is the background.
    """
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.conditions[0].feature, []).append(finding)
    return groups
