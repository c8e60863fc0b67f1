"""The input of every text metric: candidates and references, tokenised once into integers."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count, pairwise
from typing import Literal

import numpy as np

from nlpeval.text.language import guess_language
from nlpeval.text.tokens import Tokenizer, tokenizer, tokenizer_for_script
from nlpeval.utils.arrays import Floats, Ints
from nlpeval.utils.cache import Cache
from nlpeval.utils.cancellation import cancellable

TokenizerSetting = Literal["auto", Tokenizer]


@dataclass(frozen=True, eq=False)
class Tokens:
    """The tokens of many texts in one array. Text `i` is `ids[starts[i]:starts[i + 1]]`.

    An id is an index into `vocabulary`. Characters have no vocabulary, and their ids are code
    points.
    """

    ids: Ints
    starts: Ints
    vocabulary: Sequence[str] = ()

    @property
    def lengths(self) -> Ints:
        """The number of tokens in each text."""
        return np.diff(self.starts)

    def of(self, text: int) -> list[int]:
        """Return the token ids of the text with this index."""
        ids: list[int] = self.ids[self.starts[text] : self.starts[text + 1]].tolist()
        return ids

    def lists(self) -> list[list[int]]:
        """Return each text as a list of token ids."""
        ids = self.ids.tolist()
        return [ids[start:end] for start, end in pairwise(self.starts.tolist())]

    def strings(self) -> list[list[str]]:
        """Return each text as a list of token strings."""
        return [[self.vocabulary[i] for i in ids] for ids in self.lists()]

    def split_each(self, split: Callable[[str], Sequence[str]]) -> "Tokens":
        """Replace each token with `split(token)`, which is called once per distinct token."""
        pieces = encode(map(split, self.vocabulary))
        sizes = pieces.lengths[self.ids]
        ends = _offsets(sizes)
        places = np.arange(ends[-1]) + np.repeat(pieces.starts[self.ids] - ends[:-1], sizes)
        return Tokens(pieces.ids[places], ends[self.starts], pieces.vocabulary)


def _offsets(sizes: Ints | Sequence[int]) -> Ints:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def encode(texts: Iterable[Sequence[str]]) -> Tokens:
    """Convert tokenised texts to `Tokens`. Ids are assigned in order of first occurrence."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    ids: list[int] = []
    starts = [0]
    for text in cancellable(texts):
        ids += map(numbers.__getitem__, text)
        starts.append(len(ids))
    return Tokens(np.array(ids, np.int32), np.array(starts, np.int64), list(numbers))


def encode_characters(texts: Sequence[str]) -> Tokens:
    """Convert texts to `Tokens` in which each character is a token."""
    code_points = "".join(texts).encode("utf-32-le", "surrogatepass")
    return Tokens(np.frombuffer(code_points, np.int32).copy(), _offsets([len(t) for t in texts]))


def _split_13a(word: str) -> list[str]:
    """Apply the 13a tokenizer to one word. None of its rules looks across a space."""
    if word.isalnum():
        return [word]
    if word[-1] in ".,?!:" and word[:-1].isalpha():
        return [word[:-1], word[-1]]
    return tokenizer("13a")(word).split()


@dataclass(frozen=True, eq=False)
class Corpus:
    """The candidates of every system and their references, as a text metric receives them.

    Arrays that describe a corpus have a row for each system, and a column for each segment or each
    reference. A metric that compares two texts scores each of `pairs()`, reshapes the scores with
    `by_reference`, and keeps each segment's highest one with `best`:

    >>> corpus = Corpus([["yes", "no"]], [["oui", "yes"], ["never"]])
    >>> texts = corpus.texts
    >>> same = corpus.by_reference([texts[c] == texts[r] for c, r in corpus.pairs()])
    >>> same.tolist(), same[corpus.best(same)].tolist()
    ([[0.0, 1.0, 0.0]], [[1.0, 0.0]])

    Attributes:
        candidates: For each system, its output for each segment.
        references: For each segment, a list of one or more references.
        tokenize: The tokenizer that the user chose, or `None` to choose one from the script.
        lang: The language's code, or `None` to guess it.
        cache: Results that metrics share, such as tokens.
        sources: The source text of each segment, if sources were given.
    """

    candidates: Sequence[Sequence[str]]
    references: Sequence[Sequence[str]]
    tokenize: Tokenizer | None = None
    lang: str | None = None
    cache: Cache = field(default_factory=Cache, repr=False)
    sources: Sequence[str] | None = None

    @cached_property
    def texts(self) -> list[str]:
        """All the references, followed by each system's candidates."""
        return [*chain(*self.references), *chain(*self.candidates)]

    @cached_property
    def first(self) -> Ints:
        """Where each segment's references start in `texts`, followed by where the last one ends."""
        return _offsets([len(references) for references in self.references])

    @cached_property
    def owner(self) -> Ints:
        """The index of the segment that each reference belongs to."""
        return np.repeat(np.arange(len(self.references)), np.diff(self.first))

    @cached_property
    def composed(self) -> "Corpus":
        """The corpus in Unicode NFC form. It is this same object if nothing changes."""
        texts = chain(self.texts, self.sources or ())
        if all(unicodedata.is_normalized("NFC", text) for text in texts):
            return self

        def in_nfc(texts: Sequence[str]) -> list[str]:
            return [unicodedata.normalize("NFC", text) for text in texts]

        return replace(
            self,
            candidates=list(map(in_nfc, self.candidates)),
            references=list(map(in_nfc, self.references)),
            sources=self.sources and in_nfc(self.sources),
            cache=Cache(),
        )

    @cached_property
    def nrefs(self) -> str:
        """The signature's first field: `nrefs:2`, or `nrefs:var` if the number varies."""
        counts = {len(references) for references in self.references}
        return f"nrefs:{counts.pop() if len(counts) == 1 else 'var'}"

    @cached_property
    def _reference_texts(self) -> list[str]:
        """All the references. The script and the language are guessed from these alone."""
        return self.texts[: self.first[-1]]

    def tokenizer(self, setting: TokenizerSetting = "auto") -> Tokenizer:
        """Return the tokenizer to use under a metric's `tokenize` setting.

        For `"auto"`, that is the user's tokenizer, or else the usual one for the references'
        script.
        """
        if setting != "auto":
            return setting
        return self.tokenize or self.cache.get(
            "script", lambda: tokenizer_for_script(self._reference_texts)
        )

    def language(self) -> str:
        """Return the language code that the user gave, or else guess it from the references."""
        return self.lang or self.cache.get(
            "language", lambda: guess_language(self._reference_texts)
        )

    def tokens(self, name: Tokenizer, lowercase: bool = False) -> Tokens:
        """Tokenise all of `texts` with the tokenizer `name`. The result is cached."""
        return self.cache.get(("tokens", name, lowercase), lambda: self._tokenize(name, lowercase))

    def _tokenize(self, name: Tokenizer, lowercase: bool) -> Tokens:
        if name == "none" and lowercase:
            return self.tokens("none").split_each(lambda word: [word.lower()])
        if name == "none":
            return encode(map(str.split, self.texts))
        # 13a joins a word that is hyphenated across a line break, so it then needs whole texts.
        if name == "13a" and not any("\n" in text for text in self.texts):
            return self.tokens("none", lowercase).split_each(_split_13a)
        texts = map(str.lower, self.texts) if lowercase else self.texts
        return encode(tokenizer(name)(text.rstrip()).split() for text in texts)

    def sides(self, values: Ints) -> tuple[Ints, Ints]:
        """Split an array with one value per text into the candidates' and the references'.

        Returns:
            An array of systems × segments, and one with an item for each reference.
        """
        split = self.first[-1]
        return values[split:].reshape(len(self.candidates), -1), values[:split]

    def pairs(self) -> list[tuple[int, int]]:
        """Return the indices in `texts` of each candidate paired with each of its references."""
        candidates, _ = self.sides(np.arange(len(self.texts)))
        return [(c, r) for row in candidates[:, self.owner].tolist() for r, c in enumerate(row)]

    def by_reference(self, values: Sequence[object]) -> Floats:
        """Reshape values in the order of `pairs()` into an array of systems × references."""
        array = np.array(values, float)
        return array.reshape(len(self.candidates), self.first[-1], *array.shape[1:])

    def best(self, scores: Floats | Ints) -> tuple[Ints, Ints]:
        """Choose each segment's highest-scoring reference. The first one wins a tie.

        Args:
            scores: An array of systems × references.

        Returns:
            An index that turns any array of that shape into one of systems × segments.
        """
        top = np.maximum.reduceat(scores, self.first[:-1], axis=1)
        places = np.where(scores == top[:, self.owner], np.arange(scores.shape[1]), scores.shape[1])
        return np.arange(len(scores))[:, None], np.minimum.reduceat(places, self.first[:-1], axis=1)
