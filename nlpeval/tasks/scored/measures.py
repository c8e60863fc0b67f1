"""Logged scores as measures: means, and the corpus metrics that are logged as pairs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlpeval.core.arrays import Floats, Mask, ratio
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.stats import placed
from nlpeval.metrics.classes import binary_f1, confusion, mcc
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import parse_spec
from nlpeval.tasks.scored.log import Logged

Values = Sequence[Sequence[Any]]  # For each system, what it logged on each row.
_LOWER_IS_BETTER = {"ter", "wer", "cer", "loss", "brier_score", "perplexity"}
_MOST_CLASSES = 100


def measures_of(
    metric: str, values: Sequence[Sequence[Logged]], *, is_lower_better: bool | None = None
) -> list[Measure] | None:
    """One for each system; `None` if it is not known how to pool what was logged."""
    name = metric.partition(",")[0]
    if is_lower_better is None:
        is_lower_better = name in _LOWER_IS_BETTER
    try:
        measures = _means(values) if are_numbers(values) else _FROM_PAIRS[name](values)
    except (LookupError, TypeError, ValueError):
        return None
    is_higher_better = measures[0].higher_is_better and not is_lower_better
    return [replace(each, title=metric, higher_is_better=is_higher_better) for each in measures]


def are_numbers(values: Values) -> bool:
    return all(isinstance(value, float) for logged in values for value in logged)


def spread(measure: Measure, counted: Mask) -> Measure:
    """A measure of some rows as one of all, in which the others count for nothing."""
    if counted.all():
        return measure
    stats = placed([measure.stats], [np.flatnonzero(counted)], len(counted))

    def finish(inner: Callable[[Floats], Floats], totals: Floats) -> Floats:
        return np.where(totals.any(axis=-1), inner(totals), np.nan)

    return replace(
        measure,
        stats=stats,
        finish=partial(finish, measure.finish),
        finish_row=measure.finish_row and partial(finish, measure.finish_row),
    )


def _means(values: Values) -> list[Measure]:
    """Shares are given in percent, as every other task gives them."""
    table = np.array(values, float)
    if table.min() >= 0 and table.max() <= 1:
        return [mean_of("", scores, signature="mean:percent") for scores in table]
    return [
        mean_of("", scores, scale=1, ceiling=None, signature="mean:as-logged") for scores in table
    ]


def _confusions(values: Values, classes: int | None = None) -> list[Floats]:
    labels: NDArray[Any] = np.array(values)  # Systems × rows × (gold, predicted)
    if labels.dtype.kind not in "bif" or labels.shape[2:] != (2,) or (labels % 1).any():
        raise ValueError
    if labels.min() < 0 or labels.max() >= (classes or _MOST_CLASSES):
        raise ValueError
    size = classes or int(labels.max()) + 1
    return [confusion(pairs[:, 0], pairs[:, 1], size) for pairs in labels.astype(int)]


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
    table = np.array(values, float)
    if table.shape[2:] != (2,):
        raise ValueError

    def finish(totals: Floats) -> Floats:
        return convert(-ratio(totals[..., 0], totals[..., 1]))

    return [Measure("", stats, finish, higher_is_better=False, digits=4) for stats in table]


def _brier(values: Values) -> list[Measure]:
    def error(gold: int, probabilities: Sequence[float]) -> float:
        return float(((np.array(probabilities) - np.eye(len(probabilities))[gold]) ** 2).sum())

    errors = ([error(*pair) for pair in pairs] for pairs in values)
    return [mean_of("", by_row, scale=1, ceiling=None) for by_row in errors]


_FROM_PAIRS: Mapping[str, Callable[[Values], list[Measure]]] = {
    "f1": lambda values: [binary_f1(stats, 1, "1") for stats in _confusions(values, 2)],
    "mcc": lambda values: list(map(mcc, _confusions(values))),
    **{name: partial(_text_metric, name) for name in ("bleu", "chrf", "ter")},
    "perplexity": partial(_per_unit, convert=_perplexity),
    "word_perplexity": partial(_per_unit, convert=_perplexity),
    "byte_perplexity": partial(_per_unit, convert=_perplexity),
    "bits_per_byte": partial(_per_unit, convert=lambda nats: nats / math.log(2)),
    "brier_score": _brier,
}


def as_logged(measure: Measure) -> float | None:
    """Its value on the harness's scale, which has shares from 0 to 1."""
    is_percent = measure.ceiling == 100 or not measure.scores_rows
    value = measure.value()
    return value / 100 if value is not None and is_percent else value
