"""A bounded memory for work that belongs to one object and dies with it."""

from collections.abc import Callable, Hashable
from threading import RLock
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Keeps the most recently used results. Safe to share between the server's threads."""

    def __init__(self, size: int = 64) -> None:
        self._size = size
        self._results: dict[Hashable, Any] = {}
        self._lock = RLock()

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            result: T = self._results.pop(key) if key in self._results else compute()
            self._results[key] = result
            if len(self._results) > self._size:
                del self._results[next(iter(self._results))]
            return result
