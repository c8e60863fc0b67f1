"""How often each metric catches each kind of change, and what it charges.

A change is *noticed* if it makes the score worse. A harmful one is *caught* if it also costs more
than every harmless rewording of the same text.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.measure import mean_of
from nlpeval.core.score import Score
from nlpeval.metrics.registry import Spec
from nlpeval.studies.stress.contrasts import TIE, ContrastSet
from nlpeval.studies.stress.perturbations import HARMLESS, SURFACE
from nlpeval.utils.arrays import Floats, Ints

CONTROL = "base"  # DEMETR's controls stay out of the means.


@dataclass(frozen=True)
class Costs:
    """One metric on each contrast. NaN is for undefined."""

    of_change: Floats  # How much worse the changed text scores.
    excess: Floats  # That, less what the costliest rewording costs, if it costs anything.
    rewording: Mapping[int, int]  # From a harmful contrast's row to that rewording's.


@dataclass(frozen=True)
class Sensitivity:
    """One metric on one phenomenon."""

    group: str
    examples: int
    noticed: Score
    cost: float | None
    compared: int  # The examples whose text also has a harmless rewording.
    caught: Score  # Of those.

    @property
    def is_harmful(self) -> bool:
        return self.group not in (HARMLESS, CONTROL)


def rewordings(contrast_set: ContrastSet) -> dict[int, Sequence[int]]:
    """For each harmful contrast that has any, the rows that reword the same text."""
    by_text = defaultdict(list)
    for row, each in enumerate(contrast_set.contrasts):
        if each.group == HARMLESS and each.phenomenon not in SURFACE:
            by_text[each.references, each.acceptable].append(row)
    return {
        row: rows
        for row, each in enumerate(contrast_set.contrasts)
        if each.group != HARMLESS and (rows := by_text.get((each.references, each.acceptable)))
    }


def costs(contrast_set: ContrastSet, spec: Spec) -> Costs:
    return contrast_set.corpus.cache.get(("costs", spec.key), lambda: _costs(contrast_set, spec))


def _costs(contrast_set: ContrastSet, spec: Spec) -> Costs:
    of_change = np.array([each.margin for each in contrast_set.verdicts(spec)], float)
    costliest = {
        row: max(rows, key=of_change.__getitem__) for row, rows in rewordings(contrast_set).items()
    }
    # A rewording may come nearer to the reference, but a harmful change must still cost something.
    bars = np.full(len(of_change), np.nan)
    bars[list(costliest)] = np.maximum(of_change[list(costliest.values())], 0)
    return Costs(of_change, of_change - bars, costliest)


def sensitivities(contrast_set: ContrastSet, spec: Spec, kept: Ints) -> dict[str, Sensitivity]:
    """By phenomenon, on the kept rows. Their rewordings count whether or not they are kept."""
    key = ("sensitivities", spec.key, kept.tobytes())
    return contrast_set.examples.cache.get(key, lambda: _sensitivities(contrast_set, spec, kept))


def _sensitivities(contrast_set: ContrastSet, spec: Spec, kept: Ints) -> dict[str, Sensitivity]:
    of_spec, reason = costs(contrast_set, spec), contrast_set.measure(spec).display.reason

    def share_positive(values: Floats) -> Score:
        share = mean_of("Share", values > TIE, counts=~np.isnan(values), reason=reason)
        return score_of(share, seed=0)

    members = defaultdict(list)
    for row in kept:
        members[contrast_set.contrasts[row].phenomenon].append(row)
    results = {}
    for name, rows in members.items():
        of_change, excess = of_spec.of_change[rows], of_spec.excess[rows]
        results[name] = Sensitivity(
            group=contrast_set.contrasts[rows[0]].group,
            examples=len(rows),
            noticed=share_positive(of_change),
            cost=None if np.isnan(of_change).all() else float(np.nanmean(of_change)),
            compared=sum(row in of_spec.rewording for row in rows),
            caught=share_positive(excess),
        )
    return results


def group_means(results: Mapping[str, Sensitivity]) -> dict[str, float]:
    """How often a change is noticed, as the mean over each group's phenomena."""
    groups = defaultdict(list)
    for result in results.values():
        if result.group != CONTROL and result.noticed.value is not None:
            groups[result.group].append(result.noticed.value)
    return {group: fmean(values) for group, values in groups.items()}
