"""The store's copies of files, each named by the SHA-256 of its bytes.

Files are added and removed only within a write transaction, so by one writer at a time. An intact
copy is never rewritten: cached results depend on its modification time.
"""

import errno
import hashlib
import os
import re
import shutil
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection

from nlpeval.core.files import File
from nlpeval.core.request import Request
from nlpeval.store.database import StoreError
from nlpeval.store.writing import replace_file
from nlpeval.utils.wording import quoted

_LEFT_FOR_NOTES = 20 * 10**6  # Uploads leave this many bytes of the disk free.
_FOLDER = "files"
_DIGEST = re.compile(r"[0-9a-f]{64}")


class StoredFiles:
    """The `files` folder of a store. A digest is a file's SHA-256, in hexadecimal."""

    def __init__(self, home: Path) -> None:
        self._folder = home / _FOLDER

    def path(self, digest: str) -> Path:
        """Return the path of the copy with this digest."""
        return self._folder / digest

    def holds(self, file: File) -> bool:
        """Return whether the file is one of the stored copies."""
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
        """Return the digests of all copies."""
        return {path.name for path in self._folder.glob("*") if _DIGEST.fullmatch(path.name)}

    def remove_unused(self, digests: set[str], connection: Connection) -> None:
        """Delete each of these copies that no analysis uses, and any partly written files."""
        sql = "SELECT sha256 FROM files UNION SELECT sha256 FROM foreign_files"
        unused = digests - {digest for [digest] in connection.execute(sql)}
        for path in [*map(self.path, unused), *self._folder.glob(".nlpeval-*.partial")]:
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
    """Hash a file. Every click checks it, so the hash is cached until its size or times change."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
