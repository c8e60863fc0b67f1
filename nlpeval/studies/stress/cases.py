"""The cases of the failures page: the bundled ones, and their form in links and in the store."""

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
REFERENCE, ACCEPTABLE, WRONG = "ref", "good", "bad"  # Shared links use these keys, so keep them.
MAX_NAME, MAX_REMARK, MAX_TEXT, MAX_TEXTS = 30, 300, 1000, 10


@dataclass(frozen=True, kw_only=True)
class Case:
    """References with acceptable and wrong candidates that metrics may misrank, with commentary.

    The bundled cases are in `data/failures.toml`.
    """

    contrast: Contrast
    person: str = ""
    why: str = ""
    lang: str = "en"
    control: str = ""
    more_references: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The case's title."""
        return self.contrast.phenomenon

    def has_sentences_of(self, other: "Case") -> bool:
        """Return whether both cases have the same references and candidates."""
        return self.contrast == replace(other.contrast, phenomenon=self.name)

    @property
    def is_bundled(self) -> bool:
        """Whether a bundled case has the same sentences."""
        return any(map(self.has_sentences_of, gallery().values()))

    def fields(self) -> dict[str, list[str]]:
        """Return the case as the fields of a link, which is also how it is stored."""
        single = {"name": self.name, "lang": self.lang, "person": self.person, "why": self.why}
        return {
            **{name: [text] for name, text in single.items() if text},
            REFERENCE: list(self.contrast.references),
            ACCEPTABLE: list(self.contrast.acceptable),
            WRONG: list(self.contrast.wrong),
        }


def from_fields(fields: Fields, original: Case | None = None) -> Case:
    """Build a case from a link's fields.

    If the case is an edit of `original` and its sentences have changed, the original's commentary
    no longer applies and is dropped.
    """

    def filled(name: str) -> tuple[str, ...]:
        tidy = (" ".join(as_text(text).split()) for text in fields.get(name, ()))
        return tuple(filter(None, tidy))

    def first(name: str, most: int) -> str:
        return next(iter(filled(name)), "")[:most]

    sides = [filled(name) for name in (REFERENCE, ACCEPTABLE, WRONG)]
    if any(len(side) > MAX_TEXTS or any(len(text) > MAX_TEXT for text in side) for side in sides):
        limit = f"{MAX_TEXTS} texts of each kind, of up to {MAX_TEXT:,} characters each"
        raise InputError(f"A case can have up to {limit}. Shorten it, or split it in two.")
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
    """Return the bundled cases, by the key that links use for them."""
    cases = {}
    for row in _bundled()["case"]:
        references, good, bad = (tuple(row[side]) for side in ("references", "acceptable", "wrong"))
        texts = {name: row[name] for name in ("person", "why", "lang", "control") if name in row}
        contrast = Contrast(row["name"], references, good, bad)
        more = tuple(row.get("more_references", ()))
        cases[row["key"]] = Case(contrast=contrast, more_references=more, **texts)
    return cases


def developed_on_gallery() -> Sequence[str]:
    """Return the metrics that were developed on the bundled cases, and so have an advantage."""
    return list(_bundled()["developed_on_these"])
