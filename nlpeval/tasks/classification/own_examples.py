"""Our own table of examples, given back as the gold data with its predictions beside it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nlpeval.formats.columns import Role
from nlpeval.formats.given_back import ExamplesLayout
from nlpeval.formats.table import Table
from nlpeval.tasks.classification.features import (
    CATEGORY,
    CONFIDENCE,
    GOLD_LABEL,
    PREDICTED_LABEL,
    WRITTEN,
    category_columns,
)
from nlpeval.tasks.classification.labels import ID, PREDICTION, PROBABILITIES, STATED_CONFIDENCE
from nlpeval.tasks.classification.variants import Variant

_JOINT = " | "  # Between the parts of one cell.
_LABELS = ExamplesLayout(
    gold=GOLD_LABEL,
    output=PREDICTED_LABEL,
    is_computed=re.compile("accuracy|mae|exact|f1|parity").fullmatch,
)
_ANSWERS = replace(_LABELS, gold="answers", lists=["answers"])
_OURS = Role("our predictions", "")  # No name tells these; `as_gold` settles them.


def own_systems(table: Table) -> dict[str, tuple[str, str | None]]:
    """For each column of predictions that we wrote: its system, and its column of confidence."""
    systems = {}
    for prefix in _prefixes(table):
        confidence = prefix + CONFIDENCE if prefix + CONFIDENCE in table.columns else None
        systems[prefix + PREDICTED_LABEL] = (prefix.strip() or PREDICTED_LABEL, confidence)
    return systems


def computed_columns(table: Table) -> list[str]:
    """Those that belong to the predictions, and so are no features of the examples."""
    kinds = (PREDICTED_LABEL, CONFIDENCE, WRITTEN)
    return [prefix + kind for prefix in _prefixes(table) for kind in kinds]


def as_gold(variant: Variant, table: Table) -> Table:
    """The table as it is, unless we wrote it."""
    layout = _ANSWERS if variant.kind == "text" else _LABELS
    if not (ours := list(layout.output_columns(table).values())):
        return table
    table = layout.restored(table).using(_OURS, *ours).using(STATED_CONFIDENCE)
    columns = dict(table.columns)
    for prefix in _prefixes(table):
        if prefix + WRITTEN in columns:
            columns[prefix + PREDICTED_LABEL] = columns[prefix + WRITTEN]
    if categories := category_columns(columns):
        columns.pop(CATEGORY, None)
        for name in categories:
            columns[name] = [str(cell).replace(_JOINT, ";") for cell in columns[name]]
    table = replace(table, columns=columns)
    if variant.row != "example":
        table = _with_a_row_for_each_example(variant, table, ours)
    if PREDICTION.name not in table.chosen:
        added = PREDICTION.among(list(table.others(computed_columns(table))))
        table = table.using(PREDICTION, *ours, *added)
    return table if PROBABILITIES.name in table.chosen else table.using(PROBABILITIES)


def _prefixes(table: Table) -> list[str]:
    return [column.removesuffix(PREDICTED_LABEL) for column in table.find_all(_OURS)]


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
