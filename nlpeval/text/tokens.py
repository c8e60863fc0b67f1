"""The tokens that scores are counted on, and the choice of a tokenizer by script.

These rules are part of the metrics, and do not wait for spaCy. Features use `text.words`.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, Literal, cast, get_args

import regex

from nlpeval.core.notices import InputError

Tokenizer = Literal["13a", "intl", "zh", "char", "none", "ja-mecab", "ko-mecab"]
TOKENIZERS: tuple[Tokenizer, ...] = get_args(Tokenizer)
MECAB: dict[str, str] = {"ja-mecab": "ja", "ko-mecab": "ko"}  # Each with the extra that it needs.
WITHOUT_SPACES = ("zh", "char", *MECAB)  # Those that need no spaces between words.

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
    return [0, *(end.end() for end in _SENTENCE_END.finditer(text))]


def words(text: str) -> list[str]:
    """Lower-case words; in scripts without spaces, characters.

    >>> words("It's 3.5 km, isn't it?")
    ["it's", '3.5', 'km', "isn't", 'it']
    """
    matches: list[str] = WORD.findall(text.lower())
    return matches


def sentences(text: str) -> list[str]:
    """Split after closing punctuation and at line breaks, but not after a usual abbreviation.

    >>> sentences("Dr. Lee left. we stayed")
    ['Dr. Lee left.', 'we stayed']
    """
    ends = [match.end() for match in _SENTENCE_END.finditer(text) if match.end() < len(text)]
    return [text[start:end].strip() for start, end in pairwise([0, *ends, len(text)])]


def spread_sample(texts: Sequence[str], size: int = 200) -> str:
    """Enough of the texts, from all over, to tell their script or language."""
    return " ".join(text[:500] for text in texts[:: max(1, len(texts) // size)])


def tokenizer_for_script(texts: Sequence[str]) -> Tokenizer:
    """`zh` for Chinese, `char` for other scripts without spaces, else `13a`."""
    sample = spread_sample(texts)
    unspaced = len(regex.findall(_UNSPACED, sample))
    if not unspaced or 2 * unspaced <= len(words(sample)):
        return "13a"
    return "char" if 20 * len(regex.findall(f"[{_KANA_AND_THAI}]", sample)) > unspaced else "zh"


@cache
def tokenizer(name: Tokenizer) -> Callable[[str], str]:
    """One of sacrebleu's tokenizers: text in, tokens separated by spaces out."""
    from sacrebleu.metrics.bleu import BLEU

    try:
        tokenize: Callable[[str], str] = BLEU(tokenize=name).tokenizer
    except RuntimeError:  # As sacrebleu says that MeCab is missing.
        raise InputError(
            f"The tokenizer {name} needs the {MECAB[name]} extra. Add it from the project's "
            f'folder: pip install ".[{MECAB[name]}]"'
        ) from None
    return tokenize


def tokenizer_signature(name: str) -> str:
    """As sacrebleu signs it: MeCab with its version and its dictionary."""
    return str(cast(Any, tokenizer(name)).signature()) if name in MECAB else name
