"""A task's classes, and the ways in which a file may spell them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any

import numpy as np

from nlpeval.core.notices import InputError, SetOption
from nlpeval.inputs.tables.cells import are_texts, key
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import listed

NO_CLASS = -1  # The class number of a prediction that is not a valid label.
NO_LABEL = "(no label)"  # How such a prediction is shown.
is_small_integer = re.compile("[0-9]{1,9}").fullmatch


def spelling(label: str) -> str:
    """Normalise a label, so that different spellings of it compare equal.

    >>> spelling(" Not Entailment."), spelling("LABEL_1"), spelling("2.0")
    ('not_entailment', '1', '2')
    """
    words = re.sub(r"(?<=\w)\.$", "", key(label).lower())
    return re.sub(r"^label_(?=\d)", "", re.sub(r"(?<=\w)[\s-]+", "_", words))


def spellings_in(cells: Sequence[Any]) -> set[str]:
    """Return the distinct labels in a column, normalised. Lists and records are skipped."""
    texts = cells if are_texts(cells) else [cell for cell in cells if isinstance(cell, str)]
    return set(map(spelling, set(texts)))


def are_integers(labels: Iterable[str]) -> bool:
    """Return whether every label is a non-negative integer. This is true if there are none."""
    return all(spelling(label).isdigit() for label in labels)


def classes_of(cells: Sequence[str], class_of: Mapping[str, int]) -> Ints:
    """Return each cell's class number, or `NO_CLASS` if the mapping lacks the cell."""
    return np.fromiter(map(class_of.get, cells, repeat(NO_CLASS)), int, len(cells))


def names_of(classes: Ints, names: Sequence[str]) -> list[str]:
    """Return the name of each class number. `NO_CLASS` is -1, and so selects `NO_LABEL`."""
    shown: list[str] = np.array([*names, NO_LABEL], object)[classes].tolist()
    return shown


@dataclass(frozen=True)
class Labels:
    """A task's classes, and what the integers in one file stand for.

    Attributes:
        names: The class names. A class's number is its position here.
        aliases: Other spellings, each with the name that it stands for.
        given_order: The class numbers that 0, 1, 2 stand for, if the user gave a label order.
    """

    names: Sequence[str]
    aliases: Mapping[str, str] = field(default_factory=dict)
    given_order: tuple[int, ...] = ()

    @property
    def order(self) -> list[int]:
        """The class numbers that 0, 1, 2 stand for: the user's order, or else the default."""
        return list(self.given_order or range(len(self.names)))

    @property
    def by_name(self) -> dict[str, int]:
        """The class number of each normalised name and alias."""
        named = {spelling(name): number for number, name in enumerate(self.names)}
        return named | {alias: named[spelling(name)] for alias, name in self.aliases.items()}

    @property
    def by_integer(self) -> dict[str, int]:
        """The class number of each integer label."""
        return {str(integer): number for integer, number in enumerate(self.order)}

    def ordered(self, given: Sequence[str], system: str | None = None) -> "Labels":
        """Return these classes with the label order that the user gave, which may be empty."""
        known = {str(number): number for number in range(len(self.names))} | self.by_name
        order = tuple(known.get(spelling(name), -1) for name in given)
        if given and sorted(order) != list(range(len(self.names))):
            message = f"The label order must list each of {listed(self.names, 20)} exactly once"
            remedy = SetOption(LABELS.name, system=system)
            raise InputError(f"{message}, but it lists {listed(given, 20)}.", remedy)
        return replace(self, given_order=order)

    def recognise(self, cells: Iterable[str]) -> dict[str, int]:
        """Return the class number of each cell that is a label's name, alias or integer."""
        spellings, known = {cell: spelling(cell) for cell in set(cells)}, self.by_name
        # Classes named 1, 2 and 3 keep those names, unless a label order renumbers them.
        counts_from_zero = self.given_order and "0" in spellings.values() and "0" not in known
        if self.order != sorted(self.order) or counts_from_zero or not any(map(str.isdigit, known)):
            known |= self.by_integer
        return {cell: known[name] for cell, name in spellings.items() if name in known}
