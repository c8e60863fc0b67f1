"""A task's classes, and how a file may spell them."""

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

NO_CLASS = -1  # The class of a prediction that is not a label.
NO_LABEL = "(no label)"  # How such a prediction is shown.


def spelling(label: str) -> str:
    """Normalise a label.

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
    return all(spelling(label).isdigit() for label in labels)


def classes_of(cells: Sequence[str], places: Mapping[str, int]) -> Ints:
    """Return each cell's class, or `NO_CLASS`."""
    return np.fromiter(map(places.get, cells, repeat(NO_CLASS)), int, len(cells))


def names_of(classes: Ints, names: Sequence[str]) -> list[str]:
    shown: list[str] = np.array([*names, NO_LABEL], object)[classes].tolist()  # −1 is the last.
    return shown


@dataclass(frozen=True)
class Labels:
    """A task's classes. Integer `i` in a file stands for the class `order[i]`."""

    names: tuple[str, ...]
    order: tuple[int, ...]
    aliases: Mapping[str, str] = field(default_factory=dict)
    is_given: bool = False  # Whether the order is the user's, and not assumed.

    @classmethod
    def of(cls, names: Sequence[str], aliases: Mapping[str, str]) -> "Labels":
        return cls(tuple(names), tuple(range(len(names))), aliases)

    @property
    def spelled(self) -> dict[str, int]:
        named = {spelling(name): number for number, name in enumerate(self.names)}
        return named | {alias: named[spelling(name)] for alias, name in self.aliases.items()}

    @property
    def coded(self) -> dict[str, int]:
        return {str(code): number for code, number in enumerate(self.order)}

    def ordered(self, given: Sequence[str], system: str | None = None) -> "Labels":
        """Return the same classes with the user's meaning for 0, 1, 2."""
        known = {str(number): number for number in range(len(self.names))} | self.spelled
        order = tuple(known.get(spelling(name), -1) for name in given)
        if sorted(order) != list(range(len(self.names))):
            raise InputError(
                f"The label order must name each of {listed(self.names, 20)} once, in the order "
                f"of the predictions' integers. It has {listed(given, 20)}.",
                SetOption(LABELS.name, system=system),
            )
        return replace(self, order=order, is_given=True)

    def places(self, cells: Iterable[str]) -> dict[str, int]:
        """Return the class of each of these cells that is a label."""
        spellings = {cell: spelling(cell) for cell in set(cells)}
        known, present = self.spelled, set(spellings.values())
        # Classes that are called 1, 2 and 3 keep these names, unless an order says otherwise.
        is_recoded = self.order != tuple(range(len(self.names))) or (
            self.is_given and "0" in present and "0" not in known
        )
        if is_recoded or not any(map(str.isdigit, known)):
            known |= self.coded
        return {cell: known[name] for cell, name in spellings.items() if name in known}
