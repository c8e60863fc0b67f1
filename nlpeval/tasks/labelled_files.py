"""Files that belong to a system and have a label, as scores have their metric's name.

Each is tied to its system when the request is made, so that it stays with it however the systems
are then renamed, reordered or grouped.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError
from nlpeval.core.options import Slot
from nlpeval.core.request import Request
from nlpeval.formats.load import as_source
from nlpeval.formats.saved.copies import as_files
from nlpeval.formats.systems import ONLY_SYSTEM, are_files, by_system, owner_of


def labelled_files(slot: Slot, data: Data) -> list[File]:
    """From Python's dict by label, whose values are for one system or for several."""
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
    """A label may start with `SYSTEM=`. Other files go by their names, and the rest in order."""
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
        for name, file in _shared_out(alike, free or paths):
            held[name].append(file)
    systems = (
        system.with_files(slot, *system.files_in(slot), *held[system.name])
        for system in request.systems
    )
    return replace(request, systems=tuple(systems))


def output_paths(request: Request, outputs: Slot) -> dict[str, PurePosixPath | None]:
    return {
        system.name: source.path if (source := as_source(system.file(outputs))) else None
        for system in request.systems
    }


def _shared_out(
    files: Sequence[File], systems: Mapping[str, PurePosixPath | None]
) -> list[tuple[str, File]]:
    """Fewer files than systems may each hold several, so every system gets them all."""
    if len(files) >= len(systems):
        owners = [owner_of(file.path, systems) for file in files]
        free = [name for name in systems if name not in owners]
        if owners.count(None) == len(free):
            return [(owner or free.pop(0), file) for owner, file in zip(owners, files, strict=True)]
    return [(name, file) for name in systems for file in files]
