"""The table that every file is loaded into, and that each step of the pipeline passes on."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TypeVar

from nlpeval.core.notices import (
    Alternative,
    InputError,
    Notice,
    Remedy,
    notice_about,
    warning_about,
)
from nlpeval.core.options import ColumnChoices, as_list
from nlpeval.inputs.questions import question
from nlpeval.inputs.tables.cells import are_texts, field_at, fields_in, key, unpacked
from nlpeval.utils.wording import listed, quoted

T = TypeVar("T")

VALUE = "value"  # The column of a bare list, or of a map from id to value.
INDEX = "pandas index"  # The column that holds a DataFrame's index. It is only ever a key.
SAMPLE_ROWS = 200  # What a column holds is judged from this many cells.
_MOST_PATHS = 40


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of text cells, and what the pipeline has found out about them.

    Attributes:
        name: The file's name, for messages.
        columns: The cells as they were read. Without a header, columns are named "1", "2", ...
        lines: The line or record number of each row in its file.
        system: The system that the file was given for, or `None` for gold data.
        chosen: The columns that the user chose, by role.
        roles: The columns that play each role. An adapter may assign some in advance.
        values: For each role, its converted and cleaned value in each row.
        paired: How its rows were matched with the gold data's, such as "by position".
        left_out: The number of rows that are not scored, by reason.
        removed: The markup that was removed from its texts.
        whole: If it is one system's part of a file, that file's table.
    """

    name: str
    columns: Mapping[str, Sequence[Any]]
    lines: Sequence[int]
    line_word: str = "line"
    format: str = "Python data"
    has_header: bool = True
    system: str | None = None
    chosen: ColumnChoices = field(default_factory=dict)
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    values: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    paired: str = ""
    left_out: Mapping[str, int] = field(default_factory=dict)
    removed: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    whole: "Table | None" = None

    def __len__(self) -> int:
        return len(self.lines)

    def error(
        self, problem: str, row: int | None = None, remedy: Remedy | None = None
    ) -> InputError:
        """Return an error that names the file and, given a row, its line."""
        place = "" if row is None else f", {self.line_word} {self.lines[row]}"
        return InputError(f"{self.name}{place}: {problem}", remedy)

    def column(self, name: str) -> Sequence[Any]:
        """Return a column, or the nested field at a path such as `doc.text`. Empty if absent."""
        if name in self.columns:
            return self.columns[name]
        outer = next((column for column in self.columns if name.startswith(f"{column}.")), "")
        path = name.removeprefix(f"{outer}.")
        cells = [field_at(unpacked(cell), path) for cell in self.columns.get(outer, ())]
        return [cell or "" for cell in cells] if any(cell is not None for cell in cells) else []

    def paths(self, columns: Iterable[str]) -> list[str]:
        """Return the paths of the nested fields in these columns."""
        firsts = {
            name: next(filter(None, self.columns[name][:SAMPLE_ROWS]), "") for name in columns
        }
        paths = (path for name in firsts for path, _ in fields_in(unpacked(firsts[name]), name))
        return list(islice((path for path in paths if path not in self.columns), _MOST_PATHS))

    def keys(self, columns: Sequence[str]) -> Sequence[str]:
        """Return each row's cells in these columns as one normalised id."""
        parts = [_keys(self.column(name)) for name in columns]
        return parts[0] if len(parts) == 1 else list(map("/".join, zip(*parts, strict=True)))

    def free_columns(self) -> dict[str, Sequence[Any]]:
        """Return the columns that play no role."""
        used = {INDEX, *(column for columns in self.roles.values() for column in columns)}
        return {name: cells for name, cells in self.columns.items() if name not in used}

    def values_of(self, roles: Iterable[str]) -> dict[str, Sequence[Any]]:
        """Return the converted values of each of these roles, skipping any role that has none."""
        return {role: self.values[role] for role in roles if role in self.values}

    def with_columns(self, columns: Mapping[str, Sequence[Any]]) -> "Table":
        """Return the table with these columns added or replaced."""
        return replace(self, columns={**self.columns, **columns})

    def renamed(self, names: Mapping[str, str]) -> "Table":
        """Return the table with columns renamed, given a dict from old to new names.

        A column that the user chose by its old name stays chosen.
        """
        columns = {names.get(name, name): cells for name, cells in self.columns.items()}
        chosen = {
            role: tuple(names.get(n, n) for n in as_list(old)) for role, old in self.chosen.items()
        }
        return replace(self, columns=columns, chosen=chosen)

    def dropping(self, names: Collection[str]) -> "Table":
        """Return the table without these columns."""
        return replace(self, columns={n: c for n, c in self.columns.items() if n not in names})

    def with_role(self, role: str, *columns: str) -> "Table":
        """Return the table with these columns assigned to a role."""
        return replace(self, roles={**self.roles, role: columns})

    def with_values(self, role: str, values: Sequence[Any]) -> "Table":
        """Return the table with new values for a role."""
        return replace(self, values={**self.values, role: values})

    def with_notices(self, *notices: Notice) -> "Table":
        """Return the table with these notices added."""
        return replace(self, notices=(*self.notices, *notices))

    def noting(self, code: str, statement: str, *, evidence: str = "") -> "Table":
        """Return the table with an informational notice about this file."""
        return self.with_notices(notice_about(self.name, code, statement, evidence=evidence))

    def warning(self, code: str, statement: str, *, evidence: str = "") -> "Table":
        """Return the table with a warning about this file."""
        return self.with_notices(warning_about(self.name, code, statement, evidence=evidence))

    def asking(self, code: str, statement: str, *choices: Alternative, **details: str) -> "Table":
        """Return the table with a question about this file. See `question` for the arguments."""
        return self.with_notices(question(self.name, code, statement, *choices, **details))

    def take(self, rows: Sequence[int | None]) -> "Table":
        """Return these rows. `None` gives a row with blank cells, whose values are `None`."""
        if rows == range(len(self)):
            return self
        return replace(
            self,
            columns={name: taken(cells, rows, "") for name, cells in self.columns.items()},
            values={role: taken(values, rows, None) for role, values in self.values.items()},
            lines=taken(self.lines, rows, 0),
        )

    def without(self, rows: Iterable[int], reason: str, *, warning: str = "") -> "Table":
        """Return the table without these rows, and with a notice that counts them.

        The notice says "rows with {reason} were left out". To make it a warning, pass the warning's
        code as `warning`.
        """
        if not (dropped := sorted(rows)):
            return self
        kept = self.take(sorted(set(range(len(self))).difference(dropped)))
        lines = listed((self.lines[row] for row in dropped), 3)
        notice = (warning_about if warning else notice_about)(
            self.name,
            warning or "skipped-rows",
            f"rows with {reason} were left out.",
            evidence=f"{len(dropped):,} of {len(self):,}: {self.line_word} {lines}",
        )
        return kept.with_notices(notice).counting_left_out(len(dropped), reason)

    def counting_left_out(self, rows: int, reason: str) -> "Table":
        """Return the table with these rows added to its count of rows that were left out."""
        total = self.left_out.get(reason, 0) + rows
        return replace(self, left_out={**self.left_out, reason: total}) if rows else self

    def row_of_id(self, ids: Sequence[str]) -> dict[str, int]:
        """Return the row of each id. A repeated id is an error."""
        rows: dict[str, int] = {}
        for row, name in enumerate(ids):
            if (first := rows.setdefault(name, row)) != row:
                also = f"also on {self.line_word} {self.lines[first]}"
                raise self.error(f"the id {quoted(name)} is {also}. Keep one of the two.", row)
        return rows


def _keys(cells: Sequence[Any]) -> Sequence[str]:
    if are_texts(cells) and (whole := "".join(cells)).isascii() and whole.isalnum():
        return cells  # There is nothing to normalise, which this finds many times faster.
    return [key(str(cell)) for cell in cells]


def taken(cells: Sequence[T], rows: Iterable[int | None], blank: T) -> list[T]:
    """Return the cells at these row indices. An index of `None` gives the value `blank`."""
    return [blank if row is None else cells[row] for row in rows]


def rows_by_value(values: Iterable[T]) -> dict[T, list[int]]:
    """Return the rows that have each value, in order of first appearance."""
    rows: dict[T, list[int]] = {}
    for row, value in enumerate(values):
        rows.setdefault(value, []).append(row)
    return rows
