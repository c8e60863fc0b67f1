"""Detect outputs that repeat the same text again and again."""

import re
from collections.abc import Iterator

# Every 16 characters, search the next 400 for a repeat of the next 6.
_PROBE, _STRIDE, _LONGEST_UNIT = 6, 16, 400
# A loop reaches one of these (number of repeats, total characters) pairs.
_LOOPS = ((4, 24), (3, 45), (2, 100))
_ALLOWED = 2  # It must also be over twice as long as any repetition in the source or references.
# Spaces, or a table rule or other drawn line that would fit on a page.
_LAYOUT = re.compile(r"\s+|[-=_|:+*#~\s\u2500-\u259f]{1,500}")


def is_looping(output: str, given: str) -> bool:
    """Return whether the output repeats itself much more than its input and references (`given`).

    >>> is_looping("The ferry is very very very very very very very late.", "The ferry is late.")
    True
    >>> is_looping("Ha ha ha ha ha ha ha ha ha ha!", "Hi hi hi hi hi hi hi hi!")
    False
    """
    for times, length in _repetitions(output):
        if any(times >= often and length >= long for often, long in _LOOPS) and all(
            length > _ALLOWED * allowed for _, allowed in _repetitions(given)
        ):
            return True
    return False


def _repetitions(text: str) -> Iterator[tuple[int, int]]:
    """Yield the number of repeats and the total length of each stretch of repeated text.

    It takes a short substring and finds its next occurrence. The distance between the two is the
    length of the part that repeats. This is many times faster than a regular expression.
    """
    text, end = f"{text.lower()} ", 0
    for start in range(0, len(text) - 2 * _PROBE, _STRIDE):
        again = text.find(text[start : start + _PROBE], start + 1, start + _LONGEST_UNIT)
        if again < 0 or start < end:
            continue
        period, first, last = again - start, start, again + _PROBE
        while first and text[first - 1] == text[first - 1 + period]:
            first -= 1
        while last < len(text) and text[last] == text[last - period]:
            last += 1
        if last - first < 2 * period:
            continue
        end = last
        if not _LAYOUT.fullmatch(text, first, last):
            yield (last - first) // period, last - first
