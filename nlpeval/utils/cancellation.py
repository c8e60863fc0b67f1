"""Checkpoints, at which long work stops if nobody wants it any more.

Long loops pass checkpoints, and an interface may listen: it stops the work by raising. Python and
the command line do not listen, so they pay nothing.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def checkpoint() -> None:
    if listener := _listener.get():
        listener()


def cancellable(items: Iterable[T]) -> Iterable[T]:
    """The items, with a checkpoint before each."""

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
    """Keep checkpoints from the listener for as long as someone else needs the work."""
    if (listener := _listener.get()) is None:
        return nullcontext()

    def unless_needed() -> None:
        if not is_needed():
            listener()

    return listening(unless_needed)
