"""Looking up texts by id in a file of queries or passages, which may have millions of lines."""

import codecs
import io
from collections.abc import Iterable
from typing import IO

from nlpeval.inputs.files.decode import decode
from nlpeval.inputs.files.source import Source
from nlpeval.inputs.load import load_table
from nlpeval.inputs.tables.cells import key
from nlpeval.inputs.tables.kinds import TEXT
from nlpeval.inputs.tables.roles import Role, assign_roles
from nlpeval.tasks.ranking.reading.loading import is_table

_ID = Role("id", "qid query_id pid doc_?id id", required=True)
_TEXT = Role("text", "query question text passage contents value", TEXT, required=True)
_MAX_LINE = 2**20
MAX_READ_WHOLE = 2**24  # Bytes. A larger file of lines is searched without being loaded.


def read_texts(source: Source, ids: Iterable[str]) -> dict[str, str]:
    """Return the text of each id that the file has. It is a table, or `id<TAB>text` lines."""
    source = source.rereadable()
    with source.open() as stream:
        start = stream.read(MAX_READ_WHOLE)
        if len(start) == MAX_READ_WHOLE and b"\t" in start and not is_table(source, b""):
            return _search(source, stream, set(ids))
    if is_table(source, start, (_ID, _TEXT)):
        table = assign_roles(load_table(source, (_ID, _TEXT)), (_ID, _TEXT))
        cells = TEXT.convert(table, *table.roles[_TEXT.name])
        texts = dict(zip(table.keys(table.roles[_ID.name]), cells, strict=True))
    elif b"\t" in start:
        lines = (line.partition("\t") for line in decode(source, start).lines())
        texts = {key(name.strip('"')): text.strip() for name, _, text in lines}
    else:
        raise source.error("it has no tabs. Give an id, a tab and the text on each line.")
    return {name: texts[key(name)] for name in ids if key(name) in texts}


def _search(source: Source, stream: IO[bytes], ids: set[str]) -> dict[str, str]:
    """Look up ids in a UTF-8 file that is too large to load."""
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
    """Return the text of an id by binary search, which works if the file is sorted by id."""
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
