"""The input of every metric's explanation: one candidate and the corpus that it was scored in."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from nlpeval.core.measure import Measure
from nlpeval.metrics.common.explanation import Evidence, Explanation, MarkedText, Token
from nlpeval.metrics.common.formula import Calculation
from nlpeval.metrics.corpus import Corpus, Tokens

T = TypeVar("T")
CANDIDATE = "Candidate"


@dataclass(frozen=True, kw_only=True)
class Segment:
    """One candidate to explain, with its references and its score.

    Attributes:
        settings: The keyword arguments that the metric's function was called with.
        corpus: All the scored texts. They decide the tokenizer, the language and any word weights.
        system: The index of the system that produced the candidate.
        row: The index of the segment in the corpus.
        measure: The metric's statistics for this candidate alone.
        reference_numbers: The numbers to show for its references. They skip any blank ones.
    """

    settings: Mapping[str, Any]
    corpus: Corpus
    system: int
    row: int
    measure: Measure
    reference_numbers: Sequence[int]

    @property
    def candidate(self) -> str:
        """The candidate's text."""
        return self.corpus.candidates[self.system][self.row]

    @property
    def references(self) -> Sequence[str]:
        """The texts of the candidate's references."""
        return self.corpus.references[self.row]

    @property
    def labels(self) -> list[str]:
        """The name to show for each reference."""
        return reference_labels(self.reference_numbers)

    @property
    def details(self) -> dict[str, Any]:
        """The parts of the score that the metric reports, such as precision and recall."""
        return dict(self.measure.display.details(self.measure.totals()))

    @property
    def text_indices(self) -> list[int]:
        """The indices in `corpus.texts` of the candidate and then of each reference."""
        first, size = self.corpus.first.tolist(), len(self.corpus.references)
        candidate = first[-1] + self.system * size + self.row
        return [candidate, *range(first[self.row], first[self.row + 1])]

    def words(self, tokens: Tokens) -> list[list[str]]:
        """Pick the candidate's words, and then each reference's, out of the corpus's tokens."""
        return [[tokens.vocabulary[i] for i in tokens.of(text)] for text in self.text_indices]

    def pair(
        self, candidate: Sequence[Token], reference: Sequence[Token], index: int
    ) -> list[MarkedText]:
        """Label the marked tokens of the candidate and of the reference with this index."""
        return [MarkedText(CANDIDATE, candidate), MarkedText(self.labels[index], reference)]

    def explanation(
        self,
        cause: str,
        calculation: Calculation,
        evidence: Evidence = (),
        *,
        best: int | None = None,
        in_view: int = 1,
    ) -> Explanation:
        """Build the explanation of this candidate's score.

        Args:
            cause: A sentence on what lowers the score most.
            calculation: The arithmetic that gives the score.
            evidence: Marked texts and tables, the most useful first.
            best: The index of the best reference, if the metric uses only that one.
            in_view: How many pieces of evidence a page shows without a click.
        """
        if best is not None and len(self.references) > 1:
            cause += f" {self.labels[best]} is the best match, so it is the one that counts."
        return Explanation.of(self.measure, cause, calculation.steps, evidence, in_view=in_view)


def reference_labels(numbers: Sequence[int]) -> list[str]:
    """Return "Reference 1", "Reference 2" and so on, or just "Reference" if there is only one."""
    return ["Reference"] if list(numbers) == [1] else [f"Reference {n}" for n in numbers]


def best_of(items: Iterable[T], score: Callable[[T], float]) -> tuple[int, T]:
    """Return the index and the item with the highest score. The first one wins a tie."""
    return max(enumerate(items), key=lambda numbered: score(numbered[1]))
