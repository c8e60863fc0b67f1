"""The ranking measures for one query, computed as trec_eval does."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from nlpeval.core.notices import InputError
from nlpeval.utils.wording import quoted


@dataclass(frozen=True, kw_only=True)
class Judged:
    """One query's results, reduced to the ranks and relevance grades that the measures need.

    Attributes:
        results: The rank and grade of each result that is in the qrels, in order of rank.
        grades: The grades of all of the query's documents in the qrels, highest first.
        returned: The number of results, judged or not.
        level: The lowest grade that counts as relevant.
    """

    results: Sequence[tuple[int, int]]
    grades: Sequence[int]
    returned: int
    level: int = 1

    @property
    def relevant(self) -> int:
        """The number of relevant documents in the qrels."""
        return sum(grade >= self.level for grade in self.grades)

    def relevant_ranks(self, k: float = math.inf) -> list[int]:
        """Return the ranks of the relevant results in the top `k`."""
        return [rank for rank, grade in self.results if rank <= k and grade >= self.level]


def gains(results: Iterable[tuple[int, int]], k: float) -> dict[int, int]:
    """Return the positive grades in the top `k`, by rank. These are the gains of nDCG."""
    return {rank: grade for rank, grade in results if rank <= k and grade > 0}


def _dcg(results: Iterable[tuple[int, int]], k: float) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in gains(results, k).items())


def _ndcg(query: Judged, k: float) -> float:
    dcg = _dcg(query.results, k)
    return dcg / _dcg(enumerate(query.grades, 1), k) if dcg else 0


def _average_precision(query: Judged, k: float) -> float:
    total = sum(hits / rank for hits, rank in enumerate(query.relevant_ranks(k), 1))
    return total / query.relevant if total else 0


def _judged(query: Judged, k: float) -> float:
    count = sum(rank <= k for rank, _ in query.results)
    return count / min(k, query.returned) if count else 0


MEASURES: dict[str, tuple[str, Callable[[Judged, float], float]]] = {
    "mrr": ("MRR", lambda query, k: 1 / min(query.relevant_ranks(k), default=math.inf)),
    "ndcg": ("nDCG", _ndcg),
    "map": ("MAP", _average_precision),
    "recall": ("Recall", lambda query, k: len(query.relevant_ranks(k)) / max(query.relevant, 1)),
    "precision": ("Precision", lambda query, k: len(query.relevant_ranks(k)) / k),
    "success": ("Success", lambda query, k: float(bool(query.relevant_ranks(k)))),
    "judged": ("Judged", _judged),
}
_ALIASES = {"rr": "mrr", "ap": "map", "r": "recall", "p": "precision"}


@dataclass(frozen=True)
class RankingMeasure:
    """A key of `MEASURES` with a rank cut-off, such as nDCG@10."""

    name: str
    k: float = math.inf

    @property
    def cut_off(self) -> str:
        """The suffix of its key and title, such as "@10". It is empty if there is no cut-off."""
        return "" if math.isinf(self.k) else f"@{self.k}"

    def title(self, level: int | None = None) -> str:
        """Return its display name, with the relevance level if one is given and affects it."""
        shows_level = level is not None and self.name not in ("ndcg", "judged")
        return MEASURES[self.name][0] + self.cut_off + (f" (grade {level}+)" if shows_level else "")

    def score(self, query: Judged) -> float:
        """Return one query's score, from 0 to 1."""
        return MEASURES[self.name][1](query, self.k)


def parse_measure(text: str) -> RankingMeasure:
    """Parse a measure as users type it, such as `map@10`."""
    parts = re.fullmatch(r"([a-z]+)(?:@([1-9][0-9]{0,8}))?", text.strip().lower())
    name = _ALIASES.get(parts[1], parts[1]) if parts else ""
    if not parts or name not in MEASURES or (name == "precision" and not parts[2]):
        known = ", ".join(f"{name}@k" for name in MEASURES)
        raise InputError(f"There is no measure {quoted(text)}. Use {known}, as in ndcg@10, or map.")
    return RankingMeasure(name, int(parts[2]) if parts[2] else math.inf)
