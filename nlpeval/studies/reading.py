"""Reading steps that the studies share, on top of those in `nlpeval.inputs`.

A study's table does not have one output for each gold row and system, so it has no `Schema`.
The studies call the pipeline's steps themselves.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from nlpeval.core.request import Request
from nlpeval.inputs.prepare import cleaned
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.inputs.tables.roles import Role, ask_which_column, assign_roles
from nlpeval.inputs.tables.table import Table
from nlpeval.utils.wording import listed, quoted

NO_OPTIONS = Request(task="")


def assign_study_roles(table: Table, roles: Sequence[Role]) -> Table:
    """Find the column for each role, such as the rating. Ask the user if a required one is missing.

    A role gets several columns only if it takes a list of values or the user chose them. Only text
    columns are guessed from their values, because ratings, groups and ids look like many other
    columns.
    """

    def for_table(role: Role) -> Role:
        several = role.several and (role.kind.is_list or role.name in table.chosen)
        return replace(role, several=several, required=role.required and role.kind.is_text)

    return assign_roles(assign_roles(table, list(map(for_table, roles))), roles)


def clean_outputs(table: Table, role: Role, request: Request, gold: Sequence[Any] = ()) -> Table:
    """Remove markup from outputs.

    Without gold texts to compare with, any prefix that many outputs share counts as markup.
    """
    return cleaned(table, role, request, gold or [""])


def without_blank_rows(table: Table, columns: Sequence[str]) -> Table:
    """Leave out the rows that are blank in all these columns, such as a spreadsheet's totals."""
    rows = enumerate(zip(*map(table.column, columns), strict=True))
    blank = [row for row, cells in rows if not any(cells)]
    if len(blank) == len(table):
        raise table.error(f"{quoted(columns[0])} is empty. Fill it, or choose another column.")
    return table.without(blank, f"nothing in {listed(columns)}")


def ask_if_name_is_vague(table: Table, role: Role, could_be: Callable[[str], bool]) -> Table:
    """Ask which column to use, if `score` or `label` was picked by name and another also fits.

    `could_be` tests whether a column, given by its name, would suit the role.
    """
    column = table.roles[role.name][0]
    if role.name in table.chosen or plain_name(column) not in ("score", "label"):
        return table
    others = (name for name, cells in table.free_columns().items() if cells != table.column(column))
    rivals = list(filter(could_be, others))
    return ask_which_column(table, role, [column, *rivals]) if rivals else table
