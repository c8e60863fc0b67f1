"""The definitions of the GLUE and SuperGLUE tasks, and of `classify`."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

from nlpeval.core.bundle import bundled
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.roles import Role
from nlpeval.tasks.classification.labels import Labels
from nlpeval.tasks.classification.roles import ANSWERS, LABEL, preferring
from nlpeval.utils.wording import normalised_name


@dataclass(frozen=True, kw_only=True, eq=False)
class TaskVariant:
    """The definition of one task. `data/glue/tasks.toml` explains the fields."""

    name: str
    title: str
    kind: Literal["classes", "number", "text"] = "classes"
    row: Literal["example", "question", "pair"] = "example"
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
    def has_one_label_per_row(self) -> bool:
        """Whether each row is a single example with a single class."""
        return self.kind == "classes" and self.row == "example"

    @property
    def label(self) -> Role:
        """The role of the column that holds the gold values."""
        label = replace(LABEL, usual=f"{LABEL.usual} {self.label_names}")
        if self.labels:
            return preferring(label, lambda cell: Labels(self.labels).recognise([str(cell)]))
        number = preferring(label, kinds.NUMBER.fits)
        return {"classes": label, "number": number, "text": ANSWERS}[self.kind]

    @property
    def text_roles(self) -> list[Role]:
        """The roles of the columns that hold the input texts."""
        return [Role(name, usual, kinds.TEXT) for name, usual in self.texts.items()]


OWN_LABELS = TaskVariant(
    name="classify",
    title="Your own labels",
    texts={
        "text": "text sentence_?1? premise question1? input review content document",
        "second_text": "second_text text_?(2|b|pair) sentence_?2 hypothesis question2",
    },
    metrics=("accuracy", "macro_f1", "mcc"),
    also_scored=("f1",),
)


@cache
def variants() -> dict[str, TaskVariant]:
    """Return the tasks of GLUE and SuperGLUE by name."""
    entries = tomllib.loads(bundled("data", "glue", "tasks.toml").read_text("utf-8"))
    return {name: TaskVariant(name=name, **entry) for name, entry in entries.items()}


def variant_named(name: str) -> TaskVariant | None:
    """Return the task with this name or alias, ignoring case and punctuation."""
    for variant in variants().values():
        if normalised_name(name) in (normalised_name(variant.name), *variant.spellings):
            return variant
    return None
