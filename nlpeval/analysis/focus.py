"""An evaluation as a view sees it: its names turned into systems, measures and rows."""

from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

import numpy as np

from nlpeval.analysis.slices.selection import select
from nlpeval.analysis.uncertainty.differences import Method
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.measure import Measure
from nlpeval.core.view import Condition, Relation, Selection, View
from nlpeval.utils.arrays import Floats, Ints

E = TypeVar("E", bound=Evaluation, covariant=True)
BETTER, WORSE = "better", "worse"
_ROUNDING = 1e-9


def changed(direction: str, system: str) -> Condition:
    """The condition that a system does `BETTER` or `WORSE` on a row than the baseline."""
    return Condition("change", Relation.CHANGED, direction, system)


def wrong(system: str) -> Condition:
    return Condition("outcome", Relation.WRONG, "", system)


@dataclass(frozen=True)
class Focus(Generic[E]):
    evaluation: E
    view: View
    seed: int = 0
    test: str = "bootstrap"

    @property
    def metric(self) -> str:
        metrics = self.evaluation.metrics
        return next((key for key in metrics if key == self.view.metric), metrics[0])

    @property
    def system(self) -> System:
        return self._named(self.view.system)

    @property
    def baseline(self) -> System:
        return self._named(self.view.baseline)

    def _named(self, name: str | None) -> System:
        systems = self.evaluation.systems
        return next((system for system in systems if system.name == name), systems[0])

    @property
    def rival(self) -> System:
        """The system to set against the baseline: the one in focus, or else the best other."""
        if self.system is not self.baseline:
            return self.system
        others = (system for system in self.evaluation.systems if system is not self.baseline)
        return max(others, key=self._merit, default=self.system)

    def _merit(self, system: System) -> float:
        measure = system.measures[self.metric]
        return measure.sign * (measure.value() or 0)

    @property
    def pair(self) -> list[System]:
        """The baseline and its rival; of one system, that one."""
        return list(dict.fromkeys([self.baseline, self.rival]))

    @property
    def has_several_systems(self) -> bool:
        return len(self.evaluation.systems) > 1

    @property
    def measure(self) -> Measure:
        return self.system.measures[self.metric]

    @property
    def method(self) -> Method:
        return Method(
            seed=self.seed,
            test=self.test,
            baseline=self.place(self.baseline),
            is_tested=not any(map(self._is_about_outcome, self.view.obeyed)),
        )

    def _is_about_outcome(self, test: Condition) -> bool:
        """Leaving out faulty outputs is a fair way to compare the rest."""
        if replace(test, system=None) == replace(
            self.evaluation.unflagged(self.system), system=None
        ):
            return False
        return test.system is not None or self.evaluation.is_about_output(test.feature)

    def place(self, system: System) -> int:
        return self.evaluation.systems.index(system)

    @property
    def palette(self) -> list[str]:
        return self.view.palette(self.evaluation.system_names)

    def shade(self, system: System) -> int:
        """The number of a system's colour."""
        return self.palette.index(system.name)

    def on(self, system: System) -> Self:
        """The same, with another system in focus."""
        return replace(self, view=replace(self.view, system=system.name))

    def row_measure(self, system: System) -> Measure:
        return system.by_row(self.metric)

    def row_merits(self, system: System) -> Floats:
        """How well a system did on each row, with higher as better; NaN if it does not count."""
        by_row = self.row_measure(system)
        merits = by_row.sign * by_row.each()
        if by_row is system.row_measure:
            return np.where(system.measures[self.metric].counted(), merits, np.nan)
        return merits

    def gains(self, system: System) -> Floats:
        """How much better than the baseline a system did on each row."""
        return np.nan_to_num(self.row_merits(system) - self.row_merits(self.baseline))

    def changed_rows(self, direction: str, system: System) -> Ints:
        gains = self.gains(system)
        return np.flatnonzero(gains > _ROUNDING if direction == BETTER else gains < -_ROUNDING)

    def errors(self, system: System) -> Ints:
        """The rows on which a system's score is short of perfect."""
        return np.flatnonzero(self.row_merits(system) < self._perfect(system) - _ROUNDING)

    def _perfect(self, system: System) -> float:
        """A score that is better when lower is an error's size. Others reach a ceiling, or 100.

        One from elsewhere may go beyond that, and is then taken to end at its best row.
        """
        measure = self.row_measure(system)
        usual = (measure.ceiling or 100) if measure.higher_is_better else 0
        return float(np.nanmax(self.row_merits(system), initial=usual))

    @property
    def rows_are_right_or_wrong(self) -> bool:
        """Then a row that changed was fixed or broken, and not only better or worse."""
        merits = np.nan_to_num([self.row_merits(system) for system in self.pair])
        return bool(np.isin(merits.round(9), (0, self._perfect(self.system))).all())

    def meeting(self, selection: Selection) -> Ints:
        rows = select(
            self.evaluation, tuple(t for t in selection if not t.relation.is_about_scores)
        )
        for test in (test for test in selection if test.relation.is_about_scores):
            system = self.evaluation.system(test.system)
            is_change = test.relation is Relation.CHANGED
            passing = self.changed_rows(test.value, system) if is_change else self.errors(system)
            rows = np.intersect1d(rows, passing, assume_unique=True)
        return rows

    def selected(self) -> Ints:
        """The rows that the metric scores and that meet the view's selection."""
        rows = self.meeting(self.view.selection)
        return rows[self.evaluation.counted(self.metric)[rows]]

    @property
    def rows(self) -> Ints:
        """Those that a chart is about: as `selected`, but for what was picked in it."""
        return np.flatnonzero(self.evaluation.counted(self.metric))

    def narrowed(self) -> Self:
        """On only the rows that meet the conditions that the view obeys."""
        if not self.view.obeyed:
            return self
        return replace(self, evaluation=self.evaluation.within(self.meeting(self.view.obeyed)))
