"""Where the words that an example asks about stand in its text."""

import re

from nlpeval.reporting.html.marks import Span


def word_span(sentence: str, word: str, *, start: str, end: str) -> list[Span]:
    """WiC gives offsets, since the word may be inflected. Without them, its stem is looked for."""
    if _is_offset(start) and _is_offset(end) and int(start) < int(end) <= len(sentence):
        return [(int(start), int(end))]
    stem = word[:-1] if len(word) > 3 else word
    match = re.search(rf"\b{re.escape(stem)}\w*", sentence, re.IGNORECASE) if word else None
    return [match.span()] if match else []


def phrase_span(text: str, phrase: str, *, word_number: str) -> list[Span]:
    """WSC counts words, and is sometimes a word or two off, so the nearest match is taken."""
    if not phrase.strip():
        return []
    pattern = r"\s+".join(map(re.escape, phrase.split()))
    spans = [each.span() for each in re.finditer(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE)]
    if not _is_offset(word_number):
        return spans if len(spans) == 1 else []  # Marking the wrong “he” would mislead.
    return sorted(spans, key=lambda span: abs(len(text[: span[0]].split()) - int(word_number)))[:1]


def _is_offset(cell: str) -> bool:
    return cell.isdecimal() and len(cell) < 10
