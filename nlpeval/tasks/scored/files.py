"""Which files are whose. A system is a model's runs, so long as no subtask repeats among them."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.task import FilesBySystem
from nlpeval.core.wording import distinct
from nlpeval.formats.systems import stem, system_names
from nlpeval.tasks.scored import harness, inspect_logs
from nlpeval.tasks.scored.kinds import Kind, LogFile
from nlpeval.tasks.scored.log import Log, UnscoredLogError
from nlpeval.tasks.scored.schemas import parsed


@dataclass
class Runs:
    """One system's files."""

    model: str = ""  # Blank if the files do not say.
    folder: str = ""
    subtasks: set[str] = field(default_factory=set)
    files: list[LogFile] = field(default_factory=list)


def _results_of(file: LogFile, among: Sequence[LogFile]) -> harness.Results | None:
    """Those of the file's run: among the files that were given, or else beside it."""
    results_files = [each for each in among if each.run == file.run and not each.subtask]
    if not results_files and isinstance(file.content, Path):
        beside = file.content.parent / f"results_{file.stamp}.json"
        results_files = [LogFile.from_path(beside)] if os.path.isfile(beside) else []
    if not (file.stamp and results_files):
        return None
    return parsed(harness.Results, results_files[0].read(), results_files[0])


def _each_run(files: Sequence[LogFile]) -> list[Runs]:
    runs: dict[object, Runs] = {}
    for place, file in enumerate(files):
        kind, folder = file.kind, str(file.path.parent)
        if kind is Kind.INSPECT:
            header = inspect_logs.read_header(file)
            runs[place] = Runs(header.eval.model, folder, {header.subtask}, [file])
        elif kind is Kind.OTHER:
            runs[place] = Runs(files=[file])
        else:
            if (run := runs.get(file.run)) is None:
                run = runs[file.run] = Runs(_harness_model(file, files), folder)
            run.files.append(file)
            run.subtasks |= {file.subtask} if kind is Kind.SAMPLES else set()
    return list(runs.values())


def _harness_model(file: LogFile, among: Sequence[LogFile]) -> str:
    if (results := _results_of(file, among)) and results.model_name:
        return results.model_name
    folder = file.path.parent.name  # The harness names it after the model, with `__` for `/`.
    return folder.replace("__", "/") if file.stamp and "__" in folder else ""


def by_model(files: Sequence[LogFile]) -> dict[str, Runs]:
    systems: list[Runs] = []
    for run in _each_run(files):
        alike = (each for each in systems if (each.model, each.folder) == (run.model, run.folder))
        earlier = next((each for each in alike if not each.subtasks & run.subtasks), None)
        if run.model and earlier:
            earlier.files += run.files
            earlier.subtasks |= run.subtasks
        else:
            systems.append(run)
    return dict(zip(_names(systems), systems, strict=True))


def _names(systems: Sequence[Runs]) -> list[str]:
    """Each has the first of its possible names that no other has."""
    by_file = system_names([each.files[0].path for each in systems])
    names = [_possible_names(each, name) for each, name in zip(systems, by_file, strict=True)]
    uses = Counter(name for options in names for name in set(options))
    return distinct(
        [next((n for n in options if n and uses[n] == 1), options[-1]) for options in names]
    )


def _possible_names(runs: Runs, by_file: str) -> list[str]:
    first = runs.files[0]
    if first.has_members:
        inside = [name for name, each in by_model(first.logs()).items() if each.subtasks]
        outside = stem(first.path) if first.suffix == ".zip" else first.path.name
        return [*(inside if len(inside) == 1 else []), outside, by_file or "logs"]
    model = runs.model.rstrip("/").rpartition("/")[2]
    if stamp := first.stamp:
        folders = first.path.parent.parts[::-1]
        return [model, runs.model, *folders[:2], f"{model} {stamp[:19]}".strip()]
    return [model, runs.model, by_file]


def group_by_system(files: Sequence[File]) -> FilesBySystem:
    given = {LogFile.of(file): file for file in files}
    try:
        systems = by_model([LogFile.of(file) for file in files])
        return {name: tuple(given[file] for file in runs.files) for name, runs in systems.items()}
    except InputError:  # Reading the files says so again, where it can be shown.
        names = system_names([file.path for file in files])
        return {name: (file,) for name, file in zip(names, files, strict=True)}


def read_logs(files: Sequence[LogFile], unscored: list[UnscoredLogError]) -> Iterable[Log]:
    """One for each file of samples. Why a log has no scores goes to `unscored`."""
    results: dict[tuple[str, str], harness.Results | None] = {}
    for file in files:
        if file.kind is Kind.INSPECT:
            try:
                yield inspect_logs.read_log(file)
            except UnscoredLogError as error:
                unscored.append(error)
        elif file.kind is Kind.SAMPLES:
            if file.run not in results:
                results[file.run] = _results_of(file, files)
            yield harness.read_samples(file, results[file.run])
