"""Which results a server keeps: those that visitors look at, and the latest others that fit."""

import sys
from collections.abc import Hashable
from dataclasses import dataclass
from threading import Lock

from nlpeval.core.memo import Pool
from nlpeval.core.request import Cache, Request
from nlpeval.ui.sizing import size_of


@dataclass(eq=False)
class _Kept:
    """All the steps of one request."""

    cache: Cache
    size: int | None = None  # A result grows while it is looked at, so it is sized afterwards.


class Shelf:
    """A cache for each request. They share steps, and a step goes with the last that used it."""

    def __init__(self, spare_bytes: int) -> None:
        self._spare_bytes = spare_bytes  # For the results that nobody looks at.
        self._pool = Pool()
        self._kept: dict[Hashable, _Kept] = {}  # The most recently seen come last.
        self._looking_at: dict[str, Hashable] = {}  # By visitor.
        self._lock = Lock()

    def cache_for(self, request: Request, visitor: str) -> Cache:
        """It stays, however large, until the visitor leaves or asks for another."""
        key = request.key
        with self._lock:
            self._look_away(visitor)
            self._looking_at[visitor] = key
            kept = self._kept.get(key)
            cache = kept.cache if kept else Cache(sys.maxsize, pool=self._pool)
            self._kept[key] = _Kept(cache)
        return cache

    def visitors(self) -> list[str]:
        with self._lock:
            return list(self._looking_at)

    def leave(self, visitor: str) -> None:
        with self._lock:
            self._look_away(visitor)

    def _look_away(self, visitor: str) -> None:
        if (key := self._looking_at.pop(visitor, None)) is not None:
            self._kept[key] = self._kept.pop(key)

    def trim(self) -> int:
        """Drop the spare results that do not fit, and say how many bytes they had at least.

        The latest stays whatever its size: a reload or an Undo is likely to ask for it. A step
        that several results share counts for each.
        """
        with self._lock:
            in_view = set(self._looking_at.values())
            spare = [(key, kept) for key, kept in self._kept.items() if key not in in_view]
        room, dropped = self._spare_bytes, 0
        for age, (key, kept) in enumerate(reversed(spare)):
            if kept.size is None:  # Slow, so no lock is held.
                kept.size = size_of(kept.cache, limit=self._spare_bytes)
            if kept.size <= room:
                room -= kept.size
            elif age > 0 and self._drop(key, kept):
                dropped += kept.size
        return dropped

    def _drop(self, key: Hashable, kept: _Kept) -> bool:
        """Unless someone has asked for it meanwhile."""
        with self._lock:
            if is_unwanted := self._kept.get(key) is kept:
                del self._kept[key]
        return is_unwanted
