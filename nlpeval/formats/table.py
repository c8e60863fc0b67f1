"""A table whose every cell is text, and which can say where a bad one stands."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import islice
from typing import Any, TypeVar

from nlpeval.core.notices import ChooseColumn, InputError, Notice, Remedy, Severity, about
from nlpeval.core.options import ColumnChoices, several
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import counted, listed, quoted
from nlpeval.formats.binary import as_text
from nlpeval.formats.columns import Role, chosen_names, plain_name
from nlpeval.formats.paths import field_at, fields_in

T = TypeVar("T")
_WHOLE = re.compile(r"(-?\d+)\.0+")
_EXPONENT = re.compile(r"-?\d(\.\d{1,20})?[eE]\+[01]\d")
_LITERAL = re.compile(r"""\[\]|\[[\["'{].*\]|\{["'].*\}""", re.DOTALL)
_NAME = re.compile(r"[^\W\d][\w-]{0,30}")
_GLANCE, _MOST_PATHS = 20, 40
_MAX_LITERAL = 10**6  # Python's parser takes hundreds of bytes for each character.
_NUMPY = re.compile(
    r"""(?P<string>'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)(?P<gap>\s+(?=['"]))?"""
    r"|array\((?=\[)|(?<=\])(?:,\s*dtype=[\w'<]+)?\)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Table:
    name: str
    # Cells are text, or lists and dicts of text. Only a task's reader knows which to expect.
    columns: Mapping[str, Sequence[Any]]
    lines: Sequence[int]  # Where each row stands in its file.
    notices: tuple[Notice, ...] = ()
    chosen: ColumnChoices = field(default_factory=dict)
    has_header: bool = True
    line_word: str = "line"
    system: str | None = None  # Whose file it is.
    format: str = "Python data"
    # Roles that a reader has settled by the columns' values, whatever their names.
    settled: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    shuffled_index: Sequence[str] = ()  # The rows' old places, if pandas saved them in a new order.
    paired: str = ""
    left_out: Mapping[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    def error(
        self, problem: str, row: int | None = None, remedy: Remedy | None = None
    ) -> InputError:
        place = "" if row is None else f", {self.line_word} {self.lines[row]}"
        return InputError(f"{self.name}{place}: {problem}", remedy)

    def paths(self, column: str) -> list[str]:
        """Of the fields in a column of records. The longest, and so the likeliest text, first."""
        cell = next(filter(None, self.columns[column][:_GLANCE]), "")
        fields = dict(islice(fields_in(unpacked(cell), column), _MOST_PATHS))
        inner = [path for path in fields if path != column]
        return sorted(inner, key=lambda path: -len(str(fields[path]).split()))

    def _columns_and_paths(self) -> tuple[str, ...]:
        paths = (path for column in self.columns for path in self.paths(column))
        return tuple(dict.fromkeys([*self.columns, *islice(paths, _MOST_PATHS)]))

    def unknown_header(self) -> tuple[str, ...]:
        """The first row, if it has no known name but is single words above sentences."""
        if self.has_header or len(self.columns) < 2:
            return ()
        tops = [list(map(str, cells[:_GLANCE])) for cells in self.columns.values()]
        names = tuple(top[0] for top in tops if top and _NAME.fullmatch(top[0]))
        has_sentences = any(2 * sum(" " in cell for cell in top) > len(top) for top in tops)
        return names if has_sentences and len(set(names)) == len(tops) else ()

    def choices(self) -> tuple[str, ...]:
        """What a role can be given to. Choosing a name in the first row makes that the header."""
        return self.unknown_header() or self._columns_and_paths()

    def choosing(self, role: Role) -> ChooseColumn:
        """The remedy of choosing one of these columns for the role."""
        return ChooseColumn(role.name, self.choices(), self.system, role.several)

    def no_such_column(self, role: Role, wanted: str) -> InputError:
        problem = f"there is no column {quoted(wanted)}. Choose among {listed(self.choices(), 12)}."
        return self.error(problem, remedy=self.choosing(role))

    def using(self, role: Role, *columns: str) -> "Table":
        """From now on these columns play the role, or none does."""
        return replace(self, settled={**self.settled, role.name: columns})

    def under(self, chosen: ColumnChoices) -> "Table":
        """With the user's choices, which win over what its format had settled."""
        settled = {role: columns for role, columns in self.settled.items() if role not in chosen}
        names = (name for names in chosen.values() for name in several(names))
        fields = {name: cells for name in names if (cells := self._cells_at(name))}
        return replace(self, columns={**self.columns, **fields}, chosen=chosen, settled=settled)

    def _cells_at(self, path: str) -> list[object]:
        """A nested field as a column, blank in the rows that lack it. Empty if all do."""
        column = next((name for name in self.columns if path.startswith(f"{name}.")), None)
        if column is None or path in self.columns:
            return []
        inner = path.removeprefix(f"{column}.")
        cells = [field_at(unpacked(cell), inner) for cell in self.columns[column]]
        return [cell or "" for cell in cells] if any(cell is not None for cell in cells) else []

    def declines(self, role: Role) -> bool:
        """Whether the user said that no column plays the role."""
        return role.name in self.chosen and not any(several(self.chosen[role.name]))

    def has_chosen(self, role: Role) -> bool:
        """Whether it has a column that the user chose for the role."""
        return any(self._chosen_columns(role).values())

    def find_all(self, role: Role) -> list[str]:
        if role.name in self.settled:
            return list(self.settled[role.name])
        if role.name not in self.chosen:
            return self._by_usual_name(role)
        columns = []
        for wanted, column in self._chosen_columns(role).items():
            if column is None:
                raise self.no_such_column(role, wanted)
            columns.append(column)
        return columns

    def id_columns(self, role: Role) -> list[str]:
        """As `find_all`, but two files may have different names for an id that was chosen."""
        if role.name in self.settled or self.declines(role):
            return self.find_all(role)
        chosen = filter(None, self._chosen_columns(role).values())
        return list(chosen) or self._by_usual_name(role)[:1]

    def _by_usual_name(self, role: Role) -> list[str]:
        taken = chosen_names(self.chosen)
        return role.among([name for name in self.columns if plain_name(name) not in taken])

    def _chosen_columns(self, role: Role) -> dict[str, str | None]:
        by_name = {plain_name(name): name for name in self.columns}
        return {
            wanted: wanted if wanted in self.columns else by_name.get(plain_name(wanted))
            for wanted in filter(None, several(self.chosen.get(role.name, ())))
        }

    def find(self, role: Role) -> str | None:
        return next(iter(self.find_all(role)), None)

    def require(self, role: Role) -> str:
        if (name := self.find(role)) is not None:
            return name
        header = "It has no header with a known name"
        if self.has_header or self.unknown_header():
            header = f"Its columns are {listed(self.choices(), 12)}"
        raise self.error(
            f"no {role.name} column was found. {header}. Name one “{role.name}”, or choose it.",
            remedy=self.choosing(role),
        )

    def require_all(self, role: Role) -> list[str]:
        return self.find_all(role) or [self.require(role)]

    def _not_text(self, column: str, row: int, problem: str, role: Role | None) -> InputError:
        if paths := self.take([row]).paths(column):
            problem += f" Or choose one of its fields: {listed(map(quoted, paths), 4)}."
        return self.error(problem, row, self.choosing(role) if role and paths else None)

    def texts(self, column: str, role: Role | None = None) -> list[str]:
        """With the column's role, an error can offer another column for it."""
        cells = self.columns[column]
        if not are_texts(cells):
            row = next(row for row, cell in enumerate(cells) if not isinstance(cell, str))
            problem = f"{quoted(column)} holds a list or an object. Give one string."
            raise self._not_text(column, row, problem, role)
        return list(cells)

    def optional_texts(self, role: Role) -> list[str] | None:
        return None if (column := self.find(role)) is None else self.texts(column, role)

    def keys(self, column: str) -> list[str]:
        return [key(text) for text in self.texts(column)]

    def lists(self, column: str) -> list[list[Any]]:
        """Each cell as a list. In a flat file, a list may be written as JSON or as Python's."""
        return [as_list(cell) for cell in self.columns[column]]

    def text_lists(self, column: str, role: Role | None = None) -> list[list[str]]:
        cells = self.lists(column)
        for row, cell in enumerate(cells):
            if not all(isinstance(item, str) for item in cell):
                problem = f"{quoted(column)} must be a string or a list of strings."
                raise self._not_text(column, row, problem, role)
        return cells

    def numbers(self, column: str) -> list[float]:
        cells = self.columns[column]
        # Alone, 1,075 could be a thousand and more. Beside 0,5 it cannot.
        if any(isinstance(cell, str) and "," in cell and as_number(cell) for cell in cells):
            cells = [
                cell.replace(",", ".") if _could_be_thousands(cell) else cell for cell in cells
            ]
        return [self.number(cell, row, column) for row, cell in enumerate(cells)]

    def number(self, cell: object, row: int, column: str) -> float:
        if (number := as_number(cell)) is None:
            problem = f"{quoted(cell)} in {quoted(column)} is not a number. Mend or drop that row."
            raise self.error(problem, row)
        return number

    def others(self, used: Iterable[str | None]) -> dict[str, Sequence[Any]]:
        """The columns that the task has no use for: the user's own features."""
        skip = set(used)
        return {name: cells for name, cells in self.columns.items() if name not in skip}

    def take(self, rows: Sequence[int]) -> "Table":
        if rows == range(len(self)):
            return self
        columns = {name: taken(cells, rows) for name, cells in self.columns.items()}
        index = self.shuffled_index and taken(self.shuffled_index, rows)
        return replace(self, columns=columns, lines=taken(self.lines, rows), shuffled_index=index)

    def rows_but(self, left_out: Collection[int]) -> Sequence[int]:
        rows = range(len(self))
        return [row for row in rows if row not in left_out] if left_out else rows

    def noting(
        self,
        code: str,
        message: str,
        remedy: Remedy | None = None,
        *,
        evidence: str = "",
        severity: Severity = Severity.INFO,
    ) -> "Table":
        """With a notice about this file, as `about` makes one."""
        notice = about(self.name, code, message, remedy, evidence=evidence, severity=severity)
        return replace(self, notices=(*self.notices, notice))

    def leaving_out(self, rows: int, reason: str) -> "Table":
        """Count rows that are not scored. The reason completes "3 rows with …"."""
        total = self.left_out.get(reason, 0) + rows
        return replace(self, left_out={**self.left_out, reason: total})

    def reading(self, roles: Sequence[Role], rows: int | None = None) -> FileReading:
        """`rows` is how many were used, if not all."""
        is_plain = not self.has_header and len(self.columns) == 1
        return FileReading(
            name=self.name,
            system=self.system,
            format=self.format,
            rows=len(self) if rows is None else rows,
            columns=() if is_plain else self._columns_and_paths(),
            roles={} if is_plain else {role.name: tuple(self.find_all(role)) for role in roles},
            roles_for_several=tuple(role.name for role in roles if role.several),
            paired=self.paired,
            left_out=self.left_out,
        )

    def without_rows_blank_in(self, columns: Sequence[str]) -> "Table":
        """Leave out the totals and remarks that spreadsheets keep below the data."""
        filled = list(map(any, zip(*(self.columns[name] for name in columns), strict=True)))
        if all(filled) or not any(filled):
            return self
        blank = [line for line, keep in zip(self.lines, filled, strict=True) if not keep]
        kept = self.take([row for row, keep in enumerate(filled) if keep])
        return kept.leaving_out(len(blank), f"nothing in {listed(columns)}").noting(
            "skipped-rows",
            f"{counted(len(blank), 'row')} with nothing in {listed(columns)} left out "
            f"({self.line_word} {listed(blank)}).",
        )

    def index(self, ids: Sequence[str], advice: str = "Keep one of the two.") -> dict[str, int]:
        """The row of each id. A repeated id is an error."""
        rows: dict[str, int] = {}
        for row, name in enumerate(ids):
            if (first := rows.setdefault(name, row)) != row:
                also = f"also on {self.line_word} {self.lines[first]}"
                raise self.error(f"the id {quoted(name)} is {also}. {advice}", row)
        return rows


def taken(cells: Sequence[T], rows: Sequence[int]) -> Sequence[T]:
    return cells if rows == range(len(cells)) else [cells[row] for row in rows]


def are_texts(cells: Sequence[object]) -> bool:
    try:
        "".join(cells)  # type: ignore[arg-type]  # Five times as fast as `isinstance` on each.
    except TypeError:
        return False
    return True


def key(text: str) -> str:
    """An id or a label, less what a spreadsheet or NumPy does to a whole number.

    >>> key(" 12.0"), key("1.200000e+01"), key("007"), key("12e3")
    ('12', '12', '007', '12e3')
    """
    text = text.strip() if text.isascii() else unicodedata.normalize("NFKC", text).strip()
    if "+" in text and _EXPONENT.fullmatch(text):
        text = f"{Decimal(text):f}"
    if "." in text and (whole := _WHOLE.fullmatch(text)):
        return whole[1]
    return text


def as_number(cell: object) -> float | None:
    """A finite number, or `None`. A comma is a decimal one unless it could mark thousands."""
    if not isinstance(cell, str) or "_" in cell:
        return None
    if "," in cell and not _could_be_thousands(cell):
        cell = cell.replace(",", ".")
    try:
        number = float(cell if cell.isascii() else key(cell).replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) and abs(number) < 1e100 else None


def _could_be_thousands(cell: object) -> bool:
    return isinstance(cell, str) and bool(re.fullmatch(r"\s*-?[1-9]\d{0,2},\d{3}\s*", cell))


def as_list(cell: object) -> list[Any]:
    value = unpacked(cell)
    if isinstance(value, list):
        return value
    return [value] if value else []


def unpacked(cell: object) -> Any:
    """The list or dict that a CSV cell spells out, or else the cell itself."""
    if not isinstance(cell, str) or not _LITERAL.fullmatch(cell):
        return cell
    for parse in (json.loads, _python_literal):
        try:
            return as_text(parse(cell))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return cell


def _python_literal(text: str) -> object:
    """pandas writes NumPy's arrays as `array(['a'], dtype=object)`, or with no commas at all.

    >>> _python_literal("['a' 'b']"), _python_literal("{'at': array([4], dtype=int32)}")
    (['a', 'b'], {'at': [4]})
    """
    if len(text) > _MAX_LITERAL:
        return text
    plain = _NUMPY.sub(lambda part: (part["string"] or "") + ("," if part["gap"] else ""), text)
    with warnings.catch_warnings(action="ignore"):  # Of unknown escapes, as in 'C:\data'.
        return ast.literal_eval(plain)
