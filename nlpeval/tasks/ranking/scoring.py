"""Runs scored. Every judged query counts, whether the run has it or not."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from nlpeval.core.evaluation import Evaluation, Feature, Features, System
from nlpeval.core.files import Data
from nlpeval.core.measure import mean_of
from nlpeval.core.notices import InputError, Notice, SetOption, warning
from nlpeval.core.request import Cache, Request
from nlpeval.core.wording import counted, listed
from nlpeval.formats.load import as_source
from nlpeval.formats.source import Source
from nlpeval.tasks.features import lengths, question_words, with_columns
from nlpeval.tasks.ranking.arguments import (
    COLLECTION,
    QRELS,
    QUERIES,
    RANKING_MEASURES,
    RELEVANCE_LEVEL,
    RUNS,
)
from nlpeval.tasks.ranking.collection import read_texts
from nlpeval.tasks.ranking.judging import SHOWN, JudgedRun, judge_run
from nlpeval.tasks.ranking.measures import RankingMeasure, parse_measure
from nlpeval.tasks.ranking.trec import Qrels, read_qrels, read_run
from nlpeval.text.language import guess_language

FIRST_RELEVANT = "first relevant rank"
_RANK_BANDS = {"1": 1, "2-3": 3, "4-10": 10, "11-100": 100, "over 100": math.inf}
_NOT_FOUND = "not found"


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RankingEvaluation(Evaluation):
    qrels: Qrels
    runs: Mapping[str, JudgedRun]  # By system.
    collection: Source | None


def read_gold(request: Request, cache: Cache) -> Qrels:
    return cache.call(_read_qrels, request.gold(QRELS))


def evaluate(request: Request, cache: Cache) -> RankingEvaluation:
    level = request.get(RELEVANCE_LEVEL)
    measures = {key.strip().lower(): parse_measure(key) for key in request.get(RANKING_MEASURES)}
    if not measures or level < 1:
        raise InputError("Choose at least one measure, and a relevance level of 1 or more.")
    qrels = read_gold(request, cache)
    queries, query_notices = cache.call(_read_queries, qrels, request.gold(QUERIES))
    parts = request.each_system(RUNS)
    runs = {part.systems[0].name: cache.call(_read_run, qrels, part) for part in parts}
    notices = [*qrels.notices, *query_notices]
    for name, run in runs.items():
        notices += run.notices
        notices += _tie_notices(name, run, next(iter(measures.values())), level)
        notices += _unjudged_notices(name, run)
    return RankingEvaluation(
        task="ranking",
        unit="query",
        ids=list(qrels.grades),
        inputs=queries,
        texts={"query": queries} if any(queries) else {},
        describe=partial(_features, qrels, queries),
        systems=[_system(name, run, measures, level) for name, run in runs.items()],
        notices=[*notices, *_level_notices(qrels, level)],
        qrels=qrels,
        runs=runs,
        collection=_texts_file(request.optional_file(COLLECTION)),
    )


def _read_qrels(request: Request) -> Qrels:
    return read_qrels(request.file(QRELS))


def _read_run(qrels: Qrels, request: Request) -> JudgedRun:
    [system] = request.systems
    return judge_run(system.name, read_run(system.file(RUNS), system.name), qrels)


def _texts_file(data: Data | None) -> Source | None:
    if data is None:
        return None
    if (source := as_source(data)) is None:
        raise InputError("Give the queries and the collection as files of id, tab and text.")
    return source


def _read_queries(qrels: Qrels, request: Request) -> tuple[list[str], list[Notice]]:
    if (source := _texts_file(request.optional_file(QUERIES))) is None:
        return [""] * len(qrels.grades), []
    texts, notices = read_texts(source, qrels.grades), []
    if lacking := [query for query in qrels.grades if query not in texts]:
        message = (
            f"{source.name} has no text for {counted(len(lacking), 'query')} "
            f"({listed(lacking, 3)}), so slices by words take them as empty."
        )
        notices.append(Notice("missing-query-texts", message))
    return [texts.get(query, "") for query in qrels.grades], notices


def _features(qrels: Qrels, queries: Sequence[str]) -> Features:
    features = {
        "question word": question_words(queries),
        "query length": lengths(queries, guess_language(queries)),
        "judgements": Feature([len(grades) for grades in qrels.grades.values()]),
    }
    return with_columns(features, {})


def _system(
    name: str, run: JudgedRun, measures: Mapping[str, RankingMeasure], level: int
) -> System:
    queries = [replace(query.judged, level=level) for query in run.queries]
    signature = f"relevance-level:{level}"
    first_ranks = [min(query.relevant_ranks(math.inf), default=None) for query in queries]
    bands = Feature(list(map(_band, first_ranks)), order=[*_RANK_BANDS, _NOT_FOUND])
    return System(
        name=name,
        measures={
            key: mean_of(title, list(map(score, queries)), scale=1, signature=signature)
            for key, (title, score) in measures.items()
        },
        outputs={FIRST_RELEVANT: first_ranks},
        describe=lambda: {FIRST_RELEVANT: bands},
    )


def _band(rank: int | None) -> str:
    if rank is None:
        return _NOT_FOUND
    return next(name for name, last in _RANK_BANDS.items() if rank <= last)


def _tie_notices(
    name: str, run: JudgedRun, measure: RankingMeasure, level: int
) -> Iterator[Notice]:
    if tied := sum(query.worst_and_best is not None for query in run.queries):
        extremes = (query.worst_and_best or (query.judged, query.judged) for query in run.queries)
        worst, best = (
            fmean(measure.score(replace(query, level=level)) for query in queries)
            for queries in zip(*extremes, strict=True)
        )
        low, high = f"{worst:.4f}", f"{best:.4f}"
        others = f"the same {measure.title}" if low == high else f"{measure.title} {low} to {high}"
        yield Notice(
            "tied-scores",
            f"{name}: judged results tie in score in {counted(tied, 'query')}. As in trec_eval, "
            f"the later id goes first; other orders give {others}.",
        )
    if any(query.ties_in_float32 for query in run.queries):
        yield Notice(
            "float32-ties",
            f"{name}: some scores differ only in float64, as compared here. pytrec_eval and "
            "trec_eval 9 would tie them.",
        )


def _unjudged_notices(name: str, run: JudgedRun) -> Iterator[Notice]:
    shown = sum(len(query.top) for query in run.queries)
    judged = sum(rank <= SHOWN for query in run.queries for rank, _ in query.judged.results)
    if judged < 0.95 * shown:
        yield Notice(
            "unjudged-results",
            f"{name}: {1 - judged / shown:.0%} of the top {SHOWN} results are unjudged, and count "
            "as not relevant.",
        )


def _level_notices(qrels: Qrels, level: int) -> Iterator[Notice]:
    highest_grade = max(max(grades.values()) for grades in qrels.grades.values())
    if level == 1 and highest_grade == 3:
        yield Notice(
            "relevance-level",
            "Grade 1 counts as relevant. For TREC Deep Learning passages, use relevance level 2; "
            "nDCG is the same either way.",
            remedy=SetOption(RELEVANCE_LEVEL.name, 2),
        )
    elif level > highest_grade:
        message = f"No document has grade {level} or more, so nothing counts as relevant."
        yield warning("relevance-level", message, SetOption(RELEVANCE_LEVEL.name))
