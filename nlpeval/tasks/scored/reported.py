"""Check the scores against the figures that a harness reported."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from nlpeval.core.notices import Notice, notice_about, warning_about
from nlpeval.tasks.scored.groups import leaves
from nlpeval.tasks.scored.measures import aggregation_of, as_logged, is_registered, measures_of
from nlpeval.tasks.scored.report import Figure, Report
from nlpeval.tasks.scored.rows import Logged, Row
from nlpeval.utils.wording import listed


@dataclass
class Reproduction:
    """How one system's rows compare with its harness's figures.

    Attributes:
        differing: The figures for which the rows give another value, with that value.
        custom: The figures that the task's own code pools in a way that we cannot reproduce.
        absent: The figures whose rows are not all in the logs.
        by_size: For each group that has a score, whether its subtasks are weighted by their sizes.
    """

    differing: dict[Figure, float] = field(default_factory=dict)
    custom: list[Figure] = field(default_factory=list)
    absent: list[Figure] = field(default_factory=list)
    by_size: dict[str, bool] = field(default_factory=dict)


def configured(report: Report, subtask: str, metric: str) -> str:
    """Return the aggregation that a subtask's configuration gives a metric; blank if none."""
    return report.aggregations.get((subtask, metric.partition(",")[0]), "")


def reproduce(rows: Sequence[Row], report: Report) -> Reproduction:
    """Compute each reported figure from the system's own rows."""
    result = Reproduction()
    values: dict[Figure, list[Logged]] = {}
    for row in rows:
        for metric, value in row.scores.items():
            values.setdefault((row.subtask, metric), []).append(value)
    of_groups: dict[str, dict[Figure, tuple[float, float]]] = {}
    for figure, theirs in report.figures.items():
        name, metric = figure
        members = ((leaf, metric) for leaf in leaves(report, name))
        parts = [part for part in members if part in report.figures]
        if not parts or not all(part in values for part in parts):
            result.absent.append(figure)
        elif name in report.groups:
            scores = [report.figures[part] for part in parts]
            sizes = [len(values[part]) for part in parts]
            of_groups.setdefault(name, {})[figure] = fmean(scores), fmean(scores, sizes)
        elif (ours := _score(values[figure], report, figure)) is not None:
            setting = configured(report, *figure)
            if _agree(ours, theirs) or _agree(100 * ours, theirs):
                continue
            if setting and not is_registered(setting):
                result.custom.append(figure)
            else:
                result.differing[figure] = ours
    for name, means in of_groups.items():
        # The results file does not record `weight_by_size`, but the group's figures show it.
        plain, weighted = (
            {
                key: own[way]
                for key, own in means.items()
                if not _agree(own[way], report.figures[key])
            }
            for way in (0, 1)
        )
        result.by_size[name] = len(weighted) <= len(plain)
        result.differing |= weighted if result.by_size[name] else plain
    return result


def _score(values: Sequence[Logged], report: Report, figure: Figure) -> float | None:
    """Return a subtask's score on the harness's scale, if its rows can be pooled."""
    name = figure[1].partition(",")[0]
    measures = measures_of(aggregation_of(name, values[0], configured(report, *figure)), [values])
    return as_logged(measures[0]) if measures else None


def _agree(ours: float, theirs: float) -> bool:
    return math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-6)


def reproduction_notices(
    system: str, result: Reproduction, figures: Mapping[Figure, float]
) -> Iterator[Notice]:
    """Yield the notices that name each figure that was not reproduced."""
    if result.differing:
        statement = (
            "the rows do not give the figure that the harness reported. Check that the log is "
            "complete."
        )
        evidence = listed(
            f"{metric} on {name} is {ours:.4f}, not {figures[name, metric]:.4f}"
            for (name, metric), ours in result.differing.items()
        )
        yield warning_about(system, "differs-from-reported", statement, evidence=evidence)
    if result.absent:
        statement = (
            "some reported figures are not reproduced, because their rows are not in the logs."
        )
        evidence = listed(f"{metric} on {name}" for name, metric in result.absent)
        yield notice_about(system, "not-reproduced", statement, evidence=evidence)
