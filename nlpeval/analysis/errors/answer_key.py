"""Systems' answers set beside the gold ones, for tasks whose rows are right or wrong.

A system's answer is its first output, and the gold is the last of the examples' texts: one label,
or a list of accepted answers, which is empty where there is no answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nlpeval.core.evaluation import Cell, Evaluation, System, cached_for_all_rows
from nlpeval.core.measure import Measure
from nlpeval.metrics.answers.score import normalised
from nlpeval.utils.arrays import Ints, Mask

NO_ANSWER, _SOME_ANSWER = "", "an answer"
_LOOKED_AT = 200  # Right rows, among which some answer must be the gold one.


@dataclass(frozen=True, eq=False)
class Answers:
    """One system's, as numbers that all systems share."""

    texts: Sequence[str]  # As they were written.
    codes: Ints  # Equal for answers that agree.
    classes: Ints  # The label; for free text, only whether there is an answer.
    accepts: Mask  # It gives the gold answer, or one that overlaps with it.
    disputes: Mask  # It gives another, which could be a gold answer.


@dataclass(frozen=True, eq=False)
class AnswerKey:
    gold: Sequence[Sequence[str]]  # Each row's accepted answers.
    classes: Ints
    answers: Sequence[Answers]  # By system.


def right_or_wrong(system: System) -> Measure | None:
    """The first of its measures under which every row is wholly right or wholly wrong."""
    for measure in (system.row_measure, *system.measures.values()):
        if measure is not None and measure.scores_rows and measure.ceiling:
            first_run = measure.runs[0] if measure.runs else measure
            if np.isin(first_run.each(), (0, measure.ceiling)).all():
                return measure
    return None


@cached_for_all_rows
def has_answer_key(evaluation: Evaluation) -> bool:
    """Whether outputs are of a kind that can be the gold answer, and so can agree on another."""
    systems = evaluation.systems
    if not evaluation.texts or not all(system.outputs for system in systems):
        return False
    gold, has_evidence = _gold_cells(evaluation), False
    for system in systems:
        cells = _answer_cells(system)
        if not all(isinstance(cell, str) for cell in cells):
            return False
        if (measure := right_or_wrong(system)) is None:
            return False
        right = np.flatnonzero(measure.each())[:_LOOKED_AT].tolist()
        has_evidence = has_evidence or any(cells[row] in _accepted(gold[row]) for row in right)
    return has_evidence


def answer_key(evaluation: Evaluation) -> AnswerKey:
    """Only for an evaluation that `has_answer_key`."""
    cells = _gold_cells(evaluation)
    are_labels, gold = all(isinstance(cell, str) for cell in cells), list(map(_accepted, cells))
    # Labels differ as they are spelt: “not negative” is no near miss of “negative”.
    form = str if are_labels else _in_plain_words
    forms = [list(map(form, accepted)) for accepted in gold]

    def class_of(text: str) -> str:
        return text if are_labels or text == NO_ANSWER else _SOME_ANSWER

    gold_classes = [class_of(max(accepted, default=NO_ANSWER)) for accepted in forms]
    classes = {name: number for number, name in enumerate(dict.fromkeys(gold_classes))}
    codes: dict[str, int] = {}

    def answers_of(system: System) -> Answers:
        texts = list(map(str, _answer_cells(system)))
        given = list(map(form, texts))
        pairs = zip(given, forms, strict=True)
        accepts = np.array(
            [text in wanted if are_labels else _overlaps(text, wanted) for text, wanted in pairs]
        )
        own_classes = np.array([classes.get(class_of(text), -1) for text in given])
        # A blank or a refusal suggests nothing, however many systems share it.
        is_faulty = np.any([np.zeros_like(accepts), *evaluation.flagged(system).values()], axis=0)
        return Answers(
            texts=texts,
            codes=np.array([codes.setdefault(text, len(codes)) for text in given]),
            classes=own_classes,
            accepts=accepts & ~is_faulty,
            disputes=~accepts & ~is_faulty & (own_classes >= 0),
        )

    return AnswerKey(
        gold=gold,
        classes=np.array([classes[name] for name in gold_classes]),
        answers=list(map(answers_of, evaluation.systems)),
    )


def _gold_cells(evaluation: Evaluation) -> Sequence[Cell]:
    return list(evaluation.texts.values())[-1]


def _answer_cells(system: System) -> Sequence[Cell]:
    return next(iter(system.outputs.values()))


def _accepted(cell: Cell) -> Sequence[str]:
    return cell if isinstance(cell, list | tuple) else [str(cell)]


def _in_plain_words(text: str) -> str:
    return " ".join(normalised(text))


def _overlaps(answer: str, accepted: Sequence[str]) -> bool:
    """A span with other bounds casts no doubt. Scripts without spaces go by characters."""
    wanted = [text for text in accepted if text]
    if not answer or not wanted:
        return not answer and not wanted
    answer_words = set(answer.split())
    return any(
        not answer_words.isdisjoint(text.split())
        or (not text.isascii() and (answer in text or text in answer))
        for text in wanted
    )
