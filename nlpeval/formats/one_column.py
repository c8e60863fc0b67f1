"""Roles that take one column. A second one is never passed over in silence."""

from collections.abc import Iterable

from nlpeval.core.notices import Severity
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.columns import Role
from nlpeval.formats.table import Table


def with_one_column_each(table: Table, roles: Iterable[Role]) -> Table:
    """Several chosen columns are refused. Of several with a usual name, the first is taken."""
    for role in roles:
        columns = list(dict.fromkeys(table.find_all(role)))
        if len(columns) < 2:
            continue
        first, *others = columns
        if table.has_chosen(role):
            raise table.error(
                f"{listed(map(quoted, columns))} were chosen for {quoted(role.name)}, which takes "
                "one column. Choose one.",
                remedy=table.choosing(role),
            )
        if differing := [name for name in others if table.columns[name] != table.columns[first]]:
            table = table.noting(
                "several-columns",
                f"several columns could be its {role.name}, and the first was taken. Choose one.",
                table.choosing(role),
                evidence=f"{quoted(first)}, not {listed(map(quoted, differing), 3)}",
                severity=Severity.WARNING,
            )
        table = table.using(role, first)
    return table
