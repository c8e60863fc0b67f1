"""How often a cell's intervals cover the truth, and how often its tests are significant."""

from collections import defaultdict
from statistics import fmean, median

import numpy as np

from benchmarks.grid.cells import Cell, truth
from nlpeval.analysis.uncertainty.differences import Method, estimate
from nlpeval.core.score import Score
from nlpeval.utils.wording import SIGNIFICANCE

LEAST_COVERAGE, MOST_FALSE_ALARMS = 93, 7


class Rates:
    """The outcomes of a cell's simulations so far.

    The events are `score` and `difference` (the interval covers the truth, if there is one),
    `false alarm`, `power`, `no interval`, and `disagree` (the interval and the p-value do).
    """

    def __init__(self, cell: Cell) -> None:
        self.cell, self.runs = cell, 0
        self._events: dict[str, list[bool]] = defaultdict(list)
        self._widths: dict[str, list[float]] = defaultdict(list)

    def simulate(self, runs: int) -> "Rates":
        """Add more simulations, each with its own seed."""
        for seed in range(self.runs, self.runs + runs):
            systems = self.cell.draw(np.random.default_rng([seed, *self.cell.name.encode()]))
            base, better, equal = estimate(systems, Method(seed))
            self._add_interval("score", base.score, truth(self.cell)[0])
            self._add_interval("difference", better.difference, truth(self.cell)[1])
            self._add_test("power", better.difference)
            self._add_test("false alarm", equal.difference)
        self.runs += runs
        return self

    def _add_interval(self, event: str, score: Score, true: float) -> None:
        self._events["no interval"].append(score.low is None)
        if score.low is not None:
            self._events[event].append(score.low <= true <= score.high)
            self._widths[event].append(score.high - score.low)

    def _add_test(self, event: str, gap: Score) -> None:
        is_significant = gap.p is not None and gap.p < SIGNIFICANCE
        self._events[event].append(is_significant)
        if gap.low is not None:
            self._events["disagree"].append(is_significant == (gap.low <= 0 <= gap.high))

    def percent(self, event: str) -> float:
        return 100 * fmean(self._events[event] or [np.nan])

    def error(self, event: str) -> float:
        """Return the Monte Carlo standard error of a percentage."""
        rate = self.percent(event)
        return (rate * (100 - rate) / max(len(self._events[event]), 1)) ** 0.5

    def width(self, event: str) -> float:
        return median(self._widths[event] or [np.nan])

    def room(self) -> dict[str, float]:
        """Return how many points each rate is on the right side of its target."""
        covered = {name: self.percent(name) - LEAST_COVERAGE for name in ("score", "difference")}
        return covered | {"false alarm": MOST_FALSE_ALARMS - self.percent("false alarm")}

    def is_in_doubt(self) -> bool:
        """Return whether a rate misses its target, or meets it by less than one standard error."""
        return any(room < self.error(event) for event, room in self.room().items())
