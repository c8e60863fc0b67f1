"""The one way from a request's files to a `Dataset`.

Each file is loaded, given roles, split into systems, converted and cleaned (`prepare.py`). Then the
files are joined (`gold.py`, `join.py`, `sides.py`), and the result is checked (`checks.py`).
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from nlpeval.core.notices import Notice
from nlpeval.core.options import COLUMNS
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Cache, Request
from nlpeval.core.wording import distinct
from nlpeval.inputs import checks
from nlpeval.inputs.cells import plain_name
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.gold import (
    fitted_to,
    gold_tables,
    is_beside,
    rows_of_all,
    with_further_gold,
    with_key_as_id,
)
from nlpeval.inputs.join import Joined, Rows, join, side_by_side
from nlpeval.inputs.pairing import PairingTest, vectors
from nlpeval.inputs.prepare import OutputFile, prepare_outputs, prepare_side
from nlpeval.inputs.roles import ID, SYSTEM, Role, reading_of
from nlpeval.inputs.schema import MARKUP_OPTIONS, Schema
from nlpeval.inputs.sides import join_to_system
from nlpeval.inputs.table import Table, taken
from nlpeval.inputs.table_systems import TABLE_SYSTEM_OPTIONS, as_asked

_Side = tuple[Table, Sequence[Role]]  # A further file as it was joined, and the roles read from it.


def read_dataset(schema: Schema, request: Request, cache: Cache) -> Dataset:
    """Read a request's files as the schema declares them."""
    return cache.call(_read, schema, request.only(*schema.arguments, *TABLE_SYSTEM_OPTIONS), cache)


def _read(schema: Schema, request: Request, cache: Cache) -> Dataset:
    golds = gold_tables(schema, request, cache) if request.systems else []
    files = _output_files(schema, request, cache, golds[0] if golds else None)
    named = _named_systems(files, are_prefixed=bool(golds) or len(request.systems) > 1)
    given_names = as_asked({name: name for name in named}, request)
    tables = {name: named[given] for name, given in given_names.items()}
    outputs = list(tables.values())
    gold = fitted_to(schema, golds[0], outputs) if golds else rows_of_all(schema, outputs)
    gold, sides = _with_further_files(schema, gold, golds[1:], request)

    unscored = set(schema.unscored_rows(gold, outputs))
    joins = {name: _join(schema, gold, table, unscored) for name, table in tables.items()}
    gold = with_key_as_id(schema, gold, [joined.match.gold for joined in joins.values()])
    gold, kept = _scored_rows(schema, gold, list(joins.values()), unscored)
    systems = [_system(schema, name, given_names[name], joins[name], kept) for name in joins]
    for place, system in enumerate(systems):
        systems[place], own_sides = _with_detail_files(schema, gold, system, request)
        sides += own_sides

    first = [(gold, schema.gold_roles)] if golds else []
    readings = [reading_of(table, roles) for table, roles in (*first, *sides)]
    readings += (_reading(schema, file, gold, systems, has_gold=not golds) for file in files)
    tables_read = [gold, *(table for table, _ in sides), *(system.table for system in systems)]
    return Dataset(
        ids=gold.values[ID.name],
        gold=gold.values.get(schema.gold.name, ()),
        inputs={
            role.name: gold.values[role.name] for role in schema.inputs if role.name in gold.values
        },
        extras=_extras(schema, gold, [] if golds else systems),
        systems=systems,
        all_systems={name: table.system for name, table in named.items()},
        table=gold,
        notices=[
            *(notice for table in tables_read for notice in table.notices),
            *_check(schema, gold, systems, joins, has_gold_files=bool(golds)),
        ],
        readings=sorted(
            readings, key=lambda each: [None, *(f.whole.system for f in files)].index(each.system)
        ),
    )


def _output_files(
    schema: Schema, request: Request, cache: Cache, gold: Table | None
) -> list[OutputFile]:
    """With no system's file, the outputs are columns of the gold file."""
    slot = schema.output_slot if request.systems or not schema.gold_slot else schema.gold_slot
    parts = request.each_system(slot, COLUMNS, *MARKUP_OPTIONS) or [request]
    return [
        file for part in parts for file in cache.call(prepare_outputs, schema, slot, part, gold)
    ]


def _named_systems(files: Sequence[OutputFile], *, are_prefixed: bool) -> dict[str, Table]:
    """A lone system is named after its file, and those that share one after their columns."""
    names, tables = [], []
    for file in files:
        for name, table in file.systems.items():
            prefix = table.system if are_prefixed or not name else None
            names.append(" ".join(filter(None, [prefix, name])))
            tables.append(table)
    return dict(zip(distinct(names), tables, strict=True))


def _with_further_files(
    schema: Schema, gold: Table, further: Sequence[Table], request: Request
) -> tuple[Table, list[_Side]]:
    """Add more references, and inputs that have a file of their own, to the gold table."""
    sides: list[_Side] = []
    for table in further:
        gold, table = with_further_gold(schema, gold, table)
        sides.append((table, schema.gold_roles[:2]))
    for slot, role in schema.input_files.items():
        if request.files_in(slot):
            joined = join(gold, prepare_side(schema, slot, role, replace(request, systems=())))
            gold = gold.with_values(
                role.name, taken(joined.table.values[role.name], joined.rows, "")
            )
            sides.append((joined.table, (schema.id, role)))
    return gold, sides


def _join(schema: Schema, gold: Table, table: Table, unscored: set[int]) -> Joined:
    """A system may have outputs for all gold rows, or only for those that have a gold value."""
    if is_beside(gold, table):
        return side_by_side(table)
    if unscored and len(table) == len(gold) - len(unscored):
        joined = _join(schema, gold.without(unscored, ""), table, set())
        if joined.paired_by != "key":
            own_rows = iter(joined.rows)
            rows = [None if row in unscored else next(own_rows) for row in range(len(gold))]
            return replace(joined, rows=rows)

    def test(rows: Rows) -> PairingTest:
        if schema.test_key:
            return schema.test_key(gold.values[schema.gold.name], table.take(rows))
        outputs = taken(table.values[schema.output.name], rows, None)
        return PairingTest(vectors(gold.values[schema.gold.name]), outputs)

    is_testable = schema.gold.name in gold.values and schema.output.name in table.values
    key_test = test if is_testable or schema.test_key else None
    return join(gold, table, schema.output_columns(table), key_test, schema.unit)


def _scored_rows(
    schema: Schema, gold: Table, joins: Sequence[Joined], unscored: set[int]
) -> tuple[Table, Sequence[int]]:
    """Return the gold table without the rows that are left out, and the rows that remain."""
    rows: Sequence[int] = range(len(gold))
    if len(unscored) == len(gold):
        raise gold.error(
            f"no row has a {schema.gold.name}, as in a hidden test set. Use the dev set."
        )
    if unscored:
        gold = gold.without(unscored, f"no {schema.gold.name}", warning="unlabelled-rows")
        rows = [row for row in rows if row not in unscored]
    if schema.missing == "subset":
        absent = {
            place for place, row in enumerate(rows) if all(each.rows[row] is None for each in joins)
        }
        if 2 * len(absent) > len(rows):
            gold = gold.without(absent, "no output", warning="unscored-references")
            rows = [row for place, row in enumerate(rows) if place not in absent]
    return gold, rows


def _system(
    schema: Schema, name: str, given_name: str, joined: Joined, kept: Sequence[int]
) -> SystemOutputs:
    rows = joined.rows if len(kept) == len(joined.rows) else [joined.rows[row] for row in kept]
    table = joined.table.take(rows)
    return SystemOutputs(
        name=name,
        given_name=given_name,
        owner=table.system,
        outputs=table.values.get(schema.output.name) or [None] * len(table),
        details={
            role.name: table.values[role.name]
            for role in schema.details
            if role.name in table.values
        },
        table=table.counting_left_out(len(joined.unknown_rows), "an id that the gold data lacks"),
        paired_by=joined.paired_by,
        file=joined.table,
        rows=rows,
    )


def _with_detail_files(
    schema: Schema, gold: Table, system: SystemOutputs, request: Request
) -> tuple[SystemOutputs, list[_Side]]:
    sides: list[_Side] = []
    for slot, role in schema.detail_files.items():
        if (owner := request.system(system.owner)) and owner.files_in(slot):
            side = prepare_side(schema, slot, role, replace(request, systems=(owner,)))
            side = join_to_system(gold, system, side, role.name)
            system = replace(system, details={**system.details, role.name: side.values[role.name]})
            sides.append((side, (schema.id, role)))
    return system, sides


def _check(
    schema: Schema,
    gold: Table,
    systems: Sequence[SystemOutputs],
    joins: Mapping[str, Joined],
    *,
    has_gold_files: bool,
) -> Iterator[Notice]:
    ids, values = gold.values[ID.name], gold.values.get(schema.gold.name)
    gold_vectors = vectors(values) if values and schema.tests_pairing else None
    for system in systems:
        missing = [
            ids[row]
            for row in system.missing_rows
            if not values or schema.needs_output(values[row])
        ]
        yield from checks.coverage_notices(schema, joins[system.name], missing, len(ids))
        yield from checks.column_notices(schema, gold, system)
        if not has_gold_files and not is_beside(gold, system.table):
            yield from checks.conflict_notices(schema, gold, system.table, ids)
        if gold_vectors is not None:
            test = PairingTest(gold_vectors, system.outputs)
            # Where each system's file has the gold data, its outputs stand beside theirs.
            paired_by = system.paired_by if has_gold_files else "key"
            yield from checks.pairing_notices(system.name, test, ids, paired_by)


def _extras(
    schema: Schema, gold: Table, systems: Sequence[SystemOutputs]
) -> dict[str, Sequence[object]]:
    """Return the gold table's columns with no role, unless they differ between the `systems`."""

    def describes_the_row(name: str, cells: Sequence[object]) -> bool:
        if re.fullmatch(schema.not_features, plain_name(name)) or name in outputs:
            return False
        pairs = (
            zip(cells, system.table.columns.get(name, cells), strict=True) for system in systems[1:]
        )
        return all(first == own or not own for pair in pairs for first, own in pair)

    free = gold.free_columns()
    outputs = [
        *schema.output.among(list(free)),
        *(SYSTEM.among(list(free)) if schema.has_system_column else []),
    ]
    return {name: cells for name, cells in free.items() if describes_the_row(name, cells)}


def _reading(
    schema: Schema,
    file: OutputFile,
    gold: Table,
    systems: Sequence[SystemOutputs],
    *,
    has_gold: bool,
) -> FileReading:
    """Return the reading of a whole file, with what happened to the last system in it."""
    whole, roles = file.whole, schema.roles if has_gold else schema.output_roles
    own = [system for system in systems if system.owner == whole.system]
    if not own:
        return reading_of(whole, roles)
    table = own[-1].table
    return replace(
        reading_of(whole.with_role(ID.name, *table.roles[ID.name]), roles),
        rows=len(table) - len(own[-1].missing_rows)
        if len(whole) == len(own[-1].file)
        else len(whole),
        paired=table.paired,
        left_out={**(gold.left_out if has_gold else {}), **table.left_out},
        removed=tuple(dict.fromkeys(name for system in own for name in system.table.removed)),
    )
