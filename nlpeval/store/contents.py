"""The store's copies of files, each named by the SHA-256 of its bytes.

Files are added and removed only within a write to the database, so by one writer at a time. An
intact copy is never written again, which keeps its fingerprint, and so every cached result, valid.
"""

import errno
import hashlib
import os
import re
import shutil
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from nlpeval.core.files import File
from nlpeval.core.request import Request
from nlpeval.core.writing import replace_file
from nlpeval.store.database import StoreError
from nlpeval.utils.wording import quoted

_LEFT_FOR_NOTES = 20 * 10**6  # Bytes of the disk that no copy takes.
_FOLDER = "files"
_DIGEST = re.compile(r"[0-9a-f]{64}")


class Contents:
    def __init__(self, home: Path) -> None:
        self._folder = home / _FOLDER

    def path(self, digest: str) -> Path:
        return self._folder / digest

    def holds(self, file: File) -> bool:
        return isinstance(file.content, Path) and file.content.parent == self._folder

    def add(self, digest: str, content: bytes) -> None:
        """Write a copy, or repair the one that is there."""
        if _is_intact(path := self.path(digest)):
            return
        self._folder.mkdir(mode=0o700, exist_ok=True)
        if shutil.disk_usage(self._folder).free < len(content) + _LEFT_FOR_NOTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace_file(path, content)
        path.chmod(0o600)

    def digests(self) -> set[str]:
        return {path.name for path in self._folder.glob("*") if _DIGEST.fullmatch(path.name)}

    def remove(self, digests: Collection[str]) -> None:
        """Remove these copies, and any half-written one that a killed process left."""
        for path in [*map(self.path, digests), *self._folder.glob(".nlpeval-*.partial")]:
            path.unlink(missing_ok=True)


def check_copies(request: Request) -> None:
    """Raise a `StoreError` if a stored copy among the request's files is damaged or missing."""
    for file in request.all_files():
        if not (isinstance(file, File) and isinstance(path := file.content, Path)):
            continue
        if path.parent.name == _FOLDER and _DIGEST.fullmatch(path.name) and not _is_intact(path):
            raise StoreError(
                f"The stored copy of {quoted(file.name)} is damaged or missing. Upload the same "
                "file again to repair it. Your settings, tags and notes are safe."
            )


def _is_intact(path: Path) -> bool:
    try:
        stat = path.stat()
        return _sha256(path, (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)) == path.name
    except OSError:
        return False


@lru_cache(maxsize=4096)
def _sha256(path: Path, _stamp: tuple[int, ...]) -> str:
    """Hash a file. Every click checks it, so it is read again only when its stamp changes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
