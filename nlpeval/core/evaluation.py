"""The one type that every task ends in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nlpeval.core.measure import Measure
from nlpeval.core.memo import Memo
from nlpeval.core.results import InputError, Notice
from nlpeval.core.wording import listed, quoted


@dataclass(frozen=True, eq=False)
class Feature:
    """A number, a name or a tuple of tags for each row; `None` where it does not apply."""

    values: Sequence[Any]
    searchable: bool = True  # False if it is derived from the outcome.
    order: Sequence[str] = ()  # Of the names, where they have a natural one.


Features = Mapping[str, Feature]


@dataclass(frozen=True, eq=False)
class System:
    name: str
    measures: Mapping[str, Measure]
    outputs: Mapping[str, Sequence[Any]]  # Columns of the table of examples.
    describe: Callable[[], Features] = dict  # Features of its output; never searched.


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Rows, their features, and each system's statistics. The row is what is resampled."""

    task: str
    unit: str  # What a row is: a segment, a question.
    ids: Sequence[str] = field(repr=False)
    texts: Mapping[str, Sequence[Any]] = field(repr=False)  # Columns of the table of examples.
    inputs: Sequence[str] = field(repr=False)  # The text whose words can define a slice.
    systems: Sequence[System] = field(repr=False)
    describe: Callable[[], Features] = field(repr=False)  # Run on first use: scores need none.
    notices: Sequence[Notice] = ()
    memo: Memo = field(default_factory=lambda: Memo(256), repr=False)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def metrics(self) -> list[str]:
        """The keys that every system has."""
        first, *others = self.systems
        return [key for key in first.measures if all(key in s.measures for s in others)]

    @property
    def features(self) -> Features:
        return self.memo("features", self.describe)

    def features_of(self, system: System) -> Features:
        own = self.memo(("features", system.name), system.describe)
        return {**self.features, **{n: f for n, f in own.items() if n not in self.features}}

    def system(self, name: str | None = None) -> System:
        for system in self.systems:
            if name in (None, system.name):
                return system
        names = listed((system.name for system in self.systems), 20)
        raise InputError(f"There is no system {quoted(name)}. Choose among {names}.")

    def measures(self, metric: str | None = None) -> list[Measure]:
        """One metric, by default the first, for each system."""
        key = self.metrics[0] if metric is None else metric.lower()
        if key not in self.metrics:
            known = listed(self.metrics, 20)
            raise InputError(f"There is no score {quoted(metric)}. Choose among {known}.")
        return [system.measures[key] for system in self.systems]

    def all_notices(self) -> list[Notice]:
        own = (n for system in self.systems for m in system.measures.values() for n in m.notices)
        return list(dict.fromkeys([*self.notices, *own]))
