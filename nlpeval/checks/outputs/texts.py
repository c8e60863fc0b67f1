"""The gold texts that outputs are checked against, and text helpers that the detectors share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from nlpeval.metrics.corpus import encode_characters
from nlpeval.utils.arrays import Floats

_NO_LANGUAGE = re.compile(r"https?://\S+|www\.\S+|[@#]\w+|<[^<>]{1,80}>")
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_LETTER = rf"[^\W\d_{_UNSPACED}]"
_WORD = re.compile(rf"{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*|[{_UNSPACED}]")
_WIDE_FROM, _WIDE_TO, _WIDE_SIZE = 0x3040, 0xD7AF, 2.5  # Kana, Han and Hangul.


def prose_words(text: str) -> list[str]:
    """Return a text's lower-case words, without numbers, URLs, @handles, hashtags or tags.

    Scripts without spaces are split into characters.

    >>> prose_words("@kim See www.example.org, 2 ferries: 渡船")
    ['see', 'ferries', '渡', '船']
    """
    return _WORD.findall(_NO_LANGUAGE.sub(" ", text).lower())


def sizes(texts: Sequence[str]) -> Floats:
    """Return each text's length in letters. A Chinese, Japanese or Korean character counts as 2.5.

    >>> sizes(["ferry ", "渡船"]).tolist()
    [5.0, 5.0]
    """
    characters = encode_characters([text.strip() for text in texts])
    wide = np.flatnonzero((characters.ids >= _WIDE_FROM) & (characters.ids <= _WIDE_TO))
    return characters.lengths + (_WIDE_SIZE - 1) * np.diff(wide.searchsorted(characters.starts))


def rows_containing(texts: Sequence[str], substrings: Iterable[str]) -> set[int]:
    """Return the indices of the texts that contain any of the substrings.

    >>> rows_containing(["a ferry", "a boat", "ferry, ferry"], ["ferry", "raft"])
    {0, 2}
    """
    whole = "\n".join(texts)  # One search of this rules out most substrings.
    present = [substring for substring in substrings if substring in whole]
    return {i for substring in present for i, text in enumerate(texts) if substring in text}


@dataclass(frozen=True, eq=False)
class Gold:
    """The references and inputs that every system's outputs are checked against."""

    references: Sequence[Sequence[str]]  # Each row's references. A row may have none.
    inputs: Sequence[str]  # Each row's source or question, or "".

    @cached_property
    def reference_texts(self) -> list[str]:
        """Each row's references as one text."""
        return ["\n".join(texts) for texts in self.references]

    @cached_property
    def given_texts(self) -> list[str]:
        """Each row's input and references as one text.

        The checks do not flag markup, repetition or stock phrases that this text also has.
        """
        return list(map(" ".join, zip(self.inputs, map(" ".join, self.references), strict=True)))

    @cached_property
    def size_range(self) -> tuple[Floats, Floats]:
        """The length of each row's shortest reference, and of its longest."""
        filled = [[text for text in texts if text.strip()] or [""] for texts in self.references]
        firsts = np.cumsum([0, *map(len, filled)])[:-1]
        each = sizes(list(chain(*filled)))
        return np.minimum.reduceat(each, firsts), np.maximum.reduceat(each, firsts)
