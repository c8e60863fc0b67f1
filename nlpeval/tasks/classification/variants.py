"""The tasks of GLUE and SuperGLUE, and a user's own labels, as entries of one table."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

from nlpeval.core.bundle import bundled
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.roles import Role
from nlpeval.tasks.classification.roles import ANSWERS, LABEL, holding_numbers
from nlpeval.utils.wording import normalised_name


@dataclass(frozen=True, kw_only=True, eq=False)
class Variant:
    """An entry of `data/glue/tasks.toml`, which explains the fields."""

    name: str
    title: str
    kind: Literal["classes", "number", "text"] = "classes"
    row: Literal["example", "question", "pair"] = "example"
    nesting: str | None = None
    texts: Mapping[str, str]
    labels: Sequence[str] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    integers_vary: bool = False
    label_names: str = ""
    metrics: Sequence[str]
    also_scored: Sequence[str] = ()
    computed_as: Mapping[str, str] = field(default_factory=dict)
    row_metric: str = "accuracy"
    overlap: bool = True
    spellings: Sequence[str] = ()
    headerless: Sequence[str] = ()
    header: str = ""
    values: Mapping[str, str] = field(default_factory=dict)
    rows: Mapping[str, int] = field(default_factory=dict)
    sample: Sequence[str] = ()
    benchmarks: Sequence[str] = ()
    averaged_as: str = ""
    family: str = ""
    asks: str = ""
    example: str = ""

    @property
    def has_one_label_a_row(self) -> bool:
        return self.kind == "classes" and self.row == "example"

    @property
    def label(self) -> Role:
        """The role of the gold values."""
        label = replace(LABEL, usual=f"{LABEL.usual} {self.label_names}")
        return {"classes": label, "number": holding_numbers(label), "text": ANSWERS}[self.kind]

    @property
    def text_roles(self) -> list[Role]:
        return [Role(name, usual, kinds.TEXT) for name, usual in self.texts.items()]


OWN_LABELS = Variant(
    name="classify",
    title="Your own labels",
    texts={
        "text": "text sentence_?1? premise question1? input review content document",
        "second_text": "second_text text_?(2|b|pair) sentence_?2 hypothesis question2",
    },
    metrics=("accuracy", "macro_f1", "mcc"),
    also_scored=("f1",),
    computed_as={"f1": "f1_of_the_positive_name"},
)


@cache
def variants() -> dict[str, Variant]:
    """Those of the two benchmarks."""
    entries = tomllib.loads(bundled("data", "glue", "tasks.toml").read_text("utf-8"))
    return {name: Variant(name=name, **entry) for name, entry in entries.items()}


def variant_named(name: str) -> Variant | None:
    for variant in variants().values():
        if normalised_name(name) in (normalised_name(variant.name), *variant.spellings):
            return variant
    return None
