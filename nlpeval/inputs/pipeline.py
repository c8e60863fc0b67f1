"""The input pipeline, which turns a request's files into a `Dataset`.

Each file is loaded, given roles, split into systems, converted and cleaned (`prepare.py`). Then the
files are joined (`gold.py`, `joining/`, `sides.py`), and the result is checked (`checks.py`).
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from nlpeval.core.options import COLUMNS
from nlpeval.core.request import Request
from nlpeval.inputs.checks import dataset_notices
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.gold import (
    are_same_rows,
    gold_tables,
    one_row_per_example,
    union_of_rows,
    with_key_as_id,
)
from nlpeval.inputs.joining.join import Joined, Rows, join, side_by_side
from nlpeval.inputs.joining.pairing import PairingTest, vectors
from nlpeval.inputs.prepare import prepare_outputs
from nlpeval.inputs.schema import MARKUP_OPTIONS, Schema
from nlpeval.inputs.sides import with_detail_files, with_further_files
from nlpeval.inputs.systems.renaming import TABLE_SYSTEM_OPTIONS, rename_and_remove
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.inputs.tables.roles import ID, reading_of, role_names
from nlpeval.inputs.tables.table import Table, taken
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import make_unique


def read_dataset(schema: Schema, request: Request, cache: Cache) -> Dataset:
    """Read a request's files as the schema declares them."""
    return cache.call(_read, schema, request.only(*schema.arguments, *TABLE_SYSTEM_OPTIONS), cache)


def _read(schema: Schema, request: Request, cache: Cache) -> Dataset:
    golds = gold_tables(schema, request, cache) if request.systems else []
    named = _system_tables(schema, request, cache, golds)
    names = rename_and_remove({name: name for name in named}, request)
    tables = [named[name] for name in names.values()]
    gold = one_row_per_example(schema, golds[0], tables) if golds else union_of_rows(schema, tables)
    gold, further = with_further_files(schema, gold, golds[1:], request)

    unscored = set(schema.unscored_rows(gold, tables))
    joins = [_join(schema, gold, table, unscored) for table in tables]
    gold = with_key_as_id(schema, gold, [joined.match.gold for joined in joins])
    gold, kept = _scored_rows(schema, gold, joins, unscored)
    systems, sides = [], []
    for (name, given_name), joined in zip(names.items(), joins, strict=True):
        system = _system(schema, name, given_name, joined, kept)
        system, own_sides = with_detail_files(schema, gold, system, request)
        systems.append(system)
        sides += own_sides

    outputs = _output_files(systems, None if golds else gold)
    read = [gold, *further, *(system.table for system in systems), *sides]
    notices = [notice for table in read for notice in table.notices]
    files = [gold, *further, *outputs, *sides] if golds else [*outputs, *further, *sides]
    return Dataset(
        ids=gold.values[ID.name],
        gold=gold.values.get(schema.gold.name, ()),
        inputs=gold.values_of(role_names(schema.inputs)),
        extras=_extras(schema, gold, [] if golds else systems),
        systems=systems,
        all_systems={name: table.system for name, table in named.items()},
        table=gold,
        notices=[*notices, *dataset_notices(schema, gold, systems, joins)],
        readings=[reading_of(table, schema.roles) for table in files],
    )


def _system_tables(
    schema: Schema, request: Request, cache: Cache, golds: Sequence[Table]
) -> dict[str, Table]:
    """Return each system's table, by a name that comes from its file, its column or both."""
    # With no system's file, the outputs are columns of the gold file.
    slot = schema.output_slot if request.systems or not schema.gold_slot else schema.gold_slot
    names, tables = [], []
    for part in request.each_system(slot, COLUMNS, *MARKUP_OPTIONS) or [request]:
        for name, table in cache.call(prepare_outputs, schema, slot, part, next(iter(golds), None)):
            needs_file_name = golds or len(request.systems) > 1 or not name
            names.append(f"{table.system or ''} {name}".strip() if needs_file_name else name)
            tables.append(table)
    return dict(zip(make_unique(names), tables, strict=True))


def _join(schema: Schema, gold: Table, table: Table, unscored: set[int]) -> Joined:
    """Pair a system's rows with the gold rows.

    Some gold rows may not be scored (`unscored`), for example because they have no label. If the
    system has exactly that many fewer rows, it is assumed to have skipped them.
    """
    if are_same_rows(gold, table):
        return side_by_side(table)
    if unscored and len(table) == len(gold) - len(unscored):
        joined = _join(schema, gold.without(unscored, ""), table, set())
        if joined.paired_by != "key":
            own_rows = iter(joined.rows)
            rows = [None if row in unscored else next(own_rows) for row in range(len(gold))]
            return replace(joined, rows=rows)

    def test(rows: Rows) -> PairingTest:
        values, aligned = gold.values.get(schema.gold.name) or [""] * len(gold), table.take(rows)
        if schema.test_key:
            return schema.test_key(values, aligned)
        return PairingTest(vectors(values), aligned.values.get(schema.output.name) or values)

    answers = gold.roles[schema.gold.name]
    return join(gold, table, schema.output_columns(table), test, schema.unit, answers)


def _scored_rows(
    schema: Schema, gold: Table, joins: Sequence[Joined], unscored: set[int]
) -> tuple[Table, Sequence[int]]:
    """Drop the gold rows that are not scored. Return the table and the indices of the rest."""
    if len(unscored) == len(gold):
        raise gold.error(
            f"no row has a {schema.gold.name}. If this is a test set with hidden answers, use the "
            "dev set."
        )
    rows = (
        [row for row in range(len(gold)) if row not in unscored] if unscored else range(len(gold))
    )
    reason = schema.unscored_reason or f"no {schema.gold.name}"
    warning = "" if schema.unscored_reason else "unlabelled-rows"
    gold = gold.without(unscored, reason, warning=warning)
    if schema.missing == "subset":
        absent = {at for at, row in enumerate(rows) if all(j.rows[row] is None for j in joins)}
        if 2 * len(absent) > len(rows):
            gold = gold.without(absent, "no output", warning="unscored-references")
            rows = [row for at, row in enumerate(rows) if at not in absent]
    return gold, rows


def _system(
    schema: Schema, name: str, given_name: str, joined: Joined, kept: Sequence[int]
) -> SystemOutputs:
    rows = joined.rows if len(kept) == len(joined.rows) else taken(joined.rows, kept, None)
    table = joined.table.take(rows)
    return SystemOutputs(
        name=name,
        given_name=given_name,
        owner=table.system,
        outputs=table.values.get(schema.output.name) or [None] * len(table),
        details=table.values_of(role_names(schema.details)),
        table=table,
        paired_by=joined.paired_by,
        file=joined.table,
        rows=rows,
    )


def _extras(
    schema: Schema, gold: Table, systems: Sequence[SystemOutputs]
) -> dict[str, Sequence[object]]:
    """Return the gold table's unused columns, except any whose values differ between systems."""
    free = gold.free_columns()
    skipped = {name for name in free if re.fullmatch(schema.not_features, plain_name(name))}
    skipped.update(schema.output.among(list(free)))
    for system, name in product(systems[1:], free):
        pairs = zip(free[name], system.table.columns.get(name, free[name]), strict=True)
        if any(own and own != first for first, own in pairs):
            skipped.add(name)
    return {name: cells for name, cells in free.items() if name not in skipped}


def _output_files(systems: Sequence[SystemOutputs], gold: Table | None) -> list[Table]:
    """Return one table for each file of outputs, to show the user how that file was read."""
    files = {}
    for system in systems:
        table, whole = system.table, system.table.whole or system.table
        used = len(table) - len(system.missing_rows)
        files[whole] = replace(
            whole.with_role(ID.name, *table.roles[ID.name]),
            lines=whole.lines[: used if len(whole) == len(system.file) else None],
            paired=table.paired,
            left_out={**(gold.left_out if gold else {}), **table.left_out},
            removed=table.removed,
        )
    return list(files.values())
