"""Our own table of examples, given back as input, perhaps with more columns."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from nlpeval.formats.columns import ID, Role
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table, unpacked

_BETWEEN = " | "
FORMULA = re.compile(r"\s*[=@]|\s*[+-](?![\d.]+$)|[\t\r]")  # What a spreadsheet would run.


def list_cell(items: Sequence[str]) -> str:
    """A list in one cell, which `_items` can take apart again.

    >>> list_cell(["a", "b"]), list_cell(["a | b"])
    ('a | b', '["a | b"]')
    """
    text = _BETWEEN.join(items)
    is_clear = _items(text) == list(items) or not any(items)
    return text if is_clear else json.dumps(list(items), ensure_ascii=False)


def _items(cell: object) -> object:
    if not isinstance(value := unpacked(cell), str):
        return value
    return value.split(_BETWEEN) if value else []


@dataclass(frozen=True, kw_only=True)
class ExamplesLayout:
    """Each system has its scores and then its output. With several, its name starts each."""

    gold: str  # The column of what is right.
    output: str
    is_computed: Callable[[str], object]  # Of a system's other columns, such as its scores.
    # Of a score that was brought from elsewhere, and so is kept.
    is_outside_score: Callable[[str], object] = lambda _: False
    lists: Sequence[str] = ()  # Of `gold` and `output`, those that hold lists.

    def output_columns(self, table: Table) -> dict[str, str]:
        """By system; a lone one has no name. Empty unless the table is one of ours."""
        names = list(table.columns)
        if ID.name not in names or self.gold not in names:
            return {}
        outputs = {}
        after_gold = names[names.index(self.gold) + 1 :]
        for place, name in enumerate(after_gold):
            prefix = name.removesuffix(self.output)
            is_output = name == self.output or (prefix != name and prefix.endswith(" "))
            if is_output and any(self._is_score(each, prefix) for each in after_gold[:place]):
                outputs[prefix.removesuffix(" ")] = name
        return outputs

    def restored(self, table: Table) -> Table:
        """With its cells as they were before the export, and without what we computed."""
        if not (outputs := self.output_columns(table)):
            return table
        prefixes = [column.removesuffix(self.output) for column in outputs.values()]
        columns = {
            name: list(map(_unguarded, cells))
            for name, cells in table.columns.items()
            if not any(self._is_computed(name, prefix) for prefix in prefixes)
        }
        table = replace(table, columns=columns, format=f"{table.format} of nlpeval's examples")
        for name in self.lists:
            for column in outputs.values() if name == self.output else [name]:
                table = with_column(table, column, list(map(_items, columns[column])))
        return table

    def as_gold(self, table: Table, role: Role) -> Table:
        if not (outputs := self.output_columns(table)):
            return table
        table = self.restored(table)
        table = replace(table, columns=table.others(outputs.values()))
        return table if table.has_chosen(role) else table.using(role, self.gold)

    def as_outputs(self, table: Table, role: Role) -> Table:
        """Of several systems' outputs, those of the system that is named like the file's."""
        if not (outputs := self.output_columns(table)):
            return table
        table = self.restored(table)
        if role.name in table.chosen:
            return table
        output_column = outputs.get(table.system or "") or outputs.get("")
        return table.using(role, *filter(None, [output_column]))

    def _is_score(self, column: str, prefix: str) -> bool:
        name = column.removeprefix(prefix)
        return column.startswith(prefix) and bool(
            self.is_computed(name) or self.is_outside_score(name)
        )

    def _is_computed(self, column: str, prefix: str) -> bool:
        return column.startswith(prefix) and bool(self.is_computed(column.removeprefix(prefix)))


def _unguarded(cell: object) -> object:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    is_guarded = isinstance(cell, str) and cell.startswith("'") and FORMULA.match(cell, 1)
    return cell[1:] if isinstance(cell, str) and is_guarded else cell
