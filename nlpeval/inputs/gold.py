"""Building the table of gold rows, from the gold files or from the systems' own tables."""

from collections.abc import Sequence
from dataclasses import replace

from nlpeval.core.options import COLUMNS
from nlpeval.core.request import Request
from nlpeval.inputs.joining.join import filled_length, join, without_repeats
from nlpeval.inputs.joining.keys import Key, id_key, possible_matches
from nlpeval.inputs.prepare import prepare_gold
from nlpeval.inputs.schema import MARKUP_OPTIONS, Schema
from nlpeval.inputs.tables.roles import ID
from nlpeval.inputs.tables.row_numbers import RowNumbers
from nlpeval.inputs.tables.table import INDEX, Table
from nlpeval.utils.cache import Cache


def gold_tables(schema: Schema, request: Request, cache: Cache) -> list[Table]:
    """Return each gold file as a table."""
    if not schema.gold_slot:
        return []
    return cache.call(_read_files, schema, request.gold(schema.gold_slot, COLUMNS, *MARKUP_OPTIONS))


def _read_files(schema: Schema, request: Request) -> list[Table]:
    assert schema.gold_slot
    return [
        with_ids(schema, prepare_gold(schema, data, request))
        for data in request.files_in(schema.gold_slot)
    ]


def gold_ids(schema: Schema, request: Request, cache: Cache) -> Sequence[str]:
    """Return the values that a dict of outputs could use as keys.

    Callers use these values to tell a dict of outputs by id from a dict of systems by name.
    """
    tables = gold_tables(schema, request, cache)
    if not tables or (len(tables[0]) == 1 and not tables[0].has_header):
        return []
    table, ids = tables[0], tables[0].values[ID.name]
    if table.roles[ID.name]:
        return ids
    keys = (key for name in table.free_columns() for key in table.keys([name]))
    return list(dict.fromkeys([*ids, *keys]))


def with_ids(schema: Schema, table: Table) -> Table:
    """Return the table with each row's id as a value: from its id columns, or else its number."""
    numbers = RowNumbers(range(schema.first_row_number, schema.first_row_number + len(table)))
    return table.with_values(ID.name, key.values if (key := id_key(table)) else numbers)


def one_row_per_example(schema: Schema, gold: Table, outputs: Sequence[Table]) -> Table:
    """Return the gold table with one row for each example.

    Trailing blank lines are dropped, unless a system has an output for them. If the table has more
    rows than the first system, rows with the same key are merged as one example's references.
    """
    gold = gold.take(range(min(len(gold), max(map(filled_length, [gold, *outputs])))))
    first = outputs[0]
    if len(gold) <= len(first) or not schema.gold.kind.is_list:
        return gold
    columns = schema.output_columns(first), gold.roles[schema.gold.name]
    matches = possible_matches(gold, first, *columns, gold_may_repeat=True)
    keyed = gold.with_role(ID.name, *matches[0].gold.columns) if matches else gold
    merged = without_repeats(keyed, schema.gold.name)
    return gold if merged is keyed else with_ids(schema, merged)


def union_of_rows(schema: Schema, tables: Sequence[Table]) -> Table:
    """Return the rows of the first table, followed by those that only later ones have."""
    gold, *others = tables
    for table in others:
        if are_same_rows(gold, table):
            continue
        joined = join(gold, table, schema.output_columns(table))
        if joined.unknown_rows:
            names = dict(zip(joined.match.gold.columns, joined.match.other.columns, strict=False))
            gold = _extended(gold, table.take(joined.unknown_rows), names)
    return with_ids(schema, gold)


def are_same_rows(gold: Table, table: Table) -> bool:
    """Return whether two tables hold different columns of the same rows of one file."""
    is_same_file = (gold.name, gold.system) == (table.name, table.system)
    return is_same_file and gold.lines == table.lines


def with_key_as_id(schema: Schema, gold: Table, keys: Sequence[Key]) -> Table:
    """If the gold rows have no ids, use a column that paired them with the outputs as their id.

    The first of `keys` whose values are single ASCII words is used.
    """
    for key in keys if not (schema.trusts_ids or gold.roles[ID.name]) else ():
        whole = "".join(key.values) if len(key.columns) == 1 and key.columns != (INDEX,) else " "
        if whole.isascii() and " " not in whole:
            return with_ids(schema, gold.with_role(ID.name, *key.columns))
    return gold


def _extended(table: Table, more: Table, names: dict[str, str]) -> Table:
    """Append the rows of `more`. `names` maps the key columns of `table` to those of `more`."""
    columns, values = dict(table.columns), dict(table.values)
    for name, cells in columns.items():
        columns[name] = [*cells, *(more.column(names.get(name, name)) or [""] * len(more))]
    for role, own in values.items():
        values[role] = [*own, *more.values.get(role, [None] * len(more))]
    return replace(table, columns=columns, values=values, lines=[*table.lines, *more.lines])
