"""Sorting log files into runs, and reading each run's model, settings and reported totals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nlpeval.inputs.adapters import inspect_ai, lm_eval
from nlpeval.inputs.adapters.logs import Json, parse_json, reading_log
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.scored.reading.log_files import LogFile
from nlpeval.tasks.scored.reading.report import HarnessReport, harness_report, inspect_report

Settings = Mapping[str, object]


@dataclass(eq=False)
class HarnessRun:
    """One run of a harness. A table counts as a run too, with no model if none is known.

    Attributes:
        files: The files that the run wrote.
        model: The model's name, or a blank if the files do not give it.
        model_args: The arguments that the model was loaded with.
        subtasks: Each subtask, with its settings for prompting and sampling.
        report: The totals that the harness reported.
    """

    files: Sequence[LogFile]
    model: str = ""
    model_args: Settings = field(default_factory=dict)
    subtasks: Mapping[str, Settings] = field(default_factory=dict)
    report: HarnessReport = field(default_factory=HarnessReport)

    def tables(self) -> Iterator[Table]:
        """Read a table of rows for each subtask."""
        for file in self.files:
            if file.kind == "samples":
                filters = self.report.filters.get(file.subtask, ())
                yield lm_eval.read_samples(file, file.subtask, filters)
            elif file.kind == "inspect":
                with inspect_ai.open_log(file) as log:
                    yield inspect_ai.read_log(file, log, {key for _, key in self.report.totals})


def read_runs(files: Sequence[LogFile]) -> list[HarnessRun]:
    """Sort files into runs. lm-evaluation-harness gives a run's files one folder and time stamp."""
    by_run: dict[object, list[LogFile]] = {}
    for place, file in enumerate(files):
        run = file.path.parent, file.stamp or file.name
        by_run.setdefault(run if file.kind in ("samples", "results") else place, []).append(file)
    readers = {None: _table_run, "inspect": _inspect_run}
    return [readers.get(own[0].kind, _lm_eval_run)(own) for own in by_run.values()]


def _table_run(files: Sequence[LogFile]) -> HarnessRun:
    origin = files[0].origin
    return (
        HarnessRun(files, origin.model, {}, {origin.subtask: {}}) if origin else HarnessRun(files)
    )


def _inspect_run(files: Sequence[LogFile]) -> HarnessRun:
    with inspect_ai.open_log(files[0]) as log:
        run, subtask = log["eval"], inspect_ai.task_name(log)
        settings = run.get("task_args", {}) | run.get("model_generate_config", {})
        subtasks = {subtask: settings | log.get("plan", {}).get("config", {})}
        model, model_args = str(run["model"]), _arguments(run.get("model_args"))
        return HarnessRun(files, model, model_args, subtasks, inspect_report(log, subtask))


def _lm_eval_run(files: Sequence[LogFile]) -> HarnessRun:
    """Read a run's results file, which is among its files or in their folder."""
    first, candidates = files[0], list(files)
    if first.stamp and isinstance(first.content, Path):
        candidates += map(LogFile.from_path, first.content.parent.glob(f"*_{first.stamp}.json"))
    source = next((file for file in candidates if file.kind == "results"), None)
    folder = first.path.parent.name  # The harness names it after the model, with `__` for `/`.
    by_folder = folder.replace("__", "/") if first.stamp and "__" in folder else ""
    names = [file.subtask for file in files if file.kind == "samples"]
    with reading_log(source or first):
        results = parse_json(source.read()) if source else {}
        model = str(results.get("model_name") or by_folder)
        model_args = _arguments(results.get("config", {}).get("model_args"))
        subtasks = {name: _lm_eval_settings(results, name) for name in names}
        return HarnessRun(files, model, model_args, subtasks, harness_report(results, names))


def _lm_eval_settings(results: Json, subtask: str) -> Settings:
    run, task = results.get("config", {}), results.get("configs", {}).get(subtask, {})
    return {
        **_arguments(task.get("generation_kwargs")),
        **_arguments(run.get("gen_kwargs")),
        "shots": task.get("num_fewshot") or 0,
        "chat template": bool(results.get("chat_template")),
        "system instruction": (results.get("system_instruction_sha") or "none")[:8],
        "seed": run.get("random_seed"),
        "fewshot_seed": run.get("fewshot_seed"),
    }


def _arguments(value: str | Json | None) -> Json:
    """Parse arguments that were given as `a=1,b=2`, or as a dictionary."""
    if not isinstance(value, str):
        return dict(value or {})
    pairs = (each.partition("=") for each in value.split(",") if each)
    return {name.strip(): setting for name, _, setting in pairs}
