"""Assigning a system's extra files, such as no-answer scores or COMET scores, to that system.

This happens when the request is built, so the files stay with their system when systems are
renamed, reordered or grouped.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError
from nlpeval.core.options import Slot
from nlpeval.core.request import Request
from nlpeval.inputs.load import as_source
from nlpeval.inputs.systems.naming import ONLY_SYSTEM, SystemPaths, are_files, by_system, owners_of
from nlpeval.store.saved.copies import as_files
from nlpeval.utils.wording import listed


def labelled_files(slot: Slot, data: Data) -> list[File]:
    """Convert a dict such as `{"comet": scores}` to files that are labelled with the dict's keys.

    Each value holds the data of one system, or of several.
    """
    if are_files(data) or as_source(data):
        data = {"": data}
    if not isinstance(data, Mapping):
        raise InputError(f"{slot.label} need a name. Give a dict from each name to its data.")
    files = []
    for label, given in data.items():
        for system, each in by_system(given).items():
            is_named = isinstance(given, Mapping) and system in map(str, given)
            source = as_source(each)
            held = File(source.name, source.content) if source else each
            name = str(label) if system == ONLY_SYSTEM else f"{system}.{label}"
            [file] = as_files(slot, [held], name)
            files.append(replace(file, label=f"{system}={label}" if is_named else str(label)))
    return files


def with_labelled(request: Request, slot: Slot, files: Sequence[File], outputs: Slot) -> Request:
    """Give each labelled file to a system: by a `SYSTEM=` prefix, by file name, or in order."""
    paths = output_paths(request, outputs)
    held: dict[str, list[File]] = {name: [] for name in paths}
    by_label: dict[str, list[File]] = {}
    for file in files:
        named = (name for name in paths if f"{file.label}=".startswith(f"{name}="))
        if owner := max(named, key=len, default=None):
            held[owner].append(replace(file, label=file.label[len(owner) + 1 :]))
        else:
            by_label.setdefault(file.label, []).append(file)
    for label, alike in by_label.items():
        free = {name: paths[name] for name in paths if label not in (f.label for f in held[name])}
        for name, file in _assign_files(alike, free or paths):
            held[name].append(file)
    systems = (
        system.with_files(slot, *system.files_in(slot), *held[system.name])
        for system in request.systems
    )
    return replace(request, systems=tuple(systems))


def output_paths(request: Request, outputs: Slot) -> dict[str, PurePosixPath | None]:
    """Return the path of each system's outputs, or `None` for data that is in Python."""
    return {
        system.name: source.path if (source := as_source(system.file(outputs))) else None
        for system in request.systems
    }


def _assign_files(files: Sequence[File], systems: SystemPaths) -> list[tuple[str, File]]:
    """Pair files with systems. If that is ambiguous, every system gets every file."""
    owners = owners_of([file.path for file in files], systems)
    if len(files) < len(systems) or None in owners:
        return [(name, file) for name in systems for file in files]
    return list(zip(map(str, owners), files, strict=True))


def with_companions(
    request: Request, slot: Slot, files: Mapping[str, Data], outputs: Slot
) -> Request:
    """Give each system its extra file: by the dict's keys, or else by file name or by order."""
    paths = output_paths(request, outputs)
    owners: Sequence[str | None] = list(files)
    if not files.keys() <= paths.keys():
        sources = {name: as_source(data) or File(name, b"") for name, data in files.items()}
        owners = owners_of([source.path for source in sources.values()], paths)
    if None in owners or len(set(owners)) < len(owners):
        raise InputError(
            f"It is not clear which of {listed(paths)} the {slot.label.lower()} belong to. "
            "Give a file for each system, or start each file's name with its system's name."
        )
    given = dict(zip(owners, files.values(), strict=True))
    systems = (
        each.with_files(slot, given[each.name]) if each.name in given else each
        for each in request.systems
    )
    return replace(request, systems=tuple(systems))
