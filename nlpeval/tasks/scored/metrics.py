"""Choose the logged metrics, and give each system a measure for each."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from nlpeval.core.measure import Measure
from nlpeval.core.notices import ChooseColumn, InputError, Notice, SetOption, warning
from nlpeval.core.options import ManyOf
from nlpeval.metrics.outside import direction_notice, is_error_score, parse_outside, scale_warnings
from nlpeval.tasks.scored.measures import aggregation_of, measures_of, spread
from nlpeval.tasks.scored.report import Figure, Report
from nlpeval.tasks.scored.reported import configured
from nlpeval.tasks.scored.rows import Paired
from nlpeval.utils.arrays import Mask
from nlpeval.utils.wording import counted, listed, quoted

LOGGED_METRICS = ManyOf(
    name="metrics",
    label="Metrics",
    help=(
        "A logged metric to keep, by its name in the scores. NAME:lower=true or NAME:lower=false "
        "says whether lower is better. The first is the one analysed."
    ),
    flags=("--metric", "-m"),
    default=(),
    unset="all that were logged",
    usual=lambda: {name: name for name in ("acc", "acc_norm", "exact_match")},
)


def logged_measures(
    paired: Paired, report: Report, custom: Collection[Figure], asked: Sequence[str]
) -> tuple[dict[str, list[Measure]], list[Notice]]:
    """Return each metric's measure for each system, with the metrics of most rows first.

    Args:
        paired: The systems' rows.
        report: What the harness said about the metrics.
        custom: The scores to leave out, because we cannot pool them as the task does.
        asked: The metrics that the user chose, if any.
    """
    uses = Counter(metric for rows in paired.rows.values() for r in rows for metric in r.scores)
    chosen = _chosen(asked, [name for name, _ in uses.most_common()], paired.first[0].fields)
    measures: dict[str, list[Measure]] = {}
    unshared, partly, notices = [], [], list[Notice]()
    unknown = [f"{metric} on {subtask}" for subtask, metric in custom if metric in chosen]
    for metric, direction in chosen.items():
        name = metric.partition(",")[0]
        direction = report.lower_is_better.get(name) if direction is None else direction
        for key, aggregation, has in _by_aggregation(metric, paired, report, custom):
            if not has.all(axis=0).any():
                unshared.append(key)
                continue
            values = [
                [rows[place].scores[metric] for place in np.flatnonzero(own).tolist()]
                for rows, own in zip(paired.rows.values(), has, strict=True)
            ]
            if (of_systems := measures_of(aggregation, values)) is None:
                unknown.append(key)
                continue
            is_lower_better = not of_systems[0].higher_is_better if direction is None else direction
            if aggregation == "mean":
                scores = dict(zip(paired.rows, map(np.array, values), strict=True))
                notices += scale_warnings(key, scores)
                if direction is None and is_error_score(name, np.hstack(list(scores.values()))):
                    is_lower_better = True
                    notices.append(direction_notice(metric, asked or list(chosen)))
            if lacking := _lacking(has, paired):
                partly.append(f"{key}: {counted(lacking, 'row')}")
            measures[key] = [
                replace(
                    spread(measure, own).with_display(title=key),
                    higher_is_better=not is_lower_better,
                    has_missing_rows=bool((has != has[0]).any()),
                )
                for measure, own in zip(of_systems, has, strict=True)
            ]
    if not measures and unknown:
        raise InputError(f"Only the task's own code can compute {listed(unknown)} from the rows.")
    if not measures:
        raise InputError(
            f"No score is in every log as a number (they have {listed(uses) or 'none'}). Give "
            "runs that were scored alike, or give their columns of scores one name."
        )
    return measures, [*_metric_notices(unshared, unknown, partly), *notices]


def _by_aggregation(
    metric: str, paired: Paired, report: Report, custom: Collection[Figure]
) -> Iterator[tuple[str, str, Mask]]:
    """Yield a key, an aggregation, and which systems have which rows, as systems × rows.

    Subtasks that pool one metric in different ways, as binary and weighted F1, get different keys.
    """
    has = np.array([[metric in row.scores for row in rows] for rows in paired.rows.values()])
    examples = {
        subtask: row.scores[metric]
        for rows in paired.rows.values()
        for subtask, row in zip(paired.subtasks, rows, strict=True)
        if metric in row.scores and (subtask, metric) not in custom
    }
    subtasks: dict[str, list[str]] = {}
    for subtask, value in examples.items():
        setting = configured(report, subtask, metric)
        aggregation = aggregation_of(metric.partition(",")[0], value, setting)
        subtasks.setdefault(aggregation, []).append(subtask)
    for aggregation, names in subtasks.items():
        is_plain = len(subtasks) == 1 or aggregation == metric
        key = metric if is_plain else f"{metric},{aggregation}"
        yield key, aggregation, has & np.isin(paired.subtasks, names)


def _chosen(
    asked: Sequence[str], logged: Sequence[str], fields: Collection[str]
) -> dict[str, bool | None]:
    """Return the metrics to score, each with whether the user said that lower is better.

    A name without a filter stands for the metric under each of its filters.
    """
    chosen: dict[str, bool | None] = {}
    for name in map(str.lower, asked):
        is_lower_better = None
        if name not in logged and ":" in name:
            spec = parse_outside(name)
            name, is_lower_better = spec.name, spec.is_lower_better
        filtered = [metric for metric in logged if metric.partition(",")[0] == name]
        if name not in logged and not filtered:
            raise _no_such_score(name, logged, fields)
        chosen |= dict.fromkeys([name] if name in logged else filtered, is_lower_better)
    return chosen or dict.fromkeys(logged)


def _no_such_score(name: str, logged: Sequence[str], fields: Collection[str]) -> InputError:
    message = f"No log has the score {quoted(name)}. Choose among {listed(map(quoted, logged), 20)}"
    if name in map(str.lower, fields):
        remedy = ChooseColumn("score", tuple(fields), takes_several=True)
        return InputError(f"{message}, or in a table choose that column for the scores.", remedy)
    return InputError(f"{message}.", SetOption(LOGGED_METRICS.name))


def _lacking(has: Mask, paired: Paired) -> int:
    """Count the rows that a system has logged without a score that others of the subtask have."""
    subtasks = np.array(paired.subtasks)
    is_scored = np.isin(subtasks, subtasks[has.any(axis=0)])
    return int(((paired.present & ~has).any(axis=0) & is_scored).sum())


def _metric_notices(unshared: list[str], unknown: list[str], partly: list[str]) -> Iterator[Notice]:
    if unshared:
        message = f"Scores that only some systems have are left out: {listed(unshared)}."
        yield Notice("unshared-metrics", message)
    if unknown:
        message = f"Scores that only the task's own code can pool are left out: {listed(unknown)}."
        yield warning("unknown-metrics", message)
    if partly:
        message = (
            f"Some rows have no score ({listed(partly, 3)}). Each system's score is on the rows "
            "that it has, and each difference is on the rows that both systems have. If those "
            "rows failed, give them a score."
        )
        yield warning("missing-scores", message)
