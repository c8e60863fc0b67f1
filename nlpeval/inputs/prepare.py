"""The steps that each file goes through alone: load, assign roles, split, convert and clean."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nlpeval.core.files import Data
from nlpeval.core.notices import InputError, SetOption
from nlpeval.core.options import COLUMNS, KEEP_MARKUP, STRIP_MARKUP, Slot
from nlpeval.core.request import Request
from nlpeval.inputs.cleaning.markup import clean
from nlpeval.inputs.cleaning.wrappers import unwrap
from nlpeval.inputs.joining.join import without_repeats
from nlpeval.inputs.load import load_table
from nlpeval.inputs.schema import Schema
from nlpeval.inputs.systems.naming import split_by_columns, split_by_rows
from nlpeval.inputs.tables.kinds import texts_in
from nlpeval.inputs.tables.roles import Role, assign_roles, convert_cells
from nlpeval.inputs.tables.table import INDEX, SAMPLE_ROWS, Table

AS_WRITTEN = "gold as written"  # The key in `Table.values` of gold values before they are cleaned.


def prepare_gold(schema: Schema, data: Data, request: Request) -> Table:
    """Read a file of gold data."""
    assert schema.gold_slot
    table = _load(schema, schema.gold_slot, data, request)
    table = assign_roles(table, schema.gold_roles, other_roles=[schema.output])
    return without_repeats(_with_gold_values(schema, table, request))


def prepare_side(schema: Schema, slot: Slot, role: Role, request: Request) -> Table:
    """Read a file that holds a single role, such as the sources or the no-answer scores."""
    owner = request.systems[0] if request.systems else request
    roles = schema.id, replace(role, required=True)
    table = assign_roles(_load(schema, slot, owner.file(slot), request), roles)
    return without_repeats(convert_cells(table, roles[1:]))


def prepare_outputs(
    schema: Schema, slot: Slot, request: Request, gold: Table | None
) -> list[tuple[str, Table]]:
    """Read the files given for one argument, and return a (name, table) pair for each system.

    The name is the one that the system has inside the file, or "" if it has none.

    With no `gold` table, the files hold the gold data too.
    """
    list_role = schema.gold.name if gold is None and schema.gold.kind.is_list else ""
    systems = []
    for data in (request.systems[0] if request.systems else request).files_in(slot):
        table = _load(schema, slot, data, request)
        if gold is None:
            _require_two_columns(schema, slot, table)
            table = _with_gold_values(schema, assign_roles(table, schema.roles), request)
        values = (gold or table).values.get(schema.gold.name, ())
        if gold is not None:
            table, others = schema.find_outputs(table, values), schema.gold_roles
            table = assign_roles(table, schema.output_roles, other_roles=others, counterpart=values)
        for name, part in _split(schema, replace(table, whole=table)).items():
            part = convert_cells(part, [schema.output, *schema.details])
            part = schema.merge_repeats(cleaned(part, schema.output, request, values))
            systems.append((name, without_repeats(part, list_role)))
    return systems


def cleaned(table: Table, role: Role, request: Request, gold: Sequence[Any] = ()) -> Table:
    """Remove markup from a role's texts, as the request's options say.

    When outputs are cleaned, a prefix or tag that is also usual in the `gold` texts is not treated
    as a wrapper.
    """
    if not role.kind.is_text or role.name not in table.values or request.get(KEEP_MARKUP):
        return table
    strips = request.get(STRIP_MARKUP)
    gold_texts = [str(text) for value in gold[:SAMPLE_ROWS] for text in texts_in(value)[:1]]
    table = clean(table, role.name, rare_too=strips)
    if not gold and table.has_header:  # In gold data, only plain lines can have wrappers.
        return table
    if not strips and role.kind.text_use == "shown":
        return table
    if not strips and role.kind.text_use == "searched":
        gold_texts = []  # An opening such as "Answer:" does no harm, so it is not reported.
    return unwrap(table, role.name, gold_texts, remove=strips)


def _load(schema: Schema, slot: Slot, data: Data, request: Request) -> Table:
    system = request.systems[0] if request.systems else None
    owner = system.name if system else None
    name, chosen = owner or slot.name, request.get(COLUMNS, system)
    table = load_table(
        data,
        schema.roles,
        chosen,
        name=name,
        system=owner,
        may_be_lines=slot.takes_text,
        adapters=schema.text_adapters,
    )
    for adapter in schema.adapters:
        table = adapter(table)
    return table


def _require_two_columns(schema: Schema, slot: Slot, table: Table) -> None:
    columns = table.columns.keys() - {INDEX, *schema.id.among(list(table.columns))[:1]}
    other = schema.gold_slot if slot is schema.output_slot else schema.output_slot
    if len(columns) < 2 and schema.gold.required and other:
        raise InputError(
            f"There are no {other.label.lower()}. Add them, or give one table with both the "
            "outputs and the gold data.",
            SetOption(other.name),
        )


def _with_gold_values(schema: Schema, table: Table, request: Request) -> Table:
    table = convert_cells(table, [schema.gold, *schema.inputs])
    as_written, table = table.values.get(schema.gold.name), cleaned(table, schema.gold, request)
    if as_written and table.removed and not request.get(STRIP_MARKUP):
        return table.with_values(AS_WRITTEN, as_written)
    return table


def _split(schema: Schema, table: Table) -> dict[str, Table]:
    """Split a table into one table per system, by its `system` column or its output columns."""
    columns = table.roles[schema.output.name]
    systems: dict[str, Table] = {}
    for name, rows in (split_by_rows(table) or {"": table}).items():
        parts = schema.split_columns(rows) or _by_columns(schema, rows)
        systems |= {f"{name} {column}".strip(): part for column, part in parts.items()}
    if table.system is None and "" in systems:  # It has no file of its own to be named after.
        return {columns[0] if columns else schema.output_slot.name: table}
    # If a file is given under the name of one of its systems, as in `big=examples.csv`, only that
    # system is used.
    has_only_outputs = schema.gold_slot and schema.gold.name not in table.values
    is_for_one = has_only_outputs and table.system in systems
    return {"": systems[str(table.system)]} if is_for_one else systems


def _by_columns(schema: Schema, table: Table) -> dict[str, Table]:
    """Split a table into one system for each column of outputs.

    An accompanying column, such as the probabilities, is given only to the system whose name is in
    the column's name.
    """
    are_one_list = schema.output.kind.is_list and schema.output.name in table.chosen
    if len(table.roles[schema.output.name]) < 2 or are_one_list:
        return {"": table}
    names = {role.name for role in schema.details}
    unowned = {column for name in names for column in table.roles[name]}
    table = replace(table, roles={role: c for role, c in table.roles.items() if role not in names})
    parts = {}
    for name, part in split_by_columns(table, schema.output.name).items():
        own = {n: c for n, c in part.columns.items() if c is not table.columns.get(n)}
        roles = assign_roles(replace(part, columns=own, chosen={}), schema.details).roles
        columns = {n: c for n, c in part.columns.items() if n in own or n not in unowned}
        parts[name] = replace(part, columns=columns, roles=roles, chosen={})
    return parts
