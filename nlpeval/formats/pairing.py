"""A system's rows paired with the gold data's: by the key that they share, else by position."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from nlpeval.core.notices import Severity
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import counted, listed, plural
from nlpeval.formats.columns import Role
from nlpeval.formats.key_search import KeySearch
from nlpeval.formats.keys import (
    Key,
    Side,
    identifying,
)
from nlpeval.formats.table import Table
from nlpeval.inputs.row_numbers import RowNumbers

BY_POSITION = "by position"
_LONGEST_ID = 200


@dataclass(frozen=True)
class Joined:
    rows: Sequence[int | None]  # The table's row for each gold row; `None` where it has none.
    table: Table  # It now knows its key, how it was paired, and what was doubtful.
    gold_ids: Sequence[str]  # As the key spells them.
    # Positions and row numbers fit any file, so only the outputs can show that they pair well.
    is_unproven: bool
    gold_columns: tuple[str, ...] = ()  # Those of the key.

    def reading(self, roles: Sequence[Role]) -> FileReading:
        return self.table.reading(roles, sum(row is not None for row in self.rows))

    def missing(self, excused: Collection[int] = ()) -> list[str]:
        """The ids of the gold rows that the table lacks."""
        lacking = (gold_row for gold_row, row in enumerate(self.rows) if row is None)
        return [self.gold_ids[gold_row] for gold_row in lacking if gold_row not in excused]


@dataclass(frozen=True, eq=False, kw_only=True)
class GoldRows:
    """Gold data that systems' files are joined to."""

    table: Table
    id_role: Role
    answers: Sequence[str]  # The columns that outputs are scored against.
    unit: str
    first_number: int = 0  # Of the rows, where they have no ids.
    # Whether rows with no named id are known by their numbers, rather than by some other column.
    may_be_numbered: bool = False

    @cached_property
    def id_columns(self) -> Sequence[str]:
        """Named as an id; failing that, the first column of distinct single words."""
        if named := self.table.id_columns(self.id_role):
            return named
        if self.may_be_numbered or self.table.declines(self.id_role) or not self.table.has_header:
            return ()
        sides = identifying(self.table, self.answers)
        words = (side for side in sides if all(map(_is_word, side.values)))
        return next((side.columns for side in sorted(words, key=lambda s: s.only_counts)), ())

    @cached_property
    def ids(self) -> Sequence[str]:
        if self.id_columns:
            return list(Side.of(self.table, self.id_columns).values)
        return RowNumbers(range(self.first_number, self.first_number + len(self.table)))

    @cached_property
    def with_id(self) -> Table:
        """The table, in which the id's role is settled."""
        return self.table.using(self.id_role, *self.id_columns)

    def key_columns(self, joins: Iterable[Joined]) -> Sequence[str]:
        """Its id; failing that, a column of single words by which a system's file was paired."""
        keys = (each.gold_columns for each in joins if all(map(_is_word, each.gold_ids)))
        return self.id_columns or next((key for key in keys if len(key) == 1), ())

    def join(self, table: Table, outputs: Sequence[str]) -> Joined:
        """`outputs` are the columns that will be scored, and so are no key."""
        key, table = self.shared_key(table, outputs)
        if key is None:
            if len(table) != len(self.table):
                raise table.error(
                    f"it has {counted(len(table), 'prediction')} but the gold data has "
                    f"{counted(len(self.table), self.unit)}. Give one for each, in order, or add "
                    "their ids to both."
                )
            paired = replace(self._noting_order(table).using(self.id_role), paired=BY_POSITION)
            return Joined(range(len(table)), paired, self.ids, is_unproven=True)
        if key.gold.values != key.other.values:  # Then a repeated id is ambiguous, and refused.
            self.table.index(key.gold.values)
            table.index(key.other.values)
        if not key.shared:
            raise table.error(
                f"none of its ids ({listed(key.other.values, 2)}) is in the gold data "
                f"({listed(key.gold.values, 2)}). Check that both files are for the same set."
            )
        table = replace(table.using(self.id_role, *key.other.columns), paired=f"by {key}")
        if not key.gold.columns and self.table.id_columns(self.id_role):
            table = table.noting("row-numbers", "the ids were read as row numbers.")
        is_unproven = key.other.first_number is not None
        return Joined(
            key.rows,
            self._noting_surplus(table, key),
            key.gold.values,
            is_unproven,
            key.gold.columns,
        )

    def join_leniently(
        self, table: Table, outputs: Sequence[str], *, excused: Collection[int] = ()
    ) -> Joined:
        """As `join`, where a missing prediction is scored as wrong unless its row is `excused`."""
        joined = self.join(table, outputs)
        if not (missing := joined.missing(excused)):
            return joined
        noted = joined.table.noting(
            "missing-predictions",
            f"{plural(self.unit)} without a prediction were scored as wrong.",
            evidence=f"{len(missing):,} of {len(self.table):,}: {listed(missing, 3)}",
            severity=Severity.WARNING,
        )
        return replace(joined, table=noted)

    def shared_key(
        self, table: Table, outputs: Sequence[str], *, gold_may_repeat: bool = False
    ) -> tuple[Key | None, Table]:
        """The key, if there is one, and the table with a warning for any doubt."""
        return KeySearch(
            gold=self.table,
            table=table,
            role=self.id_role,
            answers=self.answers,
            outputs=outputs,
            gold_may_repeat=gold_may_repeat,
        ).run()

    def _noting_order(self, table: Table) -> Table:
        if not table.shuffled_index or table.shuffled_index == self.table.shuffled_index:
            return table
        return table.noting(
            "shuffled-index",
            "its rows were paired by position, but its index shows that they were sorted or "
            f"shuffled. Unless {self.table.name} is in that order too, sort it by its index.",
            severity=Severity.WARNING,
        )

    def _noting_surplus(self, table: Table, key: Key) -> Table:
        unknown = [name for name in key.other.values if name not in key.gold.distinct]
        if not unknown:
            return table
        table = table.leaving_out(len(unknown), "an id that the gold data lacks")
        if key.other.first_number is None:
            return table.noting(
                "unknown-ids",
                "ids that are not in the gold data were ignored.",
                evidence=f"{len(unknown):,}: {listed(unknown, 3)}",
            )
        return table.noting(
            "unknown-ids",
            "there are more numbered predictions than the gold data has rows. Numbers fit any "
            "file, so check that both are for the same task and split.",
            evidence=f"{len(table):,} for {counted(len(self.table), self.unit)}",
            severity=Severity.WARNING,
        )


def _is_word(value: str) -> bool:
    return len(value) <= _LONGEST_ID and value.isascii() and " " not in value
