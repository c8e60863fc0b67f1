"""Locating the words that a WiC or WSC example asks about, so that a card can highlight them."""

import re

from nlpeval.tasks.classification.labels import is_small_integer
from nlpeval.text.tokens import Span


def word_span(sentence: str, word: str, *, start: str, end: str) -> list[Span]:
    """Locate WiC's word by its offsets, or else by its stem, since it may be inflected."""
    if is_small_integer(start) and is_small_integer(end) and int(start) < int(end) <= len(sentence):
        return [(int(start), int(end))]
    stem = word[:-1] if len(word) > 3 else word
    match = re.search(rf"\b{re.escape(stem)}\w*", sentence, re.IGNORECASE) if word else None
    return [match.span()] if match else []


def phrase_span(text: str, phrase: str, *, word_number: str) -> list[Span]:
    """Locate the occurrence of `phrase` that is nearest to the word index that WSC gives.

    That index is sometimes off by a word or two.
    """
    pattern = r"\s+".join(map(re.escape, phrase.split()))
    spans = [each.span() for each in re.finditer(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE)]
    if not is_small_integer(word_number):
        return spans if len(spans) == 1 else []  # Highlighting the wrong “he” would mislead.
    return sorted(spans, key=lambda span: abs(len(text[: span[0]].split()) - int(word_number)))[:1]
