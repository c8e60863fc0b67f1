"""The search for slices where a system is weak, with a test that allows for the search.

Each row's influence on the score is found once. A slice's test statistic is the sum of its rows'
influences, so every condition and every pair of conditions is tested by three matrix products.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from statistics import NormalDist

import numpy as np

from nlpeval.analysis.estimates import Method, score_of
from nlpeval.analysis.slices import edges, numbers_of, remembered, slice_rows, word_rows
from nlpeval.metrics.measure import Measure, ratio
from nlpeval.results import Floats, Ints, Mask, Score
from nlpeval.tasks.evaluation import Evaluation, System
from nlpeval.wording import SIGNIFICANCE, counted, figure

MIN_ROWS = 10
FREQUENT_WORDS = 200
WORD = "word"
_MAX_CONDITIONS = 1000
_SECOND_CONDITION_Z = 2.5  # How clearly a pair must be worse than each of its halves.
_SAME = 0.7  # The overlap (Jaccard) from which two slices are one finding.
_WEAKEST = 5


@dataclass(frozen=True)
class Condition:
    feature: str
    relation: str
    value: str

    @property
    def subject(self) -> str:
        return str(self) if self.relation == "has" else self.feature

    def __str__(self) -> str:
        return (
            f"has “{self.value}”"
            if self.relation == "has"
            else f"{self.feature} {self.relation} {self.value}"
        )


@dataclass(frozen=True, eq=False)
class Finding:
    conditions: tuple[Condition, ...]
    rows: Ints = field(repr=False)
    score: Score
    against: str | None  # The baseline's name, or `None` for the same system on the other rows.
    other: float
    p: float  # Corrected for every slice tried.
    strength: float
    sentence: str

    @property
    def slice(self) -> str:
        return " and ".join(map(str, self.conditions))


@dataclass(frozen=True)
class Discovery:
    findings: list[Finding]
    weakest: list[Finding]  # Only when nothing is found: these may be chance.
    tried: int


@remembered
def conditions(evaluation: Evaluation) -> tuple[list[Condition], Mask]:
    """Every condition on the inputs, and a row of the matrix for each: which rows meet it."""
    size, found = len(evaluation), dict[Condition, Mask]()

    def add(condition: Condition, rows: Ints | Mask | list[int]) -> None:
        mask = np.zeros(size, bool)
        mask[rows] = True
        if MIN_ROWS <= mask.sum() <= size - MIN_ROWS and len(found) < _MAX_CONDITIONS:
            found[condition] = mask

    for name, feature in evaluation.features.items():
        if not feature.searchable:
            continue
        slices = list(slice_rows(evaluation, evaluation.systems[0], name).items())
        if (numbers := numbers_of(feature)) is not None and (cuts := edges(numbers)):
            slices = slices[1:-1]  # The two outer ranges come again as thresholds.
            for cut in cuts:
                add(Condition(name, "≤", f"{cut:.10g}"), numbers <= cut)
                add(Condition(name, ">", f"{cut:.10g}"), numbers > cut)
        for value, rows in slices:
            add(Condition(name, "=", value), rows)
    named = np.array(list(found.values())).reshape(-1, size)
    sizes = named.sum(axis=1)
    common = [item for item in word_rows(evaluation).items() if 2 * len(item[1]) <= size]
    for word, places in sorted(common, key=lambda item: -len(item[1]))[:FREQUENT_WORDS]:
        shared = named[:, places].sum(axis=1)
        if not (shared > _SAME * (sizes + len(places) - shared)).any():  # A feature says it better.
            add(Condition(WORD, "has", word), places)
    return list(found), np.array(list(found.values())).reshape(-1, size)


def _gradient(measure: Measure, totals: Floats) -> Floats:
    """How the score, with higher as better, moves with each pooled statistic."""
    step = 1e-6 * np.maximum(abs(totals), 1)
    moved = measure.finish(totals + np.diag(step)) - measure.finish(totals - np.diag(step))
    return measure.sign * np.nan_to_num(moved) / (2 * step)


def _pair_sums(masks: Mask, values: Floats) -> Floats:
    """The sum of each vector of `values` over the rows that meet both conditions of each pair."""
    sums = np.zeros((len(values), len(masks), len(masks)))
    for start in range(0, masks.shape[1], 8192):
        block = masks[:, start : start + 8192].astype(float)
        for total, vector in zip(sums, values[:, start : start + 8192], strict=True):
            total += (block * vector) @ block.T
    return sums


def _z(
    count: Floats, total: Floats, squares: Floats, within: tuple[Floats, Floats, Floats]
) -> Floats:
    """How far below the mean of a larger set its subsets lie, in standard errors.

    The larger of the subset's and the set's variance is used. That keeps the test honest where
    outcomes are skewed, and where some rows, such as long segments, weigh more than others.
    """
    size, mean = within[0], ratio(within[1], within[0], 0)
    own = squares - 2 * mean * total + count * mean**2
    pooled = count * (ratio(within[2], size, 0) - mean**2)
    variance = np.maximum(own, pooled) * (1 - ratio(count, size, 0))
    return ratio(count * mean - total, np.sqrt(np.maximum(variance, 0).round(12)), 0)


def _strengths(
    names: list[Condition], masks: Mask, influence: Floats, paired: bool
) -> tuple[Floats, int]:
    """A z-score for each pair of conditions, singles on the diagonal, and how many were tried."""
    scale = abs(influence).max()
    influence = influence / scale if scale > 1e-9 else 0 * influence
    powers = np.stack([np.ones_like(influence), influence, influence**2])
    count, total, squares = sums = _pair_sums(masks, powers)
    z = _z(count, total, squares, tuple(powers.sum(axis=1)))
    if paired:  # Also worse than the baseline outright: McNemar's test.
        z = np.minimum(z, ratio(-total, np.sqrt(squares), 0))
    singles = np.diagonal(sums, axis1=1, axis2=2)
    beyond_half = _z(count, total, squares, tuple(singles[:, :, None])) > _SECOND_CONDITION_Z
    features = np.array([condition.subject for condition in names])
    single = np.eye(len(names), dtype=bool)
    tried = (single | np.triu(features[:, None] != features)) & (count >= MIN_ROWS)
    return np.where(tried & (single | beyond_half & beyond_half.T), z, 0), int(tried.sum())


@remembered
def discover(
    evaluation: Evaluation, system: System, metric: str | None, method: Method
) -> Discovery:
    measures, (names, masks) = evaluation.measures(metric), conditions(evaluation)
    own, base = measures[evaluation.systems.index(system)], measures[method.baseline]
    if not names or own.value() is None:
        return Discovery([], [], 0)
    influence = own.stats @ _gradient(own, own.totals())
    against: dict[str | None, tuple[Floats, int]] = {
        None: _strengths(names, masks, influence, False)
    }
    if own is not base:
        change = (own.stats - base.stats) @ _gradient(own, (own.totals() + base.totals()) / 2)
        against[evaluation.systems[method.baseline].name] = _strengths(names, masks, change, True)
    tried = sum(count for _, count in against.values())
    ranked = sorted(
        (
            (float(z[a, b]), name, a, b)
            for name, (z, _) in against.items()
            for a, b in np.argwhere(z > 0.5).tolist()
        ),
        key=lambda item: -item[0],
    )
    kept: list[tuple[Finding, Mask]] = []
    for z, name, a, b in ranked:
        p = min(1.0, tried * NormalDist().cdf(-z))
        if p >= SIGNIFICANCE and kept and (kept[0][0].p < SIGNIFICANCE or len(kept) == _WEAKEST):
            break
        mask = masks[a] & masks[b]
        met = tuple(dict.fromkeys((names[a], names[b])))
        if any(f.against == name and _repeats(met, mask, f, rows) for f, rows in kept):
            continue
        value = own.take(mask).value()
        other = (own.take(~mask) if name is None else base.take(mask)).value()
        if value is None or other is None or own.sign * (other - value) <= 0:
            continue  # The influences only approximate a score that is no mean.
        finding = Finding(
            met, np.flatnonzero(mask), score_of(own.take(mask), method.seed), name, other, p, z, ""
        )
        kept.append((replace(finding, sentence=_sentence(finding, own, evaluation.unit)), mask))
    found = [finding for finding, _ in kept]
    return (
        Discovery(found, [], tried)
        if found and found[0].p < SIGNIFICANCE
        else Discovery([], found, tried)
    )


def _repeats(met: tuple[Condition, ...], mask: Mask, stronger: Finding, rows: Mask) -> bool:
    """Nearly the same rows, or the same features cut at other values."""
    shared = (mask & rows).sum()
    same_subjects = {c.subject for c in met} == {c.subject for c in stronger.conditions}
    nested = 2 * shared > min(mask.sum(), len(stronger.rows))
    return bool(shared > _SAME * (mask | rows).sum() or (same_subjects and nested))


def _sentence(finding: Finding, measure: Measure, unit: str) -> str:
    where = " and ".join(
        f"the text {c}" if c.relation == "has" else str(c) for c in finding.conditions
    )
    other = "on the rest" if finding.against is None else f"for {finding.against}"
    return (
        f"Where {where} ({counted(len(finding.rows), unit)}), {measure.title} is "
        f"{figure(finding.score.value, measure.digits)}, against {figure(finding.other, measure.digits)} {other}."
    )


def by_feature(findings: list[Finding]) -> dict[str, list[Finding]]:
    """Findings grouped by what they are about, so that one cause does not fill the list.

    A pair of conditions goes with its rarer feature: the common one is the background.
    """
    uses = Counter(condition.feature for finding in findings for condition in finding.conditions)
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        feature = min((condition.feature for condition in finding.conditions), key=uses.__getitem__)
        groups.setdefault(feature, []).append(finding)
    return groups
