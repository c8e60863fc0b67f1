"""The two compiled loops, for large inputs only: importing Numba takes half a second.

Both take texts laid out as in `Corpus.texts`, and fill the arrays that they are given.
"""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, SupportsInt, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from nlpeval.utils.arrays import Ints

F = TypeVar("F", bound=Callable[..., object])

# Tercom's limits, as sacrebleu has them. They are part of the metric: other limits, other scores.
BEAM, MAX_SHIFT_LENGTH, MAX_SHIFT_DISTANCE, MAX_SHIFTS_TRIED = 25, 10, 50, 1000
FAR = 10**9


def compiled(function: F) -> F:
    try:
        return cast(F, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # Neither the install nor a home folder can be written to.
        return cast(F, numba.njit(nogil=True)(function))


class _FirstRun(event.Listener):  # type: ignore[misc]  # Numba has no types here.
    told = False

    def __init__(self, *, is_cached: bool) -> None:
        self.outlook = (
            "this happens once"
            if is_cached
            else "to keep them for next time, set NUMBA_CACHE_DIR to a folder that you can write to"
        )

    def on_start(self, _: object) -> None:
        if not _FirstRun.told:
            _FirstRun.told = True
            logging.getLogger("nlpeval").info("Compiling the counting loops; %s.", self.outlook)

    def on_end(self, _: object) -> None:
        """Nothing to say."""


@contextmanager
def telling_of_compiling() -> Iterator[None]:
    is_cached = numba.config.DISABLE_JIT or cast(Any, count_ngrams).stats.cache_path is not None
    with event.install_listener("numba:compile", _FirstRun(is_cached=is_cached)):
        yield


@compiled
def _slot(keys: Ints, key: int) -> int:
    """Where `key` is, or belongs, in an open-addressed table whose size is a power of two."""
    slot = ((key * 0x2545F4914F6CDD1D) >> 32) & (len(keys) - 1)
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + 1) & (len(keys) - 1)
    return slot


@compiled
def count_ngrams(ids: Ints, starts: Ints, first: Ints, each: Ints, pooled: Ints) -> None:
    """Index a segment's references once, as a trie in a hash table, and walk each candidate."""
    systems, segments, order = pooled.shape
    for segment in range(segments):
        low, high = first[segment], first[segment + 1]
        size = 2
        while size <= 2 * order * (starts[high] - starts[low]):
            size *= 2
        keys = np.zeros(size, np.int64)  # An n-gram is its prefix's slot and its last token.
        caps = np.zeros((size, high - low), np.int32)
        for reference in range(low, high):
            for start in range(starts[reference], starts[reference + 1]):
                slot = size
                for at in range(start, min(start + order, starts[reference + 1])):
                    key = ((slot + 1) << 32) + ids[at]
                    slot = _slot(keys, key)
                    keys[slot] = key
                    caps[slot, reference - low] += 1
        for system in range(systems):
            text = first[segments] + system * segments + segment
            seen = np.zeros(size, np.int32)
            for start in range(starts[text], starts[text + 1]):
                slot = size
                for n in range(min(order, starts[text + 1] - start)):
                    slot = _slot(keys, ((slot + 1) << 32) + ids[start + n])
                    if keys[slot] == 0:
                        break
                    seen[slot] += 1
                    anywhere = False
                    for reference in range(high - low):
                        within = seen[slot] <= caps[slot, reference]
                        each[system, low + reference, n] += within
                        anywhere |= within
                    pooled[system, segment, n] += anywhere


@compiled
def _distance(words: Ints, reference: Ints, band: Ints, cost: Ints, done: SupportsInt) -> int:
    """Fill the edit table below row `done`. Row `i` has columns `band[i, 0]` to `band[i, 1]`,
    and column `j` is stored at `band[i, 2] + j`, with `FAR` on both sides of the band."""
    for i in range(int(done) + 1, len(words) + 1):
        low, high, here, above = band[i, 0], band[i, 1], band[i, 2], band[i - 1, 2]
        left = FAR
        for j in range(low, high):
            differs = j == 0 or words[i - 1] != reference[j - 1]
            left = min(cost[above + j - 1] + differs, cost[above + j] + 1, left + 1)
            cost[here + j] = left
    return int(cost[band[len(words), 2] + len(reference)])


@compiled
def _trace(words: Ints, reference: Ints, band: Ints, cost: Ints, marks: Ints) -> None:
    """Rows of `marks`: wrong words, wrong reference words, the place after each one's partner."""
    i, j = len(words), len(reference)
    while i > 0 or j > 0:
        here = cost[band[i, 2] + j] if i > 0 else 0
        differs = i == 0 or j == 0 or words[i - 1] != reference[j - 1]
        if i > 0 and j > 0 and here == cost[band[i - 1, 2] + j - 1] + differs:
            marks[0, i - 1], marks[1, j - 1], marks[2, j] = differs, differs, i
            i, j = i - 1, j - 1
        elif j == 0 or (i > 0 and here == cost[band[i - 1, 2] + j] + 1):
            marks[0, i - 1] = 1
            i -= 1
        else:
            marks[1, j - 1], marks[2, j] = 1, i
            j -= 1


@compiled
def _shift(words: Ints, start: int, length: int, target: int, moved: Ints) -> int:
    """Write `words` with one block moved into `moved`; return how long their common prefix is."""
    to = target - length if target > start + length else min(target, len(words) - length)
    for i in range(len(words)):
        rest = i if i < to else i - length
        inside = to <= i < to + length
        moved[i] = words[start + i - to if inside else rest if rest < start else rest + length]
    return min(start, to)


@compiled
def _lay_out(band: Ints, m: int) -> int:
    """Fill `band` with a beam along the table's diagonal; return the room that a row needs."""
    n = len(band) - 1
    slope = m / n
    beam = math.ceil(slope / 2 + BEAM) if slope / 2 > BEAM else BEAM
    stride = min(m, 2 * beam + math.ceil(slope)) + 4
    for i in range(n + 1):
        low = max(0, math.floor(i * slope) - beam)
        high = m + 1 if i == n else min(m + 1, math.floor(i * slope) + beam)
        band[i, 0], band[i, 1], band[i, 2] = low, high, i * stride + 1 - low
    return stride


@compiled
def _propose(words: Ints, reference: Ints, marks: Ints, shifts: Ints) -> int:
    """Fill `shifts` with (start, length, target) for each block that is also in the reference,
    and wrong in both places. Return how many there are, or stop when `shifts` is full."""
    n, m, count = len(words), len(reference), 0
    for start in range(n):
        for j in range(max(0, start - MAX_SHIFT_DISTANCE), min(m, start + MAX_SHIFT_DISTANCE + 1)):
            wrong_here = wrong_there = 0
            for length in range(1, min(MAX_SHIFT_LENGTH, n - start, m - j) + 1):
                if words[start + length - 1] != reference[j + length - 1]:
                    break
                wrong_here += marks[0, start + length - 1]
                wrong_there += marks[1, j + length - 1]
                into_itself = start < marks[2, j + 1] <= start + length
                if into_itself or not (wrong_here and wrong_there):
                    continue
                for k in range(j, j + length + 1):
                    target = marks[2, k]
                    if k == j or target != marks[2, k - 1]:
                        shifts[count, 0], shifts[count, 1], shifts[count, 2] = start, length, target
                        if (count := count + 1) == len(shifts):
                            return count
    return count


@compiled
def _edits(original: Ints, reference: Ints) -> int:
    """Shift blocks greedily while that lowers the edit distance; return shifts plus distance."""
    n, m = len(original), len(reference)
    if n == 0 or m == 0:
        return n + m
    band = np.zeros((n + 1, 3), np.int64)
    stride = _lay_out(band, m)
    cost, trial = np.empty((n + 1) * stride, np.int64), np.empty((n + 1) * stride, np.int64)
    for at in range(len(cost)):
        cost[at] = trial[at] = at - 1 if 0 < at < stride else FAR
    marks = np.zeros((3, max(n, m) + 1), np.int64)
    shifts = np.empty((MAX_SHIFTS_TRIED, 3), np.int64)
    words, moved = original.copy(), original.copy()
    made = tried = 0
    while True:
        # Given a literal 0, Numba would compile `_distance` a second time.
        distance = _distance(words, reference, band, cost, np.int64(0))
        _trace(words, reference, band, cost, marks)
        count = _propose(words, reference, marks, shifts)
        if (tried := tried + count) >= MAX_SHIFTS_TRIED:
            return made + distance
        # Most gain wins; then the longest block, the earliest start and the earliest target.
        best, chosen = (0, 0, 0, 0), 0
        for i in range(count):
            start, length, target = shifts[i, 0], shifts[i, 1], shifts[i, 2]
            same = _shift(words, start, length, target, moved)
            for at in range(same * stride, (same + 1) * stride):  # Rows above it do not change.
                trial[at] = cost[at]
            gain = distance - _distance(moved, reference, band, trial, same)
            if (gain, length, -start, -target) > best:
                best, chosen = (gain, length, -start, -target), i
        if best[0] == 0:
            return made + distance
        _shift(words, shifts[chosen, 0], shifts[chosen, 1], shifts[chosen, 2], moved)
        words, moved = moved, words
        made += 1


@compiled
def count_edits(ids: Ints, starts: Ints, owner: Ints, pairs: Ints, edits: Ints) -> None:
    """TER's edits for some `pairs` of a system and a reference, numbered along `edits`' rows."""
    references = edits.shape[1]
    for pair in pairs:
        system, r = divmod(pair, references)
        text = references + system * (owner[-1] + 1) + owner[r]
        words, reference = ids[starts[text] : starts[text + 1]], ids[starts[r] : starts[r + 1]]
        edits[system, r] = _edits(words, reference)
