"""Which language a text is in, and its lemmas and stems."""

from collections.abc import Callable, Sequence
from functools import cache

import regex

from nlpeval.core.notices import InputError
from nlpeval.text.closed_classes import closed_classes
from nlpeval.text.pipeline import spacy_languages
from nlpeval.text.tokens import spread_sample, tokenizer_for_script, words
from nlpeval.text.word_caches import word_cache

_GUESSABLE = "en de fr es it pt nl cs pl ru uk sv da fi hu ro tr el bg id hi ar"
# With this share of English function words, a text is English and no model is loaded.
_PLAINLY_ENGLISH = 0.3
# The log-likelihood by which another language must beat English. A few words seldom reach it.
_CLEAR_LEAD = 20


@cache
def languages() -> tuple[str, ...]:
    """The codes of the languages that spaCy or simplemma knows."""
    return tuple(sorted(spacy_languages() | lemmatised_languages()))


@cache
def lemmatised_languages() -> frozenset[str]:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return frozenset(SUPPORTED_LANGUAGES)


def language_code(name: str) -> str:
    """The plain code of `de`, `DE` or `de-AT`."""
    code = name.strip().lower().replace("_", "-").split("-")[0]
    if code not in languages():
        raise InputError(f"Unknown language “{name}”. Use one of: {', '.join(languages())}.")
    return code


def guess_language(texts: Sequence[str]) -> str:
    """The likeliest of the common languages; English unless another leads clearly."""
    sample = spread_sample(texts)
    script = tokenizer_for_script(texts)
    if script == "zh":
        return "zh"
    if script == "char":
        return "th" if regex.search(r"\p{Thai}", sample) else "ja"
    sample_words, english = words(sample), closed_classes("en").function
    if sum(word in english for word in sample_words) >= _PLAINLY_ENGLISH * len(sample_words):
        return "en"
    likelihoods = dict(_identifier(_GUESSABLE)(sample.lower()))
    best = max(likelihoods, key=likelihoods.__getitem__)
    return best if likelihoods[best] > likelihoods["en"] + _CLEAR_LEAD else "en"


def language_likelihoods(text: str) -> dict[str, float]:
    """The log-likelihood of each of some 140 languages. The first call takes half a second."""
    return dict(_identifier(None)(text.lower()))


@cache
def _identifier(codes: str | None) -> Callable[[str], list[tuple[str, float]]]:
    """py3langid: from a text to the log-likelihood of each of these languages, or of all."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(codes.split() if codes else None)
    rank: Callable[[str], list[tuple[str, float]]] = identifier.rank
    return rank


@word_cache(2**17)
def lemma(word: str, lang: str) -> str:
    """The lower-case dictionary form, or the word itself in a language without lemmas."""
    import simplemma

    if word and lang in lemmatised_languages():
        return simplemma.lemmatize(word, lang=lang).lower()
    return word.lower()


@cache
def porter_stemmer() -> Callable[[str], str]:
    """NLTK's Porter stemmer, the one behind both rouge-score and NLTK's METEOR."""
    from nltk.stem.porter import PorterStemmer

    stem: Callable[[str], str] = PorterStemmer().stem
    return word_cache(2**17)(stem)
