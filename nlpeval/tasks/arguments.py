"""Building a `Request` from a task's arguments.

Python's keywords, the command line's flags and the dashboard's samples all go through
`request_for`.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, TypeGuard, TypeVar

import pandas as pd

from nlpeval.core.bundle import bundled
from nlpeval.core.files import Data, File
from nlpeval.core.notices import ChooseColumn, InputError, Remedy, SetForEach, SetOption
from nlpeval.core.options import COLUMNS, Option, Slot
from nlpeval.core.request import Request, SystemInputs
from nlpeval.core.task import FilesBySystem, Sample, Task
from nlpeval.inputs.systems.naming import (
    are_files,
    by_system,
    is_path,
    one_system_each,
)
from nlpeval.tasks.common.companions import labelled_files, with_companions, with_labelled
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed, quoted

Outcome = TypeVar("Outcome")


class PerSystem(NamedTuple):
    """An argument that has already been divided among the systems, as by `NAME=` in a command.

    Attributes:
        shared: The part that names no system, or `None`.
        own: Each system's own value, by the system's name.
    """

    shared: Any
    own: Mapping[str, Any]


def run_with(task: Task[Outcome], **arguments: Any) -> Outcome:
    """Run a task with keyword arguments that are named after its input files and options."""
    cache = Cache()
    request = request_for(task, arguments, cache)
    with keywords_for_call(request, arguments):
        return task.run(request, cache)


def request_for(task: Task[object], arguments: Mapping[str, Any], cache: Cache) -> Request:
    """Build a request.

    Args:
        task: The task to run.
        arguments: Values by the name of a slot or an option. Each is what the Python function
            takes, a list of `File`s, or a `PerSystem`. `None` stands for the default.
        cache: Caches the gold data. The gold ids may be needed to decide whether the keys of a
            dict of outputs are systems' names or examples' ids.
    """
    arguments = {name: value for name, value in arguments.items() if value is not None}
    for name, value in arguments.items():
        if name in task.refuses and (not isinstance(value, Sized) or len(value)):
            raise InputError(task.refuses[name])
    request = Request(task=task.name)
    for slot in task.slots:
        if slot.name in arguments:
            request = request.with_files(slot, *_inputs(slot, arguments[slot.name]))
    own_values = []
    for option in task.all_options:
        value = arguments.get(option.name)
        shared, own = value if isinstance(value, PerSystem) else option.split_by_system(value)
        own_values += [(str(system), option, each) for system, each in own.items()]
        if shared is not None:
            request = request.with_option(option, option.from_python(shared))
    if task.system_slots and task.system_slots[0].name in arguments:
        request = _with_systems(task, request, arguments, cache)
    for system, option, value in own_values:
        request = with_system_option(request, system, option, option.from_python(value))
    return request


def request_on(
    task: Task[object], files: Mapping[str, Sequence[File]], options: Mapping[str, object]
) -> Request:
    """Build a request from a list of files for each slot, which may be empty, and options."""
    filled = {slot: given for slot, given in files.items() if given}
    return request_for(task, {**filled, **options}, Cache())


def sample_request(task: Task[object], sample: Sample) -> Request:
    """Build the request for one of a task's bundled samples."""
    files = {
        slot: [File(f"data/{path}", bundled("data", path)) for path in paths]
        for slot, paths in sample.files.items()
    }
    return request_on(task, files, sample.options)


def named_after_files(task: Task[object], files: Sequence[File]) -> FilesBySystem:
    """Group output files into systems, and give each system its default name."""
    return (task.group_files or one_system_each)(files)


def with_system_option(request: Request, name: str, option: Option[Any], value: object) -> Request:
    """Return the request with an option set for the system with this name."""
    return request.with_system(name, _system(request, name).with_option(option, value))


def _system(request: Request, name: str) -> SystemInputs:
    if (system := request.system(name)) is None:
        known = listed((system.name for system in request.systems), 20)
        if not known:
            raise InputError(
                f"A setting or file was given for the system {quoted(name)} alone. That works "
                "only if each system has its own output file. Give it without a system's name."
            )
        raise InputError(
            f"There is no system {quoted(name)} among the output files. Choose among {known}."
        )
    return system


def _with_systems(
    task: Task[object], gold: Request, arguments: Mapping[str, Any], cache: Cache
) -> Request:
    """Add the systems, each with its outputs and extra files, to a request with the gold data."""

    def gold_ids() -> Sequence[str]:
        has_gold = all(gold.files_in(slot) for slot in task.slots if slot.required)
        return task.gold_ids(gold, cache) if task.gold_ids and has_gold else ()

    outputs, *extra_slots = task.system_slots
    named = _outputs_by_system(task, outputs, arguments[outputs.name], gold_ids)
    systems = (SystemInputs(name=name).with_files(outputs, *named[name]) for name in named)
    request = replace(gold, systems=tuple(systems))
    for slot in (slot for slot in extra_slots if slot.name in arguments):
        data = arguments[slot.name]
        if slot.labelled_by:
            labelled = data if _is_file_list(data) else labelled_files(slot, data)
            request = with_labelled(request, slot, labelled, outputs)
            continue
        shared, own = data if isinstance(data, PerSystem) else (data, {})
        if shared is not None:
            files = {name: _as_input(each) for name, each in by_system(shared, gold_ids).items()}
            request = with_companions(request, slot, files, outputs)
        for name, file in own.items():
            request = request.with_system(name, _system(request, name).with_files(slot, file))
    return request


def _outputs_by_system(
    task: Task[object], slot: Slot, data: Data, gold_ids: Callable[[], Sequence[str]]
) -> Mapping[str, Sequence[Data]]:
    if isinstance(data, PerSystem):
        return data.own
    items = _inputs(replace(slot, several=True), data) if slot.several or are_files(data) else ()
    if _is_file_list(items):
        return named_after_files(task, items)
    named = by_system(_text_or_file(slot, data), gold_ids)
    return {name: _inputs(slot, outputs) for name, outputs in named.items()}


def _inputs(slot: Slot, data: Data) -> Sequence[Data]:
    """Convert a file argument to a list of inputs: a single input, or one for each list item."""
    if _is_file_list(data):
        return data
    if slot.several and isinstance(data, list | tuple) and _are_separate_inputs(slot, data):
        return [File.from_word(item) if isinstance(item, str) else _as_input(item) for item in data]
    return [_as_input(_text_or_file(slot, data))]


def _is_file_list(data: object) -> TypeGuard[Sequence[File]]:
    return are_files(data) and all(isinstance(item, File) for item in data)


def _text_or_file(slot: Slot, data: Data) -> Data:
    """If the argument accepts raw text, read a single string as one segment unless it is a path."""
    if not (slot.takes_text and isinstance(data, str)):
        return data
    return File.from_word(data) if is_path(data) else [data]


def _are_separate_inputs(slot: Slot, items: Sequence[object]) -> bool:
    """Return whether each item of a list is a file or a table, rather than a line or a row."""
    if slot.takes_rows:
        return all(_is_a_table(item) for item in items)
    return are_files(items) or not slot.takes_text


def _is_a_table(item: object) -> bool:
    if isinstance(item, str):
        return is_path(item)
    return isinstance(item, os.PathLike | File | pd.DataFrame)


def _as_input(data: Data) -> Data:
    """Convert a path to a `File`, and an iterator to a list so that it can be read again."""
    if isinstance(data, Iterator):
        return list(data)
    return File.from_path(data) if isinstance(data, str | os.PathLike) else data


@contextmanager
def keywords_for_call(request: Request, arguments: Mapping[str, Any]) -> Iterator[None]:
    """If an error suggests a keyword argument, add the user's existing values to the suggestion.

    The user will replace their own keyword argument with the suggested one, so the suggestion must
    include their earlier choices.
    """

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
    """Return a fix that sets one option for some systems, and keeps the other systems' values."""
    name = settings[0].name
    given: dict[str, Any] = {each.name: each.options.get(name) for each in request.systems}
    earlier = (SetOption(name, value, system) for system, value in given.items() if value)
    by_system = {setting.system: setting for setting in (*earlier, *settings)}
    return SetForEach(tuple(by_system.values())) if len(by_system) > 1 else settings[0]


def owner_to_name(request: Request, choice: ChooseColumn) -> str | None:
    """Return the system name to put in a suggested column choice, or `None` if none is needed.

    A column choice without a system name applies to every file, including the gold data.
    """
    is_needed = len(request.systems) > 1 or (choice.value and request.files)
    return choice.system if is_needed else None
