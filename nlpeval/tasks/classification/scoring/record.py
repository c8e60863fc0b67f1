"""Scoring ReCoRD, the only task whose answers are text. It follows the rules of SQuAD 1.1."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.checks.outputs.suites import AnswerChecks
from nlpeval.core.errors import Repair
from nlpeval.core.evaluation import Documents, Features, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import Notice
from nlpeval.inputs.dataset import Dataset
from nlpeval.metrics.answers.errors import answer_error, answer_repairs
from nlpeval.metrics.answers.score import score_answer
from nlpeval.tasks.classification.reading.order_checks import pairing_notices
from nlpeval.tasks.classification.roles import PREDICTION
from nlpeval.tasks.classification.scoring.evaluation import VariantEvaluation
from nlpeval.tasks.classification.variants import TaskVariant
from nlpeval.tasks.common.features import lengths, negation, numbers

_NO_FEATURES = ("idx", "text", "entities", "entity_spans")


def score_answers(variant: TaskVariant, data: Dataset) -> VariantEvaluation:
    """Score each system's answers by exact match and token F1."""
    queries, passages = data.texts("query"), data.texts("passage")
    answers = [list(dict.fromkeys(texts)) for texts in data.gold]
    checks = AnswerChecks(answers, questions=queries, passages=passages, are_spans=True)
    extras = {name: cells for name, cells in data.extras.items() if name not in _NO_FEATURES}
    systems, notices = [], list[Notice]()

    def repairs(texts: Sequence[str], measures: Mapping[str, Measure], metric: str) -> list[Repair]:
        return answer_repairs(
            metric,
            measures[metric],
            mean_of("", np.ones(len(texts))),
            lambda row: answer_error(texts[row].strip() or None, answers[row], queries[row]),
        )

    for system in data.systems:
        texts = [text or "" for text in system.outputs]
        exact, f1 = np.array(list(map(partial(score_answer, version_2=False), texts, answers))).T
        measures = {"f1": mean_of("F1", f1), "exact": mean_of("EM", exact)}
        check = partial(checks.flags, texts, blank=[not text.strip() for text in texts])
        outputs = {PREDICTION.name: texts}
        scored = System(name=system.name, measures=measures, outputs=outputs, check=check)
        systems.append(replace(scored, repairs=partial(repairs, texts, measures)))
        notices += pairing_notices(data, system, answers, texts)

    def describe() -> Features:
        features = {"length": lengths(queries, "en")}
        features["passage length"] = lengths(passages, "en", of="passages")
        features |= negation(queries, "en")
        return with_columns(features | {"numbers": numbers(queries, "en")}, extras)

    return VariantEvaluation(
        variant=variant,
        task=variant.name,
        unit="query",
        ids=data.ids,
        inputs=queries,
        texts={"query": queries, "answers": answers},
        long_texts={"passage": passages},
        describe=describe,
        extras=extras,
        documents=Documents("passage", passages),
        systems=systems,
        notices=notices,
    )
