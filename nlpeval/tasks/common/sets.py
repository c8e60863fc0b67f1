"""Splitting the rows into test sets by a column, and averaging the sets' scores."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from nlpeval.analysis.averages import mean_of_sets, score_sets
from nlpeval.analysis.slices.partition import exact, numbers_of
from nlpeval.core.evaluation import Evaluation, Feature, Features, Sets, System
from nlpeval.core.measure import Measure
from nlpeval.core.notices import InputError, Notice, SetOption, warning
from nlpeval.core.options import Text
from nlpeval.inputs.tables.cells import key
from nlpeval.tasks.common.derived import E, find_feature, spelt_like, uncached, with_notices
from nlpeval.utils.wording import counted, joined, listed, plural, quoted

POOLED = "none"
BY = Text(
    name="by",
    label="Test sets",
    help=(
        "Split the examples into test sets by this column or feature, score each set, and report "
        f"the mean. “{POOLED}” scores all examples together."
    ),
    unset="the data's own, if any",
)
MOST_SETS = 300
_UNNAMED = "(no value)"
_TO_POOL = SetOption(BY.name, POOLED)
_TINY = 10  # A tiny set has fewer rows than this, and the median set this many times as many.
Measures = Mapping[str, Measure]  # By metric, or by test set.
_Undefined = dict[str, dict[str, list[str]]]  # By metric and set: the systems without a score.


def default_sets(column: str, columns: Mapping[str, Sequence[object]]) -> Sets | None:
    """Return a test set for each value of a column.

    Return `None` if the column does not exist, or has only one value or too many.
    """
    if column not in columns:
        return None
    sets = sets_of(column, columns[column])
    return sets if 1 < len(sets.names) <= MOST_SETS else None


def find_sets(evaluation: Evaluation, asked: str | None) -> Sets | None:
    """Return the sets that the user asked for, or else the evaluation's default sets."""
    name, default = (asked or "").strip(), evaluation.sets
    if name.lower() == POOLED:
        return None
    if not name or (default and spelt_like(name, [default.feature])):
        return default
    if column := spelt_like(name, list(evaluation.extras)):
        sets = sets_of(column, evaluation.extras[column])
    else:
        sets = sets_of(*find_feature(evaluation, name, BY, set_choices))
    if len(sets.names) > MOST_SETS or 1 < len(sets.names) == len(evaluation):
        raise InputError(
            f"{quoted(sets.feature)} has {len(sets.names):,} values in "
            f"{counted(len(evaluation), evaluation.unit)}, too many for each to be a test set. "
            "Choose a column with fewer values, or score all rows together.",
            _TO_POOL,
        )
    return sets


def names_sets(asked: str | None) -> bool:
    """Return whether the value of `--by` names a column, and is not empty or "none"."""
    return (asked or "").strip().lower() not in ("", POOLED)


def set_choices(evaluation: Evaluation) -> list[str]:
    """Return the columns and features that can define test sets. This computes the features."""
    features = {name: each.values for name, each in evaluation.features.items()}
    most = min(MOST_SETS, len(evaluation) - 1)
    columns = {**evaluation.extras, **features, **evaluation.extras}  # The user's come first.
    fitting = (name for name in columns if 1 < len(sets_of(name, columns[name]).names) <= most)
    return [*fitting, POOLED]


def sets_of(feature: str, cells: Sequence[object]) -> Sets:
    """Return one test set for each distinct value in a column."""
    places: dict[str, int] = {}
    of_row = [places.setdefault(_set_name(cell) or _UNNAMED, len(places)) for cell in cells]
    return Sets(feature=feature, names=list(places), of_row=np.array(of_row))


def _set_name(cell: object) -> str:
    if isinstance(cell, list | tuple):
        return "; ".join(map(_set_name, cell))
    if isinstance(cell, float):
        return "" if np.isnan(cell) else exact(cell)
    return "" if cell is None else key(str(cell))


def scored(evaluation: E) -> E:
    """Give each system its measures: on all rows, or on each test set and as their mean."""
    evaluation = uncached(evaluation)
    if (sets := evaluation.sets) is None:
        rows = np.arange(len(evaluation))
        systems = [
            replace(system, measures=system.score(rows), score=None) if system.score else system
            for system in evaluation.systems
        ]
        return replace(evaluation, systems=systems)
    by_system = {system.name: score_sets(system.measures_on, sets) for system in evaluation.systems}
    tiny, undefined = _tiny_sets(sets), _undefined_sets(by_system, sets)

    def with_means(system: System) -> System:
        means = {
            metric: mean_of_sets(parts, sets, left_out=[*tiny, *undefined.get(metric, ())])
            for metric, parts in by_system[system.name].items()
        }
        return replace(system, measures=means, score=None)

    evaluation = replace(evaluation, systems=list(map(with_means, evaluation.systems)))
    evaluation = with_notices(evaluation, *_mean_notices(evaluation.unit, sets, tiny))
    evaluation = with_notices(evaluation, *_gap_notices(evaluation, sets, tiny, undefined))
    return _with_set_feature(evaluation, sets)


def _tiny_sets(sets: Sets) -> dict[str, int]:
    """Return the size of each test set that is too small to include in the mean over sets.

    An example is the "canary" domain of WMT24.
    """
    if sets.weights is not None:
        return {}
    sizes = np.bincount(sets.of_row)
    is_tiny = (sizes < _TINY) & (_TINY * sizes <= np.median(sizes))
    return dict(compress(zip(sets.names, sizes.tolist(), strict=True), is_tiny))


def _undefined_sets(by_system: Mapping[str, Mapping[str, Measures]], sets: Sets) -> _Undefined:
    """Find the sets that a mean leaves out because some system has no score on them."""
    undefined: _Undefined = {}
    if sets.weights is not None:
        return undefined
    for system, by_metric in by_system.items():
        for metric, parts in by_metric.items():
            for name, part in parts.items():
                # A set that one system has no rows for does not change another system's mean.
                is_missing = part.has_missing_rows and not part.counted().any()
                if part.value() is None and not is_missing:
                    undefined.setdefault(metric, {}).setdefault(name, []).append(system)
    return undefined


def _with_set_feature(evaluation: E, sets: Sets) -> E:
    """Add a feature that holds each row's test set, so that users can select a set by its name."""

    def describe() -> Features:
        given = evaluation.features.get(sets.feature)
        if given and numbers_of(given) is not None and _UNNAMED not in sets.names:
            named = given  # So that ranges still select rows.
        else:
            values = [sets.names[place] for place in sets.of_row]
            named = replace(given or Feature(()), values=values, order=sets.names)
        return {**evaluation.features, sets.feature: replace(named, searchable=False)}

    return replace(uncached(evaluation), describe=describe)


def _mean_notices(unit: str, sets: Sets, tiny: Mapping[str, int]) -> Iterator[Notice]:
    if sets.have_own_metrics:  # The task describes its own average.
        return
    message = (
        f"The examples are split into {len(sets.names)} test sets by {quoted(sets.feature)}, and "
        f"each score is the mean over the sets. {sets.weighting}"
    )
    if (unnamed := sets.rows().get(_UNNAMED)) is not None:
        message += f" The {counted(len(unnamed), unit)} with no value form one set."
    message += f" You can also score all {plural(unit)} together."
    yield Notice("sets", message, remedy=_TO_POOL)
    if tiny:
        sizes = listed((f"{quoted(name)} ({counted(tiny[name], unit)})" for name in tiny), 3)
        yield Notice("tiny-sets", f"The mean leaves out test sets that are too small: {sizes}.")


def _gap_notices(
    evaluation: Evaluation, sets: Sets, tiny: Collection[str], undefined: _Undefined
) -> Iterator[Notice]:
    """Say which metrics are averaged over only some of the sets."""
    partial: dict[str, list[str]] = {}  # The titles of metrics, by the sets that have them.
    for metric in () if sets.have_own_metrics else evaluation.metrics:
        title = evaluation.measures(metric)[0].title
        having = sets.names_of(np.flatnonzero(evaluation.counted(metric)))
        averaged = [name for name in having if name not in tiny]
        lacking = undefined.get(metric, {})
        if gaps := {name: lacking[name] for name in averaged if name in lacking}:
            others = len(averaged) - len(gaps)
            yield _undefined_notice(title, gaps, others, len(evaluation.systems))
        elif 0 < len(having) < len(sets.names):
            partial.setdefault(listed(having, 3), []).append(title)
    if partial:
        told = (f"{joined(titles)} on {names}" for names, titles in partial.items())
        message = (
            f"Some metrics are averaged only over the test sets that have them: {'; '.join(told)}."
        )
        yield Notice("incomplete-sets", message)


def _undefined_notice(
    title: str, gaps: Mapping[str, Sequence[str]], others: int, systems: int
) -> Notice:
    named = (
        name if len(without) == systems else f"{name} (for {listed(without, 3)})"
        for name, without in gaps.items()
    )
    outcome = f"Every system's mean is over the other {counted(others, 'set')}"
    if not others:
        outcome = "No test set has a score for every system, so the means cannot be compared"
    message = f"{title} is undefined on some test sets: {listed(named)}. {outcome}."
    return warning("incomplete-sets", message)
