"""What a metric's explanation is given: one candidate, in the corpus that it was scored in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nlpeval.core.explanation import MarkedText, Token
from nlpeval.core.measure import Measure
from nlpeval.metrics.corpus import Corpus, Tokens

if TYPE_CHECKING:
    from nlpeval.metrics.registry import Spec

CANDIDATE = "Candidate"


@dataclass(frozen=True, kw_only=True)
class Segment:
    """The whole corpus is here because it decides the tokenizer, the language and any weights.

    Attributes:
        spec: The metric, with its settings.
        corpus: The text as it was scored.
        system: The place of the candidate's system.
        row: The place of its segment.
        measure: The metric's statistics, on this candidate alone.
        reference_numbers: What users call its references, since blank ones are not scored.
    """

    spec: "Spec"
    corpus: Corpus
    system: int
    row: int
    measure: Measure
    reference_numbers: Sequence[int]

    @property
    def settings(self) -> dict[str, Any]:
        return self.spec.settings

    @property
    def candidate(self) -> str:
        return self.corpus.candidates[self.system][self.row]

    @property
    def references(self) -> Sequence[str]:
        return self.corpus.references[self.row]

    @property
    def details(self) -> dict[str, Any]:
        return dict(self.measure.display.details(self.measure.totals()))

    @property
    def places(self) -> list[int]:
        """Those of the candidate and then of its references, in `corpus.texts`."""
        first, size = self.corpus.first.tolist(), len(self.corpus.references)
        candidate = first[-1] + self.system * size + self.row
        return [candidate, *range(first[self.row], first[self.row + 1])]

    def words(self, tokens: Tokens) -> list[list[str]]:
        """From the corpus's tokens, the candidate's and then each reference's."""
        ids = (tokens.ids[tokens.starts[at] : tokens.starts[at + 1]] for at in self.places)
        return [[tokens.vocabulary[number] for number in text] for text in ids]

    def label(self, reference: int) -> str:
        is_only = list(self.reference_numbers) == [1]
        return "Reference" if is_only else f"Reference {self.reference_numbers[reference]}"

    def pair(
        self, candidate: Sequence[Token], reference: Sequence[Token], place: int
    ) -> list[MarkedText]:
        """The candidate, and the reference at this place."""
        return [MarkedText(CANDIDATE, candidate), MarkedText(self.label(place), reference)]

    def on_closest(self, reference: int) -> str:
        """A sentence to add where only the best of several references counts."""
        is_only = len(self.references) == 1
        return "" if is_only else f" {self.label(reference)} is the closest, and alone counts."


def first_best(merits: Sequence[float]) -> int:
    """As `Corpus.best` chooses."""
    return merits.index(max(merits))
