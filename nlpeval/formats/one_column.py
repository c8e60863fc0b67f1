"""Roles that take one column. A second one is never passed over in silence."""

from collections.abc import Callable, Iterable

from nlpeval.core.notices import Severity
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.columns import Role, plain_name
from nlpeval.formats.table import Table

# These names do not say whose it is: a person's or a model's, of the first stage or the last.
_VAGUE_NAMES = ("score", "label")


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


def noting_rivals(
    table: Table, role: Role, roles: Iterable[Role], could_play: Callable[[str], bool]
) -> Table:
    """Warn if only a vague name gave a column the role, and one without any of `roles` fits too."""
    taken = table.find(role)
    if taken is None or table.has_chosen(role) or plain_name(taken) not in _VAGUE_NAMES:
        return table
    free = table.others(column for each in roles for column in table.find_all(each))
    rivals = [
        name
        for name, cells in free.items()
        if all(isinstance(cell, str) for cell in cells)
        if cells != table.columns[taken] and could_play(name)
    ]
    if not rivals:
        return table
    return table.noting(
        "several-columns",
        f"more than one column could play the role {quoted(role.name)}. Choose the one you mean.",
        table.choosing(role),
        evidence=f"{quoted(taken)} was taken, not {listed(map(quoted, rivals), 3)}",
        severity=Severity.WARNING,
    )


def is_named_like(role: Role, column: str) -> bool:
    """Whether a word of its name is a usual one for the role, as in `rerank_score`."""
    return bool(role.among(plain_name(column).split("_")))
