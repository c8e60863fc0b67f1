"""Edits to a request that can be undone without undoing what another tab has done since."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from nlpeval.core.files import Data
from nlpeval.core.notices import InputError
from nlpeval.core.request import Request
from nlpeval.core.view import View
from nlpeval.tasks.registry import TASKS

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
