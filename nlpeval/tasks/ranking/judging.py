"""Matching a run with the qrels. To save memory, only what the measures need is kept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlpeval.core.notices import (
    Alternative,
    ChooseColumn,
    InputError,
    Notice,
    notice_about,
    warning_about,
)
from nlpeval.core.questions import question
from nlpeval.core.reading import FileReading
from nlpeval.inputs.tables.roles import Role
from nlpeval.tasks.ranking.fields import DOCUMENT, QUERY
from nlpeval.tasks.ranking.measures import Judged
from nlpeval.tasks.ranking.trec import Qrels, Ranking, Run
from nlpeval.utils.arrays import Floats, Ints
from nlpeval.utils.wording import counted, listed

SHOWN = 10
_ALMOST_NONE = 0.02  # The share of queries with a judged result.
_ENOUGH_RESULTS = 20  # With fewer, a weak system may well find no judged document.


@dataclass(frozen=True)
class QueryResults:
    judged: Judged
    top: Sequence[str] = ()  # The documents to show.
    worst_and_best: tuple[Judged, Judged] | None = None  # Ways to break its ties, if it has any.
    ties_in_float32: bool = False
    own_rank: int | None = None  # Of the document that has the query's id.

    @property
    def without_itself(self) -> Judged:
        if (dropped := self.own_rank) is None:
            return self.judged
        others = [(rank, grade) for rank, grade in self.judged.results if rank != dropped]
        results = [(rank - (rank > dropped), grade) for rank, grade in others]
        return replace(self.judged, results=results, returned=self.judged.returned - 1)


@dataclass(frozen=True)
class JudgedRun:
    queries: Sequence[QueryResults]  # For every judged query, whether the run has it or not.
    notices: Sequence[Notice]
    reading: FileReading
    reversal: Alternative | None  # As in `Run`.


def judge_run(name: str, run: Run, qrels: Qrels) -> JudgedRun:
    if qrels.grades.keys().isdisjoint(run.rankings):
        raise InputError(
            f"{name}: none of its queries ({listed(run.rankings, 2)}) is in the qrels "
            f"({listed(qrels.grades, 2)}). Check that both files are for the same set.",
            _choosing(run, QUERY),
        )
    queries = [
        _judge(query, run.rankings.get(query), grades) for query, grades in qrels.grades.items()
    ]
    notices = [*_coverage_notices(name, run, qrels), *_document_notices(name, run, qrels, queries)]
    return JudgedRun(queries, [*run.notices, *notices], _reading(run, queries), run.reversal)


def _choosing(run: Run, role: Role) -> ChooseColumn | None:
    """Return the remedy of choosing another column, if the run has an unused one."""
    reading = run.reading
    has_spare = len(reading.columns) > len(reading.filled_roles)
    return ChooseColumn(role.name, reading.columns, reading.system) if has_spare else None


def _reading(run: Run, queries: Sequence[QueryResults]) -> FileReading:
    used = sum(query.judged.returned for query in queries)
    left_out = dict(run.reading.left_out)
    if unjudged := run.reading.rows - used:
        left_out["a query that has no judgements"] = unjudged
    return replace(run.reading, rows=used, paired="by query and document", left_out=left_out)


def _coverage_notices(name: str, run: Run, qrels: Qrels) -> Iterator[Notice]:
    total = len(qrels.grades)
    extra = [query for query in run.rankings if query not in qrels.grades]
    if missing := [query for query in qrels.grades if query not in run.rankings]:
        evidence = f"it covers {total - len(missing):,} of {total:,}, not {listed(missing, 3)}"
        lacks_most = 2 * len(missing) > total
        if lacks_most and 2 * len(extra) > len(run.rankings):
            statement = (
                "most of its queries differ from the qrels'. Are both for the same test set?"
            )
            evidence += f"; it has {listed(extra, 3)} instead"
            yield question(name, "missing-queries", statement, evidence=evidence)
        else:
            hint = " Are these the qrels of a larger set?" if lacks_most else ""
            statement = f"judged queries that are missing from the run score 0.{hint}"
            yield warning_about(name, "missing-queries", statement, evidence=evidence)
    if extra:
        statement = "queries without judgements were left out."
        yield notice_about(
            name, "unjudged-queries", statement, evidence=counted(len(extra), "query")
        )


def _document_notices(
    name: str, run: Run, qrels: Qrels, queries: Sequence[QueryResults]
) -> Iterator[Notice]:
    answered = {query: each for query, each in zip(qrels.grades, queries, strict=True) if each.top}
    unmet = [query for query, each in answered.items() if not each.judged.results]
    if (met := len(answered) - len(unmet)) <= _ALMOST_NONE * len(answered):
        query = unmet[0]
        statement = (
            "almost none of its documents is in the qrels. Check that both files use the same "
            "document ids, from the same collection."
        )
        found, judged = answered[query].top[:2], list(qrels.grades[query])[:2]
        evidence = (
            f"{met:,} of {counted(len(answered), 'query')} with a judged result; query {query} has "
            f"{listed(found)}, and the qrels {listed(judged)}"
        )
        remedy = _choosing(run, DOCUMENT)
        if sum(each.judged.returned for each in queries) < _ENOUGH_RESULTS:
            yield warning_about(name, "unknown-documents", statement, remedy, evidence=evidence)
        else:
            answers = [Alternative("Use another column as the document", remedy)] if remedy else []
            yield question(name, "unknown-documents", statement, *answers, evidence=evidence)


def _judge(query: str, ranking: Ranking | None, grades: Mapping[str, int]) -> QueryResults:
    ideal = sorted(grades.values(), reverse=True)
    if ranking is None:
        return QueryResults(Judged(results=[], grades=ideal, returned=0))
    documents, scores = ranking.documents, ranking.scores
    wanted = pa.array([*grades, query], pa.string())
    places = np.flatnonzero(pc.is_in(documents, value_set=wanted).to_numpy(zero_copy_only=False))
    ranks = places + 1 if ranking.ranks is None else ranking.ranks[places]
    names = [documents[place].as_py() for place in places.tolist()]
    rank_of = dict(zip(names, ranks.tolist(), strict=True))
    results = [(rank, grades[name]) for name, rank in rank_of.items() if name in grades]
    judged = Judged(results=results, grades=ideal, returned=len(documents))
    top, own_rank = documents[:SHOWN].to_pylist(), rank_of.get(query)
    if scores is None or not results:
        return QueryResults(judged, top, own_rank=own_rank)
    places = places[[name in grades for name in names]]
    tied = _equals(scores, places)
    with np.errstate(over="ignore"):
        nearly_tied = _equals(scores.astype(np.float32), places)
    return QueryResults(
        judged,
        top,
        worst_and_best=_worst_and_best(judged, scores) if (tied > 1).any() else None,
        ties_in_float32=bool((nearly_tied > tied).any()),
        own_rank=own_rank,
    )


def _equals(falling: Floats, places: Ints) -> Ints:
    """How many results have the same score as the one at each of these places."""
    rising, scores = -falling, -falling[places]
    return rising.searchsorted(scores, "right") - rising.searchsorted(scores, "left")


def _worst_and_best(query: Judged, scores: Floats) -> tuple[Judged, Judged]:
    """The results with the lower grade first in each tie, and with the higher grade first."""
    grades = np.full(len(scores), -np.inf)
    for rank, grade in query.results:
        grades[rank - 1] = grade

    def ties_broken_by(key: Floats) -> Judged:
        ordered = grades[np.lexsort((key, -scores))]
        judged = np.flatnonzero(np.isfinite(ordered))
        return replace(query, results=[(int(place) + 1, int(ordered[place])) for place in judged])

    return ties_broken_by(grades), ties_broken_by(-grades)
