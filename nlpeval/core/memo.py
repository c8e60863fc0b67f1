"""A bounded memory for work that belongs to one object and dies with it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import TypeVar, cast

T = TypeVar("T")


@dataclass
class _Entry:
    lock: Lock = field(default_factory=Lock)
    done: bool = False
    result: object = None


class Memo:
    """Keeps the most recently used results.

    Threads that ask for one key share its work, and wait for no other key's.
    """

    def __init__(self, size: int = 64) -> None:
        self._size = size
        self._entries: dict[Hashable, _Entry] = {}
        self._lock = Lock()

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            entry = self._entries.pop(key, _Entry())
            self._entries[key] = entry  # The most recently used come last.
            if len(self._entries) > self._size:
                del self._entries[next(iter(self._entries))]
        with entry.lock:
            if not entry.done:
                entry.result, entry.done = compute(), True
        return cast(T, entry.result)
