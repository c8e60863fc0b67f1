"""The checks that apply to each kind of output. What is found about the gold data is shared."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nlpeval.checks.outputs.commentary import commentary, has_stock_phrase
from nlpeval.checks.outputs.copying import is_copy, repeats_question
from nlpeval.checks.outputs.language import TargetLanguage
from nlpeval.checks.outputs.lengths import ExpectedLengths, Lengths
from nlpeval.checks.outputs.looping import is_looping
from nlpeval.checks.outputs.markup import leftover_markup
from nlpeval.checks.outputs.texts import Gold, prose_words
from nlpeval.core.checks import one_check_per_row
from nlpeval.utils.arrays import Mask
from nlpeval.utils.cancellation import cancellable


class SegmentChecks:
    """For translations, summaries and captions, whose references say how long they should be."""

    def __init__(self, references: Sequence[Sequence[str]], sources: Sequence[str] | None) -> None:
        self._gold = Gold(references, sources or [""] * len(references))

    @cached_property
    def _language(self) -> TargetLanguage:
        return TargetLanguage(self._gold)

    @cached_property
    def _expected(self) -> ExpectedLengths:
        return ExpectedLengths(self._gold)

    def flags(self, outputs: Sequence[str]) -> dict[str, Mask]:
        gold, lengths = self._gold, Lengths(outputs, self._expected)
        return one_check_per_row(
            {
                "blank": self._expected.has_reference & [not text.strip() for text in outputs],
                "copy": list(map(is_copy, outputs, gold.inputs, gold.reference_texts)),
                "looping": list(map(is_looping, cancellable(outputs), gold.given_texts)),
                "commentary": commentary(outputs, gold, lengths),
                "wrong-language": self._language.wrong_in(outputs),
                "cut-short": lengths.cut_short(),
                "markup": leftover_markup(outputs, gold.given_texts),
            }
        )


_OWN_WORDS = 3  # That an answer adds to its passage's, to be commentary.


class AnswerChecks:
    """For answers and phrases, whose length says little."""

    def __init__(
        self,
        answers: Sequence[Sequence[str]],
        *,
        questions: Sequence[str] | None = None,
        passages: Sequence[str] | None = None,
        are_spans: bool = False,
    ) -> None:
        """With `are_spans`, an answer should be a piece of its passage."""
        self._gold = Gold(answers, questions or [""] * len(answers))
        self._passages = passages or [""] * len(answers)
        self._are_spans = are_spans

    def flags(self, outputs: Sequence[str], *, blank: Sequence[bool]) -> dict[str, Mask]:
        """Only the task can tell a blank from an abstention."""
        rows, given = range(len(outputs)), self._gold.given_texts
        # Whatever is quoted from the passage is the passage's own.
        unquoted = ["" if text in self._passages[row] else text for row, text in enumerate(outputs)]
        return one_check_per_row(
            {
                "blank": np.array(blank, bool),
                "copy": list(map(self._is_copy, outputs, rows)),
                "looping": list(map(is_looping, cancellable(unquoted), given)),
                "commentary": list(map(self._is_commentary, unquoted, rows)),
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
