"""Which files are whose. A system is a model's runs, so long as no subtask repeats among them."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.task import FilesBySystem
from nlpeval.core.wording import distinct
from nlpeval.formats.source import Source
from nlpeval.formats.systems import stem, system_names
from nlpeval.tasks.scored import harness, inspect_logs
from nlpeval.tasks.scored.log import Log, parsed

_GLANCE = 2**20
_INSPECT = re.compile(rb'\W*"version"\s*:\s*\d+\s*,\s*"status"\s*:\s*"\w+"\s*,\s*"eval"\s*:')
_INSPECT_KEYS = (b'"eval"', b'"task_version"', b'"model_args"')  # If a tool has reordered them.
_SAMPLES = re.compile(rb'[^\n]*"filtered_resps"\s*:')
_RESULTS = re.compile(rb'\W*"results"\s*:\s*\{')


class Kind(Enum):
    SAMPLES = auto()
    RESULTS = auto()
    INSPECT = auto()
    OTHER = auto()  # A table, a folder or a zip.


@dataclass
class Runs:
    """One system's files."""

    model: str = ""  # Blank if the files do not say.
    folder: str = ""
    subtasks: set[str] = field(default_factory=set)
    files: list[File] = field(default_factory=list)


def source_of(file: File) -> Source:
    return Source(file.name, file.content)


def kind_of(file: File) -> Kind:
    """By its name, or else by how it starts. A pipe can be read only once, so it is not opened."""
    if file.suffix == inspect_logs.SUFFIX:
        return Kind.INSPECT
    if harness.is_samples(file):
        return Kind.SAMPLES
    is_stored = isinstance(file.content, bytes) or os.path.isfile(file.content)
    if file.suffix not in (".json", ".jsonl") or not is_stored:
        return Kind.OTHER
    with source_of(file).open() as stream:
        start = stream.read(_GLANCE)
    if _INSPECT.match(start) or all(key in start for key in _INSPECT_KEYS):
        return Kind.INSPECT
    if harness.is_results(file) and _RESULTS.match(start):
        return Kind.RESULTS
    return Kind.SAMPLES if _SAMPLES.match(start) else Kind.OTHER


def is_log(file: File) -> bool:
    return kind_of(file) is not Kind.OTHER


def logs_in(file: File) -> list[File]:
    """Those of a folder or a zip; any other file stands for itself."""
    source = source_of(file)
    if not source.has_members:
        return [file]
    if logs := [member for member in source.members() if is_log(member)]:
        return list(logs)
    raise source.error(
        "it holds no log of lm-evaluation-harness or Inspect. Give tables of scores one by one."
    )


def _results_of(file: File, among: Sequence[File]) -> harness.Results | None:
    """Those of the file's run: among the files that were given, or else beside it."""
    stamp = harness.stamp_of(file)
    results_files = [
        each for each in among if _run_of(each) == _run_of(file) and harness.is_results(each)
    ]
    if not results_files and isinstance(file.content, Path):
        beside = file.content.parent / f"results_{stamp}.json"
        results_files = [File.from_path(beside)] if os.path.isfile(beside) else []
    if not (stamp and results_files):
        return None
    source = source_of(results_files[0])
    return parsed(harness.Results, source.read(), source)


def _run_of(file: File) -> tuple[str, str]:
    return str(file.path.parent), harness.stamp_of(file) or file.name


def _each_run(files: Sequence[File]) -> list[Runs]:
    runs: dict[object, Runs] = {}
    for place, file in enumerate(files):
        kind, folder = kind_of(file), str(file.path.parent)
        if kind is Kind.INSPECT:
            header = inspect_logs.read_header(source_of(file))
            runs[place] = Runs(header.eval.model, folder, {header.subtask}, [file])
        elif kind is Kind.OTHER:
            runs[place] = Runs(files=[file])
        else:
            if (run := runs.get(_run_of(file))) is None:
                run = runs[_run_of(file)] = Runs(_harness_model(file, files), folder)
            run.files.append(file)
            run.subtasks |= {harness.subtask_of(file)} if kind is Kind.SAMPLES else set()
    return list(runs.values())


def _harness_model(file: File, among: Sequence[File]) -> str:
    if (results := _results_of(file, among)) and results.model_name:
        return results.model_name
    folder = file.path.parent.name  # The harness names it after the model, with `__` for `/`.
    return folder.replace("__", "/") if harness.stamp_of(file) and "__" in folder else ""


def by_model(files: Sequence[File]) -> dict[str, Runs]:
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
    if source_of(first).has_members:
        inside = [name for name, each in by_model(logs_in(first)).items() if each.subtasks]
        outside = stem(first.path) if first.suffix == ".zip" else first.path.name
        return [*(inside if len(inside) == 1 else []), outside, by_file or "logs"]
    model = runs.model.rstrip("/").rpartition("/")[2]
    if stamp := harness.stamp_of(first):
        folders = first.path.parent.parts[::-1]
        return [model, runs.model, *folders[:2], f"{model} {stamp[:19]}".strip()]
    return [model, runs.model, by_file]


def group_by_system(files: Sequence[File]) -> FilesBySystem:
    try:
        return {name: tuple(runs.files) for name, runs in by_model(files).items()}
    except InputError:  # Reading the files says so again, where it can be shown.
        names = system_names([file.path for file in files])
        return {name: (file,) for name, file in zip(names, files, strict=True)}


def read_logs(files: Sequence[File]) -> Iterable[Log]:
    """One for each file of samples."""
    results: dict[tuple[str, str], harness.Results | None] = {}
    for file in files:
        if (kind := kind_of(file)) is Kind.INSPECT:
            yield inspect_logs.read_log(source_of(file))
        elif kind is Kind.SAMPLES:
            if _run_of(file) not in results:
                results[_run_of(file)] = _results_of(file, files)
            yield harness.read_samples(source_of(file), results[_run_of(file)])
