"""A bounded memory for work that belongs to one object and dies with it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock, get_ident
from typing import TypeVar, cast
from weakref import WeakValueDictionary

from nlpeval.utils.cancellation import carrying_on_while, checkpoint

T = TypeVar("T")
_SECONDS_BETWEEN_CHECKPOINTS = 0.1


@dataclass
class _Entry:
    """One piece of work. If it fails or is stopped, the next thread to ask starts it afresh."""

    lock: Lock = field(default_factory=Lock)
    waiting: set[int] = field(default_factory=set)  # Threads.
    done: bool = False
    result: object = None

    def get(self, compute: Callable[[], object]) -> object:
        if self.done:
            return self.result
        self._wait_for_turn()
        try:
            if not self.done:
                with carrying_on_while(lambda: bool(self.waiting)):
                    checkpoint()
                    self.result, self.done = compute(), True
        finally:
            self.lock.release()
        return self.result

    def _wait_for_turn(self) -> None:
        self.waiting.add(get_ident())
        try:
            while not self.lock.acquire(timeout=_SECONDS_BETWEEN_CHECKPOINTS):
                checkpoint()
        finally:
            self.waiting.remove(get_ident())


class Pool:
    """Where memos find each other's work. It keeps none: that goes with the last memo to use it."""

    def __init__(self) -> None:
        self._entries: WeakValueDictionary[Hashable, _Entry] = WeakValueDictionary()
        self._lock = Lock()

    def entry(self, key: Hashable) -> _Entry:
        with self._lock:
            return self._entries.setdefault(key, _Entry())


class Memo:
    """Keeps the most recently used results.

    Threads that ask for one key share its work, and wait for no other key's.
    """

    def __init__(self, size: int = 64, *, pool: Pool | None = None) -> None:
        self._size = size
        self._pool = pool
        self._entries: dict[Hashable, _Entry] = {}
        self._lock = Lock()

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            entry = self._entries.pop(key, None) or self._new_entry(key)
            self._entries[key] = entry  # The most recently used come last.
            if len(self._entries) > self._size:
                del self._entries[next(iter(self._entries))]
        return cast(T, entry.get(compute))

    def _new_entry(self, key: Hashable) -> _Entry:
        return self._pool.entry(key) if self._pool else _Entry()
