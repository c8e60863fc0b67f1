"""ReCoRD, the one variant whose answers are text. It is scored by SQuAD 1.1's rules."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.checks.outputs.suites import AnswerChecks
from nlpeval.core.evaluation import Documents, Features, System
from nlpeval.core.measure import mean_of
from nlpeval.core.notices import Notice
from nlpeval.inputs.dataset import Dataset
from nlpeval.metrics.answers.score import score_answer
from nlpeval.tasks.classification.evaluation import VariantEvaluation
from nlpeval.tasks.classification.features import PREDICTED_LABEL
from nlpeval.tasks.classification.order_checks import pairing_notices
from nlpeval.tasks.classification.variants import Variant
from nlpeval.tasks.common.features import lengths, negation, numbers

_NO_FEATURES = ("idx", "text", "entities", "entity_spans")


def evaluate_texts(variant: Variant, data: Dataset, notices: Sequence[Notice]) -> VariantEvaluation:
    queries, passages = data.texts("query"), data.texts("passage")
    answers = [list(dict.fromkeys(texts)) for texts in data.gold]
    checks = AnswerChecks(answers, questions=queries, passages=passages, are_spans=True)
    extras = {name: cells for name, cells in data.extras.items() if name not in _NO_FEATURES}
    systems, notices = [], list(notices)
    for system in data.systems:
        texts = [text or "" for text in system.outputs]
        exact, f1 = np.array(list(map(partial(score_answer, version_2=False), texts, answers))).T
        measures = {"f1": mean_of("F1", f1), "exact": mean_of("EM", exact)}
        check = partial(checks.flags, texts, blank=[not text.strip() for text in texts])
        outputs = {PREDICTED_LABEL: texts}
        systems.append(System(name=system.name, measures=measures, outputs=outputs, check=check))
        notices += pairing_notices(data, system, answers, texts)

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
        ids=data.ids,
        inputs=queries,
        texts={"query": queries, "answers": answers},
        long_texts={"passage": passages},
        describe=describe,
        extras=extras,
        documents=Documents("passage", passages),
        systems=systems,
        notices=notices,
        readings=data.readings,
    )
