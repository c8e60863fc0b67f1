"""One query's ranking measures worked out, by the measures' own steps."""

import math
from collections.abc import Callable, Sequence

from nlpeval.core.explanation import Explanation, Mark, MarkedText, Marking, Token
from nlpeval.core.formula import Working, sum_of
from nlpeval.core.measure import mean_of
from nlpeval.core.wording import counted
from nlpeval.tasks.ranking.measures import MEASURES, Judged, parse_measure

_SHOWN = 10  # Results.
_KEY = {
    Mark.MATCHED: "counts",
    Mark.PARTIAL: "relevant, but adds nothing",
    Mark.MISSED: "not returned",
    Mark.PLAIN: "a chip is a grade, with its rank",
}
_NOTHING = "No relevant result is in reach."
_Worked = tuple[Working, str, Sequence[int]]  # With what cost most, and the ranks that count.


def explain_ranking(key: str, query: Judged) -> Explanation:
    """`key` is a measure such as `ndcg@10`."""
    title, score = parse_measure(key)
    name, _, depth = title.partition("@")
    working, cause, counting = _WORKINGS[name](query, int(depth) if depth else math.inf)
    measure = mean_of(title, [score(query)], scale=1, signature=f"relevance-level:{query.level}")
    return Explanation.of(measure, cause, working.steps, [_marking(query, counting)])


def _marking(query: Judged, counting: Sequence[int]) -> Marking:
    grades, missing = dict(query.results), list(query.grades)
    for grade in grades.values():
        missing.remove(grade)

    def token(rank: int) -> Token:
        mark = Mark.PARTIAL if grades.get(rank, 0) >= query.level else Mark.PLAIN
        return Token(
            str(grades.get(rank, "?")), Mark.MATCHED if rank in counting else mark, f"#{rank}"
        )

    relevant = query.relevant_ranks(math.inf)
    ranks = sorted({*range(1, min(query.returned, _SHOWN) + 1), *relevant[:_SHOWN]})
    texts = [MarkedText("Results", list(map(token, ranks)))]
    if lacking := [Token(str(grade), Mark.MISSED) for grade in missing if grade >= query.level]:
        texts.append(MarkedText("Not returned", lacking))
    return Marking("Grades", texts, _KEY)


def _relevant(query: Judged) -> int:
    return sum(grade >= query.level for grade in query.grades)


def _reciprocal_rank(query: Judged, k: float) -> _Worked:
    first, working = query.relevant_ranks(k)[:1], Working()
    if not first:
        working.add("RR", "0")
        return working, _NOTHING, first
    working.add("RR", "1 / rank", "MRR is its mean over the queries", rank=first[0])
    return working, f"The first relevant result is at rank {first[0]}, and no other counts.", first


def _ndcg(query: Judged, k: float) -> _Worked:
    actual, ideal = (
        {rank: grade for rank, grade in results if rank <= k and grade > 0}
        for results in (query.results, enumerate(query.grades, 1))
    )
    working = Working()
    for name, grades, note in (
        ("DCG", actual, "each grade over log₂(rank + 1)"),
        ("ideal", ideal, "the same in the best order"),
    ):
        terms = [f"{grade} / log2({rank + 1})" for rank, grade in grades.items()]
        working.add(name, sum_of(terms), note)
    working.add("nDCG", "DCG / ideal")
    losses = {
        rank: (grade - actual.get(rank, 0)) / math.log2(rank + 1) for rank, grade in ideal.items()
    }
    if not actual:
        return working, _NOTHING, []
    if actual == ideal:
        return working, "The order is ideal.", list(actual)
    worst = max(losses, key=losses.__getitem__)
    cause = (
        f"Rank {worst} costs most: it holds grade {actual.get(worst, 0)}, where the best order "
        f"has grade {ideal[worst]}."
    )
    return working, cause, list(actual)


def _average_precision(query: Judged, k: float) -> _Worked:
    ranks, relevant = query.relevant_ranks(k), _relevant(query)
    precisions = {rank: hits / rank for hits, rank in enumerate(ranks, 1)}
    working = Working(relevant=relevant)
    terms = [f"{hits} / {rank}" for hits, rank in enumerate(ranks, 1)]
    working.add("precisions", sum_of(terms), "at the rank of each relevant result")
    working.add("AP", "precisions / relevant", "MAP is its mean over the queries")
    if not ranks or len(ranks) < relevant:
        return working, _on_recall(len(ranks), relevant), ranks
    worst = min(precisions, key=precisions.__getitem__)
    if precisions[worst] == 1:
        return working, "Every relevant result comes first.", ranks
    cause = f"Rank {worst} costs most: the precision there is {precisions[worst]:.2f}."
    return working, cause, ranks


def _on_recall(hits: int, relevant: int) -> str:
    if not hits:
        return _NOTHING
    if hits == relevant:
        return "Every relevant document is in reach."
    return f"It lacks {relevant - hits:,} of {counted(relevant, 'relevant document')}."


def _recall(query: Judged, k: float) -> _Worked:
    ranks = query.relevant_ranks(k)
    working = Working(hits=len(ranks), relevant=_relevant(query))
    working.add("recall", "hits / relevant")
    return working, _on_recall(len(ranks), _relevant(query)), ranks


def _precision(query: Judged, k: float) -> _Worked:
    ranks = query.relevant_ranks(k)
    working = Working(hits=len(ranks), k=k)
    working.add("precision", "hits / k")
    return working, f"The first {k:,} ranks hold {counted(len(ranks), 'relevant result')}.", ranks


def _success(query: Judged, k: float) -> _Worked:
    first, working = query.relevant_ranks(k)[:1], Working()
    working.add("success", str(len(first)), "1 with any relevant result, else 0")
    return working, f"Rank {first[0]} is relevant." if first else _NOTHING, first


def _judged(query: Judged, k: float) -> _Worked:
    ranks, results = [rank for rank, _ in query.results if rank <= k], int(min(k, query.returned))
    working = Working(judged=len(ranks), results=results)
    working.add("share", "judged / results")
    return (
        working,
        f"Nobody judged {results - len(ranks):,} of {counted(results, 'result')}.",
        ranks,
    )


_WORKINGS: dict[str, Callable[[Judged, float], _Worked]] = {
    MEASURES[name][0]: worked
    for name, worked in {
        "mrr": _reciprocal_rank,
        "ndcg": _ndcg,
        "map": _average_precision,
        "recall": _recall,
        "precision": _precision,
        "success": _success,
        "judged": _judged,
    }.items()
}
