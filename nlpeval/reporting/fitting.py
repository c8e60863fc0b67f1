"""Shorten and wrap names to fit a width. A Latin character is 1 wide, and a Chinese one is 2."""

from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile, zip_longest

import regex
from rich.cells import cell_len, chop_cells

from nlpeval.utils.wording import make_unique

_WIDE = r"[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]"
# A word, with the separators that follow it. A dot before a digit is part of a number.
_WORD = regex.compile(rf"(?s)(?:{_WIDE}|.(?:(?!{_WIDE})[^ _/.-]|\.\d)*)[ _/.-]*")


def words_of(text: str) -> list[str]:
    """Split a name at the places where it may be wrapped or shortened."""
    return list(_WORD.findall(text))


def told_apart(names: Sequence[str], width: int) -> list[str]:
    """Shorten names to fit `width`, keeping the words that tell them apart.

    >>> told_apart(["big-tuned-r16-fast-final", "big-tuned-r64-fast-final", "small"], 16)
    ['big…r16-fast…', 'big…r64-fast…', 'small']
    """
    if all(cell_len(name) <= width for name in names):
        return list(names)
    words = {name: words_of(name) for name in names}
    short = [_abridged(name_words, words.values(), width) for name_words in words.values()]
    by_name = dict(zip(words, make_unique(short), strict=True))
    return [by_name[name] for name in names]


def _abridged(words: list[str], others: Iterable[list[str]], width: int) -> str:
    """Shorten a name to `width`, keeping the words that distinguish it from the other names.

    For each other name, the first word that differs is kept. More words are added while they fit.
    """
    if cell_len(whole := "".join(words)) <= width:
        return whole
    differences = (_first_difference(words, other) for other in others if other != words)
    kept = {min(index, len(words) - 1) for index in differences} or {0}
    for further in (range(max(kept) + 1, len(words)), range(max(kept))):
        for index in further:
            if cell_len(_joined(words, kept | {index})) > width:
                break
            kept.add(index)
    return _cut_middle(_joined(words, kept), width)


def _first_difference(words: Sequence[str], other: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip_longest(words, other))))


def _joined(words: Sequence[str], kept: Collection[int]) -> str:
    """Join the words at the indices in `kept`, with an ellipsis for each run of the others."""
    marked = "".join(word if index in kept else "\0" for index, word in enumerate(words))
    return str(regex.sub(r"[ _/.-]*\0+", "…", marked))


def _cut_middle(text: str, width: int) -> str:
    """Replace the middle of a text by an ellipsis, if it is too wide.

    >>> _cut_middle("transformer-big-run7", 11), _cut_middle("大模型第二版微调", 9)
    ('trans…-run7', '大模…微调')
    """
    if cell_len(text) <= width:
        return text
    half = max((width - 1) // 2, 1)
    return f"{chop_cells(text, half)[0]}…{chop_cells(text[::-1], half)[0][::-1]}"


def wrap_lines(text: str, width: int, most: int) -> list[str]:
    """Wrap text into at most `most` lines.

    Lines break between words if that fits. Otherwise they break anywhere, and the middle of the
    text is left out if necessary.
    """
    lines = [""]
    for word in words_of(text):
        if lines[-1] and cell_len((lines[-1] + word).rstrip()) > width:
            lines.append("")
        lines[-1] += word
    room = width * most
    while room and (len(lines) > most or any(cell_len(line.rstrip()) > width for line in lines)):
        lines = chop_cells(_cut_middle(text, room), width)
        room -= 1
    return [line.strip() for line in lines]
