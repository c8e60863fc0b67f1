"""What a model or its tokenizer leaves in a text that is not words: found, named and stripped."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import accumulate
from typing import Any

from nlpeval.core.notices import SetOption, Severity
from nlpeval.core.options import STRIP_MARKUP
from nlpeval.core.wording import listed, numbered, quoted
from nlpeval.formats.table import Table, are_texts

_Marks = dict[int, list[str]]  # By row, the names of its markup.
_THINKING = "think|thinking|thought|reasoning"
_SPEAKER = r"(?:system|user|assistant|model)\b"


@dataclass(frozen=True, kw_only=True)
class _Markup:
    # One of these is in every match. Looking for them is many times faster.
    hints: Sequence[str] | re.Pattern[str]
    pattern: re.Pattern[str]
    name: str = ""  # By default, what matched.
    strip: Callable[[str], str] | None = None  # By default, each match becomes a space.
    least_share: float = 0  # Of the texts: a mark that prose can have counts only if it is usual.

    def may_be_in(self, text: str) -> bool:
        if isinstance(self.hints, re.Pattern):
            return bool(self.hints.search(text))
        return any(hint in text for hint in self.hints)

    def places_of_hints(self, text: str) -> Iterator[int]:
        hints = self.hints
        pattern = hints if isinstance(hints, re.Pattern) else "|".join(map(re.escape, hints))
        return (match.start() for match in re.finditer(pattern, text))

    def names_in(self, text: str) -> list[str]:
        if not self.may_be_in(text):
            return []
        return [self.name or match[0] for match in self.pattern.finditer(text)]

    def stripped(self, text: str) -> str:
        if not self.names_in(text):
            return text
        if self.strip:
            return self.strip(text).strip()
        return " ".join(filter(None, map(str.strip, self.pattern.split(text))))


@cache
def _byte_of_letter() -> dict[str, int]:
    """Byte-level BPE writes a printable byte as itself, and each other as a letter from U+0100."""
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    others = [byte for byte in range(0x100) if byte not in printable]
    moved = {chr(0x100 + place): byte for place, byte in enumerate(others)}
    return {chr(byte): byte for byte in printable} | moved


def _from_byte_pieces(text: str) -> str:
    """
    >>> _from_byte_pieces("Die ĠF Ã¤ hre")
    'Die Fähre'
    """
    letters = text.replace(" ", "")
    try:
        return bytes(_byte_of_letter()[letter] for letter in letters).decode()
    except (KeyError, UnicodeDecodeError):  # All but its spaces were decoded already.
        return letters.replace("Ġ", " ").replace("Ċ", "\n")


def _without_reasoning(text: str) -> str:
    """A chat template may hold the opening tag, and a cut-off output lacks the closing one."""
    answer = re.split(f"</(?:{_THINKING})>", text)[-1]
    return re.split(f"<(?:{_THINKING})>", answer)[0]


_SHOWN_AS = {  # Each byte past ASCII, by the letters that Latin-1 and Windows-1252 show for it.
    letter: byte
    for byte in range(0x80, 0x100)
    for letter in chr(byte) + bytes([byte]).decode("cp1252", "ignore")
}
_TRAILING = f"[{''.join(letter for letter, byte in _SHOWN_AS.items() if byte < 0xC0)}]"
_UTF8_LETTER = rf"[\xc2-\xdf]{_TRAILING}|[\xe0-\xef]{_TRAILING}{{2}}|[\xf0-\xf4]{_TRAILING}{{3}}"


def _decoded_again(text: str) -> str:
    """
    >>> _decoded_again("FÃ¤hre â€“ ja")
    'Fähre – ja'
    """
    return bytes(_SHOWN_AS.get(letter, ord(letter)) for letter in text).decode(errors="replace")


_WRAPPED = re.compile(r"\A\s*(?:<([\w-]+)(?: [^<>]*)?>(.*)</\1>|```\w*\s(.*)```)\s*\Z", re.DOTALL)
_KINDS = (  # In the order in which they are stripped.
    _Markup(
        name="reasoning in <think> tags",
        hints="<",
        pattern=re.compile(f"</?(?:{_THINKING})>"),
        strip=_without_reasoning,
    ),
    _Markup(
        hints="<[",
        pattern=re.compile(
            rf"(?:<\|im_start\|>|<start_of_turn>|<\|start_header_id\|>){_SPEAKER}"
            r"|</?s>|<(?:pad|eos|bos|sep|cls|mask|extra_id_\d+|(?:start|end)_of_\w+)>"
            r"|<[|｜][\w▁]+[|｜]>|\[(?:CLS|SEP|PAD|MASK|/?INST)\]"
        ),
    ),
    _Markup(
        name="tags or a code fence around the text",
        hints="<`",
        pattern=_WRAPPED,
        strip=lambda text: _WRAPPED.sub(lambda match: match[2] or match[3] or "", text),
        least_share=0.2,
    ),
    _Markup(
        name="the subword mark Ġ",
        hints="Ġ",
        # In Maltese it is a capital letter, which starts few words.
        pattern=re.compile(r"[a-z]Ġ|Ġ[A-Z][a-z]|Ġ\S* Ġ\S* |\AĠ\S*\Z"),
        strip=_from_byte_pieces,
        least_share=0.2,
    ),
    _Markup(
        name="UTF-8 that was once read as Latin-1, as “Ã©” for “é”",
        hints=re.compile(rf"[\xc2-\xf4](?<!ß){_TRAILING}"),  # Not „groß“.
        pattern=re.compile(rf"\A[\0-\x7f]*+(?:(?:{_UTF8_LETTER})[\0-\x7f]*+)++\Z"),
        strip=_decoded_again,
        least_share=0.02,
    ),
    _Markup(
        name="the subword mark ▁",
        hints="▁",
        pattern=re.compile(r"▁\w"),
        strip=lambda text: text.replace(" ", "").replace("▁", " "),
    ),
    _Markup(
        name="the subword mark @@",
        hints=["@@"],
        pattern=re.compile(r"(?<=[^\s@])@@(?: |\Z)"),
        strip=lambda text: re.sub(r"@@(?: |\Z)", "", text),
    ),
    _Markup(
        name="the subword mark ##",
        hints=["##"],
        pattern=re.compile(r"(?<=\w) ##(?=\w)"),
        strip=lambda text: re.sub(r" ##(?=\w)", "", text),
    ),
)
_UNKNOWN_WORD = _Markup(hints="<[", pattern=re.compile(r"<unk>|\[UNK\]"))
_RARE = 0.002  # Of the rows: too few to move a score.


def checked_for_markup(table: Table, columns: Sequence[str], *, strip: bool) -> Table:
    """With a warning that names any markup in these columns; or, with `strip`, without it."""
    marks: list[_Marks] = []
    cleaned, marked_columns = dict(table.columns), []
    for column in columns:
        texts = _Texts(cleaned[column])
        for kind in _KINDS:
            by_row = texts.marks(kind)
            if by_row and len(by_row) >= kind.least_share * len(table):
                marks.append(by_row)
                marked_columns.append(quoted(column))
                cleaned[column] = [_stripped(kind, cell) for cell in cleaned[column]]
                texts = _Texts(cleaned[column])
    table = _noting_unknown_words(table, columns, is_expected=strip)
    if not marks:
        return table
    if strip:
        stripped = replace(table, columns=cleaned)
        return stripped.noting("markup-stripped", "markup was stripped.", evidence=_evidence(marks))
    where = f" of {listed(dict.fromkeys(marked_columns), 3)}" if len(table.columns) > 1 else ""
    return table.noting(
        "special-tokens",
        "markup was scored as text.",
        SetOption(STRIP_MARKUP.name, True),
        evidence=_evidence(marks) + where,
        severity=_severity(marks, len(table)),
    )


def _noting_unknown_words(table: Table, columns: Sequence[str], *, is_expected: bool) -> Table:
    """These are never stripped, since that would hide the model's errors."""
    marks = [_Texts(table.columns[column]).marks(_UNKNOWN_WORD) for column in columns]
    if not any(marks):
        return table
    return table.noting(
        "special-tokens",
        "a tokenizer's mark for an unknown word was scored as text. Check the decoding.",
        evidence=_evidence(marks),
        severity=Severity.INFO if is_expected else _severity(marks, len(table)),
    )


def _severity(marks: Sequence[_Marks], rows: int) -> Severity:
    return Severity.WARNING if sum(map(len, marks)) > _RARE * rows else Severity.INFO


def _evidence(marks: Sequence[_Marks]) -> str:
    names = dict.fromkeys(name for by_row in marks for row in by_row.values() for name in row)
    rows = sorted({row for by_row in marks for row in by_row})
    return f"{listed(names, 3)}, in {numbered('row', rows, limit=3)}"


class _Texts:
    """A column's texts, searched as one before any is searched alone."""

    def __init__(self, cells: Sequence[Any]) -> None:
        self._texts = cells if are_texts(cells) else ["\n".join(_texts_in(cell)) for cell in cells]
        self._whole = "\n".join(self._texts)

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(text) + 1 for text in self._texts))

    def marks(self, kind: _Markup) -> _Marks:
        if not kind.may_be_in(self._whole):
            return {}
        hinted = {bisect(self._ends, place) for place in kind.places_of_hints(self._whole)}
        return {row: names for row in sorted(hinted) if (names := kind.names_in(self._texts[row]))}


def _texts_in(cell: object) -> Iterator[str]:
    if isinstance(cell, str):
        yield cell
    elif isinstance(cell, list):
        for item in cell:
            yield from _texts_in(item)


def _stripped(kind: _Markup, cell: object) -> object:
    if isinstance(cell, list):
        return [_stripped(kind, item) for item in cell]
    return kind.stripped(cell) if isinstance(cell, str) else cell
