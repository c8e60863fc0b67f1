"""Which task a file is for, judged by its name, its columns, its labels or its length."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath

from nlpeval.core.notices import Notice
from nlpeval.core.questions import question
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.classification.labels import spellings_in
from nlpeval.tasks.classification.roles import PREDICTION
from nlpeval.tasks.classification.variants import Variant, variant_named, variants
from nlpeval.utils.wording import listed, normalised_name, quoted

_ROUND = 50  # A length that this divides is as likely a sample's as an official set's.
_ENOUGH_NUMBERS = 10
_SPLIT = re.compile(r"(?<![a-z])(dev|val|validation|test)(?![a-z])")


def variant_of_path(path: PurePosixPath) -> Variant | None:
    """Return the task in a file's or its folder's name: `cola-dev.csv`, `MNLI/dev_matched.tsv`."""
    stem, folder = (
        _SPLIT.sub("", path.name.split(".")[0].lower()),
        normalised_name(path.parent.name),
    )
    names = stem, *(folder + word for word in re.findall(r"[^\W_]+", stem) if folder), folder
    return next(filter(None, map(variant_named, names)), None)


def variant_of_gold(table: Table) -> Variant | None:
    """Return the one task whose dev set has this length and these texts, or else these columns."""
    sized = [each for each in variants().values() if _has_dev_size(each, table)]
    laid_out = [each for each in variants().values() if _has_layout(each, table)]
    return next((fitting[0] for fitting in (sized, laid_out) if len(fitting) == 1), None)


def task_questions(variant: Variant, data: Dataset) -> Iterator[Notice]:
    """Ask about a file that looks like another task's, or like predictions in the gold's place."""
    gold, column = data.table, data.table.roles[variant.label.name][0]
    if PREDICTION.among([column]) and variant.label.name not in gold.chosen:
        statement = f"its labels are in a column named {quoted(column)}. Give the gold data first."
        yield question(gold.name, "swapped-files", statement)
    for name, other, evidence in (
        islice(_other_tasks(variant, data), 1) if variant.benchmarks else ()
    ):
        statement = f"it looks like a file for {other}, not for {variant.title}. Check the task."
        as_given = f"Score it as {variant.title}"
        yield question(name, "another-task", statement, as_given=as_given, evidence=evidence)


def _other_tasks(variant: Variant, data: Dataset) -> Iterator[tuple[str, str, str]]:
    """Yield a file's name, the task that it looks like, and the evidence."""
    gold, files = data.table, [system.table for system in data.systems]
    is_official = len(gold) in variant.rows.values()
    paths = {} if is_official else {gold.name: _path(gold)}
    # A folder of predictions, or a file for a diagnostic set, may be named after the training data.
    paths |= {
        t.name: PurePosixPath(_path(t).name) for t in files if t.system and variant.averaged_as
    }
    for name, path in paths.items():
        named = variant_of_path(path)
        if named and (named.averaged_as or named.name) != (variant.averaged_as or variant.name):
            yield name, named.title, "its name"
    for other in () if is_official else variants().values():
        if _has_dev_size(other, gold):
            yield gold.name, other.title, f"its {len(gold):,} rows"
        if _texts_in(other, gold) == len(other.texts) > _texts_in(variant, gold):
            yield gold.name, "another task", f"the columns {listed(gold.columns, 8)}"
    if variant.kind == "number" and len(gold) >= _ENOUGH_NUMBERS:
        sides = [data.gold, *(system.outputs for system in data.systems)]
        for table, cells in zip([gold, *files], sides, strict=True):
            if {"0", "1"} <= spellings_in(cells) <= {"0", "1", "2"}:
                yield table.name, "a task with classes", "no score but 0, 1 or 2"


def _path(table: Table) -> PurePosixPath:
    return PurePosixPath(table.name.replace("\\", "/"))


def _texts_in(variant: Variant, table: Table) -> int:
    """Return how many of the task's texts the table has a column for."""
    is_original = not table.has_header and list(table.columns)[-1] == str(len(variant.headerless))
    columns = variant.headerless if is_original else list(table.columns)
    return sum(bool(role.among(columns)) for role in variant.text_roles)


def _has_dev_size(variant: Variant, table: Table) -> bool:
    has_size = len(table) == variant.rows["dev"] and len(table) % _ROUND != 0
    return has_size and _texts_in(variant, table) == len(variant.texts)


def _has_layout(variant: Variant, table: Table) -> bool:
    """Return whether it has the original file's columns, with the values that they have there."""
    if not table.has_header:
        return _texts_in(variant, table) > 0
    columns = {plain_name(name): cells for name, cells in table.columns.items()}
    if not variant.header or not set(variant.header.split()) <= columns.keys():
        return False
    return all(spellings_in(columns[n]) <= set(v.split()) for n, v in variant.values.items())
