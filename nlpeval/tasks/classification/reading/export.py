"""Reading back the table of examples that nlpeval exported for one task."""

from dataclasses import replace

from nlpeval.inputs.adapters.export import ExportAdapter
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.classification.roles import CATEGORY, PREDICTION, PROBABILITIES, WRITTEN
from nlpeval.tasks.classification.rows import SEPARATOR
from nlpeval.tasks.classification.variants import TaskVariant

_COMPUTED = rf"([\w-]+/)?(accuracy|mae|exact|f1|parity)|{WRITTEN}"


def read_export(variant: TaskVariant, table: Table) -> Table:
    """Convert an exported table to one row for each example. Return any other table unchanged."""
    if not any(name.endswith(variant.row_metric) for name in table.columns):
        return table
    gold, output = (variant.label, variant.label.name), (PREDICTION, PREDICTION.name)
    table = ExportAdapter(gold, output, _COMPUTED)(table)
    if not (outputs := table.roles.get(PREDICTION.name)):
        return table
    if categories := CATEGORY.among(list(table.columns)):
        tags = {c: [cell.replace(SEPARATOR, ";") for cell in table.columns[c]] for c in categories}
        table = table.dropping([CATEGORY.name]).with_columns(tags)
    if variant.row != "example":
        table = _split_rows(variant, table, outputs[0])
    added = PREDICTION.among([name for name in table.free_columns() if " " not in name])
    return table.with_role(PREDICTION.name, *outputs, *added).with_role(PROBABILITIES.name)


def _split_rows(variant: TaskVariant, table: Table, output: str) -> Table:
    """Split each MultiRC question into its options, or each AX-g pair into its two examples."""
    sizes = [str(cell).count(SEPARATOR) + 1 for cell in table.columns[output]]
    places = [(row, part) for row, size in enumerate(sizes) for part in range(size)]

    def part_of(cell: object, row: int, part: int) -> object:
        parts = str(cell).split(SEPARATOR)
        return parts[part] if len(parts) == sizes[row] else cell

    columns = {n: [part_of(c[r], r, part) for r, part in places] for n, c in table.columns.items()}
    ids = table.keys(["id"])
    are_pairs = variant.row == "pair" and all(map(str.isdecimal, ids))
    columns["id"] = [str(2 * int(ids[r]) + n) if are_pairs else f"{ids[r]}/{n}" for r, n in places]
    return replace(table, columns=columns, lines=[table.lines[row] for row, _ in places])
