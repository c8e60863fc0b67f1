"""Freeing what Streamlit, the word caches and the allocators would otherwise hold on to."""

import ctypes
import gc
import sys
from collections.abc import Iterable

from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from nlpeval.text.word_caches import forget_words

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.
_SLACK_BYTES = 12 * 2**20  # Room for the arrays that resampling makes again and again.


def free_uploads(uploads: Iterable[UploadedFile]) -> None:
    """Streamlit keeps its copy of an upload for as long as the session lasts."""
    context = get_script_run_ctx()
    if context and isinstance(files := context.uploaded_file_mgr, MemoryUploadedFileManager):
        for upload in uploads:
            files.remove_file(context.session_id, upload.file_id)


def free_downloads(session_id: str) -> None:
    """A closed tab's download buttons hold its result for as long as its session is kept."""
    downloads = runtime.get_instance().media_file_mgr
    downloads.clear_session_refs(session_id)
    downloads.remove_orphaned_files()


def give_back() -> None:
    """Return to the system what dropped results have left behind. Other threads must wait."""
    forget_words()
    gc.collect()  # Results refer to themselves, so nothing else frees them.
    if pyarrow := sys.modules.get("pyarrow"):
        pyarrow.default_memory_pool().release_unused()
    if glibc := _glibc():
        glibc.malloc_trim(0)


def limit_slack() -> None:
    """glibc keeps up to 64 MB free for each thread, and every run of a page is a new thread.

    `malloc_trim` does not reach that part.
    """
    if glibc := _glibc():
        glibc.mallopt(_M_TRIM_THRESHOLD, _SLACK_BYTES)
        glibc.mallopt(_M_MMAP_THRESHOLD, _SLACK_BYTES // 2)  # As glibc itself pairs the two.


def _glibc() -> ctypes.CDLL | None:
    library = ctypes.CDLL(None) if sys.platform == "linux" else None
    return library if hasattr(library, "malloc_trim") else None
