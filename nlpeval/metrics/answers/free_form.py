"""The metrics for free-form answers, and the choice among them by the type of the gold answers."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

from nlpeval.inputs.tables.cells import as_number
from nlpeval.inputs.tables.table import rows_by_value
from nlpeval.metrics.answers.extraction import Extracted, chosen_option, final_number, number_value
from nlpeval.metrics.answers.score import contains_answer, score_answer

TEXT_ANSWER_METRICS = {"exact": "EM", "f1": "F1", "contains": "Contains"}
EXTRACTING_METRICS = {"number": "Number accuracy", "choice": "Choice accuracy"}
FREE_FORM_METRICS = TEXT_ANSWER_METRICS | EXTRACTING_METRICS

_NEARLY_ALL = 0.9
_LETTER = re.compile(r"\W*([A-Ra-r])\W*")
# A word or an option's letter, and not a variable in a formula or a command of LaTeX.
_WORD = re.compile(r"(?<![\\\w{])[^\W\d_]{2}|^\W*[A-R]\W*$")


@dataclass(frozen=True)
class Problem:
    """A question with its gold answers, and with its options if it is multiple choice."""

    gold: Sequence[str]
    question: str = ""
    options: Sequence[str] = ()
    extraction: str | None = None  # `number` or `choice`, or `None` if the answer is text.

    def extract(self, metric: str, text: str) -> Extracted | None:
        """Return the answer that the metric `number` or `choice` finds in a text."""
        return final_number(text) if metric == "number" else chosen_option(text, self.options)

    def accepted(self, metric: str) -> list[str]:
        """Return the values that count as right under `number` or `choice`."""
        values = (self._gold_value(metric, text) for text in self.gold)
        return [value or number_value(text) for value, text in zip(values, self.gold, strict=True)]

    def suits(self, metric: str) -> bool:
        """Return whether every gold answer is a number (for `number`) or an option (`choice`)."""
        return bool(self.gold) and all(self._gold_value(metric, text) for text in self.gold)

    def is_gold(self, answer: str) -> bool:
        """Return whether an answer that is already extracted equals a gold answer."""
        if metric := extracting_metric([self]):
            return self._gold_value(metric, answer) in self.accepted(metric)
        return bool(self.score("exact", answer))

    def _gold_value(self, metric: str, text: str) -> str | None:
        if metric == "number":  # The gold answer may be a worked solution that ends in a number.
            is_decimal = as_number(text) is not None  # A spreadsheet may save 2.5 as 2,5.
            found = final_number(text.replace(",", ".") if is_decimal else text)
            return found.value if found and found.is_stated else None
        if letter := _LETTER.fullmatch(text):
            return letter[1].upper()
        return dict(zip(self.options, ascii_uppercase, strict=False)).get(text)

    def score(self, metric: str, output: str) -> float:
        """Return an output's score, from 0 to 1.

        >>> [Problem(["12"]).score(key, "So it is 12.") for key in FREE_FORM_METRICS]
        [0.0, 0.4, 1.0, 1.0, 0.0]
        """
        if metric in EXTRACTING_METRICS:
            found = self.extract(metric, output)
            value = found.value if found else None
            return float(value in self.accepted(metric))
        if metric == "contains":  # A gold answer such as “A” is empty once it is normalised.
            return float(output.strip() in self.gold or contains_answer(output, self.gold))
        exact, f1 = score_answer(output, self.gold, version_2=False)
        return exact if metric == "exact" else f1


def extracting_metric(problems: Sequence[Problem]) -> str | None:
    """Return `choice` or `number` if nearly all the gold answers suit it, or `None` for text.

    If most gold answers are numbers, as in the MATH data set, formulas count as numbers too.

    >>> [extracting_metric([Problem([gold])]) for gold in ("(B)", "1,200", "May 3")]
    ['choice', 'number', None]
    """
    enough = _NEARLY_ALL * len(problems)
    if sum(each.suits("choice") for each in problems) >= enough:
        return "choice"
    others = [each for each in problems if not each.suits("number")]
    texts = sum(not each.gold or any(map(_WORD.search, each.gold)) for each in others)
    return "number" if 2 * len(others) < len(problems) and len(problems) - texts >= enough else None


def with_extractions(problems: Sequence[Problem], subtasks: Sequence[Hashable]) -> list[Problem]:
    """Record on each problem what to extract from its outputs: `number`, `choice` or `None`.

    This is decided once for each subtask, from the type of that subtask's gold answers.
    """
    groups = rows_by_value(subtasks).items()
    metrics = {name: extracting_metric([problems[row] for row in rows]) for name, rows in groups}
    return [replace(p, extraction=metrics[n]) for p, n in zip(problems, subtasks, strict=True)]
