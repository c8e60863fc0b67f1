"""Which task a file looks like: by its name, its columns, its labels or its length."""

import re
from pathlib import PurePosixPath

from nlpeval.core.notices import Severity
from nlpeval.core.wording import listed, squeezed
from nlpeval.formats.columns import plain_name
from nlpeval.formats.table import Table
from nlpeval.tasks.classification.labels import PREDICTION, spelling
from nlpeval.tasks.classification.variants import Variant, variant_named, variants

_ROUND = 50  # A length that this divides is as likely a sample's as an official set's.


def variant_of_path(path: PurePosixPath) -> Variant | None:
    """From the file's name, its folder's, or both: `MNLI-m.tsv`, `MNLI/dev_mismatched.tsv`."""
    stem, folder = path.name.split(".")[0], squeezed(path.parent.name)
    with_folder = (
        variant_named(folder + word) for word in re.split(r"[\W_]+", stem) if folder and word
    )
    return variant_named(stem) or next(filter(None, with_folder), None) or variant_named(folder)


def variant_of_gold(table: Table) -> Variant | None:
    """The one task whose dev set has this length and these texts, or else these columns."""
    sized = [each for each in _of_length(len(table), "dev") if _has_texts(each, table)]
    laid_out = [each for each in variants().values() if _has_layout(each, table)]
    return next((fitting[0] for fitting in (sized, laid_out) if len(fitting) == 1), None)


def noting_another_task(variant: Variant, gold: Table) -> Table:
    other, evidence = _other_task(variant, gold)
    if other is None:
        return gold
    return gold.noting(
        "another-task",
        f"it looks like the gold data of {other.title}, not of {variant.title}. Check the task.",
        evidence=evidence,
        severity=Severity.WARNING,
    )


def hint_for_gold(variant: Variant, gold: Table) -> str:
    """A sentence to end an error with, or nothing."""
    other, evidence = _other_task(variant, gold)
    return f" It looks like the gold data of {other.title} ({evidence})." if other else ""


def noting_another_name(variant: Variant, predictions: Table) -> Table:
    """A folder may be named for what a model was trained on, so only the file's name counts."""
    other = variant_named(_path(predictions).name.split(".")[0])
    if other is None or other is variant or not variant.averaged_as:
        return predictions
    if other.averaged_as == variant.averaged_as and len(predictions) == variant.rows.get("dev"):
        return predictions
    return predictions.noting(
        "another-task",
        f"it is named after {other.title}, but was scored as {variant.title}. Check the task.",
        severity=Severity.WARNING,
    )


def hint_for_predictions(variant: Variant, table: Table) -> str:
    """A sentence to end a warning or an error with, or nothing."""
    if not variant.benchmarks:
        return ""
    if len(table) != variant.rows.get("dev"):
        for split in ("dev", "test"):
            if len(table) == variant.rows.get(split):
                return f" It has the length of {variant.title}'s {split} set."
            if sized := _of_length(len(table), split):
                return f" It has the length of {sized[0].title}'s {split} set."
    column = table.find(PREDICTION)
    cells = {cell for cell in table.columns[column] if isinstance(cell, str)} if column else set()
    spellings = set(map(spelling, cells))
    if spellings and not spellings <= {*variant.labels, *variant.aliases}:
        titles = [each.title for each in variants().values() if spellings == set(each.labels)]
        if titles:
            return f" It has the labels of {listed(titles, 4)}."
    named = variant_of_path(_path(table))
    if named is not None and named.averaged_as != variant.averaged_as:
        return f" It is named after {named.title}."
    return ""


def _other_task(variant: Variant, gold: Table) -> tuple[Variant | None, str]:
    """With the evidence."""
    if not variant.benchmarks or len(gold) in variant.rows.values():
        return None, ""
    other = variant_of_gold(gold)
    if other is not None and other is not variant:
        if len(gold) == other.rows.get("dev"):
            return other, f"its {len(gold):,} rows"
        if other.averaged_as == variant.averaged_as == "MNLI":
            return other, "its genres"
        if not _has_texts(variant, gold):  # A user's own table may have another task's header.
            return other, "its columns"
    named = variant_of_path(_path(gold))
    if named is not None and named.averaged_as != variant.averaged_as:
        return named, "its name"
    return None, ""


def _path(table: Table) -> PurePosixPath:
    return PurePosixPath(table.name.replace("\\", "/"))


def _of_length(rows: int, split: str) -> list[Variant]:
    return [each for each in variants().values() if each.rows.get(split) == rows and rows % _ROUND]


def _has_texts(variant: Variant, table: Table) -> bool:
    return all(role.among(list(table.columns)) for role in variant.text_roles)


def _has_layout(variant: Variant, table: Table) -> bool:
    """Whether it has the columns of the original file, with the values that they have there."""
    if not table.has_header:
        return len(table.columns) > 2 and str(len(variant.headerless)) == list(table.columns)[-1]
    columns = {plain_name(name): cells for name, cells in table.columns.items()}
    if not variant.header or not set(variant.header.split()) <= columns.keys():
        return False
    return all(
        {spelling(str(cell)) for cell in columns[name]} <= set(values.split())
        for name, values in variant.values.items()
    )
