"""Texts by id from a queries or collection file, which may hold 8.8 million passages."""

import io
from collections.abc import Iterable
from typing import IO

from nlpeval.readers.decode import decode
from nlpeval.readers.source import Source

_MAX_LINE = 2**20
_SMALL = 2**25


def read_texts(source: Source, ids: Iterable[str]) -> dict[str, str]:
    """Only the wanted lines of `id<TAB>text`; ids that the file lacks are left out."""
    wanted = set(ids)
    with source.open() as stream:
        start = stream.read(_SMALL)
        if len(start) < _SMALL:
            lines = (line.partition("\t") for line in decode(source, start).lines())
            return _checked(
                source, start, {n.strip(): t.strip() for n, _, t in lines if n.strip() in wanted}
            )
        found: dict[str, str] = {}
        if isinstance(stream, io.BufferedReader | io.BytesIO):
            # MS MARCO's collection is sorted by id, so a passage takes some thirty seeks.
            found = {n: text for n in wanted if n.isdecimal() and (text := _bisect(stream, int(n)))}
        missing = {name.encode() for name in wanted - found.keys()}
        stream.seek(0)
        while missing and (line := stream.readline(_MAX_LINE)):
            name, _, text = line.partition(b"\t")
            if name in missing:
                missing.remove(name)
                found[name.decode()] = text.decode(errors="replace").strip()
    return _checked(source, start, found)


def _checked(source: Source, start: bytes, found: dict[str, str]) -> dict[str, str]:
    if b"\t" not in start[:_MAX_LINE]:
        raise source.error("it has no tabs. Give an id, a tab and the text on each line.")
    return found


def _bisect(stream: IO[bytes], wanted: int) -> str | None:
    low, high = 0, stream.seek(0, io.SEEK_END)
    while low < high:
        stream.seek(middle := (low + high) // 2)
        if middle:
            stream.readline(_MAX_LINE)
        name, _, text = stream.readline(_MAX_LINE).partition(b"\t")
        number = int(name) if name.isdigit() and len(name) < 20 else None
        if number == wanted:
            return text.decode(errors="replace").strip()
        low, high = (middle + 1, high) if number is not None and number < wanted else (low, middle)
    return None
