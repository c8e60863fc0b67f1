"""Sort the files of harness runs into systems, and name each system by what sets it apart."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.task import FilesBySystem
from nlpeval.core.wording import distinct
from nlpeval.formats.systems import stem, system_names
from nlpeval.tasks.scored import harness, inspect_logs
from nlpeval.tasks.scored.harness_results import Results
from nlpeval.tasks.scored.kinds import Kind, LogFile
from nlpeval.tasks.scored.log import Log, UnscoredLogError
from nlpeval.tasks.scored.schemas import parsed

Settings = Mapping[str, object]
# Settings for hardware and connections, which do not change what a model answers.
_OPERATIONAL = re.compile(
    r"device|batch|parallel|gpu|memory|concurren|connections|retries|timeout|cache|trust_remote"
    r"|max_model_len|url|key|(^|_)token$|secret|password|header"
)


@dataclass
class Run:
    """The files of one run of a harness, or of all the runs of one system.

    Attributes:
        model: The model's name; blank if the files do not say.
        model_args: The arguments that the model was loaded with.
        subtasks: Each subtask, with its settings for prompting and sampling.
        settings: The model's arguments, and the subtasks' settings that tell systems apart.
    """

    files: list[LogFile]
    model: str = ""
    model_args: Settings = field(default_factory=dict)
    subtasks: dict[str, Settings] = field(default_factory=dict)
    settings: Settings = field(default_factory=dict)

    @property
    def model_key(self) -> tuple[object, ...]:
        return self.model, self.files[0].path.parent, _without_operational(self.model_args)


def _without_operational(settings: Settings) -> dict[str, str]:
    return {name: str(value) for name, value in settings.items() if not _OPERATIONAL.search(name)}


def _results_of(file: LogFile, among: Sequence[LogFile]) -> Results:
    """Read the results file of a samples file's run, which was given or else lies beside it."""
    found = [each for each in among if each.run == file.run and each.kind is Kind.RESULTS]
    if not found and file.stamp and isinstance(file.content, Path):
        beside = map(LogFile.from_path, sorted(file.content.parent.glob(f"*_{file.stamp}.json")))
        found = [each for each in beside if each.kind is Kind.RESULTS]
    return parsed(Results, found[0].read(), found[0]) if found else Results()


def _each_run(files: Sequence[LogFile]) -> list[Run]:
    of_run: dict[object, list[LogFile]] = {}
    for place, file in enumerate(files):
        is_harness = file.kind in (Kind.SAMPLES, Kind.RESULTS)
        of_run.setdefault(file.run if is_harness else place, []).append(file)
    return list(map(_run, of_run.values()))


def _run(files: list[LogFile]) -> Run:
    first = files[0]
    if first.kind is Kind.OTHER:
        return Run(files)
    if first.kind is Kind.INSPECT:
        header = inspect_logs.read_header(first)
        subtasks: dict[str, Settings] = {header.subtask: header.settings}
        return Run(files, header.eval.model, header.eval.model_args, subtasks)
    results = _results_of(first, files)
    folder = first.path.parent.name  # The harness names it after the model, with `__` for `/`.
    by_folder = folder.replace("__", "/") if first.stamp and "__" in folder else ""
    names = (file.subtask for file in files if file.kind is Kind.SAMPLES)
    subtasks = {name: results.settings(name) for name in names}
    return Run(files, results.model_name or by_folder, results.model_args, subtasks)


def _differing(settings: Sequence[Settings]) -> list[str]:
    """Return the names of the settings that are not the same in all."""
    names = dict.fromkeys(name for each in settings for name in each)
    return [name for name in names if len({str(each.get(name)) for each in settings}) > 1]


def _system_settings(run: Run, runs: Sequence[Run]) -> Settings:
    """Return a run's model arguments, and the settings that vary between runs of one subtask.

    A setting that only varies between subtasks, such as the number of shots, is part of the task.
    """
    by_subtask: dict[str, list[Settings]] = {}
    for other in runs:
        for subtask, settings in other.subtasks.items():
            by_subtask.setdefault(subtask, []).append(settings)
    varied = {
        name: ", ".join(sorted({str(each.get(name, "default")) for each in run.subtasks.values()}))
        for settings in by_subtask.values()
        for name in _differing(settings)
    }
    return _without_operational({**run.model_args, **varied})


def by_model(files: Sequence[LogFile]) -> dict[str, Run]:
    """Merge the runs of one model with the same settings, until a subtask repeats."""
    runs, systems = _each_run(files), list[Run]()
    keys = [run.model_key for run in runs]
    for run, key in zip(runs, keys, strict=True):
        same_model = [other for other, its in zip(runs, keys, strict=True) if its == key]
        run.settings = _system_settings(run, same_model)
    for run, key in zip(runs, keys, strict=True):
        alike = (each for each in systems if (each.model_key, each.settings) == (key, run.settings))
        earlier = next((each for each in alike if not each.subtasks.keys() & run.subtasks), None)
        if run.model and earlier:
            earlier.files += run.files
            earlier.subtasks |= run.subtasks
        else:
            systems.append(run)
    return dict(zip(_names(systems), systems, strict=True))


def _names(systems: Sequence[Run]) -> list[str]:
    """Give each system the first of its possible names that no other has."""
    by_file = system_names([each.files[0].path for each in systems])
    names = [_possible_names(*each, systems) for each in zip(systems, by_file, strict=True)]
    uses = Counter(name for options in names for name in set(options))
    return distinct(
        [next((n for n in options if n and uses[n] == 1), options[-1]) for options in names]
    )


def _possible_names(run: Run, by_file: str, systems: Sequence[Run]) -> list[str]:
    first = run.files[0]
    if first.has_members:
        inside = [name for name, each in by_model(first.logs()).items() if each.subtasks]
        outside = stem(first.path) if first.suffix == ".zip" else first.path.name
        return [*(inside if len(inside) == 1 else []), outside, by_file or "logs"]
    model = run.model.rstrip("/").rpartition("/")[2]
    differing = _differing([each.settings for each in systems if each.model == run.model])
    settings = (f"{name} {run.settings.get(name, 'default')}" for name in differing)
    by_settings = " ".join([model, *settings])
    if stamp := first.stamp:
        folders = first.path.parent.parts[::-1]
        return [model, run.model, *folders[:2], by_settings, f"{by_settings} {stamp[:19]}".strip()]
    return [model, run.model, by_settings, by_file]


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
    results: dict[tuple[str, str], Results] = {}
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
