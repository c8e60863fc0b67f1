"""The types of error in a ranking, for the error breakdown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from nlpeval.core.errors import ErrorGroup, ErrorType, Repair, scorer_of
from nlpeval.core.measure import mean_of
from nlpeval.tasks.ranking.measures import Judged, RankingMeasure

NO_RESULTS = ErrorType("no results", ErrorGroup.OUTPUT, "The run has no results for the query.")
NOTHING_RELEVANT = ErrorType(
    "nothing relevant retrieved",
    ErrorGroup.CONTENT,
    "None of the query's relevant documents is among the results, at any rank.",
)
UNJUDGED = ErrorType(
    "unjudged results",
    ErrorGroup.FORM,
    "Results that nobody judged take the top ranks. They count as irrelevant, but may not be.",
)
TOO_LOW = ErrorType(
    "relevant results ranked too low",
    ErrorGroup.CONTENT,
    "A relevant document was retrieved, but less relevant ones come before it.",
)
MISSED = ErrorType(
    "missed relevant documents",
    ErrorGroup.CONTENT,
    "Some of the query's relevant documents were retrieved, but others were not.",
)
CEILING = ErrorType(
    "the metric's ceiling",
    ErrorGroup.FORM,
    "Even the best ranking loses points, as the query has too few or too many relevant documents.",
)


def _ranked(query: Judged, grades: Sequence[int]) -> Judged:
    """Return a copy of the query whose results are documents with these grades, in this order."""
    return replace(query, results=list(enumerate(grades, 1)), returned=len(grades))


def _ideal(query: Judged) -> Judged:
    return _ranked(query, query.grades)


# Each type with the function that fixes it in one query, in the order in which they are applied.
_FIXES: Mapping[ErrorType, Callable[[Judged], Judged]] = {
    NO_RESULTS: lambda query: query if query.returned else _ideal(query),
    NOTHING_RELEVANT: lambda q: _ideal(q) if q.relevant and not q.relevant_ranks() else q,
    UNJUDGED: lambda query: _ranked(query, [grade for _, grade in query.results]),
    TOO_LOW: lambda q: _ranked(q, sorted((grade for _, grade in q.results), reverse=True)),
    MISSED: _ideal,
}


def ranking_repairs(
    queries: Sequence[Judged], measures: Mapping[str, RankingMeasure], metric: str
) -> list[Repair]:
    """Return each type of error in a run's rankings, with its queries and the score once fixed.

    A query has an error if fixing it changes the query's score.

    Some qrels, such as MS MARCO's, list only relevant documents, so every irrelevant result is
    unjudged. The type "unjudged results" is then not used, and a relevant result below unjudged
    ones counts as ranked too low.
    """
    measure, errors, last = measures[metric], list(_FIXES), CEILING
    if measure.name == "judged":  # It ignores relevance.
        errors, last = [NO_RESULTS], UNJUDGED
    elif all(query.grades[-1] > 0 for query in queries):
        errors.remove(UNJUDGED)
    scores = [np.array(list(map(measure.score, queries)))]
    for error in errors:
        queries = list(map(_FIXES[error], queries))
        scores.append(np.array(list(map(measure.score, queries))))
    scores.append(np.ones(len(queries)))
    return [
        Repair(error, before != after, scorer_of(metric, mean_of("", after, scale=1)))
        for error, before, after in zip([*errors, last], scores, scores[1:], strict=False)
    ]
