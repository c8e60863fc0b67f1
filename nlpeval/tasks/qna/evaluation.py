"""The evaluation of answers to queries: each system's scores, with features and notices."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Columns, Evaluation, Features
from nlpeval.core.notices import Notice, notice_about, warning_about
from nlpeval.core.options import Switch
from nlpeval.core.request import Request
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.tasks.common.features import answerable, lengths, question_words, syntax
from nlpeval.tasks.qna.errors import repairs
from nlpeval.tasks.qna.reading import (
    NO_ANSWER,
    SCHEMA,
    WELL_FORMED_SCHEMA,
    candidate_texts,
    has_answer,
)
from nlpeval.tasks.qna.scoring import Answers, score_systems
from nlpeval.text.language import guess_language
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import counted

WELL_FORMED = Switch(
    name="well_formed",
    label="Well-formed answers only",
    help="Score only the queries that have well-formed answers, and use those as the references.",
)
_LIKE_NO_ANSWER = re.compile(r"\W*no\W+answer\W+present\W*", re.IGNORECASE)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class QnaEvaluation(Evaluation):
    """An evaluation that keeps its dataset, so that cards can show the passages."""

    dataset: Dataset


def evaluate(request: Request, cache: Cache) -> QnaEvaluation:
    """Read a request's files and score each system."""
    schema = WELL_FORMED_SCHEMA if request.get(WELL_FORMED) else SCHEMA
    dataset = read_dataset(schema, request, cache)
    candidates = {each.name: list(candidate_texts(dataset, each)) for each in dataset.systems}
    queries = dataset.texts("query")
    shown: Columns = {"query": queries} if any(queries) else {}
    systems = score_systems(candidates, dataset.gold, queries)
    return QnaEvaluation(
        task="qna",
        unit=SCHEMA.unit,
        ids=dataset.ids,
        inputs=queries,
        texts={**shown, "answers": dataset.gold},
        describe=partial(_features, dataset),
        extras=dataset.extras,
        systems=[replace(each, repairs=partial(repairs, dataset, each)) for each in systems],
        notices=[*dataset.notices, *_no_answer_notices(dataset, candidates)],
        readings=dataset.readings,
        dataset=dataset,
    )


def _no_answer_notices(dataset: Dataset, candidates: Mapping[str, Answers]) -> Iterator[Notice]:
    """Report answers that misspell "No Answer Present.", and empty lists of gold answers."""
    for name, texts in candidates.items():
        if count := sum(t != NO_ANSWER and bool(_LIKE_NO_ANSWER.fullmatch(t or "")) for t in texts):
            statement = (
                "some answers seem to mean “no answer”, but were scored as ordinary text. To give "
                f"no answer, write exactly “{NO_ANSWER}”"
            )
            evidence = counted(count, "answer")
            yield warning_about(name, "abstains-in-words", statement, evidence=evidence)
    if count := sum(not answers for answers in dataset.gold):
        statement = "queries with an empty list of answers count as unanswerable."
        evidence = counted(count, "query")
        yield notice_about(dataset.table.name, "empty-answers", statement, evidence=evidence)


def _features(dataset: Dataset) -> Features:
    queries = dataset.texts("query")
    answers = [texts[0] if has_answer(texts) else None for texts in dataset.gold]
    features = {
        "question word": question_words(queries),
        "query length": lengths(queries, "en"),
        "answer length": lengths(answers, "en", of="gold answers"),
        "answerable": answerable(map(has_answer, dataset.gold)),
        **syntax(queries, lang=guess_language(queries)),
    }
    return with_columns(features, dataset.extras)
