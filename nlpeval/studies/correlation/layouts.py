"""Rated tables of other shapes: a column for each system, and our own table of examples."""

from dataclasses import replace

from nlpeval.core.wording import counted
from nlpeval.formats.columns import CANDIDATE, REFERENCE, SOURCE, SYSTEM
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table
from nlpeval.studies.correlation.roles import HUMAN, SEGMENT

_EXPORTED = {"system", "segment", "reference", "candidate", "rating"}
_BETWEEN_REFERENCES = " | "


def with_a_row_for_each_system(table: Table) -> Table:
    """Each chosen column of candidates is a system. Its ratings were chosen in the same order."""
    candidates, ratings = table.find_all(CANDIDATE), table.find_all(HUMAN)
    if len(candidates) != len(ratings) or not table.has_chosen(HUMAN) or table.has_chosen(SYSTEM):
        raise table.error(
            f"{counted(len(candidates), 'column')} of candidates were chosen, so each is a system. "
            "Choose a column of ratings for each, in the same order, and none for the system.",
            remedy=table.choosing(HUMAN),
        )
    shared = {role.name: tuple(table.find_all(role)) for role in (REFERENCE, SEGMENT, SOURCE)}
    stacked = table.take([*range(len(table))] * len(candidates))
    # Other numbers are left behind, since a row has one of each for all its systems.
    columns = {name: stacked.columns[name] for names in shared.values() for name in names}
    columns[SYSTEM.name] = [name for name in candidates for _ in table.lines]
    for role, names in ((CANDIDATE, candidates), (HUMAN, ratings)):
        columns[role.name] = [cell for name in names for cell in table.columns[name]]
    own = {role.name: (role.name,) for role in (SYSTEM, CANDIDATE, HUMAN)}
    chosen = {role: names for role, names in table.chosen.items() if role not in own}
    return replace(stacked, columns=columns, chosen=chosen, settled={**shared, **own}, left_out={})


def as_exported(table: Table) -> Table:
    """Our own table of examples, given back, has a row's references in one cell."""
    if not table.columns.keys() >= _EXPORTED:
        return table
    cells = table.columns["reference"]
    if 2 * sum(_BETWEEN_REFERENCES in cell for cell in cells) <= len(cells):
        return table
    lists = [cell.split(_BETWEEN_REFERENCES) for cell in table.texts("reference")]
    message = "each cell of references was split at “|”, as our table of examples joins them."
    return with_column(table, "reference", lists).noting("joined-references", message)
