"""The types of error in a system's answers, and the scores if gold answers replaced them."""

import math
from collections.abc import Sequence
from functools import partial

from rapidfuzz.distance import Indel

from nlpeval.core.errors import ErrorType, Repair
from nlpeval.core.evaluation import System
from nlpeval.inputs.dataset import Dataset
from nlpeval.metrics.answers.errors import answer_error, answer_repairs
from nlpeval.tasks.qna.reading import NO_ANSWER, has_answer, passages_in
from nlpeval.tasks.qna.scoring import score_systems, tokenised


def error_in(dataset: Dataset, system: System, row: int) -> ErrorType:
    """Return the type of error in an answer that did not get a perfect score."""
    text, gold = str(system.outputs["answer"][row]), dataset.gold[row]
    answer = "" if text == NO_ANSWER else text.strip() or None
    passages = "\n".join(passage for passage, _ in passages_in(dataset.texts("passages")[row]))
    wanted = gold if has_answer(gold) else []
    return answer_error(answer, wanted, dataset.texts("query")[row], passages)


def repairs(dataset: Dataset, system: System, metric: str) -> list[Repair]:
    """Return each type of error in a system's answers, with its rows and the score once fixed.

    The list is empty if even the gold answers do not score 100. That happens with BLEU-4 if every
    gold answer has fewer than four tokens.
    """
    right = list(map(right_answer, map(str, system.outputs["answer"]), dataset.gold))
    perfect = next(score_systems({"": right}, dataset.gold, [])).measures[metric]
    if not math.isclose(perfect.value() or 0, 100, abs_tol=1e-3):
        return []
    return answer_repairs(
        metric, system.measures[metric], perfect, partial(error_in, dataset, system)
    )


def right_answer(answer: str, gold: Sequence[str]) -> str:
    """Return the gold answer with the fewest tokens that differ from the answer's."""
    if not has_answer(gold):
        return NO_ANSWER
    given = tokenised(answer).split(" ")
    return min(gold, key=lambda text: Indel.distance(given, tokenised(text).split(" ")))
