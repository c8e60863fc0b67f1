"""Converting a command line to a `Request`, and a request or a suggested fix back to flags."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from nlpeval.core.files import Data, File
from nlpeval.core.notices import (
    ChooseColumn,
    InputError,
    Remedy,
    SelectRows,
    SetForEach,
    SetOption,
    TuneMetric,
)
from nlpeval.core.options import COLUMNS, GROUP_RUNS, Option, Slot, Switch
from nlpeval.core.request import Request
from nlpeval.core.task import Task
from nlpeval.core.view import View, selection_text
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import add_setting
from nlpeval.tasks.arguments import (
    PerSystem,
    named_after_files,
    owner_to_name,
    request_for,
)
from nlpeval.tasks.common.runs import groups_of
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import quoted


def parse(task: Task[object], words: Mapping[str, Sequence[str]]) -> Request:
    """Build the request for a command.

    Args:
        task: The command's task.
        words: What was typed for each slot and option. `NAME=` before a file or a value gives it
            to one system.
    """
    words = {name: given for name, given in words.items() if given}
    # A task in a family ignores the options that it lacks, or refuses them.
    arguments: dict[str, object] = {name: words.get(name) for name in task.refuses}
    systems: Mapping[str, Sequence[File]] = {}
    for slot in (slot for slot in (*task.slots, *task.system_slots) if slot.name in words):
        if slot in task.slots:
            arguments[slot.name] = list(map(File.from_path, words[slot.name]))
        elif slot == task.system_slots[0]:
            systems = _parse_systems(task, slot, words[slot.name])
            arguments[slot.name] = PerSystem(None, systems)
        elif slot.labelled_by:
            arguments[slot.name] = list(map(_parse_labelled_file, words[slot.name]))
        else:
            given = list(map(_parse_named_file, words[slot.name]))
            unnamed = [file for name, file in given if not name]
            named = {name: file for name, file in given if name}
            arguments[slot.name] = PerSystem(unnamed or None, named)
    for option in (option for option in task.all_options if option.name in words):
        arguments[option.name] = _parse_option(option, words[option.name], list(systems))
    return request_for(task, arguments, Cache())


def _parse_named_file(word: str) -> tuple[str, File]:
    """Split `NAME=FILE`. The name is empty if there is none. A file's own name may contain `=`."""
    if not os.path.lexists(word):
        for place in (place for place, character in enumerate(word) if character == "="):
            if place and os.path.lexists(word[place + 1 :]):
                return word[:place], File.from_path(word[place + 1 :])
    return "", File.from_path(word)


def _parse_labelled_file(word: str) -> File:
    label, file = _parse_named_file(word)
    if not label and not os.path.lexists(word):  # So that the error names only the missing path.
        label, _, path = word.rpartition("=")
        file = File.from_path(path)
    return replace(file, label=label)


def _parse_systems(task: Task[object], slot: Slot, words: Sequence[str]) -> dict[str, list[File]]:
    """Return each system's output files, in the order in which they were typed."""
    given = list(map(_parse_named_file, words))
    unnamed = named_after_files(task, [file for name, file in given if not name])
    default_names = {id(file): name for name, files in unnamed.items() for file in files}
    systems: dict[str, list[File]] = {}
    for typed_name, file in given:
        name = typed_name or default_names[id(file)]
        if name in systems and not slot.several:
            raise InputError(f"Two systems are named {quoted(name)}. Give each its own name.")
        systems.setdefault(name, []).append(file)
    return systems


def _parse_option(option: Option[Any], words: Sequence[str], systems: Sequence[str]) -> PerSystem:
    names = systems if option.per_system else []
    by_owner: dict[str, list[str]] = {}
    for word in words:
        rests = {name: word[len(name) + 1 :] for name in names if word.startswith(f"{name}=")}
        owner = max((name for name in rests if option.could_be(rests[name])), key=len, default="")
        by_owner.setdefault(owner, []).append(rests.get(owner, word))
    values = {owner: option.from_words(own_words) for owner, own_words in by_owner.items()}
    return PerSystem(values.pop("", None), values)


def spell(task: Task[object], request: Request, view: View | None = None) -> str:
    """Return the shell command that runs a request, with a view's baseline, selection and tabs."""
    view = view or View()
    first = _baseline_runs(task, request, view)
    systems = sorted(request.systems, key=lambda system: system.name not in first)
    request = replace(request, systems=tuple(systems))
    words = ["nlpeval", task.family, task.name] if task.family else ["nlpeval", task.name]
    preparation: list[str] = []
    for slot in (slot for slot in task.slots if slot.positional):
        paths = [_path(file) for file in request.files_in(slot)]
        if len(paths) > 1 and task.system_slots:  # Several gold files must go in one folder.
            preparation += (_copy(path, into=slot.name) for path in paths)
            paths = [slot.name]
        words += paths
    words += _system_words(task, request)
    for slot in (slot for slot in task.slots if not slot.positional):
        words += (word for file in request.files_in(slot) for word in (slot.flag, _path(file)))
    for option in task.all_options:
        words += _option_words(request, option)
    words += (word for test in view.selection for word in ("--where", str(test)))
    words += (word for tab in view.tabs for word in ("--show", tab))
    return "\n".join([*preparation, shlex.join(words)])


def _baseline_runs(task: Task[object], request: Request, view: View) -> Sequence[str]:
    """Return the name of the baseline system or, if runs are grouped, the names of its runs."""
    if view.baseline is None:
        return ()
    if not request.get(GROUP_RUNS):
        return [view.baseline]
    names = [system.name for system in request.systems]
    return groups_of(names, request, task.system_slots[:1]).get(view.baseline, ())


def _copy(path: str, *, into: str) -> str:
    """Return a shell command that copies a file into the folder `into`.

    The file's parent folder is recreated there, because its name may identify a GLUE task.
    """
    folder = shlex.quote(str(PurePosixPath(into, PurePosixPath(path).parent.name)))
    return f"mkdir -p {folder} && cp {shlex.quote(path)} {folder}"


def _path(data: Data) -> str:
    name = " ".join(data.name.split("\n")) if isinstance(data, File) else "DATA"
    return f"./{name}" if name.startswith("-") else name


def _system_words(task: Task[object], request: Request) -> Iterator[str]:
    if not task.system_slots:
        return
    outputs, *companions = task.system_slots
    owned = [(system.name, file) for system in request.systems for file in system.files_in(outputs)]
    files = [file for _, file in owned if isinstance(file, File)]
    has_default_names = list(named_after_files(task, files)) == [s.name for s in request.systems]
    for name, file in owned:
        yield _path(file) if has_default_names else f"{name}={_path(file)}"
    for slot in companions:
        for system in request.systems:
            for file in system.files_in(slot):
                label = file.label if isinstance(file, File) else ""
                yield from (slot.flag, "=".join(filter(None, [system.name, label, _path(file)])))


def _option_words(request: Request, option: Option[Any]) -> Iterator[str]:
    if option.name in request.options and isinstance(option, Switch):
        yield option.flag
    elif option.name in request.options:
        for word in option.to_words(request.get(option)):
            yield from (option.flag, word)
    for system in request.systems:
        if option.name in system.options:
            for word in option.to_words(system.get(option)):
                yield from (option.flag, f"{system.name}={word}")


def spell_remedy(task: Task[object], request: Request, remedy: Remedy) -> str:
    """Return the flags that apply a suggested fix, or "" if this command has no flag for it."""
    match remedy:
        case SelectRows(selection):
            return shlex.join(["--where", selection_text(selection)])
        case ChooseColumn(role):
            owner = f"{system}=" if (system := owner_to_name(request, remedy)) else ""
            words = [f"{owner}{role}={name}" for name in remedy.value or ["NAME"]]
            flags = (shlex.join([COLUMNS.flag, word]) for word in words)
            return " ".join(flags) if role in task.roles else ""
        case SetForEach(settings):
            return " ".join(spell_remedy(task, request, setting) for setting in settings).strip()
        case TuneMetric(setting):
            asked = request.get(TEXT_METRICS)
            fixed = add_setting(asked, setting)
            if fixed == asked:  # The user has to choose the setting's value.
                return f"{TEXT_METRICS.flag} NAME:{setting}"
            return spell_remedy(task, request, SetOption(TEXT_METRICS.name, fixed))
        case SetOption(name, value, system, label):
            # A single system needs no name, unless the flag must override one that was given.
            is_given = any(name in inputs.options for inputs in (request, *request.systems))
            owner = f"{system}=" if system and (is_given or len(request.systems) > 1) else ""
            if isinstance(option := task.option(name), Switch):
                return option.flag
            if option:
                words = ["VALUE"] if value is None else option.to_words(value)
                return " ".join(shlex.join([option.flag, owner + word]) for word in words)
            slot = task.slot(name)
            if slot is None or slot.positional:
                return ""
            holds = f"{label}=" if label else slot.labelled_by
            return shlex.join([slot.flag, f"{owner}{holds}FILE"])
