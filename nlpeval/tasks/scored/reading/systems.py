"""Grouping harness runs into systems, and naming each system by what distinguishes it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.task import FilesBySystem
from nlpeval.inputs.systems.naming import one_system_each, stem, system_names
from nlpeval.tasks.scored.reading.log_files import LogFile
from nlpeval.tasks.scored.reading.runs import HarnessRun, Settings, read_runs
from nlpeval.utils.wording import make_unique

# Settings for hardware and connections, which do not change what a model answers.
_OPERATIONAL = re.compile(
    r"device|batch|parallel|gpu|memory|concurren|connections|retries|timeout|cache|trust_remote"
    r"|max_model_len|url|key|(^|_)token$|secret|password|header"
)


class _SystemRuns(NamedTuple):
    model: tuple[object, ...]
    settings: Settings
    runs: list[HarnessRun]


def runs_by_system(files: Sequence[LogFile]) -> dict[str, list[HarnessRun]]:
    """Group runs that have the same model and settings. A repeated subtask starts a new system."""
    runs, systems = read_runs(files), list[_SystemRuns]()
    models = {run: (run.model, run.files[0].folder, _relevant(run.model_args)) for run in runs}
    for run, model in models.items():
        settings = _settings(run, [other for other in runs if models[other] == model])
        alike = (each.runs for each in systems if (each.model, each.settings) == (model, settings))
        free = (own for own in alike if not any(run.subtasks.keys() & r.subtasks for r in own))
        if run.model and (earlier := next(free, None)):
            earlier.append(run)
        else:
            systems.append(_SystemRuns(model, settings, [run]))
    return dict(zip(_names(systems), (each.runs for each in systems), strict=True))


def group_by_system(files: Sequence[File]) -> FilesBySystem:
    """Sort files that were given without a system's name into systems."""
    given = {LogFile.of(file): file for file in files}
    try:
        systems = runs_by_system([LogFile.of(file) for file in files]).items()
        return {name: tuple(given[f] for run in runs for f in run.files) for name, runs in systems}
    except InputError:  # Reading the files raises this again, at a point where it can be shown.
        return one_system_each(files)


def _relevant(settings: Settings) -> dict[str, str]:
    return {name: str(value) for name, value in settings.items() if not _OPERATIONAL.search(name)}


def _differing(settings: Sequence[Settings]) -> list[str]:
    """Return the names of the settings that do not have the same value everywhere."""
    names = dict.fromkeys(name for each in settings for name in each)
    return [name for name in names if len({str(each.get(name)) for each in settings}) > 1]


def _settings(run: HarnessRun, same_model: Sequence[HarnessRun]) -> Settings:
    """Return a run's model arguments, and the settings that vary between runs of one subtask.

    A setting that only varies between subtasks, such as the number of shots, is part of the task.
    """
    by_subtask: dict[str, list[Settings]] = {}
    for subtask, settings in (pair for other in same_model for pair in other.subtasks.items()):
        by_subtask.setdefault(subtask, []).append(settings)
    names = [name for settings in by_subtask.values() for name in _differing(settings)]
    values = {name: {str(s.get(name, "default")) for s in run.subtasks.values()} for name in names}
    return _relevant({**run.model_args, **{n: ", ".join(sorted(values[n])) for n in names}})


def _names(systems: Sequence[_SystemRuns]) -> list[str]:
    """Give each system the first of its candidate names that no other system has as a candidate."""
    by_file = system_names([each.runs[0].files[0].path for each in systems])
    names = [_possible_names(*each, systems) for each in zip(systems, by_file, strict=True)]
    uses = Counter(name for options in names for name in set(options))
    return make_unique([next((n for n in own if n and uses[n] == 1), own[-1]) for own in names])


def _possible_names(system: _SystemRuns, by_file: str, systems: Sequence[_SystemRuns]) -> list[str]:
    """Return the names that a system could have, from the shortest to the most specific."""
    model, first = system.runs[0].model, system.runs[0].files[0]
    if first.has_members:  # A folder that holds one system is named after it.
        found = runs_by_system(first.logs()).items()
        inside = [name for name, runs in found if any(run.subtasks for run in runs)]
        outside = stem(first.path) if first.suffix == ".zip" else first.path.name
        return [*(inside if len(inside) == 1 else []), outside, by_file or "logs"]
    short = model.rstrip("/").rpartition("/")[2]
    differing = _differing([each.settings for each in systems if each.runs[0].model == model])
    by_settings = " ".join(
        [short, *(f"{n} {system.settings.get(n, 'default')}" for n in differing)]
    )
    if first.stamp:
        folders = first.path.parent.parts[::-1][:2]
        return [short, model, *folders, by_settings, f"{by_settings} {first.stamp[:19]}".strip()]
    return [short, model, by_settings, by_file]
