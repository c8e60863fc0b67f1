"""The entry point that reads and scores one classification task."""

from dataclasses import replace

from nlpeval.core.request import Request
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.tasks.classification.reading.recognition import task_questions
from nlpeval.tasks.classification.reading.schema import schema_for
from nlpeval.tasks.classification.scoring.evaluation import VariantEvaluation
from nlpeval.tasks.classification.scoring.record import score_answers
from nlpeval.tasks.classification.scoring.systems import score_classes, score_numbers
from nlpeval.tasks.classification.variants import TaskVariant
from nlpeval.utils.cache import Cache


def evaluate(variant: TaskVariant, request: Request, cache: Cache) -> VariantEvaluation:
    """Read and score a request. If it has no systems, the gold file holds the predictions too."""
    data = read_dataset(schema_for(variant, request), request, cache)
    if variant.kind == "classes":
        evaluation = score_classes(variant, data, request)
    else:
        evaluation = (score_numbers if variant.kind == "number" else score_answers)(variant, data)
    notices = [*task_questions(variant, data), *data.notices, *evaluation.notices]
    return replace(evaluation, notices=notices, readings=data.readings)
