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


def free_uploads(uploads: Iterable[UploadedFile]) -> None:
    """Streamlit keeps its copy of an upload for as long as the session lasts."""
    context = get_script_run_ctx()
    if context and isinstance(files := context.uploaded_file_mgr, MemoryUploadedFileManager):
        for upload in uploads:
            files.remove_file(context.session_id, upload.file_id)


def free_downloads(session_id: str) -> None:
    """A closed tab's download buttons hold its result. A tab that comes back draws them anew."""
    downloads = runtime.get_instance().media_file_mgr
    downloads.clear_session_refs(session_id)
    downloads.remove_orphaned_files()


def give_back() -> None:
    """Return to the system what dropped results have left behind. Other threads must wait."""
    forget_words()
    gc.collect()  # Results refer to themselves, so nothing else frees them.
    if pyarrow := sys.modules.get("pyarrow"):
        pyarrow.default_memory_pool().release_unused()
    # glibc keeps freed memory in an arena for each thread, and every run of a page is a thread.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
