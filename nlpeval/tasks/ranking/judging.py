"""A run set against its judgements. Only what the measures need is kept, so one run fits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlpeval.core.arrays import Floats, Ints
from nlpeval.core.notices import InputError, Notice, warning
from nlpeval.core.wording import counted, listed
from nlpeval.tasks.ranking.measures import Judged
from nlpeval.tasks.ranking.trec import Qrels, Ranking, Run

SHOWN = 10


@dataclass(frozen=True)
class QueryResults:
    judged: Judged
    top: Sequence[str] = ()  # The documents to show.
    worst_and_best: tuple[Judged, Judged] | None = None  # Ways to break its ties, if it has any.
    ties_in_float32: bool = False


@dataclass(frozen=True)
class JudgedRun:
    queries: Sequence[QueryResults]  # For every judged query, whether the run has it or not.
    notices: Sequence[Notice]


def judge_run(name: str, run: Run, qrels: Qrels) -> JudgedRun:
    if qrels.grades.keys().isdisjoint(run.rankings):
        raise InputError(
            f"{name}: none of its queries ({listed(run.rankings, 2)}) is in the qrels "
            f"({listed(qrels.grades, 2)}). Check that both files are for the same set."
        )
    queries = [_judge(run.rankings.get(query), grades) for query, grades in qrels.grades.items()]
    return JudgedRun(queries, [*run.notices, *_coverage_notices(name, run, qrels)])


def _coverage_notices(name: str, run: Run, qrels: Qrels) -> Iterator[Notice]:
    total = len(qrels.grades)
    if missing := [query for query in qrels.grades if query not in run.rankings]:
        hint = " Are these the qrels of a larger set?" if 2 * len(missing) > total else ""
        yield warning(
            "missing-queries",
            f"{name} covers {total - len(missing):,} of {total:,} judged queries. The others "
            f"score 0 ({listed(missing, 3)}).{hint}",
        )
    if extra := len(run.rankings.keys() - qrels.grades.keys()):
        message = f"{name}: {counted(extra, 'query')} without judgements left out."
        yield Notice("unjudged-queries", message)


def _judge(ranking: Ranking | None, grades: Mapping[str, int]) -> QueryResults:
    ideal = sorted(grades.values(), reverse=True)
    if ranking is None:
        return QueryResults(Judged(results=[], grades=ideal, returned=0))
    documents, scores = ranking.documents, ranking.scores
    wanted = pa.array(list(grades), pa.string())
    places = np.flatnonzero(pc.is_in(documents, value_set=wanted).to_numpy(zero_copy_only=False))
    earned = [grades[documents[place].as_py()] for place in places.tolist()]
    ranks = places + 1 if ranking.ranks is None else ranking.ranks[places]
    results = list(zip(ranks.tolist(), earned, strict=True))
    judged = Judged(results=results, grades=ideal, returned=len(documents))
    top = documents[:SHOWN].to_pylist()
    if scores is None or not earned:
        return QueryResults(judged, top)
    tied = _equals(scores, places)
    nearly_tied = _equals(scores.clip(-1e38, 1e38).astype(np.float32), places)
    return QueryResults(
        judged,
        top,
        worst_and_best=_worst_and_best(judged, scores) if (tied > 1).any() else None,
        ties_in_float32=bool((nearly_tied > tied).any()),
    )


def _equals(falling: Floats, places: Ints) -> Ints:
    """How many results have the same score as the one at each of these places."""
    rising, scores = falling[::-1], falling[places]
    return np.searchsorted(rising, scores, "right") - np.searchsorted(rising, scores, "left")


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
