"""The search for every slice where a system is weak, with a test that allows for the search."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from nlpeval.analysis.slices.conditions import (
    MIN_ROWS,
    NESTED,
    SAME_ROWS,
    allowances,
    combinable,
    conditions,
    subject,
)
from nlpeval.analysis.slices.weakness import WeaknessTest
from nlpeval.analysis.uncertainty.differences import Method
from nlpeval.analysis.uncertainty.influence import Influences, influences, pulls, z_scores
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.analysis.uncertainty.units import Units
from nlpeval.core.evaluation import Evaluation, System, cached_analysis
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.core.view import Condition, Relation
from nlpeval.utils.arrays import Floats, Ints, Mask, none_if_nan
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.progress import report_step
from nlpeval.utils.wording import SIGNIFICANCE, counted, figure

_LEAD_Z = 0.5  # A slice that is less weak is not listed even among the weakest.
_WEAKEST = 5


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
    by_run: Floats
    paired: bool


@cached_analysis
def discover(
    evaluation: Evaluation, system: System, metric: str | None, method: Method
) -> Discovery:
    scored = evaluation.scored_rows(metric, system, evaluation.systems[method.baseline])
    measures = [measure.take(scored) for measure in evaluation.measures(metric)]
    measure, base = measures[evaluation.systems.index(system)], measures[method.baseline]
    names, masks = conditions(evaluation)
    if len(scored) < len(evaluation):  # The matrix can be large, so it is copied only then.
        masks = masks[:, scored]
    if not names or measure.value() is None:
        return Discovery(findings=[], weakest=[], tried=0)
    report_step(f"Searching for weak slices of {system.name}")
    leads, tried = _leads(names, masks, measure, base)
    sizes = masks.sum(axis=1)

    def confirmed(leads: Iterable[_Lead]) -> Iterator[Finding]:
        """The leads that repeat no clearer one, and whose real score is the worse."""
        kept = {paired: _Kept(len(scored)) for paired in (False, True)}
        for lead in cancellable(leads):
            places = sorted({lead.first, lead.second}, key=lambda place: (sizes[place], place))
            met = tuple(names[place] for place in places)
            mask = masks[lead.first] & masks[lead.second]
            if kept[lead.paired].covers(met, mask, lead.influence):
                continue
            part = measure.take(np.flatnonzero(mask))
            rival, its_rows = (base, mask) if lead.paired else (measure, ~mask)
            value, other = part.value(), none_if_nan(rival.weigh(its_rows[None].astype(float))[0])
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


def _leads(
    names: list[Condition], masks: Mask, measure: Measure, base: Measure
) -> tuple[list[_Lead], int]:
    """The slices that look weak, the clearest first, and how many were tried."""
    of_runs = _by_run(measure)
    searches = [_Search(pulls(measure, measure.stats, measure.totals()), of_runs, paired=False)]
    if measure is not base:
        midway = (measure.totals() + base.totals()) / 2
        on_the_gap = pulls(measure, measure.stats - base.stats, midway)
        searches.append(_Search(on_the_gap, np.vstack([of_runs, _by_run(base)]), paired=True))
    units, distinct = Units.of(measure), combinable(names)
    leads, total = [], 0
    for influence, by_run, paired in searches:
        z, sums = z_scores(masks, influence, paired)
        tried = distinct & (sums.size >= MIN_ROWS)
        total += int(tried.sum())
        shares = allowances(names, tried) / len(searches)
        centred = Influences(influence - influence.mean(), by_run)
        test = WeaknessTest(centred, np.zeros(len(measure), int), units)
        for first, second in cancellable(np.argwhere(tried & (z > _LEAD_Z)).tolist()):
            pair = first, second
            upper_tail = math.erfc(z[pair] / math.sqrt(2)) / 2
            p = upper_tail / float(shares[pair])
            if p < 1 and (len(by_run) or not units.are_rows):  # Both only weaken the evidence.
                rows = np.flatnonzero(masks[first] & masks[second])
                p = max(p, test.p_value(rows) / float(shares[pair]))
            lead = _Lead(
                p=p,
                minus_z=-float(z[pair]),
                influence=float(sums.total[pair] / sums.size[pair]),
                first=first,
                second=second,
                paired=paired,
            )
            leads.append(lead)
    return sorted(leads), total


def _by_run(measure: Measure) -> Floats:
    """On the scale of the influences here, which are shares of the whole score."""
    if not measure.runs:
        return np.empty((0, len(measure)))
    return influences(measure, np.zeros(len(measure), int)).by_run / len(measure)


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
        self._subjects.append({subject(condition) for condition in met})

    def covers(self, met: tuple[Condition, ...], mask: Mask, influence: float) -> bool:
        """Whether a slice adds nothing to one of the findings."""
        size, subjects = np.count_nonzero(mask), {subject(condition) for condition in met}
        shared = np.bitwise_count(self._bits & self._packed(mask)).sum(axis=1, dtype=np.int32)
        same_rows = shared > SAME_ROWS * (size + np.array(self._sizes) - shared)
        same_subjects = np.array([kept == subjects for kept in self._subjects], bool)
        another_cut = same_subjects & (shared > np.minimum(size, self._sizes) / 2)
        ordinary_part = (shared > NESTED * size) & (influence >= np.array(self._influences))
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
