"""`Focus`, which looks up the metric, the system and the rows that the user has selected."""

from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from nlpeval.analysis.errors.gap_parts import split_gap
from nlpeval.analysis.slices.selection import select
from nlpeval.analysis.uncertainty.differences import Method
from nlpeval.core.errors import ErrorType
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.measure import Measure
from nlpeval.core.view import Condition, Relation, Selection, View
from nlpeval.utils.arrays import Floats, Ints

E = TypeVar("E", bound=Evaluation, covariant=True)
BETTER, WORSE = "better", "worse"
_ROUNDING = 1e-9


def changed(direction: str, system: str) -> Condition:
    """Return the condition that a system does `BETTER` or `WORSE` on a row than the baseline."""
    return Condition("change", Relation.CHANGED, direction, system)


def wrong(system: str) -> Condition:
    """Return the condition that a system's score on a row is less than perfect."""
    return Condition("outcome", Relation.WRONG, "", system)


class SelectedError(NamedTuple):
    """A condition that selects one type of error, and what it refers to."""

    condition: Condition
    system: System
    metric: str
    error: ErrorType


@dataclass(frozen=True)
class Focus(Generic[E]):
    """An evaluation together with the metric, the system and the rows that the user selected."""

    evaluation: E
    view: View
    seed: int = 0
    test: str = "bootstrap"

    @property
    def metric(self) -> str:
        """The key of the selected metric, or of the first metric if the selected one is unknown."""
        metrics = self.evaluation.metrics
        return next((key for key in metrics if key == self.view.metric), metrics[0])

    @property
    def system(self) -> System:
        """The system that the user has selected, or by default the first system."""
        return self._named(self.view.system)

    @property
    def baseline(self) -> System:
        """The system that the others are compared with."""
        return self._named(self.view.baseline)

    def _named(self, name: str | None) -> System:
        systems = self.evaluation.systems
        return next((system for system in systems if system.name == name), systems[0])

    @property
    def rival(self) -> System:
        """The system to compare with the baseline.

        This is the selected system, or the best other system if the baseline itself is selected.
        """
        if self.system is not self.baseline:
            return self.system
        others = (system for system in self.evaluation.systems if system is not self.baseline)
        return max(others, key=self._merit, default=self.system)

    def _merit(self, system: System) -> float:
        measure = system.measures[self.metric]
        return measure.sign * (measure.value() or 0)

    @property
    def pair(self) -> list[System]:
        """The baseline and the system compared with it, or only the baseline if it is alone."""
        return list(dict.fromkeys([self.baseline, self.rival]))

    @property
    def has_several_systems(self) -> bool:
        """Whether there is more than one system."""
        return len(self.evaluation.systems) > 1

    @property
    def measure(self) -> Measure:
        """The selected system's statistics on the selected metric."""
        return self.system.measures[self.metric]

    @property
    def method(self) -> Method:
        """The settings for the significance tests between systems.

        Tests are turned off if the rows were selected by their scores or outputs.
        """
        return Method(
            seed=self.seed,
            test=self.test,
            baseline=self.place(self.baseline),
            is_tested=not any(map(self._is_about_outcome, self.view.obeyed)),
        )

    def _is_about_outcome(self, test: Condition) -> bool:
        """Return whether a condition selects rows by a system's outputs or scores.

        A condition that only excludes the faulty outputs does not count.
        """
        if test == replace(self.evaluation.unflagged(self.system), system=test.system):
            return False
        return test.system is not None or self.evaluation.is_about_output(test.feature)

    def place(self, system: System) -> int:
        """Return a system's index in the evaluation."""
        return self.evaluation.systems.index(system)

    @property
    def palette(self) -> list[str]:
        """The systems' names, in the order of their colours."""
        return self.view.palette(self.evaluation.system_names)

    def shade(self, system: System) -> int:
        """Return the number of a system's colour."""
        return self.palette.index(system.name)

    def on(self, system: System) -> Self:
        """Return a copy in which another system is selected."""
        return replace(self, view=replace(self.view, system=system.name))

    def row_measure(self, system: System) -> Measure:
        """Return the measure that scores each row. For MCC, which cannot, this is accuracy."""
        return system.by_row(self.metric)

    def row_merits(self, system: System) -> Floats:
        """Return a system's score on each row, with higher as better, or NaN if it has none."""
        by_row = self.row_measure(system)
        merits = by_row.sign * by_row.each()
        if by_row is system.row_measure:
            return np.where(system.measures[self.metric].counted(), merits, np.nan)
        return merits

    def gains(self, system: System) -> Floats:
        """Return how much better than the baseline a system did on each row."""
        return np.nan_to_num(self.row_merits(system) - self.row_merits(self.baseline))

    def changed_rows(self, direction: str, system: System) -> Ints:
        """Return the rows on which a system is `BETTER` or `WORSE` than the baseline."""
        gains = self.gains(system)
        return np.flatnonzero(gains > _ROUNDING if direction == BETTER else gains < -_ROUNDING)

    def errors(self, system: System) -> Ints:
        """Return the rows on which a system's score is less than perfect."""
        return np.flatnonzero(self.row_merits(system) < self._perfect(system) - _ROUNDING)

    def _perfect(self, system: System) -> float:
        """Return a row's perfect score: 0 if lower is better, otherwise the maximum or 100.

        If an imported metric has scores above that value, its best score counts as perfect.
        """
        measure = self.row_measure(system)
        usual = (measure.ceiling or 100) if measure.higher_is_better else 0
        return float(np.nanmax(self.row_merits(system), initial=usual))

    @property
    def rows_are_right_or_wrong(self) -> bool:
        """Whether both compared systems get every row either fully right or fully wrong."""
        merits = np.nan_to_num([self.row_merits(system) for system in self.pair])
        return bool(np.isin(merits.round(9), (0, self._perfect(self.system))).all())

    def meeting(self, selection: Selection) -> Ints:
        """Return the rows that meet a selection, which may include conditions on scores."""
        of_inputs = tuple(test for test in selection if not test.relation.is_about_scores)
        rows = select(self.evaluation, of_inputs)
        for test in (test for test in selection if test.relation.is_about_scores):
            rows = np.intersect1d(rows, self._passing(test, selection), assume_unique=True)
        return rows

    def _passing(self, test: Condition, selection: Selection) -> Ints:
        """Return the rows that meet `test`, a condition on scores that is part of `selection`."""
        system = self.evaluation.system(test.system)
        if test.relation is Relation.CHANGED:
            return self.changed_rows(test.value, system)
        if test.relation is Relation.WRONG:
            return self.errors(system)
        split = split_gap(self.rows_before(test, selection), self.baseline, system, self.metric)
        return split.rest.rows if split else np.array([], int)

    def rows_before(self, test: Condition, selection: Selection) -> E:
        """Return the evaluation narrowed by the conditions that come before `test` in a selection.

        Those are the rows that the user was looking at when they added that condition.
        """
        earlier = selection[: selection.index(test)]
        return self.evaluation.within(self.meeting(earlier) if earlier else None)

    def selected_error(self) -> SelectedError | None:
        """Return the type of error that the view selects, if any."""
        for test in reversed(self.view.selection):
            metric = self.evaluation.error_features.get(test.feature)
            if metric and test.relation is Relation.EQUALS:
                system = self.evaluation.system(test.system)
                for repair in self.evaluation.repairs(system, metric):
                    if repair.error.name == test.value:
                        return SelectedError(test, system, metric, repair.error)
        return None

    def selected(self) -> Ints:
        """Return the rows that the metric scores and that meet the view's selection."""
        rows = self.meeting(self.view.selection)
        return rows[self.evaluation.counted(self.metric)[rows]]

    @property
    def rows(self) -> Ints:
        """The scored rows that the charts show, ignoring any selection made by clicking a chart."""
        return np.flatnonzero(self.evaluation.counted(self.metric))

    def narrowed(self) -> Self:
        """Return a copy restricted to the rows that the view's charts and scores cover."""
        if not self.view.obeyed:
            return self
        return replace(self, evaluation=self.evaluation.within(self.meeting(self.view.obeyed)))
