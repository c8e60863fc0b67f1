"""Qrels and runs, in TREC's and MS MARCO's layouts. A run can have millions of lines."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from nlpeval.readers.columns import Role
from nlpeval.readers.decode import decode
from nlpeval.readers.load import Data, as_source, read_table
from nlpeval.readers.source import Source
from nlpeval.readers.table import as_number, key
from nlpeval.results import Floats, Ints, Notice
from nlpeval.wording import counted, listed, quoted

_QUERY = Role("query", "qid query_?id query topic")
_DOCUMENT = Role("document", "pid doc_?id docno corpus_id passage_id document doc")
_GRADE = Role("grade", "grade relevance rel label score")
_SCORE, _RANK = Role("score", "score"), Role("rank", "rank")
_TABLES = {".csv", ".json", ".jsonl", ".xlsx", ".parquet"}
_LAYOUTS = "Use “query Q0 document rank score tag” or “query document rank”."
_MAX_RANK = 10**9


@dataclass(frozen=True)
class Qrels:
    grades: Mapping[str, Mapping[str, int]]  # By query, then by document.
    notices: list[Notice]


@dataclass(frozen=True)
class Ranking:
    """One query's results, best first."""

    documents: Any  # A pyarrow array of ids.
    ranks: Ints | None  # Only where the file gives the ranks; they may have gaps.
    scores: Floats | None


@dataclass(frozen=True)
class Run:
    rankings: Mapping[str, Ranking]
    notices: list[Notice]


def _as_lines(data: Data, name: str, is_run: bool) -> Source:
    """Tables and nested dicts, rewritten in the plain layout so that one parser checks all."""
    source = as_source(data)
    if source is not None and source.suffix not in _TABLES:
        return source
    table = read_table(data, (_QUERY, _DOCUMENT, _GRADE, _RANK), name=name)
    if table.find(_DOCUMENT) is None and "id" in table.columns:  # {query: {document: number}}
        rows = [
            (query, document, cells[row])
            for row, query in enumerate(table.texts("id"))
            for document, cells in table.others(["id"]).items()
            if cells[row] != ""
        ]
        by_rank = False
    else:
        by_rank = is_run and table.find(_SCORE) is None
        last = _RANK if by_rank else _SCORE if is_run else _GRADE
        columns = [table.keys(table.require(role)) for role in (_QUERY, _DOCUMENT, last)]
        rows = list(zip(*columns, strict=True))
    for name in (name for row in rows for name in row[:2] if len(name.split()) != 1):
        raise table.error(f"the id {quoted(name)} is blank or has a space in it. Rename it.")
    layout = "{} {} {}" if by_rank or not is_run else "{} Q0 {} 0 {} run"
    return Source.from_text(table.name, "\n".join(layout.format(*row) for row in rows))


def _fields(
    source: Source, data: bytes | None, notices: list[Notice]
) -> Iterator[tuple[int, list[str]]]:
    """Each line's fields, less comments and a header."""
    text = decode(source, data)
    notices += text.notices
    for number, line in enumerate(io.StringIO(text.content, newline="\n"), 1):
        fields = line.split()
        is_header = number == 1 and _QUERY.among(fields[:1]) and not re.search(r"\d\s*$", line)
        if fields and not fields[0].startswith(("#", "```")) and not is_header:
            yield number, fields


def read_qrels(data: Data) -> Qrels:
    source = _as_lines(data, "qrels", is_run=False)
    qrels = Qrels(grades := dict[str, dict[str, int]](), [])
    width = None
    for line, fields in _fields(source, None, qrels.notices):
        if len(fields) not in (2, 3, 4) or len(fields) != (width := width or len(fields)):
            raise source.error(
                f"it has {counted(len(fields), 'field')}. Use “query 0 document grade” on every "
                "line, and give the qrels before the runs.",
                line,
            )
        query, document = fields[0], fields[2 if width == 4 else 1]
        grade = as_number(fields[-1]) if width > 2 else 1.0
        if grade is None or not grade.is_integer() or abs(grade) > _MAX_RANK:
            raise source.error(
                f"the grade {quoted(fields[-1])} is not a whole number. Mend it.", line
            )
        if document in grades.setdefault(query, {}):
            problem = f"query {query} has the document {document} twice. Keep one judgement."
            raise source.error(problem, line)
        grades[query][document] = int(grade)
    if not grades:
        raise source.error("it holds no judgements. Check that this is the right file.")
    if isinstance(data, Mapping) and (empty := [q for q, own in data.items() if own == {}]):
        message = f"Queries without any judgement were left out: {listed(empty)}."
        qrels.notices.append(Notice("empty-judgements", message))
    return qrels


def read_run(data: Data, name: str) -> Run:
    source = _as_lines(data, name, is_run=True)
    raw = source.read()
    notices: list[Notice] = []
    try:
        table = _parse(raw)
    except (pa.ArrowException, ValueError):  # Irregular, so go line by line, and say where.
        table = _parse(_regular(source, raw, notices))
    del raw
    codes = table["query"].combine_chunks().dictionary_encode()
    queries, places = codes.dictionary.to_pylist(), codes.indices.to_numpy()
    table = table.drop_columns("query")
    if (np.diff(places) < 0).any():
        table = table.take(np.argsort(places, kind="stable"))
    ends = np.r_[0, np.bincount(places).cumsum()].tolist()
    by_score = "score" in table.column_names
    from_zero = not by_score and pc.min(table["rank"]).as_py() == 0
    order = (
        [("score", "descending"), ("document", "descending")]
        if by_score
        else [("rank", "ascending")]
    )
    rankings, rising = {}, 0
    for query, (start, end) in zip(queries, pairwise(ends), strict=True):
        [own] = table.slice(start, end - start).combine_chunks().to_batches()
        own = own.take(pc.sort_indices(own, sort_keys=order))
        ranks = own["rank"].to_numpy()
        if len(own["document"].unique()) < len(own):
            raise _repeated(source, query, "document", own["document"].to_pylist())
        if by_score:
            rising += (
                len(own) > 1
                and bool((np.diff(ranks) < 0).all())
                and own["score"][0] != own["score"][-1]
            )
            rankings[query] = Ranking(own["document"], None, own["score"].to_numpy())
        elif not np.diff(ranks).all():
            raise _repeated(source, query, "rank", [str(rank) for rank in ranks])
        else:
            rankings[query] = Ranking(own["document"], ranks + from_zero, None)
    if from_zero:
        notices.append(Notice("ranks-from-zero", f"{source.name}: rank 0 was read as the first."))
    if 2 * rising > len(rankings):
        message = (
            f"{source.name}: the score rises with the rank. Results are ordered by falling score, "
            "as in trec_eval, so they were read backwards. If the scores are ranks or distances, "
            "negate them, or give the run as “query document rank”."
        )
        notices.append(Notice("score-rises-with-rank", message))
    return Run(rankings, notices)


def _parse(raw: bytes) -> Any:
    """A regular run, at pyarrow's speed. Anything odd raises."""
    first = raw[:50_000].split(b"\n")[0]
    separator, other = ("\t", b" ") if b"\t" in first else (" ", b"\t")
    by_score = len(first.split()) != 3
    names = (
        ["query", "q0", "document", "rank", "score", "tag"]
        if by_score
        else ["query", "document", "rank"]
    )
    types = {
        "query": pa.string(),
        "document": pa.string(),
        "rank": pa.int32(),
        "score": pa.float64(),
    }
    if other in raw or b"\n#" in raw or raw.startswith((b"#", codecs.BOM_UTF8)):
        raise ValueError
    table = csv.read_csv(
        pa.BufferReader(raw),
        csv.ReadOptions(column_names=names, block_size=2**22),
        csv.ParseOptions(delimiter=separator, quote_char=False),
        csv.ConvertOptions(
            column_types=types, include_columns=[n for n in names if n in types], null_values=[]
        ),
    )
    sound = pc.is_finite(table["score"]) if by_score else pc.greater_equal(table["rank"], 0)
    if not pc.all(sound).as_py():
        raise ValueError
    return table


def _regular(source: Source, raw: bytes, notices: list[Notice]) -> bytes:
    lines, by_score = io.BytesIO(), None
    for line, fields in _fields(source, raw, notices):
        by_score = len(fields) > 3 if by_score is None else by_score
        if len(fields) < 5 if by_score else len(fields) != 3:
            raise source.error(f"it has {counted(len(fields), 'field')}. {_LAYOUTS}", line)
        rank, score = (
            as_number(fields[3 if by_score else 2]),
            as_number(fields[4]) if by_score else 0,
        )
        whole = rank is not None and rank.is_integer() and 0 <= rank < _MAX_RANK
        if score is None or not (whole or by_score):
            problem = (
                f"the score {quoted(fields[4])} is not a number"
                if by_score
                else f"the rank {quoted(fields[2])} is not a whole number"
            )
            raise source.error(f"{problem}. {_LAYOUTS}", line)
        if len("".join(fields)) > 10_000:
            raise source.error(f"it is over 10,000 characters long. {_LAYOUTS}", line)
        place = int(rank or 0) if whole else 0
        row = (
            [fields[0], "Q0", fields[2], place, score, "run"] if by_score else [*fields[:2], place]
        )
        lines.write("\t".join(map(str, row)).encode() + b"\n")
    if by_score is None:
        raise source.error("it holds no results. Check that this is the right file.")
    return lines.getvalue()


def _repeated(source: Source, query: str, what: str, values: list[str]) -> Exception:
    [(value, _)] = Counter(values).most_common(1)
    lines = [
        line
        for line, fields in _fields(source, None, [])
        if fields[0] == query
        and key(fields[1 if len(fields) == 3 and what == "document" else 2]) == value
    ]
    return source.error(
        f"query {query} has the {what} {value} twice, on lines {listed(lines)}. Keep one."
    )
