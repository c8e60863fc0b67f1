"""Names made to fit. Widths are in Latin characters, of which a Chinese one takes two."""

from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile, zip_longest

import regex

from nlpeval.utils.wording import make_unique

_WIDE = r"[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]"
_WIDE_CHARACTER = regex.compile(_WIDE)
# Each with the separators after it. A dot before a digit belongs to a number.
_WORD = regex.compile(rf"(?s)(?:{_WIDE}|.(?:(?!{_WIDE})[^ _/.-]|\.\d)*)[ _/.-]*")


def width_of(text: str) -> int:
    return len(text) + len(_WIDE_CHARACTER.findall(text))


def words_of(text: str) -> list[str]:
    """The pieces between which a name may be broken or cut."""
    return list(_WORD.findall(text))


def cut(text: str, width: int) -> str:
    """
    >>> cut("transformer-big-run7", 11), cut("大模型第二版微调", 9)
    ('trans…-run7', '大模…微调')
    """
    if width_of(text) <= width:
        return text
    half = max((width - 1) // 2, 1)
    return f"{_start(text, half)}…{_start(text[::-1], half)[::-1]}"


def _start(text: str, width: int) -> str:
    start = text[:width]
    while width_of(start) > width:
        start = start[:-1]
    return start


def told_apart(names: Sequence[str], width: int) -> list[str]:
    """Each within the width, and still with the words that set it apart from the others.

    >>> told_apart(["big-tuned-r16-fast-final", "big-tuned-r64-fast-final", "small"], 16)
    ['big…r16-fast…', 'big…r64-fast…', 'small']
    """
    if all(width_of(name) <= width for name in names):
        return list(names)
    words = {name: words_of(name) for name in names}
    short = [_abridged(name_words, words.values(), width) for name_words in words.values()]
    by_name = dict(zip(words, make_unique(short), strict=True))
    return [by_name[name] for name in names]


def _abridged(words: list[str], others: Iterable[list[str]], width: int) -> str:
    if width_of(whole := "".join(words)) <= width:
        return whole
    places = (_first_difference(words, other) for other in others if other != words)
    kept = {min(place, len(words) - 1) for place in places} or {0}
    for further in (range(max(kept) + 1, len(words)), range(max(kept))):
        for place in further:
            if width_of(_joined(words, kept | {place})) > width:
                break
            kept.add(place)
    return cut(_joined(words, kept), width)


def _first_difference(words: Sequence[str], other: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip_longest(words, other))))


def _joined(words: Sequence[str], kept: Collection[int]) -> str:
    marked = "".join(word if place in kept else "\0" for place, word in enumerate(words))
    return str(regex.sub(r"[ _/.-]*\0+", "…", marked))


def in_lines(text: str, width: int, most: int) -> list[str]:
    """Broken between words if that many lines will do; else anywhere, and cut if need be."""
    words = words_of(text)
    if all(width_of(word.rstrip()) <= width for word in words):
        lines = _filled(words, width)
        if len(lines) <= most:
            return lines
    room = width * most
    while len(lines := _filled(cut(text, room), width)) > most and room > 1:
        room -= 1
    return lines


def _filled(pieces: Iterable[str], width: int) -> list[str]:
    lines = [""]
    for piece in pieces:
        if lines[-1] and width_of((lines[-1] + piece).rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines]
