"""Step-by-step explanations of the ranking measures for one query.

Each measure has a function that adds its arithmetic to a `Calculation`. It returns a sentence on
what lowered the score most, and the ranks that count towards the score.
"""

import math
from collections import Counter
from collections.abc import Sequence

from nlpeval.core.measure import mean_of
from nlpeval.metrics.common.explanation import Explanation, Mark, MarkedText, Marking, Token
from nlpeval.metrics.common.formula import Calculation, sum_of
from nlpeval.tasks.ranking.measures import Judged, gains, parse_measure
from nlpeval.utils.wording import counted

_SHOWN_RESULTS = 10
_LEGEND = {
    Mark.MATCHED: "counts towards the score",
    Mark.PARTIAL: "relevant, but does not count",
    Mark.MISSED: "not returned",
    Mark.PLAIN: "each box shows a result's grade and rank",
}


def explain_ranking(key: str, query: Judged) -> Explanation:
    """Explain one query's score under a measure such as `ndcg@10`."""
    measure, working = parse_measure(key), Calculation()
    cause, ranks = _EXPLAINERS[measure.name](query, measure.k, working)
    signature = f"relevance-level:{query.level}"
    score = mean_of(measure.title(), [measure.score(query)], scale=1, signature=signature)
    return Explanation.of(score, cause, working.steps, [_marked_grades(query, ranks)])


def _marked_grades(query: Judged, counted_ranks: Sequence[int]) -> Marking:
    """Show the grades of the first results, and of the relevant documents that were missed."""
    grades, relevant = dict(query.results), query.relevant_ranks()
    marks = dict.fromkeys(relevant, Mark.PARTIAL) | dict.fromkeys(counted_ranks, Mark.MATCHED)
    shown = {*range(1, min(query.returned, _SHOWN_RESULTS) + 1), *relevant[:_SHOWN_RESULTS]}
    results = [
        Token(str(grades.get(rank, "?")), marks.get(rank, Mark.PLAIN), f"#{rank}")
        for rank in sorted(shown)
    ]
    texts = [MarkedText("Results", results)]
    not_returned = Counter(query.grades[: query.relevant]) - Counter(grades.values())
    if missed := [Token(str(grade), Mark.MISSED) for grade in not_returned.elements()]:
        texts.append(MarkedText("Not returned", missed))
    return Marking("Grades", texts, _LEGEND)


def _recall_sentence(query: Judged, k: float) -> str:
    top = "The results" if math.isinf(k) else f"The top {k:,} results"
    hits = len(query.relevant_ranks(k))
    return f"{top} contain {hits:,} of {counted(query.relevant, 'relevant document')}."


def _reciprocal_rank(query: Judged, k: float, working: Calculation) -> tuple[str, list[int]]:
    if not (first := query.relevant_ranks(k)[:1]):
        working.add("RR", "0")
        return _recall_sentence(query, k), first
    working.add("RR", "1 / rank", "MRR is the mean of RR over all queries", rank=first[0])
    return f"The first relevant result is at rank {first[0]}, and later ones do not count.", first


def _ndcg(query: Judged, k: float, working: Calculation) -> tuple[str, list[int]]:
    def dcg_formula(grades: dict[int, int]) -> str:
        return sum_of([f"{grade} / log2({rank + 1})" for rank, grade in grades.items()])

    actual, ideal = gains(query.results, k), gains(enumerate(query.grades, 1), k)
    working.add("DCG", dcg_formula(actual), "each grade divided by log₂(rank + 1)")
    working.add("ideal", dcg_formula(ideal), "the DCG of the best possible order")
    working.add("nDCG", "DCG / ideal")
    if not actual:
        return _recall_sentence(query, k), []
    if actual == ideal:
        return "The results are in the best possible order.", list(actual)
    worst = max(ideal, key=lambda rank: (ideal[rank] - actual.get(rank, 0)) / math.log2(rank + 1))
    grades = f"it has grade {actual.get(worst, 0)}, where the best order has grade {ideal[worst]}"
    return f"Rank {worst} loses the most: {grades}.", list(actual)


def _average_precision(query: Judged, k: float, working: Calculation) -> tuple[str, list[int]]:
    ranks = query.relevant_ranks(k)
    terms = [f"{hits} / {rank}" for hits, rank in enumerate(ranks, 1)]
    working.add("precisions", sum_of(terms), "the precision at each relevant result, summed")
    note = "MAP is the mean of AP over all queries"
    working.add("AP", "precisions / relevant", note, relevant=query.relevant)
    if not ranks or len(ranks) < query.relevant:
        return _recall_sentence(query, k), ranks
    precision, worst = min((hits / rank, rank) for hits, rank in enumerate(ranks, 1))
    if precision == 1:
        return "All relevant documents are ranked first.", ranks
    return f"Rank {worst} loses the most: the precision there is {precision:.2f}.", ranks


def _recall(query: Judged, k: float, working: Calculation) -> tuple[str, list[int]]:
    ranks = query.relevant_ranks(k)
    working.add("recall", "hits / relevant", hits=len(ranks), relevant=query.relevant)
    return _recall_sentence(query, k), ranks


def _precision(query: Judged, k: float, working: Calculation) -> tuple[str, list[int]]:
    ranks = query.relevant_ranks(k)
    working.add("precision", "hits / k", hits=len(ranks), k=k)
    return f"The top {k:,} results contain {counted(len(ranks), 'relevant document')}.", ranks


def _success(query: Judged, k: float, working: Calculation) -> tuple[str, list[int]]:
    first = query.relevant_ranks(k)[:1]
    working.add("success", str(len(first)), "1 if any result is relevant, otherwise 0")
    return f"Rank {first[0]} is relevant." if first else _recall_sentence(query, k), first


def _judged(query: Judged, k: float, working: Calculation) -> tuple[str, list[int]]:
    ranks, results = [rank for rank, _ in query.results if rank <= k], int(min(k, query.returned))
    working.add("share", "judged / results", judged=len(ranks), results=results)
    return f"The qrels have a grade for {len(ranks):,} of {counted(results, 'result')}.", ranks


_EXPLAINERS = {
    "mrr": _reciprocal_rank,
    "ndcg": _ndcg,
    "map": _average_precision,
    "recall": _recall,
    "precision": _precision,
    "success": _success,
    "judged": _judged,
}
