"""The failure cases: those that are bundled, and a case as the fields of a link."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from nlpeval.core.bundle import bundled
from nlpeval.core.notices import InputError
from nlpeval.inputs.tables.cells import as_text
from nlpeval.studies.stress.contrasts import Contrast
from nlpeval.text.language import language_code

Fields = Mapping[str, Sequence[str]]
REFERENCE, ACCEPTABLE, WRONG = "ref", "good", "bad"  # Links are kept.
MAX_NAME, MAX_REMARK, MAX_TEXT, MAX_TEXTS = 30, 300, 1000, 10


@dataclass(frozen=True, kw_only=True)
class Case:
    """`data/failures.toml` explains the fields."""

    contrast: Contrast
    person: str = ""
    why: str = ""
    lang: str = "en"
    control: str = ""
    more_references: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.contrast.phenomenon

    def has_sentences_of(self, other: "Case") -> bool:
        return self.contrast == replace(other.contrast, phenomenon=self.name)

    @property
    def is_bundled(self) -> bool:
        """Under any name."""
        return any(map(self.has_sentences_of, gallery().values()))

    def fields(self) -> dict[str, list[str]]:
        """What a link holds of it, and what is stored."""
        single = {"name": self.name, "lang": self.lang, "person": self.person, "why": self.why}
        return {
            **{name: [text] for name, text in single.items() if text},
            REFERENCE: list(self.contrast.references),
            ACCEPTABLE: list(self.contrast.acceptable),
            WRONG: list(self.contrast.wrong),
        }


def from_fields(fields: Fields, original: Case | None = None) -> Case:
    """An edit of an `original` keeps only as much of it as is still true."""

    def filled(name: str) -> tuple[str, ...]:
        tidy = (" ".join(as_text(text).split()) for text in fields.get(name, ()))
        return tuple(filter(None, tidy))

    def first(name: str, most: int) -> str:
        return next(iter(filled(name)), "")[:most]

    sides = [filled(name) for name in (REFERENCE, ACCEPTABLE, WRONG)]
    if any(len(side) > MAX_TEXTS or any(len(text) > MAX_TEXT for text in side) for side in sides):
        raise InputError(
            f"A case has up to {MAX_TEXTS} texts of each kind, of up to {MAX_TEXT:,} characters "
            "each. Shorten it, or make two."
        )
    references, acceptable, wrong = sides
    case = Case(
        contrast=Contrast(first("name", MAX_NAME) or "My case", references, acceptable, wrong),
        person=first("person", MAX_REMARK),
        why=first("why", MAX_REMARK),
        lang=language_code(first("lang", MAX_NAME) or "en"),
    )
    if original is None:
        return case
    if case.has_sentences_of(original):
        return replace(case, control=original.control, more_references=original.more_references)
    return replace(
        case,
        person="" if case.person == original.person else case.person,
        why="" if case.why == original.why else case.why,
        control="" if original.more_references else original.control,
    )


@cache
def _bundled() -> dict[str, Any]:
    return tomllib.loads(bundled("data", "failures.toml").read_text("utf-8"))


@cache
def gallery() -> Mapping[str, Case]:
    """By the key that a link names each by."""
    return {
        row["key"]: Case(
            contrast=Contrast(
                phenomenon=row["name"],
                references=tuple(row["references"]),
                acceptable=tuple(row["acceptable"]),
                wrong=tuple(row["wrong"]),
            ),
            person=row["person"],
            why=row["why"],
            lang=row.get("lang", "en"),
            control=row.get("control", ""),
            more_references=tuple(row.get("more_references", ())),
        )
        for row in _bundled()["case"]
    }


def developed_on_gallery() -> Sequence[str]:
    """The names of the metrics for which the bundled cases are no test."""
    names: list[str] = _bundled()["developed_on_these"]
    return names
