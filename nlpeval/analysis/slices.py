"""Slices: subsets of rows, each scored as the corpus that it is."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from itertools import pairwise
from typing import Concatenate, ParamSpec, TypeVar

import numpy as np

from nlpeval.analysis.estimates import Estimate, Method, estimate, score_of
from nlpeval.core.evaluation import Evaluation, Feature, System
from nlpeval.core.results import Floats, InputError, Ints, Score
from nlpeval.core.wording import listed, quoted
from nlpeval.text.tokens import words

P = ParamSpec("P")
T = TypeVar("T")
MAX_SLICES = 50
_FEW_NUMBERS = 6
_QUANTILES = (0.2, 0.4, 0.6, 0.8, 0.95)  # The last sets the tail apart.


def remembered(
    compute: Callable[Concatenate[Evaluation, P], T],
) -> Callable[Concatenate[Evaluation, P], T]:
    """Keep the result with its evaluation, so that a page's rerun costs nothing."""

    @wraps(compute)
    def recall(evaluation: Evaluation, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (compute, args, tuple(kwargs.items()))
        return evaluation.memo(key, lambda: compute(evaluation, *args, **kwargs))

    return recall


@dataclass(frozen=True, eq=False)
class SliceScore:
    system: str
    feature: str
    slice: str
    rows: Ints = field(repr=False)
    score: Score
    difference: Score | None = None


def numbers_of(feature: Feature) -> Floats | None:
    first = next((value for value in feature.values if value is not None), "")
    return np.array(feature.values, float) if isinstance(first, int | float) else None


def edges(numbers: Floats) -> list[float]:
    """Round upper bounds that split the numbers about evenly; none if they are few."""
    known = numbers[~np.isnan(numbers)]
    if len(np.unique(known)) <= _FEW_NUMBERS:
        return []
    cuts = np.quantile(known, _QUANTILES, method="inverted_cdf")
    step = 10.0 ** math.floor(math.log10((cuts[-1] - cuts[0] or np.ptp(known)) / 10))
    step = max(step, 1) if (known % 1 == 0).all() else step
    rounded = {float(f"{round(cut / step) * step:.12g}") for cut in cuts}
    return sorted(cut for cut in rounded if known.min() <= cut < known.max()) or [known.min()]


def _plain(number: float) -> str:
    return f"{number:.10g}"


def slices_of(feature: Feature) -> dict[str, Ints]:
    """The rows of each slice, in reading order. Rows with several tags are in several slices."""
    if (numbers := numbers_of(feature)) is not None:
        return _ranges(numbers)
    members = defaultdict(list)
    for row, value in enumerate(feature.values):
        for tag in dict.fromkeys(value) if isinstance(value, tuple) else [value]:
            if tag:
                members[tag].append(row)
    known = {name: place for place, name in enumerate(feature.order)}
    names = sorted(members, key=lambda name: (known.get(name, len(known)), -len(members[name])))
    found = {name: np.array(members[name]) for name in names[:MAX_SLICES]}
    if rare := [row for name in names[MAX_SLICES:] for row in members[name]]:
        found[f"({len(names) - MAX_SLICES:,} rarer values)"] = np.unique(rare)
    return found


def _ranges(numbers: Floats) -> dict[str, Ints]:
    known = numbers[~np.isnan(numbers)]
    if not (cuts := edges(numbers)):
        return {_plain(value): np.flatnonzero(numbers == value) for value in np.unique(known)}
    whole = bool((known % 1 == 0).all())
    found: dict[str, Ints] = {}
    for low, high in pairwise([-math.inf, *cuts, math.inf]):
        if len(rows := np.flatnonzero((numbers > low) & (numbers <= high))):
            found[_range_name(low, high, known.min() if whole else None)] = rows
    return found


def _range_name(low: float, high: float, least_integer: float | None) -> str:
    """The numbers above `low` and up to `high`. A range of integers starts at its first one."""
    if high == math.inf:
        return f"over {_plain(low)}"
    if least_integer is None:
        return f"up to {_plain(high)}" if low == -math.inf else f"{_plain(low)} to {_plain(high)}"
    start = max(low + 1, least_integer)
    if start == high:
        return _plain(high)
    return f"{_plain(start)}{'-' if start >= 0 else ' to '}{_plain(high)}"


@remembered
def feature_names(evaluation: Evaluation) -> list[str]:
    own = (name for system in evaluation.systems for name in evaluation.features_of(system))
    return list(dict.fromkeys(own))


@remembered
def slice_rows(evaluation: Evaluation, system: System, feature: str) -> dict[str, Ints]:
    if feature not in (names := feature_names(evaluation)):
        raise InputError(
            f"There is no feature {quoted(feature)}. Choose among {listed(names, 20)}."
        )
    found = evaluation.features_of(system).get(feature)
    return slices_of(found) if found else {}


def score_rows(
    evaluation: Evaluation, rows: Ints, metric: str | None, method: Method
) -> list[Estimate]:
    return estimate([measure.take(rows) for measure in evaluation.measures(metric)], method)


@remembered
def overall(evaluation: Evaluation, method: Method) -> dict[str, dict[str, Estimate]]:
    """Every score, by system and then by metric."""
    shared = {key: estimate(evaluation.measures(key), method) for key in evaluation.metrics}
    return {
        system.name: {
            key: shared[key][number] if key in shared else estimate([measure], method)[0]
            for key, measure in system.measures.items()
        }
        for number, system in enumerate(evaluation.systems)
    }


@remembered
def score_slices(
    evaluation: Evaluation, feature: str, metric: str | None, method: Method
) -> list[SliceScore]:
    """A feature of the output gives each system its own rows, which cannot be paired."""
    systems, scores = evaluation.systems, []
    if feature in evaluation.features:
        for name, rows in slice_rows(evaluation, systems[0], feature).items():
            estimates = score_rows(evaluation, rows, metric, method)
            scores += [
                SliceScore(system.name, feature, name, rows, own.score, own.difference)
                for system, own in zip(systems, estimates, strict=True)
            ]
        return scores
    return [
        SliceScore(system.name, feature, name, rows, score_of(measure.take(rows), method.seed))
        for system, measure in zip(systems, evaluation.measures(metric), strict=True)
        for name, rows in slice_rows(evaluation, system, feature).items()
    ]


@remembered
def crossed(
    evaluation: Evaluation, system: System, down: str, across: str
) -> dict[tuple[str, str], Ints]:
    columns = slice_rows(evaluation, system, across)
    return {
        (row_name, column_name): np.intersect1d(rows, others, assume_unique=True)
        for row_name, rows in slice_rows(evaluation, system, down).items()
        for column_name, others in columns.items()
    }


@remembered
def word_rows(evaluation: Evaluation) -> dict[str, list[int]]:
    """The rows whose input has each word."""
    rows = defaultdict(list)
    for row, text in enumerate(evaluation.inputs):
        for word in dict.fromkeys(words(text)):
            rows[word].append(row)
    return dict(rows)


def select(
    evaluation: Evaluation, system: System, filters: Mapping[str, Sequence[str]], text: str = ""
) -> Ints:
    """The rows in any chosen slice of every filtered feature, whose input has every word."""
    rows = set(range(len(evaluation)))
    for feature, names in filters.items():
        known = slice_rows(evaluation, system, feature)
        rows &= {row for name in names if name in known for row in known[name].tolist()}
    for word in words(text):
        rows.intersection_update(word_rows(evaluation).get(word, ()))
    return np.array(sorted(rows), int)


def changes(evaluation: Evaluation, base: int, other: int, metric: str | None) -> tuple[Ints, Ints]:
    """The rows that `other` does better and worse than `base`, the largest changes first."""
    measures = evaluation.measures(row_metric(evaluation, metric))
    gain = np.nan_to_num(measures[0].sign * (measures[other].each() - measures[base].each()))
    order = np.argsort(-abs(gain), kind="stable")
    return order[gain[order] > 1e-9], order[gain[order] < -1e-9]


def row_metric(evaluation: Evaluation, metric: str | None) -> str | None:
    """MCC, F1 over classes and correlations say nothing about one row, so its error stands in."""
    if evaluation.measures(metric)[0].unseen is None and "mae" not in evaluation.metrics:
        return metric
    return next((key for key in ("accuracy", "exact", "mae") if key in evaluation.metrics), metric)
