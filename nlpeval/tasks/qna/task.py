"""The evaluation of answers, and the entry for the registry."""

from functools import partial

from nlpeval.core.evaluation import Columns, Evaluation, Feature, Features
from nlpeval.core.options import COLUMNS, Slot, Switch
from nlpeval.core.request import Cache, Request
from nlpeval.core.task import Sample
from nlpeval.formats.columns import role_names
from nlpeval.tasks.features import flags, lengths, question_words, with_columns
from nlpeval.tasks.pages import MS_MARCO
from nlpeval.tasks.qna.reading import ROLES, Queries, has_answer, read_candidates, read_queries
from nlpeval.tasks.qna.scoring import score_systems
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.text.words import words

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


def _evaluate(request: Request, cache: Cache) -> Evaluation:
    gold = _gold(request, cache)
    candidates, notices = {}, list(gold.notices)
    for system in request.systems:
        texts, system_notices = read_candidates(gold, system.name, system.file(CANDIDATES))
        candidates[system.name] = texts
        notices += system_notices
    queries: Columns = {"query": gold.texts} if any(gold.texts) else {}
    return Evaluation(
        task="qna",
        unit="query",
        ids=gold.ids,
        inputs=gold.texts,
        texts={**queries, "answers": gold.answers},
        describe=partial(_features, gold),
        systems=score_systems(candidates, gold.answers),
        notices=notices,
    )


def _features(gold: Queries) -> Features:
    sizes = [len(words(texts[0], "en")) if has_answer(texts) else None for texts in gold.answers]
    features = {
        "question word": question_words(gold.texts),
        "query length": lengths(gold.texts, "en"),
        "answer length": Feature(sizes),
        "answerable": flags(map(has_answer, gold.answers)),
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
    options=[WELL_FORMED],
    roles=role_names(ROLES),
    samples=[_SAMPLE],
    gold_ids=lambda request, cache: _gold(request, cache).ids,
    evaluate=_evaluate,
)
