"""Scoring runs. Every judged query counts, whether the run has it or not."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Columns, Evaluation, Feature, Features, System
from nlpeval.core.files import Data
from nlpeval.core.measure import mean_of
from nlpeval.core.notices import ChooseColumn, InputError, Notice
from nlpeval.core.options import COLUMNS, ColumnChoices, as_list
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.inputs.files.source import Source
from nlpeval.inputs.load import as_source
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.tasks.common.features import counts, lengths, question_words
from nlpeval.tasks.ranking.arguments import (
    COLLECTION,
    QRELS,
    QUERIES,
    RANKING_MEASURES,
    RELEVANCE_LEVEL,
    RUNS,
)
from nlpeval.tasks.ranking.collection import read_texts
from nlpeval.tasks.ranking.defaults import default_metrics, relevance_level
from nlpeval.tasks.ranking.judging import SHOWN, JudgedRun, judge_run
from nlpeval.tasks.ranking.measures import RankingMeasure, parse_measure
from nlpeval.tasks.ranking.notices import (
    backwards_notices,
    self_retrieval_notices,
    tie_notices,
    unjudged_notices,
)
from nlpeval.tasks.ranking.trec import Qrels, read_qrels, read_run
from nlpeval.text.language import guess_language
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import counted, listed, quoted

FIRST_RELEVANT = "first relevant rank"
_RANK_BANDS = {"1": 1, "2-3": 3, "4-10": 10, "11-100": 100, "over 100": math.inf}
_NOT_FOUND = "not found"


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RankingEvaluation(Evaluation):
    level: int  # The lowest grade that counts as relevant.
    qrels: Qrels
    runs: Mapping[str, JudgedRun]  # By system.
    collection: Source | None


def read_gold(request: Request, cache: Cache) -> Qrels:
    return cache.call(_read_qrels, request.gold(QRELS, COLUMNS))


def evaluate(request: Request, cache: Cache) -> RankingEvaluation:
    if (chosen_level := request.get(RELEVANCE_LEVEL)) is not None and chosen_level < 1:
        raise InputError("The relevance level must be 1 or higher.")
    qrels = read_gold(request, cache)
    level, level_notices = relevance_level(qrels, chosen_level)
    queries, query_notices = cache.call(_read_queries, qrels, request.gold(QUERIES))
    parts = request.each_system(RUNS, COLUMNS)
    runs = {part.systems[0].name: cache.call(_read_run, qrels, part) for part in parts}
    _check_used(request.get(COLUMNS), [qrels.reading, *(run.reading for run in runs.values())])
    for system in request.systems:
        _check_used(system.get(COLUMNS), [runs[system.name].reading], system.name)
    measures, depth_notices = _measures(request, qrels, runs, level)
    notices = [*qrels.notices, *query_notices, *depth_notices]
    for name, run in runs.items():
        notices += run.notices
        notices += backwards_notices(name, run)
        notices += self_retrieval_notices(name, run, qrels, list(measures.values()), level)
        notices += tie_notices(name, run, next(iter(measures.values())), level)
        notices += unjudged_notices(name, run)
    return RankingEvaluation(
        task="ranking",
        unit="query",
        ids=list(qrels.grades),
        identities=list(qrels.grades),
        inputs=queries,
        texts=_texts(qrels, queries, level),
        readings=[
            qrels.reading,
            *_queries_reading(request, queries),
            *(run.reading for run in runs.values()),
        ],
        describe=partial(_features, qrels, queries),
        systems=[_system(name, run, measures, level) for name, run in runs.items()],
        notices=[*notices, *level_notices],
        level=level,
        qrels=qrels,
        runs=runs,
        collection=_texts_file(request.optional_file(COLLECTION)),
    )


def _measures(
    request: Request, qrels: Qrels, runs: Mapping[str, JudgedRun], level: int
) -> tuple[dict[str, RankingMeasure], list[Notice]]:
    """Return the measures by key. Their titles show the level, unless the qrels are binary."""
    depths = {name: max(each.judged.returned for each in run.queries) for name, run in runs.items()}
    chosen = request.get(RANKING_MEASURES)
    keys, notices = (chosen, []) if chosen else default_metrics(depths)
    is_graded = level > 1 or any(max(grades.values()) > 1 for grades in qrels.grades.values())
    shown_level = level if is_graded else None
    return {key.strip().lower(): parse_measure(key, shown_level) for key in keys}, notices


def _read_qrels(request: Request) -> Qrels:
    return read_qrels(request.file(QRELS), request.get(COLUMNS))


def _read_run(qrels: Qrels, request: Request) -> JudgedRun:
    [system] = request.systems
    run = read_run(system.file(RUNS), system.name, request.get(COLUMNS, system), qrels)
    return judge_run(system.name, run, qrels)


def _check_used(
    chosen: ColumnChoices, readings: Sequence[FileReading], system: str | None = None
) -> None:
    """Raise an error for a chosen column that none of the files has."""
    for role, names in chosen.items():
        searched = [reading for reading in readings if role in reading.roles]
        used = {plain_name(column) for reading in searched for column in reading.roles[role]}
        if unused := [name for name in as_list(names) if name and plain_name(name) not in used]:
            columns = tuple(dict.fromkeys(name for each in searched for name in each.columns))
            problem = f"There is no column {quoted(unused[0])} to use as the {role}."
            if not columns:
                raise InputError(f"{problem} These files have no columns to choose; leave it out.")
            advice = f"Choose among {listed(columns, 12)}."
            raise InputError(f"{problem} {advice}", ChooseColumn(role, columns, system))


def _texts(qrels: Qrels, queries: Sequence[str], level: int) -> Columns:
    def relevant(grades: Mapping[str, int]) -> list[str]:
        """The highest grades first. A query of TREC's may have hundreds."""
        names = [name for name, grade in grades.items() if grade >= level]
        names.sort(key=grades.__getitem__, reverse=True)
        return names if len(names) <= SHOWN else [*names[:SHOWN], f"{len(names) - SHOWN:,} more"]

    texts: Columns = {"query": queries} if any(queries) else {}
    return {**texts, "relevant documents": list(map(relevant, qrels.grades.values()))}


def _queries_reading(request: Request, queries: Sequence[str]) -> list[FileReading]:
    if (source := _texts_file(request.optional_file(QUERIES))) is None:
        return []
    rows = sum(map(bool, queries))
    return [FileReading(name=source.name, format="texts by id", rows=rows, paired="by query")]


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
        "judgements": counts([len(grades) for grades in qrels.grades.values()], "judgement"),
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
        outputs={
            "top documents": [query.top for query in run.queries],
            FIRST_RELEVANT: first_ranks,
        },
        describe=lambda: {FIRST_RELEVANT: bands},
    )


def _band(rank: int | None) -> str:
    if rank is None:
        return _NOT_FOUND
    return next(name for name, last in _RANK_BANDS.items() if rank <= last)
