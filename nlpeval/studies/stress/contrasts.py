"""Contrasts, which test whether a metric scores acceptable candidates above wrong ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nlpeval.core.measure import Measure
from nlpeval.core.notices import InputError
from nlpeval.metrics.options import make_corpus
from nlpeval.metrics.registry import Spec
from nlpeval.utils.arrays import Floats, none_if_nan

TIE = 1e-9  # Scores closer than this differ by rounding alone.


@dataclass(frozen=True)
class Contrast:
    """References with acceptable and wrong candidates.

    A metric passes if it scores every acceptable candidate strictly better than every wrong one.

    Attributes:
        phenomenon: What the contrast tests, such as "negation".
        group: Harmful or harmless, or a challenge set's severity.
    """

    phenomenon: str
    references: tuple[str, ...]
    acceptable: tuple[str, ...]
    wrong: tuple[str, ...]
    group: str = ""
    source: str | None = None

    def __post_init__(self) -> None:
        if not (self.references and self.acceptable and self.wrong):
            raise InputError("A case needs a reference, an acceptable candidate and a wrong one.")

    @property
    def candidates(self) -> tuple[str, ...]:
        """The acceptable candidates, followed by the wrong ones."""
        return self.acceptable + self.wrong


@dataclass(frozen=True)
class Verdict:
    """Whether one metric scores a case's acceptable candidates above its wrong ones.

    Attributes:
        scores: The score of each of the contrast's `candidates`.
        margin: How much better the worst acceptable candidate scores than the best wrong one.
        reason: Why the margin is undefined, if it is.
        rivals: The scores of the worst acceptable candidate and of the best wrong one.
    """

    scores: tuple[float | None, ...]
    margin: float | None
    reason: str | None
    rivals: tuple[float | None, ...]

    @property
    def outcome(self) -> str:
        """One of "passes", "ties", "fails" and "undefined"."""
        if self.margin is None:
            return "undefined"
        if self.margin > TIE:
            return "passes"
        return "ties" if self.margin > -TIE else "fails"


def verdict(contrast: Contrast, scores: Floats, sign: int = 1, reason: str = "") -> Verdict:
    """Judge the scores of a contrast's candidates. `sign` is -1 if lower scores are better."""
    good, bad = np.split(sign * scores, [len(contrast.acceptable)])
    margin = none_if_nan(good.min() - bad.max())
    rivals = none_if_nan(sign * good.min()), none_if_nan(sign * bad.max())
    known = tuple(map(none_if_nan, scores))
    return Verdict(known, margin, reason if margin is None else None, rivals)


class ContrastSet:
    """Several contrasts as one corpus, in which each distinct candidate is scored only once.

    Attributes:
        segments: For each contrast, the rows of its candidates in the corpus.
    """

    def __init__(
        self, contrasts: Sequence[Contrast], *, tokenize: str | None = None, lang: str | None = None
    ) -> None:
        rows: dict[tuple[str, tuple[str, ...], str | None], int] = {}
        self.contrasts = contrasts
        self.segments = [
            [rows.setdefault((text, c.references, c.source), len(rows)) for text in c.candidates]
            for c in contrasts
        ]
        texts, references, sources = zip(*rows, strict=True)
        known = None if None in sources else sources
        self.corpus = make_corpus([texts], references, sources=known, tokenize=tokenize, lang=lang)

    def measure(self, spec: Spec) -> Measure:
        """Return a metric's scores for all candidates in the corpus."""
        return spec.measure(self.corpus)[0]

    def verdicts(self, spec: Spec) -> list[Verdict]:
        """Return a metric's result on each contrast."""
        scores = (measure := self.measure(spec)).each()
        return [
            verdict(contrast, scores[segments], measure.sign, measure.display.reason)
            for contrast, segments in zip(self.contrasts, self.segments, strict=True)
        ]
