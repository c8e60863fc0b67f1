"""The layouts of GLUE, SuperGLUE and a user's own table, as a row for each labelled example."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from nlpeval.core.bundle import bundled
from nlpeval.core.results import InputError
from nlpeval.core.wording import counted, listed, quoted
from nlpeval.formats.columns import Chosen, Role
from nlpeval.formats.load import VALUE, Data, read_table
from nlpeval.formats.records import join, unnest, with_column
from nlpeval.formats.table import Table, as_number
from nlpeval.tasks.classification.labels import ID, LABEL, PREDICTION, PROBABILITIES


@dataclass(frozen=True)
class Task:
    """A row of `data/glue/tasks.toml`, which explains the fields."""

    name: str
    title: str
    texts: Mapping[str, str]
    metrics: Sequence[str]
    labels: Sequence[str] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    spellings: Sequence[str] = ()
    benchmarks: Sequence[str] = ()
    family: str = ""
    asks: str = ""
    example: str = ""
    headerless: Sequence[str] = ()
    averaged_as: str = ""

    @property
    def label(self) -> Role:
        return replace(LABEL, usual=LABEL.usual + (" score similarity" * (self.name == "stsb")))

    @property
    def text_roles(self) -> list[Role]:
        return [Role(name, usual) for name, usual in self.texts.items()]

    @property
    def roles(self) -> list[Role]:
        return [ID, self.label, PREDICTION, PROBABILITIES, *self.text_roles]


OWN_TABLE = Task(
    "classify",
    "Your own labels",
    {
        "text": "text sentence_?1? premise question1? input review content document",
        "second_text": "second_text text_?(2|b|pair) sentence_?2 hypothesis question2",
    },
    ("accuracy", "macro_f1", "mcc"),
)


@cache
def tasks() -> dict[str, Task]:
    rows = tomllib.loads(bundled("data", "glue", "tasks.toml").read_text("utf-8"))
    return {name: Task(name, **row) for name, row in rows.items()}


def squeezed(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def task_named(name: str) -> Task | None:
    fits = (t for t in tasks().values() if squeezed(name) in [squeezed(t.name), *t.spellings])
    return next(fits, None)


def require_task(name: str) -> Task:
    if (task := task_named(name)) is None:
        raise InputError(f"There is no task {quoted(name)}. Use one of: {', '.join(tasks())}.")
    return task


def read_gold(task: Task, data: Data, chosen: Chosen | None) -> Table:
    table = _flattened(task, read_table(data, task.roles, chosen, "gold"))
    if not table.has_header or (VALUE in table.columns and table.find(task.label) is None):
        table = _named(table, task)
    ids = table.find(ID)
    if filled := [c for role in task.text_roles if (c := table.find(role))]:
        table = table.without_rows_blank_in(filled)
    elif ids:
        table = table.without_rows_blank_in([ids])
    if task.name != "record":
        hidden = {"-1", ""}
        if table.find(task.label) is None and filled and "label" not in table.chosen:
            raise table.error(
                f"it has no labels, as in a hidden test set; its columns are "
                f"{listed(table.columns, 12)}. Use the dev set, or choose the label column "
                "(--column label=NAME)."
            )
        if set(table.keys(table.require(task.label))) <= hidden:
            raise table.error(
                "this split has no labels: they are all -1 or blank. Use the dev set."
            )
    return table


def _named(table: Table, task: Task) -> Table:
    """Name the columns of a file that has no header."""
    if "label" in table.chosen:
        return table
    if VALUE in table.columns:
        names = {VALUE: "label"}
    elif task.headerless and max(map(int, table.columns)) == len(task.headerless):
        names = {str(number): name for number, name in enumerate(task.headerless, 1)}
    elif len(table.columns) <= 1 + len(task.texts):

        def size(column: str) -> int:
            return len("".join(set(table.texts(column))))

        label = min(reversed(list(table.columns)), key=size)
        others = [column for column in table.columns if column != label]
        names = {label: "label"} | dict(zip(others, task.texts, strict=False))
    else:
        return table
    return replace(table, columns={names.get(c, c): cells for c, cells in table.columns.items()})


def _flattened(task: Task, table: Table) -> Table:
    """Open up SuperGLUE's nested records. Gold data and submissions nest alike."""

    def nested(column: str) -> bool:
        return column in table.columns and isinstance(table.columns[column][0], dict)

    if task.name == "wsc" and nested("target"):
        return unnest(table, "target")
    if task.name == "record":
        if "qas" in table.columns:
            return unnest(unnest(table, "passage"), "qas")
        if nested("idx"):
            return _keyed(table, "query")
    if task.name == "multirc":
        if nested("idx"):
            return _keyed(table, "paragraph", "question", "answer")
        if nested("passage"):
            table = unnest(unnest(table, "passage"), "questions", {"idx": "p", "text": "paragraph"})
            table = unnest(table, "answers", {"idx": "q"})
            parts = [table.keys(table.require(Role(name, name))) for name in ("p", "q", "idx")]
            table = replace(table, columns=table.others(["p", "q"]))
            return with_column(table, "idx", ["/".join(ids) for ids in zip(*parts, strict=True)])
    return table


def _keyed(table: Table, *parts: str) -> Table:
    """Hugging Face's `idx` objects as one string."""
    for row, cell in enumerate(cells := table.columns["idx"]):
        if not isinstance(cell, dict) or not cell.keys() >= set(parts):
            raise table.error(f"“idx” must have {listed(parts)}. Use Hugging Face's layout.", row)
    return with_column(table, "idx", ["/".join(str(cell[p]) for p in parts) for cell in cells])


def read_predictions(task: Task, name: str, data: Data, chosen: Chosen | None) -> Table:
    own = {role: names for role, names in (chosen or {}).items() if role != "label"}
    table = _flattened(task, read_table(data, (ID, LABEL, PREDICTION, PROBABILITIES), own, name))
    cells = table.columns.get(VALUE, ())
    if cells and all(isinstance(cell, list) and len(cell) == 1 for cell in cells):
        return with_column(table, VALUE, [cell[0] for cell in cells])  # An array of shape (n, 1)
    if list(table.columns) == ["1", "2"]:
        first = table.keys("1")
        are_scores = all(as_number(cell) is not None and "." in cell for cell in table.texts("1"))
        if len(set(first)) == len(first) and not are_scores:
            return replace(table, columns={"id": first, "prediction": table.columns["2"]})
    # Beside other columns, “label” may be a copy of the gold labels.
    label = None if table.find(PREDICTION) else table.find(LABEL)
    if label and table.others([label, table.find(ID), "score"]):
        message = f"{quoted(label)} was read as the predictions. If they are elsewhere,"
        return table.noting("label-as-prediction", f"{message} add --column prediction=NAME.")
    return table


def in_gold_order(ids: Sequence[str], table: Table) -> Table:
    """The predictions, one for each gold example. A label has no "missing" to score."""
    if (column := table.find(ID)) is not None:
        own, row_numbers = set(table.keys(column)), [str(row) for row in range(len(ids))]
        if own != set(ids) and own == set(row_numbers):  # Leaderboard files count rows from 0.
            ids = row_numbers
            table = table.noting("row-numbers", "its ids were read as row numbers.")
    rows, notices = join(ids, table, column, "example")
    if missing := [name for name, row in zip(ids, rows, strict=True) if row is None]:
        raise table.error(
            f"it has {counted(len(table), 'prediction')} for {counted(len(ids), 'example')}, and "
            f"lacks the ids {listed(missing)}. Check that both files are for the same split."
        )
    return replace(table.take([row for row in rows if row is not None]), notices=tuple(notices))
