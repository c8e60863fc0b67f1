"""Outputs that say the same thing again and again."""

from collections.abc import Iterator

_PROBE, _STRIDE, _LONGEST_UNIT = 6, 16, 400  # Characters.
# A stretch loops if its unit comes so many times in a row, over so many characters.
_LOOPS = ((4, 24), (3, 45), (2, 100))
_ALLOWED = 2  # Times the longest repetition in the row's own texts.


def is_looping(output: str, given: str) -> bool:
    """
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
    """For each stretch that is one unit over and over: how many times, and its length.

    Where a probe next occurs gives the unit's length. That is many times faster than a pattern.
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
        if not text[start:again].isspace():
            yield (last - first) // period, last - first
