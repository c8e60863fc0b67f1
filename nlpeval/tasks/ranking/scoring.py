"""Passage ranking. Every judged query counts, whether the run has it or not."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlpeval.core.evaluation import Evaluation, Feature, Features, System
from nlpeval.core.measure import mean_of
from nlpeval.core.results import Floats, InputError, Ints, Notice
from nlpeval.core.wording import counted, listed
from nlpeval.formats.load import Data
from nlpeval.formats.source import Source
from nlpeval.formats.systems import by_system
from nlpeval.tasks.features import lengths, question_words, with_own_columns
from nlpeval.tasks.ranking.collection import read_texts
from nlpeval.tasks.ranking.measures import Judged, parse_measure
from nlpeval.tasks.ranking.trec import Qrels, Ranking, Run, read_qrels, read_run

DEFAULT_MEASURES = ("mrr@10", "ndcg@10", "map", "recall@1000")
FIRST_RELEVANT = "first relevant rank"
SHOWN = 10
_BANDS = {"1": 1, "2-3": 3, "4-10": 10, "11-100": 100, "over 100": math.inf}
_NOT_FOUND = "not found"
_Measure = tuple[str, Callable[[Judged], float]]  # Its title and its function.


@dataclass(frozen=True)
class _Results:
    """What is kept of a query's ranking: the judged results, the top ones, and ties."""

    query: Judged
    top: Sequence[str] = ()
    ties: tuple[Judged, Judged] | None = None  # The worst and the best way to break them.
    close: bool = False  # Some scores differ only beyond float32.


def _judge(ranking: Ranking | None, grades: Mapping[str, int]) -> _Results:
    ideal = sorted(grades.values(), reverse=True)
    if ranking is None:
        return _Results(Judged([], ideal, 0, 1))
    documents, scores = ranking.documents, ranking.scores
    wanted = pa.array(list(grades), pa.string())
    places = np.flatnonzero(pc.is_in(documents, value_set=wanted).to_numpy(zero_copy_only=False))
    own = [grades[documents[place].as_py()] for place in places.tolist()]
    ranks = places + 1 if ranking.ranks is None else ranking.ranks[places]
    query = Judged(list(zip(ranks.tolist(), own, strict=True)), ideal, len(documents), 1)
    top = documents[:SHOWN].to_pylist()
    if scores is None or not own:
        return _Results(query, top)
    tied = _equals(scores, places)
    nearly_tied = _equals(scores.clip(-1e38, 1e38).astype(np.float32), places)
    ties = _worst_and_best(query, scores) if (tied > 1).any() else None
    return _Results(query, top, ties, close=bool((nearly_tied > tied).any()))


def _equals(falling: Floats, places: Ints) -> Ints:
    """How many results have the same score as the one at each of these places."""
    rising, own = falling[::-1], falling[places]
    return np.searchsorted(rising, own, "right") - np.searchsorted(rising, own, "left")


def _worst_and_best(query: Judged, scores: Floats) -> tuple[Judged, Judged]:
    """The results with the lower grade first in each tie, and with the higher grade first."""
    grades = np.full(len(scores), -np.inf)
    for rank, grade in query.found:
        grades[rank - 1] = grade

    def ties_broken_by(key: Floats) -> Judged:
        ordered = grades[np.lexsort((key, -scores))]
        judged = np.flatnonzero(np.isfinite(ordered))
        return replace(query, found=[(int(place) + 1, int(ordered[place])) for place in judged])

    return ties_broken_by(grades), ties_broken_by(-grades)


class Retrieval:
    """Runs matched with their judgements once; measures and levels are then cheap."""

    def __init__(self, qrels: Qrels, queries: Source | None = None) -> None:
        self.grades = qrels.grades
        self.ids = list(qrels.grades)
        found = read_texts(queries, self.ids) if queries else {}
        self.queries = [found.get(name, "") for name in self.ids]
        self._runs: dict[str, list[_Results]] = {}
        self._notices = list(qrels.notices)
        if queries and (lacking := [name for name in self.ids if name not in found]):
            message = (
                f"{queries.name} has no text for {counted(len(lacking), 'query')} "
                f"({listed(lacking, 3)}), so slices by words take them as empty."
            )
            self._notices.append(Notice("missing-query-texts", message))

    def add(self, name: str, run: Run) -> None:
        """One run at a time, so that only one is ever whole in memory."""
        missing = [query for query in self.ids if query not in run.rankings]
        if len(missing) == len(self.ids):
            raise InputError(
                f"{name}: none of its queries ({listed(run.rankings, 2)}) is in the qrels "
                f"({listed(self.ids, 2)}). Check that both files are for the same set."
            )
        self._runs[name] = [_judge(run.rankings.get(q), own) for q, own in self.grades.items()]
        self._notices += run.notices
        if missing:
            hint = " Are these the qrels of a larger set?" * (2 * len(missing) > len(self.ids))
            message = (
                f"{name} covers {len(self.ids) - len(missing):,} of {len(self.ids):,} judged "
                f"queries. The others score 0 ({listed(missing, 3)}).{hint}"
            )
            self._notices.append(Notice("missing-queries", message))
        if extra := len(run.rankings.keys() - self.grades.keys()):
            message = f"{name}: {counted(extra, 'query')} without judgements left out."
            self._notices.append(Notice("unjudged-queries", message))

    def top(self, name: str, row: int) -> Sequence[str]:
        return self._runs[name][row].top

    def evaluate(
        self, metrics: str | Sequence[str] = DEFAULT_MEASURES, level: int = 1
    ) -> Evaluation:
        keys = [metrics] if isinstance(metrics, str) else metrics
        if not keys or level < 1:
            raise InputError("Choose at least one measure, and a relevance level of 1 or more.")
        measures = {key.strip().lower(): parse_measure(key) for key in keys}
        systems, notices = [], list(self._notices)
        for name, results in self._runs.items():
            systems.append(_system(name, results, measures, level))
            notices += _tie_notices(name, results, next(iter(measures.values())), level)
            notices += _unjudged_notices(name, results)
        notices += _level_notices(level, max(max(own.values()) for own in self.grades.values()))
        texts = {"query": self.queries} if any(self.queries) else {}
        return Evaluation(
            "ranking", "query", self.ids, texts, self.queries, systems, self._features, notices
        )

    def _features(self) -> Features:
        features = {
            "question word": question_words(self.queries),
            "query length": lengths(self.queries),
            "judgements": Feature([len(own) for own in self.grades.values()]),
        }
        return with_own_columns(features, {})


def load(qrels: Data, runs: Data, queries: Source | None = None) -> Retrieval:
    retrieval = Retrieval(read_qrels(qrels), queries)
    for name, data in by_system(runs, ids=retrieval.ids).items():
        retrieval.add(name, read_run(data, name))
    return retrieval


def _system(
    name: str, results: Sequence[_Results], measures: Mapping[str, _Measure], level: int
) -> System:
    queries = [replace(own.query, level=level) for own in results]
    signature = f"relevance-level:{level}"
    scores = {
        key: mean_of(title, list(map(measure, queries)), scale=1, signature=signature)
        for key, (title, measure) in measures.items()
    }
    first = [min(query.relevant_ranks(math.inf), default=None) for query in queries]
    features = {FIRST_RELEVANT: Feature(list(map(_band, first)), order=[*_BANDS, _NOT_FOUND])}
    return System(name, scores, {FIRST_RELEVANT: first}, features.copy)


def _band(rank: int | None) -> str:
    return next(name for name, last in _BANDS.items() if rank <= last) if rank else _NOT_FOUND


def _tie_notices(
    name: str, results: Sequence[_Results], measure: _Measure, level: int
) -> Iterator[Notice]:
    if tied := sum(own.ties is not None for own in results):
        title, score = measure
        sides = zip(*(own.ties or (own.query, own.query) for own in results), strict=True)
        worst, best = (fmean(score(replace(q, level=level)) for q in side) for side in sides)
        yield Notice(
            "tied-scores",
            f"{name}: judged results tie in score in {counted(tied, 'query')}. As in trec_eval, "
            f"the later id goes first; other orders give {title} {worst:.4f} to {best:.4f}.",
        )
    if any(own.close for own in results):
        yield Notice(
            "float32-ties",
            f"{name}: some scores differ only in float64, as compared here. pytrec_eval and "
            "trec_eval 9 would tie them.",
        )


def _unjudged_notices(name: str, results: Sequence[_Results]) -> Iterator[Notice]:
    shown = sum(len(own.top) for own in results)
    judged = sum(rank <= SHOWN for own in results for rank, _ in own.query.found)
    if judged < 0.95 * shown:
        yield Notice(
            "unjudged-results",
            f"{name}: {1 - judged / shown:.0%} of the top {SHOWN} results are unjudged, and count "
            "as not relevant.",
        )


def _level_notices(level: int, highest_grade: int) -> Iterator[Notice]:
    if level == 1 and highest_grade == 3:
        yield Notice(
            "relevance-level",
            "Grade 1 counts as relevant. For TREC Deep Learning passages, use relevance level 2; "
            "nDCG is the same either way.",
        )
    elif level > highest_grade:
        message = f"No document has grade {level} or more, so nothing counts as relevant."
        yield Notice("relevance-level", message)
