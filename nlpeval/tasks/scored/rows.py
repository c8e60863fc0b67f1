"""The dataset as each system's scored rows. A row that a system lacks has no scores."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from nlpeval.inputs.adapters.logs import flattened
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.scored.tables import SCORE, numeric_columns
from nlpeval.utils.arrays import Mask

Logged = float | list[Any]  # A row's score, or what a corpus metric pools.


@dataclass(kw_only=True, slots=True)
class Row:
    """What one system did on one example. A log's table has a column for each attribute."""

    subtask: str = ""
    input: str = ""
    target: str = ""
    prompt: str = ""  # As the model saw it.
    output: str | None = None  # Generated text, if the model wrote any.
    scores: Mapping[str, Logged] = field(default_factory=dict)  # Only the metrics that it has.
    fields: Mapping[str, object] = field(default_factory=dict)
    choices: Sequence[tuple[str, float]] = ()  # Each with its probability.
    answers: Mapping[str, str] = field(default_factory=dict)  # By the filter or the scorer.
    explanations: Mapping[str, str] = field(default_factory=dict)  # By the scorer.
    epochs: Sequence[Mapping[str, float]] = ()  # Each repeat's scores, if there are several.

    @property
    def extracted(self) -> dict[str, str]:
        """The answers that were extracted from the output, and differ from it."""
        if self.output is None:
            return {}
        output = self.output.strip().lower()
        return {name: text for name, text in self.answers.items() if text.strip().lower() != output}


@dataclass(frozen=True)
class Paired:
    """Every system's row for every example."""

    ids: Sequence[str]
    subtasks: Sequence[str]  # Of each row.
    rows: Mapping[str, Sequence[Row]]  # By system.
    present: Mask  # Whether each system logged each row, as systems × rows.

    @property
    def first(self) -> Sequence[Row]:
        return next(iter(self.rows.values()))


def paired_rows(dataset: Dataset, logged: Collection[str | None], asked: Sequence[str]) -> Paired:
    """Return the systems' rows.

    Args:
        dataset: What the pipeline read.
        logged: The owners of the systems that a harness logged. The others are plain tables.
        asked: The chosen metrics. In a table, these can be any columns of numbers.
    """
    present = np.array([[row is not None for row in each.rows] for each in dataset.systems])
    rows = {
        each.name: list(_log_rows(each) if each.owner in logged else _table_rows(each.table, asked))
        for each in dataset.systems
    }
    by_system = list(rows.values())
    holders = present.argmax(axis=0).tolist()  # The first system that has each row.
    for system, place in np.argwhere(~present).tolist():
        row = by_system[holders[place]][place]
        by_system[system][place] = Row(
            subtask=row.subtask, input=row.input, target=row.target, fields=row.fields
        )
    subtasks = [row.subtask for row in by_system[0]]
    if all(len({row.subtask for row in own}) == 1 for own in by_system):
        ids = [name.removeprefix(f"{subtasks[0]}/") for name in dataset.ids]
        return Paired(ids, subtasks, rows, present)
    return Paired(dataset.ids, subtasks, rows, present)


def _log_rows(system: SystemOutputs) -> Iterator[Row]:
    columns = {**system.table.columns, "output": system.outputs}
    names = [each.name for each in fields(Row) if each.name in columns]
    for cells in zip(*(columns[name] for name in names), strict=True):
        pairs = zip(names, cells, strict=True)
        yield Row(**{name: cell for name, cell in pairs if cell or name == "output"})


def _table_rows(table: Table, asked: Sequence[str]) -> Iterator[Row]:
    free, chosen = table.free_columns(), {name.lower().partition(":")[0] for name in asked}
    added = numeric_columns(table, [name for name in free if name.lower() in chosen])
    columns = [*table.roles[SCORE.name], *added]
    scores = {name.lower(): SCORE.kind.convert(table, name) for name in columns}
    used = {*added, *(name for names in table.roles.values() for name in names)}
    for row in range(len(table)):
        texts = {role: values[row] for role, values in table.values.items()}
        record = flattened({name: cells[row] for name, cells in free.items()})
        yield Row(
            subtask=texts.get("subtask") or "",
            input=texts.get("input") or "",
            target=texts.get("target") or "",
            output=texts.get("output"),
            scores={name: own[row] for name, own in scores.items() if not math.isnan(own[row])},
            fields={path: cell for path, cell in record.items() if path not in used},
            explanations={"judge": texts["explanation"]} if texts.get("explanation") else {},
        )
