"""A file of a public set, and how to tell it from anything else."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass

from nlpeval.utils.wording import listed

_PAGE_STARTS = (b"<!doctype html", b"<html")


@dataclass(frozen=True)
class Download:
    """It has a checksum or, failing that, the shape of a table with tabs between its cells."""

    name: str
    url: str
    bytes: int
    checksum: str | None = None  # As `sha256:HEX`.
    columns: Sequence[str] = ()  # Some of those in its header.
    rows: int = 0  # Below its header.
    is_size_exact: bool = True

    def fault(self, content: io.BufferedReader | io.BufferedRandom) -> str | None:
        """Why `content` is not this file, if it is not."""
        content.seek(0)
        fault = self._checksum_fault(content) if self.checksum else self._shape_fault(content)
        content.seek(0)
        if fault and content.read(100).lstrip().lower().startswith(_PAGE_STARTS):
            return "it is a web page, such as an error or a sign-in form"
        return fault

    def _checksum_fault(self, content: io.BufferedReader | io.BufferedRandom) -> str | None:
        algorithm, _, expected = str(self.checksum).partition(":")
        digest = hashlib.file_digest(content, lambda: hashlib.new(algorithm, usedforsecurity=False))
        if digest.hexdigest() == expected:
            return None
        size = content.seek(0, io.SEEK_END)
        if self.is_size_exact and size != self.bytes:
            return f"it has {size:,} bytes, not {self.bytes:,}"
        return "its checksum is wrong"

    def _shape_fault(self, content: io.BufferedIOBase) -> str | None:
        text = content.read().decode("utf-8-sig", errors="replace")
        header, *rows = (line.rstrip("\r").split("\t") for line in text.rstrip("\r\n").split("\n"))
        if missing := [column for column in self.columns if column not in header]:
            return f"its header lacks {listed(missing)}"
        whole = sum(len(row) == len(header) for row in rows)
        return None if whole == self.rows else f"it has {whole:,} whole rows, not {self.rows:,}"
