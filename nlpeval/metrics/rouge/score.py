"""ROUGE-N, ROUGE-L and ROUGE-Lsum, for any script. On ASCII text they equal rouge-score's."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Annotated, Literal

import numpy as np
import regex
from rapidfuzz.distance import LCSseq

from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import Notice, TuneMetric
from nlpeval.metrics.common.ngrams import count_matches
from nlpeval.metrics.corpus import Corpus, Tokens, encode
from nlpeval.text.language import porter_stemmer
from nlpeval.text.tokens import MECAB, WITHOUT_SPACES, sentences, tokenizer
from nlpeval.utils.arrays import Floats, Ints, f_score, ratio
from nlpeval.utils.cancellation import cancellable

Splitting = Literal["auto", "unicode", "ascii", "zh", "char", "ja-mecab", "ko-mecab"]
_PATTERNS = {
    "ascii": "[a-z0-9]+",
    "unicode": r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*",
    "zh": r"\p{Han}|[[\p{L}\p{M}\p{N}]--\p{Han}]+",
    "char": r"[\p{L}\p{M}\p{N}]",
}
_OUTSIDE_ASCII = Notice(
    "rouge-outside-ascii",
    "ROUGE counted non-ASCII letters such as é. The rouge-score package deletes them, so its score "
    "would differ unless you choose its tokenizer.",
    remedy=TuneMetric("tokenize=ascii"),
)
_SPLIT_AT_PUNCTUATION = Notice(
    "rouge-sentences",
    "The text has no line breaks, so ROUGE-Lsum split sentences at punctuation and at <n>. "
    "The rouge-score package splits only at line breaks, and you can choose to do the same.",
    remedy=TuneMetric("split=newline"),
)


def rouge_n(
    corpus: Corpus,
    *,
    order: Annotated[int, range(1, 10)] = 1,
    stem: bool = False,
    tokenize: Splitting = "auto",
) -> list[Measure]:
    """Score each system with ROUGE-N, the F1 of the n-grams shared with the reference."""
    matches = count_matches(corpus, tokens_of(corpus, tokenize, stem), order)
    totals = matches.candidate_totals[..., -1], matches.reference_totals[..., -1]
    return _measures(corpus, tokenize, stem, f"order:{order}", matches.each[..., -1], totals)


def rouge_l(corpus: Corpus, *, stem: bool = False, tokenize: Splitting = "auto") -> list[Measure]:
    """Score each system with ROUGE-L, the F1 of the longest common subsequence."""
    tokens = tokens_of(corpus, tokenize, stem)
    hits = common_subsequences(corpus, tokens)
    return _measures(corpus, tokenize, stem, "lcs:segment", hits, corpus.sides(tokens.lengths))


def rouge_lsum(
    corpus: Corpus,
    *,
    stem: bool = False,
    tokenize: Splitting = "auto",
    split: Literal["auto", "newline", "punctuation"] = "auto",
) -> list[Measure]:
    """Score each system with ROUGE-Lsum, which applies ROUGE-L sentence by sentence."""
    texts = list(map(sentence_splitter(corpus, tokenize, stem, split), cancellable(corpus.texts)))
    unions = (union_subsequence(texts[c], texts[r]) for c, r in cancellable(corpus.pairs()))
    hits = corpus.by_reference(list(map(len, unions)))
    lengths = corpus.sides(np.array([sum(map(len, text)) for text in texts]))
    boundary = _boundary(corpus, split)
    guessed = split == "auto" and boundary == "punctuation"
    notices = [_SPLIT_AT_PUNCTUATION] if guessed and any(len(text) > 1 for text in texts) else []
    return _measures(corpus, tokenize, stem, f"lcs:union|split:{boundary}", hits, lengths, notices)


def common_subsequences(corpus: Corpus, tokens: Tokens) -> Floats:
    """Return the lengths of the longest common subsequences, as systems × references."""
    texts = tokens.lists()
    return corpus.by_reference([LCSseq.similarity(texts[c], texts[r]) for c, r in corpus.pairs()])


def aligned(candidate: list[str], reference: list[str]) -> list[tuple[int, int]]:
    """Return the (candidate, reference) positions of the words in a longest common subsequence."""
    ids = encode([candidate, reference]).lists()
    blocks = LCSseq.opcodes(*ids).as_matching_blocks()
    return [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]


def splitting_of(corpus: Corpus, setting: Splitting) -> str:
    """Return the name of ROUGE's tokenizer, choosing by script if the setting is "auto"."""
    by_script = corpus.tokenizer() if corpus.tokenizer() in WITHOUT_SPACES else "unicode"
    return by_script if setting == "auto" else setting


def _word_splitter(splitting: str, stem: bool) -> Callable[[str], list[str]]:
    if splitting in MECAB:  # Punctuation is then removed from MeCab's tokens.
        split, words_in = tokenizer(splitting), _word_splitter("unicode", stem)
        return lambda text: words_in(split(text))
    find: Callable[[str], list[str]] = regex.compile(_PATTERNS[splitting], regex.V1).findall
    if not stem:
        return find
    stem_of = porter_stemmer()
    return lambda text: [stem_of(word) if len(word) > 3 else word for word in find(text)]


def tokens_of(corpus: Corpus, tokenize: Splitting, stem: bool) -> Tokens:
    """Tokenise the corpus as ROUGE does: in lower case, and without punctuation."""
    splitting = splitting_of(corpus, tokenize)

    def tokenise() -> Tokens:
        split = _word_splitter(splitting, stem)
        if splitting in MECAB:  # MeCab uses context, so it needs whole texts.
            return encode(split(text.lower()) for text in corpus.texts)
        return corpus.tokens("none", lowercase=True).split_each(split)

    return corpus.cache.get(("rouge", splitting, stem), tokenise)


def _boundary(corpus: Corpus, split: str) -> str:
    """Return whether sentences are split at each "newline" or at "punctuation"."""
    if split != "auto":
        return split
    return "newline" if any("\n" in text for text in corpus.texts) else "punctuation"


def sentence_splitter(
    corpus: Corpus, tokenize: Splitting, stem: bool, split: str
) -> Callable[[str], list[list[str]]]:
    """Return a function that splits a text into sentences, each a list of words."""
    words = _word_splitter(splitting_of(corpus, tokenize), stem)
    is_by_line = _boundary(corpus, split) == "newline"

    def by_sentence(text: str) -> list[list[str]]:
        parts = text.split("\n") if is_by_line else sentences(re.sub(r"<n>|\\n", "\n", text))
        return [words(part.lower()) for part in parts]

    return by_sentence


def union_subsequence(candidate: list[list[str]], reference: list[list[str]]) -> set[int]:
    """Return the positions of the reference's words that ROUGE-Lsum counts as matches.

    Both texts are lists of sentences, and positions run through the whole reference. A word matches
    if it is in the longest common subsequence of its sentence and any candidate sentence. It
    matches at most as often as the candidate has it. To save time, two sentences are only compared
    if they share a word that has not been matched yet.
    """
    unused = Counter(chain(*candidate))
    sentences_with = defaultdict(list)
    for number, sentence in enumerate(candidate):
        for word in set(sentence):
            sentences_with[word].append(number)
    hits, start = set(), 0
    for sentence in reference:
        masks = _masks(sentence)
        covered: set[int] = set()
        tried = set()
        # A sentence that shares a rare word is likely to share the common ones too.
        rarest_first = sorted((unused[word], i) for i, word in enumerate(sentence) if unused[word])
        for _, place in rarest_first:
            word = sentence[place]
            for number in sentences_with[word]:
                if place in covered or not unused[word]:
                    break
                if number not in tried:
                    tried.add(number)
                    covered.update(_subsequence(masks, len(sentence), candidate[number]))
            if place in covered and unused[word]:
                unused[word] -= 1
                hits.add(start + place)
        start += len(sentence)
    return hits


def _masks(reference: list[str]) -> dict[str, int]:
    """Return a bit mask for each word, with a bit set at each of its positions."""
    masks: dict[str, int] = {}
    for place, word in enumerate(reference):
        masks[word] = masks.get(word, 0) | 1 << place
    return masks


def _subsequence(masks: dict[str, int], length: int, candidate: list[str]) -> list[int]:
    """Return the reference positions of the longest common subsequence that rouge-score picks."""
    # Hyyrö's bit-parallel algorithm: bit i of a column is 0 if the table increases at row i + 1.
    column = rows_left = (1 << length) - 1
    steps, is_after_match = [], False
    for word in candidate:
        if mask := masks.get(word, 0):
            matching = column & mask
            column = (column + matching) | (column - matching)
        if mask or is_after_match:  # A run of words that the reference lacks acts as one.
            steps.append((mask, mask | ~column))
            is_after_match = mask != 0
    taken = []
    for mask, stops in reversed(steps):  # Go up each column to a match or an increase.
        if not (row := (stops & rows_left).bit_length()):
            break
        if mask >> (row - 1) & 1:
            row -= 1
            taken.append(row)
        rows_left = (1 << row) - 1
    return taken


def _measures(
    corpus: Corpus,
    tokenize: Splitting,
    stem: bool,
    variant: str,
    hits: Floats | Ints,
    totals: tuple[Ints, Ints],
    notices: Sequence[Notice] = (),
) -> list[Measure]:
    """Build each system's measure from the matches (`hits`) and the totals of both sides."""
    candidate_totals, reference_totals = totals
    precision = ratio(hits, candidate_totals[:, corpus.owner], 0)
    recall = ratio(hits, reference_totals, 0)
    f1 = f_score(precision, recall)
    best = corpus.best(f1)
    tokenizer_fields = f"tok:{splitting_of(corpus, tokenize)}|stem:{'yes' if stem else 'no'}"
    signature = f"{corpus.nrefs}|ref:best|{variant}|case:lc|{tokenizer_fields}"
    if not all(map(str.isascii, tokens_of(corpus, tokenize, stem).vocabulary)):
        notices = [*notices, _OUTSIDE_ASCII]
    return [
        mean_of(
            "ROUGE",
            f,
            beside={"precision": p, "recall": r},
            signature=signature,
            notices=tuple(notices),
        )
        for f, p, r in zip(f1[best], precision[best], recall[best], strict=True)
    ]
