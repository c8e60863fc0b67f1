"""Counterfactual scores: what a system would score if some of its rows were fixed or replaced.

Changes are applied one after another, so no point is counted twice and the gains add up.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from nlpeval.analysis.uncertainty.resampling import FEWEST_ROWS
from nlpeval.core.evaluation import System
from nlpeval.core.measure import Measure
from nlpeval.utils.arrays import Floats, Ints, Mask
from nlpeval.utils.row_statistics import stacked


class Fix(NamedTuple):
    """A change that makes some rows do as well as comparable ones.

    Attributes:
        rows: The rows to fix.
        groups: The number of each row's group of comparable rows, or −1 if the row is neither fixed
            nor used for comparison.
    """

    rows: Mask
    groups: Ints


def fix_gains(system: System, metric: str, scored: Mask, fixes: Sequence[Fix]) -> Floats:
    """Apply the fixes in order, and return how much each one improves the score.

    A fix makes some rows score as well as the other rows in their group. Rows that this fix or an
    earlier one changes are not used for that comparison, and a group with too few other rows is
    left unchanged. A gain is NaN if the score is undefined.
    """
    measure, by_row = system.measures[metric], system.by_row(metric)
    if measure.if_right and by_row.ceiling:
        model: Counterfactual = _CorrectedErrors(
            measure, scored, 1 - by_row.each() / by_row.ceiling
        )
    else:
        model = Counterfactual(measure, scored)
    scores, untouched = [model.score()], scored.copy()
    for rows, groups in fixes:
        untouched &= ~rows
        for group in np.unique(groups[rows & (groups >= 0)]):
            inside = groups == group
            if np.count_nonzero(untouched & inside) >= FEWEST_ROWS:
                model.fix(rows & inside, untouched & inside)
        scores.append(model.score())
    return measure.sign * np.diff(scores)


class Counterfactual:
    """The score that a system would get if some low-scoring rows did as well as similar rows.

    The low-scoring rows are dropped, and their weight is given to the similar rows.
    """

    def __init__(self, measure: Measure, scored: Mask) -> None:
        self._measure, self._weights = measure, scored.astype(float)

    def score(self) -> float:
        """Return the score after the fixes so far, or NaN if it is undefined."""
        return float(self._measure.weigh(self._weights[None])[0])

    def fix(self, weak: Mask, comparable: Mask) -> None:
        """Change the score as if the `weak` rows had done as well as the `comparable` rows."""
        self._weights[comparable] *= 1 + self._weights[weak].sum() / self._weights[comparable].sum()
        self._weights[weak] = 0


class _CorrectedErrors(Counterfactual):
    """The classification score that a system would get if some of its errors were corrected.

    In the low-scoring rows, errors are corrected until they are no more frequent than in similar
    rows. Each row's weight is the fraction of the row that stays uncorrected. No row is dropped, so
    the classes keep their sizes.
    """

    def __init__(self, measure: Measure, scored: Mask, errors: Floats) -> None:
        super().__init__(measure, scored)
        self._scored, self._errors = scored, errors

    def score(self) -> float:
        scores = []
        for run in self._measure.all_runs:
            assert run.if_right
            corrected = run.if_right((self._scored - self._weights) @ run.stats)
            scores.append(run.finish(self._weights @ run.stats + corrected))
        return float(np.mean(scores))

    def fix(self, weak: Mask, comparable: Mask) -> None:
        errors = self._errors * self._weights
        if errors[weak].mean() > errors[comparable].mean():
            self._weights[weak] *= errors[comparable].mean() / errors[weak].mean()


def swapped_score(base: Measure, other: Measure, scored: Mask, swapped: Mask) -> float:
    """Return the score with `other`'s outputs on the swapped rows, and `base`'s on the rest."""
    weights = np.hstack([scored & ~swapped, swapped])[None].astype(float)
    mixes = (
        replace(first, stats=stacked(first.stats, second.stats))
        for first, second in product(base.all_runs, other.all_runs)
    )
    return float(np.mean([mix.weigh(weights)[0] for mix in mixes]))
