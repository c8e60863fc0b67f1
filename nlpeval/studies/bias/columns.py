"""Which columns name the pair and the group. Several for one role are used together."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from nlpeval.formats.columns import Role
from nlpeval.formats.keys import identifying
from nlpeval.formats.one_column import is_named_like, noting_rivals, with_one_column_each
from nlpeval.formats.table import Table, as_number

PAIR = Role("pair", "pair(_id)? template(_id)? item id", several=True)
GROUP = Role("group", "group gender nationality race age", several=True)
OUTPUT = Role(
    "output", "outputs? predictions? response translation candidate score label generated_text"
)
INPUT = Role("input", "input prompt source sentence text")
ROLES = (PAIR, GROUP, OUTPUT, INPUT)
FEW_LABELS = 10


def with_roles(table: Table) -> Table:
    unchosen = [role for role in (PAIR, GROUP) if not table.has_chosen(role)]
    table = with_one_column_each(table, [*unchosen, OUTPUT, INPUT])
    if not table.find(GROUP):
        table.require(PAIR)  # Of two that are missing, the first is asked for first.
    groups = names_in(table, table.require_all(GROUP))
    table.require(OUTPUT)
    pairs = table.find_all(PAIR)
    if not (table.has_chosen(PAIR) or (pairs and _whole_pairs(names_in(table, pairs), groups))):
        table = table.using(PAIR, *(_pair_by_values(table, groups) or table.require_all(PAIR)))
    return noting_rivals(table, OUTPUT, ROLES, partial(_could_be_output, table))


def _could_be_output(table: Table, column: str) -> bool:
    """It differs within a pair, and has an output's name, the output's labels, or fractions."""
    pairs, cells = names_in(table, table.find_all(PAIR)), table.texts(column)
    if len(set(zip(pairs, cells, strict=True))) == len(set(pairs)):
        return False
    values = set(cells)
    outputs = map(str, table.columns[table.require(OUTPUT)])
    return (
        is_named_like(OUTPUT, column)
        or (len(values) <= FEW_LABELS and not values.isdisjoint(outputs))
        or any(number % 1 for number in filter(None, map(as_number, values)))
    )


def names_in(table: Table, columns: Sequence[str]) -> list[str]:
    """Each row's name, from the cells that are filled."""
    return [" / ".join(filter(None, row)) for row in zip(*map(table.keys, columns), strict=True)]


def _whole_pairs(pairs: Sequence[str], groups: Sequence[str]) -> frozenset[tuple[int, ...]]:
    """The rows of each pair that has every group."""
    rows: dict[str, list[int]] = defaultdict(list)
    for row, (pair, group) in enumerate(zip(pairs, groups, strict=True)):
        if group:
            rows[pair].append(row)
    every = set(filter(None, groups))
    return frozenset(tuple(each) for each in rows.values() if {groups[r] for r in each} == every)


def _pair_by_values(table: Table, groups: Sequence[str]) -> Sequence[str]:
    """The column under which most rows stand in pairs with each group once, if it has no rival."""
    taken = [column for role in (GROUP, OUTPUT) for column in table.find_all(role)]
    size, columns = len(set(filter(None, groups))), {}
    for side in identifying(table, taken, may_repeat=True):
        whole = _whole_pairs(side.values, groups)
        if 2 * size * len(whole) > len(table) and all(len(rows) == size for rows in whole):
            columns[whole] = side.columns
    return next(iter(columns.values())) if len(columns) == 1 else ()
