"""Outputs in another language than their references.

The test set is the model of its own language. py3langid takes half a second to load, so it is
asked only when the test set is too small to be sure, or cannot place many of a system's outputs.
"""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from string import ascii_letters

import numpy as np

from nlpeval.checks.outputs.texts import Gold, prose_words
from nlpeval.text.closed_classes import closed_classes
from nlpeval.text.language import language_likelihoods
from nlpeval.text.tokens import spread_sample
from nlpeval.utils.arrays import Mask
from nlpeval.utils.cancellation import cancellable

_GLANCE, _LONGEST = 120, 1000  # Characters that are looked at.
_TELLING_WORDS, _SENTENCE = 4, 6
# Shares of an output's words that are native: in the references, and not foreign to them.
_HARDLY_ANY, _FEW, _FAMILIAR, _MOST = 0.25, 0.35, 0.5, 0.75
_FAMILIAR_CHARACTERS = 0.85  # Chinese has many of the characters of Japanese.
_LEANING = 5  # A word is the sources' if it is so many times as frequent there.
_ENGLISH, _SELDOM = 0.2, 0.002  # Of the references' words: all English function words; one of them.
_FOREIGN_WORDS, _FOREIGN_SHARE, _FOREIGN_LEAD = 3, 0.25, 1.5
_ENOUGH_WORDS = 1000  # In the references, for a word's absence to mean something.
_MAIN_SCRIPT, _NAMES, _TRACE = 0.3, 0.2, 0.03  # Of the words.
_MANY_ROWS, _MANY_SHARE = 3, 0.01
_CLEAR_LEAD = 20  # In log-likelihood.


class TargetLanguage:
    """The language of the references, as their scripts and words show it."""

    def __init__(self, gold: Gold) -> None:
        self._references = gold.reference_texts
        self._has_sources = any(gold.inputs)
        self._counts = _word_counts(self._references)
        self._foreign = _foreign_words(self._counts, _word_counts(gold.inputs))
        self._native = frozenset(self._counts.keys() - self._foreign)
        self._scripts = _main_scripts(self._counts)
        # Names and numbers, as the answers to questions are, belong to no language.
        self._is_prose = self._counts.total() >= _TELLING_WORDS * sum(map(len, gold.references))
        self._characters = frozenset[str]()  # Only where they stand for words.
        if 2 * sum(n for word, n in self._counts.items() if len(word) == 1) > self._counts.total():
            self._characters = frozenset("".join(self._references)).difference(ascii_letters)

    def wrong_in(self, outputs: Sequence[str]) -> Mask:
        flags, doubtful, unplaced = np.zeros(len(outputs), bool), [], []
        strange_rows = 0
        for row, output in enumerate(cancellable(outputs)):
            if self._is_familiar(output):
                continue
            words = prose_words(output[:_LONGEST])
            native = sum(word in self._native for word in words) / max(1, len(words))
            if len(words) < _TELLING_WORDS or (native >= _MOST and not self._characters):
                continue
            wanted = Counter(prose_words(self._references[row]))
            # What the references have too, such as names, says nothing about the language.
            unshared = [word for word in words if word not in wanted]
            if not wanted or len(unshared) < max(_TELLING_WORDS, len(words) / 2):
                continue
            if self._lacks_script(words, wanted):
                flags[row] = True
            elif not self._is_prose:
                continue
            elif native <= _FEW and self._is_foreign(unshared):
                flags[row] = True
                if self._counts.total() < _ENOUGH_WORDS:
                    doubtful.append(row)
                # Function words alone give away only some of a system's English.
                strange_rows += not self._has_sources
            else:
                unplaced.append(row)
                strange_rows += native < _HARDLY_ANY and len(set(words)) >= _SENTENCE
        if strange_rows >= max(_MANY_ROWS, _MANY_SHARE * len(outputs)):
            doubtful += unplaced
        for row in cancellable(doubtful):
            flags[row] = self._is_identified(outputs[row], self._references[row])
        return flags

    def _is_familiar(self, output: str) -> bool:
        """A quick look, which settles nearly all outputs."""
        glance = output[:_GLANCE].lower()
        if self._characters:
            return len(self._characters & set(glance)) >= _FAMILIAR_CHARACTERS * len(set(glance))
        pieces = glance.rstrip(".?!").split()
        return len(self._native.intersection(pieces)) >= _FAMILIAR * len(pieces)

    def _lacks_script(self, words: Sequence[str], wanted: Counter[str]) -> bool:
        # A character that the references have too is no name.
        shares = _script_shares(Counter(w for w in words if len(w) == 1 or w not in wanted))
        main = [shares.get(script, 0) for script in self._scripts & _main_scripts(wanted)]
        # Japanese has two main scripts, and Chinese lacks only one of them.
        return bool(main) and (sum(main) <= _NAMES or min(main) <= _TRACE)

    def _is_foreign(self, unshared: Sequence[str]) -> bool:
        foreign = [word for word in unshared if word in self._foreign]
        native = sum(word in self._native for word in unshared)
        least = max(_FOREIGN_SHARE * len(unshared), _FOREIGN_LEAD * native)
        return len(set(foreign)) >= _FOREIGN_WORDS and len(foreign) >= least

    @cached_property
    def _code(self) -> str:
        return _likeliest(language_likelihoods(spread_sample(self._references)))

    def _is_identified(self, output: str, references: str) -> bool:
        """As clearly in neither the test set's language, nor that of the row's references."""
        likelihoods = language_likelihoods(output[:_LONGEST])
        of_row = _likeliest(language_likelihoods(references[:_LONGEST]))
        expected = max(likelihoods[self._code], likelihoods[of_row])
        return max(likelihoods.values()) > expected + _CLEAR_LEAD


def _likeliest(likelihoods: Mapping[str, float]) -> str:
    return max(likelihoods, key=likelihoods.__getitem__)


def _word_counts(texts: Sequence[str]) -> Counter[str]:
    return Counter(prose_words("\n".join(texts)))


def _foreign_words(references: Counter[str], sources: Counter[str]) -> frozenset[str]:
    """Those of the sources, and of English, that the references seldom have."""
    total, english = max(1, references.total()), closed_classes("en").function
    scale = _LEANING * sources.total() / total
    foreign = {word for word, count in sources.items() if count > scale * references[word]}
    if sum(references[word] for word in english) < _ENGLISH * total:
        foreign |= {word for word in english if references[word] < _SELDOM * total}
    return frozenset(foreign)


def _main_scripts(words: Counter[str]) -> set[str]:
    return {script for script, share in _script_shares(words).items() if share >= _MAIN_SCRIPT}


def _script_shares(words: Counter[str]) -> dict[str, float]:
    """A script is the first word of a letter's Unicode name, as in LATIN SMALL LETTER A."""
    scripts = Counter[str]()
    for word, count in words.items():
        name = unicodedata.name(word[0], "").removeprefix("FULLWIDTH ").partition(" ")[0]
        scripts["KANA" if name.startswith(("HIRAGANA", "KATAKANA")) else name] += count
    return {script: count / scripts.total() for script, count in scripts.items()}
