"""The evaluation of answers, and the entry for the registry."""

from functools import partial

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Columns, Features
from nlpeval.core.notices import notice_about
from nlpeval.core.options import Switch
from nlpeval.core.request import Request
from nlpeval.core.task import Sample
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.gold import gold_ids
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.tasks.common.features import answerable, lengths, question_words, syntax
from nlpeval.tasks.common.pages import MS_MARCO
from nlpeval.tasks.qna.cards import cards
from nlpeval.tasks.qna.reading import (
    CANDIDATES,
    REFERENCES,
    SCHEMA,
    WELL_FORMED_SCHEMA,
    QnaEvaluation,
    abstention_notices,
    candidate_texts,
    has_answer,
)
from nlpeval.tasks.qna.scoring import score_systems
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.text.language import guess_language
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import counted

WELL_FORMED = Switch(
    name="well_formed",
    label="Well-formed answers only",
    help="Score only the queries that have well-formed answers, against those.",
)


def _evaluate(request: Request, cache: Cache) -> QnaEvaluation:
    dataset = read_dataset(
        WELL_FORMED_SCHEMA if request.get(WELL_FORMED) else SCHEMA, request, cache
    )
    candidates = {each.name: list(candidate_texts(dataset, each)) for each in dataset.systems}
    queries = dataset.texts("query")
    # With well-formed answers only, the user asked for the other queries to be left out.
    notices = [notice for notice in dataset.notices if notice.code != "unlabelled-rows"]
    notices += (notice for pair in candidates.items() for notice in abstention_notices(*pair))
    if empty := sum(not answers for answers in dataset.gold):
        statement = "an empty list of answers means that there is no answer."
        notices.append(
            notice_about(
                dataset.table.name, "empty-answers", statement, evidence=counted(empty, "query")
            )
        )
    shown: Columns = {"query": queries} if any(queries) else {}
    return QnaEvaluation(
        dataset=dataset,
        task="qna",
        unit=SCHEMA.unit,
        ids=dataset.ids,
        inputs=queries,
        texts={**shown, "answers": dataset.gold},
        describe=partial(_features, dataset),
        extras=dataset.extras,
        systems=score_systems(candidates, dataset.gold, queries),
        notices=notices,
        readings=dataset.readings,
    )


def _features(dataset: Dataset) -> Features:
    queries = dataset.texts("query")
    answers = [texts[0] if has_answer(texts) else None for texts in dataset.gold]
    features = {
        "question word": question_words(queries),
        "query length": lengths(queries, "en"),
        "answer length": lengths(answers, "en", of="answers"),
        "answerable": answerable(map(has_answer, dataset.gold)),
        **syntax(queries, lang=guess_language(queries)),
    }
    return with_columns(features, dataset.extras)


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
    options=[WELL_FORMED, *MARKUP_OPTIONS],
    roles=SCHEMA.role_names,
    samples=[_SAMPLE],
    gold_ids=partial(gold_ids, SCHEMA),
    evaluate=_evaluate,
    cards=cards,
)
