"""Ranking measures of one query, by trec_eval's rules."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nlpeval.core.notices import InputError
from nlpeval.utils.wording import quoted


@dataclass(frozen=True, kw_only=True)
class Judged:
    """What the measures need to know of a query's results."""

    results: Sequence[tuple[int, int]]  # The rank and grade of each judged result, by rank.
    grades: Sequence[int]  # Of all judged documents, highest first.
    returned: int
    level: int = 1  # The lowest grade that is relevant.

    def relevant_ranks(self, k: float) -> list[int]:
        return [rank for rank, grade in self.results if rank <= k and grade >= self.level]

    def share_of_relevant(self, amount: float) -> float:
        return amount / sum(grade >= self.level for grade in self.grades) if amount else 0


def _gain(results: Iterable[tuple[int, int]], k: float) -> float:
    return sum(grade / math.log2(rank + 1) for rank, grade in results if rank <= k and grade > 0)


def _ndcg(query: Judged, k: float) -> float:
    gain = _gain(query.results, k)
    return gain / _gain(enumerate(query.grades, 1), k) if gain else 0


def _average_precision(query: Judged, k: float) -> float:
    precisions = (hits / rank for hits, rank in enumerate(query.relevant_ranks(k), 1))
    return query.share_of_relevant(sum(precisions))


def _judged(query: Judged, k: float) -> float:
    count = sum(rank <= k for rank, _ in query.results)
    return count / min(k, query.returned) if count else 0


MEASURES: dict[str, tuple[str, Callable[[Judged, float], float]]] = {
    "mrr": ("MRR", lambda query, k: 1 / min(query.relevant_ranks(k), default=math.inf)),
    "ndcg": ("nDCG", _ndcg),
    "map": ("MAP", _average_precision),
    "recall": ("Recall", lambda query, k: query.share_of_relevant(len(query.relevant_ranks(k)))),
    "precision": ("Precision", lambda query, k: len(query.relevant_ranks(k)) / k),
    "success": ("Success", lambda query, k: float(bool(query.relevant_ranks(k)))),
    "judged": ("Judged", _judged),
}
_WITHOUT_LEVEL = ("ndcg", "judged")  # The relevance level does not change these.
_OTHER_NAMES = {"rr": "mrr", "ap": "map", "r": "recall", "p": "precision"}


class RankingMeasure(NamedTuple):
    title: str
    score: Callable[[Judged], float]


def parse_measure(text: str, level: int | None = None) -> RankingMeasure:
    """Return a measure such as `map@10`. Its title shows any `level` that it depends on."""
    parts = re.fullmatch(r"([a-z]+)(?:@([1-9][0-9]{0,8}))?", text.strip().lower())
    name = _OTHER_NAMES.get(parts[1], parts[1]) if parts else ""
    if not parts or name not in MEASURES or (name == "precision" and not parts[2]):
        known = ", ".join(f"{name}@k" for name in MEASURES)
        raise InputError(f"There is no measure {quoted(text)}. Use {known}, as in ndcg@10, or map.")
    title, measure = MEASURES[name]
    k = int(parts[2]) if parts[2] else math.inf
    if parts[2]:
        title += f"@{k}"
    if level is not None and name not in _WITHOUT_LEVEL:
        title += f" (grade {level}+)"
    return RankingMeasure(title, lambda query: measure(query, k))
