"""Check the scores against the figures that a harness reported, and weight its groups as it did."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from nlpeval.core.notices import Notice, about, warning_about
from nlpeval.core.wording import listed
from nlpeval.tasks.scored.log import Log, Logged, Report
from nlpeval.tasks.scored.measures import aggregation_of, as_logged, is_registered, measures_of

Figure = tuple[str, str]  # A subtask or a group, and a metric.


@dataclass
class Reproduction:
    """How one system's rows compare with its harness's figures.

    Attributes:
        differing: The figures for which the rows give another value, with that value.
        custom: The figures that the task's own code pools in a way that we cannot reproduce.
        absent: The figures whose rows are not all in the logs.
        by_size: For each group's figure, whether its subtasks are weighted by their sizes.
    """

    differing: dict[Figure, float] = field(default_factory=dict)
    custom: list[Figure] = field(default_factory=list)
    absent: list[Figure] = field(default_factory=list)
    by_size: dict[Figure, bool] = field(default_factory=dict)


def configured(report: Report, subtask: str, metric: str) -> str:
    """Return the aggregation that a subtask's configuration gives a metric; blank if none."""
    return report.aggregations.get((subtask, metric.partition(",")[0]), "")


def leaves(report: Report, name: str) -> list[str]:
    """Return the subtasks of a group and of the groups in it. A subtask is its own only leaf."""
    names = [name]
    for each in names:
        names += [member for member in report.groups.get(each, ()) if member not in names]
    return [each for each in names if each not in report.groups]


def reproduce(log: Log) -> Reproduction:
    """Compute each reported figure from the system's own rows."""
    report, result = log.report, Reproduction()
    values: dict[Figure, list[Logged]] = {}
    for (subtask, _), row in log.rows.items():
        for metric, value in row.scores.items():
            values.setdefault((subtask, metric), []).append(value)
    for figure, theirs in report.figures.items():
        name, metric = figure
        parts = [
            (leaf, metric) for leaf in leaves(report, name) if (leaf, metric) in report.figures
        ]
        if not parts or not all(part in values for part in parts):
            result.absent.append(figure)
        elif name in report.groups:
            # The results file does not record `weight_by_size`, but the group's figure shows it.
            scores = [report.figures[part] for part in parts]
            weighted = float(np.average(scores, weights=[len(values[part]) for part in parts]))
            result.by_size[figure] = _agree(weighted, theirs) or not _agree(np.mean(scores), theirs)
            if result.by_size[figure] and not _agree(weighted, theirs):
                result.differing[figure] = weighted
        else:
            setting = configured(report, *figure)
            aggregation = aggregation_of(metric.partition(",")[0], values[figure][0], setting)
            measures = measures_of(aggregation, [values[figure]])
            ours = as_logged(measures[0]) if measures else None
            if ours is None or _agree(ours, theirs) or _agree(100 * ours, theirs):
                continue
            if setting and not is_registered(setting):
                result.custom.append(figure)
            else:
                result.differing[figure] = ours
    return result


def _agree(ours: float | np.floating, theirs: float) -> bool:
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
        yield about(system, "not-reproduced", statement, evidence=evidence)
