"""The pairing test: do the outputs fit their own gold rows better than they fit other rows?

Texts, labels and numbers are all converted to vectors, and the "agreement" of two rows is their dot
product. As in a permutation test, the agreement of paired rows is compared with that of random
pairs. Each test uses the significance level `LEVEL`, corrected for the number of pairings that it
tries.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlpeval.inputs.tables.table import SAMPLE_ROWS

Vectors = NDArray[np.float32]

LEVEL = 0.01
MOST_ROWS = 10_000  # Only the first are tested.
_CHARACTERS, _DIMENSIONS = 128, 256
_SHIFTS = (1, -1, 2, -2, 3, -3)
_MOST_FROM_ONE_ROW = 3  # Caps one row's z-score, so that a row or two cannot pass for a shift.
SAME_TEXT = 0.4  # The agreement of two texts that say the same.
_RUNNER_UP = 0.8  # A match is clear if the second best has under this share of its agreement.
_STRAY_SHARE = 0.2
_SENTENCE = 25  # Characters. Shorter texts match other rows by chance.


@dataclass(frozen=True)
class Shift:
    """Consecutive outputs (`rows`) that match the gold rows `by` places further on or back."""

    rows: range
    by: int


def _critical_z(alternatives: float = 1) -> float:
    return -NormalDist().inv_cdf(LEVEL / alternatives)


def _text_of(value: object) -> str:
    """Return a value as text. For several references, return the first."""
    if isinstance(value, list | tuple):
        return _text_of(value[0]) if value else ""
    return "" if value is None else str(value)


def vectors(values: Sequence[Any]) -> Vectors:
    """Return a centred vector for each value.

    A float becomes its z-score, an integer (a class) is one-hot, and a text has hashed trigrams.
    """
    values = values[:MOST_ROWS]
    if all(isinstance(value, int) for value in values):
        one_hot = np.eye(_DIMENSIONS, dtype=np.float32)[np.mod(values, _DIMENSIONS)]
        return np.asarray(one_hot - one_hot.mean(axis=0))
    if all(isinstance(value, float) for value in values):
        numbers = np.ma.masked_invalid(values)
        z_scores = ((numbers - numbers.mean()) / numbers.std()).filled(0)
        return np.asarray(z_scores, np.float32)[:, None]
    texts = [f" {text[:_CHARACTERS].lower()} " for text in map(_text_of, values)]
    lengths = np.fromiter(map(len, texts), int, len(texts))
    codes = np.frombuffer(f"{''.join(texts)}  ".encode("utf-32-le", "replace"), np.uint32)
    trigrams = codes[:-2] * 0x9E3779B1 + codes[1:-1] * 0x85EBCA77 + codes[2:]
    hashes = trigrams * np.uint32(0xC2B2AE3D)
    signs = (hashes >> 31) * 2.0 - 1
    signs[np.r_[lengths.cumsum() - 2, lengths.cumsum() - 1]] = 0  # These span two texts.
    cells = np.repeat(np.arange(len(texts)) * _DIMENSIONS, lengths) + (hashes >> 16) % _DIMENSIONS
    counts = np.bincount(cells, signs, len(texts) * _DIMENSIONS).astype(np.float32)
    rows, is_filled = _unit(counts.reshape(-1, _DIMENSIONS)), lengths[:, None] > 2
    return _unit((rows - rows.sum(axis=0) / max(int(is_filled.sum()), 1)) * is_filled)


def _unit(rows: Vectors) -> Vectors:
    """Scale each row to length 1. A row that is zero apart from rounding errors becomes zero."""
    lengths = np.sqrt(_dots(rows, rows))[:, None]
    return np.asarray(rows / np.where(lengths > 1e-3, lengths, np.inf), np.float32)


def _dots(first: Vectors, second: Vectors) -> Vectors:
    return np.asarray(np.einsum("ij,ij->i", first, second))


class PairingTest:
    """Tests whether outputs are paired with the right gold rows, by how similar the two are.

    The outputs and the gold values must both be in the order of the gold rows.
    """

    def __init__(self, gold: Vectors, outputs: Sequence[Any]) -> None:
        self._gold, self._outputs, self._values = gold, vectors(outputs), outputs
        if gold.shape != self._outputs.shape:  # Numbers against texts agree in nothing.
            self._outputs = np.zeros_like(gold)
        self._own = _dots(self._outputs, gold)
        self._sample = np.arange(0, len(gold), 1 + len(gold) // SAMPLE_ROWS)
        pairs = self._outputs[self._sample] @ gold[self._sample].T
        others = pairs[~np.eye(len(pairs), dtype=bool)]
        self._spread = float(others.std()) if others.size else 0.0

    @property
    def agreement(self) -> float:
        """The mean similarity between each output and the gold value that it is paired with."""
        return float(self._own.mean())

    @property
    def is_at_chance(self) -> bool:
        """Whether the agreement is not significantly better than that of shuffled rows."""
        return self._spread > 0 and not self.is_far_above(0)

    def is_far_above(self, agreement: float) -> bool:
        """Return whether this pairing's agreement is significantly above the given one."""
        return self.agreement - agreement > _critical_z() * self._spread / math.sqrt(len(self._own))

    def shift(self) -> Shift | None:
        """Return a run of outputs that match significantly better when shifted, or `None`.

        A missing or an extra line in a file causes such a shift.
        """
        z, shift = max(self._stretches(), key=lambda each: each[0], default=(0.0, None))
        return shift if z > _critical_z(len(_SHIFTS) * len(self._own) ** 2 / 2) else None

    def _stretches(self) -> Iterator[tuple[float, Shift]]:
        """For each offset, yield the run of rows that it improves most, and the gain's z-score."""
        for by in _SHIFTS if self._spread else ():
            first, size = max(-by, 0), max(len(self._own) - abs(by), 0)
            moved = _dots(self._outputs[first:][:size], self._gold[first + by :][:size])
            gains = (moved - self._own[first:][:size]) / (self._spread * math.sqrt(2))
            totals = np.r_[0, gains.clip(max=_MOST_FROM_ONE_ROW).cumsum()]
            end = int(np.argmax(totals - np.minimum.accumulate(totals)))
            start = int(np.argmin(totals[: end + 1]))
            # The moved rows must also beat chance. Otherwise any shift would help a bad system.
            gain = min(totals[end] - totals[start], moved[start:end].sum() / self._spread)
            z = gain / math.sqrt(max(end - start, 1))
            yield float(z), Shift(range(first + start, first + end), by)

    def strays(self) -> dict[int, int]:
        """Map the row of each misplaced output to the gold row that it matches.

        Return `{}` unless many outputs are misplaced, as they are in a shuffled file.
        """
        if isinstance(self._values[0], int | float):  # Any class or number matches some other row.
            return {}
        is_unmatched = self._own < SAME_TEXT / 2
        rows = self._sample[is_unmatched[self._sample]]
        if not self.is_at_chance:
            rows = rows[[len(_text_of(self._values[row])) >= _SENTENCE for row in rows]]
        least = max(2, _STRAY_SHARE * len(self._sample))
        if len(rows) < least:
            return {}
        agreements = self._outputs[rows] @ self._gold.T * is_unmatched
        second, best = np.sort(agreements, axis=1)[:, -2:].T
        # A stock phrase matches many rows alike. An output that was moved matches one.
        is_clear = (best > SAME_TEXT) & (second < _RUNNER_UP * best)
        homes = agreements.argmax(axis=1)[is_clear].tolist()
        found = dict(zip(rows[is_clear].tolist(), homes, strict=True))
        return found if len(set(homes)) >= least else {}
