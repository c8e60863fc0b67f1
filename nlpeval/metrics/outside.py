"""Per-segment scores that were computed by another tool. A system's score is their mean."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError, Notice, SetOption, warning
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import BOOLEANS, split_spelling
from nlpeval.utils.arrays import Floats
from nlpeval.utils.wording import listed, quoted

_SMALL = 10  # If all scores are below this, they are shown with four decimals.
_CLEARLY_NOT_A_FRACTION = 2
_NAMES_AN_ERROR = re.compile(
    r"(^|_)(metricx[a-z\d]*|mqm|h?ter|wer|cer|loss|perplexity|ppl|nll|errors?|mae|r?mse|brier"
    r"|bits_per_byte|bpb|latency)(_|$)"
)
# As in "error_free" and "error_detection_f1", which are better when higher.
_NAMES_A_SUCCESS = re.compile(r"(^|_)(no|free|without|acc|accuracy|f1|precision|recall)(_|$)")


@dataclass(frozen=True)
class OutsideSpec:
    """The name of a score from another tool, and its direction if the user gave one."""

    key: str  # As it was typed, in lower case.
    name: str
    is_lower_better: bool | None  # `None` if the user did not say.


def parse_outside(text: str) -> OutsideSpec:
    """Parse a score's name and its optional `lower` setting.

    >>> parse_outside("MetricX:lower=true")
    OutsideSpec(key='metricx:lower=true', name='metricx', is_lower_better=True)
    """
    name, typed = split_spelling(text)
    is_lower_better = None
    for setting, value in typed:
        if setting != "lower" or value.lower() not in BOOLEANS:
            raise InputError(
                f"{quoted(text)} has an invalid setting. Scores from other tools have only one "
                "setting: lower=true, which means that lower is better."
            )
        is_lower_better = BOOLEANS[value.lower()]
    return OutsideSpec(text.strip().lower(), name, is_lower_better)


def outside_measures(spec: OutsideSpec, scores: Floats) -> list[Measure]:
    """Turn an array of systems × segments into a measure for each system.

    If every score is 0 or 1, the scores are taken to mean wrong or right, and shown as percentages.
    """
    is_binary = bool(np.isin(scores, (0, 1)).all())
    scale = 100 if is_binary else 1
    is_lower_better = spec.is_lower_better
    if is_lower_better is None:
        is_lower_better = is_error_score(spec.name, scores)
    better = "lower" if is_lower_better else "higher"
    return [
        mean_of(
            spec.name,
            values,
            scale=scale,
            is_bounded=is_binary,
            digits=4 if scale * np.abs(scores).max() < _SMALL else 2,
            higher_is_better=not is_lower_better,
            signature=f"scores:outside|corpus:mean|scale:{scale}|better:{better}",
        )
        for values in scores
    ]


def is_error_score(name: str, values: ArrayLike) -> bool:
    """Guess whether lower is better for a score, from a name such as `MetricX` or `mqm`.

    If the name suggests an error but the mean is negative, higher is better: the scores have
    already been negated, as WMT does with MQM.

    >>> is_error_score("MetricX-24", [2, 5]), is_error_score("mqm", [0, -5])
    (True, False)
    """
    words = re.sub(r"\W+", "_", name.lower())
    is_named = _NAMES_AN_ERROR.search(words) and not _NAMES_A_SUCCESS.search(words)
    return bool(is_named and np.mean(np.asarray(values)) >= 0)


def direction_notice(name: str, asked: Sequence[str]) -> Notice:
    """Return a notice that lower was assumed to be better, because of the score's name.

    Args:
        name: The score's name.
        asked: The metrics that the user asked for. The notice's suggested fix repeats them, with
            `lower=false` added to this score.
    """
    words = asked if name in map(str.lower, asked) else [*asked, name]
    metrics = tuple(f"{name}:lower=false" if word.lower() == name else word for word in words)
    message = f"Lower is better for {quoted(name)}, as its name suggests an error measure."
    return Notice("score-direction", message, remedy=SetOption(TEXT_METRICS.name, metrics))


def scale_warnings(name: str, scores: Mapping[str, Floats]) -> Iterator[Notice]:
    """Warn if some systems' scores look like fractions (0.83) and others' do not (83)."""
    shares = [system for system, each in scores.items() if each.min() >= 0 and 0 < each.max() <= 1]
    larger = [system for system, each in scores.items() if each.mean() > _CLEARLY_NOT_A_FRACTION]
    if shares and larger:
        highest = max(scores[system].max() for system in larger)
        message = (
            f"{quoted(name)} is between 0 and 1 for {listed(shares, 3)}, but reaches {highest:g} "
            f"for {listed(larger, 3)}. If the scales differ, rescale the scores before comparing."
        )
        yield warning("mixed-scales", message)
