"""How the examples are spread over the slices of a feature, such as the kinds of error."""

import numpy as np

from nlpeval.analysis.estimates import score_of
from nlpeval.analysis.slices import SliceScore, remembered, slice_rows
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.measure import mean_of


@remembered
def shares(evaluation: Evaluation, feature: str) -> list[SliceScore]:
    everything = np.arange(len(evaluation))
    order = evaluation.features_of(evaluation.systems[0])[feature].order
    found = [
        SliceScore(
            system.name,
            feature,
            name,
            rows,
            score_of(mean_of("Share", np.isin(everything, rows)), 0),
        )
        for system in evaluation.systems
        for name, rows in slice_rows(evaluation, system, feature).items()
    ]
    return sorted(found, key=lambda own: order.index(own.slice))
