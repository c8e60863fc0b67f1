"""Finding the keys that two tables share. Values decide; column names only break ties."""

import string
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product, starmap
from operator import eq

from nlpeval.inputs.tables.cells import are_texts, plain_name
from nlpeval.inputs.tables.roles import ID
from nlpeval.inputs.tables.row_numbers import RowNumbers
from nlpeval.inputs.tables.table import INDEX, SAMPLE_ROWS, Table
from nlpeval.utils.wording import listed, quoted

_MOST_COLUMNS = 30  # For each table. Every pair of columns is compared, so this bounds the time.
_NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class Key:
    """A value for each row of a table that may identify the row."""

    columns: tuple[str, ...]  # Empty if the values are the rows' positions.
    values: Sequence[str]
    is_id: bool = False  # Whether its columns have the role `id`.

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.values)

    @cached_property
    def row_numbers(self) -> Sequence[int] | None:
        """The values as 0-based row numbers, or `None` if they are not row numbers.

        They must be 0 to n − 1, or 1 to n, in any order.
        """
        if self.is_counter:
            return range(len(self.values))
        start = 0 if "0" in self.distinct else 1
        if str(start) not in self.distinct:
            return None
        is_numbering = self.distinct == set(map(str, range(start, start + len(self.values))))
        return [int(value) - start for value in self.values] if is_numbering else None

    @cached_property
    def numbered(self) -> "Key":
        """The key with repeats made unique, as in "text (2)". One-word ids are left unchanged."""
        if (self.is_id and " " not in self.values[0]) or len(self.distinct) == len(self.values):
            return self
        seen, values = Counter[str](), []
        for value in self.values:
            seen[value] += 1
            values.append(value if seen[value] == 1 else f"{value} ({seen[value]})")
        return replace(self, values=values)

    @cached_property
    def is_counter(self) -> bool:
        """Whether the values just count the rows in order, from 0 or from 1."""
        if not self.columns:
            return True
        start = 0 if self.values[0] == "0" else 1
        return all(map(eq, self.values, RowNumbers(range(start, start + len(self.values)))))


@dataclass(frozen=True, eq=False)
class Match:
    """A key of the gold table and a key of another table, by which their rows can be paired."""

    gold: Key
    other: Key

    def __str__(self) -> str:
        own, gold = (listed(map(quoted, key.columns)) for key in (self.other, self.gold))
        if not own or not gold:
            return f"by {own or gold} as the row number" if own or gold else "by position"
        return f"by {own}" if own == gold else f"by {own} against {gold}"

    @cached_property
    def shared(self) -> int:
        return len(self.gold.distinct & self.other.distinct)

    @property
    def overlap(self) -> float:
        """The share of all values that both keys have."""
        if self.gold.values == self.other.values:
            return 1
        return self.shared / (len(self.gold.distinct) + len(self.other.distinct) - self.shared)

    @property
    def names_agree(self) -> bool:
        """Whether both keys are ids, or are columns with the same names."""
        gold, other = (list(map(plain_name, key.columns)) for key in (self.gold, self.other))
        return bool(gold and gold == other) or (self.gold.is_id and self.other.is_id)

    @property
    def is_informative(self) -> bool:
        """Whether the keys identify rows. Row counters do not, since they match any file."""
        if self.gold.is_counter or self.other.is_counter:
            return False
        return len(self.other.distinct) == len(self.other.values)

    @cached_property
    def rows(self) -> Sequence[int | None]:
        """For each gold row, the other table's row, or `None`."""
        gold, other = self.gold, self.other
        if gold.values == other.values:
            return range(len(gold.values))
        row_of = {value: row for row, value in enumerate(other.values)}
        return [row_of.get(value) for value in gold.values]


def declines_id(table: Table) -> bool:
    """Return whether the user said to pair the rows by position."""
    return ID.name in table.chosen and not any(table.chosen[ID.name])


def id_key(table: Table) -> Key | None:
    """Return the key in the table's id columns, or `None` if it has none."""
    columns = table.roles.get(ID.name)
    return Key(columns, table.keys(columns), is_id=True) if columns else None


def possible_matches(
    gold: Table,
    table: Table,
    outputs: Collection[str],
    answers: Collection[str] = (),
    *,
    gold_may_repeat: bool = False,
) -> list[Match]:
    """Return the ways to pair two tables, the likeliest first.

    Args:
        gold: The rows to pair with.
        table: The rows to pair.
        outputs: Its columns that are scored, and so cannot be keys.
        answers: The gold columns that the outputs are scored against.
        gold_may_repeat: Whether several gold rows may share a key, as when each reference has its
            own row.
    """
    positions = Key((), RowNumbers(range(len(gold))))
    matches = [Match(positions, positions)] if len(gold) == len(table) else []
    if declines_id(table):
        return matches
    if (gold_id := id_key(gold)) and (own_id := id_key(table)):
        by_id = _in_order(gold_id, own_id)
        if by_id.overlap == 1 and (ID.name in table.chosen or by_id.is_informative):
            return [by_id]
        is_chosen = ID.name in table.chosen and gold_id.columns == own_id.columns
        if is_chosen and not (gold_id.row_numbers and own_id.row_numbers):
            return [by_id]
    own_keys = list(_keys(table, outputs, may_repeat=False))
    # A column that only resembles the gold answers is another system's outputs, not a key.
    skip = [name for name in answers if name not in table.columns]
    gold_keys = (
        list(_keys(gold, skip, may_repeat=gold_may_repeat))
        if own_keys or INDEX in gold.columns
        else []
    )
    if matches:
        matches += _by_row_numbers([*gold_keys, positions], [*own_keys, positions])
    matches += _by_place_in_gold(gold, positions, own_keys)
    pairs = starmap(Match if gold_may_repeat else _in_order, product(gold_keys, own_keys))
    matches += filter(_is_credible, pairs)
    if not any(match.is_informative for match in matches) and not gold_may_repeat:
        matches += _by_copied_columns(gold, table, outputs)
    return sorted(matches, key=_rank, reverse=True)


def copied_columns(gold: Table, table: Table, outputs: Collection[str]) -> list[str]:
    """Return the columns that have the same values in both tables, in any order."""
    shared = (name for name in table.columns if name in gold.columns and name not in outputs)
    keys = {name: (Key((name,), gold.keys([name])), table.keys([name])) for name in shared}
    return [
        name
        for name, (in_gold, own) in keys.items()
        if not in_gold.is_counter and Counter(in_gold.values) == Counter(own)
    ]


def _keys(table: Table, skip: Collection[str], *, may_repeat: bool) -> Iterator[Key]:
    """Yield the id, and each other column in which nearly all values differ."""

    def identifies(cells: Sequence[str]) -> bool:
        return are_texts(cells) and (may_repeat or len(set(cells)) >= _NEARLY_ALL * len(cells))

    if own_id := id_key(table):
        yield own_id
        if ID.name in table.chosen:
            return
        if len(own_id.columns) == 1:  # One part of a longer id may be a key by itself.
            skip = {*skip, *own_id.columns}
    names = (name for name, cells in table.columns.items() if identifies(cells[:SAMPLE_ROWS]))
    for name in islice((name for name in names if name not in skip), _MOST_COLUMNS):
        if identifies(table.columns[name]):
            yield Key((name,), table.keys([name]))


def _in_order(gold: Key, other: Key) -> Match:
    """Return a match on two keys whose values may repeat, pairing the repeats in order.

    The second occurrence of a value in one table is paired with its second occurrence in the other,
    and so on. In an id column, a repeat is usually a mistake, so it is left in place to raise an
    error later. The exception is ids that are whole texts and also repeat in the gold data.
    """
    is_ambiguous = other.is_id and len(gold.distinct) == len(gold.values)
    return Match(gold.numbered, other if is_ambiguous else other.numbered)


def _is_credible(match: Match) -> bool:
    """Return whether two keys share enough values to be the same key."""
    gold, other = match.gold, match.other
    if gold.is_id and other.is_id:
        return match.shared > 0
    if gold.is_counter and other.is_counter:  # If equally long, they add nothing to position.
        lengths_differ = len(gold.values) != len(other.values)
        return match.names_agree and lengths_differ and other.columns != (INDEX,)
    if not match.names_agree and all(map(str.isdecimal, other.values[:SAMPLE_ROWS])):
        return match.overlap == 1  # Unrelated columns of integers share values by chance.
    return match.shared >= _NEARLY_ALL * min(len(gold.distinct), len(other.distinct))


def _by_row_numbers(gold_keys: Sequence[Key], own_keys: Sequence[Key]) -> Iterator[Match]:
    """Yield the matches that use an id or an index as a row number, from 0 or from 1."""

    def from_zero(keys: Sequence[Key]) -> Iterator[Key]:
        for key in keys:
            if (key.is_id or key.columns in ((), (INDEX,))) and key.row_numbers:
                yield replace(key, values=RowNumbers(key.row_numbers))

    for gold, own in product(from_zero(gold_keys), from_zero(own_keys)):
        if own.columns or gold.columns == (INDEX,):
            yield Match(gold, own)


def _by_place_in_gold(gold: Table, positions: Key, own_keys: Sequence[Key]) -> Iterator[Match]:
    """Yield the matches that read a column's values as row positions in the gold table.

    A pandas index holds such positions, even after some rows were dropped. Ids such as `request-7`
    are also read as positions, if the gold rows have no ids of their own.
    """
    for key in own_keys:
        if key.columns == (INDEX,) and INDEX not in gold.columns:
            if not key.is_counter and key.distinct < positions.distinct:
                yield Match(positions, key)
        elif key.is_id and not gold.roles.get(ID.name) and len(key.values) == len(gold):
            prefix = key.values[0].rstrip(string.digits)
            bare = replace(key, values=[value.removeprefix(prefix) for value in key.values])
            if prefix and bare.row_numbers:
                yield Match(positions, replace(key, values=RowNumbers(bare.row_numbers)))


def _by_copied_columns(gold: Table, table: Table, outputs: Collection[str]) -> Iterator[Match]:
    """Yield a match on all shared columns together, such as a document and a line number."""
    if len(columns := tuple(copied_columns(gold, table, outputs))) > 1:
        keys = Key(columns, gold.keys(columns)), Key(columns, table.keys(columns))
        if Match(*keys).overlap == 1 and len(keys[1].distinct) >= _NEARLY_ALL * len(table):
            yield _in_order(*keys)


def _rank(match: Match) -> tuple[bool, bool, bool, float, bool]:
    """Return a sort key that is higher for a match that is more likely the intended one."""
    # Numbers from 0 or 1 that miss some of the gold's ids more likely count the rows.
    is_plausible = match.overlap == 1 or not match.other.row_numbers
    is_ordered = match.other.is_counter
    return is_plausible, match.is_informative, match.names_agree, match.overlap, not is_ordered
