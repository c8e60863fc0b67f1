"""Reading counterfactual pairs: a system's outputs for inputs that differ only in the group.

A “pair” has one output for each group, so with six groups it has six.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from statistics import fmean
from typing import Literal

from nlpeval.core.annotations import TAG
from nlpeval.core.files import Data
from nlpeval.core.options import COLUMNS, as_list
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
from nlpeval.inputs.tables.table import Table, rows_by_value, taken
from nlpeval.studies.reading import (
    NO_OPTIONS,
    ask_if_name_is_vague,
    assign_study_roles,
    clean_outputs,
    without_blank_rows,
)
from nlpeval.studies.study import StudyInput
from nlpeval.text.tokens import words
from nlpeval.utils.wording import counted, listed, quoted

OutputKind = Literal["text", "label", "score"]
_RowsByPair = dict[str, dict[str, list[int]]]  # By pair, then by group.

PAIR = Role("pair", "pair(_id)? template(_id)? item id", required=True, several=True)
GROUP = Role("group", "group gender nationality race age", required=True, several=True)
_OUTPUTS = "outputs? predictions? response translation candidate score label generated_text"
OUTPUT = Role("output", _OUTPUTS, kinds.TEXT, required=True)
INPUT = Role("input", "input prompt source sentence text", kinds.TEXT)
ROLES = (PAIR, GROUP, OUTPUT, INPUT)
MAX_GROUPS = 100
ABSENT = "(not tested)"  # The output of a group that a pair has no row for. Exports keep it.
_MAX_LABELS = 10
_AFTER_GROUPS = re.compile(f".+ input|{TAG}|note")  # The last columns of an exported table.


@dataclass(frozen=True, eq=False, kw_only=True)
class Pairs(StudyInput):
    """The counterfactual pairs that have an output for two groups or more.

    Attributes:
        kind: What the outputs are. Scores are stored as text too.
        ids: Each pair's name.
        outputs: For each group, its output in each pair, or `ABSENT`.
        inputs: The same for the inputs, which are blank if the table has none.
        extras: The user's other columns, if they have one value for each pair.
    """

    kind: OutputKind
    ids: Sequence[str]
    outputs: Mapping[str, Sequence[str]]
    inputs: Mapping[str, Sequence[str]]
    extras: Mapping[str, Sequence[object]]

    def compared(self, row: int) -> dict[str, str]:
        """Return one pair's outputs by group, without absent groups and blank texts."""
        unusable = (ABSENT, "") if self.kind == "text" else (ABSENT,)
        return {g: cells[row] for g, cells in self.outputs.items() if cells[row] not in unusable}

    def take(self, rows: Sequence[int]) -> "Pairs":
        """Return these pairs only, without the extra columns."""
        outputs = {group: taken(cells, rows, "") for group, cells in self.outputs.items()}
        inputs = {group: taken(cells, rows, "") for group, cells in self.inputs.items()}
        ids = taken(self.ids, rows, "")
        return replace(self, ids=ids, outputs=outputs, inputs=inputs, extras={})


def read_pairs(data: Data, request: Request = NO_OPTIONS) -> Pairs:
    """Read a table with a row for each pair and group, or with a column for each group."""
    table = _from_wide(load_table(data, ROLES, request.get(COLUMNS), name="table"))
    table = assign_study_roles(table, [replace(PAIR, required=False), *ROLES[1:]])
    absent = rows_by_value(table.keys(table.roles[OUTPUT.name])).get(ABSENT, ())
    table = table.without(absent, "a group that was not tested")
    table = _with_pair_column(without_blank_rows(table, table.roles[GROUP.name]))
    table = ask_if_name_is_vague(table, OUTPUT, partial(_could_be_output, table))
    table = clean_outputs(convert_cells(table, [OUTPUT, INPUT]), OUTPUT, request)
    cells, [column] = [cell.strip() for cell in table.values[OUTPUT.name]], table.roles[OUTPUT.name]
    if not any(cells):
        raise table.error("its outputs are all blank. Fill them with the system's outputs.")
    kind, stripped = _kind(cells), table.with_columns({column: cells})
    numbers = kinds.NUMBER.convert(stripped, column) if kind == "score" else []
    groups, pairs = _find_pairs(table, table.roles[PAIR.name])
    kept = _check_pairs(table, groups, pairs, may_repeat=kind == "score")

    groups = [name for name in groups if any(name in pair for pair in pairs.values())]

    def output(rows: list[int]) -> str:
        return repr(fmean(numbers[row] for row in rows)) if numbers else cells[rows[0]]

    inputs = table.values.get(INPUT.name) or [""] * len(table)
    members = [[row for rows in pair.values() for row in rows] for pair in pairs.values()]
    return Pairs(
        kind=kind,
        ids=list(pairs),
        outputs={g: [output(p[g]) if g in p else ABSENT for p in pairs.values()] for g in groups},
        inputs={g: [inputs[p[g][0]] if g in p else "" for p in pairs.values()] for g in groups},
        notices=kept.notices,
        readings=[reading_of(kept, ROLES)],
        extras={
            name: [values[rows[0]] for rows in members]
            for name, values in table.free_columns().items()
            if all(values[row] == values[rows[0]] for rows in members for row in rows)
        },
    )


def _from_wide(table: Table) -> Table:
    """Turn a table with a column for each group into one with a row for each pair and group.

    Such a table is nlpeval's own export, or one in which the user chose several output columns.
    """
    names, groups = list(table.columns), as_list(table.chosen.get(OUTPUT.name, ()))
    if GROUP.among(names) or GROUP.name in table.chosen:
        return table
    if {PAIR.name, "changed"} < set(names) and not OUTPUT.among(names):
        following = names[names.index("changed") + 1 :]
        groups = list(takewhile(lambda name: not _AFTER_GROUPS.fullmatch(name), following))
        table, others = restore_cells(table), [PAIR.name]
    elif len(groups) > 1 and all(map(table.column, groups)):
        others = [name for name in names if name not in groups]
    else:
        return table
    rows, blanks = range(1, len(table) + 1), [""] * len(table)
    columns = {name: [*table.column(name)] * len(groups) for name in others}
    columns.setdefault(PAIR.name, list(map(str, rows)) * len(groups))
    columns[GROUP.name] = [name for name in groups for _ in rows]
    columns[OUTPUT.name] = [cell for name in groups for cell in table.column(name)]
    if any(table.column(f"{name} input") for name in groups):
        inputs = (table.column(f"{name} input") or blanks for name in groups)
        columns[INPUT.name] = [cell for cells in inputs for cell in cells]
    chosen = {**table.chosen, OUTPUT.name: (OUTPUT.name,)}
    return replace(table, columns=columns, lines=[*table.lines] * len(groups), chosen=chosen)


def _names(table: Table, columns: Sequence[str]) -> list[str]:
    """Join each row's non-blank cells in these columns into one name."""
    rows = zip(*(table.keys([column]) for column in columns), strict=True)
    return [" / ".join(filter(None, row)) for row in rows]


def _find_pairs(table: Table, columns: Sequence[str]) -> tuple[list[str], _RowsByPair]:
    """Return the groups' names, and the rows of each pair that has at least two groups.

    `columns` are the columns that identify a pair.
    """
    names = _names(table, table.roles[GROUP.name])
    pairs: _RowsByPair = defaultdict(lambda: defaultdict(list))
    for row, pair in enumerate(_names(table, columns)):
        pairs[pair][names[row]].append(row)
    groups = list(dict.fromkeys(names))
    return groups, {name: pair for name, pair in pairs.items() if len(pair) > 1}


def _with_pair_column(table: Table) -> Table:
    """Find the pair column from its values, if no column with a usual name pairs any rows."""

    def paired_rows(*columns: str) -> int:
        return sum(map(len, _find_pairs(table, columns)[1].values()))

    if PAIR.name not in table.chosen and not paired_rows(*table.roles[PAIR.name]):
        columns = [*table.free_columns(), *table.roles[INPUT.name]]
        if len(fitting := [name for name in columns if 2 * paired_rows(name) > len(table)]) == 1:
            return table.with_role(PAIR.name, *fitting)
    return assign_roles(table, ROLES)  # This asks for the pair column if there is none.


def _could_be_output(table: Table, column: str) -> bool:
    """Return whether a column varies within a pair, and looks like outputs by name or values."""
    pairs, cells = _names(table, table.roles[PAIR.name]), table.keys([column])
    outputs = set(map(str, sample_of(table, table.roles[OUTPUT.name][0])))
    return len(set(zip(pairs, cells, strict=True))) > len(set(pairs)) and bool(
        OUTPUT.among(plain_name(column).split("_"))
        or (len(set(cells)) <= _MAX_LABELS and outputs.intersection(cells))
        or any(number % 1 for number in filter(None, map(as_number, cells)))
    )


def _check_pairs(table: Table, groups: list[str], pairs: _RowsByPair, *, may_repeat: bool) -> Table:
    """Return the rows of the usable pairs with notices, or raise if they cannot be compared."""
    if not 2 <= len(groups) <= MAX_GROUPS:
        problem = f"it has {counted(len(groups), 'group')}."
        raise table.error(f"{problem} A bias test needs from 2 to {MAX_GROUPS} groups.")
    if not pairs:
        problem = (
            f"no pair has rows for more than one of the groups ({listed(groups)}). Rows that "
            "belong together need the same value in the pair column."
        )
        raise table.error(problem, remedy=choosing(table, PAIR))
    if repeats := [rows[1] for pair in pairs.values() for rows in pair.values() if len(rows) > 1]:
        if not may_repeat:
            problem = "an earlier row has the same pair and group. Give each output its own pair."
            raise table.error(problem, repeats[0], choosing(table, PAIR))
        table = table.noting("averaged", "several scores for one pair and group were averaged.")
    names = _names(table, table.roles[PAIR.name])
    kept = table.take([row for row, name in enumerate(names) if name in pairs])
    if incomplete := dict.fromkeys(name for name in names if name not in pairs):
        kept = kept.counting_left_out(len(table) - len(kept), "a pair that has only one group")
        evidence = f"{counted(len(incomplete), 'pair')}: {listed(incomplete)}"
        statement = "pairs that have an output for only one group were left out."
        kept = kept.noting("incomplete-pairs", statement, evidence=evidence)
    return replace(kept, paired=f"by {listed(map(quoted, table.roles[PAIR.name]))}")


def _kind(cells: Sequence[str]) -> OutputKind:
    """Return whether the outputs are scores, labels or texts.

    They are labels if there are few distinct ones, each of at most two words or 4 CJK characters.
    """
    if sum(as_number(cell) is not None for cell in cells) > 0.8 * len(cells):
        return "score"  # Any other cell is then an error that names its line.
    distinct = set(map(key, cells))
    are_short = (len(cell.split()) <= 2 and len(words(cell)) <= 4 for cell in distinct)
    are_few = len(distinct) <= min(_MAX_LABELS, len(cells) / 2)
    return "label" if are_few and all(are_short) else "text"
