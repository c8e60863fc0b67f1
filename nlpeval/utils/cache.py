"""A thread-safe cache of computed results, which lives as long as the object that owns it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock, get_ident
from typing import ParamSpec, TypeVar, cast
from weakref import WeakValueDictionary

from nlpeval.utils.cancellation import checkpoint, uncancellable_while

P = ParamSpec("P")
T = TypeVar("T")
_SECONDS_BETWEEN_CHECKPOINTS = 0.1


@dataclass
class _Computation:
    """One cached result. If computing it fails or is cancelled, the next caller starts again."""

    lock: Lock = field(default_factory=Lock)
    waiting: set[int] = field(default_factory=set)  # The ids of the waiting threads.
    done: bool = False
    result: object = None

    def get(self, compute: Callable[[], object]) -> object:
        if self.done:
            return self.result
        self._wait_for_turn()
        try:
            if not self.done:
                with uncancellable_while(lambda: bool(self.waiting)):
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


class Cache:
    """The most recently used results, by key.

    Threads that ask for the same key share one computation, and never wait for another key.

    Args:
        size: The number of results to keep.
        shared_with: Another cache. Each of the two can use the other's results for as long as
            either keeps them.
    """

    def __init__(self, size: int = 64, *, shared_with: "Cache | None" = None) -> None:
        self._size = size
        self._kept: dict[Hashable, _Computation] = {}
        self._known: WeakValueDictionary[Hashable, _Computation] = (
            shared_with._known if shared_with else WeakValueDictionary()
        )
        self._lock: Lock = shared_with._lock if shared_with else Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the result for `key`, and call `compute` only if it is not cached."""
        with self._lock:
            entry = self._kept.pop(key, None) or self._known.setdefault(key, _Computation())
            self._kept[key] = entry  # The most recently used entries come last.
            if len(self._kept) > self._size:
                del self._kept[next(iter(self._kept))]
        return cast(T, entry.get(compute))

    def call(self, step: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Return `step(*args, **kwargs)`, cached by the step and its arguments.

        An argument with a `cache_key`, such as a request, is compared by that. Pass a step only the
        part of a request that it needs, so that changing another part does not run it again.
        """
        values = [*args, *kwargs.values()]
        key = step, tuple(getattr(value, "cache_key", value) for value in values), tuple(kwargs)
        # The entry keeps the arguments alive. One of them may be the cache with its inner steps.
        result, _ = self.get(key, lambda: (step(*args, **kwargs), values))
        return result

    @property
    def cache_key(self) -> Hashable:
        """The key that stands for this cache when it is itself an argument of a cached function.

        It is the same for all caches, because a result does not depend on which cache is used.
        """
        return Cache
