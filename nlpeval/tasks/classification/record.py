"""ReCoRD, the one variant whose answers are text: scored by SQuAD 1.1's rules."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from nlpeval.analysis.user_columns import with_columns
from nlpeval.core.evaluation import Documents, Features, System
from nlpeval.core.measure import mean_of
from nlpeval.formats.columns import Role
from nlpeval.formats.pairing import GoldRows
from nlpeval.formats.table import Table
from nlpeval.metrics.answers import score_answer
from nlpeval.metrics.output_checks.suites import AnswerChecks
from nlpeval.tasks.classification.agreement import answer_pairing_notices
from nlpeval.tasks.classification.evaluation import VariantEvaluation
from nlpeval.tasks.classification.features import PREDICTED_LABEL
from nlpeval.tasks.classification.labels import ID, PREDICTION
from nlpeval.tasks.classification.own_examples import computed_columns
from nlpeval.tasks.classification.variants import Variant
from nlpeval.tasks.features import lengths, negation, numbers

_ANSWERS = Role("answers", "answers")
_BOOKKEEPING = ("idx", "text", "passage", "query", "answers", "entities", "entity_spans")


def evaluate_texts(
    variant: Variant, gold_rows: GoldRows, files: Mapping[str, Table], beside: Mapping[str, Table]
) -> VariantEvaluation:
    """The systems have either `files`, or columns `beside` the gold answers."""
    gold, ids = gold_rows.with_id, gold_rows.ids
    # Hugging Face's metric takes only ids and answers.
    queries, passages = (
        gold.optional_texts(role) or [""] * len(ids) for role in variant.text_roles
    )
    answers = _answers(gold)
    if not files and not beside:
        raise gold.error(
            f"there are no predictions. Give {variant.title}'s in a file of their own."
        )
    roles = [ID, _ANSWERS, *variant.text_roles, *([PREDICTION] if beside else [])]
    notices, readings = list(gold.notices), [gold.reading(roles)]
    outputs = {name: table.texts(table.require(PREDICTION)) for name, table in beside.items()}
    for name, table in files.items():
        column = table.require(PREDICTION)
        cells, joined = table.texts(column), gold_rows.join_leniently(table, [column])
        outputs[name] = ["" if row is None else cells[row] for row in joined.rows]
        notices += joined.table.notices
        if joined.is_unproven:
            notices += answer_pairing_notices(name, outputs[name], answers)
        readings.append(joined.reading((ID, PREDICTION)))
    systems, checks = (
        [],
        AnswerChecks(answers, questions=queries, passages=passages, are_spans=True),
    )
    for name, texts in outputs.items():
        exact, f1 = np.array(list(map(partial(score_answer, version_2=False), texts, answers))).T
        measures = {"f1": mean_of("F1", f1), "exact": mean_of("EM", exact)}
        check = partial(checks.flags, texts, blank=[not text.strip() for text in texts])
        systems.append(
            System(name=name, measures=measures, outputs={PREDICTED_LABEL: texts}, check=check)
        )

    used = [*_BOOKKEEPING, *gold.find_all(ID), *gold.find_all(PREDICTION), *computed_columns(gold)]
    extras = gold.others(used)

    def describe() -> Features:
        features = {
            "length": lengths(queries, "en"),
            "passage length": lengths(passages, "en", of="passages"),
            **negation(queries, "en"),
            "numbers": numbers(queries, "en"),
        }
        return with_columns(features, extras)

    return VariantEvaluation(
        task=variant.name,
        unit="query",
        ids=ids,
        inputs=queries,
        texts={"query": queries, "answers": answers},
        long_texts={"passage": passages},
        describe=describe,
        extras=extras,
        documents=Documents("passage", passages),
        systems=systems,
        notices=notices,
        readings=readings,
    )


def _answers(gold: Table) -> list[list[str]]:
    """Each query's distinct answers, from the original spans or Hugging Face's strings."""

    def text(answer: object) -> str:
        return str(answer.get("text", "") if isinstance(answer, dict) else answer)

    cells = gold.lists(gold.require(_ANSWERS))
    answers = [list(dict.fromkeys(map(text, cell))) for cell in cells]
    if [] in answers:
        problem = "a query has no answers, as in a test set. Use the dev set."
        raise gold.error(problem, answers.index([]))
    return answers
