"""A pairing is sound if outputs fit their own gold texts far better than other rows'."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import fmean

import numpy as np

from nlpeval.core.notices import Notice, warning_about
from nlpeval.core.stopping import stoppable
from nlpeval.core.wording import plural

_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W_]+")  # In unspaced scripts, a letter.
_Words = frozenset[str]

_SAMPLE = 200  # Rows that are looked up among all the others.
_COMMON = 50  # A word that more gold rows have is no lead.
_LEADS = 5
_FITS = 0.3  # The likeness of two texts that say the same.
_FAR_BETTER = 2.5
_SENTENCE = 5  # Words. Shorter texts match other rows by chance.
_STRAY_SHARE, _STRAY_SHARE_OF_SHORT_TEXTS = 0.2, 0.7
_ENOUGH_ROWS, _ABOVE_CHANCE = 30, 1.3
_SHIFTS = (1, -1, 2, -2, 3, -3)
_LEAST_GAIN = 0.05  # In likeness, for a row to lengthen a stretch.
_SHIFTED_ROWS = 4  # In one stretch.


class GoldTexts:
    """Each row's acceptable texts, against which outputs are checked."""

    def __init__(self, texts: Sequence[Sequence[str]], unit: str) -> None:
        self._texts, self._unit = texts, unit

    def check(self, name: str, outputs: Sequence[str]) -> Iterator[Notice]:
        """A warning, if the outputs with this name seem to belong to other rows."""
        words = list(map(_words, outputs))
        fits = [self._likeness(text, row) for row, text in enumerate(stoppable(words))]
        if evidence := self._shift(words, fits) or self._shuffle(words, fits):
            yield warning_about(
                name,
                "misaligned",
                f"the texts match other {plural(self._unit)} far better than their own. Look for a "
                "line too many or too few, or for another order.",
                evidence=evidence,
            )
        elif evidence := self._chance(words, fits):
            yield warning_about(
                name,
                "misaligned",
                f"the texts fit their own {plural(self._unit)} hardly better than they would if "
                "shuffled. Check that both files are for the same set and language.",
                evidence=evidence,
            )

    @cached_property
    def _words(self) -> list[list[_Words]]:
        return [list(map(_words, dict.fromkeys(texts))) for texts in stoppable(self._texts)]

    @cached_property
    def _rows_by_word(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, texts in enumerate(self._words):
            for word in frozenset[str]().union(*texts):
                rows[word].append(row)
        return rows

    def _likeness(self, words: _Words, row: int) -> float:
        """Dice's coefficient with the row's closest text."""
        if not words or not 0 <= row < len(self._words):
            return 0
        return max(
            (2 * len(words & gold) / (len(words) + len(gold)) for gold in self._words[row]),
            default=0,
        )

    def _shift(self, words: Sequence[_Words], fits: Sequence[float]) -> str:
        """A stretch of rows that belong a line or two away, as after a line that was lost."""
        doubtful = [row for row, text in enumerate(words) if text and fits[row] < 1 / _FAR_BETTER]
        for shift in stoppable(_SHIFTS):
            shifted = {row: self._likeness(words[row], row + shift) for row in doubtful}
            gains = [shifted.get(row, 0) - fit - _LEAST_GAIN for row, fit in enumerate(fits)]
            stretch = _richest_stretch(gains)
            moved = [row for row in stretch if _is_far_better(shifted.get(row, 0), fits[row])]
            sentences = sum(len(words[row]) >= _SENTENCE for row in moved)
            if sentences >= _SHIFTED_ROWS and len(moved) >= _STRAY_SHARE * len(stretch):
                first = moved[0] + 1
                return (
                    f"rows {first:,} to {moved[-1] + 1:,} seem shifted: row {first:,} fits row "
                    f"{first + shift:,}"
                )
        return ""

    def _shuffle(self, words: Sequence[_Words], fits: Sequence[float]) -> str:
        filled = [row for row, text in enumerate(words) if text]
        sample = filled[:: 1 + len(filled) // _SAMPLE]
        doubtful = [row for row in sample if fits[row] < 1 / _FAR_BETTER]
        are_sentences = 2 * sum(len(words[row]) >= _SENTENCE for row in sample) > len(sample)
        least = max(
            2, len(sample) * (_STRAY_SHARE if are_sentences else _STRAY_SHARE_OF_SHORT_TEXTS)
        )
        if len(doubtful) < least:
            return ""
        homes = {
            row: home
            for row in doubtful
            if (home := self._closest(words[row])) is not None
            and _is_far_better(self._likeness(words[row], home), fits[row])
        }
        if len(set(homes.values())) < least:  # One output that is repeated has one home.
            return ""
        row, home = max(homes.items(), key=lambda pair: self._likeness(words[pair[0]], pair[1]))
        tried = "" if len(sample) == len(filled) else " that were tried"
        return f"{len(homes)} of {len(sample)}{tried}; row {row + 1:,} fits row {home + 1:,}"

    def _chance(self, words: Sequence[_Words], fits: Sequence[float]) -> str:
        rows = [row for row, text in enumerate(words) if len(text) >= _SENTENCE]
        if len(rows) < max(_ENOUGH_ROWS, len(words) / 2):
            return ""
        sample = rows[:: 1 + len(rows) // _SAMPLE]
        far_away = ((row, (row + len(words) // 2) % len(words)) for row in sample)
        shuffled = fmean(self._likeness(words[row], other) for row, other in far_away)
        paired = fmean(fits[row] for row in sample)
        if paired > _FITS or paired > _ABOVE_CHANCE * shuffled:
            return ""
        return f"they share {paired:.0%} of their words, and {shuffled:.0%} with other rows"

    def _closest(self, words: _Words) -> int | None:
        """Among the rows that share most of its rarer words."""
        by_rarity = sorted(filter(None, map(self._rows_by_word.get, sorted(words))), key=len)
        rare = [rows for rows in by_rarity if len(rows) <= _COMMON] or by_rarity[:3]
        leads = Counter(row for rows in rare for row in rows).most_common(_LEADS)
        rows = (row for row, _ in leads)
        return max(rows, key=lambda row: self._likeness(words, row), default=None)


def _words(text: str) -> _Words:
    return frozenset(_WORD.findall(text.lower()))


def _is_far_better(other: float, paired: float) -> bool:
    return other >= max(_FITS, _FAR_BETTER * paired)


def _richest_stretch(gains: Sequence[float]) -> range:
    """The run of places with the greatest sum.

    >>> _richest_stretch([1, -3, 2, -1, 2, -1])
    range(2, 5)
    """
    totals = np.r_[0, np.cumsum(gains)]
    end = int(np.argmax(totals - np.minimum.accumulate(totals)))
    return range(int(np.argmin(totals[: end + 1])), end)
