"""Detect outputs that are in a different language from their references.

The references themselves serve as the model of the target language. py3langid takes half a second
to load, so it is only used if the test set is small, or if many of a system's outputs are unclear.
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

_GLANCE, _LONGEST = 120, 1000  # The characters read by the quick test, and by the full one.
_MIN_WORDS, _SENTENCE = 4, 6  # The words needed to have a language, and to be a sentence.
# Thresholds on the share of an output's words that are native. A word is native if the references
# have it and it is not foreign.
_HARDLY_ANY, _FEW, _FAMILIAR, _MOST = 0.25, 0.35, 0.5, 0.75
_FAMILIAR_CHARACTERS = 0.85  # This is high because Chinese and Japanese share many characters.
_SOURCE_RATIO = 5  # A word is foreign if it is this many times more frequent in the sources.
# The references are English if 20% of their words are English function words. Otherwise such a word
# is foreign, unless it makes up 0.2% of the references.
_ENGLISH, _SELDOM = 0.2, 0.002
# An output is foreign if it has 3 distinct foreign words, and of its words that the row's
# references lack, 25% are foreign and there are 1.5 foreign ones for each native one.
_FOREIGN_WORDS, _FOREIGN_SHARE, _FOREIGN_LEAD = 3, 0.25, 1.5
_ENOUGH_WORDS = 1000  # With fewer words in the references, py3langid must confirm each flag.
# A script is a main one if 30% of the words use it. An output lacks the main scripts if at most 20%
# of its words use them, as names might, or if at most 3% use one of them.
_MAIN_SCRIPT, _NAMES, _TRACE = 0.3, 0.2, 0.03
_MANY_ROWS, _MANY_SHARE = 3, 0.01  # With this many unfamiliar outputs, py3langid checks them.
_CLEAR_LEAD = 20  # The log-likelihood by which another language must beat the expected one.


class TargetLanguage:
    """A model of the references' language, made from their scripts and their words."""

    def __init__(self, gold: Gold) -> None:
        self._references = gold.reference_texts
        self._has_sources = any(gold.inputs)
        self._counts = _word_counts(self._references)
        self._foreign = _foreign_words(self._counts, _word_counts(gold.inputs))
        self._native = frozenset(self._counts.keys() - self._foreign)
        self._scripts = _main_scripts(self._counts)
        # Very short references, such as names and numbers, have no language.
        self._is_prose = self._counts.total() >= _MIN_WORDS * sum(map(len, gold.references))
        self._characters = frozenset[str]()  # Only filled for scripts without spaces.
        if 2 * sum(n for word, n in self._counts.items() if len(word) == 1) > self._counts.total():
            self._characters = frozenset("".join(self._references)).difference(ascii_letters)

    def flag_other_languages(self, outputs: Sequence[str]) -> Mask:
        """Flag the outputs that are in another language."""
        flags, doubtful, undecided = np.zeros(len(outputs), bool), [], []
        unfamiliar = 0
        for row, output in enumerate(cancellable(outputs)):
            if self._is_familiar(output):
                continue
            words = prose_words(output[:_LONGEST])
            native = sum(word in self._native for word in words) / max(1, len(words))
            if len(words) < _MIN_WORDS or (native >= _MOST and not self._characters):
                continue
            ref_words = Counter(prose_words(self._references[row]))
            # Words that the references have too, such as names, say nothing about the language.
            unshared = [word for word in words if word not in ref_words]
            if not ref_words or len(unshared) < max(_MIN_WORDS, len(words) / 2):
                continue
            if self._lacks_script(words, ref_words):
                flags[row] = True
            elif not self._is_prose:
                continue
            elif native <= _FEW and self._is_foreign(unshared):
                flags[row] = True
                if self._counts.total() < _ENOUGH_WORDS:
                    doubtful.append(row)
                # Without sources, only English function words are known to be foreign.
                unfamiliar += not self._has_sources
            else:
                undecided.append(row)
                unfamiliar += native < _HARDLY_ANY and len(set(words)) >= _SENTENCE
        if unfamiliar >= max(_MANY_ROWS, _MANY_SHARE * len(outputs)):
            doubtful += undecided
        for row in cancellable(doubtful):
            flags[row] = self._is_other_language(outputs[row], self._references[row])
        return flags

    def _is_familiar(self, output: str) -> bool:
        """Return whether the output starts in the right language. Most pass this quick test."""
        glance = output[:_GLANCE].lower()
        if self._characters:
            return len(self._characters & set(glance)) >= _FAMILIAR_CHARACTERS * len(set(glance))
        pieces = glance.rstrip(".?!").split()
        return len(self._native.intersection(pieces)) >= _FAMILIAR * len(pieces)

    def _lacks_script(self, words: Sequence[str], ref_words: Counter[str]) -> bool:
        # Leave out shared words, which may be names, but keep single characters.
        shares = _script_shares(Counter(w for w in words if len(w) == 1 or w not in ref_words))
        main = [shares.get(script, 0) for script in self._scripts & _main_scripts(ref_words)]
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

    def _is_other_language(self, output: str, references: str) -> bool:
        """Return whether py3langid is sure that the output is in an unexpected language.

        Both the test set's language and the language of the row's own references are expected.
        """
        likelihoods = language_likelihoods(output[:_LONGEST])
        of_row = _likeliest(language_likelihoods(references[:_LONGEST]))
        expected = max(likelihoods[self._code], likelihoods[of_row])
        return max(likelihoods.values()) > expected + _CLEAR_LEAD


def _likeliest(likelihoods: Mapping[str, float]) -> str:
    return max(likelihoods, key=likelihoods.__getitem__)


def _word_counts(texts: Sequence[str]) -> Counter[str]:
    return Counter(prose_words("\n".join(texts)))


def _foreign_words(references: Counter[str], sources: Counter[str]) -> frozenset[str]:
    """Return words whose presence suggests that an output is in the wrong language.

    They are the source words and English function words that are rare in the references.
    """
    total, english = max(1, references.total()), closed_classes("en").function
    scale = _SOURCE_RATIO * sources.total() / total
    foreign = {word for word, count in sources.items() if count > scale * references[word]}
    if sum(references[word] for word in english) < _ENGLISH * total:
        foreign |= {word for word in english if references[word] < _SELDOM * total}
    return frozenset(foreign)


def _main_scripts(words: Counter[str]) -> set[str]:
    return {script for script, share in _script_shares(words).items() if share >= _MAIN_SCRIPT}


def _script_shares(words: Counter[str]) -> dict[str, float]:
    """Return the share of the words in each script.

    The script is the first word of the first letter's Unicode name, as in LATIN SMALL LETTER A.
    """
    scripts = Counter[str]()
    for word, count in words.items():
        name = unicodedata.name(word[0], "").removeprefix("FULLWIDTH ").partition(" ")[0]
        scripts["KANA" if name.startswith(("HIRAGANA", "KATAKANA")) else name] += count
    return {script: count / scripts.total() for script, count in scripts.items()}
