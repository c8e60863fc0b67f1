"""Joining two tables: on a key that both have, or else by position."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from operator import ne

from nlpeval.core.notices import Alternative, InputError
from nlpeval.inputs.dataset import PairedBy
from nlpeval.inputs.joining.keys import (
    Key,
    Match,
    copied_columns,
    declines_id,
    id_key,
    possible_matches,
)
from nlpeval.inputs.joining.pairing import PairingTest
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.inputs.tables.roles import ID, choices, choosing
from nlpeval.inputs.tables.row_numbers import RowNumbers
from nlpeval.inputs.tables.table import INDEX, Table, rows_by_value, taken
from nlpeval.utils.wording import counted, listed, quoted

Rows = Sequence[int | None]

_ROWS_TO_LOOK_NUMBERED = 5  # Fewer small numbers are often all different by chance.


@dataclass(frozen=True)
class Joined:
    """A table's rows, paired with the gold rows."""

    table: Table  # In its own order, with a record of how it was paired.
    match: Match
    rows: Rows  # For each gold row, the table's row, or `None`.
    paired_by: PairedBy

    @property
    def unknown_rows(self) -> list[int]:
        """The table's rows that pair with no gold row."""
        rows = range(len(self.table))
        return [] if self.rows == rows else sorted(set(rows).difference(self.rows))


def join(
    gold: Table,
    table: Table,
    outputs: Collection[str] = (),
    test: Callable[[Rows], PairingTest] | None = None,
    unit: str = "row",
    answers: Collection[str] = (),
) -> Joined:
    """Pair the rows of a table with those of the gold table.

    Args:
        gold: The rows to pair with. Its `id` role is assigned.
        table: The rows to pair.
        outputs: Its columns that are scored, and so cannot be keys.
        test: Tests a pairing. It decides between keys that pair the rows differently.
        unit: What a row is, for messages.
        answers: The gold columns that the outputs are scored against.
    """
    table = table.take(range(max(min(len(gold), len(table)), filled_length(table))))
    wanted = {plain_name(name) for name in table.chosen.get(ID.name, ()) if name}
    if wanted and wanted.isdisjoint(map(plain_name, [*choices(gold), *choices(table)])):
        raise table.error(
            f"there is no column {quoted(min(wanted))} to pair the rows by.",
            remedy=choosing(table, ID),
        )
    matches = possible_matches(gold, table, outputs, answers)
    gold_id, own_id = (each.roles.get(ID.name) for each in (gold, table))
    if gold_id and own_id and not any(match.other.columns and match.overlap for match in matches):
        raise table.error(
            f"none of its ids ({listed(table.keys(own_id), 2)}) is in {gold.name} "
            f"({listed(gold.keys(gold_id), 2)}). Check that both files are for the same test set."
        )
    if not matches:
        raise InputError(
            f"{table.name} has {counted(len(table), unit)} but {gold.name} has {len(gold):,}. "
            "Both files need the same rows in the same order, or a column of ids."
        )
    if matches[0].gold.values != matches[0].other.values:
        gold.row_of_id(matches[0].gold.values)
        table.row_of_id(matches[0].other.values)
    match, table = _best_match(matches, table, test)
    if not match.is_informative and len(gold) == len(table) and not declines_id(table):
        table = _check_shared_columns(gold, table, match.rows, outputs)
        if test is None and not match.other.columns:
            table = _check_numbered_columns(table, outputs)
    table = replace(table.with_role(ID.name, *match.other.columns), paired=str(match))
    joined = Joined(table, match, match.rows, _paired_by(match))
    unknown = len(joined.unknown_rows)
    return replace(joined, table=table.counting_left_out(unknown, "an id that the gold data lacks"))


def side_by_side(table: Table) -> Joined:
    """Pair each row with itself, for a table that holds both the gold data and the outputs."""
    positions = Key((), RowNumbers(range(len(table))))
    return Joined(table, Match(positions, positions), range(len(table)), "key")


def _paired_by(match: Match) -> PairedBy:
    if not (match.gold.columns and match.other.columns) or match.other.columns == (INDEX,):
        return "position"
    return "row numbers" if match.other.row_numbers else "key"


def filled_length(table: Table) -> int:
    """Return the number of rows, not counting blank ones at the end."""
    columns, ends = table.columns.values(), range(len(table), 0, -1)
    return next((end for end in ends if any(str(cells[end - 1]).strip() for cells in columns)), 0)


def _best_match(
    matches: Sequence[Match], table: Table, test: Callable[[Rows], PairingTest] | None
) -> tuple[Match, Table]:
    """Choose how to pair the rows: by the first match, unless another fits significantly better.

    If another match fits only slightly better, the returned table has a question for the user.
    """
    first = matches[0]
    same_ids = [m for m in matches if m.other.is_id and m.gold.values == m.other.values]
    in_order = (own in (None, row) for row, own in enumerate(first.rows))
    if same_ids and not first.other.is_id and None in first.rows and all(in_order):
        return same_ids[0], table  # Ids repeat, and a few of the texts were edited.
    eligible = (match for match in matches if match.is_informative or not first.is_informative)
    # Comparing two ranges is instant, so that comes before comparing them as lists.
    rivals = [m for m in eligible if m.rows != first.rows and list(m.rows) != list(first.rows)]
    if test is None or not rivals:
        return first, table
    tests = {match: test(match.rows) for match in rivals}
    best = max(tests, key=lambda match: tests[match].agreement)
    agreement = test(first.rows).agreement
    if tests[best].is_far_above(agreement):
        return best, table
    if tests[best].agreement <= agreement or str(best) == str(first):
        return first, table
    choice = choosing(table, ID, *(best.other.columns or best.gold.columns or [""]))
    statement = (
        "its rows can be paired with the gold rows in two ways, which give different scores."
    )
    other, as_given = Alternative(f"Pair them {best}", choice), f"Pair them {first}"
    return first, table.asking("doubtful-key", statement, other, as_given=as_given)


def _check_shared_columns(gold: Table, table: Table, rows: Rows, outputs: Collection[str]) -> Table:
    """Ask about the row order if a column that both tables have differs between paired rows."""
    statement = f"its rows are in a different order from {gold.name}. Add ids to both files."
    for column in copied_columns(gold, table, [*outputs, INDEX, *table.roles[ID.name]]):
        if differing := sum(map(ne, gold.keys([column]), taken(table.keys([column]), rows, ""))):
            evidence = f"{quoted(column)} differs in {counted(differing, 'row')}"
            return table.asking("rows-disagree", statement, evidence=evidence)
    return table


def _check_numbered_columns(table: Table, outputs: Collection[str]) -> Table:
    """Add a question for the user if a column looks like row numbers in a shuffled order.

    This is for tables that are paired by position and whose pairing cannot be tested.
    """
    for name in table.free_columns() if len(table) >= _ROWS_TO_LOOK_NUMBERED else ():
        key = Key((name,), table.keys([name]))
        if name not in outputs and not key.is_counter and key.row_numbers:
            statement = (
                f"the column {quoted(name)} looks like row numbers in a shuffled order. To pair "
                "the rows by these numbers, rename the column to “id”."
            )
            return table.asking("doubtful-key", statement, as_given="Pair by position")
    return table


def without_repeats(table: Table, list_role: str = "") -> Table:
    """Merge rows that share an id, if they are the same example.

    Rows are the same example if they are identical, or if they differ only in the values of
    `list_role`, which are then joined into one list. This lets a file put each of an example's
    references on its own row.
    """
    if (ids := id_key(table)) is None or len(ids.distinct) == len(table):
        return table
    groups = list(rows_by_value(ids.values).values())

    def is_constant(cells: Sequence[object]) -> bool:
        return all(cells[row] == cells[rows[0]] for rows in groups for row in rows[1:])

    varying = {name for name, cells in table.columns.items() if not is_constant(cells)}
    if varying <= {INDEX}:
        return table.without((row for rows in groups for row in rows[1:]), "a repeated id")
    others = [values for role, values in table.values.items() if role not in (list_role, ID.name)]
    if list_role not in table.values or not all(map(is_constant, others)):
        return table
    lists = [[text for row in rows for text in table.values[list_role][row]] for rows in groups]
    merged = table.take([rows[0] for rows in groups]).with_values(list_role, lists)
    merged = merged.dropping(varying.intersection(table.free_columns()))
    statement = f"rows that share an id were read as one example with several {list_role}s."
    return merged.noting("references-by-row", statement, evidence=f"{len(table):,} rows")
