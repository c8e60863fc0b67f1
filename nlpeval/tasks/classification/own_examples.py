"""Our own table of examples, given back as the gold data with its predictions beside it."""

from collections.abc import Sequence
from dataclasses import replace

from nlpeval.formats.table import Table
from nlpeval.tasks.classification.features import (
    CATEGORY,
    CONFIDENCE,
    PREDICTED_LABEL,
    WRITTEN,
    category_columns,
)
from nlpeval.tasks.classification.labels import ID, PREDICTION, PROBABILITIES, STATED_CONFIDENCE
from nlpeval.tasks.classification.variants import Variant

_ROW_SCORES = ("accuracy", "mae", "exact", "f1", "parity")
_JOINT = " | "  # Between the parts of one cell.


def own_systems(table: Table) -> dict[str, tuple[str, str | None]]:
    """For each column of predictions that we wrote: its system, and its column of confidence."""
    systems = {}
    for prefix in _prefixes(table):
        confidence = prefix + CONFIDENCE if prefix + CONFIDENCE in table.columns else None
        systems[prefix + PREDICTED_LABEL] = (prefix.strip() or PREDICTED_LABEL, confidence)
    return systems


def computed_columns(table: Table) -> list[str]:
    """Those that follow from the predictions, and so are no features of the examples."""
    kinds = (*_ROW_SCORES, CONFIDENCE, WRITTEN)
    return [prefix + kind for prefix in _prefixes(table) for kind in kinds]


def as_gold(variant: Variant, table: Table) -> Table:
    """The table as it is, unless we wrote it."""
    if not (prefixes := _prefixes(table)):
        return table
    ours = [prefix + PREDICTED_LABEL for prefix in prefixes]
    added = PREDICTION.among(list(table.others([*ours, *computed_columns(table)])))
    columns = {name: list(map(_unescaped, cells)) for name, cells in table.columns.items()}
    for prefix in prefixes:
        if prefix + WRITTEN in columns:
            columns[prefix + PREDICTED_LABEL] = columns[prefix + WRITTEN]
    if categories := category_columns(columns):
        columns.pop(CATEGORY, None)
        for name in categories:
            columns[name] = [str(cell).replace(_JOINT, ";") for cell in columns[name]]
    if variant.kind == "text" and "answers" in columns:
        columns["answers"] = [str(cell).split(_JOINT) for cell in columns["answers"]]
    table = replace(table, columns=columns)
    if variant.row != "example":
        table = _with_a_row_for_each_example(variant, table, ours)
    usual = {PREDICTION: [*ours, *added], PROBABILITIES: []}
    for role, names in usual.items():
        if role.name not in table.chosen:
            table = table.using(role, *names)
    return table.using(STATED_CONFIDENCE)


def _prefixes(table: Table) -> list[str]:
    """We write each system's score on the row beside its prediction, under the same prefix."""
    names = (name for name in table.columns if name.split(" ")[-1] == PREDICTED_LABEL)
    prefixes = (name.removesuffix(PREDICTED_LABEL) for name in names)
    return [each for each in prefixes if any(each + kind in table.columns for kind in _ROW_SCORES)]


def _unescaped(cell: object) -> object:
    """In a CSV, an apostrophe keeps a spreadsheet from taking a cell for a formula."""
    is_escaped = isinstance(cell, str) and cell.startswith(("'-", "'+", "'=", "'@"))
    return str(cell)[1:] if is_escaped else cell


def _with_a_row_for_each_example(variant: Variant, table: Table, ours: Sequence[str]) -> Table:
    """A MultiRC question's options, or an AX-g pair, stand in one row."""
    id_column = table.require(ID)
    sizes = [len(cell.split(_JOINT)) for cell in table.texts(ours[0])]
    places = [(row, part) for row, size in enumerate(sizes) for part in range(size)]

    def part_of(cell: object, row: int, part: int) -> object:
        parts = cell.split(_JOINT) if isinstance(cell, str) else []
        return parts[part] if len(parts) == sizes[row] else cell

    columns = {
        name: [part_of(cells[row], row, part) for row, part in places]
        for name, cells in table.columns.items()
    }
    ids = table.keys(id_column)
    columns[id_column] = [
        str(2 * int(ids[row]) + part)
        if variant.row == "pair" and ids[row].isdecimal()
        else f"{ids[row]}/{part}"
        for row, part in places
    ]
    return replace(table, columns=columns, lines=[table.lines[row] for row, _ in places])
