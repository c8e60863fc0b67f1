"""Qrels and runs as plain lines, of which there can be millions."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from nlpeval.formats.decode import decode
from nlpeval.formats.delimited import HEADER_SEARCH
from nlpeval.formats.jsontext import looks_like_json
from nlpeval.inputs.files.source import Source
from nlpeval.tasks.ranking.fields import DOCUMENT, QUERY

Row = tuple[int, list[str]]  # A line's number, and its fields.
IsHeader = Callable[[Sequence[str], Sequence[str]], bool]  # Of the first two rows.

_MAX_FIELDS = 100
_PARTS, _PART_BYTES = 16, 2**12


def sample_text(source: Source, raw: bytes) -> str:
    """Whole lines from all over the file, since its first queries may have no judgements."""
    if len(raw) <= _PARTS * _PART_BYTES:
        return decode(source, raw).content
    start = raw[:_PART_BYTES]
    if b"\n" not in start or b"\0" in start:  # Lines end in CR, or it is UTF-16.
        raw = decode(source, raw).content.encode()
    step = len(raw) // _PARTS
    parts = [raw[place * step : place * step + _PART_BYTES] for place in range(_PARTS)]
    whole_starts = [parts[0], *(part.partition(b"\n")[2] for part in parts[1:])]
    lines = b"\n".join(part.rpartition(b"\n")[0] for part in whole_starts)
    return lines.replace(codecs.BOM_UTF8, b"").decode(errors="replace")


def is_table(raw: bytes) -> bool:
    """Whatever the file's name: JSON, or a header with commas or with a title above it."""
    start = raw[:_PART_BYTES].decode("utf-8-sig", errors="replace")
    for place, (_, line) in enumerate(islice(_numbered_lines(start), HEADER_SEARCH)):
        names = re.split(r"[,;|\t]", line)
        if QUERY.among(names) and DOCUMENT.among(names):
            return place > 0 or "\t" not in line
    return looks_like_json(start)


def split_lines(text: str, is_header: IsHeader) -> tuple[list[str] | None, Iterator[Row]]:
    """The header, if there is one, and the rows."""
    lines = _numbered_lines(text)
    (_, first), (_, second) = next(lines, (0, "")), next(lines, (0, ""))
    # Under a header, tabs keep a blank field in its place.
    separator = "\t" if "\t" in first else None
    header = _fields(first, separator)
    lines = _numbered_lines(text)
    if not is_header(header, _fields(second, separator)):
        return None, ((number, _fields(line, None)) for number, line in lines)
    next(lines)
    return header, ((number, _fields(line, separator)) for number, line in lines)


def _numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank or comments, without a second copy of the text."""
    number, start = 1, 0
    for match in re.finditer(r"(?m)^[^\S\n]*+(?!#|```)\S.*", text):
        number, start = number + text.count("\n", start, match.start()), match.start()
        yield number, match[0]


def _fields(line: str, separator: str | None) -> list[str]:
    fields = line.split(separator, _MAX_FIELDS)
    if separator is None and '"' not in line:
        return fields
    return [re.sub(r'^"(.*)"$', r"\1", field.strip()) for field in fields]
