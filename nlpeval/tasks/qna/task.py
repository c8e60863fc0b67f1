"""The evaluation of answers, and the entry for the registry."""

from functools import partial

from nlpeval.analysis.user_columns import with_columns
from nlpeval.core.evaluation import Columns, Features
from nlpeval.core.options import COLUMNS, STRIP_MARKUP, Slot, Switch
from nlpeval.core.request import Cache, Request
from nlpeval.core.task import Sample
from nlpeval.formats.columns import role_names
from nlpeval.formats.outputs import system_table
from nlpeval.tasks.features import answerable, lengths, question_words, syntax
from nlpeval.tasks.pages import MS_MARCO
from nlpeval.tasks.qna.cards import cards
from nlpeval.tasks.qna.reading import (
    GOLD_ROLES,
    SYSTEM_ROLES,
    QnaEvaluation,
    Queries,
    has_answer,
    read_candidates,
    read_queries,
)
from nlpeval.tasks.qna.scoring import score_systems
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.text.language import guess_language

REFERENCES = Slot(
    name="references",
    label="References",
    help="The references layout, or a v1.1 or v2.1 data file.",
)
CANDIDATES = Slot(
    name="candidates",
    label="Candidates",
    help="For each system, JSON Lines of query_id and answers.",
)
WELL_FORMED = Switch(
    name="well_formed",
    label="Well-formed answers only",
    help="Score only the queries that have well-formed answers, against those.",
)


def _read_gold(request: Request) -> Queries:
    well_formed = request.get(WELL_FORMED)
    return read_queries(request.file(REFERENCES), request.get(COLUMNS), well_formed=well_formed)


def _gold(request: Request, cache: Cache) -> Queries:
    return cache.call(_read_gold, request.gold(REFERENCES, COLUMNS, WELL_FORMED))


def _evaluate(request: Request, cache: Cache) -> QnaEvaluation:
    gold = _gold(request, cache)
    table, strip = gold.rows.with_id, request.get(STRIP_MARKUP)
    candidates = {
        part.systems[0].name: read_candidates(
            gold, system_table(part, CANDIDATES, SYSTEM_ROLES), strip=strip
        )
        for part in request.each_system(CANDIDATES, COLUMNS)
    }
    queries: Columns = {"query": gold.texts} if any(gold.texts) else {}
    return QnaEvaluation(
        gold=gold,
        task="qna",
        unit="query",
        ids=gold.rows.ids,
        inputs=gold.texts,
        texts={**queries, "answers": gold.answers},
        describe=partial(_features, gold),
        extras=gold.extras,
        systems=score_systems(
            {name: each.texts for name, each in candidates.items()}, gold.answers, gold.texts
        ),
        notices=[
            *table.notices,
            *(notice for each in candidates.values() for notice in each.notices),
        ],
        readings=[table.reading(GOLD_ROLES), *(each.reading for each in candidates.values())],
    )


def _features(gold: Queries) -> Features:
    answers = [texts[0] if has_answer(texts) else None for texts in gold.answers]
    features = {
        "question word": question_words(gold.texts),
        "query length": lengths(gold.texts, "en"),
        "answer length": lengths(answers, "en", of="answers"),
        "answerable": answerable(map(has_answer, gold.answers)),
        **syntax(gold.texts, lang=guess_language(gold.texts)),
    }
    return with_columns(features, gold.extras)


_SAMPLE = Sample(
    description="81 model-written and model-labelled queries, answered by two real models.",
    files={
        REFERENCES.name: ["qna/references.jsonl"],
        CANDIDATES.name: ["qna/tinyroberta-squad2.jsonl", "qna/flan-t5-base.jsonl"],
    },
)

QNA = ScoringTask(
    name="qna",
    title="Question answering",
    help="Score MS MARCO question answering.",
    page=MS_MARCO,
    slots=[REFERENCES],
    system_slots=[CANDIDATES],
    options=[WELL_FORMED, STRIP_MARKUP],
    roles=role_names([*GOLD_ROLES, *SYSTEM_ROLES]),
    samples=[_SAMPLE],
    gold_ids=lambda request, cache: _gold(request, cache).rows.ids,
    evaluate=_evaluate,
    cards=cards,
)
