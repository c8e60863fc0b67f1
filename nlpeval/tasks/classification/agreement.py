"""Whether predictions are for the rows that they were paired with, where no id proves it."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlpeval.core.arrays import Floats, Ints
from nlpeval.core.notices import Notice, warning_about
from nlpeval.tasks.classification.resemblance import hint_for_predictions
from nlpeval.tasks.classification.systems import Predictions
from nlpeval.tasks.classification.variants import Variant

_Values = NDArray[Any]
# Agreement, what shuffled rows would have, and the standard deviation among such shuffles.
_Agreement = tuple[float, float, float]
# With fewer rows, a weak model is not told from chance. Matching numbers, or a place in the gold
# table, already speak for the pairing, so it takes more rows to speak against it.
_ENOUGH_ROWS = {"position": 50, "row numbers": 200, "one table": 200}
_ABOVE_CHANCE = 2.5  # Standard deviations, which one shuffled file in 160 reaches.
_FAR_BETTER = 4
_SHIFTS = (1, -1, 2, -2)


def pairing_notices(
    variant: Variant, each: Predictions, gold: _Values, predicted: _Values
) -> Iterator[Notice]:
    if each.paired_by == "ids" or np.ptp(gold) == 0 or np.ptp(predicted) == 0:
        return
    agree: Callable[[_Values, _Values], _Agreement]
    agree, name = (_correlation, "Pearson") if variant.kind == "number" else (_accuracy, "accuracy")
    yield from _doubts(
        each.system,
        name,
        # Rolling keeps the values, so each shift is one of the shuffles.
        lambda shift: agree(gold, np.roll(predicted, shift)),
        has_enough_rows=len(gold) >= _ENOUGH_ROWS[each.paired_by],
        hint=hint_for_predictions(variant, each.as_given),
    )


def answer_pairing_notices(
    system: str, texts: Sequence[str], answers: Sequence[Sequence[str]]
) -> Iterator[Notice]:
    """For answers that are text, chance is what rows far apart have in common."""
    size = len(texts)
    guesses = [text.casefold() for text in texts]
    accepted = [{answer.casefold() for answer in each} for each in answers]

    def share(shift: int) -> float:
        return sum(guesses[(row - shift) % size] in accepted[row] for row in range(size)) / size

    chance = share(size // 2)
    spread = 100 * math.sqrt(max(chance * (1 - chance), 1 / size) / size)
    return _doubts(
        system,
        "exact match",
        lambda shift: (100 * share(shift), 100 * chance, spread),
        has_enough_rows=size >= _ENOUGH_ROWS["position"],
    )


def _doubts(
    system: str,
    metric: str,
    when_shifted: Callable[[int], _Agreement],
    *,
    has_enough_rows: bool,
    hint: str = "",
) -> Iterator[Notice]:
    now, chance, spread = when_shifted(0)
    shifted = {shift: when_shifted(shift)[0] for shift in _SHIFTS}
    shift = max(shifted, key=shifted.__getitem__)
    if shifted[shift] - max(now, chance) > _FAR_BETTER * spread > 0:
        move = f"{abs(shift)} {'down' if shift > 0 else 'up'}"
        yield warning_about(
            system,
            "shifted-rows",
            "the predictions fit the gold labels of neighbouring rows far better than their own. "
            "Look for a line too many or too few, such as a header.",
            evidence=f"{metric} {now:.1f}; moved {move}, {shifted[shift]:.1f}",
        )
    elif has_enough_rows and now - chance < _ABOVE_CHANCE * spread:
        yield warning_about(
            system,
            "chance-agreement",
            "the predictions agree with the gold labels no better than shuffled ones could. "
            "Either the model cannot be told from chance here, or they are in another order or "
            f"for other examples.{hint}",
            evidence=f"{metric} {now:.1f}; shuffled, {chance:z.1f} ± {_ABOVE_CHANCE * spread:.1f}",
        )


def _accuracy(gold: Ints, predicted: Ints) -> _Agreement:
    """The exact mean and variance over all permutations. No label is a class that no row has."""
    size, classes = len(gold), int(max(gold.max(), predicted.max())) + 2
    in_gold, in_predicted = (
        np.bincount(x + 1, minlength=classes) / size for x in (gold, predicted)
    )
    chance = float(in_gold @ in_predicted)
    variance = chance + chance**2 - (in_gold * in_predicted) @ (in_gold + in_predicted)
    spread = math.sqrt(max(float(variance), 0) / (size - 1))
    return 100 * float(np.mean(gold == predicted)), 100 * chance, 100 * spread


def _correlation(gold: Floats, predicted: Floats) -> _Agreement:
    return 100 * float(np.corrcoef(gold, predicted)[0, 1]), 0, 100 / math.sqrt(len(gold) - 1)
