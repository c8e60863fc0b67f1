"""Passage ranking. Every judged query counts, whether the run has it or not."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlpeval.metrics.measure import mean_of
from nlpeval.metrics.retrieval import Judged, parse_measure
from nlpeval.readers.collection import read_texts
from nlpeval.readers.load import Data
from nlpeval.readers.source import Source
from nlpeval.readers.systems import by_system
from nlpeval.readers.trec import Qrels, Ranking, Run, read_qrels, read_run
from nlpeval.results import InputError, Notice
from nlpeval.tasks.evaluation import Evaluation, Feature, Features, System
from nlpeval.tasks.features import lengths, question_words, with_own_columns
from nlpeval.wording import counted, listed

DEFAULT_MEASURES = ("mrr@10", "ndcg@10", "map", "recall@1000")
FIRST_RELEVANT = "first relevant rank"
SHOWN = 10
_BANDS = {"1": 1, "2-3": 3, "4-10": 10, "11-100": 100, "over 100": float("inf")}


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
    own = [grades[name] for name in documents.take(places).to_pylist()]
    ranks = places + 1 if ranking.ranks is None else ranking.ranks[places]
    query = Judged(list(zip(ranks.tolist(), own, strict=True)), ideal, len(documents), 1)
    top = documents[:SHOWN].to_pylist()
    if scores is None or not own:
        return _Results(query, top)
    tied = np.searchsorted(-scores, -scores[places], "right") - np.searchsorted(
        -scores, -scores[places]
    )
    coarse = -scores.clip(-1e38, 1e38).astype(np.float32)
    near = np.searchsorted(coarse, coarse[places], "right") - np.searchsorted(
        coarse, coarse[places]
    )
    if (tied == 1).all():
        return _Results(query, top, None, bool((near > tied).any()))
    everyone = np.full(len(scores), -np.inf)
    everyone[places] = own

    def broken(sign: int) -> Judged:
        ordered = everyone[np.lexsort((sign * everyone, -scores))]
        at = np.flatnonzero(ordered > -np.inf)
        return replace(query, found=[(int(i) + 1, int(ordered[i])) for i in at])

    return _Results(query, top, (broken(1), broken(-1)), bool((near > tied).any()))


class Retrieval:
    """Runs matched with their judgements once; measures and levels are then cheap."""

    def __init__(self, qrels: Qrels, queries: Source | None = None) -> None:
        self.grades = qrels.grades
        self.ids = list(qrels.grades)
        found = read_texts(queries, self.ids) if queries else {}
        self.queries = [found.get(name, "") for name in self.ids]
        self._runs: dict[str, list[_Results]] = {}
        self._notices = list(qrels.notices)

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
            queries = [replace(own.query, level=level) for own in results]
            scores = {
                key: mean_of(
                    title,
                    [measure(q) for q in queries],
                    scale=1,
                    signature=f"relevance-level:{level}",
                )
                for key, (title, measure) in measures.items()
            }
            first = [min(q.relevant_ranks(float("inf")), default=None) for q in queries]
            bands = [
                next(n for n, top in _BANDS.items() if r <= top) if r else "not found"
                for r in first
            ]
            features = {FIRST_RELEVANT: Feature(bands, order=[*_BANDS, "not found"])}
            systems.append(System(name, scores, {FIRST_RELEVANT: first}, features.copy))
            notices += _notices(name, results, level, *next(iter(measures.values())))
        highest = max(max(own.values()) for own in self.grades.values())
        if level == 1 and highest == 3:
            message = "Grade 1 counts as relevant. For TREC Deep Learning passages, use relevance level 2; nDCG is the same either way."
            notices.append(Notice("relevance-level", message))
        elif level > highest:
            message = f"No document has grade {level} or more, so nothing counts as relevant."
            notices.append(Notice("relevance-level", message))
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


def _notices(
    name: str,
    results: Sequence[_Results],
    level: int,
    title: str,
    measure: Callable[[Judged], float],
) -> Iterator[Notice]:
    if tied := sum(own.ties is not None for own in results):
        worst, best = (
            fmean(
                measure(replace(own.ties[side] if own.ties else own.query, level=level))
                for own in results
            )
            for side in (0, 1)
        )
        message = (
            f"{name}: judged results tie in score in {counted(tied, 'query')}. As in trec_eval, the "
            f"later id goes first; other orders give {title} {worst:.4f} to {best:.4f}."
        )
        yield Notice("tied-scores", message)
    if any(own.close for own in results):
        message = f"{name}: some scores differ only in float64, as compared here. pytrec_eval and trec_eval 9 would tie them."
        yield Notice("float32-ties", message)
    shown = sum(len(own.top) for own in results)
    judged = sum(rank <= SHOWN for own in results for rank, _ in own.query.found)
    if judged < 0.95 * shown:
        message = f"{name}: {1 - judged / shown:.0%} of the top {SHOWN} results are unjudged, and count as not relevant."
        yield Notice("unjudged-results", message)
