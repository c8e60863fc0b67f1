"""Helpers for the steps that derive one evaluation from another."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.checks import one_check_per_row
from nlpeval.core.evaluation import Evaluation, Features
from nlpeval.core.notices import InputError, Notice, SetOption
from nlpeval.core.options import Text
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.utils.arrays import Ints, Mask
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed, quoted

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


def with_notices(evaluation: E, *notices: Notice) -> E:
    """Return a copy with these notices added."""
    return replace(evaluation, notices=[*evaluation.notices, *notices])


def with_user_columns(
    evaluation: Evaluation, features: Features, columns: Mapping[str, Sequence[object]]
) -> Features:
    """Add the user's columns to the features, renaming any that clash with a text or an output."""
    outputs = (name for system in evaluation.systems for name in system.outputs)
    reserved = {*evaluation.texts, *outputs, *evaluation.output_features(evaluation.system())}
    return with_columns(features, columns, reserved)


def merged_flags(size: int, parts: Iterable[tuple[Ints, Mapping[str, Mask]]]) -> dict[str, Mask]:
    """Merge the results of output checks that ran on subsets of the rows into full-length masks.

    Each part holds a subset's row numbers and its masks by check. `size` is the total row count.
    """
    merged: dict[str, Mask] = defaultdict(lambda: np.zeros(size, bool))
    for rows, flags in parts:
        for code, mask in flags.items():
            merged[code][rows] |= mask
    return one_check_per_row(merged)


def find_feature(
    evaluation: Evaluation, name: str, option: Text, choices: Callable[[Evaluation], Sequence[str]]
) -> tuple[str, Sequence[object]]:
    """Return the name and values of the feature that an option names for grouping the examples.

    Computing the features may load spaCy, so callers should look among the plain columns first. If
    there is no such feature, the error lists the option's `choices`.
    """
    if feature := spelt_like(name, list(evaluation.features)):
        return feature, evaluation.features[feature].values
    problem = f"There is no feature or column {quoted(name)} to group the examples by."
    outputs = (column for system in evaluation.systems for column in system.outputs)
    if spelt_like(name, [*evaluation.feature_names(), *outputs]):
        problem = f"{quoted(name)} depends on the output, so it cannot group the examples."
    advice = f"Choose among {listed(choices(evaluation), 20)}."
    raise InputError(f"{problem} {advice}", SetOption(option.name))


def spelt_like(wanted: str, names: Sequence[str]) -> str | None:
    """Return the name that matches `wanted`, ignoring case and punctuation, or `None`."""
    alike = (name for name in names if plain_name(name) == plain_name(wanted))
    return wanted if wanted in names else next(alike, None)
