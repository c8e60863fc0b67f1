"""Describe large differences in style between two systems' outputs: length, lists and refusals."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from nlpeval.checks.outputs.commentary import declines
from nlpeval.text.tokens import tokenizer_for_script
from nlpeval.utils.arrays import Mask
from nlpeval.utils.wording import counted

_Outputs = Mapping[str, Sequence[str]]
_MOST_ROWS = 5000  # Larger test sets are sampled.
_LENGTH_RATIO = 1.5
_LENGTH_GAP = {"word": 4, "character": 8}  # Labels differ by less than this.
_LIST_ITEM = re.compile(
    r"^[ \t]*(?:[-*+] |[•・]|\d+(?:[.)] |[、．）]|\.[^\x00-\x7f]))", re.MULTILINE
)
_DEVIATIONS = 2  # The critical value of a sign test, at about the 5% level.


def output_differences(outputs: Mapping[str, Sequence[str]]) -> list[str]:
    """Return a sentence for each large difference between two systems' outputs on the same rows.

    >>> output_differences({"A": ["The ferry leaves at noon today."] * 9, "B": ["At noon."] * 9})
    ["B's outputs are much shorter than A's: 2 words against 6 on average."]
    """
    size = min(map(len, outputs.values()), default=0)
    if len(outputs) != 2 or not size:
        return []
    rows = random.Random(0).sample(range(size), min(size, _MOST_ROWS))
    sample = {name: [texts[row] for row in rows] for name, texts in outputs.items()}
    sentences = list(_length_difference(sample))
    for verb, applies, least_gap in (
        ("uses lists", _has_list, 0.15),
        ("refuses or says that it lacks information", declines, 0.03),
    ):
        flags = {name: np.array(list(map(applies, texts))) for name, texts in sample.items()}
        (fewer, rare), (more, common) = sorted(flags.items(), key=lambda item: item[1].sum())
        if common.mean() - rare.mean() >= least_gap and _outnumbers(common & ~rare, rare & ~common):
            sentences.append(
                f"{more} {verb} more often than {fewer}: "
                f"in {common.mean():.0%} of its outputs against {rare.mean():.0%}."
            )
    return sentences


def _length_difference(outputs: _Outputs) -> Iterator[str]:
    has_spaces = all(tokenizer_for_script(texts) == "13a" for texts in outputs.values())
    unit = "word" if has_spaces else "character"
    lengths = {
        name: np.array([len(text.split() if has_spaces else text.strip()) for text in texts])
        for name, texts in outputs.items()
    }
    (shorter, low), (longer, high) = sorted(lengths.items(), key=lambda item: item[1].sum())
    is_large = high.mean() >= max(_LENGTH_RATIO * low.mean(), low.mean() + _LENGTH_GAP[unit])
    # A few runaway outputs can move the mean, so the rows must agree with it.
    if is_large and _outnumbers(high > _LENGTH_RATIO * low, low > _LENGTH_RATIO * high):
        yield (
            f"{shorter}'s outputs are much shorter than {longer}'s: "
            f"{counted(round(low.mean()), unit)} against {high.mean():,.0f} on average."
        )


def _has_list(text: str) -> bool:
    return len(_LIST_ITEM.findall(text)) > 1


def _outnumbers(wins: Mask, losses: Mask) -> bool:
    """Return whether there are significantly more wins than losses, by a sign test."""
    return bool(wins.sum() - losses.sum() > _DEVIATIONS * np.sqrt(wins.sum() + losses.sum()))
