"""Systems' answers compared with the gold answers, for tasks whose rows are right or wrong.

A system's answer is its first output column. The gold answer is the last of the examples' text
columns: one label, or a list of accepted answers that is empty if there is no answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nlpeval.analysis.errors.parts import faulty_rows
from nlpeval.core.evaluation import Cell, Evaluation, System, cached_for_all_rows
from nlpeval.core.measure import Measure
from nlpeval.metrics.answers.score import normalised
from nlpeval.utils.arrays import Ints, Mask

_LOOKED_AT = 200  # Among this many right rows, at least one output must equal a gold answer.


@dataclass(frozen=True, eq=False)
class SystemAnswers:
    """One system's answers, encoded with numbers that all systems share.

    Attributes:
        texts: The answers as they were written.
        codes: A number for each answer, which is equal for answers that agree.
        classes: The number of each label, or −1 if it is unknown. Free text has two classes: an
            answer and no answer.
        accepts: For each row, whether the system gives the gold answer or an overlapping one.
        disputes: For each row, whether the system gives a different answer that is still valid.
    """

    texts: Sequence[str]
    codes: Ints
    classes: Ints
    accepts: Mask
    disputes: Mask


class AnswerKey:
    """The gold answers of an evaluation for which `has_answer_key` is true.

    Attributes:
        gold: Each row's accepted answers.
        classes: The number of each row's gold class.
    """

    def __init__(self, evaluation: Evaluation) -> None:
        cells = _gold_cells(evaluation)
        self._evaluation, self._are_labels = evaluation, all(isinstance(c, str) for c in cells)
        self.gold = list(map(_accepted, cells))
        self._forms = [list(map(self._form, accepted)) for accepted in self.gold]
        names = [self._class_of(max(forms, default="")) for forms in self._forms]
        self._class_numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        self.classes = np.array([self._class_numbers[name] for name in names])
        self._codes: dict[str, int] = {}

    def _form(self, text: str) -> str:
        """Normalise a free-text answer. A label is compared exactly as it is written."""
        return text if self._are_labels else " ".join(normalised(text))

    def _class_of(self, form: str) -> str | bool:
        return form if self._are_labels else bool(form)

    def answers_of(self, system: System) -> SystemAnswers:
        """Compare a system's answers with the gold answers.

        A faulty output, such as a blank one, neither supports nor disputes the gold answer.
        """
        texts = list(map(str, _answer_cells(system)))
        forms = list(map(self._form, texts))
        matches = np.array(list(map(self._matches, forms, self._forms)))
        codes = np.array([self._codes.setdefault(form, len(self._codes)) for form in forms])
        classes = np.array([self._class_numbers.get(self._class_of(form), -1) for form in forms])
        clean = ~faulty_rows(self._evaluation, system)
        disputes = ~matches & clean & (classes >= 0)
        return SystemAnswers(texts, codes, classes, accepts=matches & clean, disputes=disputes)

    def _matches(self, answer: str, accepted: Sequence[str]) -> bool:
        """Return whether a label is the gold one, or a span overlaps with a gold answer."""
        if self._are_labels:
            return answer in accepted
        wanted, answer_words = list(filter(None, accepted)), set(answer.split())
        if not answer or not wanted:
            return not answer and not wanted
        # Scripts that have no spaces are compared by characters.
        return any(
            not answer_words.isdisjoint(text.split())
            or (not text.isascii() and (answer in text or text in answer))
            for text in wanted
        )


def right_or_wrong(system: System) -> Measure | None:
    """Return the system's first measure under which every row is fully right or fully wrong."""
    for measure in (system.row_measure, *system.measures.values()):
        if measure is None or not measure.scores_rows or not measure.ceiling:
            continue
        if np.isin(measure.all_runs[0].each(), (0, measure.ceiling)).all():
            return measure
    return None


@cached_for_all_rows
def has_answer_key(evaluation: Evaluation) -> bool:
    """Return whether the outputs are labels or short answers that can equal the gold answer."""
    if not evaluation.texts or not all(system.outputs for system in evaluation.systems):
        return False
    gold, has_evidence = _gold_cells(evaluation), False
    for system in evaluation.systems:
        cells = _answer_cells(system)
        if not all(isinstance(cell, str) for cell in cells):
            return False
        if (measure := right_or_wrong(system)) is None:
            return False
        right = np.flatnonzero(measure.each())[:_LOOKED_AT].tolist()
        has_evidence = has_evidence or any(cells[row] in _accepted(gold[row]) for row in right)
    return has_evidence


def _gold_cells(evaluation: Evaluation) -> Sequence[Cell]:
    return list(evaluation.texts.values())[-1]


def _answer_cells(system: System) -> Sequence[Cell]:
    return next(iter(system.outputs.values()))


def _accepted(cell: Cell) -> Sequence[str]:
    return cell if isinstance(cell, list | tuple) else [str(cell)]
