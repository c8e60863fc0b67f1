"""Reading a file's bytes, unpacked and within limits."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import IO, Any

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.utils.progress import report_step

MAX_BYTES = 2**30
MAX_EXPANSION = 200  # Text packs 3 to 30 times smaller; only a zip bomb packs more.
MAX_MEMBERS = 1000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 50_000_000
_ALWAYS_ALLOWED = 2**25
_PACKERS = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ\x00": lzma}  # By first bytes.
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class Source(File):
    """A file with methods to read it, unpacking it if it is compressed."""

    def error(self, problem: str, line: int | None = None) -> InputError:
        """Return an error that names this file, and the line if there is one."""
        place = "" if line is None else f", line {line}"
        return InputError(f"{self.name}{place}: {problem}")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the unpacked bytes as a stream. Read errors become an `InputError`."""
        try:
            with self._stored() as raw:
                packer = _packer_of(raw.peek(8))  # A pipe cannot be rewound.
                yield packer.open(raw) if packer else raw
        except FileNotFoundError:
            raise self.error("there is no such file. Check the path.") from None
        except IsADirectoryError:
            raise self.error("this is a folder. Give a file inside it.") from None
        except PermissionError:
            raise self.error("permission to read it was denied. Check its permissions.") from None
        except _DAMAGE as error:
            raise self.error(f"it cannot be read ({error}). Save or download it again.") from None

    def _stored(self) -> "io.BufferedReader[Any]":
        if isinstance(self.content, bytes):
            return io.BufferedReader(io.BytesIO(self.content))
        try:
            return self.content.open("rb")
        except ValueError:  # No path has a NUL in it.
            raise FileNotFoundError from None

    def read(self) -> bytes:
        """Return the unpacked bytes, or raise an error if they are past the size limit."""
        report_step(f"Reading {self.name}")
        with self.open() as stream:
            self.check_size(self._stored_size)
            chunks, size = [], 0
            while chunk := stream.read(max(self._stored_size, 2**22)):  # One read, if unpacked.
                chunks.append(chunk)
                self.check_size(size := size + len(chunk))
        return b"".join(chunks)

    def rereadable(self) -> "Source":
        """Return this source, first reading it into memory if it is a pipe."""
        if isinstance(self.content, bytes) or os.path.isfile(self.content):
            return self
        return Source(self.name, self.read())

    @cached_property
    def _stored_size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    def check_size(self, unpacked: int) -> None:
        """Raise an error if this many unpacked bytes are past the limits."""
        if unpacked > MAX_BYTES:
            raise self.error("it is too large: the limit is 1 GB, unpacked. Split it.")
        self.check_expansion(unpacked)

    def check_expansion(self, unpacked: int) -> None:
        """Raise an error if the file unpacks to far more than its stored size."""
        if unpacked <= _ALWAYS_ALLOWED or not self._stored_size:  # A pipe has no size.
            return
        if unpacked > MAX_EXPANSION * self._stored_size:
            raise self.error(
                f"it unpacks to over {MAX_EXPANSION} times its size, so it is too large to open "
                "safely. If you trust the file, unpack it yourself and give it as a text file."
            )

    @contextmanager
    def archive(self, data: bytes) -> Iterator[zipfile.ZipFile]:
        """Open the zip in `data`, after checking that its contents are within the limits."""
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                members = archive.infolist()
                if len(members) > MAX_MEMBERS:
                    raise self.error(f"it holds over {MAX_MEMBERS:,} files. Zip only those needed.")
                self.check_size(sum(member.file_size for member in members))
                if (damaged := archive.testzip()) is not None:  # As when a stated size is false.
                    raise zipfile.BadZipFile(f"{damaged} is damaged")
                yield archive
        except InputError:
            raise
        except (*_DAMAGE, RuntimeError, ValueError, OverflowError) as error:
            raise self.error(f"the zip cannot be read ({error}). Make it again.") from None

    @property
    def has_members(self) -> bool:
        """Whether it is a folder or a zip."""
        return self.suffix == ".zip" or (isinstance(self.content, Path) and self.content.is_dir())

    def members(self) -> list["Source"]:
        """Return the files in a folder or a zip, or just this file if it is neither."""
        if isinstance(self.content, Path) and self.content.is_dir():
            paths = sorted(self.content.rglob("*"))
            members = [Source.from_path(path) for path in paths if path.is_file()]
        elif self.suffix == ".zip":
            with self.archive(self.read()) as archive:
                names = [name for name in archive.namelist() if not name.endswith("/")]
                members = [Source(f"{self.name}/{name}", archive.read(name)) for name in names]
        else:
            return [self]
        return [member for member in members if not member.path.name.startswith(".")]


def _packer_of(start: bytes) -> ModuleType | None:
    return next((packer for magic, packer in _PACKERS.items() if re.match(magic, start)), None)


def check_shape(name: str, rows: int, columns: int = 1) -> None:
    """Refuse a table past the limits, before it is built."""
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"{name}: it has over {limit:,} {unit}, which is the limit. Remove the rows or "
                "columns that you do not need."
            )
