"""Each system's log as an evaluation."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nlpeval.core.arrays import Mask
from nlpeval.core.evaluation import Columns, Evaluation, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import ChooseColumn, InputError, Notice, SetOption, warning, warning_about
from nlpeval.core.options import ManyOf
from nlpeval.core.request import Cache, Request
from nlpeval.core.wording import counted, listed, quoted
from nlpeval.metrics.output_checks.suites import AnswerChecks
from nlpeval.metrics.outside import direction_warnings, parse_outside, scale_warnings
from nlpeval.tasks.scored.features import Fields, output_features, row_features, sort_fields
from nlpeval.tasks.scored.log import Log, Row
from nlpeval.tasks.scored.measures import are_numbers, as_logged, measures_of, spread
from nlpeval.tasks.scored.pairing import Paired, pair
from nlpeval.tasks.scored.reading import read_systems
from nlpeval.tasks.sets import default_sets
from nlpeval.tasks.table_systems import WITHOUT

LOGGED_METRICS = ManyOf(
    name="metrics",
    label="Metrics",
    help=(
        "A logged metric to keep, by its name in the scores; NAME:lower=true if lower is better. "
        "The first is the one analysed."
    ),
    flags=("--metric", "-m"),
    default=(),
    unset="all that were logged",
    usual=lambda: {name: name for name in ("acc", "acc_norm", "exact_match")},
)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class LoggedEvaluation(Evaluation):
    rows: Sequence[Sequence[Row]]  # For each system.


def evaluate(request: Request, cache: Cache) -> LoggedEvaluation:
    logs = read_systems(request, cache)
    paired = pair(logs, already_without=request.get(WITHOUT))
    measures, of_metrics = _measures(paired, logs, request.get(LOGGED_METRICS))
    fields, own_fields = sort_fields(paired)
    first = paired.first
    texts = {"input": [row.input for row in first], "target": [row.target for row in first]}
    return LoggedEvaluation(
        task="compare",
        unit="example",
        ids=paired.ids,
        inputs=texts["input"],
        texts={name: cells for name, cells in texts.items() if any(cells)},
        describe=partial(row_features, paired, fields),
        extras=fields,
        sets=default_sets("subtask", fields),
        systems=[
            _system(name, rows, measures[name], own_fields[name])
            for name, rows in paired.rows.items()
        ],
        rows=list(paired.rows.values()),
        notices=[
            *(notice for log in logs.values() for notice in log.notices),
            *paired.notices,
            *of_metrics,
            *(notice for name, log in logs.items() for notice in _against_reported(name, log)),
        ],
        readings=[
            replace(reading, paired=reading.paired or "by id") if len(logs) > 1 else reading
            for log in logs.values()
            for reading in log.readings
        ],
    )


def keep_places(evaluation: LoggedEvaluation, places: Sequence[int]) -> LoggedEvaluation:
    return replace(evaluation, rows=[evaluation.rows[place] for place in places])


def _measures(
    paired: Paired, logs: Mapping[str, Log], asked: Sequence[str]
) -> tuple[dict[str, dict[str, Measure]], list[Notice]]:
    """A metric counts the rows on which every system has it. Those with most rows come first."""
    measures: dict[str, dict[str, Measure]] = {name: {} for name in logs}
    unshared, unknown, partly = [], [], []
    uses = Counter(metric for rows in paired.rows.values() for r in rows for metric in r.scores)
    doubts: list[Notice] = []
    chosen = _chosen(asked, [name for name, _ in uses.most_common()], paired.first[0].fields)
    for metric, is_lower_better in chosen.items():
        has = np.array([[metric in row.scores for row in rows] for rows in paired.rows.values()])
        if not (in_all := np.asarray(has.all(axis=0))).any():
            unshared.append(metric)
            continue
        places = np.flatnonzero(in_all).tolist()
        values = [[rows[place].scores[metric] for place in places] for rows in paired.rows.values()]
        if is_lower_better is None and any(metric in log.lower_is_better for log in logs.values()):
            is_lower_better = True
        if (of_systems := measures_of(metric, values, is_lower_better=is_lower_better)) is None:
            unknown.append(metric)
            continue
        if of_systems[0].higher_is_better:
            lowest = min(each.value() or 0 for each in of_systems)
            doubts += direction_warnings(metric, lowest, asked or list(chosen))
        if are_numbers(values):
            doubts += scale_warnings(metric, dict(zip(logs, np.array(values), strict=True)))
        if lacking := _lacking(has, paired.subtasks):
            partly.append(f"{metric}: {counted(lacking, 'row')}")
        for name, measure in zip(logs, of_systems, strict=True):
            measures[name][metric] = spread(measure, in_all)
    if not any(measures.values()):
        raise InputError(
            f"No score is in every log as a number (they have {listed(uses) or 'none'}). Give "
            "runs that were scored alike, or give their columns of scores one name."
        )
    return measures, [*_metric_notices(unshared, unknown, partly), *doubts]


def _chosen(
    asked: Sequence[str], logged: Sequence[str], fields: Collection[str]
) -> dict[str, bool | None]:
    """Each with whether lower is better, if that was said.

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


def _lacking(has: Mask, subtasks: Sequence[str]) -> int:
    """How many rows lack a score that others of their subtask have."""
    scored = {subtasks[row] for row in np.flatnonzero(has.any(axis=0)).tolist()}
    return sum(subtasks[row] in scored for row in np.flatnonzero(~has.all(axis=0)).tolist())


def _metric_notices(unshared: list[str], unknown: list[str], partly: list[str]) -> Iterator[Notice]:
    if unshared:
        message = f"Scores that only some systems have are left out: {listed(unshared)}."
        yield Notice("unshared-metrics", message)
    if unknown:
        message = f"Scores that only the task's own code can pool are left out: {listed(unknown)}."
        yield warning("unknown-metrics", message)
    if partly:
        message = (
            f"A row that lacks a score in one system counts for none ({listed(partly, 3)}). "
            "If those rows failed, give them a score."
        )
        yield warning("missing-scores", message)


def _against_reported(name: str, log: Log) -> Iterator[Notice]:
    """On all of the log's own rows, whichever of them the other systems have."""
    by_subtask: dict[str, list[Row]] = {}
    for (subtask, _), row in log.rows.items():
        by_subtask.setdefault(subtask, []).append(row)
    differing = []
    for (subtask, metric), theirs in log.reported.items():
        values = [row.scores[metric] for row in by_subtask[subtask] if metric in row.scores]
        measures = measures_of(metric, [values]) if values else None
        ours = as_logged(measures[0]) if measures else None
        if ours is not None and not math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-6):
            differing.append(f"{metric} on {subtask} is {ours:.4f}, not {theirs:.4f}")
    if differing:
        statement = (
            "the rows do not give the figure that the harness reported. Check that the log is "
            "whole, and that the task does not pool its rows in a way of its own."
        )
        evidence = differing[0] + (f", and {len(differing) - 1} more" if differing[1:] else "")
        yield warning_about(name, "differs-from-reported", statement, evidence=evidence)


def _system(
    name: str, rows: Sequence[Row], measures: dict[str, Measure], output_fields: Fields
) -> System:
    confidence = np.array([max((p for _, p in row.choices), default=np.nan) for row in rows])
    has_confidence = np.isfinite(confidence)
    is_counted = next(iter(measures.values())).counted()
    return System(
        name=name,
        measures=measures,
        outputs=_outputs(rows),
        describe=partial(output_features, rows, output_fields),
        row_measure=_right_labels(rows),
        confidence=confidence if has_confidence[is_counted].all() else None,
        check=partial(_flags, rows),
    )


def _right_labels(rows: Sequence[Row]) -> Measure | None:
    """F1 and MCC give a row no score, but its pair of labels says whether it is right."""

    def labels(row: Row) -> list[object]:
        logged = (v for name, v in row.scores.items() if name.partition(",")[0] in ("f1", "mcc"))
        return next((value for value in logged if isinstance(value, list) and len(value) == 2), [])

    if not any(pairs := list(map(labels, rows))):
        return None
    is_right = [bool(each) and each[0] == each[1] for each in pairs]
    return mean_of("Accuracy", is_right, counts=list(map(bool, pairs)))


def _outputs(rows: Sequence[Row]) -> Columns:
    def given(row: Row) -> str:
        return (
            max(row.choices, key=lambda choice: choice[1])[0] if row.choices else row.output or ""
        )

    columns = {
        "output": list(map(given, rows)),
        "answer": ["; ".join(dict.fromkeys(row.extracted.values())) for row in rows],
    }
    return {name: cells for name, cells in columns.items() if any(cells)}


def _flags(rows: Sequence[Row]) -> Mapping[str, Mask]:
    if all(row.output is None for row in rows):
        return {}
    checks = AnswerChecks([[row.target] for row in rows], questions=[row.input for row in rows])
    blank = [row.output is not None and not row.output.strip() for row in rows]
    return checks.flags([row.output or "" for row in rows], blank=blank)
