"""Outputs in another language than their references.

The test set is the model of its own language. py3langid takes half a second to load, so it is
asked only about a system with many outputs that the test set cannot place.
"""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nlpeval.core.arrays import Mask
from nlpeval.core.stopping import stoppable
from nlpeval.metrics.output_checks.texts import Gold, prose_words
from nlpeval.text.closed_classes import closed_classes
from nlpeval.text.language import language_likelihoods
from nlpeval.text.tokens import spread_sample

_GLANCE, _LONGEST = 120, 1000  # Characters that are looked at.
_TELLING_WORDS, _SENTENCE = 4, 6
_FAMILIAR, _STRANGE = 0.5, 0.3  # Of an output's words.
_LEANING = 5  # A word belongs to the side on which it is so many times as frequent.
_FOREIGN_WORDS, _FOREIGN_SHARE, _FOREIGN_LEAD = 3, 0.3, 3
_ENGLISH = 0.2  # The share of English function words from which references are English.
_MAIN_SCRIPT, _TRACE, _TELLING_LETTERS = 0.3, 0.03, 12
_MANY_ROWS, _MANY_SHARE = 3, 0.01
_CLEAR_LEAD = 20  # In log-likelihood.


class TargetLanguage:
    def __init__(self, gold: Gold) -> None:
        self._gold = gold

    def wrong_in(self, outputs: Sequence[str]) -> Mask:
        flags, unplaced = np.zeros(len(outputs), bool), []
        for row, output in enumerate(stoppable(outputs)):
            if self._is_familiar(output):
                continue
            words, references = prose_words(output[:_LONGEST]), self._gold.reference_texts[row]
            reference_words = prose_words(references[:_LONGEST])
            # What the references have too, such as names, says nothing about the language.
            shared = set(reference_words)
            own = [word for word in words if word not in shared]
            if len(own) < max(_TELLING_WORDS, len(words) / 2) or not reference_words:
                continue
            if _lacks_script(words, reference_words) or self._is_foreign(words, shared):
                flags[row] = True
            elif sum(word in self._native for word in words) < _FAMILIAR * len(words):
                unplaced.append(row)
        if sum(self._is_strange(outputs[row]) for row in unplaced) >= max(
            _MANY_ROWS, _MANY_SHARE * len(outputs)
        ):
            for row in stoppable(unplaced):
                flags[row] = self._is_identified(outputs[row], self._gold.reference_texts[row])
        return flags

    def _is_familiar(self, output: str) -> bool:
        """A quick look, which settles nearly all outputs."""
        pieces = output[:_GLANCE].lower().split()
        return len(self._native.intersection(pieces)) >= _FAMILIAR * len(pieces)

    def _is_strange(self, output: str) -> bool:
        """A sentence with hardly a word that the references or the sources have."""
        words = set(prose_words(output[:_LONGEST]))
        known = sum(word in self._native or word in self._foreign for word in words)
        return len(words) >= _SENTENCE and known < _STRANGE * len(words)

    @cached_property
    def _counts(self) -> Counter[str]:
        return _word_counts(self._gold.reference_texts)

    @cached_property
    def _foreign(self) -> frozenset[str]:
        """The words of the sources, and of English, that the references seldom have."""
        counts, english = self._counts, closed_classes("en").function
        sources = _word_counts(self._gold.inputs)
        scale = _LEANING * sources.total() / max(1, counts.total())
        foreign = {word for word, count in sources.items() if count > scale * counts[word]}
        if sum(counts[word] for word in english) < _ENGLISH * counts.total():
            foreign |= {word for word in english if counts[word] < 0.002 * counts.total()}
        return frozenset(foreign)

    @cached_property
    def _native(self) -> frozenset[str]:
        return frozenset(self._counts.keys() - self._foreign)

    def _is_foreign(self, words: Sequence[str], shared: set[str]) -> bool:
        foreign = [word for word in words if word in self._foreign and word not in shared]
        native = sum(word in self._native for word in words)
        least = max(_FOREIGN_SHARE * len(words), _FOREIGN_LEAD * native)
        return len(set(foreign)) >= _FOREIGN_WORDS and len(foreign) >= least

    @cached_property
    def _code(self) -> str:
        return _likeliest(language_likelihoods(spread_sample(self._gold.reference_texts)))

    def _is_identified(self, output: str, references: str) -> bool:
        """As clearly neither the test set's language, nor that of the row's references."""
        likelihoods = language_likelihoods(output[:_LONGEST])
        of_row = _likeliest(language_likelihoods(references[:_LONGEST]))
        expected = max(likelihoods[self._code], likelihoods[of_row])
        return max(likelihoods.values()) > expected + _CLEAR_LEAD


def _likeliest(likelihoods: dict[str, float]) -> str:
    return max(likelihoods, key=likelihoods.__getitem__)


def _word_counts(texts: Sequence[str]) -> Counter[str]:
    return Counter(prose_words(" ".join(texts)))


def _lacks_script(words: Sequence[str], reference_words: Sequence[str]) -> bool:
    own, wanted = _scripts(words), _scripts(reference_words)
    return own.total() >= _TELLING_LETTERS and any(
        count >= _MAIN_SCRIPT * wanted.total() and own[script] <= _TRACE * own.total()
        for script, count in wanted.items()
    )


def _scripts(words: Sequence[str]) -> Counter[str]:
    """Letters by the first word of their Unicode name, as in LATIN SMALL LETTER A."""
    scripts = Counter[str]()
    for letter, count in Counter("".join(words)).items():
        scripts[unicodedata.name(letter, "").partition(" ")[0]] += count
    return scripts
