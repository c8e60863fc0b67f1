"""The store's copies of files, each named by the SHA-256 of its bytes.

Files are added and removed only within a write to the database, so by one writer at a time. A copy
is never written again, which keeps its fingerprint, and so every cached result, valid.
"""

import errno
import io
import os
import re
import shutil
from collections.abc import Collection
from pathlib import Path

from nlpeval.core.files import File
from nlpeval.core.writing import replace_file

_LEFT_FOR_NOTES = 20 * 10**6  # Bytes of the disk that no copy takes.
_OURS = re.compile(r"[0-9a-f]{64}|\.nlpeval-\w+\.partial")


class Contents:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, digest: str) -> Path:
        return self._folder / digest

    def holds(self, file: File) -> bool:
        path = file.content
        return isinstance(path, Path) and path.parent == self._folder and os.path.isfile(path)

    def add(self, digest: str, content: bytes) -> None:
        if (path := self.path(digest)).exists():
            return
        self._folder.mkdir(mode=0o700, exist_ok=True)
        if shutil.disk_usage(self._folder).free < len(content) + _LEFT_FOR_NOTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace_file(path, io.BytesIO(content))
        path.chmod(0o600)

    def keep_only(self, digests: Collection[str]) -> None:
        """This also removes what a killed process left. Files that are not ours stay."""
        for path in self._folder.glob("*"):
            if path.name not in digests and _OURS.fullmatch(path.name):
                path.unlink(missing_ok=True)
