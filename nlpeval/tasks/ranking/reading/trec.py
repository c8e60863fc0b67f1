"""Reading qrels and runs. A run can have millions of results, so it is held in Arrow arrays."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlpeval.core.files import Data
from nlpeval.core.notices import InputError, Notice
from nlpeval.core.options import ColumnChoices
from nlpeval.core.reading import FileReading
from nlpeval.inputs.files.source import Source
from nlpeval.inputs.load import as_source
from nlpeval.inputs.tables.kinds import NUMBER
from nlpeval.inputs.tables.roles import SYSTEM, Role, reading_of
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.ranking.reading.columns import assign_qrels_roles, assign_run_roles
from nlpeval.tasks.ranking.reading.fields import (
    DOCUMENT,
    GRADE,
    QRELS_ROLES,
    QUERY,
    RANK,
    RUN_ROLES,
    SCORE,
    Grades,
)
from nlpeval.tasks.ranking.reading.lines import read_regular_lines
from nlpeval.tasks.ranking.reading.loading import is_table, load_rows
from nlpeval.tasks.ranking.reading.order import has_distances, order_role
from nlpeval.utils.arrays import Floats, Ints
from nlpeval.utils.parallel import in_threads
from nlpeval.utils.wording import listed, plural, quoted

_LARGEST_NUMBER = 10**9  # For a grade or a rank.
_SAMPLE_ROWS = 20_000  # The columns' roles are found from this many rows,
_SAMPLE_BYTES = 2**16  # or from this many bytes of a large file of plain lines.
_THREAD_BATCHES = 32


@dataclass(frozen=True, eq=False)
class Qrels:
    """The relevance judgements, with the notices and the record of how they were read."""

    grades: Grades
    notices: Sequence[Notice]
    reading: FileReading


@dataclass(frozen=True)
class Ranking:
    """One query's results, best first. It has either ranks or scores."""

    documents: pa.StringArray
    ranks: Ints | None = None  # They may have gaps.
    scores: Floats | None = None


@dataclass(frozen=True)
class TrecRun:
    """A system's ranking for each query.

    Attributes:
        rankings: By query id.
        sample: The file's first rows, with the columns' roles and any notices.
        rows: The number of results in the file.
    """

    rankings: Mapping[str, Ranking]
    sample: Table
    rows: int


def read_qrels(data: Data, chosen: ColumnChoices | None = None) -> Qrels:
    """Read the grade of each judged document, by query."""
    table = load_rows(_rereadable(data), QRELS_ROLES, chosen or {})
    table = replace(table, roles=(sample := assign_qrels_roles(_head(table))).roles)
    numbers = _whole_numbers(table, GRADE) if table.roles.get(GRADE.name) else np.ones(len(table))
    queries, documents = (_ids(table, role).to_pylist() for role in (QUERY, DOCUMENT))
    grades: dict[str, dict[str, int]] = {}
    for query, document, grade in zip(queries, documents, numbers.tolist(), strict=True):
        if document in grades.setdefault(query, {}):
            raise _repeat_error(table, query, DOCUMENT)
        grades[query][document] = int(grade)
    reading = replace(reading_of(sample, QRELS_ROLES), rows=len(table))
    if not table.has_header:  # TREC's qrels have fixed fields, so there is no column to choose.
        reading = replace(reading, columns=())
    return Qrels(grades, sample.notices, reading)


def read_run(
    data: Data, name: str, chosen: ColumnChoices | None = None, qrels: Qrels | None = None
) -> TrecRun:
    """Read a system's run. The qrels help to find the columns that hold the ids."""
    data, grades = _rereadable(data), qrels.grades if qrels else {}
    load = partial(load_rows, roles=RUN_ROLES, chosen=chosen or {}, system=name)
    sample, results = _read_fast(data, load, grades) or _read_table(load(data), grades)
    if RANK.name in results.column_names and pc.min(results[RANK.name]).as_py() == 0:
        results = results.set_column(2, RANK.name, pc.add(results[RANK.name], 1))
        sample = sample.noting("ranks-from-zero", "rank 0 was read as the first rank.")
    rankings = {query: _ranking(rows) for query, rows in _by_query(results)}
    if repeat := _find_repeat(rankings):  # Line numbers are not kept, so load the file again.
        raise _repeat_error(replace(load(data), roles=sample.roles), *repeat)
    return TrecRun(rankings, sample, len(results))


def _rereadable(data: Data) -> Data:
    """Hold a pipe or an iterator in memory, so that it can be read more than once."""
    if source := as_source(data):
        return source.rereadable()
    return list(data) if isinstance(data, Iterator) else data


def _head(table: Table) -> Table:
    """Return the first rows, with the cells in lists."""
    columns = {name: list(cells[:_SAMPLE_ROWS]) for name, cells in table.columns.items()}
    return replace(table, columns=columns, lines=table.lines[:_SAMPLE_ROWS])


def _read_fast(
    source: Data, load: Callable[[Data], Table], grades: Grades
) -> tuple[Table, pa.Table] | None:
    """Read a large run file quickly with Arrow's CSV reader. The result is as for `_read_table`.

    Return `None` if the file is small, has irregular lines or has an error. The caller then uses
    `_read_table`, which can report the line of the error.
    """
    if not isinstance(source, Source) or len(data := source.read()) <= _SAMPLE_BYTES:
        return None
    start = data[:_SAMPLE_BYTES].rpartition(b"\n")[0]
    if not start or b"\0" in start or is_table(source, data):
        return None
    sample = assign_run_roles(_head(load(Source(source.name, start))), grades)
    if sample.has_header or has_distances(sample):
        return None
    role = order_role(sample)
    roles = {sample.roles[each.name][0]: each.name for each in (QUERY, DOCUMENT, role)}
    types = {QUERY.name: pa.string(), DOCUMENT.name: pa.string()}
    types[role.name] = pa.float64() if role is SCORE else pa.uint32()
    results = read_regular_lines(data, [roles.get(name, name) for name in sample.columns], types)
    if results is None or any(column.null_count for column in results.columns):
        return None
    return (sample, results) if pc.all(pc.is_finite(results[role.name])).as_py() else None


def _read_table(table: Table, grades: Grades) -> tuple[Table, pa.Table]:
    """Return a run's first rows, and its columns `query`, `document`, and `score` or `rank`."""
    sample = assign_run_roles(_head(table), grades)
    table = replace(table, roles=sample.roles)
    columns = {role.name: _ids(table, role) for role in (QUERY, DOCUMENT)}
    if order_role(table) is SCORE:
        columns[SCORE.name] = _numbers(table, SCORE)
    elif has_distances(table):
        columns[SCORE.name] = -_numbers(table, RANK)
    else:
        columns[RANK.name] = _whole_numbers(table, RANK, least=0)
    return sample, pa.table(columns)


def _ids(table: Table, role: Role) -> pa.Array:
    """Return a column of ids. Ids from plain lines are not normalised, as in trec_eval."""
    cells = table.column(*table.roles[role.name])
    ids = pa.array(table.keys(table.roles[role.name]) if isinstance(cells, Sequence) else cells)
    if (row := pc.index(ids, "").as_py()) >= 0:
        raise table.error(f"the {role.name} is blank. Fill it in, or remove the row.", row)
    return ids


def _numbers(table: Table, role: Role) -> Floats:
    return np.array(NUMBER.convert(table, *table.roles[role.name]))


def _whole_numbers(table: Table, role: Role, least: int = -_LARGEST_NUMBER) -> Ints:
    numbers = _numbers(table, role)
    if len(rows := np.flatnonzero(numbers != numbers.round().clip(least, _LARGEST_NUMBER))):
        cell = table.column(*table.roles[role.name])[rows[0]]
        problem = f"the {role.name} {quoted(cell)} is not a whole number"
        raise table.error(f"{problem} from {least:,} to {_LARGEST_NUMBER:,}.", rows[0])
    return numbers.astype(np.int64)


def _ranking(rows: pa.RecordBatch) -> Ranking:
    """Sort one query's results. As in trec_eval, tied scores go by descending id, as text."""
    if SCORE.name in rows.schema.names:
        if not _is_increasing(-rows[SCORE.name].to_numpy()):
            rows = rows.sort_by([(SCORE.name, "descending"), (DOCUMENT.name, "descending")])
        return Ranking(rows[DOCUMENT.name], scores=rows[SCORE.name].to_numpy())
    if not _is_increasing(rows[RANK.name].to_numpy()):
        rows = rows.sort_by(RANK.name)
    return Ranking(rows[DOCUMENT.name], ranks=rows[RANK.name].to_numpy())


def _is_increasing(numbers: Floats) -> bool:
    return bool((numbers[:-1] < numbers[1:]).all())


def _by_query(results: pa.Table) -> Iterator[tuple[str, pa.RecordBatch]]:
    """Yield each query with its rows."""
    # A query's rows mostly follow each other, so its id is looked up once for each block of rows.
    ids = results[QUERY.name]
    starts = np.flatnonzero(np.r_[True, pc.not_equal(ids[1:], ids[:-1]).to_numpy()])
    codes = ids.take(starts).combine_chunks().dictionary_encode()
    lengths, places = np.diff(starts, append=len(results)), codes.indices.to_numpy()
    results = results.drop_columns(QUERY.name)
    if (np.diff(places) < 0).any():
        results = results.take(np.argsort(places.repeat(lengths), kind="stable"))
    ends = np.r_[0, np.bincount(places, lengths).cumsum()].astype(int).tolist()
    for query, (start, end) in zip(codes.dictionary.to_pylist(), pairwise(ends), strict=True):
        yield query, results.slice(start, end - start).combine_chunks().to_batches()[0]


def _find_repeat(rankings: Mapping[str, Ranking]) -> tuple[str, Role] | None:
    """Find a query that lists a document or a rank twice. Return it, and which of the two it is."""

    def search(queries: Sequence[str]) -> tuple[str, Role] | None:
        for query in queries:
            ranking = rankings[query]
            if len(ranking.documents.unique()) < len(ranking.documents):
                return query, DOCUMENT
            if ranking.ranks is not None and not np.diff(ranking.ranks).all():
                return query, RANK
        return None

    queries = list(rankings)
    batches = (queries[start::_THREAD_BATCHES] for start in range(_THREAD_BATCHES))
    return next(filter(None, in_threads(search, batches)), None)


def _repeat_error(table: Table, query: str, role: Role) -> InputError:
    """Return the error for a query's repeated document or rank, with the lines that have it."""
    rows = np.flatnonzero(pc.equal(_ids(table, QUERY), query)).tolist()
    column = _ids(table, role) if role is DOCUMENT else pa.array(_whole_numbers(table, role))
    values = column.take(rows).to_pylist()
    [(value, _)] = Counter(values).most_common(1)
    lines = [table.lines[row] for row, each in zip(rows, values, strict=True) if each == value]
    place = f"{plural(table.line_word)} {listed(lines)}"
    advice = "Keep one."
    if systems := SYSTEM.among(list(table.free_columns())):
        advice = f"If {quoted(systems[0])} names several systems, give each a file of its own."
    return table.error(f"query {query} has the {role.name} {value} twice, on {place}. {advice}")
