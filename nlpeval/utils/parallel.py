"""Use several cores: threads for compiled code, and a second process for pure Python code."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from multiprocessing.connection import Connection
from typing import TypeVar, cast

from nlpeval.utils.cancellation import cancellable

Item = TypeVar("Item")
T = TypeVar("T")
_MOST_THREADS = 8
_may_fork = ContextVar("may_fork", default=False)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def in_threads(work: Callable[[Item], T], items: Iterable[Item]) -> list[T]:
    """Apply `work` to each item in a pool of threads, and return the results in order.

    This is faster than a loop only if `work` releases the GIL.
    """
    pool = ThreadPoolExecutor(min(_cores(), _MOST_THREADS))
    try:
        return list(cancellable(pool.map(work, items)))
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def forking() -> Iterator[None]:
    """Allow `meanwhile` to fork a second process inside this `with` block.

    It takes effect only on Linux, with several cores. Do not use it in a server, where forking is
    not safe.
    """
    token = _may_fork.set(sys.platform == "linux" and _cores() > 1)
    try:
        yield
    finally:
        _may_fork.reset(token)


def meanwhile(work: Callable[[], T], *, is_long: bool) -> Callable[[], T]:
    """Start `work` in the background if possible, and return a function that gets its result.

    `work` must have no side effects. It starts at once in a second process if `is_long` is true and
    the caller is inside a `forking()` block. Otherwise, or if that process fails, it runs in this
    process when the result is first requested.
    """
    if not (is_long and _may_fork.get()):
        return cache(work)
    receiver, sender = multiprocessing.Pipe(duplex=False)
    fork = multiprocessing.get_context("fork")
    with sender, suppress(OSError):  # There may be no room for another process.
        fork.Process(target=_send_result, args=(work, receiver, sender), daemon=True).start()

    @cache
    def result() -> T:
        with receiver, suppress(EOFError, OSError):
            return cast(T, receiver.recv())
        return work()

    return result


def _send_result(work: Callable[[], object], receiver: Connection, sender: Connection) -> None:
    os.nice(10)  # The parent has the longer job, and should keep its core.
    receiver.close()  # Else it would wait for ever on a parent that was killed.
    with suppress(BaseException):  # The parent meets the same error, and reports it.
        sender.send(work())
