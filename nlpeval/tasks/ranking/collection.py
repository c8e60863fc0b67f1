"""Texts by id from a queries or collection file, which may hold 8.8 million passages."""

import codecs
import io
from collections.abc import Iterable
from typing import IO

from nlpeval.formats.columns import Role
from nlpeval.formats.decode import decode
from nlpeval.formats.load import TABLE_SUFFIXES, read_table
from nlpeval.formats.table import key
from nlpeval.inputs.files.source import Source

_ID = Role("id", "qid query_id pid doc_?id id")
_TEXT = Role("text", "query question text passage contents value")
_MAX_LINE = 2**20
MAX_READ_WHOLE = 2**24  # Bytes. A larger file is searched.


def read_texts(source: Source, ids: Iterable[str]) -> dict[str, str]:
    """Only the wanted lines of `id<TAB>text`; ids that the file lacks are left out."""
    if source.suffix in TABLE_SUFFIXES - {".tsv"}:
        table = read_table(source, (_ID, _TEXT))
        names, texts = table.keys(table.require(_ID)), table.texts(table.require(_TEXT))
        return _wanted(ids, dict(zip(names, texts, strict=True)))
    source = source.rereadable()
    with source.open() as stream:
        start = stream.read(MAX_READ_WHOLE)
        if b"\t" not in start[:_MAX_LINE]:
            raise source.error("it has no tabs. Give an id, a tab and the text on each line.")
        if len(start) == MAX_READ_WHOLE:
            return _search(source, stream, set(ids))
    lines = (line.partition("\t") for line in decode(source, start).lines())
    return _wanted(ids, {key(name.strip('"')): text.strip() for name, _, text in lines})


def _wanted(ids: Iterable[str], texts: dict[str, str]) -> dict[str, str]:
    return {name: texts[key(name)] for name in ids if key(name) in texts}


def _search(source: Source, stream: IO[bytes], ids: set[str]) -> dict[str, str]:
    """Look ids up in a file too large to hold. It must be UTF-8."""
    missing = {name.encode() for name in ids}
    texts = {}
    if isinstance(stream, io.BufferedReader):  # Not compressed, so seeking is cheap.
        # MS MARCO's collection is sorted by id, so a passage takes some thirty seeks.
        texts = {name: text for name in missing if (text := _bisect(stream, name))}
        missing -= texts.keys()
    size = stream.seek(0)
    while missing and (line := stream.readline(_MAX_LINE)):
        source.check_expansion(size := size + len(line))
        name, _, text = line.removeprefix(codecs.BOM_UTF8).partition(b"\t")
        if name in missing:
            missing.remove(name)
            texts[name] = text
    return {name.decode(): text.decode(errors="replace").strip() for name, text in texts.items()}


def _bisect(stream: IO[bytes], wanted: bytes) -> bytes | None:
    """The text of `wanted`, if the file is in the order of its ids. Shorter numbers come first."""
    low, high = 0, stream.seek(0, io.SEEK_END)
    while low < high:
        stream.seek(middle := (low + high) // 2)
        if middle:
            stream.readline(_MAX_LINE)  # The rest of the line that the seek fell in.
        name, _, text = stream.readline(_MAX_LINE).partition(b"\t")
        if name == wanted:
            return text
        is_before = name and (len(name), name) < (len(wanted), wanted)
        low, high = (middle + 1, high) if is_before else (low, middle)
    return None
