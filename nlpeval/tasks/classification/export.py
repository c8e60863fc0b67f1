"""A variant's own table of examples, read back."""

from dataclasses import replace

from nlpeval.inputs.adapters.export import ExportAdapter
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.classification.features import CATEGORY, WRITTEN, category_columns
from nlpeval.tasks.classification.roles import PREDICTION, PROBABILITIES
from nlpeval.tasks.classification.variants import Variant

_BETWEEN = " | "  # The parts of one cell.
_COMPUTED = rf"([\w-]+/)?(accuracy|mae|exact|f1|parity)|{WRITTEN}"


def read_export(variant: Variant, table: Table) -> Table:
    """Return an export with a row for each example, and any other table as it is."""
    if not any(name.endswith(variant.row_metric) for name in table.columns):
        return table
    gold, output = (variant.label, variant.label.name), (PREDICTION, PREDICTION.name)
    table = ExportAdapter(gold, output, _COMPUTED)(table)
    if not (outputs := table.roles.get(PREDICTION.name)):
        return table
    if categories := category_columns(table.columns):
        tags = {c: [cell.replace(_BETWEEN, ";") for cell in table.columns[c]] for c in categories}
        columns = {name: cells for name, cells in table.columns.items() if name != CATEGORY}
        table = replace(table, columns=columns | tags)
    if variant.row != "example":
        table = _split_rows(variant, table, outputs[0])
    added = PREDICTION.among([name for name in table.free_columns() if " " not in name])
    return table.with_role(PREDICTION.name, *outputs, *added).with_role(PROBABILITIES.name)


def _split_rows(variant: Variant, table: Table, output: str) -> Table:
    """Give a row to each option of a MultiRC question, or to each example of an AX-g pair."""
    sizes = [str(cell).count(_BETWEEN) + 1 for cell in table.columns[output]]
    places = [(row, part) for row, size in enumerate(sizes) for part in range(size)]

    def part_of(cell: object, row: int, part: int) -> object:
        parts = str(cell).split(_BETWEEN)
        return parts[part] if len(parts) == sizes[row] else cell

    columns = {n: [part_of(c[r], r, part) for r, part in places] for n, c in table.columns.items()}
    ids = table.keys(["id"])
    are_pairs = variant.row == "pair" and all(map(str.isdecimal, ids))
    columns["id"] = [str(2 * int(ids[r]) + n) if are_pairs else f"{ids[r]}/{n}" for r, n in places]
    return replace(table, columns=columns, lines=[table.lines[row] for row, _ in places])
