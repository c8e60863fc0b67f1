"""The files that a request holds: paths, uploads, or data that is already in Python."""

import hashlib
import os
import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, Self

import pandas as pd

_PACKED_SUFFIXES = (".gz", ".bz2", ".xz")


@dataclass(frozen=True)
class File:
    """A file's bytes or its path, with the name that messages use for it."""

    name: str
    content: bytes | Path = field(repr=False)
    # A word that was taken for a path only because such a file happens to be there.
    may_be_text: bool = field(default=False, repr=False, kw_only=True)
    label: str = field(default="", kw_only=True)  # In a slot that has labels: what it holds.

    @classmethod
    def from_path(cls, path: str | os.PathLike[str]) -> Self:
        """Return the file at this path."""
        return cls(os.fsencode(path).decode(errors="replace"), Path(path))

    @classmethod
    def from_word(cls, word: str) -> Self:
        """Return the file for a string that could be either a path or a text to score."""
        is_spelt_as_a_path = re.search(r"[/\\]|\.\w+$", word)
        return replace(cls.from_path(word), may_be_text=not is_spelt_as_a_path)

    @classmethod
    def from_text(cls, name: str, text: str) -> Self:
        """Return a file that contains this text."""
        return cls(name, text.encode(errors="replace"))

    @property
    def path(self) -> PurePosixPath:
        """The name as a path, without a final `.gz`."""
        path = PurePosixPath(self.name.replace("\\", "/"))
        return path.parent / path.stem if path.suffix.lower() in _PACKED_SUFFIXES else path

    @property
    def suffix(self) -> str:
        """The extension in lower case, ignoring a final `.gz`."""
        return self.path.suffix.lower()

    @property
    def fingerprint(self) -> Hashable:
        """A key that changes whenever the file's name or content does."""
        if isinstance(self.content, bytes):
            return self.name, self.label, self._digest
        changed = self.content.stat().st_mtime_ns if os.path.isfile(self.content) else None
        return self.name, self.label, self.content, changed

    @cached_property
    def _digest(self) -> bytes:
        return hashlib.blake2b(self.content).digest() if isinstance(self.content, bytes) else b""


Data = str | os.PathLike[str] | File | pd.DataFrame | Mapping[Any, Any] | Iterable[Any]
