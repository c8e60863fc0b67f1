"""Choosing among the logged metrics, and building each system's measure for each of them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from nlpeval.core.errors import Repair
from nlpeval.core.measure import Measure
from nlpeval.core.notices import ChooseColumn, InputError, Notice, SetOption, warning
from nlpeval.core.options import ManyOf
from nlpeval.metrics.outside import direction_notice, is_error_score, parse_outside, scale_warnings
from nlpeval.tasks.scored.reading.report import HarnessReport, ScoreKey, base_metric
from nlpeval.tasks.scored.reading.rows import PairedRows
from nlpeval.tasks.scored.scoring.aggregations import (
    Values,
    aggregate,
    aggregation_of,
    perfect_measure,
)
from nlpeval.utils.arrays import Floats, Mask
from nlpeval.utils.row_statistics import side_by_side
from nlpeval.utils.wording import counted, listed, quoted

LOGGED_METRICS = ManyOf(
    name="metrics",
    label="Metrics",
    help=(
        "The name of a logged metric to keep, or pass@K or pass^K for repeated samples. Add "
        ":lower=true or :lower=false to say whether a lower score is better. The first metric is "
        "the one that is analysed."
    ),
    flags=("--metric", "-m"),
    default=(),
    unset="all that were logged",
    usual=lambda: {name: name for name in ("acc", "acc_norm", "exact_match")},
)


class LoggedMeasure(NamedTuple):
    """A system's measure on one metric.

    Attributes:
        measure: The measure.
        perfect: Returns the measure as if every output were right, or `None` if the metric has no
            known best score.
        repairs: Finds the errors, if the metric has types of error of its own.
    """

    measure: Measure
    perfect: Callable[[], Measure | None]
    repairs: Callable[[], list[Repair]] | None = None


def logged_measures(
    paired: PairedRows, report: HarnessReport, custom: Collection[ScoreKey], asked: Sequence[str]
) -> tuple[dict[str, list[LoggedMeasure]], list[Notice]]:
    """Return each metric's measure for each system. The metrics with the most rows come first.

    Args:
        paired: The systems' rows.
        report: What the harness said about the metrics.
        custom: The scores to leave out, because we cannot aggregate them as the task does.
        asked: The metrics that the user chose, if any.
    """
    uses = Counter(metric for rows in paired.rows.values() for r in rows for metric in r.scores)
    chosen = _chosen(asked, [name for name, _ in uses.most_common()], paired.first[0].fields)
    measures: dict[str, list[LoggedMeasure]] = {}
    unshared, gaps, notices = [], [], list[Notice]()
    unknown = [f"{metric} on {name}" for name, metric in dict.fromkeys(custom) if metric in chosen]
    for metric, key, aggregation, has in _by_aggregation(chosen, paired, report, custom):
        if not has.all(axis=0).any():
            unshared.append(key)
            continue
        own_rows = map(compress, paired.rows.values(), has.tolist())
        values = [[row.scores[metric] for row in rows] for rows in own_rows]
        if (by_system := aggregate(aggregation, values)) is None:
            unknown.append(key)
            continue
        is_lower_better = chosen[metric]
        if is_lower_better is None:
            is_lower_better = report.lower_is_better.get(base_metric(metric))
        if aggregation == "mean":
            scores = dict(zip(paired.rows, map(np.array, values), strict=True))
            notices += scale_warnings(key, scores)
            if is_lower_better is None and is_error_score(base_metric(metric), np.hstack(values)):
                is_lower_better = True
                notices.append(direction_notice(metric, asked or list(chosen)))
        if is_lower_better is not None:
            by_system = [replace(each, higher_is_better=not is_lower_better) for each in by_system]
        if unscored := _unscored_rows(has, paired):
            gaps.append(f"{key}: {counted(unscored, 'row')}")
        measures[key] = [
            _logged(aggregation, values[place], measure, partial(_on_all_rows, key, has, place))
            for place, measure in enumerate(by_system)
        ]
    if not measures and unknown:
        raise InputError(
            f"Only the task's own code can compute {listed(unknown)} from the rows, and nlpeval "
            "does not run that code. Use a metric that has a score for each row."
        )
    if not measures:
        problem = f"The logs share no numeric score (they have {listed(uses) or 'none'})."
        raise InputError(f"{problem} Use the same metrics, or the same column names, in all files.")
    return measures, [*_left_out_notices(unshared, unknown, gaps), *notices]


def _chosen(
    asked: Sequence[str], logged: Sequence[str], fields: Collection[str]
) -> dict[str, bool | None]:
    """Return the metrics to score, each with whether the user said that lower is better.

    A harness may log a metric under several answer filters, as in `acc,strict-match`. The bare name
    `acc` selects all of them.
    """
    chosen: dict[str, bool | None] = {}
    for name in map(str.lower, asked):
        is_lower_better = None
        if name not in logged and ":" in name:
            spec = parse_outside(name)
            name, is_lower_better = spec.name, spec.is_lower_better
        metrics = [name] if name in logged else [m for m in logged if base_metric(m) == name]
        message = (
            f"No log has the score {quoted(name)}. Choose among {listed(map(quoted, logged), 20)}"
        )
        if not metrics and name in map(str.lower, fields):
            remedy = ChooseColumn("score", tuple(fields), takes_several=True)
            raise InputError(f"{message}, or choose that column as the table's score.", remedy)
        if not metrics:
            raise InputError(f"{message}.", SetOption(LOGGED_METRICS.name))
        chosen |= dict.fromkeys(metrics, is_lower_better)
    return chosen or dict.fromkeys(logged)


def _by_aggregation(
    metrics: Collection[str],
    paired: PairedRows,
    report: HarnessReport,
    custom: Collection[ScoreKey],
) -> Iterator[tuple[str, str, str, Mask]]:
    """Yield each metric's name, key and aggregation, and a systems × rows mask of who logged it.

    Subtasks may aggregate one metric in different ways, such as binary F1 and weighted F1. The
    metric is then yielded once for each way, under a different key.
    """
    for metric in metrics:
        has = np.array([[metric in row.scores for row in rows] for rows in paired.rows.values()])
        examples = {
            subtask: row.scores[metric]
            for rows in paired.rows.values()
            for subtask, row in zip(paired.subtasks, rows, strict=True)
            if metric in row.scores and (subtask, metric) not in custom
        }
        subtasks: dict[str, list[str]] = {}
        for subtask, value in examples.items():
            aggregation = aggregation_of(metric, value, report.aggregation(subtask, metric))
            subtasks.setdefault(aggregation, []).append(subtask)
        for name, members in subtasks.items():
            key = metric if len(subtasks) == 1 or name == metric else f"{metric},{name}"
            yield metric, key, name, has & np.isin(paired.subtasks, members)


def _logged(
    aggregation: str, values: Values, measure: Measure, extend: Callable[[Measure], Measure]
) -> LoggedMeasure:
    def perfect() -> Measure | None:
        best = perfect_measure(aggregation, values, measure)
        return None if best is None else extend(best)

    return LoggedMeasure(extend(measure), perfect)


def _on_all_rows(title: str, has: Mask, system: int, measure: Measure) -> Measure:
    """Pad a measure that covers only some rows to all rows. The added rows do not affect it."""

    def finish(inner: Callable[[Floats], Floats], totals: Floats) -> Floats:
        return np.where(totals.any(axis=-1), inner(totals), np.nan)

    measure = replace(
        measure.with_display(title=title), has_missing_rows=bool((has != has[0]).any())
    )
    if has[system].all():
        return measure
    stats = side_by_side([measure.stats], [np.flatnonzero(has[system])], has.shape[1])
    finish_row = measure.finish_row and partial(finish, measure.finish_row)
    return replace(
        measure, stats=stats, finish=partial(finish, measure.finish), finish_row=finish_row
    )


def _unscored_rows(has: Mask, paired: PairedRows) -> int:
    """Count the rows that were logged without a score, although their subtask has that metric."""
    subtasks = np.array(paired.subtasks)
    is_scored = np.isin(subtasks, subtasks[has.any(axis=0)])
    return int(((paired.present & ~has).any(axis=0) & is_scored).sum())


def _left_out_notices(unshared: list[str], unknown: list[str], gaps: list[str]) -> Iterator[Notice]:
    if unshared:
        message = f"Metrics that only some systems have were left out: {listed(unshared)}."
        yield Notice("unshared-metrics", message)
    if unknown:
        message = (
            "Some metrics were left out, because the harness computes them with the task's own "
            f"code, which nlpeval does not run: {listed(unknown)}."
        )
        yield warning("unknown-metrics", message)
    if gaps:
        message = (
            f"Some rows have no score ({listed(gaps, 3)}). Each score uses the system's own rows, "
            "and a difference between two systems uses the rows that both have. To count the "
            "unscored rows as failures, give them a score in the file."
        )
        yield warning("missing-scores", message)
