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
from nlpeval.analysis.slices import edges, exact, numbers_of, slice_rows
from nlpeval.core.arrays import Floats, Ints, Mask, defined, ratio
from nlpeval.core.evaluation import Evaluation, System, remembered, remembered_for_all_rows
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.core.stopping import stoppable
from nlpeval.core.view import Condition, Relation
from nlpeval.core.wording import SIGNIFICANCE, counted, figure

MIN_ROWS = 10
FREQUENT_WORDS = 200
_MAX_CONDITIONS = 1000
_LEAD_Z = 0.5  # A slice that is less weak is not listed even among the weakest.
_SECOND_CONDITION_Z = 2.5  # How clearly a pair must be worse than each of its halves.
_SAME = 0.7  # The overlap (Jaccard) from which two slices are one finding.
_INSIDE = 0.9  # The share of a slice's rows from which it is a part of another.
_WEAKEST = 5
_ROUNDING = 1e-9
_BLOCK = 8192  # Rows multiplied at a time, so that memory stays flat.


@dataclass(frozen=True, eq=False, kw_only=True)
class Finding:
    conditions: tuple[Condition, ...]  # The narrower first.
    rows: Ints = field(repr=False)
    score: Score
    against: str | None  # The baseline's name, or `None` for the same system on the other rows.
    other: float  # The score that it is set against.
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


class _Search(NamedTuple):
    influence: Floats  # Of each row on the score, or on its difference from the baseline's.
    paired: bool


class _Sums(NamedTuple):
    """Of the influences in each of some sets of rows."""

    size: Floats
    total: Floats
    squares: Floats


@remembered_for_all_rows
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
        if not (shared > _SAME * (sizes + len(rows) - shared)).any():
            yield Condition.has(word), np.array(rows)


@remembered
def discover(
    evaluation: Evaluation, system: System, metric: str | None, method: Method
) -> Discovery:
    scored = np.flatnonzero(evaluation.counted(metric))
    measures = [measure.take(scored) for measure in evaluation.measures(metric)]
    measure, base = measures[evaluation.systems.index(system)], measures[method.baseline]
    names, masks = conditions(evaluation)
    if len(scored) < len(evaluation):  # The matrix can be large, so it is copied only then.
        masks = masks[:, scored]
    if not names or measure.value() is None:
        return Discovery(findings=[], weakest=[], tried=0)
    leads, tried = _leads(names, masks, measure, base)
    sizes = masks.sum(axis=1)

    def confirmed(leads: Iterable[_Lead]) -> Iterator[Finding]:
        """The leads that repeat no clearer one, and whose real score is the worse."""
        kept = {paired: _Kept(len(scored)) for paired in (False, True)}
        for lead in stoppable(leads):
            places = sorted({lead.first, lead.second}, key=lambda place: (sizes[place], place))
            met = tuple(names[place] for place in places)
            mask = masks[lead.first] & masks[lead.second]
            if kept[lead.paired].covers(met, mask, lead.influence):
                continue
            part = measure.take(np.flatnonzero(mask))
            rival, its_rows = (base, mask) if lead.paired else (measure, ~mask)
            value, other = part.value(), defined(rival.weigh(its_rows[None].astype(float))[0])
            if value is None or other is None or measure.sign * (other - value) <= 0:
                continue  # The influences only approximate a score that is no mean.
            against = evaluation.systems[method.baseline].name if lead.paired else None
            kept[lead.paired].add(met, mask, lead.influence)
            yield Finding(
                conditions=met,
                rows=scored[mask],
                score=score_of(part, method.seed),
                against=against,
                other=other,
                p=min(lead.p, 1),
                sentence=_sentence(met, part, other=other, against=against, unit=evaluation.unit),
            )

    if findings := list(confirmed(lead for lead in leads if lead.p < SIGNIFICANCE)):
        return Discovery(findings=findings, weakest=[], tried=tried)
    return Discovery(findings=[], weakest=list(islice(confirmed(leads), _WEAKEST)), tried=tried)


def _subject(condition: Condition) -> str:
    """What a condition is about. Each word is a subject of its own."""
    return str(condition) if condition.relation is Relation.HAS else condition.feature


def _leads(
    names: list[Condition], masks: Mask, measure: Measure, base: Measure
) -> tuple[list[_Lead], int]:
    """The slices that look weak, the clearest first, and how many were tried."""
    searches = [_Search(measure.stats @ _gradient(measure, measure.totals()), paired=False)]
    if measure is not base:
        slope = _gradient(measure, (measure.totals() + base.totals()) / 2)
        searches.append(_Search((measure.stats - base.stats) @ slope, paired=True))
    subjects = np.array([_subject(condition) for condition in names])
    distinct = np.eye(len(names), dtype=bool) | np.triu(subjects[:, None] != subjects)
    leads, total = [], 0
    for influence, paired in searches:
        z, sums = _z_scores(masks, influence, paired)
        tried = distinct & (sums.size >= MIN_ROWS)
        total += int(tried.sum())
        shares = _shares(names, tried) / len(searches)
        for first, second in stoppable(np.argwhere(tried & (z > _LEAD_Z)).tolist()):
            pair = first, second
            upper_tail = math.erfc(z[pair] / math.sqrt(2)) / 2
            lead = _Lead(
                p=upper_tail / float(shares[pair]),
                minus_z=-float(z[pair]),
                influence=float(sums.total[pair] / sums.size[pair]),
                first=first,
                second=second,
                paired=paired,
            )
            leads.append(lead)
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
    for start in stoppable(range(0, masks.shape[1], _BLOCK)):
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
    spread = part.squares - 2 * mean * part.total + part.size * mean**2
    rest_spread = whole.squares - whole.size * mean**2 - spread
    like_the_rest = part.size * ratio(rest_spread, whole.size - part.size, 0)
    variance = np.maximum(spread, like_the_rest) * (1 - ratio(part.size, whole.size, 0))
    return ratio(part.size * mean - part.total, np.sqrt(np.maximum(variance, 0).round(12)), 0)


class _Kept:
    """The clearer findings so far. Their rows are bits: large sets have thousands to compare."""

    def __init__(self, rows: int) -> None:
        self._bits = np.empty((0, math.ceil(rows / 64)), np.uint64)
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
        same_subjects = np.array([kept == subjects for kept in self._subjects], bool)
        another_cut = same_subjects & (shared > np.minimum(size, self._sizes) / 2)
        ordinary_part = (shared > _INSIDE * size) & (influence >= np.array(self._influences))
        return bool((same_rows | another_cut | ordinary_part).any())


def _sentence(
    met: tuple[Condition, ...], part: Measure, *, other: float, against: str | None, unit: str
) -> str:
    where = " and ".join(map(_clause, met))
    elsewhere = "on the rest" if against is None else f"for {against}"
    return (
        f"Where {where} ({counted(len(part), unit)}), {part.title} is "
        f"{figure(part.value(), part.digits)}, against {figure(other, part.digits)} {elsewhere}."
    )


def _clause(condition: Condition) -> str:
    return f"the text {condition}" if condition.relation is Relation.HAS else str(condition)


def by_feature(findings: list[Finding]) -> dict[str, list[Finding]]:
    """Findings grouped by what they are about, so that one cause does not fill the list.

    A pair of conditions goes with the narrower one: the wider is the background.
    """
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.conditions[0].feature, []).append(finding)
    return groups
