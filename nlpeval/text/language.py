"""What depends on the language: stop words, lemmas and stems."""

import runpy
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import regex

from nlpeval.core.results import InputError
from nlpeval.text.tokens import spread_sample, tokenizer_for_script, words

# English comes first, so that it wins a tie.
_GUESSABLE = "en de fr es it pt nl cs pl ru uk sv da fi hu ro tr el bg id hi ar"


def _folder(package: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(package)
    return Path(spec.origin).parent


@cache
def languages() -> tuple[str, ...]:
    """The codes of the languages that have stop words or lemmas."""
    stop_lists = (_folder("spacy") / "lang").glob("*/stop_words.py")
    return tuple(sorted({path.parent.name for path in stop_lists} | lemmatised_languages()))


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


@cache
def stop_words(lang: str) -> frozenset[str]:
    """spaCy's stop words, read from their file: importing spaCy for them takes seconds."""
    path = _folder("spacy") / "lang" / lang / "stop_words.py"
    return frozenset(runpy.run_path(str(path))["STOP_WORDS"] if path.exists() else ())


def guess_language(texts: Sequence[str]) -> str:
    """The language whose stop words the texts use most; English unless another leads clearly."""
    sample = spread_sample(texts)
    script = tokenizer_for_script(texts)
    if script == "zh":
        return "zh"
    if script == "char":
        return "th" if regex.search(r"\p{Thai}", sample) else "ja"
    counts = Counter(words(sample))
    hits = {
        lang: sum(counts[word] for word in stop_words(lang) & counts.keys())
        for lang in _GUESSABLE.split()
    }
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] > 1.5 * hits["en"] + 1 else "en"


@lru_cache(maxsize=2**17)
def lemma(word: str, lang: str) -> str:
    """The lower-case dictionary form, or the word itself in a language without lemmas."""
    import simplemma

    known = word and lang in lemmatised_languages()
    return (simplemma.lemmatize(word, lang=lang) if known else word).lower()


@cache
def porter_stemmer() -> Callable[[str], str]:
    """NLTK's Porter stemmer, the one behind both rouge-score and NLTK's METEOR."""
    from nltk.stem.porter import PorterStemmer

    return lru_cache(maxsize=2**17)(PorterStemmer().stem)
