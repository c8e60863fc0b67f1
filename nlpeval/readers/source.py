"""A named run of bytes, from a path, an upload or a paste, unpacked within limits."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

from nlpeval.results import InputError

MAX_BYTES = 2**30
MAX_EXPANSION = 200  # Text packs 3 to 30 times smaller; only a bomb packs more.
MAX_MEMBERS = 1000
_ALWAYS_ALLOWED = 2**25
_PACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ\x00": lzma}
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz")
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@dataclass(frozen=True)
class Source:
    name: str
    content: bytes | Path = field(repr=False)

    @classmethod
    def from_path(cls, path: str | os.PathLike[str]) -> "Source":
        return cls(os.fsencode(path).decode(errors="replace"), Path(path))

    @classmethod
    def from_text(cls, name: str, text: str) -> "Source":
        return cls(name, text.encode(errors="replace"))

    @property
    def path(self) -> PurePosixPath:
        """The name as a path, without a final `.gz`."""
        path = PurePosixPath(self.name.replace("\\", "/"))
        return path.with_name(path.stem) if path.suffix.lower() in _PACKED_SUFFIXES else path

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def fingerprint(self) -> str:
        """Changes when the name or the content does."""
        if isinstance(self.content, bytes):
            return f"{self.name}:{hashlib.blake2b(self.content).hexdigest()}"
        changed = self.content.stat().st_mtime_ns if self.content.exists() else None
        return f"{self.name}:{self.content}:{changed}"

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{'' if line is None else f', line {line}'}: {problem}")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes as a stream. Damage met while reading becomes an `InputError`."""
        content = self.content
        try:
            with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as raw:
                # A pipe cannot be rewound, so look ahead in it instead.
                start = content[:8] if isinstance(content, bytes) else raw.peek(8)  # type: ignore[union-attr]
                packer = next((p for magic, p in _PACKERS.items() if start.startswith(magic)), None)
                yield packer.open(raw) if packer else raw
        except FileNotFoundError:
            raise self.error("there is no such file. Check the path.") from None
        except IsADirectoryError:
            raise self.error("this is a folder. Give a file inside it.") from None
        except PermissionError:
            raise self.error("permission to read it was denied. Check its permissions.") from None
        except _DAMAGE as error:
            raise self.error(f"it cannot be read ({error}). Save or download it again.") from None

    def read(self) -> bytes:
        with self.open() as stream:
            size = self._stored_size()
            self._check_size(size, MAX_BYTES)
            limit = _allowance(size) if size else MAX_BYTES
            buffer = io.BytesIO()
            while chunk := stream.read(2**22):
                buffer.write(chunk)
                self._check_size(buffer.tell(), limit)
        return buffer.getvalue()

    def _stored_size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    def _check_size(self, size: int, limit: int) -> None:
        if size > limit:
            raise self.error(
                f"it is too large. The limit is 1 GB, and {MAX_EXPANSION} times the packed size "
                "for a compressed file. Unpack it, or split it."
            )

    @contextmanager
    def archive(self, data: bytes) -> Iterator[zipfile.ZipFile]:
        """The zip in `data`, once its stated sizes are known to be within the limits."""
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                members = archive.infolist()
                if len(members) > MAX_MEMBERS:
                    raise self.error(f"it holds over {MAX_MEMBERS:,} files. Zip only those needed.")
                self._check_size(sum(m.file_size for m in members), _allowance(len(data)))
                yield archive
        except InputError:
            raise
        except (*_DAMAGE, RuntimeError, ValueError) as error:
            raise self.error(f"the zip cannot be read ({error}). Make it again.") from None

    def members(self) -> list["Source"]:
        """The files of a folder or a zip; any other file is its own only member."""
        if isinstance(self.content, Path) and self.content.is_dir():
            found = [Source.from_path(p) for p in sorted(self.content.rglob("*")) if p.is_file()]
        elif self.suffix == ".zip":
            with self.archive(self.read()) as archive:
                names = [name for name in archive.namelist() if not name.endswith("/")]
                found = [Source(f"{self.name}/{name}", archive.read(name)) for name in names]
        else:
            return [self]
        return [member for member in found if not member.path.name.startswith(".")]


def _allowance(packed_size: int) -> int:
    return min(MAX_BYTES, max(_ALWAYS_ALLOWED, MAX_EXPANSION * packed_size))


def system_names(paths: Sequence[PurePosixPath]) -> list[str]:
    """Name systems after their files, less the dot-separated parts that all the names share.

    >>> system_names([PurePosixPath("wmt.hyp.A.de"), PurePosixPath("wmt.hyp.B.de")])
    ['A', 'B']
    """
    if len(paths) == 1:
        return [paths[0].stem]
    same_name = len({path.name for path in paths}) == 1
    parts = [list(path.parent.parts) if same_name else path.name.split(".") for path in paths]
    shared = set.intersection(*map(set, parts)) if parts else set()
    return distinct(
        [
            ".".join(part for part in own if part not in shared) or path.stem
            for own, path in zip(parts, paths, strict=True)
        ]
    )


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a number after each repeat."""
    taken: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        while name in taken:
            name = f"{name} ({position})"
        taken[name] = None
    return list(taken)
