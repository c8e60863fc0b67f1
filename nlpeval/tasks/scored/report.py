"""The figures that a harness reported, and how it computed them from the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nlpeval.inputs.adapters.inspect_ai import reduced_metric
from nlpeval.inputs.adapters.lm_eval import filtered_metric
from nlpeval.inputs.adapters.logs import Json

Figure = tuple[str, str]  # A subtask or a group, and a metric.


@dataclass(kw_only=True)
class Report:
    """What a harness says about its own run.

    Attributes:
        figures: Its scores.
        aggregations: How it pools the rows, by the subtask and the metric without its filter.
        filters: Each subtask's filters, in the order in which their rows are logged.
        groups: The subtasks and groups that are in each group.
        lower_is_better: Each metric's direction, where it is stated.
        clusters: For each subtask, the field by which its standard error is clustered.
    """

    figures: dict[Figure, float] = field(default_factory=dict)
    aggregations: dict[Figure, str] = field(default_factory=dict)
    filters: dict[str, list[str]] = field(default_factory=dict)
    groups: dict[str, list[str]] = field(default_factory=dict)
    lower_is_better: dict[str, bool] = field(default_factory=dict)
    clusters: dict[str, str] = field(default_factory=dict)

    def __or__(self, other: "Report") -> "Report":
        return Report(**{name: own | getattr(other, name) for name, own in vars(self).items()})


def harness_report(results: Json, subtasks: Sequence[str]) -> Report:
    """Return the report in a results file of lm-evaluation-harness, which may be empty."""
    # Under this name the harness logs a log-likelihood, and not a perplexity.
    report = Report(aggregations={(name, "perplexity"): "perplexity" for name in subtasks})
    for subtask, figures in results.get("results", {}).items():
        for title, value in figures.items():
            name, _, filter_name = title.partition(",")
            if filter_name and isinstance(value, int | float) and not name.endswith("_stderr"):
                report.figures[subtask, filtered_metric(name, filter_name)] = value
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


def inspect_report(log: Json, subtask: str) -> Report:
    """Return the report in the header of an Inspect log."""
    report = Report()
    for score in (log.get("results") or {}).get("scores", ()):
        name, scorer = score["name"], score.get("scorer") or score["name"]
        key = reduced_metric(name if scorer == name else f"{scorer}.{name}", score.get("reducer"))
        for title, metric in score.get("metrics", {}).items():
            if title in ("accuracy", "mean") and isinstance(metric["value"], int | float):
                report.figures[subtask, key] = metric["value"]
            if cluster := (metric.get("params") or metric.get("options") or {}).get("cluster"):
                report.clusters[subtask] = str(cluster)
    return report
