"""Loops compiled with Numba, which count n-gram matches and TER edits.

They are only used for large inputs, because importing Numba takes half a second. Both take the
texts in the order of `Corpus.texts`, and write their results into arrays that are passed in.
"""

import logging
import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, SupportsInt, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from nlpeval.utils.arrays import Ints

F = TypeVar("F", bound=Callable[..., object])

# The limits of TER's search, as in Tercom and sacrebleu. Changing them would change the scores.
BEAM, MAX_SHIFT_LENGTH, MAX_SHIFT_DISTANCE, MAX_SHIFTS_TRIED = 25, 10, 50, 1000
INFINITY = 10**9


def compiled(function: F) -> F:
    """Compile a function with Numba, and cache the compiled code on disk if possible."""
    try:
        return cast(F, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # There is no writable folder to cache the compiled code in.
        return cast(F, numba.njit(nogil=True)(function))


@cache
def _log_compilation_once() -> None:
    advice = "this happens only once"
    if cast(Any, count_ngrams).stats.cache_path is None:
        advice = "to keep them for next time, set NUMBA_CACHE_DIR to a folder that you can write to"
    logging.getLogger("nlpeval").info("Compiling the counting loops; %s.", advice)


class _CompilationListener(event.Listener):  # type: ignore[misc]  # Numba has no types here.
    def on_start(self, _: object) -> None:
        """Log that compilation has started."""
        _log_compilation_once()

    def on_end(self, _: object) -> None:
        """Do nothing. Numba requires this method."""


def logging_compilation() -> AbstractContextManager[None]:
    """Return a context in which the first compilation is logged, because it takes a few seconds."""
    listener = event.install_listener("numba:compile", _CompilationListener())
    return cast(AbstractContextManager[None], listener)


@compiled
def _slot(keys: Ints, key: int) -> int:
    """Find the slot for `key` in an open-addressing hash table whose size is a power of two."""
    slot = ((key * 0x2545F4914F6CDD1D) >> 32) & (len(keys) - 1)
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + 1) & (len(keys) - 1)
    return slot


@compiled
def count_ngrams(ids: Ints, starts: Ints, first: Ints, each: Ints, pooled: Ints) -> None:
    """Count clipped n-gram matches into `each` and `pooled` (see `NgramMatches`).

    A segment's references are indexed once, as a trie stored in a hash table. Then each system's
    candidate is looked up in that trie.
    """
    systems, segments, order = pooled.shape
    for segment in range(segments):
        low, high = first[segment], first[segment + 1]
        size = 2
        while size <= 2 * order * (starts[high] - starts[low]):
            size *= 2
        keys = np.zeros(size, np.int64)  # An n-gram's key is its prefix's slot and last token.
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
    """Fill the edit-distance table below row `done`, and return the edit distance.

    Only a band of the table is stored. Row `i` has the columns from `band[i, 0]` to `band[i, 1]`,
    and column `j` is stored at `cost[band[i, 2] + j]`. The cells next to the band hold `INFINITY`.
    """
    for i in range(int(done) + 1, len(words) + 1):
        low, high, here, above = band[i, 0], band[i, 1], band[i, 2], band[i - 1, 2]
        left = INFINITY
        for j in range(low, high):
            differs = j == 0 or words[i - 1] != reference[j - 1]
            left = min(cost[above + j - 1] + differs, cost[above + j] + 1, left + 1)
            cost[here + j] = left
    return int(cost[band[len(words), 2] + len(reference)])


@compiled
def _trace(words: Ints, reference: Ints, band: Ints, cost: Ints, marks: Ints) -> None:
    """Trace the best alignment back through the edit-distance table, and fill `marks`.

    Row 0 flags the candidate's wrong words and row 1 the reference's. For each reference word, row
    2 has the position in the candidate just after the word that it is aligned with.
    """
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
    """Copy `words` into `moved` with one block shifted. Return how many leading words stay put."""
    to = target - length if target > start + length else min(target, len(words) - length)
    for i in range(len(words)):
        rest = i if i < to else i - length
        inside = to <= i < to + length
        moved[i] = words[start + i - to if inside else rest if rest < start else rest + length]
    return min(start, to)


@compiled
def _lay_out(band: Ints, m: int) -> int:
    """Fill `band` with the columns to compute in each row of the edit-distance table.

    Only cells near the table's diagonal are computed. Return how many cells to store for each row.
    """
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
    """Fill `shifts` with each possible (start, length, target). Return their number.

    A block can be shifted if the reference has it too, and it is misaligned in both texts. The
    search stops when `shifts` is full.
    """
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
    """Return TER's edit count: the greedy shifts, plus the edit distance after them."""
    n, m = len(original), len(reference)
    if n == 0 or m == 0:
        return n + m
    band = np.zeros((n + 1, 3), np.int64)
    stride = _lay_out(band, m)
    cost, trial = np.empty((n + 1) * stride, np.int64), np.empty((n + 1) * stride, np.int64)
    for at in range(len(cost)):
        cost[at] = trial[at] = at - 1 if 0 < at < stride else INFINITY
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
        # Prefer the largest gain, then the longest block, the earliest start, the earliest target.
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
    """Count TER's edits for (system, reference) pairs, given as flat indices into `edits`."""
    references = edits.shape[1]
    for pair in pairs:
        system, r = divmod(pair, references)
        text = references + system * (owner[-1] + 1) + owner[r]
        words, reference = ids[starts[text] : starts[text + 1]], ids[starts[r] : starts[r + 1]]
        edits[system, r] = _edits(words, reference)
