"""Looking up a run's results in the qrels. To save memory, only the judged results are kept."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlpeval.tasks.ranking.measures import Judged
from nlpeval.tasks.ranking.reading.trec import Ranking
from nlpeval.utils.arrays import Floats, Ints

SHOWN = 10  # The number of results that cards and exports show for a query.


@dataclass(frozen=True)
class QueryResults:
    """What is kept of a run's results for one query.

    Attributes:
        judged: The ranks and grades that the measures need.
        top: The ids of the first documents.
        own_rank: The rank of the document whose id is the query's id, if it was returned.
        worst_and_best: If judged results tie in score, the worst and best ways to break the ties.
        ties_in_float32: Whether float32 would give a judged result more ties than float64 does.
    """

    judged: Judged
    top: Sequence[str] = ()
    own_rank: int | None = None
    worst_and_best: tuple[Judged, Judged] | None = None
    ties_in_float32: bool = False


def judge(query: str, ranking: Ranking | None, grades: Mapping[str, int]) -> QueryResults:
    """Find a query's judged documents in its ranking, which is `None` if the run lacks it."""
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
        return QueryResults(judged, top, own_rank)
    places = places[[name in grades for name in names]]
    tied = _tie_sizes(scores, places)
    with np.errstate(over="ignore"):
        tied_in_float32 = _tie_sizes(scores.astype(np.float32), places)
    extremes = _worst_and_best(judged, scores) if (tied > 1).any() else None
    return QueryResults(judged, top, own_rank, extremes, bool((tied_in_float32 > tied).any()))


def _tie_sizes(descending: Floats, places: Ints) -> Ints:
    """Count the results that have the same score as the result at each of these positions."""
    ascending, scores = -descending, -descending[places]
    return ascending.searchsorted(scores, "right") - ascending.searchsorted(scores, "left")


def _worst_and_best(query: Judged, scores: Floats) -> tuple[Judged, Judged]:
    """Order tied results with the lowest grade first, and then with the highest grade first."""
    grades = np.full(len(scores), -np.inf)
    for rank, grade in query.results:
        grades[rank - 1] = grade

    def ties_broken_by(key: Floats) -> Judged:
        ordered = grades[np.lexsort((key, -scores))]
        judged = np.flatnonzero(np.isfinite(ordered))
        return replace(query, results=[(int(place) + 1, int(ordered[place])) for place in judged])

    return ties_broken_by(grades), ties_broken_by(-grades)
