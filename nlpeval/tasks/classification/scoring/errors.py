"""The types of error in predicted classes and numbers, for the error breakdown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nlpeval.core.errors import ErrorGroup, ErrorType, Repair, Scorer, scorer_of, whole_row_repairs
from nlpeval.core.measure import Measure
from nlpeval.tasks.classification.labels import NO_CLASS
from nlpeval.tasks.classification.reading.classes import ClassData
from nlpeval.tasks.classification.reading.predictions import Predictions
from nlpeval.tasks.classification.scoring.measures import ClassifiedExamples
from nlpeval.utils.arrays import Floats, Ints, ratio
from nlpeval.utils.wording import quoted

NO_VALID_LABEL = ErrorType(
    "no valid label", ErrorGroup.OUTPUT, "The prediction is missing, blank or not a valid label."
)
OTHER_CONFUSIONS = ErrorType(
    "other confusions", ErrorGroup.CONTENT, "All the rarer confusions.", is_residual=True
)
GENDER_FLIP = ErrorType(
    "gender-dependent predictions",
    ErrorGroup.CONTENT,
    "The prediction changes when only the gender of a pronoun does.",
)
TOO_HIGH = ErrorType("rated too high", ErrorGroup.CONTENT, "The prediction exceeds the gold value.")
TOO_LOW = ErrorType("rated too low", ErrorGroup.CONTENT, "The prediction is below the gold value.")

Confusion = tuple[int, int]  # A gold class, and the class that was predicted instead.
_MOST_CONFUSIONS = 6  # Enough for all confusions among three classes.
_OTHER_SCALE = 1.5  # Predictions use another scale if it is this many times closer to them.


def frequent_confusions(classes: ClassData) -> list[Confusion]:
    """Return the commonest confusions of all systems together, so that systems can be compared."""
    size, codes = len(classes.names), []
    for predicted in classes.predictions.values():
        is_confused = (predicted.values != classes.gold) & ~predicted.is_invalid
        codes.append((classes.gold * size + predicted.values)[is_confused])
    found, counts = np.unique(np.concatenate(codes), return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_CONFUSIONS]
    if len(found) > _MOST_CONFUSIONS:
        commonest = commonest[counts[commonest] > 1]
    return [divmod(code, size) for code in found[commonest].tolist()]


def class_repairs(
    examples: ClassifiedExamples,
    confusions: Callable[[], Sequence[Confusion]],
    score: Callable[[ClassifiedExamples, Ints], Mapping[str, Measure]],
    metric: str,
) -> list[Repair]:
    """Return each type of error in the predicted classes, with its rows and the score once fixed.

    Args:
        examples: The gold classes and the system's predictions.
        confusions: Returns the (gold, predicted) class pairs that each count as a type of error.
        score: Takes corrected predictions and row numbers, and scores those rows as a test set.
        metric: The metric's key.
    """
    gold, predicted, names = examples.gold, examples.predicted, examples.names

    def scorer(repaired: Ints) -> Scorer:
        return partial(score, replace(examples, predicted=repaired))

    if metric == "parity":  # It does not ask whether a pair is right, only whether it agrees.
        pairs = predicted[np.array(examples.rows.groups)]
        of_pair = np.select([(pairs == NO_CLASS).any(1), pairs[:, 0] != pairs[:, 1]], [0, 1], -1)
        return whole_row_repairs([NO_VALID_LABEL, GENDER_FLIP], of_pair, scorer(0 * gold))
    masks = {NO_VALID_LABEL: predicted == NO_CLASS}
    for wanted, given in confusions():
        error = _confusion_type(names[wanted], names[given])
        masks[error] = (gold == wanted) & (predicted == given)
    masks[OTHER_CONFUSIONS] = (gold != predicted) & ~np.any(list(masks.values()), axis=0)
    if examples.rows.groups is None:
        perfect = scorer(gold)
        return [Repair(error, mask, perfect) for error, mask in masks.items()]
    repairs = []
    for error, mask in masks.items():  # A row of several examples can have several types.
        predicted = np.where(mask, gold, predicted)
        rows = examples.rows.summed(mask.astype(float)) > 0
        repairs.append(Repair(error, rows, scorer(predicted)))
    return repairs


def _confusion_type(gold: str, predicted: str) -> ErrorType:
    description = f"The gold label is {quoted(gold)}, but the system predicted {quoted(predicted)}."
    return ErrorType(f"{gold} predicted as {predicted}", ErrorGroup.CONTENT, description)


def number_repairs(
    gold: Floats, predicted: Predictions, measures: Mapping[str, Measure], metric: str
) -> list[Repair]:
    """Return each type of error in predicted numbers, with its rows and the score once fixed."""
    values, measure = predicted.values, measures[metric]
    if metric == "mae":
        right, stats = gold, measure.stats * [0, 1]
    else:
        right = _on_scale_of(values, gold)
        stats = _with_predictions(measure, values, right)
    of_row = np.select([predicted.is_invalid, values > right, values < right], [0, 1, 2], -1)
    perfect = scorer_of(metric, replace(measure, stats=stats))
    return whole_row_repairs([NO_VALID_LABEL, TOO_HIGH, TOO_LOW], of_row, perfect)


def _on_scale_of(predicted: Floats, gold: Floats) -> Floats:
    """Return the gold values, rescaled to match the predictions if the two scales clearly differ.

    A correlation ignores the scale. Without rescaling, cosine similarities from 0 to 1 would nearly
    all count as too low against gold values from 0 to 5.
    """
    converted = predicted.mean() + (gold - gold.mean()) * ratio(predicted.std(), gold.std(), 0)
    is_closer = _OTHER_SCALE * abs(predicted - converted).mean() < abs(predicted - gold).mean()
    return np.asarray(converted if is_closer and np.ptp(converted) else gold)


def _with_predictions(correlation: Measure, old: Floats, new: Floats) -> Floats:
    """Return a correlation's per-row statistics with the `old` predictions replaced by `new`.

    The statistics hold the old predictions after shifting or ranking. The new predictions are
    transformed in the same way, so that old and new rows can be summed together.
    """
    ones, x, old_y = correlation.stats[:, :3].T
    distinct, rows = np.unique(old, return_index=True)
    y = np.interp(new, distinct, old_y[rows]) + (new - new.clip(distinct[0], distinct[-1]))
    return np.stack([ones, x, y, x * x, y * y, x * y], axis=-1)
