"""Which of the possible keys pairs two tables. A doubtful one gets a warning with the evidence."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from nlpeval.core.notices import Severity
from nlpeval.core.options import several
from nlpeval.core.wording import counted, quoted
from nlpeval.formats.columns import Role
from nlpeval.formats.keys import (
    Key,
    Side,
    compound_key,
    copied_columns,
    identifying,
    keys_between,
    row_number_key,
    with_repeats_in_order,
)
from nlpeval.formats.table import Table

_TRIED_ROWS = 500
_STANDARD_ERRORS = 3
_Rows = tuple[int | None, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class KeySearch:
    gold: Table
    table: Table
    role: Role
    answers: Sequence[str]  # The gold's columns that are scored against.
    outputs: Sequence[str]  # The table's columns that are scored.
    gold_may_repeat: bool  # As where each of several references has a row.

    def run(self) -> tuple[Key | None, Table]:
        """With no key, rows pair by position."""
        if self.table.declines(self.role):
            return None, self.table
        self._check_choice()
        if self._named and self._is_beyond_doubt(self._named):
            return _allowing_repeats(self._named), self.table
        keys = self._single_columns()
        if not any(key.is_telling and key.other.is_unique for key in keys):
            if compound := compound_key(self.gold, self.table, self._copied):
                keys = [compound, *(key for key in keys if not key.is_telling)]
            elif all(key.other.only_counts for key in keys):
                return self._between_counters(keys), self._noting_disagreement()
        return self._likeliest(keys)

    @cached_property
    def _named(self) -> Key | None:
        """Between the columns that are named as ids, whether or not their values meet."""
        gold, other = self._named_side(self.gold), self._named_side(self.table)
        return Key(gold, other) if gold and other else None

    @cached_property
    def _copied(self) -> dict[str, str]:
        return copied_columns(self.gold, self.table, self.outputs, self.answers)

    def _named_side(self, table: Table) -> Side | None:
        columns = table.id_columns(self.role)
        return Side.of(table, columns, is_named=True) if columns else None

    def _is_beyond_doubt(self, key: Key) -> bool:
        is_chosen = self.gold.has_chosen(self.role) and self.table.has_chosen(self.role)
        return is_chosen or (key.is_telling and key.overlap == 1 and key.other.is_unique)

    def _check_choice(self) -> None:
        """An id may be chosen by the name that either file has for it, but one must have it."""
        is_anywhere = self.gold.has_chosen(self.role) or self.table.has_chosen(self.role)
        wanted = several(self.table.chosen.get(self.role.name, ()))
        if wanted and self.table.has_header and not is_anywhere:
            raise self.table.no_such_column(self.role, wanted[0])

    def _sides(self, table: Table, skip: Sequence[str], *, may_repeat: bool = False) -> list[Side]:
        named = self._named_side(table)
        if named and table.has_chosen(self.role):
            return [named]
        others = identifying(table, [*skip, *table.id_columns(self.role)], may_repeat=may_repeat)
        return [*filter(None, [named]), *others]

    def _single_columns(self) -> list[Key]:
        """The keys of one column, the likeliest first."""
        if not (sides := self._sides(self.table, self.outputs)):
            return []
        not_copied = [column for column in self.answers if column not in self.table.columns]
        gold_sides = self._sides(self.gold, not_copied, may_repeat=self.gold_may_repeat)
        keys = keys_between(gold_sides, sides)
        if any(key.names_agree and key.overlap == 1 for key in keys):
            keys = [key for key in keys if key.names_agree or key.is_telling]
        if len(self.table) == len(self.gold):  # Counters from 0 and from 1 would be a row apart.
            keys = [key for key in keys if key.overlap == 1 or not _are_counters(key)]
        has_no_ids = not self.gold.id_columns(self.role) and not self.gold_may_repeat
        if sides[0].is_named and (has_no_ids or len(self.table) == len(self.gold)):
            keys += filter(None, [row_number_key(self.gold, sides[0])])
        return sorted(keys, key=lambda key: key.merit, reverse=True)

    def _between_counters(self, keys: Sequence[Key]) -> Key | None:
        """Ids from 1 meet ids from 0 in order, unless the outputs fit far better as numbered."""
        first, named = next(iter(keys), self._named), self._named
        if first is None or named is None or first.rows == named.rows:
            return first
        is_as_numbered = _is_far_above(*(self._shared_words(key.rows) for key in (named, first)))
        return named if is_as_numbered else first

    def _likeliest(self, keys: Sequence[Key]) -> tuple[Key | None, Table]:
        """The first, unless the outputs fit the gold answers far better under another."""
        first = keys[0]
        rivals: dict[_Rows, Key | None] = {}
        for key in keys:
            rivals.setdefault(tuple(key.rows), key)
        if not first.is_telling and len(self.table) == len(self.gold):
            rivals.setdefault(tuple(range(len(self.table))), None)
        del rivals[tuple(first.rows)]
        if not rivals:
            return first, self.table
        fits = {rival: self._shared_words(rows) for rows, rival in rivals.items()}
        own_fit, best = self._shared_words(first.rows), max(fits, key=fits.__getitem__)
        if _is_far_above(fits[best], own_fit):
            return best, self.table
        as_likely = [rival for rival in rivals.values() if _is_as_likely(rival, first)]
        if _is_far_above(own_fit, fits[best]) or not as_likely:
            return first, self.table
        return first, self.table.noting(
            "doubtful-key",
            f"the rows were paired by {first}, but {as_likely[0] or 'their position'} pairs them "
            "differently. Choose the column that says which row is which.",
            remedy=self.table.choosing(self.role),
            severity=Severity.WARNING,
        )

    def _shared_words(self, rows: Sequence[int | None]) -> int:
        """How many of the outputs' words their gold answers have, in a sample of the rows."""
        return sum(
            len(_words(self.table, self.outputs, row) & _words(self.gold, self.answers, gold_row))
            for gold_row in range(0, len(rows), 1 + len(rows) // _TRIED_ROWS)
            if (row := rows[gold_row]) is not None
        )

    def _noting_disagreement(self) -> Table:
        for column, gold_column in self._copied.items():
            pairs = zip(self.gold.keys(gold_column), self.table.keys(column), strict=True)
            if differing := sum(gold != other for gold, other in pairs):
                return self.table.noting(
                    "rows-disagree",
                    f"the rows seem to be in another order than those of {self.gold.name}. Give "
                    "both files ids, or the same order.",
                    evidence=f"{quoted(column)} differs in {counted(differing, 'row')}",
                    severity=Severity.WARNING,
                )
        return self.table


def _allowing_repeats(key: Key) -> Key:
    """A chosen column, such as the source text, may have the same few repeats in both files."""
    if key.other.is_unique or sorted(key.gold.values) != sorted(key.other.values):
        return key
    return with_repeats_in_order(key) or key


def _are_counters(key: Key) -> bool:
    return key.gold.only_counts and key.other.only_counts


def _is_far_above(count: int, other: int) -> bool:
    """Beyond the noise of two counts, whose variance is about their sum."""
    return count - other > _STANDARD_ERRORS * math.sqrt(count + other)


def _is_as_likely(rival: Key | None, key: Key) -> bool:
    if rival is None:  # Pairing by position.
        return not key.other.is_named
    if key.is_telling and not (rival.is_telling and rival.overlap >= key.overlap):
        return False
    return rival.names_agree or not key.names_agree


def _words(table: Table, columns: Sequence[str], row: int) -> set[str]:
    text = " ".join(str(table.columns[column][row]) for column in columns)
    return set(re.findall(r"[\u3040-\u9fff]|\w+", text.lower()))
