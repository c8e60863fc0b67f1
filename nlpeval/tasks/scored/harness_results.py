"""The results file of lm-evaluation-harness: a run's settings, and the figures that it reported."""

from typing import Any

from pydantic import BaseModel

from nlpeval.tasks.scored.log import Report

NO_FILTER = "none"


class _Metric(BaseModel):
    metric: Any = ""
    aggregation: Any = None  # A registered name, or the source code of the task's own function.


class _Filter(BaseModel):
    name: str


class _Task(BaseModel):
    metric_list: list[_Metric] | None = None
    filter_list: list[_Filter] | None = None
    num_fewshot: int | None = None
    generation_kwargs: dict[str, Any] | None = None


class _Config(BaseModel):
    model_args: str | dict[str, Any] | None = None
    gen_kwargs: str | dict[str, Any] | None = None
    random_seed: int | None = None
    fewshot_seed: int | None = None


class Results(BaseModel):
    """The fields that are read."""

    results: dict[str, dict[str, Any]] = {}
    model_name: str | None = None
    config: _Config = _Config()
    configs: dict[str, _Task] = {}
    group_subtasks: dict[str, list[str]] = {}
    higher_is_better: dict[str, dict[str, bool | None] | None] = {}
    chat_template: str | None = None
    system_instruction_sha: str | None = None

    @property
    def model_args(self) -> dict[str, Any]:
        return _arguments(self.config.model_args)

    def settings(self, subtask: str) -> dict[str, Any]:
        """Return how the model was prompted and sampled on a subtask."""
        task = self.configs.get(subtask, _Task())
        return {
            **(task.generation_kwargs or {}),
            **_arguments(self.config.gen_kwargs),
            "shots": task.num_fewshot or 0,
            "chat template": bool(self.chat_template),
            "system instruction": self.system_instruction_sha,
            "seed": self.config.random_seed,
            "fewshot_seed": self.config.fewshot_seed,
        }

    def filters(self, subtask: str) -> list[str]:
        """Return a subtask's filters, in the order in which their rows are logged."""
        if listed := self.configs.get(subtask, _Task()).filter_list:
            return [each.name for each in listed]
        titles = self.results.get(subtask, {})
        return list(dict.fromkeys(title.partition(",")[2] for title in titles if "," in title))

    def report(self) -> Report:
        """Return the reported figures, and how they were computed from the rows."""
        report = Report(groups={name: each for name, each in self.group_subtasks.items() if each})
        for subtask, figures in self.results.items():
            for title, value in figures.items():
                name, _, filter_name = title.partition(",")
                if filter_name and isinstance(value, int | float) and not name.endswith("_stderr"):
                    report.figures[subtask, metric_key(name, filter_name)] = value
        for subtask, task in self.configs.items():
            for each in task.metric_list or ():
                if each.aggregation:
                    report.aggregations[subtask, str(each.metric).lower()] = str(each.aggregation)
        for directions in filter(None, self.higher_is_better.values()):
            told = (name for name in directions if directions[name] is not None)
            report.lower_is_better |= {name.lower(): not directions[name] for name in told}
        return report


def metric_key(name: str, filter_name: str) -> str:
    """Return the name of a metric under a filter, as in `exact_match,strict-match`."""
    return (name if filter_name == NO_FILTER else f"{name},{filter_name}").lower()


def _arguments(value: str | dict[str, Any] | None) -> dict[str, Any]:
    """Parse arguments that were given as `a=1,b=2`, or as a dictionary."""
    if not isinstance(value, str):
        return value or {}
    pairs = (each.partition("=") for each in value.split(",") if each)
    return {name.strip(): setting for name, _, setting in pairs}
