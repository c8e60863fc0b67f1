"""Reading steps that the studies share, on top of those in `nlpeval.inputs`.

A study's table does not have one output for each gold row and system, so it has no `Schema`.
The studies call the pipeline's steps themselves.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from nlpeval.core.notices import Alternative
from nlpeval.core.request import Request
from nlpeval.inputs.prepare import cleaned
from nlpeval.inputs.questions import question
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.inputs.tables.roles import Role, assign_roles, choosing
from nlpeval.inputs.tables.table import Table
from nlpeval.utils.wording import listed, quoted

NO_OPTIONS = Request(task="")


def assign_study_roles(table: Table, roles: Sequence[Role]) -> Table:
    """Assign roles, and ask for any required one that is missing.

    A role gets several columns only if it holds lists or the user chose them. Only text columns
    are guessed from their values, because ratings, groups and ids look like many other columns.
    """

    def for_table(role: Role) -> Role:
        several = role.several and (role.kind.is_list or role.name in table.chosen)
        return replace(role, several=several, required=role.required and role.kind.is_text)

    return assign_roles(assign_roles(table, list(map(for_table, roles))), roles)


def clean_outputs(
    table: Table, role: Role, request: Request, references: Sequence[Any] = ()
) -> Table:
    """Remove markup from outputs. With no references, any frequent opening counts as markup."""
    return cleaned(table, role, request, references or [""])


def without_blank_rows(table: Table, columns: Sequence[str]) -> Table:
    """Leave out the rows that are blank in all these columns, such as a spreadsheet's totals."""
    rows = enumerate(zip(*map(table.column, columns), strict=True))
    blank = [row for row, cells in rows if not any(cells)]
    if len(blank) == len(table):
        raise table.error(f"{quoted(columns[0])} is empty. Fill it, or choose another column.")
    return table.without(blank, f"nothing in {listed(columns)}")


def ask_if_name_is_vague(table: Table, role: Role, could_be: Callable[[str], bool]) -> Table:
    """Ask which column has the role, if it went to `score` or `label` and another `could_be` it."""
    column = table.roles[role.name][0]
    if role.name in table.chosen or plain_name(column) not in ("score", "label"):
        return table
    choices = [
        Alternative(f"Use {quoted(name)}", replace(choosing(table, role), value=(name,)))
        for name, cells in table.free_columns().items()
        if cells != table.column(column) and could_be(name)
    ]
    statement = f"{quoted(column)} was taken as the {role.name} column, but others fit too."
    as_given = f"Use {quoted(column)}"
    doubt = question(table.name, "several-columns", statement, *choices, as_given=as_given)
    return table.with_notices(doubt) if choices else table
