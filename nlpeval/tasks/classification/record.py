"""ReCoRD, the one variant whose answers are text: scored by SQuAD 1.1's rules."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from nlpeval.core.evaluation import Evaluation, Features, System
from nlpeval.core.measure import mean_of
from nlpeval.formats.columns import Role
from nlpeval.formats.pairing import GoldRows
from nlpeval.formats.table import Table
from nlpeval.metrics.answers import score_answer
from nlpeval.tasks.classification.features import PREDICTED_LABEL
from nlpeval.tasks.classification.labels import PREDICTION, prediction_column
from nlpeval.tasks.classification.variants import Variant
from nlpeval.tasks.features import lengths, negation, numbers, with_columns

_BOOKKEEPING = ("idx", "text", "passage", "query", "answers", "entities", "entity_spans")


def evaluate_texts(variant: Variant, gold_rows: GoldRows, files: Mapping[str, Table]) -> Evaluation:
    gold, ids = gold_rows.table, gold_rows.ids
    query_role, passage_role = variant.text_roles
    queries = gold.texts(gold.require(query_role))
    passages = gold.optional_texts(passage_role) or [""] * len(ids)
    answers = _answers(gold)
    if not files:
        raise gold.error(
            f"there are no predictions. Give {variant.title}'s in a file of their own."
        )
    systems, notices = [], list(gold.notices)
    for name, table in files.items():
        column = prediction_column(table) or table.require(PREDICTION)
        cells, joined = table.texts(column), gold_rows.join_leniently(table, [column])
        texts = ["" if row is None else cells[row] for row in joined.rows]
        exact, f1 = np.array(list(map(partial(score_answer, version_2=False), texts, answers))).T
        measures = {"f1": mean_of("F1", f1), "exact": mean_of("EM", exact)}
        systems.append(System(name=name, measures=measures, outputs={PREDICTED_LABEL: texts}))
        notices += joined.table.notices

    def describe() -> Features:
        features = {
            "length": lengths(queries, "en"),
            "passage length": lengths(passages, "en"),
            **negation(queries, "en"),
            "numbers": numbers(queries, "en"),
        }
        return with_columns(features, gold.others(_BOOKKEEPING))

    return Evaluation(
        task=variant.name,
        unit="query",
        ids=ids,
        inputs=queries,
        texts={"query": queries, "answers": answers},
        long_texts={"passage": passages},
        describe=describe,
        systems=systems,
        notices=notices,
    )


def _answers(gold: Table) -> list[list[str]]:
    """Each query's distinct answers, from the original spans or Hugging Face's strings."""

    def text(answer: object) -> str:
        return str(answer.get("text", "") if isinstance(answer, dict) else answer)

    cells = gold.lists(gold.require(Role("answers", "answers")))
    answers = [list(dict.fromkeys(map(text, cell))) for cell in cells]
    if [] in answers:
        problem = "a query has no answers, as in a test set. Use the dev set."
        raise gold.error(problem, answers.index([]))
    return answers
