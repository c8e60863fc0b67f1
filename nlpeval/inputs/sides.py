"""Joining side tables: more references, a file of inputs, or a system's extra files."""

from collections.abc import Sequence
from dataclasses import replace

from nlpeval.core.request import Request
from nlpeval.inputs.checks import language_notices, pairing_notices
from nlpeval.inputs.dataset import SystemOutputs
from nlpeval.inputs.joining.join import filled_length, join
from nlpeval.inputs.joining.keys import Match, possible_matches
from nlpeval.inputs.joining.pairing import PairingTest, vectors
from nlpeval.inputs.prepare import prepare_side
from nlpeval.inputs.schema import Schema
from nlpeval.inputs.tables.roles import ID
from nlpeval.inputs.tables.table import INDEX, Table, taken
from nlpeval.utils.wording import listed


def with_further_files(
    schema: Schema, gold: Table, further: Sequence[Table], request: Request
) -> tuple[Table, list[Table]]:
    """Join extra reference files and input files, such as source texts, to the gold table.

    Return the new gold table, and the table of each file that was joined.
    """
    role, sides = schema.gold.name, []
    for table in further:
        joined = join(gold, table, table.roles[role])
        aligned, ids = joined.table.take(joined.rows), gold.values[ID.name]
        test = PairingTest(vectors(gold.values[role]), aligned.values[role])
        notices = [*language_notices(gold, table, role, test)]
        notices = notices or [*pairing_notices(table.name, test, ids, joined.paired_by)]
        sides.append(joined.table.with_notices(*notices))
        pairs = zip(gold.values[role], aligned.values[role], strict=True)
        gold = gold.with_values(role, [[*first, *(more or ())] for first, more in pairs])
        gold = replace(gold, columns={**aligned.free_columns(), **gold.columns})
    for slot, each in schema.input_files.items():
        if request.files_in(slot):
            joined = join(gold, prepare_side(schema, slot, each, replace(request, systems=())))
            texts = taken(joined.table.values[each.name], joined.rows, "")
            gold = gold.with_values(each.name, texts)
            sides.append(joined.table)
    return gold, sides


def with_detail_files(
    schema: Schema, gold: Table, system: SystemOutputs, request: Request
) -> tuple[SystemOutputs, list[Table]]:
    """Join a system's extra files, such as its no-answer scores, to its outputs.

    Return the updated system, and the table of each file that was joined.
    """
    sides = []
    for slot, role in schema.detail_files.items():
        if (owner := request.system(system.owner)) and owner.files_in(slot):
            side = prepare_side(schema, slot, role, replace(request, systems=(owner,)))
            sides.append(side := join_to_system(gold, system, side, role.name))
            system = replace(system, details={**system.details, role.name: side.values[role.name]})
    return system, sides


def join_to_system(gold: Table, system: SystemOutputs, side: Table, role: str) -> Table:
    """Reorder a system's extra file, such as its no-answer scores, to match the dataset's rows.

    The extra file (`side`) may use the ids of the gold data or of the system's file. Without ids,
    it must be in the order of the system's file. An output that has no row in it is an error.
    """
    ids, columns = gold.roles[ID.name], side.roles[role]
    keys = gold.dropping(system.table.columns.keys() - ids).columns
    base = system.table.with_columns(keys).with_role(ID.name, *(ids or system.table.roles[ID.name]))
    has_key = any(map(_is_by_gold_key, possible_matches(base, side, columns)))
    is_like_the_file = not has_key and len(system.file) in (len(side), filled_length(side))
    joined = join(system.file if is_like_the_file else base, side, columns)
    rows = taken(joined.rows, system.rows, None) if is_like_the_file else joined.rows
    pairs = zip(gold.values[ID.name], rows, system.rows, strict=True)
    if lacking := [name for name, row, output in pairs if row is None and output is not None]:
        raise side.error(f"it has no value for the ids {listed(lacking)}. Every output needs one.")
    return joined.table.take(rows)


def _is_by_gold_key(match: Match) -> bool:
    """Return whether a side table's key identifies gold rows, and not rows of the system's file."""
    is_reordered = match.other.columns != (INDEX,) and not match.other.is_counter
    return match.is_informative or (match.gold.is_id and is_reordered)
