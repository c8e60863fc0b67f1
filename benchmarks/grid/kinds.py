"""The kinds of measure, each computed from made-up outputs.

An output is a pair of numbers: its quality, which is standard normal for the baseline, and some
uniform noise. Each kind turns these into rows of its own, so equal outputs score equally.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

from nlpeval.core.measure import SKEWED_PERCENT, Display, Measure, mean_of
from nlpeval.metrics import correlation
from nlpeval.metrics.bleu import score as bleu
from nlpeval.metrics.classes import score as classes
from nlpeval.utils.arrays import Floats, Ints

Outputs = Sequence[Floats]  # For each system or run, its qualities and its noise, as 2 × rows.


@dataclass(frozen=True)
class Kind:
    """A measure at one level.

    Attributes:
        name: The measure.
        level: What its true score is like.
        score: A function from a uniform number for each input, and the outputs, to their measures.
        steady: A function from the inputs and the baseline's true score to a system that has that
            score too, but is unlike the baseline.
    """

    name: str
    level: str
    score: Callable[[Floats, Outputs], list[Measure]]
    steady: Callable[[Floats, float], Measure] | None = None


def _mean(name: str, level: str, values: Callable[[Floats], Floats], *, is_bounded: bool) -> Kind:
    mean = partial(mean_of, name, scale=100 if is_bounded else 1, is_bounded=is_bounded)

    def steady(inputs: Floats, truth: float) -> Measure:
        return mean(truth / (100 if is_bounded else 1) * (0.99 + 0.02 * inputs))

    return Kind(name, level, lambda _, outputs: [mean(values(each[0])) for each in outputs], steady)


def accuracy(share: float) -> Kind:
    return _mean("accuracy", f"{share:.0%}", lambda x: 1.0 * (x > -ndtri(share)), is_bounded=True)


def token_f1(perfect: float) -> Kind:
    """As in SQuAD, most answers are wholly right or wholly wrong."""

    def values(quality: Floats) -> Floats:
        return np.clip(1 + 1.5 * (quality + ndtri(perfect)), 0, 1)

    return _mean("token F1", f"{perfect:.0%} perfect", values, is_bounded=True)


def lognormal(sigma: float) -> Kind:
    level = f"lognormal, sigma {sigma}"
    return _mean("skewed mean", level, lambda x: np.exp(sigma * x), is_bounded=False)


def mqm() -> Kind:
    """Penalties as in MQM: half of the rows have none, and one in a hundred has 25."""
    limits, penalties = ndtri([0.01, 0.05, 0.2, 0.3, 0.5]), np.array([25, 10, 5, 2, 1, 0.0])
    return _mean(
        "skewed mean", "MQM", lambda x: -penalties[limits.searchsorted(x)], is_bounded=False
    )


def corpus_bleu(level: str, skill: float) -> Kind:
    def measure(wanted: Floats, quality: Floats, noise: Floats) -> Measure:
        lengths = np.maximum((wanted * (0.75 + 0.5 * noise)).round(), 4)
        totals = lengths[:, None] - np.arange(4)
        rates = ndtr(skill + 0.5 * quality)[:, None] ** np.arange(1, 5)
        matches = np.floor(totals * rates + 1000 * noise[:, None] % 1)
        stats = np.column_stack([lengths, wanted, matches, totals])
        finish = partial(bleu.score, smooth="exp", effective=False)
        return Measure(Display("BLEU"), stats, finish, interval=SKEWED_PERCENT)

    def score(inputs: Floats, outputs: Outputs) -> list[Measure]:
        wanted = 4 + np.exp(2.6 + 0.6 * ndtri(inputs)).round()
        return [measure(wanted, *each) for each in outputs]

    return Kind("BLEU", level, score)


def _labels(uniform: Floats, count: int, skew: float) -> Ints:
    """The k-th class is as frequent as 1 / k ** skew."""
    weights = np.cumsum(1 / np.arange(1, count + 1) ** skew)
    return np.searchsorted(weights / weights[-1], uniform)


def _confusions(inputs: Floats, outputs: Outputs, count: int, skew: float, right: float) -> list:
    """As with a user's files, the classes are those that the rows have."""
    gold = _labels(inputs, count, skew)
    predictions = [
        np.where(quality > -ndtri(right), gold, (gold + 1 + (count - 1) * noise) % count // 1)
        for quality, noise in outputs
    ]
    labels, (gold, *others) = np.unique([gold, *predictions], return_inverse=True)
    return [classes.confusion(gold, predicted, len(labels)) for predicted in others]


def macro_f1(count: int, right: float, skew: float = 1) -> Kind:
    def score(inputs: Floats, outputs: Outputs) -> list[Measure]:
        return list(map(classes.macro_f1, _confusions(inputs, outputs, count, skew, right)))

    return Kind("macro F1", f"{count} classes, {right:.0%} right", score)


def macro_f1_by_class(count: int, right: float) -> Kind:
    """The last system knows some classes perfectly and the rest not at all, so it has no bias."""

    def score(inputs: Floats, outputs: Outputs) -> list[Measure]:
        gold, known = _labels(inputs, count, 0), round(right * count)
        quality = np.where(gold < known, np.inf, -np.inf)
        step = np.where(gold == count - 1, known + 0.5, 0.5) / (count - 1)  # To an unknown class.
        outputs = [*outputs[:-1], np.array([quality, step])]
        return list(map(classes.macro_f1, _confusions(inputs, outputs, count, 0, right)))

    return Kind("macro F1", f"{count} classes, unlike systems", score)


def mcc(right: float) -> Kind:
    def score(inputs: Floats, outputs: Outputs) -> list[Measure]:
        return list(map(classes.mcc, _confusions(inputs, outputs, 2, 1, right)))

    return Kind("MCC", f"{right:.0%} right", score)


def correlated(r: float, measure: Callable[..., Measure] = correlation.pearson) -> Kind:
    """Better outputs have smaller errors, so the errors have heavier tails than normal ones."""

    def score(inputs: Floats, outputs: Outputs) -> list[Measure]:
        gold, spread = ndtri(inputs), np.sqrt(1 / r**2 - 1)
        errors = (ndtri(noise) * np.exp(-0.3 * quality - 0.09) for quality, noise in outputs)
        return [measure(gold, gold + spread * each) for each in errors]

    return Kind("correlation", f"{measure.__name__}, {r}", score)
