"""What is looked at. It never scores text again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

WORD = "word"  # The feature of a condition on the input's words.


class Relation(StrEnum):
    EQUALS = "="  # The value names one of the feature's slices, or is one of its values.
    DIFFERS = "≠"
    AT_MOST = "≤"
    BELOW = "<"
    AT_LEAST = "≥"
    ABOVE = ">"
    HAS = "has"  # The input has these words, in this order.
    MENTIONS = "mentions"  # The id, a text or an output has these characters, in any case.
    IS_ROW = "is"  # The value is the row's number, from 1.
    IDS = "ids"  # The value is `FIRST to LAST`: the rows with these ids, and those between them.
    CHANGED = "is changed"  # The value is `better` or `worse`, than the baseline.
    WRONG = "is wrong"  # The system's score on the row is short of perfect.

    @property
    def is_about_scores(self) -> bool:
        return self in (Relation.CHANGED, Relation.WRONG)


@dataclass(frozen=True)
class Condition:
    """A test that each row passes or fails."""

    feature: str
    relation: Relation
    value: str
    system: str | None = None  # Whose output it is about.

    @classmethod
    def has(cls, words: str) -> "Condition":
        return cls(WORD, Relation.HAS, words)

    @classmethod
    def mentions(cls, text: str) -> "Condition":
        return cls("text", Relation.MENTIONS, text)

    @classmethod
    def row(cls, index: int) -> "Condition":
        return cls("row", Relation.IS_ROW, str(index + 1))

    @classmethod
    def ids(cls, stretch: str) -> "Condition":
        return cls("id", Relation.IDS, stretch)

    def __str__(self) -> str:
        if self.relation is Relation.IDS:
            return f"ids {self.value}"
        if self.relation in (Relation.HAS, Relation.MENTIONS):
            return f"{self.relation} “{self.value}”"
        if self.relation is Relation.IS_ROW:
            return f"row {self.value}"
        if self.relation is Relation.CHANGED:
            return f"{self.value} with {self.system}"
        if self.relation is Relation.WRONG:
            return f"wrong for {self.system}"
        test = f"{self.feature} {self.relation} {self.value}"
        return f"{test} for {self.system}" if self.system else test


Selection = tuple[Condition, ...]  # The rows that meet all of them.


def selection_text(selection: Selection) -> str:
    return " and ".join(map(str, selection))


def with_selection(selection: Selection, answer: str) -> str:
    """An answer about some rows says which."""
    return f"Where {selection_text(selection)}: {answer}" if selection else answer


@dataclass(frozen=True, kw_only=True)
class View:
    """Where a name is `None`, or is no longer there, the first is meant."""

    metric: str | None = None
    system: str | None = None  # In focus.
    baseline: str | None = None
    tabs: tuple[str, ...] = ()  # The open ones: one on a page, any number in a terminal.
    choices: Mapping[str, str] = field(default_factory=dict)  # Within tabs, by their labels.
    selection: Selection = ()
    # Those of its conditions that a click set in the open chart, which alone does not obey them.
    picked: Selection = ()
    order: str | None = None  # Of the examples.
    page: int = 1
    colours: tuple[str, ...] = ()  # As `palette` gave them, once a system has been removed.

    @property
    def obeyed(self) -> Selection:
        """The conditions that charts and scores obey."""
        return tuple(test for test in self.selection if test not in self.picked)

    def palette(self, systems: Sequence[str]) -> list[str]:
        """Systems by the number of their colour. A new one takes the first that is free.

        >>> View(colours=("a", "b", "c")).palette(["c", "d"])
        ['d', '', 'c']
        """
        places = [name if name in systems else "" for name in self.colours]
        for name in (name for name in systems if name not in places):
            place = places.index("") if "" in places else len(places)
            places[place : place + 1] = [name]
        return places

    def selecting(self, selection: Iterable[Condition], picked: Selection | None = None) -> "View":
        """Conditions that were picked stay so, unless `picked` says which are."""
        tests = tuple(dict.fromkeys(selection))
        still = tuple(test for test in (self.picked if picked is None else picked) if test in tests)
        return replace(self, selection=tests, picked=still, page=1)

    def picking(self, conditions: Selection) -> "View":
        """After a click in the open chart, which takes the place of the last one there."""
        new = tuple(test for test in conditions if test not in self.obeyed)
        return self.selecting((*self.obeyed, *new), picked=new)

    def choosing(self, label: str, value: str) -> "View":
        """This opens another chart, so what was picked in the last now narrows it."""
        return replace(self, choices={**self.choices, label: value}, picked=())

    def renamed(self, names: Mapping[str, str]) -> "View":
        """The same view after systems were given these new names."""

        def new(name: str | None) -> str | None:
            return None if name is None else names.get(name, name)

        def conditions(selection: Selection) -> Selection:
            return tuple(replace(test, system=new(test.system)) for test in selection)

        return replace(
            self,
            system=new(self.system),
            baseline=new(self.baseline),
            selection=conditions(self.selection),
            picked=conditions(self.picked),
            colours=tuple(names.get(name, name) for name in self.colours),
        )
