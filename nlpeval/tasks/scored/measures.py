"""Logged scores as measures: means, and the corpus metrics that are logged as pairs."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nlpeval.core.measure import Display, Measure, mean_of
from nlpeval.metrics.classes.f1_interval import macro_f1_interval
from nlpeval.metrics.classes.score import binary_f1, confusion, macro_f1, mcc
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import parse_spec
from nlpeval.tasks.scored.rows import Logged
from nlpeval.utils.arrays import Floats, Mask, ratio
from nlpeval.utils.row_statistics import Stats, filled_columns, side_by_side

Values = Sequence[Sequence[Any]]  # For each system, what it logged on each row that it has.
_SYNONYMS = {
    "nanmean": "mean",
    "matthews_corrcoef": "mcc",
    "word_perplexity": "weighted_perplexity",
    "byte_perplexity": "weighted_perplexity",
}
_MOST_CLASSES = 100


def aggregation_of(name: str, value: Logged, configured: str) -> str:
    """Return the name of the way in which a metric's rows are pooled.

    Args:
        name: The metric's name, without its filter.
        value: What one row logged.
        configured: The aggregation in the task's configuration, if any: a registered name, or
            the source code of a function.

    >>> aggregation_of("f1", [0, 2], 'def own(items): f1_score(*zip(*items), average="macro")')
    'macro_f1'
    """
    if is_registered(configured):
        return _SYNONYMS.get(configured, configured)
    if isinstance(value, float):
        return "mean"
    if "f1" in configured and (average := re.search("weighted|macro|micro", configured)):
        return f"{average[0]}_f1"
    if not is_registered(name) and all(isinstance(item, bool) for item in value):
        return "flags"
    return _SYNONYMS.get(name, name)


def is_registered(aggregation: str) -> bool:
    """Return whether the harness itself defines an aggregation that we can compute."""
    return _SYNONYMS.get(aggregation, aggregation) in _AGGREGATIONS


def measures_of(aggregation: str, values: Values) -> list[Measure] | None:
    """Return a measure for each system, or `None` if the values cannot be pooled in this way."""
    try:
        return _AGGREGATIONS[aggregation](values)
    except (LookupError, TypeError, ValueError):
        return None


def spread(measure: Measure, counted: Mask) -> Measure:
    """A measure of some rows as one of all, in which the others count for nothing."""
    if counted.all():
        return measure
    stats = side_by_side([measure.stats], [np.flatnonzero(counted)], len(counted))

    def finish(inner: Callable[[Floats], Floats], totals: Floats) -> Floats:
        return np.where(totals.any(axis=-1), inner(totals), np.nan)

    return replace(
        measure,
        stats=stats,
        finish=partial(finish, measure.finish),
        finish_row=measure.finish_row and partial(finish, measure.finish_row),
    )


def _means(values: Values) -> list[Measure]:
    """Return means, in percent if all values lie from 0 to 1."""
    by_system = [np.fromiter(logged, float) for logged in values]
    if all(scores.min() >= 0 and scores.max() <= 1 for scores in by_system):
        return [mean_of("", scores, signature="mean:percent") for scores in by_system]
    if all(np.isin(scores, (0, 100)).all() for scores in by_system):  # As in our own export.
        return _means([list(scores / 100) for scores in by_system])
    return [
        mean_of("", scores, scale=1, is_bounded=False, signature="mean:as-logged")
        for scores in by_system
    ]


def _flags(values: Values) -> list[Measure]:
    """Return the share of true flags among those of all rows, as IFEval scores its instructions."""

    def finish(totals: Floats) -> Floats:
        return 100 * ratio(totals[..., 0], totals[..., 1])

    counts = (np.array([(sum(row), len(row)) for row in logged], float) for logged in values)
    return [
        Measure(Display("", signature="mean:flags"), stats, finish, ceiling=100) for stats in counts
    ]


def _confusions(values: Values, *, is_binary: bool = False) -> list[Floats]:
    """Return the statistics of (gold, predicted) pairs, with the same classes for all systems."""
    labels = {0, 1} if is_binary else {each for pairs in values for pair in pairs for each in pair}
    codes = {label: code for code, label in enumerate(sorted(labels, key=str))}
    if len(codes) > _MOST_CLASSES:
        raise ValueError
    coded = (np.array([(codes[gold], codes[guess]) for gold, guess in pairs]) for pairs in values)
    return [confusion(pairs[:, 0], pairs[:, 1], len(codes)) for pairs in coded]


def _averaged_f1(average: str, values: Values) -> list[Measure]:
    """Return F1 as scikit-learn averages it: over the classes that are gold or predicted."""

    def finish(totals: Floats) -> Floats:
        hits, gold, predicted = np.split(totals, 3, axis=-1)
        sizes = gold + predicted
        weights = {"weighted": gold, "macro": np.sign(sizes), "micro": sizes}[average]
        return 100 * ratio((weights * ratio(2 * hits, sizes, 0)).sum(-1), weights.sum(-1))

    def interval(stats: Stats) -> tuple[float, float]:
        is_present = filled_columns(stats).reshape(3, -1).any(axis=0)
        return macro_f1_interval(stats[:, np.tile(is_present, 3)])

    custom = interval if average == "macro" else None
    return [
        replace(f1, finish=finish, interval=replace(f1.interval, custom=custom)).with_display(
            signature=f"average:{average}"
        )
        for f1 in map(macro_f1, _confusions(values))
    ]


def _text_metric(name: str, values: Values) -> list[Measure]:
    """With sacrebleu's defaults whatever the script, as the harness scores them."""
    spec = parse_spec(f"{name}:nfc=false")

    def texts(value: object) -> list[str]:
        items: list[Any] = value if isinstance(value, list) else [value]
        if not items or not all(isinstance(item, str) for item in items):
            raise TypeError
        return items

    def corpus(pairs: Sequence[Any]) -> Corpus:
        candidates = [texts(candidate)[0] for _, candidate in pairs]
        return Corpus([candidates], [texts(references) for references, _ in pairs], tokenize="13a")

    return [spec.measure(corpus(pairs))[0] for pairs in values]


def _perplexity(surprisal: Floats) -> Floats:
    return np.exp(np.minimum(surprisal, 700))  # Past that, a float overflows.


def _per_unit(values: Values, convert: Callable[[Floats], Floats]) -> list[Measure]:
    """From a log-likelihood and a length for each row."""
    tables = [np.array([(total, size) for total, size in pairs], float) for pairs in values]

    def finish(totals: Floats) -> Floats:
        return convert(-ratio(totals[..., 0], totals[..., 1]))

    return [
        Measure(Display("", digits=4), stats, finish, higher_is_better=False) for stats in tables
    ]


def _row_perplexity(values: Values) -> list[Measure]:
    """Return the perplexity of a log-likelihood for each row."""
    return _per_unit([[(value, 1) for value in logged] for logged in values], _perplexity)


def _brier(values: Values) -> list[Measure]:
    def error(gold: int, probabilities: Sequence[float]) -> float:
        return float(((np.array(probabilities) - np.eye(len(probabilities))[gold]) ** 2).sum())

    errors = ([error(*pair) for pair in pairs] for pairs in values)
    return [
        mean_of("", by_row, scale=1, is_bounded=False, higher_is_better=False) for by_row in errors
    ]


_AGGREGATIONS: Mapping[str, Callable[[Values], list[Measure]]] = {
    "mean": _means,
    "flags": _flags,
    "f1": lambda values: [binary_f1(each, 1, "1") for each in _confusions(values, is_binary=True)],
    **{f"{name}_f1": partial(_averaged_f1, name) for name in ("weighted", "macro", "micro")},
    "mcc": lambda values: list(map(mcc, _confusions(values))),
    **{name: partial(_text_metric, name) for name in ("bleu", "chrf", "chrf++", "ter")},
    "perplexity": _row_perplexity,
    "weighted_perplexity": partial(_per_unit, convert=_perplexity),
    "bits_per_byte": partial(_per_unit, convert=lambda nats: nats / math.log(2)),
    "brier_score": _brier,
}


def as_logged(measure: Measure) -> float | None:
    """Its value on the harness's scale, which has shares from 0 to 1."""
    is_percent = measure.ceiling == 100 or not measure.scores_rows
    value = measure.value()
    return value / 100 if value is not None and is_percent else value
