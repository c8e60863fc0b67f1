"""The types of error in predicted key phrases, and the scores once each is fixed."""

from collections.abc import Callable, Sequence

import numpy as np

from nlpeval.core.errors import ErrorGroup, ErrorType, Repair, scorer_of
from nlpeval.core.measure import Measure, mean_of
from nlpeval.metrics.answers.errors import NO_PREDICTION, differing_rows
from nlpeval.metrics.answers.matching import is_same_answer

Pages = Sequence[list[str]]  # The phrases of each page.

NEAR_MATCH = ErrorType(
    "near matches",
    ErrorGroup.FORM,
    "A phrase is a gold phrase in another form, such as its plural or a spelling with hyphens.",
)
EXTRA = ErrorType(
    "extra phrases",
    ErrorGroup.CONTENT,
    "A phrase is not a gold phrase, which costs points if it pushes one out of the top k.",
)
MISSED = ErrorType("missed phrases", ErrorGroup.CONTENT, "A gold phrase is not predicted at all.")
CEILING = ErrorType(
    "the metric's ceiling",
    ErrorGroup.FORM,
    "The page has more or fewer than k gold phrases, so even a perfect list scores under 100.",
)


def near_matches(phrases: Sequence[str], gold: Sequence[str]) -> dict[str, str]:
    """Map each near match to the gold phrase that it stands for. No gold phrase is used twice."""
    matches: dict[str, str] = {}
    for wanted in (phrase for phrase in gold if phrase not in phrases):
        unused = (phrase for phrase in phrases if phrase not in gold and phrase not in matches)
        if near := next((phrase for phrase in unused if is_same_answer(phrase, [wanted])), None):
            matches[near] = wanted
    return matches


def phrase_repairs(
    predicted: Pages, gold: Pages, metric: str, k: int, score: Callable[[Pages], Measure]
) -> list[Repair]:
    """Return each type of error in a system's phrases, with its pages and the score once fixed.

    Args:
        predicted: All of the system's phrases, including those ranked below the first k.
        gold: The gold phrases.
        metric: The metric's key.
        k: The number of top phrases that the metric scores.
        score: Computes the metric on a corrected version of the phrases.
    """
    filled = [phrases or wanted for phrases, wanted in zip(predicted, gold, strict=True)]
    respelled, found = [], []
    for phrases, wanted in zip(filled, gold, strict=True):
        near = near_matches(phrases, wanted)
        respelled.append([near.get(phrase, phrase) for phrase in phrases])
        found.append([phrase for phrase in respelled[-1] if phrase in wanted])
    repairs, before = [], predicted
    for error, after in ((NO_PREDICTION, filled), (NEAR_MATCH, respelled), (EXTRA, found)):
        changed = [old[:k] != new[:k] for old, new in zip(before, after, strict=True)]
        repairs.append(Repair(error, np.array(changed), scorer_of(metric, score(after))))
        before = after
    sizes, hits = np.array(list(map(len, gold))), np.array(list(map(len, found)))
    best, perfect = score(gold), mean_of(metric, 1.0, counts=sizes > 0)
    return [
        *repairs,
        Repair(MISSED, hits < sizes.clip(max=k), scorer_of(metric, best)),
        Repair(CEILING, differing_rows(best, perfect), scorer_of(metric, perfect)),
    ]
