"""Copying an evaluation so that its measures or columns can be changed."""

from dataclasses import replace
from functools import partial
from typing import TypeVar

from nlpeval.core.evaluation import Evaluation
from nlpeval.utils.cache import Cache

E = TypeVar("E", bound=Evaluation)


def uncached(evaluation: E) -> E:
    """Return a copy with an empty cache of analyses.

    The copy shares the original's features and output checks, so they are computed only once.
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
