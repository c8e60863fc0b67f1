"""Language identification, lemmas and stems."""

from collections.abc import Callable, Sequence
from functools import cache

import regex

from nlpeval.core.notices import InputError
from nlpeval.text.closed_classes import closed_classes
from nlpeval.text.pipeline import spacy_languages
from nlpeval.text.tokens import spread_sample, tokenizer_for_script, words
from nlpeval.text.word_caches import word_cache

_GUESSABLE = "en de fr es it pt nl cs pl ru uk sv da fi hu ro tr el bg id hi ar"
# A text with this share of English function words is taken as English, without loading a model.
_PLAINLY_ENGLISH = 0.3
# Another language must beat English by this much log-likelihood, which very short texts rarely do.
_CLEAR_LEAD = 20


@cache
def languages() -> tuple[str, ...]:
    """Return the codes of the languages that spaCy or simplemma supports."""
    return tuple(sorted(spacy_languages() | lemmatised_languages()))


@cache
def lemmatised_languages() -> frozenset[str]:
    """Return the codes of the languages that simplemma has lemmas for."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return frozenset(SUPPORTED_LANGUAGES)


def language_code(name: str) -> str:
    """Normalise a code such as `DE` or `de-AT` to `de`. Raise `InputError` if it is unknown."""
    code = name.strip().lower().replace("_", "-").split("-")[0]
    if code not in languages():
        raise InputError(f"Unknown language “{name}”. Use one of: {', '.join(languages())}.")
    return code


def guess_language(texts: Sequence[str]) -> str:
    """Guess the texts' language among the common ones. The default is English."""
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
    """Return the text's log-likelihood in about 140 languages. The first call is slow."""
    return dict(_identifier(None)(text.lower()))


@cache
def _identifier(codes: str | None) -> Callable[[str], list[tuple[str, float]]]:
    """Return py3langid's function that ranks these languages, or all of them, for a text."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(codes.split() if codes else None)
    rank: Callable[[str], list[tuple[str, float]]] = identifier.rank
    return rank


@word_cache(2**17)
def lemma(word: str, lang: str) -> str:
    """Return a word's dictionary form in lower case, or the word if the language has no lemmas."""
    import simplemma

    if word and lang in lemmatised_languages():
        return simplemma.lemmatize(word, lang=lang).lower()
    return word.lower()


@cache
def porter_stemmer() -> Callable[[str], str]:
    """Return NLTK's Porter stemmer, which both rouge-score and NLTK's METEOR use."""
    from nltk.stem.porter import PorterStemmer

    stem: Callable[[str], str] = PorterStemmer().stem
    return word_cache(2**17)(stem)
