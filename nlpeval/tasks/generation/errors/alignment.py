"""Align an output's words and punctuation with those of a reference.

As in Hjerson (Popović, 2011), words are paired first by their spelling and then by their lemma.
"""

import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import regex
from rapidfuzz.distance import LCSseq, Prefix

from nlpeval.tasks.generation.errors.types import RepairStep
from nlpeval.text.language import lemma
from nlpeval.text.relations import WordRelation, relation
from nlpeval.text.tokens import NUMBER_WORDS, WORD
from nlpeval.text.word_caches import word_cache

_MARK = r"\.\.\.|[[\p{P}\p{Cf}`´^~|]--[%&§]]"  # Symbols such as % and € stand for words.
_TOKEN = regex.compile(rf"(\s*)(?:({_MARK})|({WORD.pattern}|\S|\Z))", regex.V1)
_QUOTES = "'`´‘’‚“”„«»‹›「」『』"
_PLAIN_MARKS = str.maketrans(dict.fromkeys(_QUOTES, '"') | dict.fromkeys("‐–—―", "-"))
_PLAIN_WORDS = str.maketrans(",", ".", "'’")
_SYNONYMS = (WordRelation.SYNONYM, WordRelation.BROADER, WordRelation.NARROWER)
_BLOCK = 4000  # Longer texts are aligned in blocks of this many tokens, to keep the time linear.
_REACH = 6  # How many of the reference's next words are tried as a word's counterpart.
_STEM, _ENDING = 4, 2  # Forms of a word share this many letters, and differ in at most this many.
_SHORT = 3  # Words of up to this length, such as articles, are in most sentences by chance.
Pair = tuple[int, int]  # The indices of an output's token and of a reference's.


class TokenizedText(NamedTuple):
    """A text as tokens. Joining each space with the token after it gives the text back."""

    spaces: list[str]
    tokens: list[str]
    keys: list[str]  # Each token without its case and typography.
    is_word: list[bool]

    def words(self, indices: Sequence[int]) -> list[int]:
        """Return the indices that point to words, leaving out punctuation marks."""
        return [index for index in indices if self.is_word[index]]

    def joined(self, indices: Sequence[int]) -> str:
        """Return these tokens as one string, without spaces and with case and typography folded."""
        return "".join([self.keys[index] for index in indices])


def tokenize(text: str) -> TokenizedText:
    """Split a text into words and punctuation marks, and an empty token for any trailing space."""
    parts = _TOKEN.findall(text)
    if len(parts) > 1 and not any(parts[-2][1:]):
        parts.pop()  # `findall` matches the end again after a trailing space.
    tokens = [mark or word for _, mark, word in parts]
    is_word = [bool(word) for _, _, word in parts]
    return TokenizedText([space for space, _, _ in parts], tokens, list(map(_key, tokens)), is_word)


@word_cache(2**17)
def _key(token: str) -> str:
    plain = token.translate(_PLAIN_WORDS if token[:1].isalnum() else _PLAIN_MARKS)
    return unicodedata.normalize("NFKC", plain).casefold()


class TokenAlignment:
    """The pairs of corresponding tokens in an output and a reference.

    Attributes:
        in_place: The pairs that are in the same order in both texts. Each maps to the editing step
            that makes its two tokens equal, or to `None` if they are equal already.
        moved: The same for the pairs that are out of order.
    """

    def __init__(self, output: str, reference: str, lang: str) -> None:
        self.output, self.reference, self._lang = tokenize(output), tokenize(reference), lang
        ends = len(self.output.tokens) - 1, len(self.reference.tokens) - 1
        self.in_place: dict[Pair, RepairStep | None] = {ends: None}
        self.moved: dict[Pair, RepairStep | None] = {}
        self._pair_equal(are_words=True)
        self._pair_similar()
        self._pair_moved()
        self._pair_equal(are_words=False)

    def stretches(self) -> Iterator[tuple[range, range]]:
        """Yield each gap between tokens aligned in order, as ranges in the output and reference."""
        for (i, j), (next_i, next_j) in pairwise([(-1, -1), *sorted(self.in_place)]):
            if next_i > i + 1 or next_j > j + 1:
                yield range(i + 1, next_i), range(j + 1, next_j)

    def _rewordings(self) -> Iterator[tuple[list[int], list[int]]]:
        """Yield the words in each unaligned gap, unless only spacing differs, as in "John 's"."""
        for in_output, in_reference in self.stretches():
            ours, theirs = self.output.words(in_output), self.reference.words(in_reference)
            if self.output.joined(ours) != self.reference.joined(theirs):
                yield ours, theirs

    def _pair_equal(self, *, are_words: bool) -> None:
        """Align equal words, or equal punctuation, in each gap by longest common subsequence."""
        output, reference = self.output, self.reference
        for in_output, in_reference in list(self.stretches()):
            ours = [i for i in in_output if output.is_word[i] == are_words]
            theirs = [j for j in in_reference if reference.is_word[j] == are_words]
            if ours and theirs:
                keys = [output.keys[i] for i in ours], [reference.keys[j] for j in theirs]
                for a, b in _common_subsequence(*keys):
                    self.in_place[ours[a], theirs[b]] = self._difference(ours[a], theirs[b])

    def _pair_similar(self) -> None:
        """Align related words in each unaligned gap: inflections, synonyms and numbers.

        Two words are not aligned here if both also occur, unaligned, in the other text. They are
        treated as moved words instead.
        """
        output, reference = self.output, self.reference
        rewordings = list(self._rewordings())
        moved = {output.keys[i] for ours, _ in rewordings for i in ours}
        moved &= {reference.keys[j] for _, theirs in rewordings for j in theirs}
        for ours, theirs in rewordings:
            start = 0
            for i in ours:
                for after, j in enumerate(theirs[start : start + _REACH], start + 1):
                    if output.keys[i] in moved and reference.keys[j] in moved:
                        continue
                    if step := _similarity(output.tokens[i], reference.tokens[j], self._lang):
                        self.in_place[i, j], start = step, after
                        break

    def _pair_moved(self) -> None:
        """Align each remaining word with the nearest equal word, or one with the same lemma."""
        rewordings = list(self._rewordings())
        ours = [i for words, _ in rewordings for i in words]
        theirs = [j for _, words in rewordings for j in words]
        scale = len(self.reference.tokens) / len(self.output.tokens)
        for by_lemma in (False, True):
            places, unpaired = defaultdict(list), []
            for j in theirs:
                places[self._moved_key(self.reference, j, by_lemma)].append(j)
            for i in ours:
                if free := places.get(self._moved_key(self.output, i, by_lemma)):
                    j = _pop_nearest(free, i * scale)
                    self.moved[i, j] = self._difference(i, j)
                else:
                    unpaired.append(i)
            ours, theirs = unpaired, sorted(chain(*places.values()))

    def _moved_key(self, text: TokenizedText, index: int, by_lemma: bool) -> str:
        word = text.tokens[index].lower()
        return lemma(word, self._lang) if by_lemma and len(word) > _SHORT else text.keys[index]

    def _difference(self, i: int, j: int) -> RepairStep | None:
        """Return how two aligned tokens differ: in form, case or punctuation. `None` if equal."""
        token, other = self.output.tokens[i], self.reference.tokens[j]
        if token == other:
            return None
        if self.output.keys[i] != self.reference.keys[j]:
            return RepairStep.WORD_FORM
        has_same_capitals = [*filter(str.isupper, token)] == [*filter(str.isupper, other)]
        return RepairStep.PUNCTUATION if has_same_capitals else RepairStep.CASE


def _pop_nearest(ascending: list[int], target: float) -> int:
    at = bisect_left(ascending, target)
    if at == len(ascending) or (at and target - ascending[at - 1] < ascending[at] - target):
        at -= 1
    return ascending.pop(at)


def _common_subsequence(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[Pair]:
    """Yield the index pairs of a longest common subsequence.

    Sequences of over `_BLOCK` items are aligned piece by piece, so the result may be shorter.
    """
    i = j = 0
    while i < len(ours) and j < len(theirs):
        blocks = LCSseq.editops(ours[i : i + _BLOCK], theirs[j : j + _BLOCK]).as_matching_blocks()
        pairs = [(i + a + k, j + b + k) for a, b, size in blocks for k in range(size)]
        if max(len(ours) - i, len(theirs) - j) <= _BLOCK:
            yield from pairs
            return
        # Pairs near the end of a block may be wrong, so its second half is aligned again.
        middle = i + _BLOCK // 2, j + _BLOCK // 2
        pairs = [(a, b) for a, b in pairs if a < middle[0] or b < middle[1]]
        yield from pairs
        i, j = (pairs[-1][0] + 1, pairs[-1][1] + 1) if pairs else middle


@word_cache(2**17)
def _similarity(word: str, other: str, lang: str) -> RepairStep | None:
    """Return how two different words are related (number, word form or synonym), or `None`."""
    word, other = word.lower(), other.lower()
    if _is_number(word, lang) and _is_number(other, lang):
        values = {str(NUMBER_WORDS.get(each, each)) for each in (word, other)}
        return (
            RepairStep.NUMBER if len(values) > 1 else RepairStep.WORD_FORM
        )  # As in "ten" and "10".
    stem = Prefix.similarity(word, other)
    differs_in_ending = stem >= max(_STEM, len(word) - _ENDING, len(other) - _ENDING)
    if differs_in_ending or lemma(word, lang) == lemma(other, lang):
        return RepairStep.WORD_FORM
    return RepairStep.SYNONYM if lang == "en" and relation(word, other, lang) in _SYNONYMS else None


def _is_number(word: str, lang: str) -> bool:
    return any(map(str.isnumeric, word)) or (lang == "en" and word in NUMBER_WORDS)
