"""One score worked out: the evidence that every metric fills in, and that every interface draws."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Self

from nlpeval.core.formula import Step
from nlpeval.core.measure import Measure
from nlpeval.core.notices import Notice
from nlpeval.core.score import Record
from nlpeval.utils.wording import figure


class Mark(StrEnum):
    """What a token earned. A marking's key says what that means under its metric."""

    MATCHED = "matched"
    PARTIAL = "partial"
    UNMATCHED = "unmatched"  # In the output, and not wanted.
    MISSED = "missed"  # Wanted, and not in the output.
    PLAIN = "plain"


@dataclass(frozen=True)
class Token:
    """A word, an n-gram or a run of characters, with its `mark` and perhaps a short `note`."""

    text: str
    mark: Mark = Mark.PLAIN
    note: str = ""


@dataclass(frozen=True)
class MarkedText:
    """A text's `tokens`, under a `label` such as "Reference 2"."""

    label: str
    tokens: Sequence[Token]


@dataclass(frozen=True)
class Link:
    """Two aligned tokens.

    Attributes:
        first: A token's place in the marking's first text.
        second: Its partner's place in the second.
        mark: What the link earns.
        strength: From 0 to 1.
    """

    first: int
    second: int
    mark: Mark = Mark.MATCHED
    strength: float = 1.0


@dataclass(frozen=True)
class Marking:
    """Texts with marks on them.

    Attributes:
        title: What is marked.
        texts: The output first.
        key: What each mark means.
        links: Between the first two texts.
        is_running: Whether the tokens are pieces of running text, with their own spaces.
    """

    title: str
    texts: Sequence[MarkedText]
    key: Mapping[Mark, str] = field(default_factory=dict)
    links: Sequence[Link] = ()
    is_running: bool = False


@dataclass(frozen=True)
class EvidenceTable:
    """Evidence as `rows` under a `header`. A float is a figure, and an int a count."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | float]]


Evidence = Sequence[Marking | EvidenceTable]


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """A score, worked out.

    Attributes:
        title: The metric's name, for people.
        value: The score, or `None` if it is undefined.
        summary: The score, and one sentence on what cost most.
        steps: The arithmetic. The last step's value is the score; there are none if that is
            undefined, or if the metric does not explain itself.
        evidence: Marked texts and tables, the most telling first.
        in_view: How many of those a page shows without a click.
        signature: The settings, to quote beside the score.
        notices: What to know about the score.
        digits: The decimals to show.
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
        """The value is the scorer's own, so a fault in the steps can never change it.

        A table without rows is left out.
        """
        value = measure.value()
        if value is None:
            summary, steps = f"{measure.title} is undefined: {measure.display.reason}.", ()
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
        """The rest of it."""
        return self.evidence[self.in_view :]

    def to_dict(self) -> Record:
        """The explanation as it stands in the JSON output."""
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
