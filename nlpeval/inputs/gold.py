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

    They distinguish a dict of outputs by id from a dict of systems by name.
    """
    tables = gold_tables(schema, request, cache)
    if not tables or (len(tables[0]) == 1 and not tables[0].has_header):
        return []
    keys = (tables[0].keys([name]) for name in tables[0].free_columns())
    ids = tables[0].values[ID.name]
    return (
        ids
        if tables[0].roles[ID.name]
        else list(dict.fromkeys([*ids, *(key for each in keys for key in each)]))
    )


def with_ids(schema: Schema, table: Table) -> Table:
    """Return the table with each row's id as a value: from its id columns, or else its number."""
    numbers = RowNumbers(range(schema.first_row_number, schema.first_row_number + len(table)))
    return table.with_values(ID.name, key.values if (key := id_key(table)) else numbers)


def fitted_to(schema: Schema, gold: Table, outputs: Sequence[Table]) -> Table:
    """Return the gold table with one row for each example.

    Blank lines at its end are examples only as far as some system has text. If it has more rows
    than the first system, those with the same key are one example's several references.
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


def rows_of_all(schema: Schema, tables: Sequence[Table]) -> Table:
    """Return the rows of the first table, followed by those that only later ones have."""
    gold, *others = tables
    for table in others:
        if is_beside(gold, table):
            continue
        joined = join(gold, table, schema.output_columns(table))
        if joined.unknown_rows:
            names = dict(zip(joined.match.gold.columns, joined.match.other.columns, strict=False))
            gold = _extended(gold, table.take(joined.unknown_rows), names)
    return with_ids(schema, gold)


def is_beside(gold: Table, table: Table) -> bool:
    """Return whether two tables hold different columns of the same rows of one file."""
    is_same_file = (gold.name, gold.system) == (table.name, table.system)
    return is_same_file and gold.lines == table.lines


def with_key_as_id(schema: Schema, gold: Table, keys: Sequence[Key]) -> Table:
    """If the gold rows have no id, use the first of these keys that holds single words."""
    for key in keys if schema.key_is_id and not gold.roles[ID.name] else ():
        whole = "".join(key.values) if len(key.columns) == 1 and key.columns != (INDEX,) else " "
        if whole.isascii() and " " not in whole:
            return with_ids(schema, gold.with_role(ID.name, *key.columns))
    return gold


def _extended(table: Table, more: Table, names: dict[str, str]) -> Table:
    """Append the rows of `more`. `names` maps the key columns of `table` to those of `more`."""
    return replace(
        table,
        columns={
            n: [*cells, *(more.column(names.get(n, n)) or [""] * len(more))]
            for n, cells in table.columns.items()
        },
        values={
            r: [*values, *more.values.get(r, [None] * len(more))]
            for r, values in table.values.items()
        },
        lines=[*table.lines, *more.lines],
    )
