"""The data classes that explain one score. Every metric builds them, and interfaces show them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Self

from nlpeval.core.measure import Measure
from nlpeval.core.notices import Notice
from nlpeval.core.score import Record
from nlpeval.metrics.common.formula import Step
from nlpeval.utils.wording import figure


class Mark(StrEnum):
    """How a token was matched. The key of a `Marking` says what each mark means for its metric."""

    MATCHED = "matched"
    PARTIAL = "partial"
    UNMATCHED = "unmatched"  # In the output, but not in the reference.
    MISSED = "missed"  # In the reference, but not in the output.
    PLAIN = "plain"


@dataclass(frozen=True)
class Token:
    """A word, an n-gram or a run of characters, with its `mark` and an optional short `note`."""

    text: str
    mark: Mark = Mark.PLAIN
    note: str = ""


@dataclass(frozen=True)
class MarkedText:
    """The marked tokens of one text, with a label such as "Reference 2"."""

    label: str
    tokens: Sequence[Token]


@dataclass(frozen=True)
class Link:
    """A line between two aligned tokens.

    Attributes:
        first: The token's position in the marking's first text.
        second: The other token's position in the second text.
        mark: Whether the two match fully or partly.
        strength: How good the match is, from 0 to 1.
    """

    first: int
    second: int
    mark: Mark = Mark.MATCHED
    strength: float = 1.0


@dataclass(frozen=True)
class Marking:
    """An output and its references, with each token marked to show whether it matches.

    Attributes:
        title: What the tokens are, such as "2-grams".
        texts: The output, followed by the references.
        key: What each mark means. The entry for `Mark.PLAIN` is a remark about the whole marking.
        links: The alignment between the first two texts.
        is_running: Whether the tokens are pieces of running text that include their own spaces.
    """

    title: str
    texts: Sequence[MarkedText]
    key: Mapping[Mark, str] = field(default_factory=dict)
    links: Sequence[Link] = ()
    is_running: bool = False


@dataclass(frozen=True)
class EvidenceTable:
    """A small table in an explanation. Its cells are texts or numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | float]]


Evidence = Sequence[Marking | EvidenceTable]


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """A score, with the arithmetic and the evidence that lead to it.

    Attributes:
        title: The metric's name.
        value: The score, or `None` if it is undefined.
        summary: A sentence that gives the score, followed by `cause`.
        cause: A sentence on what lowers the score most.
        steps: The arithmetic, whose last step gives the score. It is empty if the score is
            undefined, or if the metric has no explanation.
        evidence: Marked texts and tables, the most useful first.
        in_view: How many pieces of evidence a page shows without a click.
        signature: The metric's settings, to report with the score.
        notices: Warnings and information about the score.
        digits: The number of decimals to show.
    """

    title: str
    value: float | None
    summary: str
    cause: str = ""
    steps: Sequence[Step] = ()
    evidence: Evidence = ()
    in_view: int = 1
    signature: str = ""
    notices: Sequence[Notice] = ()
    digits: int = 2

    @classmethod
    def of(
        cls,
        measure: Measure,
        cause: str,
        steps: Sequence[Step] = (),
        evidence: Evidence = (),
        *,
        in_view: int = 1,
    ) -> Self:
        """Build the explanation of a measure's score, leaving out any empty table.

        The value comes from the measure and not from `steps`, so a wrong step cannot change it.
        """
        value = measure.value()
        if value is None:
            summary, steps = f"{measure.title} is undefined: {measure.display.reason}.", ()
            cause = ""
        else:
            summary = f"{measure.title} is {figure(value, measure.digits)}. {cause}"
        return cls(
            title=measure.title,
            value=value,
            summary=summary,
            cause=cause,
            steps=tuple(steps),
            evidence=tuple(each for each in evidence if isinstance(each, Marking) or each.rows),
            in_view=in_view,
            signature=measure.display.signature,
            notices=measure.display.notices,
            digits=measure.digits,
        )

    @property
    def shown(self) -> Evidence:
        """The evidence that a page shows without a click."""
        return self.evidence[: self.in_view]

    @property
    def folded(self) -> Evidence:
        """The evidence that a page shows after a click."""
        return self.evidence[self.in_view :]

    def to_dict(self) -> Record:
        """Return the explanation as it appears in the JSON output."""
        return {
            "metric": self.title,
            "value": self.value,
            "summary": self.summary,
            "signature": self.signature,
            "steps": [asdict(step) | {"value": step.value} for step in self.steps],
            "markings": [asdict(each) for each in self.evidence if isinstance(each, Marking)],
            "tables": [asdict(each) for each in self.evidence if isinstance(each, EvidenceTable)],
            "notices": [notice.to_dict() for notice in self.notices],
        }
