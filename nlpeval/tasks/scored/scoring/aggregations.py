"""The ways in which a harness combines its rows' values into a score, as measures."""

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
from nlpeval.tasks.scored.reading.report import base_metric
from nlpeval.tasks.scored.reading.rows import LoggedValue
from nlpeval.utils.arrays import Floats, ratio
from nlpeval.utils.row_statistics import Stats, filled_columns

Values = Sequence[Any]  # What one system logged for a metric, on each row that it has.
_SYNONYMS = {"nanmean": "mean", "matthews_corrcoef": "mcc"}
_SYNONYMS |= dict.fromkeys(("word_perplexity", "byte_perplexity"), "weighted_perplexity")
_MOST_CLASSES = 100
_TEXT_METRICS = ("bleu", "chrf", "chrf++", "ter")


def aggregation_of(metric: str, value: LoggedValue, configured: str) -> str:
    """Return the name of the aggregation that combines a metric's rows.

    Args:
        metric: The metric's name.
        value: What one row logged for it.
        configured: The aggregation in the task's configuration, if any: a registered name, or
            the source code of a function.

    >>> aggregation_of("f1", [0, 2], 'def own(items): f1_score(*zip(*items), average="macro")')
    'macro_f1'
    """
    name = base_metric(metric)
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
    """Return whether this is the name of an aggregation that nlpeval can compute."""
    return _SYNONYMS.get(aggregation, aggregation) in _AGGREGATIONS


def aggregate(aggregation: str, systems: Sequence[Values]) -> list[Measure] | None:
    """Return each system's measure, or `None` if the values cannot be combined in this way.

    The systems are passed together, so that they get the same scale and the same classes.
    """
    try:
        return _AGGREGATIONS[aggregation](systems)
    except (LookupError, TypeError, ValueError):
        return None


def perfect_measure(aggregation: str, values: Values, measure: Measure) -> Measure | None:
    """Return a system's measure as if every row were right, or `None` if no best score is known."""
    if aggregation in _TEXT_METRICS:
        return _text_metric(aggregation, [(references, references) for references, _ in values])
    if measure.if_right:  # The correct, gold and predicted counts all become the gold ones.
        _, gold, _ = np.split(np.arange(measure.stats.shape[1]), 3)
        return replace(measure, stats=measure.stats[:, np.tile(gold, 3)])
    if measure.ceiling or aggregation == "brier_score":
        return replace(measure, stats=measure.stats[:, 1:] * [measure.higher_is_better, 1])
    return None


def _means(systems: Sequence[Values]) -> list[Measure]:
    """Return means, in percent if all values lie between 0 and 1."""
    scores = [np.fromiter(values, float) for values in systems]
    if all(own.min() >= 0 and own.max() <= 1 for own in scores):
        return [mean_of("", own, signature="mean:percent") for own in scores]
    if all(np.isin(own, (0, 100)).all() for own in scores):  # As in our own export.
        return [mean_of("", own / 100, signature="mean:percent") for own in scores]
    return [mean_of("", s, scale=1, is_bounded=False, signature="mean:as-logged") for s in scores]


def _flags(values: Values) -> Measure:
    """Return the share of true flags over all rows, which is how IFEval scores instructions."""
    shares, sizes = [sum(row) / max(len(row), 1) for row in values], list(map(len, values))
    mean = mean_of("", shares, counts=sizes, is_bounded=False, signature="mean:flags")
    return replace(mean, ceiling=100)


def _confusions(systems: Sequence[Values], *, is_binary: bool = False) -> list[Floats]:
    """Return each system's confusion counts, from a (gold, predicted) pair for each row."""
    labels = {0, 1} if is_binary else {each for pairs in systems for pair in pairs for each in pair}
    codes = {label: code for code, label in enumerate(sorted(labels, key=str))}
    if len(codes) > _MOST_CLASSES:
        raise ValueError
    coded = (np.array([(codes[gold], codes[guess]) for gold, guess in pairs]) for pairs in systems)
    return [confusion(pairs[:, 0], pairs[:, 1], len(codes)) for pairs in coded]


def _averaged_f1(average: str, systems: Sequence[Values]) -> list[Measure]:
    """Return F1 averaged as in scikit-learn: over the classes that are gold or predicted."""

    def finish(totals: Floats) -> Floats:
        hits, gold, predicted = np.split(totals, 3, axis=-1)
        sizes = gold + predicted
        weights = {"weighted": gold, "macro": np.sign(sizes), "micro": sizes}[average]
        return 100 * ratio((weights * ratio(2 * hits, sizes, 0)).sum(-1), weights.sum(-1))

    def macro_interval(stats: Stats) -> tuple[float, float]:
        is_present = filled_columns(stats).reshape(3, -1).any(axis=0)
        return macro_f1_interval(stats[:, np.tile(is_present, 3)])

    signature = f"average:{average}"
    measures = [macro_f1(stats).with_display(signature=signature) for stats in _confusions(systems)]
    interval = replace(measures[0].interval, custom=macro_interval)
    if average != "macro":
        interval = replace(interval, custom=None, correction=None)
    return [replace(f1, finish=finish, interval=interval) for f1 in measures]


def _text_metric(name: str, pairs: Values) -> Measure:
    """Score (references, output) pairs with sacrebleu's defaults, as the harness does."""

    def texts(value: object) -> list[str]:
        items: list[Any] = value if isinstance(value, list) else [value]
        if not items or not all(isinstance(item, str) for item in items):
            raise TypeError
        return items

    outputs = [texts(output)[0] for _, output in pairs]
    corpus = Corpus([outputs], [texts(references) for references, _ in pairs], tokenize="13a")
    return parse_spec(f"{name}:nfc=false").measure(corpus)[0]


def _per_unit(pairs: Values, *, in_bits: bool = False) -> Measure:
    """Return the perplexity or the bits per unit, from each row's log-likelihood and length."""

    def finish(totals: Floats) -> Floats:
        nats = -ratio(totals[..., 0], totals[..., 1])
        return nats / math.log(2) if in_bits else np.exp(np.minimum(nats, 700))  # More overflows.

    stats = np.array([(total, size) for total, size in pairs], float)
    return Measure(Display("", digits=4), stats, finish, higher_is_better=False)


def _brier(pairs: Values) -> Measure:
    """Return the Brier score, from each row's gold class and class probabilities."""
    errors = [((np.array(given) - np.eye(len(given))[gold]) ** 2).sum() for gold, given in pairs]
    return mean_of("", errors, scale=1, is_bounded=False, higher_is_better=False)


def _for_each(measure: Callable[[Values], Measure]) -> Callable[[Sequence[Values]], list[Measure]]:
    return lambda systems: list(map(measure, systems))


_AGGREGATIONS: Mapping[str, Callable[[Sequence[Values]], list[Measure]]] = {
    "mean": _means,
    "flags": _for_each(_flags),
    "f1": lambda systems: [binary_f1(own, 1, "1") for own in _confusions(systems, is_binary=True)],
    **{f"{name}_f1": partial(_averaged_f1, name) for name in ("weighted", "macro", "micro")},
    "mcc": lambda systems: list(map(mcc, _confusions(systems))),
    **{name: _for_each(partial(_text_metric, name)) for name in _TEXT_METRICS},
    "perplexity": _for_each(lambda values: _per_unit([(value, 1) for value in values])),
    "weighted_perplexity": _for_each(_per_unit),
    "bits_per_byte": _for_each(partial(_per_unit, in_bits=True)),
    "brier_score": _for_each(_brier),
}
