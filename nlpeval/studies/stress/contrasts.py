"""Contrasts: the tests that metrics themselves are put to."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from nlpeval.core.bundle import bundled
from nlpeval.core.results import Floats, InputError, defined
from nlpeval.metrics.registry import Spec
from nlpeval.tasks.generation.scoring import make_corpus

TIE = 1e-9  # Scores closer than this differ by rounding alone.


@dataclass(frozen=True)
class Contrast:
    """A metric passes when every acceptable candidate strictly beats every wrong one."""

    phenomenon: str
    references: tuple[str, ...]
    acceptable: tuple[str, ...]
    wrong: tuple[str, ...]
    group: str = ""  # Harmful or harmless, or a challenge set's severity.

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

    @property
    def outcome(self) -> str:
        if self.margin is None:
            return "undefined"
        return "passes" if self.margin > TIE else "ties" if self.margin > -TIE else "fails"


def verdict(
    contrast: Contrast, scores: Floats, sign: int = 1, reason: str | None = None
) -> Verdict:
    good, bad = np.split(sign * scores, [len(contrast.acceptable)])
    margin = defined(good.min() - bad.max())
    return Verdict(tuple(map(defined, scores)), margin, reason if margin is None else None)


class Trial:
    """Contrasts as one corpus, in which each distinct candidate is scored once."""

    def __init__(
        self, contrasts: Sequence[Contrast], tokenize: str | None = None, lang: str | None = None
    ) -> None:
        self.contrasts = contrasts
        rows: dict[tuple[str, tuple[str, ...]], int] = {}
        self._rows = [
            [rows.setdefault((text, own.references), len(rows)) for text in own.candidates]
            for own in contrasts
        ]
        self.corpus = make_corpus(
            [[text for text, _ in rows]], [own for _, own in rows], tokenize, lang
        )

    def verdicts(self, spec: Spec) -> list[Verdict]:
        [measure] = spec.measure(self.corpus)
        scores = measure.each()
        return [
            verdict(contrast, scores[rows], measure.sign, measure.reason)
            for contrast, rows in zip(self.contrasts, self._rows, strict=True)
        ]


@dataclass(frozen=True)
class Case:
    """An entry of the gallery in `data/failures.toml`, which explains the fields."""

    contrast: Contrast
    lesson: str = ""
    lang: str = "en"
    control: str = ""
    more_references: tuple[str, ...] = ()


@cache
def gallery() -> tuple[Case, ...]:
    rows = tomllib.loads(bundled("data", "failures.toml").read_text("utf-8"))["case"]
    return tuple(
        Case(
            Contrast(
                row["name"], tuple(row["references"]), tuple(row["acceptable"]), tuple(row["wrong"])
            ),
            row["lesson"],
            row.get("lang", "en"),
            row.get("control", ""),
            tuple(row.get("more_references", ())),
        )
        for row in rows
    )
