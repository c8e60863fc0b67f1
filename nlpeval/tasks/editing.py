"""The edits that the dashboard makes to a request. Each returns a new request."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError
from nlpeval.core.options import ACCEPT
from nlpeval.core.request import Request, SystemInputs
from nlpeval.core.task import Task
from nlpeval.tasks.arguments import named_after_files
from nlpeval.utils.wording import make_unique, quoted


def output_files(task: Task[object], request: Request) -> list[File]:
    """Return the output files of all systems."""
    outputs = (data for each in request.systems for data in each.files_in(task.system_slots[0]))
    return [data for data in outputs if isinstance(data, File)]


def with_outputs(task: Task[object], request: Request, files: Sequence[File]) -> Request:
    """Add output files, each to the system it belongs to or as a new system. Skip duplicates."""
    slot, present = task.system_slots[0], output_files(task, request)
    new = [file for file in files if file not in present]
    for name, group in named_after_files(task, [*present, *new]).items():
        added = [file for file in group if file in new]
        if owner := _owner(task, request, group):
            grown = owner.with_files(slot, *owner.files_in(slot), *added)
            request = request.with_system(owner.name, grown)
        else:
            free_name = make_unique([*(system.name for system in request.systems), name])[-1]
            system = SystemInputs(name=free_name).with_files(slot, *added)
            request = replace(request, systems=(*request.systems, system))
    return request


def shorter_names(task: Task[object], before: Request, after: Request) -> dict[str, str]:
    """Return new names for the systems whose default names get shorter when files are added.

    For example, the system in `wmt.hyp.A.de` is named `wmt.hyp.A` if that is the only file. Once
    `wmt.hyp.B.de` is added, it is named `A`.
    """
    old_defaults = named_after_files(task, output_files(task, before))
    names = {}
    for name, group in named_after_files(task, output_files(task, after)).items():
        owner = _owner(task, before, group)
        if owner is None or owner.name not in old_defaults:
            continue
        if len(name) < len(owner.name) and after.system(name) is None:
            names[owner.name] = name
    return names


def _owner(task: Task[object], request: Request, files: Sequence[File]) -> SystemInputs | None:
    """Return the system that has any of these files as its outputs."""
    for system in request.systems:
        if any(file in files for file in system.files_in(task.system_slots[0])):
            return system
    return None


def without_output(task: Task[object], request: Request, file: File) -> Request:
    """Remove an output file, and its system if that has no other."""
    slot, systems = task.system_slots[0], []
    for system in request.systems:
        if kept := [data for data in system.files_in(slot) if data != file]:
            systems.append(system.with_files(slot, *kept))
    return replace(request, systems=tuple(systems))


def asking_again(before: Request, after: Request) -> Request:
    """Return the edited request. If a file was added, forget which warnings the user accepted.

    Any question about the files, such as whether rows are shifted, is then asked again.
    """
    has_new_file = any(file not in before.all_files() for file in after.all_files())
    return after.with_option(ACCEPT, ()) if has_new_file else after


def without_system(request: Request, name: str) -> Request:
    """Remove the system with this name."""
    return replace(request, systems=tuple(each for each in request.systems if each.name != name))


def renamed(request: Request, names: Mapping[str, str]) -> Request:
    """Rename systems, given a dict from old to new names."""
    for old, new in names.items():
        check_name(new, taken=[each.name for each in request.systems if each.name != old])
        if system := request.system(old):
            request = request.with_system(old, replace(system, name=new))
    return request


def check_name(name: str, *, taken: Sequence[str]) -> None:
    """Raise an `InputError` if a system's new name is empty or is already used."""
    if not name:
        raise InputError("A system needs a name.")
    if name in taken:
        raise InputError(f"There is already a system named {quoted(name)}.")


def with_full_paths(request: Request) -> Request:
    """Name each file on disk by its absolute path, so that a command works from any folder.

    Files that were copied into the store of saved analyses keep their original names.
    """

    def in_full(data: Data) -> Data:
        if not (isinstance(data, File) and isinstance(data.content, Path)):
            return data
        is_copy = data.content.name != PurePath(data.name).name
        return data if is_copy else replace(data, name=File.from_path(data.content.absolute()).name)

    return request.with_each_slot(lambda _, files: map(in_full, files))


def without_sample(task: Task[object], request: Request, sample: Request) -> Request:
    """Remove a sample's files from a request, and also the settings that came with them."""
    names = file_names(sample)

    def own(_slot: str, files: Sequence[Data]) -> list[Data]:
        return [file for file in files if not (isinstance(file, File) and file.name in names)]

    rest = request.with_each_slot(own)
    options = {
        name: value for name, value in rest.options.items() if sample.options.get(name) != value
    }
    systems = tuple(system for system in rest.systems if system.files_in(task.system_slots[0]))
    return replace(rest, options=options, systems=systems)


def file_names(request: Request) -> list[str]:
    """Return the names of all files in a request."""
    return [file.name for file in request.all_files() if isinstance(file, File)]
