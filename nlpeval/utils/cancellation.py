"""Checkpoints at which long computations can be cancelled.

Long loops call `checkpoint`. The dashboard installs a listener that raises an exception there once
nobody is waiting for the result. Python and the command line install none.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def checkpoint() -> None:
    """Mark a point at which the computation can be cancelled.

    This calls the function that was set with `listening`, if any, which cancels by raising.
    """
    if listener := _listener.get():
        listener()


def cancellable(items: Iterable[T]) -> Iterable[T]:
    """Iterate over the items, with a checkpoint before each."""

    def checked() -> Iterator[T]:
        for item in items:
            checkpoint()
            yield item

    return checked() if _listener.get() else items


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Call `listener` at each checkpoint that this thread passes."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def uncancellable_while(is_needed: Callable[[], bool]) -> AbstractContextManager[None]:
    """Return a context in which the computation cannot be cancelled while `is_needed()` is true.

    It protects a result that another thread is waiting for.
    """
    if (listener := _listener.get()) is None:
        return nullcontext()

    def unless_needed() -> None:
        if not is_needed():
            listener()

    return listening(unless_needed)
