"""The server's cache of results, which all browser tabs share.

It keeps the result that each open tab shows, and the most recently closed results that fit in
64 MB. Results are keyed by content, so a reload or a second user reuses them. Anything else that
holds on to a result keeps it in memory, so put none in a `PageState`, a callback or a fragment.
"""

import ctypes
import gc
import sys
import threading
from collections.abc import Hashable
from dataclasses import dataclass

import streamlit as st
from cachetools import LRUCache

from nlpeval.core.files import File
from nlpeval.core.request import Request
from nlpeval.reporting.results.result import AnyResult
from nlpeval.store.saved.copies import stored_size
from nlpeval.tasks.registry import TASKS
from nlpeval.text.word_caches import forget_words
from nlpeval.utils.cache import Cache

_MB = 2**20
_SPARE_BYTES = 64 * _MB
_RESULT_BYTES_PER_INPUT_BYTE = 8  # A 4.5 MB table of translations gives a result of 33 MB.
_BYTES_WORTH_RELEASING = 32 * _MB  # Releasing memory makes every click wait for about 0.2 s.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.
_SLACK_BYTES = 12 * _MB  # Room for the arrays that resampling allocates again and again.
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_GLIBC = _LIBC if hasattr(_LIBC, "malloc_trim") else None


@dataclass(frozen=True)
class CachedRequest:
    """The result of one request with all its intermediate steps, and their estimated bytes."""

    key: Hashable
    steps: Cache
    size: int


class ResultCache(LRUCache[Hashable, CachedRequest]):
    """A cache of the results that no browser tab shows any more.

    The latest one is kept however large it is, so that Undo or a reload is fast.
    """

    def __init__(self, spare_bytes: int) -> None:
        super().__init__(spare_bytes, getsizeof=lambda entry: min(entry.size, spare_bytes))
        self.shared_steps = Cache()  # Finds a step for as long as any entry or tab keeps it.
        self._lock = threading.RLock()
        self._dropped_bytes = 0

    def open(self, request: Request, tab: list[CachedRequest]) -> Cache:
        """Return the cache of a request's intermediate results, and assign it to a browser tab.

        `tab` is the list that holds the tab's current entry. Any earlier entry moves into this
        cache.
        """
        key = request.cache_key
        with self._lock:
            if not tab or tab[0].key != key:
                steps = Cache(sys.maxsize, shared_with=self.shared_steps)
                entry = self.pop(key, None) or CachedRequest(key, steps, _estimated_size(request))
                self.close(tab)
                tab.append(entry)
            return tab[0].steps

    def close(self, tab: list[CachedRequest]) -> None:
        """Move a browser tab's entry into this cache, dropping the oldest ones to make room."""
        with self._lock:
            if tab:
                entry = tab.pop()
                self[entry.key] = entry

    def popitem(self) -> tuple[Hashable, CachedRequest]:
        """Drop the oldest entry. Once enough were dropped, release their memory in a thread."""
        key, entry = super().popitem()
        self._dropped_bytes += entry.size
        if self._dropped_bytes >= _BYTES_WORTH_RELEASING:
            self._dropped_bytes = 0
            threading.Timer(1, _release_memory).start()
        return key, entry


_results = ResultCache(_SPARE_BYTES)


def run(request: Request) -> AnyResult:
    """Return a request's result. It stays cached until this tab closes or asks for another."""
    return TASKS[request.task].run(request, _results.open(request, _held_by_this_tab()))


def look_up(request: Request) -> AnyResult:
    """Return a request's result for a download, reusing cached steps but caching no new ones.

    Unlike `run`, this works while no page is being drawn.
    """
    return TASKS[request.task].run(request, Cache(shared_with=_results.shared_steps))


@st.cache_resource(scope="session", on_release=_results.close, show_spinner=False)
def _held_by_this_tab() -> list[CachedRequest]:
    """Return this browser tab's list, which holds the result that the tab is showing.

    The list keeps that result in memory until Streamlit closes the tab's session.
    """
    return []


def _estimated_size(request: Request) -> int:
    files = (file for file in request.all_files() if isinstance(file, File))
    return _MB + _RESULT_BYTES_PER_INPUT_BYTE * sum(map(stored_size, files))


def _release_memory() -> None:
    """Return the memory of dropped results to the operating system."""
    forget_words()
    gc.collect()  # Results have reference cycles, so nothing else frees them.
    if pyarrow := sys.modules.get("pyarrow"):
        pyarrow.default_memory_pool().release_unused()
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def limit_unused_memory() -> None:
    """Stop glibc from keeping up to 64 MB free for each thread. Every run of a page is a thread."""
    if _GLIBC:
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, _SLACK_BYTES)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, _SLACK_BYTES // 2)  # The ratio that glibc itself uses.
