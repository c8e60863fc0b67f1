"""Building an evaluation from the systems' logs and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import or_

import numpy as np

from nlpeval.checks.outputs.suites import AnswerChecks
from nlpeval.core.errors import Repair
from nlpeval.core.evaluation import Documents, Evaluation, Features, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.request import Request
from nlpeval.inputs.adapters.pairwise import WIN_RATE
from nlpeval.inputs.tables.roles import Role
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.common.sets import default_sets
from nlpeval.tasks.scored.reading.logs import read_logs
from nlpeval.tasks.scored.reading.report import HarnessReport, base_metric
from nlpeval.tasks.scored.reading.roles import INPUT
from nlpeval.tasks.scored.reading.rows import LoggedRow, PairedRows, missing_row_notices, pair_rows
from nlpeval.tasks.scored.scoring.errors import logged_repairs
from nlpeval.tasks.scored.scoring.features import (
    SUBTASK,
    Fields,
    output_features,
    row_features,
    split_fields,
)
from nlpeval.tasks.scored.scoring.groups import weighted_as_groups
from nlpeval.tasks.scored.scoring.metrics import LOGGED_METRICS, LoggedMeasure, logged_measures
from nlpeval.tasks.scored.scoring.reported import TotalsCheck
from nlpeval.tasks.scored.scoring.samples import (
    asked_pass_metrics,
    solved_features,
    verdict_metric,
    with_pass_metrics,
)
from nlpeval.tasks.scored.scoring.win_rate import as_win_rate, verdict_features, verdict_notices
from nlpeval.utils.arrays import Mask
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import quoted

# Stored tags and notes are keyed by the first of these columns, so this order must not change.
_TAG_KEY = Role("tag key", "question source(_text)? src(_sent|_text)? input prompt text sentence")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class LoggedEvaluation(Evaluation):
    """An evaluation that also stores each system's logged rows, for the example cards.

    `rows` is keyed by `System.read_as`, the name under which the log was read.
    """

    rows: Mapping[str, Sequence[LoggedRow]]


def evaluate(request: Request, cache: Cache) -> LoggedEvaluation:
    """Read a request's logs and tables, and aggregate their scores."""
    dataset, reports = read_logs(request, cache)
    asked = request.get(LOGGED_METRICS)
    paired, check = pair_rows(dataset, reports, asked), TotalsCheck()
    logged = {each.name: reports[each.owner] for each in dataset.systems if each.owner in reports}
    for name, own_report in logged.items():
        check.add(name, paired.rows[name], own_report)
    report = reduce(or_, logged.values(), HarnessReport())
    estimated = asked_pass_metrics(paired, asked)
    names = [name for name in asked if name not in estimated]
    means, notices = logged_measures(paired, report, check.custom, names)
    if WIN_RATE in means and any(row.opponent for row in paired.first):
        means[WIN_RATE] = list(map(as_win_rate, paired.rows.values(), means[WIN_RATE]))
        notices += verdict_notices(paired)
    verdict = verdict_metric(paired, means) if estimated or paired.has_samples else None
    measures = with_pass_metrics(paired, means, verdict, asked, is_log=bool(logged))
    fields, own_fields = split_fields(paired)
    if groups := {group: report.subtasks_in(group) for group in check.groups}:
        of_subtask = {
            name: [g for g in groups if name in groups[g]] for name in set(paired.subtasks)
        }
        fields = {"group": [of_subtask[name] for name in paired.subtasks], **fields}
    sets = default_sets(SUBTASK, fields)
    inputs, targets = [row.input for row in paired.first], [row.target for row in paired.first]
    texts = {"input": inputs, "target": targets}
    texts["opponent's output"] = [row.opponent_output for row in paired.first]
    return LoggedEvaluation(
        task="compare",
        unit="example",
        ids=paired.ids,
        inputs=inputs,
        identities=() if dataset.table.system in reports else _identities(dataset.table),
        texts={name: cells for name, cells in texts.items() if any(cells)},
        describe=partial(row_features, paired, fields),
        extras=fields,
        sets=sets and weighted_as_groups(sets, groups, check.by_size),
        systems=[
            _system(
                name,
                rows,
                {key: measures[key][place] for key in measures},
                own_fields[name],
                verdict,
            )
            for place, (name, rows) in enumerate(paired.rows.items())
        ],
        documents=_documents(paired, report.clusters) if report.clusters else None,
        rows=paired.rows,
        notices=[*dataset.notices, *missing_row_notices(paired), *notices, *check.notices],
        readings=dataset.readings,
    )


def _identities(table: Table) -> Sequence[str]:
    """Return the text that identifies each row when the user's tags and notes are saved.

    The result is empty if the user chose the input column, since the inputs are then used.
    """
    if INPUT.name in table.chosen:
        return ()
    columns = _TAG_KEY.among(list(table.columns))
    return INPUT.kind.convert(table, columns[0]) if columns else [""] * len(table)


def _documents(paired: PairedRows, clusters: Mapping[str, str]) -> Documents:
    """Group the rows for resampling, by the field that the log's clustered standard error uses."""
    pairs = zip(paired.subtasks, paired.first, strict=True)
    names = [
        (name, row.fields.get(clusters[name])) if name in clusters else None for name, row in pairs
    ]
    return Documents(f"{quoted(next(iter(clusters.values())))} group", names, is_declared=True)


def _system(
    name: str,
    rows: Sequence[LoggedRow],
    logged: Mapping[str, LoggedMeasure],
    fields: Fields,
    verdict: str | None,
) -> System:
    def describe() -> Features:
        outcomes = {**solved_features(rows, verdict), **verdict_features(rows)}
        return {**output_features(rows, fields), **outcomes}

    def repairs(metric: str) -> list[Repair]:
        own = logged[metric].repairs
        return own() if own else logged_repairs(rows, logged[metric], metric)

    measures = {key: each.measure for key, each in logged.items()}
    confidence = np.array([max((p for _, p in row.choices), default=np.nan) for row in rows])
    is_counted = next(iter(measures.values())).counted()
    outputs = {"output": [row.chosen for row in rows]}
    outputs["answer"] = ["; ".join(dict.fromkeys(row.extracted.values())) for row in rows]
    return System(
        name=name,
        measures=measures,
        outputs={column: cells for column, cells in outputs.items() if any(cells)},
        describe=describe,
        row_measure=_label_accuracy(rows),
        confidence=confidence if np.isfinite(confidence[is_counted]).all() else None,
        check=partial(_check_outputs, rows),
        repairs=repairs,
    )


def _label_accuracy(rows: Sequence[LoggedRow]) -> Measure | None:
    """Return whether each row is right, from the pair of labels that is logged for F1 or MCC."""

    def labels(row: LoggedRow) -> list[object]:
        logged = (value for name, value in row.scores.items() if base_metric(name) in ("f1", "mcc"))
        return next((value for value in logged if isinstance(value, list) and len(value) == 2), [])

    if not any(pairs := list(map(labels, rows))):
        return None
    is_right = [bool(each) and each[0] == each[1] for each in pairs]
    return mean_of("Accuracy", is_right, counts=list(map(bool, pairs)))


def _check_outputs(rows: Sequence[LoggedRow]) -> Mapping[str, Mask]:
    if all(row.output is None for row in rows):
        return {}
    checks = AnswerChecks([[row.target] for row in rows], questions=[row.input for row in rows])
    blank = [row.output is not None and not row.output.strip() for row in rows]
    return checks.flags([row.output or "" for row in rows], blank=blank)
