"""spaCy, imported on first use: that takes seconds, and no plain score needs it."""

import os
import pkgutil
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nlpeval.utils.cancellation import cancellable

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

# spaCy splits these only with more packages. Its Chinese goes by characters, and xx by spaces.
_STAND_INS = {"ja": "zh", "th": "zh", "ko": "xx", "vi": "xx"}
_LATIN_RUN = re.compile(r"([A-Za-z\d]+(?:[.,][0-9]+)*)")
_CHARACTERS_AT_ONCE = 10_000  # A batch cannot be stopped, and a larger one only takes more memory.
_MOST_WORDS = 100_000  # SQuAD has a quarter of that.
_loaded: list["Language"] = []


class Entity(NamedTuple):
    start: int
    end: int
    kind: str


class Arc(NamedTuple):
    """From a token to the one that it depends on. A sentence's root depends on itself."""

    word: str
    head: int
    label: str


@cache
def spacy_languages() -> frozenset[str]:
    """Found without importing spaCy."""
    spec = find_spec("spacy")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("spacy")
    modules = pkgutil.iter_modules([str(Path(spec.origin).with_name("lang"))])
    return frozenset(module.name for module in modules if module.ispkg) - {"xx"}


@cache
def stop_words(lang: str) -> frozenset[str]:
    from spacy.util import get_lang_class

    return frozenset(get_lang_class(lang).Defaults.stop_words if lang in spacy_languages() else ())


@cache
def blank(lang: str) -> "Language":
    """A tokenizer and a sentence splitter, which need no download."""
    import spacy
    from spacy.attrs import IS_PUNCT, LIKE_NUM, LOWER, NORM

    nlp = spacy.blank(_STAND_INS.get(lang, lang) if lang in spacy_languages() else "xx")
    nlp.tokenizer.max_cache_size = 2**17  # SQuAD has more distinct words than the default holds.
    # Each new word would get a dozen more attributes, which takes as long as splitting it off.
    getters = nlp.vocab.lex_attr_getters
    nlp.vocab.lex_attr_getters = {key: getters[key] for key in (IS_PUNCT, LIKE_NUM, LOWER, NORM)}
    nlp.add_pipe("sentencizer")
    _loaded.append(nlp)
    return nlp


def forget_large_vocabularies() -> None:
    """spaCy keeps every word that it meets. Only a new pipeline is rid of them."""
    if sum(len(nlp.vocab) for nlp in _loaded) > _MOST_WORDS:
        _loaded.clear()
        blank.cache_clear()
        _trained.cache_clear()


def goes_by_characters(lang: str) -> bool:
    return _STAND_INS.get(lang, lang) == "zh"


def tokens(text: str, lang: str) -> list["Token"]:
    """Where spaCy goes by characters, a number or a word in Latin letters is kept whole."""
    if not goes_by_characters(lang):
        return list(blank(lang).tokenizer(text))
    runs = ((run, "xx" if _LATIN_RUN.fullmatch(run) else lang) for run in _LATIN_RUN.split(text))
    return [token for run, run_lang in runs for token in blank(run_lang).tokenizer(run)]


def is_plain_word(piece: str, lang: str) -> bool:
    """English splits ASCII letters only by its exceptions, so others need no tokenizer."""
    is_letters = lang == "en" and piece.isascii() and piece.isalpha()
    return is_letters and piece not in blank(lang).tokenizer.rules


def is_like_a_number(word: str, lang: str) -> bool:
    return bool(blank(lang).vocab[word].like_num)


def spelling(token: "Token") -> str:
    """The token in lower case, and spelt out if it is part of a contraction: “n't” is “not”.

    Only a norm from the tokenizer's exceptions is used. The vocabulary's norm is a stem in Hindi,
    and an American spelling in a trained English pipeline.
    """
    from_exception = token.norm != token.lex.norm
    text: str = token.norm_ if from_exception else token.text
    spelt = text.lower().replace("’", "'")
    return "not" if spelt == "n't" else spelt  # It stands alone in text that is tokenised already.


def english_tokens(text: str) -> list[str]:
    return [token.text for token in blank("en").tokenizer(text)]


def installed_pipeline(lang: str) -> str | None:
    """The name of a trained pipeline for the language, found without importing spaCy."""
    if os.environ.get("NLPEVAL_NO_PIPELINE"):
        return None
    names = [entry.name for entry in entry_points(group="spacy_models")]
    fitting = [name for name in names if name.startswith(f"{lang}_")]
    small = [name for name in fitting if name.endswith("_sm")]  # The fastest.
    return next(iter(small or fitting), None)


def entities(pipeline: str, texts: Sequence[str]) -> list[list[Entity]]:
    """Each text's named entities."""
    distinct = list(dict.fromkeys(texts))
    by_text = {
        text: [Entity(span.start_char, span.end_char, span.label_) for span in doc.ents]
        for text, doc in zip(distinct, _run(pipeline, distinct, {"ner"}), strict=True)
    }
    return [by_text[text] for text in texts]


def tagged(pipeline: str, texts: Iterable[str]) -> list[list[tuple[str, str]]]:
    """Each text's tokens, spelt as in `text.words`, with their parts of speech."""
    docs = _run(pipeline, texts, {"tagger", "morphologizer", "attribute_ruler"})
    return [[(spelling(token), token.pos_) for token in doc] for doc in docs]


def parsed(pipeline: str, texts: Iterable[str]) -> list[list[Arc]]:
    """Each text's dependency parse: an arc for each token."""
    docs = _run(pipeline, texts, {"parser"})
    return [[Arc(spelling(token), token.head.i, token.dep_) for token in doc] for doc in docs]


def parser_labels(pipeline: str) -> frozenset[str]:
    """Those of its arcs; none if it has no parser."""
    return frozenset(_trained(pipeline).pipe_labels.get("parser", ()))


@cache
def _trained(pipeline: str) -> "Language":
    import spacy

    _loaded.append(nlp := spacy.load(pipeline))
    return nlp


def _run(pipeline: str, texts: Iterable[str], wanted: set[str]) -> Iterator["Doc"]:
    """Run only the wanted components, and the encoders that they listen to."""
    nlp = _trained(pipeline)
    unwanted = [
        name
        for name, component in nlp.pipeline
        if wanted.isdisjoint([name, *getattr(component, "listening_components", ())])
    ]
    for batch in _batches(cancellable(texts)):
        yield from nlp.pipe(batch, disable=unwanted, batch_size=len(batch))


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Of about equal length, so that short texts are not slowed by having many batches."""
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
