"""Which results a server keeps: those that visitors look at, and the latest others that fit."""

import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

from nlpeval.core.request import Request
from nlpeval.ui.state.sizing import size_of
from nlpeval.utils.cache import Cache

_MOST_ABSENT = 128  # Streamlit lets no more than these come back.


@dataclass(eq=False)
class _Kept:
    """All the steps of one request."""

    cache: Cache
    size: int | None = None  # A result grows while it is looked at, so it is sized afterwards.


class Trimmed(NamedTuple):
    size: int  # In bytes, at least.
    visitors: list[str]  # Absent ones, whose results are no longer kept for them.


class Shelf:
    """A cache for each request. They share steps, and a step goes with the last that used it."""

    def __init__(self, spare_bytes: int) -> None:
        self._spare_bytes = spare_bytes  # For the results that nobody looks at.
        self._shared = Cache()
        self._kept: dict[Hashable, _Kept] = {}  # The most recently seen come last.
        self._last_asked: dict[str, Hashable] = {}  # By visitor.
        self._lock = Lock()

    def cache_for(self, request: Request, visitor: str) -> Cache:
        """It stays, however large, until the visitor leaves or asks for another."""
        key = request.cache_key
        with self._lock:
            self._last_asked[visitor] = key
            return self._see(key)

    def _see(self, key: Hashable) -> Cache:
        kept = self._kept.pop(key, None)
        cache = kept.cache if kept else Cache(sys.maxsize, shared_with=self._shared)
        self._kept[key] = _Kept(cache)
        return cache

    def trim(self, is_present: Callable[[str], bool]) -> Trimmed:
        """Drop what does not fit. Call it often: this is also how the shelf sees who has left."""
        with self._lock:
            in_view = {key for visitor, key in self._last_asked.items() if is_present(visitor)}
            for key in in_view:
                self._see(key)
            spare = [(key, kept) for key, kept in self._kept.items() if key not in in_view]
        excess = self._excess(spare)  # Slow, so no lock is held.
        with self._lock:
            dropped = {key: kept for key, kept in excess if self._kept.get(key) is kept}
            for key in dropped:
                del self._kept[key]
            return Trimmed(
                size=sum(kept.size or 0 for kept in dropped.values()),
                visitors=self._forget_absent(is_present),
            )

    def _excess(self, spare: list[tuple[Hashable, _Kept]]) -> list[tuple[Hashable, _Kept]]:
        """The latest stays whatever its size: a reload or an Undo is likely to ask for it.

        A step that several results share counts for each.
        """
        room, excess = self._spare_bytes, []
        for age, (key, kept) in enumerate(reversed(spare)):
            if kept.size is None:
                kept.size = size_of(kept.cache, limit=self._spare_bytes)
            if kept.size <= room:
                room -= kept.size
            elif age > 0:
                excess.append((key, kept))
        return excess

    def _forget_absent(self, is_present: Callable[[str], bool]) -> list[str]:
        """One whose result is still here is remembered, since the connection may come back."""
        absent = [visitor for visitor in self._last_asked if not is_present(visitor)]
        expected = {each for each in absent[-_MOST_ABSENT:] if self._last_asked[each] in self._kept}
        forgotten = [visitor for visitor in absent if visitor not in expected]
        for visitor in forgotten:
            del self._last_asked[visitor]
        return forgotten
