"""Side tables of one system, such as its no-answer scores or another tool's scores of it."""

from dataclasses import replace

from nlpeval.core.wording import listed
from nlpeval.inputs.dataset import SystemOutputs
from nlpeval.inputs.join import filled_length, join
from nlpeval.inputs.roles import ID
from nlpeval.inputs.table import INDEX, Table, taken


def join_to_system(gold: Table, system: SystemOutputs, side: Table, role: str) -> Table:
    """Return a side table in the dataset's order. Every output needs a value for the role.

    It may be keyed like the system's file or like the gold data. With no key, it is in the order
    of the system's file.
    """
    rows = system.rows if len(system.file) in (len(side), filled_length(side)) else range(len(gold))
    own = system.file if rows is system.rows else system.table
    gold_row_of = {own_row: row for row, own_row in enumerate(rows)}
    gold_rows = gold.take([gold_row_of.get(own_row) for own_row in range(len(own))])
    shared = {name: cells for name, cells in gold_rows.columns.items() if name != INDEX}
    base = replace(own, columns={**shared, **own.columns})
    if (not own.roles[ID.name] or system.missing_rows) and len(own) == len(gold) == len(
        gold_row_of.keys() - {None}
    ):
        base = base.with_columns(
            {name: shared[name] for name in gold.roles[ID.name] if name in shared}
        )
        base = base.with_role(ID.name, *(name for name in gold.roles[ID.name] if name in shared))
    joined = join(base, side, side.roles[role])
    aligned = joined.table.take(taken(joined.rows, rows, None))
    values = zip(gold.values[ID.name], aligned.values[role], system.rows, strict=True)
    if lacking := [name for name, value, row in values if row is not None and value is None]:
        raise side.error(
            f"it has no value for the ids {listed(lacking)}. Give one for each output of "
            f"{system.name}."
        )
    return aligned
