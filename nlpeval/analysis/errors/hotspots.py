"""The slices in which one type of error is significantly more common than elsewhere."""

from itertools import compress

import numpy as np

from nlpeval.analysis.errors.breakdown import rows_with
from nlpeval.analysis.errors.diagnosis import diagnose
from nlpeval.analysis.errors.parts import Part, scored_mask
from nlpeval.core.errors import ErrorType
from nlpeval.core.evaluation import Evaluation, System, cached_analysis
from nlpeval.core.measure import mean_of
from nlpeval.utils.arrays import Mask


@cached_analysis
def hotspots(
    evaluation: Evaluation, system: System, metric: str, error: ErrorType
) -> list[tuple[Part, float]]:
    """Return the slices in which one type of error is significantly more common than elsewhere.

    Each slice comes with the percentage of its rows that have the error.
    """
    has_error = rows_with(evaluation, system, metric, error)
    rate = mean_of(error.name, has_error, higher_is_better=False)
    rate = evaluation.clustered(rate, np.arange(len(evaluation)))
    stand_in = System(name=f"{system.name}: {error.name}", measures={metric: rate}, outputs={})
    searched = scored_mask(evaluation, metric, system) & _where_possible(evaluation, has_error)
    found = diagnose(evaluation.within(np.flatnonzero(searched)), stand_in, metric)
    return [(cause, rate.take(cause.rows).value() or 0) for cause in found.causes]


def _where_possible(evaluation: Evaluation, has_error: Mask) -> Mask:
    """Return the rows in which the error is possible, judging by their gold label.

    A label counts if at least one row with that label has the error. Without this filter, the
    search would report the obvious, such as that only answerable questions have wrong abstentions.
    """
    is_possible = np.ones(len(evaluation), bool)
    for feature in evaluation.features.values():
        if feature.is_gold:
            labels = set(compress(feature.values, has_error))
            is_possible &= np.array([label in labels for label in feature.values])
    return is_possible
