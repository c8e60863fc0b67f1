"""Qrels and runs, in TREC's and MS MARCO's layouts. A run can have millions of lines."""

import codecs
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from nlpeval.core.arrays import Floats, Ints
from nlpeval.core.files import Data
from nlpeval.core.notices import InputError, Notice, about, warning_about
from nlpeval.core.options import ColumnChoices
from nlpeval.core.parallel import in_threads
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.table import as_number
from nlpeval.tasks.ranking.entries import (
    Entries,
    Entry,
    LineEntries,
    NestedEntries,
    Wanted,
    open_entries,
)
from nlpeval.tasks.ranking.fields import QRELS_ADVICE, QRELS_ROLES, RUN_ADVICE, RUN_ROLES
from nlpeval.tasks.ranking.qrels_layout import with_qrels_roles
from nlpeval.tasks.ranking.run_layout import Grades, with_run_roles

_MAX_RANK = 10**9
_QUERIES_AT_ONCE = 200
_TYPES = {"query": pa.string(), "document": pa.string(), "rank": pa.int32(), "score": pa.float64()}


@dataclass(frozen=True, eq=False)
class Qrels:
    grades: Grades
    notices: list[Notice]
    reading: FileReading


@dataclass(frozen=True)
class Ranking:
    """One query's results, best first."""

    documents: pa.StringArray
    ranks: Ints | None  # Only where the file gives the ranks; they may have gaps.
    scores: Floats | None


@dataclass(frozen=True)
class Run:
    rankings: Mapping[str, Ranking]
    notices: list[Notice]
    reading: FileReading


def read_qrels(data: Data, chosen: ColumnChoices | None = None) -> Qrels:
    wanted = Wanted(
        roles=QRELS_ROLES, chosen=chosen or {}, assign_roles=with_qrels_roles, advice=QRELS_ADVICE
    )
    entries, _ = open_entries(data, wanted)
    grades: dict[str, dict[str, int]] = {}
    for line, entry in entries:
        query, document = entry["query"], entry["document"]
        grade = as_number(entry.get("grade", "1"))
        if grade is None or not grade.is_integer() or abs(grade) > _MAX_RANK:
            problem = f"the grade {quoted(entry['grade'])} is not a whole number. Mend it."
            raise entries.error(problem, line)
        if document in grades.setdefault(query, {}):
            raise _repeated(entries, query, "document", [document])
        grades[query][document] = int(grade)
    if not grades:
        raise entries.error("it holds no judgements. Check that this is the right file.")
    notices = list(entries.notices)
    listed_queries = entries.by_query if isinstance(entries, NestedEntries) else ()
    if empty := [query for query in listed_queries if query not in grades]:
        message = f"Queries without any judgement were left out: {listed(empty)}."
        notices.append(Notice("empty-judgements", message))
    return Qrels(grades, notices, entries.reading(sum(map(len, grades.values()))))


def read_run(
    data: Data, name: str, chosen: ColumnChoices | None = None, qrels: Qrels | None = None
) -> Run:
    """The qrels tell which of its columns hold the ids."""
    wanted = Wanted(
        system=name,
        roles=RUN_ROLES,
        chosen=chosen or {},
        assign_roles=partial(with_run_roles, grades=qrels.grades if qrels else {}),
        advice=RUN_ADVICE,
    )
    entries, table = _parse(data, wanted)
    by_score = "score" in table.column_names
    from_zero = not by_score and pc.min(table["rank"]).as_py() == 0
    rankings, rising = {}, 0
    by_query = dict(_by_query(table))
    _refuse_repeated_documents(entries, by_query)
    for query, results in by_query.items():
        documents, ranks = results["document"], results["rank"].to_numpy()
        if by_score:
            scores = results["score"].to_numpy()
            if scores[0] != scores[-1] and (ranks[1:] < ranks[:-1]).all():
                rising += 1
            rankings[query] = Ranking(documents, ranks=None, scores=scores)
        elif not np.diff(ranks).all():
            raise _repeated(entries, query, "rank", ranks.tolist())
        else:
            rankings[query] = Ranking(
                documents, ranks=ranks + 1 if from_zero else ranks, scores=None
            )
    notices = list(entries.notices)
    if from_zero:
        notices.append(about(entries.name, "ranks-from-zero", "rank 0 was read as the first."))
    if 2 * rising > len(rankings):
        message = (
            "the score rises with the rank. Results are ordered by falling score, as in trec_eval, "
            "so they were read backwards. If the scores are ranks or distances, negate them, or "
            "give the run as “query document rank”."
        )
        notices.append(warning_about(entries.name, "score-rises-with-rank", message))
    return Run(rankings, notices, entries.reading(len(table)))


def _refuse_repeated_documents(entries: Entries, by_query: Mapping[str, pa.RecordBatch]) -> None:
    def check(queries: Sequence[str]) -> None:
        for query in queries:
            documents = by_query[query]["document"]
            if len(documents.unique()) < len(documents):
                raise _repeated(entries, query, "document", documents.to_pylist())

    queries = list(by_query)
    starts = range(0, len(queries), _QUERIES_AT_ONCE)
    in_threads(check, (queries[start : start + _QUERIES_AT_ONCE] for start in starts))


def _parse(data: Data, wanted: Wanted) -> tuple[Entries, pa.Table]:
    entries, raw = open_entries(data, wanted)
    table = _parse_regular(entries, raw) if isinstance(entries, LineEntries) else None
    del raw  # It may be hundreds of megabytes, and the other parser reads the file again.
    return entries, _parse_entries(entries) if table is None else table


def _by_query(table: pa.Table) -> Iterator[tuple[str, pa.RecordBatch]]:
    """Each query's rows, best first. Scores tie as in trec_eval: by falling id, as text."""
    order = [("rank", "ascending")]
    if by_score := "score" in table.column_names:
        order = [("score", "descending"), ("document", "descending")]
    # A query's lines mostly follow each other, so it is looked up once for each stretch of them.
    names = table["query"]
    starts = np.flatnonzero(np.r_[True, pc.not_equal(names[1:], names[:-1]).to_numpy()])
    codes = names.take(starts).combine_chunks().dictionary_encode()
    lengths = np.diff(starts, append=len(table))
    queries, places = codes.dictionary.to_pylist(), codes.indices.to_numpy()
    table = table.drop_columns("query")
    if (np.diff(places) < 0).any():
        table = table.take(np.argsort(places.repeat(lengths), kind="stable"))
    ends = np.r_[0, np.bincount(places, lengths).cumsum()].astype(int).tolist()
    for query, (start, end) in zip(queries, pairwise(ends), strict=True):
        [rows] = table.slice(start, end - start).combine_chunks().to_batches()
        keys = -rows["score"].to_numpy() if by_score else rows["rank"].to_numpy()
        in_order = (keys[:-1] < keys[1:]).all()
        yield query, rows if in_order else rows.take(pc.sort_indices(rows, sort_keys=order))


def _parse_regular(entries: LineEntries, raw: bytes) -> pa.Table | None:
    """A run at pyarrow's speed, or `None` if anything about it is odd."""
    if entries.layout.has_header or entries.has_distances or raw.startswith(b"#"):
        return None
    first = raw[:50_000].split(b"\n")[0]
    separator, other = ("\t", b" ") if b"\t" in first else (" ", b"\t")
    # A search for one byte is many times faster than for several, so it goes first.
    oddities = (other, b'"', b"\n#", codecs.BOM_UTF8)
    if any(odd[-1:] in raw and odd in raw for odd in oddities):
        return None
    roles = {column: role for role, column in entries.columns.items()}
    names = [roles.get(column, column) for column in entries.layout.columns]
    wanted = list(roles.values())
    try:
        table = csv.read_csv(
            pa.BufferReader(raw),
            csv.ReadOptions(column_names=names, block_size=2**22),
            csv.ParseOptions(delimiter=separator, quote_char=False),
            csv.ConvertOptions(column_types=_TYPES, include_columns=wanted, null_values=[]),
        )
    except pa.ArrowException:
        return None
    if "rank" not in wanted:
        table = table.append_column("rank", pa.array(np.zeros(len(table), np.int32)))
    return table if _is_sound(table) else None


def _is_sound(table: pa.Table) -> bool:
    if any(pc.min(pc.binary_length(table[ids])).as_py() == 0 for ids in ("query", "document")):
        return False
    if "score" in table.column_names:
        return bool(pc.all(pc.is_finite(table["score"])).as_py())
    return bool(pc.min(table["rank"]).as_py() >= 0 and pc.max(table["rank"]).as_py() < _MAX_RANK)


def _parse_entries(entries: Entries) -> pa.Table:
    """Any run, line by line, so that an error can say where it is."""
    results = _results(entries)
    batches = []
    while batch := list(islice(results, 2**16)):
        schema = pa.schema({name: _TYPES[name] for name in batch[0]})
        batches.append(pa.RecordBatch.from_pylist(batch, schema))
    if not batches:
        raise entries.error("it holds no results. Check that this is the right file.")
    return pa.Table.from_batches(batches)


def _results(entries: Entries) -> Iterator[dict[str, str | float]]:
    fields = None
    for line, entry in entries:
        result = _result(entries, line, entry)
        if len(result) != (fields := fields or len(result)):
            raise entries.error("only some results have a score. Give each one, or none.", line)
        yield result


def _result(entries: Entries, line: int | None, entry: Entry) -> dict[str, str | float]:
    ids = {"query": entry["query"], "document": entry["document"]}
    rank = _rank(entry)
    if "score" in entry:
        if (score := as_number(entry["score"])) is not None:
            return {**ids, "rank": rank or 0, "score": score}
        problem = f"the score {quoted(entry['score'])} is not a number"
    elif entries.has_distances:
        if (distance := as_number(entry["rank"])) is not None:
            return {**ids, "rank": 0, "score": -distance}
        problem = f"the rank {quoted(entry['rank'])} is not a number"
    elif rank is not None:
        return {**ids, "rank": rank}
    else:
        problem = f"the rank {quoted(entry['rank'])} is not a whole number from 0"
    raise entries.error(f"{problem}. {RUN_ADVICE}", line)


def _rank(entry: Entry) -> int | None:
    rank = as_number(entry.get("rank"))
    return int(rank) if rank is not None and rank.is_integer() and 0 <= rank < _MAX_RANK else None


def _repeated(entries: Entries, query: str, what: str, values: Sequence[str | int]) -> InputError:
    """The error for the commonest of a query's documents or ranks."""
    [(value, _)] = Counter(values).most_common(1)
    lines = [
        line
        for line, entry in entries
        if entry["query"] == query and value == (_rank(entry) if what == "rank" else entry[what])
    ]
    where = "" if None in lines else f", on lines {listed(lines)}"
    return entries.error(f"query {query} has the {what} {value} twice{where}. Keep one.")
