"""A system's file: the column of its outputs, the text in each cell, and its join to the gold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

from nlpeval.core.options import COLUMNS, Slot, several
from nlpeval.core.request import Request
from nlpeval.core.wording import quoted
from nlpeval.formats.columns import Role
from nlpeval.formats.load import VALUE, read_table
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table, as_number, unpacked

_TEXT_IN_A_RECORD = Role("text", r"content text answer \w+_text caption raw")


def system_table(request: Request, slot: Slot, roles: Sequence[Role]) -> Table:
    """A file of the request's only system, under that system's choice of columns."""
    [system] = request.systems
    chosen = request.get(COLUMNS, system)
    return read_table(system.file(slot), roles, chosen, system.name, system=system.name)


def output_column(table: Table, role: Role) -> str:
    """The role's column; in a bare list or a map by id, the only one."""
    if column := table.find(role):
        return column
    if VALUE in table.columns:
        return VALUE
    return "1" if list(table.columns) == ["1"] else table.require(role)


def without_foreign_choice(gold: Table, role: Role) -> Table:
    """Where outputs look like gold data, a chosen column that the gold lacks is the outputs'."""
    if role.name not in gold.chosen or gold.has_chosen(role):
        return gold
    usual = role.among(list(gold.columns))
    return gold.using(role, usual[0]) if usual else gold


def with_foreign_choice(table: Table, role: Role, *, gold: Table, gold_role: Role) -> Table:
    """The other half of `without_foreign_choice`."""
    is_foreign = gold_role.name in gold.chosen and not gold.has_chosen(gold_role)
    if not is_foreign or role.name in table.chosen:
        return table
    return replace(table, chosen={**table.chosen, role.name: several(gold.chosen[gold_role.name])})


def with_plain_texts(table: Table, column: str) -> Table:
    """Each cell as one text, however a library has wrapped it."""
    cells = table.columns[column]
    if all(isinstance(cell, str) for cell in cells):
        spelt = _spelt_out(cells) if table.has_header else None
        if spelt is None:
            return table
        cells = spelt
    for row, cell in enumerate(cells):
        if are_token_ids(cell):
            raise table.error(f"{quoted(column)} holds token ids. Decode them to text.", row)
    if any(isinstance(cell, list) and len(cell) > 1 for cell in cells):
        if all(are_tokens(cell) for cell in cells):
            return joined_tokens(with_column(table, column, cells), column)
        if any(isinstance(cell, list) and _is_ranked(cell) for cell in cells):
            table = table.noting("first-of-several", "the first output in each list was scored.")
    return with_column(table, column, list(map(text_in, cells)))


def _spelt_out(cells: Sequence[str]) -> list[object] | None:
    """The lists or records in a flat file's column, if that is what all its cells are."""
    values = []
    for cell in cells:
        if isinstance(value := unpacked(cell), str) and value:
            return None
        values.append(value)
    is_text = all(isinstance(text_in(value), str) or are_tokens(value) for value in values)
    return values if is_text else None


def text_in(cell: object) -> object:
    """The text in a list of one, a pipeline's record, an n-best list or a chat; else the cell."""
    if isinstance(cell, dict) and (fields := _TEXT_IN_A_RECORD.among(list(cell))):
        return text_in(cell[fields[0]])
    if not isinstance(cell, list):
        return cell
    if len(cell) <= 1 or _is_ranked(cell):
        return text_in(cell[0]) if cell else ""
    return text_in(cell[-1]) if is_chat(cell) and cell[-1]["role"] == "assistant" else cell


def is_chat(items: Sequence[object]) -> bool:
    return bool(items) and all(isinstance(turn, dict) and "role" in turn for turn in items)


def _is_ranked(items: Sequence[object]) -> bool:
    return len(items) > 1 and all(isinstance(item, dict) and "role" not in item for item in items)


def are_tokens(cell: object) -> TypeGuard[list[str]]:
    """Whether this is a list of single words."""
    return isinstance(cell, list) and all(
        isinstance(item, str) and len(item.split()) <= 1 for item in cell
    )


def are_token_ids(cell: object) -> bool:
    if not isinstance(cell, list) or not cell:
        return False
    if all(isinstance(item, list) for item in cell):
        return all(map(are_token_ids, cell))
    numbers = map(as_number, cell)
    return len(cell) > 2 and all(number is not None and number.is_integer() for number in numbers)


def joined_tokens(table: Table, column: str) -> Table:
    texts = [" ".join(cell) for cell in table.columns[column]]
    message = "each list of tokens was joined with spaces into one text."
    return with_column(table, column, texts).noting("token-lists", message)
