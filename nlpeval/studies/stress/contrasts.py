"""Contrasts: the tests that metrics themselves are put to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nlpeval.core.evaluation import Examples, Feature
from nlpeval.core.measure import Measure
from nlpeval.core.notices import InputError
from nlpeval.core.reading import FileReading
from nlpeval.metrics.options import make_corpus
from nlpeval.metrics.registry import Spec
from nlpeval.utils.arrays import Floats, none_if_nan

TIE = 1e-9  # Scores closer than this differ by rounding alone.
PHENOMENON = "perturbation"  # The feature that says what a contrast tests.


@dataclass(frozen=True)
class Contrast:
    """A metric passes when every acceptable candidate strictly beats every wrong one."""

    phenomenon: str
    references: tuple[str, ...]
    acceptable: tuple[str, ...]
    wrong: tuple[str, ...]
    group: str = ""  # Harmful or harmless, or a challenge set's severity.
    source: str | None = None

    def __post_init__(self) -> None:
        if not (self.references and self.acceptable and self.wrong):
            raise InputError(
                "A case needs a reference, an acceptable candidate and a wrong one. "
                "Add what is missing."
            )

    @property
    def candidates(self) -> tuple[str, ...]:
        return self.acceptable + self.wrong


@dataclass(frozen=True)
class Verdict:
    scores: tuple[float | None, ...]  # In the order of `Contrast.candidates`.
    margin: float | None  # The worst acceptable candidate's lead over the best wrong one.
    reason: str | None = None
    rivals: tuple[float | None, ...] = ()  # The scores of those two.

    @property
    def outcome(self) -> str:
        if self.margin is None:
            return "undefined"
        if self.margin > TIE:
            return "passes"
        return "ties" if self.margin > -TIE else "fails"


def verdict(
    contrast: Contrast, scores: Floats, sign: int = 1, reason: str | None = None
) -> Verdict:
    good, bad = np.split(sign * scores, [len(contrast.acceptable)])
    margin = none_if_nan(good.min() - bad.max())
    return Verdict(
        scores=tuple(map(none_if_nan, scores)),
        margin=margin,
        reason=reason if margin is None else None,
        rivals=(none_if_nan(sign * good.min()), none_if_nan(sign * bad.max())),
    )


class ContrastSet:
    """Contrasts as one corpus, in which each distinct candidate is scored once."""

    def __init__(
        self,
        contrasts: Sequence[Contrast],
        *,
        tokenize: str | None = None,
        lang: str | None = None,
        readings: Sequence[FileReading] = (),
    ) -> None:
        self.contrasts = contrasts
        segments: dict[tuple[str, tuple[str, ...], str | None], int] = {}
        self.segments = [  # For each contrast, the rows of its candidates in the corpus.
            [
                segments.setdefault((text, contrast.references, contrast.source), len(segments))
                for text in contrast.candidates
            ]
            for contrast in contrasts
        ]
        candidates, references, sources = zip(*segments, strict=True)
        self.corpus = make_corpus(
            [candidates],
            references,
            sources=None if None in sources else sources,
            tokenize=tokenize,
            lang=lang,
        )
        self.examples = Examples(
            unit="example",
            ids=[str(number) for number in range(1, len(contrasts) + 1)],
            inputs=[contrast.acceptable[0] for contrast in contrasts],
            texts={
                "reference": [contrast.references for contrast in contrasts],
                "good": [contrast.acceptable for contrast in contrasts],
                "changed": [contrast.wrong for contrast in contrasts],
            },
            readings=readings,
            describe=lambda: {
                PHENOMENON: Feature([each.phenomenon for each in contrasts]),
                "group": Feature([each.group for each in contrasts]),
            },
        )

    def measure(self, spec: Spec) -> Measure:
        [measure] = spec.measure(self.corpus)
        return measure

    def verdicts(self, spec: Spec) -> list[Verdict]:
        return self.corpus.cache.get(
            ("verdicts", spec.key), lambda: self._verdicts(self.measure(spec))
        )

    def _verdicts(self, measure: Measure) -> list[Verdict]:
        scores = measure.each()
        return [
            verdict(contrast, scores[segments], measure.sign, measure.display.reason)
            for contrast, segments in zip(self.contrasts, self.segments, strict=True)
        ]
