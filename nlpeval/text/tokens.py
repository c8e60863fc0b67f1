"""Splitting text into words and sentences, and choosing a tokenizer by script."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, get_args

import regex

Tokenizer = Literal["13a", "intl", "zh", "char", "none"]
TOKENIZERS: tuple[Tokenizer, ...] = get_args(Tokenizer)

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
_NEGATION = re.compile(
    r"\b(?:no|not|never|none|nobody|nothing|nowhere|neither|nor|without|cannot)\b|n['’]t\b",
    re.IGNORECASE,
)
_NUMBER_NAMES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
NUMBER_WORDS = dict(zip(_NUMBER_NAMES.split(), [*range(20), *range(20, 100, 10)], strict=True))
# "One" is left out: it is a pronoun as often as a number.
NUMBER = re.compile(
    rf"\d|\b(?:{'|'.join(w for w in NUMBER_WORDS if w != 'one')}|hundred|thousand|[mb]illion)\b",
    re.IGNORECASE,
)


def words(text: str) -> list[str]:
    """Lower-case words; in scripts without spaces, characters.

    >>> words("It's 3.5 km, isn't it?")
    ["it's", '3.5', 'km', "isn't", 'it']
    """
    found: list[str] = WORD.findall(text.lower())
    return found


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. The spans cover the whole text."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text) if match.end() < len(text)]
    return list(zip([0, *ends], [*ends, len(text)], strict=True))


def sentences(text: str) -> list[str]:
    """
    >>> sentences("Dr. Lee left. we stayed")
    ['Dr. Lee left.', 'we stayed']
    """
    return [text[start:end].strip() for start, end in sentence_spans(text)]


def has_negation(text: str) -> bool:
    return _NEGATION.search(text) is not None


def has_number(text: str) -> bool:
    return NUMBER.search(text) is not None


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

    tokenize: Callable[[str], str] = BLEU(tokenize=name).tokenizer
    return tokenize
