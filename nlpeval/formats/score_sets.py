"""Files of scores that another tool gave to segments: a number a line, a table, or COMET's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from nlpeval.core.files import File
from nlpeval.core.notices import Severity
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.binary import as_text
from nlpeval.formats.columns import CANDIDATE, ID, SYSTEM, Role, plain_name
from nlpeval.formats.decode import Text, decode
from nlpeval.formats.jsontext import looks_like_json, read_json
from nlpeval.formats.load import (
    JSON_SUFFIXES,
    PLAIN_LINES,
    TABLE_SUFFIXES,
    VALUE,
    from_records,
    read_table,
)
from nlpeval.formats.pandas_index import unnamed_index
from nlpeval.formats.table import Table, as_number
from nlpeval.inputs.files.source import Source

USUAL_METRICS = r"x?comet(?:_?kiwi|_qe)?\d*|bleurt|metricx|gemba|mqm|esa|human|judge|rating|correct"
SCORE = Role("score", f"{USUAL_METRICS} scores? {VALUE}")
SCORE_FILE_ROLES = (SCORE, ID, SYSTEM, CANDIDATE)
_VERDICTS = {
    **dict.fromkeys(("true", "yes", "right", "correct", "pass"), "1"),
    **dict.fromkeys(("false", "no", "wrong", "incorrect", "fail"), "0"),
}
_PRINTED_BY_COMET = re.compile(r"(?:(.*)\t)?Segment (\d+)\tscore: (\S+)")
_GLANCE = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreSet:
    """One system's scores on one metric."""

    metric: str
    table: Table  # Its role `score` is settled.
    system: str = ""  # As the file names it, if it holds several.

    @property
    def texts(self) -> list[str] | None:
        """The outputs that were scored, if the file has them."""
        return self.table.optional_texts(CANDIDATE)


def holds_scores(cells: Sequence[object]) -> bool:
    """Whether most of those that are filled are numbers or verdicts."""
    filled = [cell for cell in cells[:_GLANCE] if cell != ""]
    return 2 * sum(as_number(_as_digits(cell)) is not None for cell in filled) > len(filled)


def _as_digits(cell: object) -> object:
    return _VERDICTS.get(cell.strip().lower(), cell) if isinstance(cell, str) else cell


def scores_in(table: Table, column: str) -> list[float]:
    """With right as 1 and wrong as 0."""
    cells = list(map(_as_digits, table.columns[column]))
    if "" in cells:
        problem = f"{quoted(column)} has no score here. Give one for each segment."
        raise table.error(problem, cells.index(""))
    return replace(table, columns={column: cells}).numbers(column)


def read_score_sets(file: File, metric: str) -> list[ScoreSet]:
    """With no name for the metric, it takes its column's, or a usual one in the file's."""
    source = Source(file.name, file.content)
    is_text = source.suffix in JSON_SUFFIXES or source.suffix not in TABLE_SUFFIXES
    text = decode(source) if is_text else None
    tables = text and (_from_json(text) or _from_printout(text) or _from_lines(text))
    if not tables:
        named = Role(SCORE.name, re.escape(plain_name(metric)))
        table = read_table(file, (*SCORE_FILE_ROLES, named), any_names=True)
        tables = _by_system(_with_index_as_id(table))
    return [
        replace(each, metric=metric or _name_of(each.table, file))
        for system, table in tables.items()
        for each in _sets_in(table, metric, system)
    ]


def _from_json(text: Text) -> dict[str, Table]:
    """A list for each system, as `comet-score --to_json` writes."""
    if not looks_like_json(text.content) or len(values := read_json(text)) != 1:
        return {}
    [(_, lists)] = values
    if not isinstance(lists, dict) or not all(isinstance(each, list) for each in lists.values()):
        return {}
    if any(role.among(list(lists)) for role in SCORE_FILE_ROLES) and not all(
        isinstance(row, dict) for rows in lists.values() for row in rows[:1]
    ):
        return {}  # They are the columns of one table.
    name = text.source.name
    return {
        system: replace(from_records(f"{name} ({system})", as_text(rows)), format="JSON")
        for system, rows in lists.items()
    }


def _from_printout(text: Text) -> dict[str, Table]:
    """What `comet-score` prints: the systems take turns, and their means follow."""
    by_system: dict[str, dict[int, dict[str, str]]] = {}
    for line, content in enumerate(text.lines(), 1):
        if match := _PRINTED_BY_COMET.match(content):
            by_system.setdefault(match[1] or "", {})[line] = {"comet": match[3]}
    name = text.source.name
    return {
        system: replace(
            from_records(f"{name} ({system})" if system else name, [*rows.values()], [*rows]),
            format="comet-score's output",
        )
        for system, rows in by_system.items()
    }


def _from_lines(text: Text) -> dict[str, Table]:
    """Not as a table, in which a blank line is no row and a decimal comma a separator."""
    lines = [line.strip() for line in text.lines()]
    while lines and not lines[-1]:
        lines.pop()
    if text.source.suffix in JSON_SUFFIXES or not holds_scores(lines):
        return {}
    table = from_records(text.source.name, lines, range(1, len(lines) + 1))
    if SCORE.among(lines[:1]) and not holds_scores(lines[:1]):
        table = from_records(
            text.source.name, [{lines[0]: line} for line in lines[1:]], table.lines[1:]
        )
    return {"": replace(table, format=PLAIN_LINES, notices=text.notices)}


def _with_index_as_id(table: Table) -> Table:
    """Scores are sorted to be looked at, long after the outputs were written."""
    if not table.shuffled_index or any(map(table.find, (ID, SYSTEM, CANDIDATE))):
        return table
    columns = {"index": table.shuffled_index, **table.others([unnamed_index(table)])}
    return replace(table, columns=columns).noting(
        "shuffled-index",
        "its rows were put back in the order of its index. If the outputs were sorted in the same "
        "way, save it without the index.",
        severity=Severity.WARNING,
    )


def _by_system(table: Table) -> dict[str, Table]:
    if not table.has_header and len(table.columns) == 2:
        first, second = table.columns
        repeats = len(set(table.texts(first))) < len(table) and not holds_scores(table.texts(first))
        table = table.using(SYSTEM if repeats else ID, first).using(SCORE, second)
    rows: dict[str, list[int]] = {}
    for row, system in enumerate(table.optional_texts(SYSTEM) or ()):
        rows.setdefault(system, []).append(row)
    return {
        system: replace(table.take(its_rows), name=f"{table.name} ({system})")
        for system, its_rows in rows.items()
    } or {"": table}


def _sets_in(table: Table, metric: str, system: str) -> Iterator[ScoreSet]:
    """Several columns of numbers, of which none has a metric's name, are one for each system."""
    others = table.others([table.find(ID), table.find(SYSTEM)])
    numeric = [column for column, cells in others.items() if holds_scores(cells)]
    named = [column for column in others if metric and plain_name(column) == plain_name(metric)]
    columns = named[:1] or table.find_all(SCORE) or numeric or list(others)
    if not columns or (len(columns) > 1 and (system or not numeric)):
        raise table.error(
            f"it is not clear which of its columns ({listed(table.columns, 12)}) holds the scores. "
            "Give the metric that column's name."
        )
    for column in columns:
        whose = column if len(columns) > 1 else system
        yield ScoreSet(metric=metric, table=table.using(SCORE, column), system=whose)


def _name_of(table: Table, file: File) -> str:
    names = f"_{plain_name(table.require(SCORE))}_{plain_name(file.path.name)}_"
    usual = re.search(f"_({USUAL_METRICS})_", names)
    return usual[1] if usual else SCORE.name
