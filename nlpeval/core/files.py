"""What a request holds as a file: a path, an upload, or data that is in Python already."""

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
    """Bytes or a path to them, under the name that messages use."""

    name: str
    content: bytes | Path = field(repr=False)
    # A word that was taken for a path only because such a file happens to be there.
    may_be_text: bool = field(default=False, repr=False, kw_only=True)
    label: str = field(default="", kw_only=True)  # In a slot that has labels: what it holds.

    @classmethod
    def from_path(cls, path: str | os.PathLike[str]) -> Self:
        return cls(os.fsencode(path).decode(errors="replace"), Path(path))

    @classmethod
    def from_word(cls, word: str) -> Self:
        """A path that was given where a text could stand too."""
        is_spelt_as_a_path = re.search(r"[/\\]|\.\w+$", word)
        return replace(cls.from_path(word), may_be_text=not is_spelt_as_a_path)

    @classmethod
    def from_text(cls, name: str, text: str) -> Self:
        return cls(name, text.encode(errors="replace"))

    @property
    def path(self) -> PurePosixPath:
        """The name as a path, without a final `.gz`."""
        path = PurePosixPath(self.name.replace("\\", "/"))
        return path.parent / path.stem if path.suffix.lower() in _PACKED_SUFFIXES else path

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def fingerprint(self) -> Hashable:
        """Changes when the name or the content does."""
        if isinstance(self.content, bytes):
            return self.name, self.label, self._digest
        changed = self.content.stat().st_mtime_ns if os.path.isfile(self.content) else None
        return self.name, self.label, self.content, changed

    @cached_property
    def _digest(self) -> bytes:
        return hashlib.blake2b(self.content).digest() if isinstance(self.content, bytes) else b""


Data = str | os.PathLike[str] | File | pd.DataFrame | Mapping[Any, Any] | Iterable[Any]
