"""Describes changes for the Undo button, and undoes one without losing other tabs' changes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from nlpeval.core.files import Data
from nlpeval.core.request import Request
from nlpeval.inputs.systems.renaming import WITHOUT
from nlpeval.store.annotations import TagEdit
from nlpeval.tasks.editing import file_names
from nlpeval.tasks.registry import TASKS
from nlpeval.ui.state.history import UndoConflict
from nlpeval.utils.wording import counted, listed, quoted

K = TypeVar("K")
V = TypeVar("V")
Renames = Sequence[tuple[str, str]]  # The old and the new name of each renamed system.


def describe_tag_change(edit: TagEdit) -> str:
    """Name a change of tags for the Undo button."""
    if edit.added and edit.removed:
        return f"assigning {counted(len(edit.added), 'tag')}"
    if edit.added:
        return f"adding the tag {quoted(edit.added[0].name)}"
    return f"removing the tag {quoted(edit.removed[0].name)}"


def describe_change(before: Request, after: Request, renames: Renames) -> str:
    """Describe a change for the Undo button, such as "adding a.txt".

    Changed systems are named if there are any, then changed files, and otherwise changed settings.
    """
    old_names = {new: old for old, new in renames}
    systems_before = [system.name for system in before.systems]
    systems_after = [old_names.get(system.name, system.name) for system in after.systems]
    for old, new in (
        (systems_before, systems_after),
        (file_names(before), file_names(after)),
        (after.get(WITHOUT), before.get(WITHOUT)),
    ):
        if added := [name for name in new if name not in old]:
            return f"adding {listed(added, 2)}"
        if removed := [name for name in old if name not in new]:
            return f"removing {listed(removed, 2)}"
    if old_names:
        return f"renaming {listed(old_names.values(), 2)}"
    owners = list(zip((before, *before.systems), (after, *after.systems), strict=True))
    labels = [
        option.label
        for option in TASKS[after.task].all_options
        if any(old.get(option) != new.get(option) for old, new in owners)
    ]
    return f"changing {listed(labels, 2) or 'the data'}"


def without_change(latest: Request, *, before: Request, after: Request) -> Request:
    """Return the latest request without the change from `before` to `after`.

    Raises:
        UndoConflict: If a later change touched the same file, system or setting.
    """
    if latest == after:
        return before
    requests = latest, before, after
    files: dict[str, tuple[Data, ...]] = {}
    for (slot, _), file in _reverted(*map(_files_by_key, requests)).items():
        files[slot] = (*files.get(slot, ()), file)
    options = _reverted(*(request.options for request in requests))
    systems = _reverted(*({each.name: each for each in one.systems} for one in requests))
    return replace(latest, files=files, options=options, systems=tuple(systems.values()))


def _files_by_key(request: Request) -> dict[tuple[str, Data | None], Data]:
    """Return the request's files under keys that let two requests be compared.

    The key is the name of the file's argument, plus the file itself if the argument takes several.
    """
    several = {slot.name for slot in TASKS[request.task].slots if slot.several}
    return {
        (slot, file if slot in several else None): file
        for slot, files in request.files.items()
        for file in files
    }


def _reverted(latest: Mapping[K, V], before: Mapping[K, V], after: Mapping[K, V]) -> dict[K, V]:
    """Restore the entries that a change touched, in their old positions, and keep all others.

    >>> _reverted({"b": 2, "c": 3, "d": 4}, before={"a": 1, "b": 2}, after={"b": 2, "c": 3})
    {'a': 1, 'b': 2, 'd': 4}
    """
    absent = object()
    changed = {
        key for key in {*before, *after} if before.get(key, absent) != after.get(key, absent)
    }
    if any(latest.get(key, absent) != after.get(key, absent) for key in changed):
        raise UndoConflict("Nothing was changed: another tab has edited the same thing since.")
    entries = [(key, value) for key, value in latest.items() if key not in changed]
    for position, (key, value) in enumerate(before.items()):
        if key in changed:
            entries.insert(position, (key, value))
    return dict(entries)
