"""pass@K and pass^K from the logged samples of each example, with their types of error."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from nlpeval.core.errors import ErrorGroup, ErrorType, Repair, scorer_of
from nlpeval.core.evaluation import Features
from nlpeval.core.notices import InputError
from nlpeval.metrics.repeats import (
    PassMetric,
    Verdicts,
    default_pass_metrics,
    parse_pass_metric,
    solved_feature,
)
from nlpeval.tasks.scored.reading.rows import LoggedRow, PairedRows
from nlpeval.tasks.scored.scoring.errors import output_errors
from nlpeval.tasks.scored.scoring.metrics import LoggedMeasure

Measures = Mapping[str, Sequence[LoggedMeasure]]  # By metric, each system's measure.
SOMETIMES_SOLVED = ErrorType(
    "inconsistent answers",
    ErrorGroup.CONTENT,
    "The sample is wrong, but another sample of the same example is right.",
)
NEVER_SOLVED = ErrorType(
    "examples never solved", ErrorGroup.CONTENT, "No sample of the example is right."
)


def asked_pass_metrics(paired: PairedRows, asked: Sequence[str]) -> dict[str, PassMetric]:
    """Return the requested pass@K and pass^K metrics that the logs lack, by the name typed."""
    parsed = {name: metric for name in asked if (metric := parse_pass_metric(name))}
    return {
        name: metric
        for name, metric in parsed.items()
        if not any(metric.name in row.scores for row in paired.first)
    }


def verdict_metric(paired: PairedRows, measures: Measures) -> str | None:
    """Return the first metric on which every sample is either right (1) or wrong (0)."""

    def is_verdict(metric: str) -> bool:
        scored = (row for rows in paired.rows.values() for row in rows if metric in row.scores)
        values = [each.scores.get(metric) for row in scored for each in row.all_samples]
        return bool(values) and all(value in (0, 1, None) for value in values)

    # Inspect's reducers other than the mean, as in `match,max`, score no single sample.
    sampled = {key for row in paired.first for each in row.all_samples for key in each.scores}
    keys = (key for key in measures if key in sampled and measures[key][0].measure.sign > 0)
    return next(filter(is_verdict, keys), None)


def with_pass_metrics(
    paired: PairedRows, measures: Measures, verdict: str | None, asked: Sequence[str], is_log: bool
) -> Measures:
    """Add the pass@K and pass^K that the user asked for, or the default ones if there are samples.

    By default, a plain table's right-or-wrong column is reported as pass@1. In a harness's log,
    that score keeps the name under which it was logged.
    """
    wanted = asked_pass_metrics(paired, asked)
    if verdict is None and wanted:
        raise InputError(f"{next(iter(wanted))} needs a score that is 0 or 1 for each sample.")
    if verdict is None or not (wanted or paired.has_samples):
        return measures

    def of_systems(metric: PassMetric, key: str) -> list[LoggedMeasure]:
        pairs = zip(paired.rows.values(), measures[verdict], strict=True)
        return [_logged(metric, key, rows, verdict, logged) for rows, logged in pairs]

    every_row = [row for rows in paired.rows.values() for row in rows]
    once, *more = default_pass_metrics(_verdicts(every_row, verdict))
    metrics = wanted.values() if asked else more if is_log else [once, *more]
    added = {each.name: of_systems(each, each.name) for each in metrics}
    means = zip(measures[verdict], of_systems(once, verdict), strict=True)
    logged = {**measures, verdict: [mean._replace(repairs=own.repairs) for mean, own in means]}
    if asked and len(wanted) == len(set(asked)):
        return added
    if not asked and not is_log and verdict == next(iter(measures)):
        return added | {key: each for key, each in logged.items() if key != verdict}
    return added | logged if asked and asked[0] in wanted else logged | added


def solved_features(rows: Sequence[LoggedRow], verdict: str | None) -> Features:
    """Return whether each example is always, sometimes or never solved, if there are samples."""
    has_samples = any(row.samples for row in rows)
    return solved_feature(_verdicts(rows, verdict)) if verdict and has_samples else {}


def _scored_samples(row: LoggedRow, verdict: str) -> list[LoggedRow]:
    return [each for each in row.all_samples if verdict in each.scores]


def _verdicts(rows: Sequence[LoggedRow], verdict: str) -> Verdicts:
    return [[each.scores[verdict] == 1 for each in _scored_samples(row, verdict)] for row in rows]


def _logged(
    metric: PassMetric, key: str, rows: Sequence[LoggedRow], verdict: str, mean: LoggedMeasure
) -> LoggedMeasure:
    verdicts = _verdicts(rows, verdict)
    measure = replace(metric.measure(verdicts), has_missing_rows=mean.measure.has_missing_rows)
    repairs = partial(_repairs, metric, key, rows, verdict)
    return LoggedMeasure(measure, partial(metric.perfect, verdicts), repairs)


def _repairs(metric: PassMetric, key: str, rows: Sequence[LoggedRow], verdict: str) -> list[Repair]:
    """Return each type of error, with its examples and the score once those samples are fixed.

    An example can have several types of error, because it has several samples.
    """
    verdicts = _verdicts(rows, verdict)
    samples = [each for row in rows for each in _scored_samples(row, verdict)]
    is_right = np.array([each for own in verdicts for each in own])
    is_solved = np.array([any(own) for own in verdicts for _ in own])
    masks = output_errors(samples, is_right, verdict)
    masks |= {SOMETIMES_SOLVED: is_solved, NEVER_SOLVED: ~is_solved}
    spans = list(pairwise(accumulate(map(len, verdicts), initial=0)))
    before, repairs = metric.measure(verdicts), []
    for error, mask in masks.items():
        is_right = is_right | mask
        after = metric.measure([is_right[start:end].tolist() for start, end in spans])
        changed = (after.stats != before.stats).any(axis=1)
        repairs.append(Repair(error, changed, scorer_of(key, after)))
        before = after
    return repairs
