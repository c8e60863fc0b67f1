"""The slices in which one type of error is significantly more common than elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from nlpeval.analysis.errors.breakdown import rows_with
from nlpeval.analysis.errors.diagnosis import diagnose
from nlpeval.analysis.errors.parts import scored_mask
from nlpeval.core.errors import ErrorType
from nlpeval.core.evaluation import Evaluation, System, cached_analysis
from nlpeval.core.measure import mean_of
from nlpeval.core.view import Selection
from nlpeval.utils.arrays import Mask


@dataclass(frozen=True)
class Hotspot:
    """A slice in which a type of error is common.

    Attributes:
        name: The slice in words.
        selection: The conditions that select it.
        rate: The percentage of its rows that have the error.
        elsewhere: That percentage among comparable rows outside it.
        p: The p-value, corrected for the search.
    """

    name: str
    selection: Selection
    rate: float
    elsewhere: float
    p: float


@cached_analysis
def hotspots(
    evaluation: Evaluation, system: System, metric: str, error: ErrorType
) -> Sequence[Hotspot]:
    """Run the search for causes on the rate of one type of error, in place of the score."""
    has_error = rows_with(evaluation, system, metric, error)
    rate = mean_of(error.name, has_error, higher_is_better=False)
    rate = evaluation.clustered(rate, np.arange(len(evaluation)))
    stand_in = System(name=f"{system.name}: {error.name}", measures={metric: rate}, outputs={})
    searched = scored_mask(evaluation, metric, system) & _where_possible(evaluation, has_error)
    found = diagnose(evaluation.within(np.flatnonzero(searched)), stand_in, metric)
    return [
        Hotspot(
            cause.name,
            cause.selection,
            rate.take(cause.rows).value() or 0,
            cause.comparable or 0,
            cause.p or 0,
        )
        for cause in found.causes
    ]


def _where_possible(evaluation: Evaluation, has_error: Mask) -> Mask:
    """Return the rows whose gold label occurs with the error.

    Otherwise the search would report that only answerable questions have wrong abstentions.
    """
    is_possible = np.ones(len(evaluation), bool)
    for feature in evaluation.features.values():
        if feature.is_gold:
            labels = set(compress(feature.values, has_error))
            is_possible &= np.array([label in labels for label in feature.values])
    return is_possible
