"""The entries of qrels or a run, one at a time: from plain lines, a table or nested dicts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nlpeval.core.files import Data
from nlpeval.core.notices import InputError, Notice
from nlpeval.core.options import ColumnChoices, several
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import counted, distinct, quoted
from nlpeval.formats.binary import as_text
from nlpeval.formats.columns import Role, chosen_names, plain_name
from nlpeval.formats.decode import decode
from nlpeval.formats.jsontext import looks_like_json, read_json
from nlpeval.formats.load import TABLE_SUFFIXES, VALUE, as_source, read_table
from nlpeval.formats.table import Table, as_number
from nlpeval.inputs.files.source import Source
from nlpeval.tasks.ranking.fields import DOCUMENT, GRADE, QUERY, RANK, SCORE, TREC_FIELDS, field
from nlpeval.tasks.ranking.lines import is_table, sample_text, split_lines
from nlpeval.tasks.ranking.run_layout import has_distances

Entry = dict[str, str]  # “query”, “document”, and “grade”, “score” or “rank”, as written.
Numbered = tuple[int | None, Entry]  # With its line.

_SAMPLED_ROWS = 50_000


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """What is to be read: the qrels, or one system's run."""

    system: str | None = None
    roles: Sequence[Role]
    chosen: ColumnChoices
    assign_roles: Callable[[Table], Table]  # On a sample of the rows.
    advice: str

    @property
    def name(self) -> str:
        """For data that has none of its own."""
        return self.system or "qrels"

    def is_header(self, first: Sequence[str], second: Sequence[str]) -> bool:
        """By its names, or because it alone has no rank, score or grade."""
        if QUERY.among(first) and DOCUMENT.among(first):
            return True
        if _has_number(first):
            return False
        is_chosen = not chosen_names(self.chosen).isdisjoint(map(plain_name, first))
        return is_chosen or (len(first) == len(second) > 2 and _has_number(second))

    def laid_out(self, sample: Table) -> Table:
        """One choice of columns serves every file, so each takes those that it has."""
        present = set(map(plain_name, sample.columns))
        has_choice = sample.has_header or self.system is not None  # TREC's qrels leave none.
        chosen = {
            role.name: names
            for role in self.roles
            if has_choice and role.name in self.chosen
            if (names := several(self.chosen[role.name]))
            if not any(names) or not present.isdisjoint(map(plain_name, names))
        }
        return self.assign_roles(replace(sample, chosen=chosen, system=self.system))


def _has_number(cells: Sequence[str]) -> bool:
    return any(as_number(cell) is not None for cell in cells)


class Entries(ABC):
    """Yields each entry with its line. It can be read again, to find where a repeat stands."""

    name: str
    notices: Sequence[Notice] = ()
    has_distances = False  # In place of ranks.

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{'' if line is None else f', line {line}'}: {problem}")

    def __iter__(self) -> Iterator[Numbered]:
        for line, entry in self._entries():
            if not entry["query"] or not entry["document"]:
                raise self.error("the query or the document is blank. Fill it in.", line)
            yield line, entry

    @abstractmethod
    def _entries(self) -> Iterator[Numbered]: ...

    @abstractmethod
    def reading(self, rows: int) -> FileReading: ...


def open_entries(data: Data, wanted: Wanted) -> tuple[Entries, bytes]:
    """The entries; and for plain lines their bytes, so that a faster parser can be tried."""
    if (source := as_source(data)) is not None:
        data = source = source.rereadable()
        if source.suffix not in TABLE_SUFFIXES - {".tsv"}:
            raw = source.read()
            if not is_table(raw):
                return LineEntries(source, raw, wanted), raw
    if by_query := _by_query(data, wanted):
        return NestedEntries(source, by_query, wanted), b""
    return _TableEntries(data, wanted), b""


class _InColumns(Entries):
    def __init__(self, sample: Table, wanted: Wanted) -> None:
        self.name, self._wanted = sample.name, wanted
        self.layout = wanted.laid_out(sample)
        self.notices = self.layout.notices
        self.has_distances = has_distances(self.layout)
        self.columns = {
            role.name: column for role in wanted.roles if (column := self.layout.find(role))
        }

    def reading(self, rows: int) -> FileReading:
        reading = self.layout.reading(self._wanted.roles, rows)
        has_choice = self.layout.has_header or self._wanted.system is not None
        return reading if has_choice else replace(reading, columns=())


class LineEntries(_InColumns):
    def __init__(self, source: Source, raw: bytes, wanted: Wanted) -> None:
        self._source = source
        header, lines = split_lines(sample_text(source, raw), wanted.is_header)
        if not (rows := list(lines)):
            what = "judgements" if wanted.system is None else "results"
            raise source.error(f"it holds no {what}. Check that this is the right file.")
        self._width = len(header) if header else min(len(rows[0][1]), TREC_FIELDS)
        names = [field(number) for number in range(1, self._width + 1)]
        if header:
            names = distinct([name or place for name, place in zip(header, names, strict=True)])
        self._has_free_tag = names[-1] == "tag" if header else self._width == TREC_FIELDS
        if not (fitting := [row for row in rows if self._fits(row[1])]):
            raise source.error(_misfit(rows[0][1], wanted), rows[0][0])
        sample = Table(
            name=source.name,
            columns={
                name: [fields[place] if place < len(fields) else "" for _, fields in fitting]
                for place, name in enumerate(names)
            },
            lines=[line for line, _ in fitting],
            has_header=header is not None,
            format=f"lines of {self._width} fields",
        )
        super().__init__(sample, wanted)

    def _fits(self, fields: Sequence[str]) -> bool:
        return len(fields) >= self._width - 1 if self._has_free_tag else len(fields) == self._width

    def _entries(self) -> Iterator[Numbered]:
        text = decode(self._source)
        self.notices = (*text.notices, *self.layout.notices)
        names = list(self.layout.columns)
        places = [(role, names.index(column)) for role, column in self.columns.items()]
        least = 1 + max(place for _, place in places)
        for line, fields in split_lines(text.content, self._wanted.is_header)[1]:
            if not self._fits(fields) or len(fields) < least:
                raise self.error(_misfit(fields, self._wanted), line)
            yield line, {role: fields[place] for role, place in places}


def _misfit(fields: Sequence[str], wanted: Wanted) -> str:
    return f"it has {counted(len(fields), 'field')}. {wanted.advice}"


class _TableEntries(_InColumns):
    def __init__(self, data: Data, wanted: Wanted) -> None:
        table = read_table(data, wanted.roles, wanted.chosen, wanted.name)
        self._table = table if table.has_header else _with_names(table, wanted)
        rows = range(0, len(self._table), 1 + len(self._table) // _SAMPLED_ROWS)
        super().__init__(self._table.take(rows), wanted)

    def _entries(self) -> Iterator[Numbered]:
        columns = map(self._table.keys, self.columns.values())
        for line, *fields in zip(self._table.lines, *columns, strict=True):
            yield line, dict(zip(self.columns, fields, strict=True))


def _with_names(table: Table, wanted: Wanted) -> Table:
    """A table in which no name was known. Its first row may be a header all the same."""
    columns = list(table.columns.values())
    cells = table.columns.get(VALUE, ())
    if cells and all(isinstance(cell, list) and len(cell) == len(cells[0]) for cell in cells):
        columns = list(zip(*cells, strict=True))  # A list of tuples.
    table = replace(table, columns={field(n): cells for n, cells in enumerate(columns, 1)})
    if len(table) < 2:
        return table
    first, second = ([str(cells[row]) for cells in columns] for row in (0, 1))
    if not wanted.is_header(first, second):
        return table
    named = replace(table, columns=dict(zip(distinct(first), columns, strict=True)))
    return replace(named.take(range(1, len(table))), has_header=True)


class NestedEntries(Entries):
    """`{query: {document: number}}`, as pytrec_eval takes it, or `{query: [documents]}`."""

    def __init__(self, source: Source | None, by_query: Mapping[str, Any], wanted: Wanted) -> None:
        self.name, self.by_query = source.name if source else wanted.name, by_query
        self._format, self._wanted = "JSON" if source else "Python data", wanted
        self._is_run = wanted.system is not None
        self._number = SCORE if self._is_run else GRADE

    def _entries(self) -> Iterator[Numbered]:
        for query, documents in self.by_query.items():
            if isinstance(documents, dict):
                for document, value in documents.items():
                    yield None, {"query": query, "document": document, self._number.name: value}
                continue
            for rank, item in enumerate(documents, 1):
                entry = {"query": query, **self._listed(query, item)}
                yield None, entry | {RANK.name: str(rank)} if self._is_run else entry

    def _listed(self, query: str, item: object) -> Entry:
        """A document in a list: its id, a pair of its id and a number, or a record."""
        document, number = item, None
        if isinstance(item, list) and len(item) == 2:
            document, number = item
        elif isinstance(item, dict):
            ids = DOCUMENT.among(list(item)) or ["id"]
            numbers = self._number.among(list(item))
            document, number = item.get(ids[0]), item[numbers[0]] if numbers else None
        if not isinstance(document, str):
            raise self.error(f"the list of query {quoted(query)} must hold documents' ids.")
        if number is None:
            return {"document": document}
        return {"document": document, self._number.name: str(number)}

    def reading(self, rows: int) -> FileReading:
        format_ = f"{self._format}, with documents by query"
        return FileReading(name=self.name, system=self._wanted.system, format=format_, rows=rows)


def _by_query(data: Data, wanted: Wanted) -> dict[str, Any]:
    """Each query's dict or list of documents; empty for any other data."""
    value: object = data
    if isinstance(data, Source) and data.suffix not in TABLE_SUFFIXES - {".json"}:
        text = decode(data)
        values = read_json(text) if looks_like_json(text.content) else []
        value = values[0][1] if len(values) == 1 else None
    if not isinstance(value, Mapping):
        return {}
    nested: dict[str, Any] = as_text(value)
    if not any(all(isinstance(cell, kind) for cell in nested.values()) for kind in (dict, list)):
        return {}
    names = list(nested)[:100]
    # A table's columns nest alike, and so do its rows under one key.
    are_columns = DOCUMENT.among(names) or chosen_names(wanted.chosen) & set(map(plain_name, names))
    firsts = [cell[0] for cell in nested.values() if isinstance(cell, list) and cell][:1]
    are_rows = any(isinstance(first, dict) and QUERY.among(list(first)) for first in firsts)
    return {} if are_columns or (are_rows and len(nested) == 1) else nested
