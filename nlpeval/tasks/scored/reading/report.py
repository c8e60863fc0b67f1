"""The totals that a harness reported for a run, and how it computed them from the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nlpeval.inputs.adapters.inspect_ai import reduced_metric
from nlpeval.inputs.adapters.lm_eval import filtered_metric
from nlpeval.inputs.adapters.logs import Json

ScoreKey = tuple[str, str]  # A subtask or a group of subtasks, and a metric.


def base_metric(metric: str) -> str:
    """Return a metric's name without its filter or reducer, as `acc` for `acc,strict-match`."""
    return metric.partition(",")[0]


@dataclass(kw_only=True)
class HarnessReport:
    """What a harness says about its own run. Reports are merged with `|`.

    Attributes:
        totals: The scores that it reported.
        aggregations: How it combines the rows' values, by subtask and base metric.
        filters: Each subtask's filters, in the order in which their rows are logged.
        groups: The subtasks and groups that are in each group.
        lower_is_better: Each base metric's direction, where it is stated.
        clusters: For each subtask, the field by which its standard error is clustered.
    """

    totals: dict[ScoreKey, float] = field(default_factory=dict)
    aggregations: dict[ScoreKey, str] = field(default_factory=dict)
    filters: dict[str, list[str]] = field(default_factory=dict)
    groups: dict[str, list[str]] = field(default_factory=dict)
    lower_is_better: dict[str, bool] = field(default_factory=dict)
    clusters: dict[str, str] = field(default_factory=dict)

    def __or__(self, other: "HarnessReport") -> "HarnessReport":
        return HarnessReport(**{key: own | getattr(other, key) for key, own in vars(self).items()})

    def aggregation(self, subtask: str, metric: str) -> str:
        """Return the aggregation in the subtask's configuration, or a blank if it has none."""
        return self.aggregations.get((subtask, base_metric(metric)), "")

    def subtasks_in(self, name: str) -> list[str]:
        """Return the subtasks of a group and of its subgroups. A subtask returns itself."""
        names = [name]
        for each in names:
            names += [member for member in self.groups.get(each, ()) if member not in names]
        return [each for each in names if each not in self.groups]


def harness_report(results: Json, subtasks: Sequence[str]) -> HarnessReport:
    """Read the report in a results file of lm-evaluation-harness, which may be empty."""
    # Under this name the harness logs a log-likelihood, and not a perplexity.
    report = HarnessReport(aggregations={(name, "perplexity"): "perplexity" for name in subtasks})
    for subtask, totals in results.get("results", {}).items():
        for title, value in totals.items():
            name, _, filter_name = title.partition(",")
            if filter_name and isinstance(value, int | float) and not name.endswith("_stderr"):
                report.totals[subtask, filtered_metric(name, filter_name)] = value
                report.filters.setdefault(subtask, []).append(filter_name)
    for subtask, task in results.get("configs", {}).items():
        if filters := task.get("filter_list"):
            report.filters[subtask] = [str(each["name"]) for each in filters]
        for each in task.get("metric_list") or ():
            if aggregation := each.get("aggregation"):
                report.aggregations[subtask, str(each["metric"]).lower()] = str(aggregation)
    groups = results.get("group_subtasks", {}).items()
    report.groups = {name: list(map(str, members)) for name, members in groups if members}
    for directions in filter(None, results.get("higher_is_better", {}).values()):
        stated = (name for name in directions if directions[name] is not None)
        report.lower_is_better |= {name.lower(): not directions[name] for name in stated}
    return report


def inspect_report(log: Json, subtask: str) -> HarnessReport:
    """Read the report in the header of an Inspect log."""
    report = HarnessReport()
    for score in (log.get("results") or {}).get("scores", ()):
        name, scorer = score["name"], score.get("scorer") or score["name"]
        key = reduced_metric(name if scorer == name else f"{scorer}.{name}", score.get("reducer"))
        for title, metric in score.get("metrics", {}).items():
            if title in ("accuracy", "mean") and isinstance(metric["value"], int | float):
                report.totals[subtask, key] = metric["value"]
            if cluster := (metric.get("params") or metric.get("options") or {}).get("cluster"):
                report.clusters[subtask] = str(cluster)
    return report
