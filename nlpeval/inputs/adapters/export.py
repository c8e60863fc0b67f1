"""Reading nlpeval's own table of examples, including any columns that the user added.

Every task exports one layout: `id`, the inputs, the gold data, each system's scores, error
types and output, and the features. With several systems, each system's columns start with its name.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from nlpeval.core.errors import ERROR
from nlpeval.inputs.tables.cells import as_number, unpacked
from nlpeval.inputs.tables.roles import Role
from nlpeval.inputs.tables.table import SAMPLE_ROWS, Table

FORMULA = re.compile(r"\s*[=@]|\s*[+-](?![\d.]+$)|[\t\r]")  # What a spreadsheet would run.
_BETWEEN = " | "
_ERRORS = re.compile(rf"(^| ){ERROR}( \(.*\))?$")


def list_cell(items: Sequence[str]) -> str:
    """Write a list in one cell, so that `cell_items` can read it back.

    >>> list_cell(["a", "b"]), list_cell(["a | b"])
    ('a | b', '["a | b"]')
    """
    text = _BETWEEN.join(items)
    is_clear = cell_items(text) == list(items) or not any(items)
    return text if is_clear else json.dumps(list(items), ensure_ascii=False)


def cell_items(cell: object) -> object:
    """Return the list that `list_cell` wrote."""
    if not isinstance(value := unpacked(cell), str):
        return value
    return value.split(_BETWEEN) if value else []


def restore_cells(table: Table, lists: Sequence[str] = ()) -> Table:
    """Undo the escaping of an export's cells, and parse the columns named in `lists`."""
    columns = {name: list(map(_unguarded, cells)) for name, cells in table.columns.items()}
    columns |= {name: list(map(cell_items, columns[name])) for name in lists}
    return replace(table, columns=columns, format=f"{table.format} of nlpeval's examples")


@dataclass(frozen=True)
class ExportAdapter:
    """Reads a table of examples that nlpeval exported, so that it can be scored again.

    Attributes:
        gold: The gold role, and the name of its column in the export.
        output: The output role, and the name of its column.
        computed: A pattern for the names of the columns that nlpeval computed for a system, such as
            its scores. They are dropped and computed again.
    """

    gold: tuple[Role, str]
    output: tuple[Role, str]
    computed: str

    def __call__(self, table: Table) -> Table:
        if not (outputs := self._output_columns(table)):
            return table
        (gold, gold_column), (output, name) = self.gold, self.output
        prefixes = "|".join(re.escape(column.removesuffix(name)) for column in outputs)
        is_computed = re.compile(f"({prefixes})({self.computed})").fullmatch
        lists = [gold_column] * gold.kind.is_list + list(outputs) * output.kind.is_list
        table = restore_cells(table, lists)
        names = {} if output.name in table.chosen else outputs  # A choice is by the old name.
        # A column of errors that does not stand just before an output is the user's own.
        errors = (a for a, b in pairwise(table.columns) if b in outputs and _ERRORS.search(a))
        table = table.dropping([*filter(is_computed, table.columns), *errors]).renamed(names)
        return table.with_role(gold.name, gold_column).with_role(output.name, *names.values())

    def _output_columns(self, table: Table) -> dict[str, str]:
        """Find an exported table's output columns, and map each to its new name.

        If the table has several systems, a column's new name is its system's name.
        """
        names, (_, gold), (_, output) = list(table.columns), self.gold, self.output
        if "id" not in names or gold not in names:
            return {}
        after_gold, outputs = names[names.index(gold) + 1 :], {}
        for place, column in enumerate(after_gold):
            if column == output or column.endswith(f" {output}"):
                prefix = column.removesuffix(output)
                own = (name for name in after_gold[:place] if name.startswith(prefix))
                cells = (cell for name in own for cell in table.columns[name][:SAMPLE_ROWS])
                if any(as_number(cell) is not None for cell in cells):
                    outputs[column] = prefix.strip() or column
        return outputs


def _unguarded(cell: object) -> object:
    """Remove the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    if isinstance(cell, str) and cell.startswith("'") and FORMULA.match(cell, 1):
        return cell[1:]
    return cell
