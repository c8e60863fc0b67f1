"""One query's ranking measures worked out, by the measures' own steps."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from nlpeval.core.explanation import Explanation, Mark, MarkedText, Marking, Token
from nlpeval.core.formula import Working, sum_of
from nlpeval.core.measure import mean_of
from nlpeval.tasks.ranking.measures import Judged, parse_measure
from nlpeval.utils.wording import counted

_SHOWN = 10  # Results.
_KEY = {
    Mark.MATCHED: "counts",
    Mark.PARTIAL: "relevant, but adds nothing",
    Mark.MISSED: "not returned",
    Mark.PLAIN: "a chip is a grade, with its rank",
}
_NOTHING = "No relevant result is in reach."


class _Worked(NamedTuple):
    working: Working
    cause: str  # What cost most.
    counted_ranks: Sequence[int]


def explain_ranking(key: str, query: Judged) -> Explanation:
    """`key` is a measure such as `ndcg@10`."""
    title, score = parse_measure(key)
    name, _, depth = title.partition("@")
    working, cause, counted_ranks = _WORKINGS[name](query, int(depth) if depth else math.inf)
    measure = mean_of(title, [score(query)], scale=1, signature=f"relevance-level:{query.level}")
    return Explanation.of(measure, cause, working.steps, [_marking(query, counted_ranks)])


def _marking(query: Judged, counted_ranks: Sequence[int]) -> Marking:
    grades, missing = dict(query.results), list(query.grades)
    for grade in grades.values():
        missing.remove(grade)

    def token(rank: int) -> Token:
        mark = Mark.PARTIAL if grades.get(rank, 0) >= query.level else Mark.PLAIN
        return Token(
            str(grades.get(rank, "?")), Mark.MATCHED if rank in counted_ranks else mark, f"#{rank}"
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
        return _Worked(working, _NOTHING, first)
    working.add("RR", "1 / rank", "MRR is its mean over the queries", rank=first[0])
    return _Worked(
        working, f"The first relevant result is at rank {first[0]}, and no other counts.", first
    )


def _ndcg(query: Judged, k: float) -> _Worked:
    def gains(results: Iterable[tuple[int, int]]) -> dict[int, int]:
        return {rank: grade for rank, grade in results if rank <= k and grade > 0}

    def discounted(grades: Mapping[int, int]) -> str:
        return sum_of([f"{grade} / log2({rank + 1})" for rank, grade in grades.items()])

    actual, ideal = gains(query.results), gains(enumerate(query.grades, 1))
    working = Working()
    working.add("DCG", discounted(actual), "each grade over log₂(rank + 1)")
    working.add("ideal", discounted(ideal), "the same in the best order")
    working.add("nDCG", "DCG / ideal")
    losses = {
        rank: (grade - actual.get(rank, 0)) / math.log2(rank + 1) for rank, grade in ideal.items()
    }
    if not actual:
        return _Worked(working, _NOTHING, [])
    if actual == ideal:
        return _Worked(working, "The order is ideal.", list(actual))
    worst = max(losses, key=losses.__getitem__)
    cause = (
        f"Rank {worst} costs most: it holds grade {actual.get(worst, 0)}, where the best order "
        f"has grade {ideal[worst]}."
    )
    return _Worked(working, cause, list(actual))


def _average_precision(query: Judged, k: float) -> _Worked:
    ranks, relevant = query.relevant_ranks(k), _relevant(query)
    precisions = {rank: hits / rank for hits, rank in enumerate(ranks, 1)}
    working = Working(relevant=relevant)
    terms = [f"{hits} / {rank}" for hits, rank in enumerate(ranks, 1)]
    working.add("precisions", sum_of(terms), "at the rank of each relevant result")
    working.add("AP", "precisions / relevant", "MAP is its mean over the queries")
    if not ranks or len(ranks) < relevant:
        return _Worked(working, _on_recall(len(ranks), relevant, k), ranks)
    worst = min(precisions, key=precisions.__getitem__)
    if precisions[worst] == 1:
        return _Worked(working, "Every relevant result comes first.", ranks)
    cause = f"Rank {worst} costs most: the precision there is {precisions[worst]:.2f}."
    return _Worked(working, cause, ranks)


def _on_recall(hits: int, relevant: int, k: float) -> str:
    if not hits:
        return _NOTHING
    if hits == relevant:
        return "Every relevant document is in reach."
    reach = "The results" if math.isinf(k) else f"The results down to rank {k:,}"
    return f"{reach} hold only {hits:,} of {counted(relevant, 'relevant document')}."


def _recall(query: Judged, k: float) -> _Worked:
    ranks = query.relevant_ranks(k)
    working = Working(hits=len(ranks), relevant=_relevant(query))
    working.add("recall", "hits / relevant")
    return _Worked(working, _on_recall(len(ranks), _relevant(query), k), ranks)


def _precision(query: Judged, k: float) -> _Worked:
    ranks = query.relevant_ranks(k)
    working = Working(hits=len(ranks), k=k)
    working.add("precision", "hits / k")
    return _Worked(
        working, f"The first {k:,} ranks hold {counted(len(ranks), 'relevant result')}.", ranks
    )


def _success(query: Judged, k: float) -> _Worked:
    first, working = query.relevant_ranks(k)[:1], Working()
    working.add("success", str(len(first)), "1 with any relevant result, else 0")
    return _Worked(working, f"Rank {first[0]} is relevant." if first else _NOTHING, first)


def _judged(query: Judged, k: float) -> _Worked:
    ranks, results = [rank for rank, _ in query.results if rank <= k], int(min(k, query.returned))
    working = Working(judged=len(ranks), results=results)
    working.add("share", "judged / results")
    cause = f"Nobody judged {results - len(ranks):,} of {counted(results, 'result')}."
    return _Worked(working, cause, ranks)


# By the measures' titles.
_WORKINGS: dict[str, Callable[[Judged, float], _Worked]] = {
    "MRR": _reciprocal_rank,
    "nDCG": _ndcg,
    "MAP": _average_precision,
    "Recall": _recall,
    "Precision": _precision,
    "Success": _success,
    "Judged": _judged,
}
