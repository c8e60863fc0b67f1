"""What every reader ends in: one model's scored rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nlpeval.core.notices import InputError, Notice
from nlpeval.core.reading import FileReading
from nlpeval.formats.binary import as_text
from nlpeval.formats.paths import fields_in

Place = tuple[str, str]  # A subtask, and an id within it.
Logged = float | list[Any]  # A row's score, or the pair that a corpus metric pools.


class UnscoredLogError(InputError):
    """A run that was cancelled or never scored, as a folder of logs often has."""


class Identity(NamedTuple):
    format: str
    text: str

    def contradicts(self, other: "Identity") -> bool:
        return bool(self.text and other.text) and self.format == other.format and self != other


@dataclass(kw_only=True, slots=True)
class Row:
    scores: dict[str, Logged] = field(default_factory=dict)  # By metric; only those that it has.
    input: str = ""
    target: str = ""
    prompt: str = ""  # As the model saw it.
    # Equal in two logs if they were asked the same. Each format has its own way to say it.
    identity: Identity
    fields: Mapping[str, object] = field(default_factory=dict)
    output: str | None = None  # Generated text, if the model wrote any.
    choices: Sequence[tuple[str, float]] = ()  # Each with its probability.
    answers: dict[str, str] = field(default_factory=dict)  # By the filter or the scorer.
    explanations: dict[str, str] = field(default_factory=dict)  # By the scorer.
    epochs: Sequence[Mapping[str, float]] = ()  # Each repeat's scores, if there are several.

    @property
    def extracted(self) -> dict[str, str]:
        """The answers that are not simply the output."""
        output = (self.output or "").strip().lower()
        answers = self.answers.items()
        return {name: text for name, text in answers if text.strip().lower() != output}


@dataclass(kw_only=True)
class Report:
    """What a harness says about its own run.

    Attributes:
        figures: Its scores, by the subtask or group and the metric.
        aggregations: How it pools the rows, by the subtask and the metric without its filter.
        groups: The subtasks and groups that are in each group.
        lower_is_better: Each metric's direction, where it is stated.
        clusters: For each subtask, the field by which its standard error is clustered.
    """

    figures: dict[tuple[str, str], float] = field(default_factory=dict)
    aggregations: dict[tuple[str, str], str] = field(default_factory=dict)
    groups: dict[str, list[str]] = field(default_factory=dict)
    lower_is_better: dict[str, bool] = field(default_factory=dict)
    clusters: dict[str, str] = field(default_factory=dict)

    def __or__(self, other: "Report") -> "Report":
        return Report(**{name: own | getattr(other, name) for name, own in vars(self).items()})


@dataclass(kw_only=True)
class Log:
    rows: dict[Place, Row] = field(default_factory=dict)
    report: Report = field(default_factory=Report)
    notices: list[Notice] = field(default_factory=list)
    readings: list[FileReading] = field(default_factory=list)

    @property
    def subtasks(self) -> list[str]:
        return list(dict.fromkeys(subtask for subtask, _ in self.rows))

    def add(self, other: "Log") -> None:
        self.rows |= other.rows
        self.report |= other.report
        self.notices += other.notices
        self.readings += other.readings


def flattened(record: Mapping[str, object]) -> dict[str, object]:
    """
    >>> flattened({"level": 2, "translation": {"en": "Yes"}})
    {'level': '2', 'translation.en': 'Yes'}
    """
    return {
        path: cell
        for name, value in as_text(record).items()
        for path, cell in fields_in(value, name)
    }


def in_order(name: str) -> list[tuple[int, str]]:
    """Sorts names with the numbers in them by their value.

    >>> sorted(["set10", "set2", "10", "9"], key=in_order)
    ['9', '10', 'set2', 'set10']
    """
    parts = enumerate(re.split(r"(\d+)", name))
    return [(len(part) if place % 2 else 0, part) for place, part in parts]
