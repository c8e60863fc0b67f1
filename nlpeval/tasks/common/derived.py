"""An evaluation that is made from another."""

from dataclasses import replace
from functools import partial
from typing import TypeVar

from nlpeval.core.evaluation import Evaluation
from nlpeval.utils.cache import Cache

E = TypeVar("E", bound=Evaluation)


def afresh(evaluation: E) -> E:
    """A copy whose measures or columns may be changed, since it remembers no analysis.

    Features and output checks are still found once, for both.
    """
    systems = [
        replace(
            system,
            describe=partial(evaluation.output_features, system),
            check=partial(evaluation.flagged, system),
        )
        for system in evaluation.systems
    ]
    return replace(
        evaluation,
        systems=systems,
        describe=lambda: evaluation.features,
        filters={name: partial(evaluation.feature, name) for name in evaluation.filters},
        cache=Cache(256),
    )
