"""One run of a harness: its files, its settings, and what it reported."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nlpeval.inputs.adapters import inspect_ai, lm_eval
from nlpeval.inputs.adapters.logs import Json, parse_json, reading_log
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.scored.kinds import Kind, LogFile
from nlpeval.tasks.scored.report import Report, harness_report, inspect_report

Settings = Mapping[str, object]


@dataclass(eq=False)
class Run:
    """The files of one run. A file that is no log is a run of its own, with no model.

    Attributes:
        model: The model's name; blank if the files do not say.
        model_args: The arguments that the model was loaded with.
        subtasks: Each subtask, with its settings for prompting and sampling.
    """

    files: Sequence[LogFile]
    model: str = ""
    model_args: Settings = field(default_factory=dict)
    subtasks: Mapping[str, Settings] = field(default_factory=dict)
    report: Report = field(default_factory=Report)

    def tables(self) -> Iterator[tuple[str, Table]]:
        """Read the rows of each subtask."""
        for file in self.files:
            if file.kind is Kind.SAMPLES:
                filters = self.report.filters.get(file.subtask, ())
                yield file.subtask, lm_eval.read_samples(file, filters)
            elif file.kind is Kind.INSPECT:
                with inspect_ai.open_log(file) as log:
                    reported = {metric for _, metric in self.report.figures}
                    yield next(iter(self.subtasks)), inspect_ai.read_log(file, log, reported)


def read_runs(files: Sequence[LogFile]) -> list[Run]:
    """Sort files into runs, and read what each run says about itself."""
    of_run: dict[object, list[LogFile]] = {}
    for place, file in enumerate(files):
        is_harness = file.kind in (Kind.SAMPLES, Kind.RESULTS)
        of_run.setdefault(file.run if is_harness else place, []).append(file)
    readers = {Kind.OTHER: Run, Kind.INSPECT: _inspect_run}
    return [readers.get(own[0].kind, _harness_run)(own) for own in of_run.values()]


def _inspect_run(files: Sequence[LogFile]) -> Run:
    with inspect_ai.open_log(files[0]) as log:
        run, subtask = log["eval"], log["eval"]["task"].rpartition("/")[2]
        settings = run.get("task_args", {}) | run.get("model_generate_config", {})
        subtasks = {subtask: settings | log.get("plan", {}).get("config", {})}
        model_args = _arguments(run.get("model_args"))
        return Run(files, str(run["model"]), model_args, subtasks, inspect_report(log, subtask))


def _harness_run(files: Sequence[LogFile]) -> Run:
    """The results file is among the files, or else lies beside them with the same time stamp."""
    first, candidates = files[0], list(files)
    if first.stamp and isinstance(first.content, Path):
        candidates += map(LogFile.from_path, first.content.parent.glob(f"*_{first.stamp}.json"))
    source = next((file for file in candidates if file.kind is Kind.RESULTS), None)
    folder = first.path.parent.name  # The harness names it after the model, with `__` for `/`.
    by_folder = folder.replace("__", "/") if first.stamp and "__" in folder else ""
    names = [file.subtask for file in files if file.kind is Kind.SAMPLES]
    with reading_log(source or first):
        results = parse_json(source.read()) if source else {}
        model = str(results.get("model_name") or by_folder)
        model_args = _arguments(results.get("config", {}).get("model_args"))
        subtasks = {name: _harness_settings(results, name) for name in names}
        return Run(files, model, model_args, subtasks, harness_report(results, names))


def _harness_settings(results: Json, subtask: str) -> Settings:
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
