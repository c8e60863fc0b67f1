"""Assigning a table's columns to roles, such as the candidate or the reference.

A role goes to the column that the user chose. If the user chose none, it goes to a column that has
one of the role's usual names and suitable values. Failing that, a required role goes to the only
column with suitable values. If that fails too, the user is asked.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from nlpeval.core.notices import Alternative, ChooseColumn, InputError
from nlpeval.core.options import as_list
from nlpeval.core.reading import FileReading
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import key, plain_name
from nlpeval.inputs.tables.kinds import Kind, most
from nlpeval.inputs.tables.table import INDEX, SAMPLE_ROWS, VALUE, Table
from nlpeval.utils.wording import listed, quoted, shortened

_PREVIEW_ROWS = 5
_MOST_ALTERNATIVES = 3


@dataclass(frozen=True)
class Role:
    """The purpose of a column, with the names and the values by which it is recognised.

    Attributes:
        name: As in `--column NAME=COLUMN`.
        usual: Patterns for its usual column names, separated by spaces, the likeliest first.
        kind: What its cells hold.
        required: Whether a file must have it.
        several: Whether several columns can play it at once.
        unless: The name of another role. If a column has that role, this one is not required.
    """

    name: str
    usual: str
    kind: Kind = kinds.ANY
    required: bool = False
    several: bool = False
    unless: str = ""

    def by_pattern(self, columns: Sequence[str]) -> list[list[str]]:
        """Return the columns that match each of the patterns."""
        return [[name for name in columns if _matches(each, name)] for each in self.usual.split()]

    def among(self, columns: Sequence[str]) -> list[str]:
        """Return the columns that have one of this role's usual names.

        The patterns in `usual` are tried in order, and the first that matches any column is used.
        """
        return next(filter(None, self.by_pattern(columns)), [])


@lru_cache(2**14)
def _matches(pattern: str, column: str) -> bool:
    return re.fullmatch(pattern, plain_name(column)) is not None


# A suffix names a system or numbers a reference, unless it says that the column is about the text.
_ABOUT_A_TEXT = r"ids?|len|length|lang|language|scores?|probs?|conf\w*|type|count|tokens(_details)?"
SUFFIX = rf"(\d+|_(?!(.*_)?({_ABOUT_A_TEXT})$)\w+)?"
ID = Role(
    "id",
    "idx index id uid guid q(as)?_?id (example|sample|question|query|item|instance|row|custom)_?id "
    "seg(ment)?(_?id)?",
)
SYSTEM = Role("system", "system(_?(name|id))? sys model(_name)?")
SOURCE = Role("source", "source(_text)? src(_sent|_text)? input prompt", kinds.TEXT)
REFERENCE = Role(
    "reference",
    f"(references?|refs?){SUFFIX}|ref[a-z] eng_sent (targets?|tgt|gold)(_text|_?\\d+)? "
    "ground_truth expected(_output)? labels?",
    kinds.TEXTS,
    required=True,
    several=True,
)
CANDIDATE = Role(
    "candidate",
    f"(candidates?|cand|hypothes[ie]s|hyps?|predictions?|preds?|outputs?){SUFFIX} mt(_sent)? "
    "(system|model)_output predict(ed)?(_text)? translation(_text)? generat(ed|ion)(_text)? "
    "response completion summary(_text)? caption",
    kinds.TEXT,
    required=True,
    several=True,
)


def assign_roles(
    table: Table,
    roles: Sequence[Role],
    *,
    other_roles: Sequence[Role] = (),
    counterpart: Sequence[Any] = (),
) -> Table:
    """Find the columns for each role, and return the table with them. A role may get no column.

    Args:
        table: Roles that it has already are kept, unless the user chose otherwise.
        roles: The roles to assign. Earlier roles get the first choice of columns.
        other_roles: The roles in the task's other files. A column that is named like one of them is
            used only if no other column fits.
        counterpart: Cells that a required column should share values with, such as gold labels.
    """
    for role in roles:
        if (columns := _chosen(table, role, roles)) is not None:
            table = table.with_role(role.name, *columns)
    declined = {role for role, columns in table.roles.items() if not columns}
    required = [role for role in roles if role.required and role.name not in table.roles]
    only = list(table.free_columns()) if len(table.columns.keys() - {INDEX}) == 1 else []
    if required and only and fits(table, only[0], required[0].kind):
        table = table.with_role(required[0].name, *only)  # The only column, by any name.
    for role in roles:
        if role.name not in table.roles:
            table = _with_usual_name(table, role)
    for role in required:
        if not table.roles[role.name] and not table.roles.get(role.unless):
            table = _with_only_fit(table, role, roles, other_roles, counterpart)
    for role in roles:
        if role.required and role.name in declined and not table.roles.get(role.unless):
            problem = f"a {quoted(role.name)} column is required, but none was chosen."
            raise _which_column(table, role, roles, problem)
    return table


def convert_cells(table: Table, roles: Sequence[Role]) -> Table:
    """Return the table with the values of each role that has a column."""
    for role in roles:
        if columns := table.roles.get(role.name):
            first, *others = (role.kind.convert(table, column) for column in columns)
            if others and role.kind.is_list:
                rows = zip(first, *others, strict=True)
                first = [[item for items in row for item in items] for row in rows]
            elif others:
                first = list(zip(first, *others, strict=True))
            table = table.with_values(role.name, first)
            if role.kind is kinds.TEXT:
                table = _check_lists(table, role, columns[0])
    return table


def _check_lists(table: Table, role: Role, column: str) -> Table:
    """Add a notice if a text column holds lists, of which only the first item is used.

    Short lists of words could be one tokenised text or several answers, so the user is asked.
    """
    cells = sample_of(table, column)
    lists = [cell for cell in cells if isinstance(cell, list) and len(cell) > 1]
    if lists and not all(map(kinds.are_tokens, cells)):
        statement = "each cell holds a list, so its first item was used."
        return table.noting("first-of-several", statement)
    if not lists or most(lambda words: len(words) > _MOST_ALTERNATIVES, lists):
        return table
    first = Alternative("Take the first word", choosing(table, role, f"{column}.0"))
    statement = (
        f"the column {quoted(column)} holds lists of words. Is each list the words of one text, or "
        "several alternative answers?"
    )
    return table.asking("token-lists", statement, first, as_given="Join the words")


def sample_of(table: Table, column: str) -> list[Any]:
    """Return the non-blank cells among the first rows of a column."""
    head = table.take(range(min(len(table), SAMPLE_ROWS))) if column not in table.columns else table
    return [cell for cell in head.column(column)[:SAMPLE_ROWS] if cell != ""]


def fits(table: Table, column: str, kind: Kind) -> bool:
    """Return whether most of a column's filled cells are of this kind. A blank column fits."""
    cells = sample_of(table, column)
    return not cells or most(kind.fits, cells)


def _chosen(table: Table, role: Role, roles: Sequence[Role]) -> list[str] | None:
    """Return the columns that the user chose, or `None`. A blank name chooses no column."""
    if role.name not in table.chosen:
        return None
    by_name = {str(number): name for number, name in enumerate(table.columns, 1)}
    by_name |= {plain_name(name): name for name in table.columns}
    wanted = dict.fromkeys(filter(None, as_list(table.chosen[role.name])))
    found = {name: name if table.column(name) else by_name.get(plain_name(name)) for name in wanted}
    if absent := [name for name, column in found.items() if column is None]:
        # Plain lines have no columns, and each file may have its own name for the id.
        if _is_bare(table) or role.name == ID.name:
            return list(filter(None, found.values())) or None
        raise _which_column(table, role, roles, f"there is no column {quoted(absent[0])}.")
    if len(found) > 1 and not role.several and role.name != ID.name:
        problem = f"only one column can be the {quoted(role.name)} column, but several were chosen."
        raise _which_column(table, role, roles, problem)
    return list(filter(None, found.values()))


def _with_usual_name(table: Table, role: Role) -> Table:
    free = list(table.free_columns())
    matches = [*role.by_pattern(free), [VALUE] if role.required and VALUE in free else []]
    if role.name != ID.name and table.has_header:
        paths = {path.rpartition(".")[2]: path for path in reversed(table.paths(free))}
        matches += ([paths[name] for name in names] for names in role.by_pattern(list(paths)))
    fitting = ([column for column in match if fits(table, column, role.kind)] for match in matches)
    columns = next(filter(None, fitting), [])
    if len(columns) > 1 and role.kind in (kinds.TEXT, kinds.TEXTS):
        # `pred_big` has texts, and `pred_big_comet` their scores.
        texts = [name for name in columns if not most(kinds.NUMBER.fits, sample_of(table, name))]
        columns = texts or columns
    if role.several or len(columns) < 2:
        return table.with_role(role.name, *columns)
    if role.required and any(table.column(name) != table.column(columns[0]) for name in columns):
        table = ask_which_column(table, role, columns)
    return table.with_role(role.name, columns[0])


def ask_which_column(table: Table, role: Role, columns: Sequence[str]) -> Table:
    """Add a question to the table that asks the user which of these columns has the role."""
    statement = f"several columns could be used as the {quoted(role.name)} column."
    as_given = f"Use {quoted(columns[0])}"
    others, evidence = _alternatives(table, role, columns[1:]), listed(map(quoted, columns))
    return table.asking("several-columns", statement, *others, as_given=as_given, evidence=evidence)


def _with_only_fit(
    table: Table,
    role: Role,
    roles: Sequence[Role],
    other_roles: Sequence[Role],
    counterpart: Sequence[Any],
) -> Table:
    """Give a required role to the only column whose values fit it, or else ask the user."""
    used = {column for each in roles for column in table.roles[each.name]}
    free = [column for column in table.columns if column not in used and column != INDEX]
    unfit = [column for column in free if not fits(table, column, role.kind)]
    samples = {column: sample_of(table, column) for column in [*free, *table.paths(unfit)]}
    fitting = [name for name, cells in samples.items() if most(role.kind.fits, cells)]
    for partner in (each for each in roles if each.required and table.roles[each.name]):
        counterpart = sample_of(table, table.roles[partner.name][0])
    # Sharing values with the counterpart suggests labels or short answers. For sentences it
    # would suggest only a copy.
    known = set() if kinds.are_sentences(counterpart[:SAMPLE_ROWS]) else _values(counterpart)
    sharing = [name for name in fitting if most(known.__contains__, list(_values(samples[name])))]
    likely = [name for name in fitting if role.kind.is_likely(samples[name])]
    candidates = sharing or likely or ([] if used - set(table.roles.get(ID.name, ())) else fitting)
    reserved = {name for each in other_roles for name in each.among(free)}
    reserved.update(*(table.roles.get(each.name, ()) for each in other_roles))
    if len(candidates := [name for name in candidates if name not in reserved] or candidates) == 1:
        return table.with_role(role.name, *candidates)
    problem = f"it is not clear which column holds the {role.name}."
    is_only_role = sum(each.required for each in roles) == 1
    if candidates and is_only_role and role.several and role.kind.is_list:  # Several references
        choices = _alternatives(table, role, candidates)
        table = table.with_role(role.name, *candidates)
        return table.asking("several-columns", problem, *choices, as_given="Use them all")
    raise _which_column(table, role, roles, problem, candidates)


def _values(cells: Sequence[Any]) -> set[str]:
    return {key(str(text)).lower() for cell in cells[:SAMPLE_ROWS] for text in kinds.texts_in(cell)}


def _which_column(
    table: Table, role: Role, roles: Sequence[Role], problem: str, candidates: Collection[str] = ()
) -> InputError:
    choose = "Choose one or more." if role.several else "Choose one."
    advice = choose if candidates else f"Its columns are {listed(choices(table), 12)}."
    table = replace(table, roles={**dict.fromkeys(role_names(roles), ()), **table.roles})
    return InputError(
        f"{table.name}: {problem} {advice}",
        choosing(table, role),
        choices=_alternatives(table, role, list(candidates)[:12]),
        reading=reading_of(table, roles),
    )


def _alternatives(table: Table, role: Role, columns: Iterable[str]) -> list[Alternative]:
    """Return a choice for each column, which the user can pick to give that column the role."""
    return [Alternative(f"Use {quoted(name)}", choosing(table, role, name)) for name in columns]


def _is_bare(table: Table) -> bool:
    return not table.has_header and len(table.columns) == 1


def choices(table: Table) -> tuple[str, ...]:
    """Return the columns and nested fields that the user can give a role to."""
    return () if _is_bare(table) else (*table.columns, *table.paths(table.columns))


def choosing(table: Table, role: Role, *columns: str) -> ChooseColumn:
    """Return a suggested fix that assigns the role to these columns, or lets the user pick one."""
    return ChooseColumn(role.name, choices(table), table.system, role.several, columns)


def reading_of(table: Table, roles: Sequence[Role]) -> FileReading:
    """Return the record of how the table was read."""
    head, columns = table.take(range(min(len(table), _PREVIEW_ROWS))), choices(table)
    return FileReading(
        name=table.name,
        system=table.system,
        format=table.format,
        rows=len(table),
        columns=columns,
        roles={r.name: table.roles[r.name] for r in roles if columns and r.name in table.roles},
        roles_for_several=tuple(role.name for role in roles if role.several),
        paired=table.paired,
        left_out=table.left_out,
        removed=table.removed,
        first_rows={
            name: tuple(shortened(str(cell), 200) for cell in cells)
            for name, cells in head.columns.items()
        },
    )


def role_names(roles: Sequence[Role]) -> tuple[str, ...]:
    """Return the roles' names, without repeats."""
    return tuple(dict.fromkeys(role.name for role in roles))
