"""ReCoRD, the one SuperGLUE task whose answers are text: scored by SQuAD 1.1's rules."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from nlpeval.core.evaluation import Evaluation, Features, System
from nlpeval.core.measure import mean_of
from nlpeval.formats.columns import Role
from nlpeval.formats.records import join
from nlpeval.formats.table import Table
from nlpeval.metrics.answers import score_answer
from nlpeval.tasks.classification.labels import ID, PREDICTION, prediction_column
from nlpeval.tasks.features import flags, lengths, with_own_columns
from nlpeval.text.tokens import has_negation, has_number

_BOOKKEEPING = ("idx", "text", "passage", "query", "answers", "entities", "entity_spans")


def evaluate_record(gold: Table, ids: Sequence[str], files: Mapping[str, Table]) -> Evaluation:
    queries = gold.texts(gold.require(Role("query", "query")))
    passages = gold.optional_texts(Role("passage", "passage text")) or [""] * len(ids)
    answers = _answers(gold)
    if not files:
        raise gold.error("there are no predictions. Give ReCoRD's in a file of their own.")
    systems, notices = [], list(gold.notices)
    for name, table in files.items():
        cells = table.texts(prediction_column(table) or table.require(PREDICTION))
        rows, told = join(ids, table, table.find(ID), "query")
        texts = ["" if row is None else cells[row] for row in rows]
        exact, f1 = np.array(list(map(partial(score_answer, version_2=False), texts, answers))).T
        measures = {"f1": mean_of("F1", f1), "exact": mean_of("EM", exact)}
        systems.append(System(name, measures, {"prediction": texts}))
        notices += told

    def describe() -> Features:
        features = {
            "length": lengths(queries),
            "passage length": lengths(passages),
            "negation": flags(map(has_negation, queries)),
            "numbers": flags(map(has_number, queries)),
        }
        return with_own_columns(features, gold.others(_BOOKKEEPING))

    shown: dict[str, Sequence[object]] = {"query": queries, "answers": answers, "passage": passages}
    return Evaluation("record", "query", ids, shown, queries, systems, describe, notices)


def _answers(gold: Table) -> list[list[str]]:
    """Each query's distinct answers, from the original spans or Hugging Face's strings."""
    answers = [
        list(dict.fromkeys(str(a.get("text", "") if isinstance(a, dict) else a) for a in own))
        for own in gold.lists(gold.require(Role("answers", "answers")))
    ]
    if [] in answers:
        problem = "a query has no answers, as in a test set. Use the dev set."
        raise gold.error(problem, answers.index([]))
    return answers
