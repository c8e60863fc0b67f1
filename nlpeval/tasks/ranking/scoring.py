"""Scoring runs against qrels. As with `trec_eval -c`, a query that a run lacks scores 0."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Columns, Evaluation, Feature, Features, System
from nlpeval.core.measure import mean_of
from nlpeval.core.notices import ChooseColumn, InputError, Notice
from nlpeval.core.options import COLUMNS, ColumnChoices, Slot, as_list
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.inputs.files.source import Source
from nlpeval.inputs.load import as_source
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.inputs.tables.roles import reading_of
from nlpeval.tasks.common.features import counts, lengths, question_words
from nlpeval.tasks.ranking.arguments import (
    COLLECTION,
    QRELS,
    QUERIES,
    RANKING_MEASURES,
    RELEVANCE_LEVEL,
    RUNS,
)
from nlpeval.tasks.ranking.defaults import choose_measures, choose_relevance_level
from nlpeval.tasks.ranking.errors import ranking_repairs
from nlpeval.tasks.ranking.judging import SHOWN, judge
from nlpeval.tasks.ranking.measures import RankingMeasure
from nlpeval.tasks.ranking.notices import (
    ResultsByQuery,
    check_run,
    self_retrieval_notices,
    tie_notices,
)
from nlpeval.tasks.ranking.reading.collection import read_texts
from nlpeval.tasks.ranking.reading.fields import RUN_ROLES
from nlpeval.tasks.ranking.reading.trec import Qrels, read_qrels, read_run
from nlpeval.text.language import guess_language
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import counted, listed, quoted

FIRST_RELEVANT = "first relevant rank"
_RANK_BANDS = {"1": 1, "2-3": 3, "4-10": 10, "11-100": 100, "over 100": math.inf}
_NOT_FOUND = "not found"


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RankingEvaluation(Evaluation):
    """An evaluation of runs, with the data that their cards show."""

    level: int  # The lowest grade that counts as relevant.
    qrels: Qrels
    runs: Mapping[str, ResultsByQuery]  # By system.
    collection: Source | None


def read_gold(request: Request, cache: Cache) -> Qrels:
    """Return the request's qrels, reading them only once."""
    return cache.call(_read_qrels, request.gold(QRELS, COLUMNS))


def evaluate(request: Request, cache: Cache) -> RankingEvaluation:
    """Read the qrels and the runs, and score each run on every query in the qrels."""
    qrels = read_gold(request, cache)
    level, level_notices = choose_relevance_level(qrels, request.get(RELEVANCE_LEVEL))
    texts, text_notices, readings = cache.call(_read_queries, qrels, request.gold(QUERIES))
    notices, readings, runs = [*qrels.notices, *text_notices], [qrels.reading, *readings], {}
    for part in request.each_system(RUNS, COLUMNS):
        runs[part.systems[0].name], run_notices, reading = cache.call(_read_run, qrels, part)
        notices += run_notices
        readings.append(reading)
    _check_chosen_columns(request.get(COLUMNS), readings)
    measures, depth_notices = choose_measures(request.get(RANKING_MEASURES), runs)
    first = next(iter(measures.values()))
    beir_measure = next((each for each in measures.values() if each.name == "ndcg"), first)
    for name, queries in runs.items():
        notices += self_retrieval_notices(name, queries, qrels, beir_measure, level)
        notices += tie_notices(name, queries, first, level)
    return RankingEvaluation(
        task="ranking",
        unit="query",
        ids=list(qrels.grades),
        identities=list(qrels.grades),
        inputs=texts,
        texts=_text_columns(qrels, texts, level),
        readings=readings,
        describe=partial(_features, qrels, texts),
        systems=[_system(name, queries, measures, level) for name, queries in runs.items()],
        notices=[*notices, *depth_notices, *level_notices],
        level=level,
        qrels=qrels,
        runs=runs,
        collection=_texts_file(request, COLLECTION),
    )


def _read_qrels(request: Request) -> Qrels:
    return read_qrels(request.file(QRELS), request.get(COLUMNS))


def _read_run(qrels: Qrels, request: Request) -> tuple[ResultsByQuery, list[Notice], FileReading]:
    """Read and judge the request's only run. The full rankings are freed on return."""
    [system] = request.systems
    run = read_run(system.file(RUNS), system.name, request.get(COLUMNS, system), qrels)
    queries = {q: judge(q, run.rankings.get(q), grades) for q, grades in qrels.grades.items()}
    notices = check_run(system.name, run, qrels, queries)
    used = sum(query.judged.returned for query in queries.values())
    table = run.sample.counting_left_out(run.rows - used, "a query that has no judgements")
    reading = replace(reading_of(table, RUN_ROLES), rows=used, paired="by query and document")
    _check_chosen_columns(system.get(COLUMNS), [reading], system.name)
    return queries, notices, reading


def _check_chosen_columns(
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
                raise InputError(f"{problem} These files have no named columns, so leave it out.")
            advice = f"Choose among {listed(columns, 12)}."
            raise InputError(f"{problem} {advice}", ChooseColumn(role, columns, system))


def _texts_file(request: Request, slot: Slot) -> Source | None:
    if (data := request.optional_file(slot)) is None:
        return None
    if (source := as_source(data)) is None:
        raise InputError(f"Give the {slot.name} as a file whose lines are an id, a tab and a text.")
    return source


def _read_queries(
    qrels: Qrels, request: Request
) -> tuple[list[str], list[Notice], list[FileReading]]:
    """Return the text of each query in the qrels, or blanks if there is no file of queries."""
    if (source := _texts_file(request, QUERIES)) is None:
        return [""] * len(qrels.grades), [], []
    texts, notices = read_texts(source, qrels.grades), []
    if lacking := [query for query in qrels.grades if query not in texts]:
        count = f"{counted(len(lacking), 'query')} ({listed(lacking, 3)})"
        message = f"{source.name} has no text for {count}. Slices treat these queries as empty."
        notices.append(Notice("missing-query-texts", message))
    reading = FileReading(
        name=source.name, format="texts by id", rows=len(texts), paired="by query"
    )
    return [texts.get(query, "") for query in qrels.grades], notices, [reading]


def _text_columns(qrels: Qrels, queries: Sequence[str], level: int) -> Columns:
    def relevant(grades: Mapping[str, int]) -> list[str]:
        """List the documents with the highest grades. A TREC query may have hundreds."""
        names = [name for name, grade in grades.items() if grade >= level]
        names.sort(key=grades.__getitem__, reverse=True)
        return names if len(names) <= SHOWN else [*names[:SHOWN], f"{len(names) - SHOWN:,} more"]

    texts: Columns = {"query": queries} if any(queries) else {}
    return {**texts, "relevant documents": list(map(relevant, qrels.grades.values()))}


def _features(qrels: Qrels, queries: Sequence[str]) -> Features:
    features = {
        "question word": question_words(queries),
        "query length": lengths(queries, guess_language(queries)),
        "judgements": counts([len(grades) for grades in qrels.grades.values()], "judgement"),
    }
    return with_columns(features, {})


def _system(
    name: str, run: ResultsByQuery, measures: Mapping[str, RankingMeasure], level: int
) -> System:
    """Score one run. The metrics' titles show the relevance level, unless the qrels are binary."""
    queries = [replace(query.judged, level=level) for query in run.values()]
    shown_level = level if level > 1 or any(query.grades[0] > 1 for query in queries) else None
    mean = partial(mean_of, scale=1, signature=f"relevance-level:{level}")
    first_ranks = [min(query.relevant_ranks(), default=None) for query in queries]
    bands = Feature(list(map(_band, first_ranks)), order=[*_RANK_BANDS, _NOT_FOUND])
    return System(
        name=name,
        measures={
            key: mean(measure.title(shown_level), list(map(measure.score, queries)))
            for key, measure in measures.items()
        },
        outputs={"top documents": [each.top for each in run.values()], FIRST_RELEVANT: first_ranks},
        describe=lambda: {FIRST_RELEVANT: bands},
        repairs=partial(ranking_repairs, queries, measures),
    )


def _band(rank: int | None) -> str:
    if rank is None:
        return _NOT_FOUND
    return next(name for name, last in _RANK_BANDS.items() if rank <= last)
