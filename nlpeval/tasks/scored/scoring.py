"""Each system's log as an evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import or_

import numpy as np

from nlpeval.checks.outputs.suites import AnswerChecks
from nlpeval.core.evaluation import Columns, Documents, Evaluation, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError
from nlpeval.core.request import Request
from nlpeval.inputs.tables.roles import Role
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.common.sets import default_sets
from nlpeval.tasks.scored.coverage import (
    missing_row_notices,
    refuse_repeated_ids,
)
from nlpeval.tasks.scored.features import Fields, output_features, row_features, sort_fields
from nlpeval.tasks.scored.groups import leaves, weighted_as_groups
from nlpeval.tasks.scored.metrics import LOGGED_METRICS, logged_measures
from nlpeval.tasks.scored.reading import read_logs
from nlpeval.tasks.scored.report import Report
from nlpeval.tasks.scored.reported import reproduce, reproduction_notices
from nlpeval.tasks.scored.rows import Paired, Row, paired_rows
from nlpeval.tasks.scored.tables import INPUT
from nlpeval.utils.arrays import Mask
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import quoted

# Stored tags and notes are keyed by the first of these columns, so this order must not change.
_TAG_KEY = Role("tag key", "question source(_text)? src(_sent|_text)? input prompt text sentence")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class LoggedEvaluation(Evaluation):
    rows: Mapping[str, Sequence[Row]]  # By `System.read_as`.


def evaluate(request: Request, cache: Cache) -> LoggedEvaluation:
    """Score the rows of a request's logs and tables."""
    asked = request.get(LOGGED_METRICS)
    dataset, by_owner = read_logs(request, cache)
    refuse_repeated_ids(dataset)
    paired = paired_rows(dataset, by_owner, asked)
    if not paired.present.all(axis=0).any():
        raise InputError("No id is in every file. Give results for the same examples.")
    reports = {each.name: by_owner.get(each.owner or "", Report()) for each in dataset.systems}
    report = reduce(or_, reports.values())
    reproduced = {name: reproduce(paired.rows[name], own) for name, own in reports.items()}
    custom = dict.fromkeys(figure for each in reproduced.values() for figure in each.custom)
    measures, of_metrics = logged_measures(paired, report, custom, asked)
    fields, own_fields = sort_fields(paired)
    by_size = {
        group: all(each.by_size.get(group, True) for each in reproduced.values())
        for own in reproduced.values()
        for group in own.by_size
    }
    if by_size:
        members = {group: set(leaves(report, group)) for group in by_size}
        groups = [[name for name in members if each in members[name]] for each in paired.subtasks]
        fields = {"group": groups, **fields}
    sets = default_sets("subtask", fields)
    first = paired.first
    texts = {"input": [row.input for row in first], "target": [row.target for row in first]}
    return LoggedEvaluation(
        task="compare",
        unit="example",
        ids=paired.ids,
        inputs=texts["input"],
        identities=() if dataset.table.system in by_owner else _identities(dataset.table),
        texts={name: cells for name, cells in texts.items() if any(cells)},
        describe=partial(row_features, paired, fields),
        extras=fields,
        sets=sets and weighted_as_groups(sets, report, by_size),
        systems=[
            _system(name, rows, {key: measures[key][place] for key in measures}, own_fields[name])
            for place, (name, rows) in enumerate(paired.rows.items())
        ],
        documents=_documents(paired, report),
        rows=paired.rows,
        notices=[
            *dataset.notices,
            *missing_row_notices(paired),
            *of_metrics,
            *(
                notice
                for name, own in reports.items()
                for notice in reproduction_notices(name, reproduced[name], own.figures)
            ),
        ],
        readings=dataset.readings,
    )


def _identities(table: Table) -> Sequence[str]:
    """Return the texts that stored tags and notes are keyed by, if they are not the inputs."""
    if INPUT.name in table.chosen:
        return ()
    columns = _TAG_KEY.among(list(table.columns))
    return INPUT.kind.convert(table, columns[0]) if columns else [""] * len(table)


def _documents(paired: Paired, report: Report) -> Documents | None:
    """Return the clusters that the logs name for their standard errors."""
    if not report.clusters:
        return None
    names = [
        (subtask, row.fields.get(report.clusters[subtask])) if subtask in report.clusters else None
        for subtask, row in zip(paired.subtasks, paired.first, strict=True)
    ]
    unit = f"{quoted(next(iter(report.clusters.values())))} group"
    return Documents(unit, names, is_declared=True)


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
