"""The tokenizers that metrics use, and the choice of a tokenizer from a text's script.

These rules are part of the metrics' definitions, and they do not need spaCy. Features and filters
use `text.words` instead.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, Literal, cast, get_args

import regex

from nlpeval.core.notices import InputError

Span = tuple[int, int]  # The start and end offsets of part of a text.
Tokenizer = Literal["13a", "intl", "zh", "char", "none", "ja-mecab", "ko-mecab"]
TOKENIZERS: tuple[Tokenizer, ...] = get_args(Tokenizer)
MECAB: dict[str, str] = {"ja-mecab": "ja", "ko-mecab": "ko"}  # The pip extra that each one needs.
WITHOUT_SPACES = ("zh", "char", *MECAB)  # The tokenizers for text that has no spaces.

_KANA_AND_THAI = r"\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED = rf"[\p{{Han}}{_KANA_AND_THAI}]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]"
# Apostrophes stay inside words and separators inside numbers: "can't", "1,200.50".
WORD = regex.compile(
    rf"{_LETTER}+(?:(?:['’]|(?<=\d)[.,:](?=\d)){_LETTER}+)*|{_UNSPACED}\p{{M}}*", regex.V1
)
_SENTENCE_END = regex.compile(
    r"""(?<!\b(?:\p{Lu}|Mr|Mrs|Ms|Dr|St|Prof|vs|e\.g|i\.e))[.!?]["'”’)]*\s+|[。！？]\s*|\n\s*"""
)
_NUMBER_NAMES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
NUMBER_WORDS = dict(zip(_NUMBER_NAMES.split(), [*range(20), *range(20, 100, 10)], strict=True))
SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}


def sentence_starts(text: str) -> list[int]:
    """Return the character offset at which each sentence starts."""
    return [0, *(end.end() for end in _SENTENCE_END.finditer(text))]


def words(text: str) -> list[str]:
    """Split a text into lower-case words, or into characters if its script has no spaces.

    >>> words("It's 3.5 km, isn't it?")
    ["it's", '3.5', 'km', "isn't", 'it']
    """
    matches: list[str] = WORD.findall(text.lower())
    return matches


def sentences(text: str) -> list[str]:
    """Split a text at line breaks and at sentence-final punctuation, except after abbreviations.

    >>> sentences("Dr. Lee left. we stayed")
    ['Dr. Lee left.', 'we stayed']
    """
    starts = [start for start in sentence_starts(text) if start < len(text)] or [0]
    return [text[start:end].strip() for start, end in pairwise([*starts, len(text)])]


def spread_sample(texts: Sequence[str], size: int = 200) -> str:
    """Join evenly spaced texts into a sample that is enough to identify the language."""
    return " ".join(text[:500] for text in texts[:: max(1, len(texts) // size)])


def has_script(texts: Sequence[str], letter_pattern: str) -> bool:
    """Return whether over a fifth of the texts' letters match the pattern, judging by a sample."""
    sample = spread_sample(texts)
    return len(regex.findall(letter_pattern, sample)) > 0.2 * sum(map(str.isalpha, sample))


def tokenizer_for_script(texts: Sequence[str]) -> Tokenizer:
    """Return `zh` for Chinese, `char` for other scripts without spaces, and otherwise `13a`."""
    sample = spread_sample(texts)
    unspaced = len(regex.findall(_UNSPACED, sample))
    if not unspaced or 2 * unspaced <= len(words(sample)):
        return "13a"
    return "char" if 20 * len(regex.findall(f"[{_KANA_AND_THAI}]", sample)) > unspaced else "zh"


@cache
def tokenizer(name: Tokenizer) -> Callable[[str], str]:
    """Return one of sacrebleu's tokenizers. It returns a text's tokens separated by spaces."""
    from sacrebleu.metrics.bleu import BLEU

    try:
        tokenize: Callable[[str], str] = BLEU(tokenize=name).tokenizer
    except RuntimeError:  # sacrebleu raises this if MeCab is not installed.
        raise InputError(
            f"The tokenizer {name} needs optional packages. To install them, run this in the "
            f'project’s folder: pip install ".[{MECAB[name]}]"'
        ) from None
    return tokenize


def tokenizer_signature(name: str) -> str:
    """Return the tokenizer's name for a signature. MeCab's includes its version and dictionary."""
    return str(cast(Any, tokenizer(name)).signature()) if name in MECAB else name
