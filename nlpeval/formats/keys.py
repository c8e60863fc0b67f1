"""The key that two tables share. It is told by its values; names only settle a tie."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice, product

from nlpeval.core.wording import listed, quoted
from nlpeval.formats.columns import plain_name
from nlpeval.formats.table import Table, key

_MOST_COLUMNS = 30  # Of each table, since every two are compared.
_GLANCE = 200  # Rows, in which most columns show that they are no key.
_NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class Side:
    """A value for each row of one table."""

    columns: tuple[str, ...]  # None, if the values are the rows' numbers.
    values: Sequence[str]
    is_named: bool = False  # Its name is a usual one for an id, or the user chose it.

    @classmethod
    def of(cls, table: Table, columns: Sequence[str], *, is_named: bool = False) -> "Side":
        parts = [table.keys(column) for column in columns]
        values = parts[0] if len(parts) == 1 else list(map("/".join, zip(*parts, strict=True)))
        return cls(tuple(columns), values, is_named)

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.values)

    @property
    def is_unique(self) -> bool:
        return len(self.distinct) == len(self.values)

    @cached_property
    def first_number(self) -> int | None:
        """0 or 1, if the values are the rows' numbers in any order."""
        for start in (0, 1):
            if str(start) in self.distinct and self.distinct == set(_numbers(self.values, start)):
                return start
        return None

    @cached_property
    def only_counts(self) -> bool:
        """Then it says no more than a row's position does."""
        start = self.first_number
        return start is not None and list(self.values) == _numbers(self.values, start)


def _numbers(rows: Sequence[object], start: int) -> list[str]:
    return list(map(str, range(start, start + len(rows))))


@dataclass(frozen=True, eq=False)
class Key:
    gold: Side
    other: Side

    def __str__(self) -> str:
        columns, gold_columns = (
            listed(map(quoted, side.columns)) for side in (self.other, self.gold)
        )
        if not self.gold.columns:
            return f"{columns} as the row's number"
        return columns if columns == gold_columns else f"{columns} against {gold_columns}"

    @cached_property
    def shared(self) -> int:
        return len(self.gold.distinct & self.other.distinct)

    @property
    def overlap(self) -> float:
        return self.shared / (len(self.gold.distinct) + len(self.other.distinct) - self.shared)

    @property
    def names_agree(self) -> bool:
        names, gold_names = (
            list(map(plain_name, side.columns)) for side in (self.other, self.gold)
        )
        return names == gold_names or (self.gold.is_named and self.other.is_named)

    @property
    def is_telling(self) -> bool:
        """Row numbers fit any file, so they need their names' support, and two tell nothing."""
        counters = self.gold.only_counts + self.other.only_counts
        return counters == 0 or (counters == 1 and self.names_agree)

    @property
    def merit(self) -> tuple[bool, bool, float, bool]:
        return self.is_telling, self.names_agree, self.overlap, not self.other.only_counts

    @cached_property
    def rows(self) -> list[int | None]:
        """The other table's row for each gold row."""
        if self.gold.values == self.other.values:
            return list(range(len(self.gold.values)))
        row_of = {value: row for row, value in enumerate(self.other.values)}
        return [row_of.get(value) for value in self.gold.values]


def identifying(table: Table, skip: Collection[str], *, may_repeat: bool = False) -> Iterator[Side]:
    """The columns that have a different value in each row; with `may_repeat`, any value."""

    def sides() -> Iterator[Side]:
        for column, cells in table.others(skip).items():
            if _are_keys(cells[:_GLANCE], may_repeat) and _are_keys(cells, may_repeat):
                yield Side.of(table, [column])

    return islice(sides(), _MOST_COLUMNS)


def _are_keys(cells: Sequence[object], may_repeat: bool) -> bool:
    are_texts = all(isinstance(cell, str) and cell for cell in cells)
    return are_texts and (may_repeat or len(set(cells)) == len(cells))


def keys_between(gold_sides: Sequence[Side], sides: Sequence[Side]) -> list[Key]:
    """Two named ids need only meet. Any other two must share nearly all of the shorter's values."""

    def is_credible(candidate: Key) -> bool:
        if candidate.gold.is_named and candidate.other.is_named:
            return candidate.shared > 0
        if candidate.names_agree:
            shorter = min(len(candidate.gold.distinct), len(candidate.other.distinct))
            return candidate.shared >= _NEARLY_ALL * shorter
        are_numbers = all(value.isdecimal() for value in candidate.other.values[:_GLANCE])
        least = 1 if are_numbers else 0.5  # Numbers meet by chance.
        return candidate.overlap >= least

    return list(filter(is_credible, (Key(*pair) for pair in product(gold_sides, sides))))


def row_number_key(gold: Table, side: Side) -> Key | None:
    """Leaderboard files count rows, whatever ids the gold data has."""
    if side.first_number is None:
        return None
    return Key(Side((), _numbers(gold.lines, side.first_number)), side)


def copied_columns(
    gold: Table, table: Table, skip: Collection[str], answers: Collection[str]
) -> dict[str, str]:
    """The gold's name for each column that has its values in some order. Row numbers do not count.

    Under another name, values must nearly all differ: a few labels can be as many by chance.
    """

    @cache
    def values(column: str, *, in_gold: bool) -> Counter[str] | None:
        cells = (gold if in_gold else table).columns[column]
        return Counter(map(key, cells)) if all(isinstance(cell, str) for cell in cells) else None

    def twin(column: str) -> str | None:
        if not (counts := values(column, in_gold=False)):
            return None
        names = [column] if column in gold.columns else []
        if len(counts) >= _NEARLY_ALL * len(table):
            names += islice(gold.others(answers), _MOST_COLUMNS)
        return next((name for name in names if values(name, in_gold=True) == counts), None)

    if len(table) != len(gold):
        return {}
    columns = sorted(table.others(skip), key=lambda column: column not in gold.columns)
    return {
        column: name
        for column in columns[:_MOST_COLUMNS]
        if (name := twin(column)) is not None and not Side.of(table, [column]).only_counts
    }


def compound_key(gold: Table, table: Table, columns: Mapping[str, str]) -> Key | None:
    """Columns that tell nearly all rows apart together, each with the gold's name for it."""
    if not columns:
        return None
    compound = Key(Side.of(gold, list(columns.values())), Side.of(table, list(columns)))
    return with_repeats_in_order(compound)


def with_repeats_in_order(pair: Key) -> Key | None:
    """If both sides have the same values and few repeat, those few pair in their order."""
    if pair.overlap < 1 or len(pair.other.distinct) < _NEARLY_ALL * len(pair.other.values):
        return None
    return Key(_with_repeats_numbered(pair.gold), _with_repeats_numbered(pair.other))


def _with_repeats_numbered(side: Side) -> Side:
    seen = Counter[str]()
    values = []
    for value in side.values:
        seen[value] += 1
        values.append(value if seen[value] == 1 else f"{value} ({seen[value]})")
    return Side(side.columns, values)
