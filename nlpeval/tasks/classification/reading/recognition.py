"""Recognising which GLUE task a file is for, by its name, columns, labels or length."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from nlpeval.core.notices import Notice
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.questions import question
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.classification.labels import spellings_in
from nlpeval.tasks.classification.reading.layouts import original_columns
from nlpeval.tasks.classification.roles import PREDICTION
from nlpeval.tasks.classification.variants import TaskVariant, variant_named, variants
from nlpeval.utils.wording import listed, normalised_name, quoted

_ROUND = 50  # A length that is a multiple of this may be any sample's, and so identifies no task.
_ENOUGH_NUMBERS = 10  # With fewer rows, real scores could all be 0, 1 or 2 by chance.
_SPLIT = re.compile(r"(?<![a-z])(dev|val|validation|test)(?![a-z])")


def variant_of_path(path: PurePosixPath) -> TaskVariant | None:
    """Return the task that a path names, as in `cola-dev.csv` or `MNLI/dev_matched.tsv`."""
    stem = _SPLIT.sub("", path.name.split(".")[0].lower())
    folder = normalised_name(path.parent.name)
    names = stem, *(folder + word for word in re.findall(r"[^\W_]+", stem) if folder), folder
    return next(filter(None, map(variant_named, names)), None)


def variant_of_gold(table: Table) -> TaskVariant | None:
    """Identify a gold table's task by its row count, or else by its columns. `None` if unclear."""
    sized = [each for each in variants().values() if _has_dev_size(each, table)]
    laid_out = [each for each in variants().values() if _has_layout(each, table)]
    return next((fitting[0] for fitting in (sized, laid_out) if len(fitting) == 1), None)


def task_questions(variant: TaskVariant, data: Dataset) -> Iterator[Notice]:
    """Ask if the gold file looks like predictions, or if a file looks like another task's."""
    gold, column = data.table, data.table.roles[variant.label.name][0]
    if PREDICTION.among([column]) and variant.label.name not in gold.chosen:
        statement = (
            f"its labels are in a column named {quoted(column)}, so it may hold predictions. "
            "Give the gold data first."
        )
        yield question(gold.name, "swapped-files", statement)
    if variant.benchmarks and (found := next(_other_tasks(variant, data), None)):
        table, other, evidence = found
        statement = f"it looks like a file for {other}, not for {variant.title}. Check the task."
        as_given = f"Score it as {variant.title}"
        yield question(table.name, "another-task", statement, as_given=as_given, evidence=evidence)


def _other_tasks(variant: TaskVariant, data: Dataset) -> Iterator[tuple[Table, str, str]]:
    """Yield each table that looks like another task's, with that task's title and the evidence."""
    gold, files = data.table, [system.table for system in data.systems]
    is_official = len(gold) in variant.rows.values()
    paths = {} if is_official else {gold: _path(gold)}
    # A folder of predictions, or a file for a diagnostic set, may be named after the training data.
    if variant.averaged_as:
        paths |= {table: PurePosixPath(_path(table).name) for table in files if table.system}
    for table, path in paths.items():
        named = variant_of_path(path)
        if named and (named.averaged_as or named.name) != (variant.averaged_as or variant.name):
            yield table, named.title, "judging by its name"
    for other in () if is_official else variants().values():
        if _has_dev_size(other, gold):
            yield gold, other.title, f"it has {len(gold):,} rows"
        if _texts_in(other, gold) == len(other.texts) > _texts_in(variant, gold):
            yield gold, "another task", f"it has the columns {listed(gold.columns, 8)}"
    if variant.kind == "number" and len(gold) >= _ENOUGH_NUMBERS:
        for table, cells in [(gold, data.gold), *((e.table, e.outputs) for e in data.systems)]:
            if {"0", "1"} <= spellings_in(cells) <= {"0", "1", "2"}:
                yield table, "a task with classes", "its only values are 0, 1 or 2"


def _path(table: Table) -> PurePosixPath:
    return PurePosixPath(table.name.replace("\\", "/"))


def _texts_in(variant: TaskVariant, table: Table) -> int:
    """Return how many of the task's input texts the table has a column for."""
    columns = list(original_columns(variant, table).values() or table.columns)
    return sum(bool(role.among(columns)) for role in variant.text_roles)


def _has_dev_size(variant: TaskVariant, table: Table) -> bool:
    has_size = len(table) == variant.rows["dev"] and len(table) % _ROUND != 0
    return has_size and _texts_in(variant, table) == len(variant.texts)


def _has_layout(variant: TaskVariant, table: Table) -> bool:
    """Return whether the table has the columns and typical values of the task's original file."""
    columns = {plain_name(name): cells for name, cells in table.columns.items()}
    if not variant.header or not set(variant.header.split()) <= columns.keys():
        return bool(original_columns(variant, table))
    return all(spellings_in(columns[n]) <= set(v.split()) for n, v in variant.values.items())
