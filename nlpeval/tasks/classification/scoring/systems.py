"""Scoring the systems of a task that predicts classes or numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import cast

import numpy as np

from nlpeval.core.checks import one_check_per_row
from nlpeval.core.evaluation import Cell, Feature, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import Notice, Severity, notice_about, warning_about
from nlpeval.core.request import Request
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.tables import kinds
from nlpeval.metrics.correlation import pearson, spearman
from nlpeval.tasks.classification.arguments import GOLD
from nlpeval.tasks.classification.labels import NO_CLASS, NO_LABEL, names_of
from nlpeval.tasks.classification.reading.classes import ClassData, implied_classes, read_classes
from nlpeval.tasks.classification.reading.order_checks import pairing_notices
from nlpeval.tasks.classification.reading.predictions import Predictions, read_numbers
from nlpeval.tasks.classification.roles import CONFIDENCE, ID, LABEL, PREDICTION, WRITTEN
from nlpeval.tasks.classification.rows import RowGrouping, group_examples
from nlpeval.tasks.classification.scoring.errors import (
    class_repairs,
    frequent_confusions,
    number_repairs,
)
from nlpeval.tasks.classification.scoring.evaluation import VariantEvaluation, labelled_examples
from nlpeval.tasks.classification.scoring.measures import (
    ClassifiedExamples,
    class_measures,
    row_measure,
)
from nlpeval.tasks.classification.variants import TaskVariant
from nlpeval.utils.arrays import Ints, Mask
from nlpeval.utils.wording import listed, quoted

_CONFIDENCE_BANDS = [f"{low} to {low + 10}%" for low in range(0, 100, 10)]


def score_classes(variant: TaskVariant, data: Dataset, request: Request) -> VariantEvaluation:
    """Score each system's predicted classes."""
    rows = group_examples(variant.row, _example_ids(variant, data))
    classes, systems = read_classes(variant, data, request), []
    any_invalid = any(each.is_invalid.any() for each in classes.predictions.values())
    confusions = cache(partial(frequent_confusions, classes))
    score = partial(_score_set, classes) if rows.groups is None else _score_groups
    for read, predicted in classes.predictions.items():
        examples = ClassifiedExamples(
            variant, rows, classes.names, classes.gold, predicted.values, any_invalid
        )
        system = _system(read.name, predicted, rows, names_of(predicted.values, classes.names))
        if rows.groups is None:
            system = _with_output_features(system, predicted, classes.names)
        system = replace(system, score=partial(score, examples), row_measure=row_measure(examples))
        systems.append(replace(system, repairs=partial(class_repairs, examples, confusions, score)))
    labels = rows.joined(names_of(classes.gold, classes.names), distinct=variant.row == "pair")
    return replace(
        labelled_examples(variant, data, rows, labels),
        systems=systems,
        notices=[*classes.notices, *_class_notices(variant, classes)],
        positive_label="" if examples.positive is None else classes.names[examples.positive],
    )


def score_numbers(variant: TaskVariant, data: Dataset) -> VariantEvaluation:
    """Score each system's predicted numbers."""
    labels = kinds.NUMBER.convert(data.table, data.table.roles[LABEL.name][0])
    rows, gold, systems, notices = RowGrouping(data.ids), np.array(labels), [], list[Notice]()
    for read in data.systems:
        predicted = read_numbers(read, gold)
        values, errors = predicted.values, abs(gold - predicted.values)
        # This is not an official score, but a correlation says nothing about a single example.
        mae = mean_of(
            "Mean absolute error", errors, scale=1, is_bounded=False, higher_is_better=False
        )
        measures = {
            "pearson": pearson(gold, values),
            "spearman": spearman(gold, values),
            "mae": mae,
        }
        system = _system(read.name, predicted, rows, values.tolist())
        repairs = partial(number_repairs, gold, predicted, measures)
        systems.append(replace(system, measures=measures, row_measure=mae, repairs=repairs))
        notices += [*predicted.notices, *pairing_notices(data, read, labels, values.tolist())]
        if np.ptp(values) == 0:
            statement = "it always predicts the same value, so its correlations are undefined."
            notices.append(warning_about(read.name, "constant-predictions", statement))
    return replace(labelled_examples(variant, data, rows, labels), systems=systems, notices=notices)


def _example_ids(variant: TaskVariant, data: Dataset) -> Sequence[str]:
    """Return the examples' ids. In Hugging Face's MultiRC format they come from the predictions."""
    first = data.systems[0].table
    if variant.row == "question" and not data.table.roles[ID.name] and "idx" in first.columns:
        return first.keys(["idx"])
    return data.ids


def _system(name: str, predicted: Predictions, rows: RowGrouping, shown: Sequence[str]) -> System:
    """Return a system with its outputs and output checks, but no measures yet."""
    outputs: dict[str, Sequence[Cell]] = {PREDICTION.name: rows.joined(shown)}
    if predicted.written is not None:
        outputs[WRITTEN] = rows.joined(predicted.written)
    return System(name=name, outputs=outputs, check=partial(_check_outputs, predicted, rows))


def _check_outputs(predicted: Predictions, rows: RowGrouping) -> dict[str, Mask]:
    """Flag each row in which some example's prediction is blank or invalid."""
    is_blank = [not cell.strip() for cell in predicted.written or ()] or False
    flags = {"blank": predicted.is_invalid & is_blank, "no-valid-label": predicted.is_invalid}
    return one_check_per_row(
        {code: rows.summed(mask.astype(float)) > 0 for code, mask in flags.items()}
    )


def _with_output_features(system: System, predicted: Predictions, names: Sequence[str]) -> System:
    """Add the predicted label and its confidence as features to slice by."""
    outputs, confidence = dict(system.outputs), predicted.confidence
    order = [*names, NO_LABEL] if predicted.is_invalid.any() else names
    shown = cast(Sequence[str], outputs[PREDICTION.name])
    features = {PREDICTION.name: Feature(shown, order=order)}
    if confidence is not None:
        is_missing = np.isnan(confidence)
        tenths = np.nan_to_num(10 * confidence).astype(int).clip(0, 9)
        bands = np.array([*_CONFIDENCE_BANDS, None])[np.where(is_missing, -1, tenths)]
        outputs[CONFIDENCE.name] = confidence.tolist()
        features[CONFIDENCE.name] = Feature(bands.tolist(), order=_CONFIDENCE_BANDS)
    return replace(system, outputs=outputs, describe=features.copy, confidence=confidence)


def _score_set(classes: ClassData, examples: ClassifiedExamples, rows: Ints) -> dict[str, Measure]:
    """Score some rows as a separate test set, leaving out the classes that these rows lack.

    The scores are the same as if the rows were in a file of their own. The exception is binary F1
    in `classify`, which keeps both classes so that every test set has that score.
    """
    variant, names = examples.variant, examples.names
    if len(rows) == len(examples.gold):
        return class_measures(examples, [*variant.metrics, *variant.also_scored])
    examples = replace(examples, gold=examples.gold[rows], predicted=examples.predicted[rows])
    predicted = np.unique([each.values[rows] for each in classes.predictions.values()])
    kept = set(names if classes.are_fixed else names_of(np.unique(examples.gold), names))
    kept |= implied_classes(kept, names_of(predicted, names))
    old_numbers = [number for number, name in enumerate(names) if name in kept]
    new_number = np.full(len(names) + 1, NO_CLASS)  # The last entry is that of `NO_CLASS` itself.
    new_number[old_numbers] = range(len(old_numbers))
    own = replace(
        examples,
        names=[names[number] for number in old_numbers],
        gold=new_number[examples.gold],
        predicted=new_number[examples.predicted],
        any_invalid=NO_CLASS in new_number[predicted],
    )
    return class_measures(own, variant.metrics) | class_measures(examples, variant.also_scored)


def _score_groups(examples: ClassifiedExamples, rows: Ints) -> dict[str, Measure]:
    """Score some rows of a task in which a row has several examples."""
    measures = class_measures(examples, examples.variant.metrics)
    return {key: measure.take(rows) for key, measure in measures.items()}


def _class_notices(variant: TaskVariant, classes: ClassData) -> Iterator[Notice]:
    """Report classes that no example has, missing confidences and constant predictions."""
    is_present = np.bincount(classes.gold, minlength=len(classes.names)) > 0
    if absent := list(map(quoted, names_of(np.flatnonzero(~is_present), classes.names))):
        statement = f"no example is labelled {listed(absent).replace(' and ', ' or ')}."
        severity = Severity.INFO
        if "macro_f1" in (*variant.metrics, *variant.computed_as.values()):
            severity, highest = Severity.WARNING, 100 * is_present.mean()
            statement += (
                f" An absent class has an F1 of 0, so macro F1 cannot exceed {highest:.2f}."
            )
        yield notice_about(GOLD.label, "absent-class", statement, severity=severity)
    for system, predicted in classes.predictions.items():
        if predicted.confidence is not None and (missing := np.isnan(predicted.confidence).sum()):
            statement = "some confidences are not numbers, so calibration leaves those rows out."
            evidence = f"{missing:,} of {len(classes.gold):,}"
            yield notice_about(system.name, "missing-confidence", statement, evidence=evidence)
        is_valid = ~predicted.is_invalid
        values = predicted.values[is_valid]
        is_constant = len(values) > 1 and np.ptp(values) == 0
        if is_constant and (is_valid.all() or np.ptp(classes.gold[is_valid]) > 0):
            statement = (
                "it always predicts the same label, so it cannot beat the majority baseline."
            )
            label = quoted(classes.names[values[0]])
            yield warning_about(system.name, "constant-predictions", statement, evidence=label)
