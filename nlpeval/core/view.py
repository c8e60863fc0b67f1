"""The `View`: which metric, system, tab and rows are shown. Changing it never rescores the text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

WORD = "word"  # The feature of a condition on the input's words.


class Relation(StrEnum):
    """The ways in which a condition can test a row."""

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
    REST = "in the rest of the gap"  # The row is in no named slice of the gap to the baseline.

    @property
    def is_about_scores(self) -> bool:
        """Whether it tests a row's score, and not its text or features."""
        return self in (Relation.CHANGED, Relation.WRONG, Relation.REST)


@dataclass(frozen=True)
class Condition:
    """A test that each row passes or fails, such as `length > 20`."""

    feature: str
    relation: Relation
    value: str
    system: str | None = None  # The system whose output or score it tests.

    @classmethod
    def has(cls, words: str) -> "Condition":
        """Select the rows whose input contains these words, in this order."""
        return cls(WORD, Relation.HAS, words)

    @classmethod
    def mentions(cls, text: str) -> "Condition":
        """Select the rows whose id, texts or outputs contain this text."""
        return cls("text", Relation.MENTIONS, text)

    @classmethod
    def row(cls, index: int) -> "Condition":
        """Select one row, by its zero-based index."""
        return cls("row", Relation.IS_ROW, str(index + 1))

    @classmethod
    def ids(cls, stretch: str) -> "Condition":
        """Select a range of rows by their ids, written as `FIRST to LAST`."""
        return cls("id", Relation.IDS, stretch)

    @classmethod
    def rest_of_gap(cls, system: str) -> "Condition":
        """Select the rows outside every slice that explains a system's gap to the baseline."""
        return cls("gap", Relation.REST, "", system)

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
        if self.relation is Relation.REST:
            return f"{self.relation} for {self.system}"
        test = f"{self.feature} {self.relation} {self.value}"
        return f"{test} for {self.system}" if self.system else test


Selection = tuple[Condition, ...]  # The rows that meet all of them.


def selection_text(selection: Selection) -> str:
    """Return a selection as it is typed in `--where`."""
    return " and ".join(map(str, selection))


def with_selection(selection: Selection, answer: str) -> str:
    """Prefix a headline with the selection that it applies to, if there is one."""
    return f"Where {selection_text(selection)}: {answer}" if selection else answer


@dataclass(frozen=True, kw_only=True)
class View:
    """The user's choice of what to show of a result: the metric, system, tabs and rows.

    If a metric or system name is `None` or unknown, the first metric or system is used.
    """

    metric: str | None = None
    system: str | None = None  # The system in focus.
    baseline: str | None = None
    tabs: tuple[str, ...] = ()  # The open ones: one on a page, any number in a terminal.
    choices: Mapping[str, str] = field(default_factory=dict)  # Within tabs, by their labels.
    selection: Selection = ()
    # The conditions that came from a click in the open chart. They filter everything except it.
    picked: Selection = ()
    order: str | None = None  # The sort order of the examples.
    page: int = 1
    colours: tuple[str, ...] = ()  # As `palette` gave them, once a system has been removed.

    @property
    def obeyed(self) -> Selection:
        """The conditions that restrict which rows the charts and scores cover.

        Conditions that came from a click in the current chart are left out, so that the click does
        not change that chart.
        """
        return tuple(test for test in self.selection if test not in self.picked)

    def palette(self, systems: Sequence[str]) -> list[str]:
        """Return the systems' names in colour order. A new system takes the first free colour.

        >>> View(colours=("a", "b", "c")).palette(["c", "d"])
        ['d', '', 'c']
        """
        places = [name if name in systems else "" for name in self.colours]
        for name in (name for name in systems if name not in places):
            place = places.index("") if "" in places else len(places)
            places[place : place + 1] = [name]
        return places

    def selecting(self, selection: Iterable[Condition], picked: Selection | None = None) -> "View":
        """Return a copy of the view that selects the rows that meet these conditions.

        `picked` lists the conditions that came from a click in the open chart. By default, the
        current ones are kept if they are still in the selection.
        """
        tests = tuple(dict.fromkeys(selection))
        still = tuple(test for test in (self.picked if picked is None else picked) if test in tests)
        return replace(self, selection=tests, picked=still, page=1)

    def picking(self, conditions: Selection) -> "View":
        """Return a copy that also selects the rows that the user clicked in the current chart.

        `conditions` describe those rows. They replace the conditions from any previous click.
        """
        new = tuple(test for test in conditions if test not in self.obeyed)
        return self.selecting((*self.obeyed, *new), picked=new)

    def choosing(self, label: str, value: str) -> "View":
        """Return the view after the user picks a value in one of a tab's drop-down lists.

        Rows that were selected by a click stay selected, and the new chart shows only those rows.
        """
        return replace(self, choices={**self.choices, label: value}, picked=())

    def renamed(self, names: Mapping[str, str]) -> "View":
        """Return the view with the systems renamed, given a map from old names to new."""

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
