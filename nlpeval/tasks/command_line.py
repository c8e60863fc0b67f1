"""A request as the words of a command, and back."""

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
from nlpeval.core.request import Request, SystemInputs
from nlpeval.core.task import Task
from nlpeval.core.view import View, selection_text
from nlpeval.inputs.systems.naming import by_system
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import add_setting
from nlpeval.tasks.arguments import (
    check_refusals,
    named_after_files,
    owner_to_name,
    with_system_option,
)
from nlpeval.tasks.common.companions import with_companions, with_labelled
from nlpeval.tasks.common.runs import groups_of
from nlpeval.utils.wording import listed, quoted

Words = Mapping[str, Sequence[str]]  # By the name of the slot or the option.


def parse(task: Task[object], words: Words) -> Request:
    """The request for what was typed. `NAME=` before a file or a value ties it to a system."""
    check_refusals(task, [name for name, given in words.items() if any(given)])
    request = Request(task=task.name)
    for slot in task.slots:
        request = request.with_files(slot, *map(File.from_path, words.get(slot.name, ())))
    if task.system_slots:
        outputs, *companions = task.system_slots
        request = replace(request, systems=_systems(task, outputs, words.get(outputs.name, ())))
        for slot in companions:
            request = _with_companions(request, slot, words.get(slot.name, ()), outputs)
    for option in task.all_options:
        request = _with_option(request, option, words.get(option.name, ()))
    return request


def _named_file(word: str) -> tuple[str | None, File]:
    """A path that has `=` in it is still a path."""
    if not os.path.lexists(word):
        for place in (place for place, character in enumerate(word) if character == "="):
            if place and os.path.lexists(word[place + 1 :]):
                return word[:place], File.from_path(word[place + 1 :])
    return None, File.from_path(word)


def _labelled_file(word: str) -> File:
    label, file = _named_file(word)
    if label is None and not os.path.lexists(word):  # So that the error is about the path alone.
        label, _, path = word.rpartition("=")
        file = File.from_path(path)
    return replace(file, label=label or "")


def _systems(task: Task[object], slot: Slot, words: Sequence[str]) -> tuple[SystemInputs, ...]:
    given = [_named_file(word) for word in words]
    unnamed = named_after_files(task, [file for name, file in given if name is None])
    default_names = {id(file): name for name, files in unnamed.items() for file in files}
    files_by_name: dict[str, list[File]] = {}
    for name, file in given:
        files_by_name.setdefault(name or default_names[id(file)], []).append(file)
    for name, files in files_by_name.items():
        if len(files) > 1 and not slot.several:
            raise InputError(f"Two systems are named {quoted(name)}. Give each its own name.")
    return tuple(
        SystemInputs(name=name).with_files(slot, *files) for name, files in files_by_name.items()
    )


def _with_companions(request: Request, slot: Slot, words: Sequence[str], outputs: Slot) -> Request:
    if slot.labelled_by:
        return with_labelled(request, slot, list(map(_labelled_file, words)), outputs)
    given = [_named_file(word) for word in words]
    if unnamed := [file for name, file in given if name is None]:
        request = with_companions(request, slot, by_system(unnamed), outputs)
    for name, file in given:
        if name is None:
            continue
        if request.system(name) is None:
            known = listed((system.name for system in request.systems), 20)
            raise InputError(f"There is no system {quoted(name)}. Choose among {known}.")
        request = with_companions(request, slot, {name: file}, outputs)
    return request


def _with_option(request: Request, option: Option[Any], words: Sequence[str]) -> Request:
    names = [system.name for system in request.systems] if option.per_system else []
    by_owner: dict[str | None, list[str]] = {}
    for word in words:
        rests = {name: word[len(name) + 1 :] for name in names if word.startswith(f"{name}=")}
        owner = max((name for name in rests if option.could_be(rests[name])), key=len, default=None)
        by_owner.setdefault(owner, []).append(word if owner is None else rests[owner])
    for owner, own_words in by_owner.items():
        value = option.from_words(own_words)
        if owner is None:
            request = request.with_option(option, value)
        else:
            request = with_system_option(request, owner, option, value)
    return request


def spell(task: Task[object], request: Request, view: View | None = None) -> str:
    """The command for this request's result, with the view's baseline, selection and tabs."""
    view = view or View()
    first = _baseline_runs(task, request, view)
    systems = sorted(request.systems, key=lambda system: system.name not in first)
    request = replace(request, systems=tuple(systems))
    words = ["nlpeval", task.family, task.name] if task.family else ["nlpeval", task.name]
    preparation: list[str] = []
    for slot in (slot for slot in task.slots if slot.positional):
        paths = [_path(file) for file in request.files_in(slot)]
        if len(paths) > 1 and task.system_slots:  # The systems take all further arguments.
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
    if view.baseline is None:
        return ()
    if not request.get(GROUP_RUNS):
        return [view.baseline]
    names = [system.name for system in request.systems]
    return groups_of(names, request, task.system_slots[:1]).get(view.baseline, ())


def _copy(path: str, *, into: str) -> str:
    """A command that copies a file with its folder's name, which may say what it is."""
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
    """The flag that applies a remedy; empty if this command has none."""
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
            if (
                mended := add_setting(asked, setting)
            ) == asked:  # The setting's value is left open.
                return f"{TEXT_METRICS.flag} NAME:{setting}"
            return spell_remedy(task, request, SetOption(TEXT_METRICS.name, mended))
        case SetOption(name, value, system, label):
            # A lone system needs no name, unless the flag must win over one that was given.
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
