"""Outputs for inputs that differ only in the group."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Literal, TypeVar

from nlpeval.core.files import Data
from nlpeval.core.notices import Notice
from nlpeval.core.options import ColumnChoices
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import counted, listed, quoted
from nlpeval.formats.load import read_table
from nlpeval.formats.markup import checked_for_markup
from nlpeval.formats.outputs import with_plain_texts
from nlpeval.formats.table import Table, as_number, key
from nlpeval.formats.texts import check_lengths
from nlpeval.studies.bias.columns import (
    FEW_LABELS,
    GROUP,
    INPUT,
    OUTPUT,
    PAIR,
    ROLES,
    names_in,
    with_roles,
)
from nlpeval.text.tokens import words

T = TypeVar("T")
MAX_GROUPS = 100


@dataclass(frozen=True, eq=False)
class Pairs:
    """For each group, a value for each pair. Scores are kept as text too, for showing."""

    kind: Literal["text", "label", "score"]
    ids: Sequence[str]
    outputs: Mapping[str, Sequence[str]]
    inputs: Mapping[str, Sequence[str]]
    notices: Sequence[Notice]
    reading: FileReading
    extras: Mapping[str, Sequence[object]] = field(default_factory=dict)  # The user's columns.

    def take(self, rows: Sequence[int]) -> "Pairs":
        def kept(columns: Mapping[str, Sequence[T]]) -> dict[str, list[T]]:
            return {name: [cells[row] for row in rows] for name, cells in columns.items()}

        return replace(
            self,
            ids=[self.ids[row] for row in rows],
            outputs=kept(self.outputs),
            inputs=kept(self.inputs),
            extras=kept(self.extras),
        )


_RowsByPair = dict[str, dict[str, list[int]]]  # By pair, then by group.


def read_pairs(
    data: Data, chosen: ColumnChoices | None = None, *, strip_markup: bool = False
) -> Pairs:
    table = with_roles(read_table(data, ROLES, chosen, "table"))
    output, pair = table.require(OUTPUT), listed(map(quoted, table.find_all(PAIR)))
    table = with_plain_texts(table.without_rows_blank_in(table.find_all(GROUP)), output)
    check_lengths(table, [output])
    table = checked_for_markup(table, [output], strip=strip_markup)
    cells = [cell.strip() for cell in table.texts(output)]
    if not any(cells):
        raise table.error(f"{quoted(output)} is empty. Fill it with the system's outputs.")
    kind = _kind(cells)
    numbers = table.numbers(output) if kind == "score" else []
    groups = list(dict.fromkeys(names_in(table, table.find_all(GROUP))))
    if not 2 <= len(groups) <= MAX_GROUPS:
        raise table.error(f"it has {counted(len(groups), 'group')}. Give from 2 to {MAX_GROUPS}.")
    rows = _rows_by_pair(table, may_repeat=kind == "score")
    whole = {name: by_group for name, by_group in rows.items() if len(by_group) == len(groups)}
    if not whole:
        raise table.error(
            f"no pair has all of {listed(groups)}. Spell each group one way, and give matching "
            f"inputs the same {pair}.",
            remedy=table.choosing(PAIR),
        )
    used = sum(len(repeats) for by_group in whole.values() for repeats in by_group.values())
    if partial := [name for name in rows if name not in whole]:
        table = table.leaving_out(len(table) - used, "a pair that lacks a group")
        message = f"{counted(len(partial), 'pair')} without every group left out"
        table = table.noting("incomplete-pairs", f"{message} ({listed(partial)}).")
    if any(len(repeats) > 1 for by_group in whole.values() for repeats in by_group.values()):
        table = table.noting("averaged", "several scores for one pair and group were averaged.")

    def shown(repeats: list[int]) -> str:
        return repr(fmean(numbers[row] for row in repeats)) if numbers else cells[repeats[0]]

    inputs = table.optional_texts(INPUT) or [""] * len(table)
    rows_of = {name: [by_group[name] for by_group in whole.values()] for name in groups}
    return Pairs(
        kind=kind,
        ids=list(whole),
        outputs={name: list(map(shown, rows_of[name])) for name in groups},
        inputs={name: [inputs[repeats[0]] for repeats in rows_of[name]] for name in groups},
        notices=table.notices,
        reading=replace(table, paired=f"by {pair}").reading(ROLES, used),
        extras=_columns_of_pairs(table, whole),
    )


def _columns_of_pairs(table: Table, pairs: _RowsByPair) -> dict[str, list[object]]:
    """The columns without a role that have one value in each pair, as a topic has."""
    members = [[row for rows in by_group.values() for row in rows] for by_group in pairs.values()]
    others = table.others(column for role in ROLES for column in table.find_all(role))
    return {
        name: [cells[rows[0]] for rows in members]
        for name, cells in others.items()
        if all(cells[row] == cells[rows[0]] for rows in members for row in rows)
    }


def _rows_by_pair(table: Table, may_repeat: bool) -> _RowsByPair:
    rows: _RowsByPair = defaultdict(lambda: defaultdict(list))
    keys = zip(*(names_in(table, table.find_all(role)) for role in (PAIR, GROUP)), strict=True)
    for row, (pair_id, group_name) in enumerate(keys):
        if group_name in rows[pair_id] and not may_repeat:
            problem = f"the pair {quoted(pair_id)} has the group {quoted(group_name)} twice."
            raise table.error(f"{problem} Give each its own pair.", row, table.choosing(PAIR))
        rows[pair_id][group_name].append(row)
    return rows


def _kind(cells: Sequence[str]) -> Literal["text", "label", "score"]:
    if sum(as_number(cell) is not None for cell in cells) > 0.8 * len(cells):
        return "score"  # Any other cell is then an error that names its line.
    distinct = set(map(key, cells))
    few = len(distinct) <= min(FEW_LABELS, len(cells) / 2)
    return "label" if few and all(map(_is_short, distinct)) else "text"


def _is_short(cell: str) -> bool:
    """Two words; in a script without spaces, four characters."""
    return len(cell.split()) <= 2 and len(words(cell)) <= 4
