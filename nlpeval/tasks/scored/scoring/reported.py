"""Checking that the logged rows give the totals that the harness reported."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from nlpeval.core.notices import Notice, notice_about, warning_about
from nlpeval.tasks.scored.reading.report import HarnessReport, ScoreKey
from nlpeval.tasks.scored.reading.rows import LoggedRow, LoggedValue
from nlpeval.tasks.scored.scoring.aggregations import aggregate, aggregation_of, is_registered
from nlpeval.utils.wording import listed


@dataclass
class TotalsCheck:
    """The outcome of recomputing, from the logged rows, the totals that the harness reported.

    Attributes:
        custom: The scores that the task's own code aggregates in a way that we cannot reproduce.
        groups: The groups of subtasks that have a reported total.
        by_size: Whether a group weights its subtasks by size, for groups whose totals show it.
        notices: The notices that name each total that was not reproduced.
    """

    custom: list[ScoreKey] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    by_size: dict[str, bool] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def add(self, system: str, rows: Sequence[LoggedRow], report: HarnessReport) -> None:
        """Recompute each total in a system's report from its rows, and record the outcome."""
        values: dict[ScoreKey, list[LoggedValue]] = {}
        for row in rows:
            for metric, value in row.scores.items():
                values.setdefault((row.subtask, metric), []).append(value)
        differing, absent = [], []
        for (name, metric), theirs in report.totals.items():
            parts = [(s, metric) for s in report.subtasks_in(name) if (s, metric) in report.totals]
            if not parts or not all(part in values for part in parts):
                absent.append(f"{metric} on {name}")
                continue
            configured = report.aggregation(name, metric)
            if name in report.groups:
                sizes = {part: len(values[part]) for part in parts}
                ours: float | None = self._group_total(name, sizes, report, theirs)
            else:
                ours = _subtask_total(metric, values[name, metric], configured)
            if ours is None or _agree(ours, theirs) or _agree(100 * ours, theirs):
                continue
            if configured and not is_registered(configured):
                self.custom.append((name, metric))
            else:
                differing.append(f"{metric} on {name} is {ours:.4f}, not {theirs:.4f}")
        if differing:
            statement = (
                "the score recomputed from the logged rows differs from the one that the harness "
                "reported. The log may be incomplete."
            )
            code, evidence = "differs-from-reported", listed(differing)
            self.notices.append(warning_about(system, code, statement, evidence=evidence))
        if absent:
            statement = (
                "some reported scores were not recomputed, because the logs lack their rows."
            )
            code, evidence = "not-reproduced", listed(absent)
            self.notices.append(notice_about(system, code, statement, evidence=evidence))

    def _group_total(
        self, group: str, sizes: Mapping[ScoreKey, int], report: HarnessReport, theirs: float
    ) -> float:
        """Average a group's subtasks, weighting them by size or equally as the harness did.

        The log does not say which, so use the one that reproduces the reported total, `theirs`.
        """
        totals = [report.totals[part] for part in sizes]
        weighted, plain = fmean(totals, list(sizes.values())), fmean(totals)
        self.groups.append(group)
        if _agree(weighted, theirs) != _agree(plain, theirs):
            self.by_size.setdefault(group, _agree(weighted, theirs))
        return weighted if self.by_size.get(group, True) else plain


def _subtask_total(metric: str, values: Sequence[LoggedValue], configured: str) -> float | None:
    """Return a subtask's score on the harness's scale, where shares run from 0 to 1."""
    measures = aggregate(aggregation_of(metric, values[0], configured), [values])
    if not measures or (value := measures[0].value()) is None:
        return None
    return value / 100 if measures[0].ceiling == 100 or not measures[0].scores_rows else value


def _agree(ours: float, theirs: float) -> bool:
    return math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-6)
