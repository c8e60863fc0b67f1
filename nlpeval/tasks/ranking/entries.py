"""The entries of qrels or a run, one at a time: from plain lines, a table or nested dicts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from nlpeval.core.files import Data
from nlpeval.core.notices import InputError, Notice
from nlpeval.core.wording import counted
from nlpeval.formats.binary import as_text
from nlpeval.formats.columns import Role
from nlpeval.formats.decode import decode
from nlpeval.formats.jsontext import read_json
from nlpeval.formats.load import TABLE_SUFFIXES, as_source, read_table
from nlpeval.formats.source import Source

Entry = dict[str, str]  # “query”, “document”, and “grade”, “score” or “rank”, as written.

_QUERY = Role("query", "qid query_?id q_id query topic")
_DOCUMENT = Role("document", "pid doc_?id docno corpus_id passage_id document doc")
_MAX_FIELDS = 100


@dataclass(frozen=True, kw_only=True)
class Kind:
    """Qrels, or a run."""

    values: Sequence[Role]  # An entry needs one of these; nested dicts hold the first.
    layouts: Mapping[int, Sequence[str]]  # The fields' names, by their number.
    advice: str

    @property
    def roles(self) -> list[Role]:
        return [_QUERY, _DOCUMENT, *self.values]


QRELS = Kind(
    values=[Role("grade", "grade relevance rel label score")],
    layouts={
        2: ["query", "document"],
        3: ["query", "document", "grade"],
        4: ["query", "iteration", "document", "grade"],
    },
    advice="Use “query 0 document grade” on every line, and give the qrels before the runs.",
)
RUN = Kind(
    values=[Role("score", "score"), Role("rank", "rank")],
    layouts={
        3: ["query", "document", "rank"],
        5: ["query", "iteration", "document", "rank", "score"],
        6: ["query", "iteration", "document", "rank", "score", "tag"],
    },
    advice="Use “query Q0 document rank score tag” or “query document rank”.",
)


class Entries:
    """Yields each entry with its line. It can be read again, to find where a repeat stands."""

    def __init__(self, data: Data, name: str, kind: Kind) -> None:
        source = as_source(data)
        is_plain = source is not None and source.suffix not in TABLE_SUFFIXES - {".tsv"}
        self._source = source.rereadable() if source else None
        self._data, self._kind = self._source or data, kind
        self.name = source.name if source else name
        self.lines = self._source if is_plain else None
        self.nested = _nested(self._data)
        self.notices: Sequence[Notice] = ()

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{'' if line is None else f', line {line}'}: {problem}")

    def __iter__(self) -> Iterator[tuple[int | None, Entry]]:
        if self.nested:
            entries = self._from_nested()
        elif self.lines:
            entries = self._from_lines(self.lines)
        else:
            entries = self._from_table()
        for line, entry in entries:
            if not entry["query"] or not entry["document"]:
                raise self.error("the query or the document is blank. Fill it in.", line)
            yield line, entry

    def _from_nested(self) -> Iterator[tuple[int | None, Entry]]:
        value_name = self._kind.values[0].name
        for query, documents in self.nested.items():
            for document, value in documents.items():
                yield None, {"query": query, "document": document, value_name: value}

    def _from_table(self) -> Iterator[tuple[int | None, Entry]]:
        table = read_table(self._data, self._kind.roles, name=self.name)
        self.notices = table.notices
        if table.has_header:
            values = [role for role in self._kind.values if table.find(role)]
            roles = [_QUERY, _DOCUMENT, *(values or self._kind.values)]
            names, columns = [role.name for role in roles], list(map(table.require, roles))
        else:
            columns = list(table.columns)
            names = list(self._layout(len(columns), table.lines[0]))
        for line, *fields in zip(table.lines, *map(table.keys, columns), strict=True):
            yield line, dict(zip(names, fields, strict=False))

    def _from_lines(self, source: Source) -> Iterator[tuple[int | None, Entry]]:
        text = decode(source)
        self.notices = text.notices
        names: Sequence[str] = ()
        separator = None
        for number, line in _numbered_lines(text.content):
            if not names:
                # Under a header, tabs keep a blank field in its place.
                separator = "\t" if "\t" in line else None
                if names := self._header(_fields(line, separator), number):
                    continue
                separator = None
            fields = _fields(line, separator)
            names = names or self._layout(len(fields), number)
            has_free_tag = names[-1] == "tag" and len(fields) >= len(names) - 1
            if len(fields) != len(names) and not has_free_tag:
                raise self._misfit(len(fields), number)
            yield number, dict(zip(names, fields, strict=False))

    def _header(self, fields: list[str], line: int) -> list[str]:
        """The role of each field, if the fields are a header."""
        roles = {named[0]: role.name for role in self._kind.roles if (named := role.among(fields))}
        if not {"query", "document"} <= set(roles.values()):
            return []
        if len(roles) == 2:  # The value has a name of its own, so go by position.
            return list(self._layout(len(fields), line))
        return [roles.get(field, "") for field in fields]

    def _layout(self, width: int, line: int) -> Sequence[str]:
        # A run's tag may have spaces in it.
        if names := self._kind.layouts.get(min(width, 6)):
            return names
        raise self._misfit(width, line)

    def _misfit(self, width: int, line: int) -> InputError:
        return self.error(f"it has {counted(width, 'field')}. {self._kind.advice}", line)


def _numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank or comments, without a second copy of the text."""
    number, start = 1, 0
    for match in re.finditer(r"(?m)^[^\S\n]*+(?!#|```)\S.*", text):
        number, start = number + text.count("\n", start, match.start()), match.start()
        yield number, match[0]


def _fields(line: str, separator: str | None) -> list[str]:
    fields = line.split(separator, _MAX_FIELDS)
    if separator is None and '"' not in line:
        return fields
    return [re.sub(r'^"(.*)"$', r"\1", field.strip()) for field in fields]


def _nested(data: Data) -> dict[str, dict[str, str]]:
    """`{query: {document: number}}`, as pytrec_eval takes it; empty for any other data."""
    value: object = data
    if isinstance(data, Source) and data.suffix == ".json":
        values = read_json(decode(data))
        value = values[0][1] if len(values) == 1 else None
    if not isinstance(value, Mapping) or not all(
        isinstance(documents, Mapping) for documents in value.values()
    ):
        return {}
    nested: dict[str, dict[str, str]] = as_text(value)
    return {} if _DOCUMENT.among(list(nested)) else nested  # pandas nests its columns alike.
