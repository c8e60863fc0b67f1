"""The sets of output checks for each kind of task. One object checks all the systems."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nlpeval.checks.outputs.commentary import commentary, has_stock_phrase, refuses
from nlpeval.checks.outputs.copying import is_copy, repeats_question
from nlpeval.checks.outputs.habits import is_chat, unless_habit
from nlpeval.checks.outputs.language import TargetLanguage
from nlpeval.checks.outputs.lengths import ExpectedLengths, Lengths
from nlpeval.checks.outputs.looping import is_looping
from nlpeval.checks.outputs.markup import leftover_markup
from nlpeval.checks.outputs.texts import Gold, prose_words
from nlpeval.core.checks import one_check_per_row
from nlpeval.utils.arrays import Mask
from nlpeval.utils.cancellation import cancellable


class SegmentChecks:
    """The checks for translations, summaries and captions, whose length can be predicted."""

    def __init__(self, references: Sequence[Sequence[str]], sources: Sequence[str] | None) -> None:
        self._gold = Gold(references, sources or [""] * len(references))

    @cached_property
    def _language(self) -> TargetLanguage:
        return TargetLanguage(self._gold)

    @cached_property
    def _expected(self) -> ExpectedLengths:
        return ExpectedLengths(self._gold)

    def flags(self, outputs: Sequence[str]) -> dict[str, Mask]:
        """Return the rows that each check flags, by the check's code. No row is flagged twice."""
        gold, lengths = self._gold, Lengths(outputs, self._expected)
        chat = not lengths.are_translations and is_chat(outputs, gold.reference_texts)
        return one_check_per_row(
            {
                "blank": self._expected.has_reference & [not text.strip() for text in outputs],
                "copy": list(map(is_copy, outputs, gold.inputs, gold.reference_texts)),
                "looping": list(map(is_looping, cancellable(outputs), gold.given_texts)),
                "commentary": commentary(outputs, gold, lengths, is_chat=chat),
                "wrong-language": self._language.flag_other_languages(outputs),
                "cut-short": lengths.cut_short() & (not chat),
                "markup": leftover_markup(outputs, gold.given_texts),
            }
        )


_OWN_WORDS = 3  # An answer span with this many words from outside its passage is commentary.


class AnswerChecks:
    """The checks for answers and key phrases, whose length cannot be predicted."""

    def __init__(
        self,
        answers: Sequence[Sequence[str]],
        *,
        questions: Sequence[str] | None = None,
        passages: Sequence[str] | None = None,
        are_spans: bool = False,
    ) -> None:
        """Store the gold data. Set `are_spans` if every answer should be a span of its passage."""
        self._gold = Gold(answers, questions or [""] * len(answers))
        self._passages = passages or [""] * len(answers)
        self._are_spans = are_spans

    def flags(self, outputs: Sequence[str], *, blank: Sequence[bool]) -> dict[str, Mask]:
        """Return the rows that each check flags, by the check's code. No row is flagged twice.

        `blank` marks the rows with no output. The task provides it, because only the task can tell
        a missing answer from a deliberate "no answer".
        """
        rows, given = range(len(outputs)), self._gold.given_texts
        # Text that is quoted from the passage is not the system's fault, so it is not checked.
        unquoted = ["" if text in self._passages[row] else text for row, text in enumerate(outputs)]
        refused = np.array(list(map(refuses, unquoted, given)), bool)
        # Refusing is a habit only where there is no gold answer, as in a test of safety.
        comments = unless_habit(refused) | (refused & list(map(any, self._gold.references)))
        if not is_chat(outputs, self._gold.reference_texts):
            comments |= unless_habit(list(map(self._is_commentary, unquoted, rows)))
        return one_check_per_row(
            {
                "blank": np.array(blank, bool),
                "copy": list(map(self._is_copy, outputs, rows)),
                "looping": list(map(is_looping, cancellable(unquoted), given)),
                "commentary": comments,
                "markup": leftover_markup(unquoted, given),
            }
        )

    def _is_copy(self, output: str, row: int) -> bool:
        question, passage = self._gold.inputs[row].strip(), self._passages[row].strip()
        answers = self._gold.reference_texts[row]
        if passage and passage in output and len(passage) > 2 * len(answers):
            return True
        return repeats_question(output, question) and not repeats_question(answers, question)

    def _is_commentary(self, output: str, row: int) -> bool:
        if not output:
            return False
        given, passage = self._gold.given_texts[row], self._passages[row]
        if has_stock_phrase(output, given):
            return True
        if not (self._are_spans and passage):
            return False
        words = prose_words(output)
        known = set(prose_words(f"{passage} {self._gold.reference_texts[row]}"))
        return sum(word not in known for word in words) >= _OWN_WORDS
