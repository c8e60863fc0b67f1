"""Scores that another tool gave to each segment. A system's score is their mean."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nlpeval.core.arrays import Floats
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError, Notice, SetOption, warning
from nlpeval.core.wording import listed, quoted
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import TRUTH

_SMALL = 10  # Scores that stay under it are shown with four decimals.
_FAR_ABOVE_SHARES = 2
_NAMES_AN_ERROR = re.compile(
    r"(^|[\W_])(metricx\w*|mqm|h?ter|wer|cer|loss|perplexity|ppl|nll|errors?|latency)($|[\W_])"
)


@dataclass(frozen=True)
class OutsideSpec:
    key: str  # As it was typed, in lower case.
    name: str
    is_lower_better: bool


def parse_outside(text: str) -> OutsideSpec:
    """
    >>> parse_outside("MetricX:lower=true")
    OutsideSpec(key='metricx:lower=true', name='metricx', is_lower_better=True)
    """
    key = text.strip().lower()
    name, *settings = key.split(":")
    is_lower_better = False
    for setting, _, value in (each.partition("=") for each in settings):
        if setting != "lower" or value not in TRUTH:
            raise InputError(
                f"{quoted(text)} cannot be read. Outside scores have one setting: lower=true, if "
                "lower is better."
            )
        is_lower_better = TRUTH[value]
    return OutsideSpec(key, name.strip(), is_lower_better)


def outside_measures(spec: OutsideSpec, scores: Floats) -> list[Measure]:
    """From systems × segments. If all are 0 or 1, they are right or wrong, and so ×100."""
    is_binary = bool(np.isin(scores, (0, 1)).all())
    scale = 100 if is_binary else 1
    better = "lower" if spec.is_lower_better else "higher"
    return [
        mean_of(
            spec.name,
            values,
            scale=scale,
            ceiling=scale if is_binary else None,
            digits=4 if scale * np.abs(scores).max() < _SMALL else 2,
            higher_is_better=not spec.is_lower_better,
            signature=f"scores:outside|corpus:mean|scale:{scale}|better:{better}",
        )
        for values in scores
    ]


def direction_warnings(name: str, lowest: float, asked: Sequence[str]) -> Iterator[Notice]:
    """For a score taken as better when higher. WMT negates such errors, so only the user knows."""
    is_told = any(word.lower().startswith(f"{name}:") for word in asked)
    if _NAMES_AN_ERROR.search(name) and lowest >= 0 and not is_told:
        words = asked if name in map(str.lower, asked) else [*asked, name]
        mended = tuple(f"{name}:lower=true" if word.lower() == name else word for word in words)
        message = (
            f"A higher {name} was taken as better, though such a score usually counts errors. If "
            "lower is better, say so."
        )
        yield warning("score-direction", message, SetOption(TEXT_METRICS.name, mended))


def scale_warnings(name: str, scores: Mapping[str, Floats]) -> Iterator[Notice]:
    """One tool writes a share as 0.83, and another as 83. The scores are by system."""
    shares = [system for system, each in scores.items() if each.min() >= 0 and 0 < each.max() <= 1]
    larger = [system for system, each in scores.items() if each.mean() > _FAR_ABOVE_SHARES]
    if shares and larger:
        highest = max(scores[system].max() for system in larger)
        message = (
            f"{quoted(name)} lies from 0 to 1 for {listed(shares, 3)}, and reaches {highest:g} for "
            f"{listed(larger, 3)}. If the scales differ, the gap means nothing: put all on one."
        )
        yield warning("mixed-scales", message)
