"""How often each metric notices each kind of change, and what it charges."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from nlpeval.analysis.intervals import score_of
from nlpeval.core.arrays import Ints
from nlpeval.core.measure import mean_of
from nlpeval.core.score import Score
from nlpeval.metrics.registry import Spec
from nlpeval.studies.stress.contrasts import TIE, ContrastSet
from nlpeval.studies.stress.perturbations import HARMLESS

CONTROL = "base"  # DEMETR's controls stay out of the means.


@dataclass(frozen=True)
class Sensitivity:
    """One metric on one phenomenon."""

    group: str
    examples: int
    accuracy: Score  # How often the changed text scores strictly worse.
    cost: float | None
    above_harmless: float | None  # How often it costs more than a harmless change to the same text.


def sensitivities(contrast_set: ContrastSet, spec: Spec, kept: Ints) -> dict[str, Sensitivity]:
    key = ("sensitivities", spec.key, kept.tobytes())
    return contrast_set.examples.memo(key, lambda: _sensitivities(contrast_set, spec, kept))


def _sensitivities(contrast_set: ContrastSet, spec: Spec, kept: Ints) -> dict[str, Sensitivity]:
    all_verdicts = contrast_set.verdicts(spec)
    contrasts = [contrast_set.contrasts[row] for row in kept]
    verdicts = [all_verdicts[row] for row in kept]
    harmless, members = defaultdict(list), defaultdict(list)
    for contrast, verdict in zip(contrasts, verdicts, strict=True):
        members[contrast.phenomenon].append((contrast, verdict.margin))
        if contrast.group == HARMLESS and verdict.margin is not None:
            harmless[contrast.references, contrast.acceptable].append(verdict.margin)
    results = {}
    for name, rows in members.items():
        group, margins = rows[0][0].group, np.array([margin for _, margin in rows], float)
        known = ~np.isnan(margins)
        noticed = mean_of("Accuracy", margins > TIE, counts=known, reason=verdicts[0].reason or "")
        above = [
            margin > other + TIE
            for contrast, margin in rows
            if group != HARMLESS and margin is not None
            for other in harmless[contrast.references, contrast.acceptable]
        ]
        results[name] = Sensitivity(
            group=group,
            examples=len(rows),
            accuracy=score_of(noticed, seed=0),
            cost=float(margins[known].mean()) if known.any() else None,
            above_harmless=100 * fmean(above) if above else None,
        )
    return results


def group_means(results: Mapping[str, Sensitivity]) -> dict[str, float]:
    """The mean accuracy of each group's phenomena."""
    groups = defaultdict(list)
    for result in results.values():
        if result.group != CONTROL and result.accuracy.value is not None:
            groups[result.group].append(result.accuracy.value)
    return {group: fmean(values) for group, values in groups.items()}


def mean_above_harmless(results: Mapping[str, Sensitivity]) -> float | None:
    values = [each.above_harmless for each in results.values() if each.above_harmless is not None]
    return fmean(values) if values else None
