"""Reading a table of outputs for inputs that differ only in the group."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from statistics import fmean
from typing import Literal, TypeVar

from nlpeval.core.annotations import TAG
from nlpeval.core.files import Data
from nlpeval.core.notices import Notice
from nlpeval.core.options import COLUMNS
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.inputs.adapters.export import restore_cells
from nlpeval.inputs.load import load_table
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import as_number, key, plain_name
from nlpeval.inputs.tables.roles import (
    Role,
    assign_roles,
    choosing,
    convert_cells,
    reading_of,
    sample_of,
)
from nlpeval.inputs.tables.table import Table
from nlpeval.studies.reading import (
    NO_OPTIONS,
    assign_study_roles,
    clean_outputs,
    question_vague_name,
    without_blank_rows,
)
from nlpeval.text.tokens import words
from nlpeval.utils.wording import counted, listed, quoted

T = TypeVar("T")
_RowsByPair = dict[str, dict[str, list[int]]]  # By pair, then by group.

PAIR = Role("pair", "pair(_id)? template(_id)? item id", required=True, several=True)
GROUP = Role("group", "group gender nationality race age", required=True, several=True)
_OUTPUTS = "outputs? predictions? response translation candidate score label generated_text"
OUTPUT = Role("output", _OUTPUTS, kinds.TEXT, required=True)
INPUT = Role("input", "input prompt source sentence text", kinds.TEXT)
ROLES = (PAIR, GROUP, OUTPUT, INPUT)
MAX_GROUPS = 100
_MAX_LABELS = 10
_AFTER_GROUPS = re.compile(f".+ input|{TAG}|note")  # The last columns of the table of examples.


@dataclass(frozen=True, eq=False)
class Pairs:
    """Each group's output and input in each pair. Scores are stored as text too."""

    kind: Literal["text", "label", "score"]
    ids: Sequence[str]
    outputs: Mapping[str, Sequence[str]]
    inputs: Mapping[str, Sequence[str]]
    notices: Sequence[Notice]
    readings: Sequence[FileReading]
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


def read_pairs(data: Data, request: Request = NO_OPTIONS) -> Pairs:
    """Read a table with a row for each pair and group, and keep the pairs that have every group."""
    table = _from_export(load_table(data, ROLES, request.get(COLUMNS), name="table"))
    table = assign_study_roles(table, [replace(PAIR, required=False), *ROLES[1:]])
    table = _with_pair_column(without_blank_rows(table, table.roles[GROUP.name]))
    table = question_vague_name(table, OUTPUT, partial(_could_be_output, table))
    table = clean_outputs(convert_cells(table, [OUTPUT, INPUT]), OUTPUT, request)
    cells = [cell.strip() for cell in table.values[OUTPUT.name]]
    if not any(cells):
        raise table.error("its outputs are all blank. Fill them with the system's outputs.")
    kind = _kind(cells)
    [column] = table.roles[OUTPUT.name]
    cleaned = table.with_columns({column: cells})
    numbers = kinds.NUMBER.convert(cleaned, column) if kind == "score" else []
    groups, pairs = _complete_pairs(table, table.roles[PAIR.name])
    table = _check_pairs(table, groups, pairs, may_repeat=kind == "score")

    def output(rows: list[int]) -> str:
        return repr(fmean(numbers[row] for row in rows)) if numbers else cells[rows[0]]

    inputs = table.values.get(INPUT.name) or [""] * len(table)
    members = [[row for rows in pair.values() for row in rows] for pair in pairs.values()]
    kept = table.take(sorted(row for rows in members for row in rows))
    if left_out := len(table) - len(kept):
        kept = kept.counting_left_out(left_out, "a pair that lacks a group")
        names = dict.fromkeys(n for n in _names(table, table.roles[PAIR.name]) if n not in pairs)
        statement = f"{counted(len(names), 'pair')} without every group left out."
        kept = kept.noting("incomplete-pairs", statement, evidence=listed(names))
    paired = f"by {listed(map(quoted, table.roles[PAIR.name]))}"
    return Pairs(
        kind=kind,
        ids=list(pairs),
        outputs={name: [output(pair[name]) for pair in pairs.values()] for name in groups},
        inputs={name: [inputs[pair[name][0]] for pair in pairs.values()] for name in groups},
        notices=kept.notices,
        readings=[reading_of(replace(kept, paired=paired), ROLES)],
        extras={
            name: [values[rows[0]] for rows in members]
            for name, values in table.free_columns().items()
            if all(values[row] == values[rows[0]] for rows in members for row in rows)
        },
    )


def _from_export(table: Table) -> Table:
    """Turn nlpeval's table of examples, which has a column for each group, into a row for each."""
    names = list(table.columns)
    if not {PAIR.name, "changed"} < set(names) or GROUP.among(names) or OUTPUT.among(names):
        return table
    following = names[names.index("changed") + 1 :]
    groups = list(takewhile(lambda name: not _AFTER_GROUPS.fullmatch(name), following))
    table, blanks = restore_cells(table), [""] * len(table)
    columns = {
        PAIR.name: [*table.column(PAIR.name)] * len(groups),
        GROUP.name: [name for name in groups for _ in blanks],
        OUTPUT.name: [cell for name in groups for cell in table.column(name)],
        INPUT.name: [cell for name in groups for cell in table.column(f"{name} input") or blanks],
    }
    return replace(table, columns=columns, lines=[*table.lines] * len(groups))


def _names(table: Table, columns: Sequence[str]) -> list[str]:
    """Return each row's filled cells in these columns as one name."""
    rows = zip(*(table.keys([column]) for column in columns), strict=True)
    return [" / ".join(filter(None, row)) for row in rows]


def _complete_pairs(table: Table, columns: Sequence[str]) -> tuple[list[str], _RowsByPair]:
    """Return the groups, and the rows of each pair that has them all. `columns` name the pairs."""
    names = _names(table, table.roles[GROUP.name])
    pairs: _RowsByPair = defaultdict(lambda: defaultdict(list))
    for row, pair in enumerate(_names(table, columns)):
        pairs[pair][names[row]].append(row)
    groups = list(dict.fromkeys(names))
    return groups, {name: pair for name, pair in pairs.items() if len(pair) == len(groups)}


def _with_pair_column(table: Table) -> Table:
    """If no usual name gives a complete pair, take the only column that puts most rows in one."""

    def paired_rows(*columns: str) -> int:
        return sum(map(len, _complete_pairs(table, columns)[1].values()))

    if PAIR.name not in table.chosen and not paired_rows(*table.roles[PAIR.name]):
        columns = [*table.free_columns(), *table.roles[INPUT.name]]
        if len(fitting := [name for name in columns if 2 * paired_rows(name) > len(table)]) == 1:
            return table.with_role(PAIR.name, *fitting)
    return assign_roles(table, ROLES)  # This asks for the pair's column if there is none.


def _could_be_output(table: Table, column: str) -> bool:
    """Return whether it varies within a pair, and has an output's name, its labels or fractions."""
    pairs, cells = _names(table, table.roles[PAIR.name]), table.keys([column])
    outputs = set(map(str, sample_of(table, table.roles[OUTPUT.name][0])))
    return len(set(zip(pairs, cells, strict=True))) > len(set(pairs)) and bool(
        OUTPUT.among(plain_name(column).split("_"))
        or (len(set(cells)) <= _MAX_LABELS and outputs.intersection(cells))
        or any(number % 1 for number in filter(None, map(as_number, cells)))
    )


def _check_pairs(table: Table, groups: list[str], pairs: _RowsByPair, *, may_repeat: bool) -> Table:
    """Refuse a table with nothing to compare, or with two texts for one pair and group."""
    if not 2 <= len(groups) <= MAX_GROUPS:
        raise table.error(f"it has {counted(len(groups), 'group')}. Give from 2 to {MAX_GROUPS}.")
    if not pairs:
        problem = f"no pair has all of {listed(groups)}. Spell each group one way."
        raise table.error(problem, remedy=choosing(table, PAIR))
    repeats = [rows[1] for pair in pairs.values() for rows in pair.values() if len(rows) > 1]
    if repeats and not may_repeat:
        problem = "an earlier row has the same pair and group. Give each output its own pair."
        raise table.error(problem, repeats[0], choosing(table, PAIR))
    statement = "several scores for one pair and group were averaged."
    return table.noting("averaged", statement) if repeats else table


def _kind(cells: Sequence[str]) -> Literal["text", "label", "score"]:
    """Return what the outputs are. Labels are few and short: two words, or four CJK characters."""
    if sum(as_number(cell) is not None for cell in cells) > 0.8 * len(cells):
        return "score"  # Any other cell is then an error that names its line.
    distinct = set(map(key, cells))
    are_short = (len(cell.split()) <= 2 and len(words(cell)) <= 4 for cell in distinct)
    are_few = len(distinct) <= min(_MAX_LABELS, len(cells) / 2)
    return "label" if are_few and all(are_short) else "text"
