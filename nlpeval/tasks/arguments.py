"""From arguments, as Python takes them, to a request."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd

from nlpeval.core.bundle import bundled
from nlpeval.core.files import Data, File
from nlpeval.core.notices import ChooseColumn, InputError, Remedy, SetForEach, SetOption
from nlpeval.core.options import COLUMNS, Option, Slot
from nlpeval.core.request import Request, SystemInputs
from nlpeval.core.task import FilesBySystem, Sample, Task
from nlpeval.inputs.systems.naming import are_files, by_system, is_path, system_names
from nlpeval.tasks.common.companions import labelled_files, with_companions, with_labelled
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed, quoted

Outcome = TypeVar("Outcome")


def run_with(task: Task[Outcome], **arguments: Any) -> Outcome:
    """Run a task on Python's keywords."""
    cache = Cache()
    request = request_for(task, arguments, cache)
    with keywords_for_call(request, arguments):
        return task.run(request, cache)


@contextmanager
def keywords_for_call(request: Request, arguments: Mapping[str, Any]) -> Iterator[None]:
    """Make each keyword that an `InputError` prints repeat what the call already gives for it."""

    def for_this_call(remedy: Remedy) -> Remedy:
        match remedy:
            case ChooseColumn():
                earlier = arguments.get(COLUMNS.name) or {}
                return replace(remedy, system=owner_to_name(request, remedy), earlier=earlier)
            case SetOption(system=str()):
                return _with_other_systems(request, remedy)
            case SetForEach(settings):
                return _with_other_systems(request, *settings)
        return remedy

    try:
        yield
    except InputError as error:
        error.remedy = error.remedy and for_this_call(error.remedy)
        error.choices = tuple(replace(c, remedy=for_this_call(c.remedy)) for c in error.choices)
        raise


def _with_other_systems(request: Request, *settings: SetOption) -> Remedy:
    """Return the settings, together with the values that other systems have for their option."""
    name = settings[0].name
    given: dict[str, Any] = {each.name: each.options.get(name) for each in request.systems}
    earlier = (SetOption(name, value, system) for system, value in given.items() if value)
    by_system = {setting.system: setting for setting in (*earlier, *settings)}
    return SetForEach(tuple(by_system.values())) if len(by_system) > 1 else settings[0]


def owner_to_name(request: Request, choice: ChooseColumn) -> str | None:
    """Return the system of a column choice, if without its name the choice could reach others.

    A choice that names no system holds for every file, including the gold data.
    """
    is_needed = len(request.systems) > 1 or (choice.value and request.files)
    return choice.system if is_needed else None


def request_for(task: Task[object], arguments: Mapping[str, Any], cache: Cache) -> Request:
    """`arguments` are named after the task's slots and options. `None` leaves one out."""
    arguments = {name: value for name, value in arguments.items() if value is not None}
    check_refusals(task, [name for name, value in arguments.items() if not _is_empty(value)])
    request = Request(task=task.name)
    for slot in task.slots:
        if slot.name in arguments:
            request = request.with_files(slot, *_files(slot, arguments[slot.name]))
    by_option = []  # What was given for each system.
    for option in task.all_options:
        shared, own = option.split_by_system(arguments.get(option.name))
        by_option.append((option, own))
        if shared is not None:
            request = request.with_option(option, option.from_python(shared))
    request = _with_systems(task, request, arguments, cache)
    for option, own in by_option:
        for system, value in own.items():
            request = with_system_option(request, str(system), option, option.from_python(value))
    return request


def _is_empty(value: object) -> bool:
    return isinstance(value, Sized) and not len(value)


def check_refusals(task: Task[object], names: Iterable[str]) -> None:
    for name in names:
        if name in task.refuses:
            raise InputError(task.refuses[name])


def request_on(
    task: Task[object], files: Mapping[str, Sequence[File]], options: Mapping[str, object]
) -> Request:
    """A request on files that are listed by slot."""
    single = {slot.name for slot in task.slots if not slot.several}
    by_slot = {
        name: given[0] if name in single else given for name, given in files.items() if given
    }
    return request_for(task, {**by_slot, **options}, Cache())


def sample_request(task: Task[object], sample: Sample) -> Request:
    files = {
        slot: [File(f"data/{path}", bundled("data", path)) for path in paths]
        for slot, paths in sample.files.items()
    }
    return request_on(task, files, sample.options)


def named_after_files(task: Task[object], files: Sequence[File]) -> FilesBySystem:
    """The systems that these files hold, under the names that they have by default."""
    if task.group_files:
        return task.group_files(files)
    names = system_names([file.path for file in files])
    return {name: (file,) for name, file in zip(names, files, strict=True)}


def with_system_option(request: Request, name: str, option: Option[Any], value: object) -> Request:
    return request.with_system(name, _system(request, name).with_option(option, value))


def _system(request: Request, name: str) -> SystemInputs:
    if (system := request.system(name)) is None:
        known = listed((system.name for system in request.systems), 20)
        advice = f"Choose among {known}." if known else "Columns of one table share their settings."
        raise InputError(f"There is no system {quoted(name)} with files of its own. {advice}")
    return system


def _with_systems(
    task: Task[object], request: Request, arguments: Mapping[str, Any], cache: Cache
) -> Request:
    if not task.system_slots or task.system_slots[0].name not in arguments:
        return request
    outputs, *companions = task.system_slots
    gold = request

    def gold_ids() -> Sequence[str]:
        has_gold = all(gold.files_in(slot) for slot in task.slots if slot.required)
        return task.gold_ids(gold, cache) if task.gold_ids and has_gold else ()

    systems = _systems(task, outputs, arguments[outputs.name], gold_ids)
    request = replace(
        request,
        systems=tuple(
            SystemInputs(name=name).with_files(outputs, *files) for name, files in systems.items()
        ),
    )
    for slot in companions:
        if slot.name in arguments and slot.labelled_by:
            labelled = labelled_files(slot, arguments[slot.name])
            request = with_labelled(request, slot, labelled, outputs)
        elif slot.name in arguments:
            files = by_system(arguments[slot.name], gold_ids)
            request = with_companions(
                request, slot, {name: _held(data) for name, data in files.items()}, outputs
            )
    return request


def _systems(
    task: Task[object], slot: Slot, data: Data, gold_ids: Callable[[], Sequence[str]]
) -> Mapping[str, Sequence[Data]]:
    items = _files(replace(slot, several=True), data) if slot.several or are_files(data) else ()
    files = [item for item in items if isinstance(item, File)]
    if files and len(files) == len(items):
        return named_after_files(task, files)
    named = by_system(_text_or_file(data) if slot.takes_text else data, gold_ids)
    return {name: _files(slot, outputs) for name, outputs in named.items()}


def _files(slot: Slot, data: Data) -> tuple[Data, ...]:
    if slot.several and isinstance(data, list | tuple) and _are_several(slot, data):
        return tuple(
            File.from_word(item) if isinstance(item, str) else _held(item) for item in data
        )
    return (_held(_text_or_file(data) if slot.takes_text else data),)


def _text_or_file(data: Data) -> Data:
    if not isinstance(data, str):
        return data
    return File.from_word(data) if is_path(data) else [data]


def _are_several(slot: Slot, items: Sequence[object]) -> bool:
    """Whether each stands for a file, rather than for a line or a row."""
    if slot.takes_rows:
        return all(_is_a_table(item) for item in items)
    return are_files(items) or not slot.takes_text


def _is_a_table(item: object) -> bool:
    if isinstance(item, str):
        return is_path(item)
    return isinstance(item, os.PathLike | File | pd.DataFrame)


def _held(data: Data) -> Data:
    """A path as a `File`, and any other data in a form that can be read again, to be saved."""
    if isinstance(data, Iterator):
        return list(data)
    return File.from_path(data) if isinstance(data, str | os.PathLike) else data
