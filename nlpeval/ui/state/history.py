"""The steps of Undo and Redo. Each reverts its own change, and keeps those of other tabs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from nlpeval.core.files import Data
from nlpeval.core.notices import InputError
from nlpeval.core.request import Request
from nlpeval.core.view import View
from nlpeval.inputs.systems.renaming import WITHOUT
from nlpeval.store.annotations import TagEdit
from nlpeval.tasks.editing import file_names
from nlpeval.tasks.registry import TASKS
from nlpeval.utils.wording import counted, listed, quoted

K = TypeVar("K")
V = TypeVar("V")
Renamed = Sequence[tuple[str, str]]  # The old and the new name of each renamed system.


class UndoConflict(InputError):
    """Another tab has changed the same file, system or setting."""


@dataclass(frozen=True, kw_only=True)
class RequestEdit:
    """A request before and after an edit, with this tab's files and with the store's copies."""

    before: Request
    after: Request
    stored_before: Request
    stored_after: Request
    view: View  # Before the edit.
    renamed: Renamed

    def revert(self, latest: Request) -> Request:
        """Return the latest request without this edit, or raise an `UndoConflict`."""
        if latest == self.after:
            return self.before
        requests = latest, self.stored_before, self.stored_after
        files: dict[str, tuple[Data, ...]] = {}
        for (slot, _), file in _reverted(*map(_files, requests)).items():
            files[slot] = (*files.get(slot, ()), file)
        options = _reverted(*(request.options for request in requests))
        systems = _reverted(*({each.name: each for each in one.systems} for one in requests))
        return replace(latest, files=files, options=options, systems=tuple(systems.values()))


@dataclass(frozen=True)
class Step:
    name: str  # What follows "Undo" or "Redo" on the button.
    edit: RequestEdit | TagEdit


def describe_tags(edit: TagEdit) -> str:
    """Name an edit of tags for the Undo button."""
    if edit.added and edit.removed:
        return f"assigning {counted(len(edit.added), 'tag')}"
    if edit.added:
        return f"adding the tag {quoted(edit.added[0].name)}"
    return f"removing the tag {quoted(edit.removed[0].name)}"


def describe_request(edit: RequestEdit) -> str:
    """Name an edit for the Undo button, by its systems, or else its files, or else its settings."""
    before, after = edit.before, edit.after
    old_names = {new: old for old, new in edit.renamed}
    for old, new in (
        (_system_names(before), [old_names.get(name, name) for name in _system_names(after)]),
        (file_names(before), file_names(after)),
        (after.get(WITHOUT), before.get(WITHOUT)),
    ):
        if added := [name for name in new if name not in old]:
            return f"adding {listed(added, 2)}"
        if removed := [name for name in old if name not in new]:
            return f"removing {listed(removed, 2)}"
    if old_names:
        return f"renaming {listed(old_names.values(), 2)}"
    owners = zip((before, *before.systems), (after, *after.systems), strict=True)
    pairs = [(old.options, new.options) for old, new in owners]
    labels = [
        option.label
        for option in TASKS[after.task].all_options
        if any(old.get(option.name) != new.get(option.name) for old, new in pairs)
    ]
    return f"changing {listed(labels, 2) or 'the data'}"


def _system_names(request: Request) -> list[str]:
    return [system.name for system in request.systems]


def _files(request: Request) -> dict[tuple[str, Data | None], Data]:
    """Key each file by its slot and, if the slot takes several, by itself."""
    several = {slot.name for slot in TASKS[request.task].slots if slot.several}
    return {
        (slot, file if slot in several else None): file
        for slot, files in request.files.items()
        for file in files
    }


def _reverted(latest: Mapping[K, V], before: Mapping[K, V], after: Mapping[K, V]) -> dict[K, V]:
    """Restore the entries that an edit changed, in their old places, and keep all others.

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
    for place, (key, value) in enumerate(before.items()):
        if key in changed:
            entries.insert(place, (key, value))
    return dict(entries)
