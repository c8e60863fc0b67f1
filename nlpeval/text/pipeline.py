"""All access to spaCy. It is imported on first use, because that takes seconds."""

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

# spaCy needs extra packages to tokenise these languages, so they use another language's tokenizer.
# "zh" splits text into characters, and the multilingual "xx" splits it at spaces.
_FALLBACK_LANGUAGES = {"ja": "zh", "th": "zh", "ko": "xx", "vi": "xx"}
_LATIN_RUN = re.compile(r"([A-Za-z\d]+(?:[.,][0-9]+)*)")
_CHARACTERS_AT_ONCE = 10_000  # Batches are small, because one cannot be cancelled halfway.
_MAX_VOCABULARY = 100_000  # About four times the vocabulary of SQuAD.
_loaded: list["Language"] = []


class Entity(NamedTuple):
    """A named entity: its character offsets in the text, and its type."""

    start: int
    end: int
    kind: str


class Arc(NamedTuple):
    """A token in a dependency parse, with the index of its head. A root is its own head."""

    word: str
    head: int
    label: str


@cache
def spacy_languages() -> frozenset[str]:
    """Return the codes of the languages that spaCy supports, without importing it."""
    spec = find_spec("spacy")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("spacy")
    modules = pkgutil.iter_modules([str(Path(spec.origin).with_name("lang"))])
    return frozenset(module.name for module in modules if module.ispkg) - {"xx"}


@cache
def stop_words(lang: str) -> frozenset[str]:
    """Return spaCy's stop words for a language, or none if spaCy does not support it."""
    from spacy.util import get_lang_class

    return frozenset(get_lang_class(lang).Defaults.stop_words if lang in spacy_languages() else ())


@cache
def blank(lang: str) -> "Language":
    """Return a pipeline with only a tokenizer and a sentence splitter, which needs no download."""
    import spacy
    from spacy.attrs import IS_PUNCT, LIKE_NUM, LOWER, NORM

    nlp = spacy.blank(_FALLBACK_LANGUAGES.get(lang, lang) if lang in spacy_languages() else "xx")
    nlp.tokenizer.max_cache_size = 2**17  # SQuAD has more distinct words than the default holds.
    # Compute only the word attributes that we use. The others would double the time.
    getters = nlp.vocab.lex_attr_getters
    nlp.vocab.lex_attr_getters = {key: getters[key] for key in (IS_PUNCT, LIKE_NUM, LOWER, NORM)}
    nlp.add_pipe("sentencizer")
    _loaded.append(nlp)
    return nlp


def forget_large_vocabularies() -> None:
    """Drop the loaded pipelines if they have grown large. spaCy keeps every word that it sees."""
    if sum(len(nlp.vocab) for nlp in _loaded) > _MAX_VOCABULARY:
        _loaded.clear()
        blank.cache_clear()
        _trained.cache_clear()


def goes_by_characters(lang: str) -> bool:
    """Return whether text in this language is split into characters instead of words."""
    return _FALLBACK_LANGUAGES.get(lang, lang) == "zh"


def tokens(text: str, lang: str) -> list["Token"]:
    """Tokenise a text. Numbers and Latin words stay whole even in languages split by character."""
    if not goes_by_characters(lang):
        return list(blank(lang).tokenizer(text))
    runs = ((run, "xx" if _LATIN_RUN.fullmatch(run) else lang) for run in _LATIN_RUN.split(text))
    return [token for run, run_lang in runs for token in blank(run_lang).tokenizer(run)]


def is_plain_word(piece: str, lang: str) -> bool:
    """Return whether this is an English word that the tokenizer would not split."""
    is_letters = lang == "en" and piece.isascii() and piece.isalpha()
    return is_letters and piece not in blank(lang).tokenizer.rules


def is_like_a_number(word: str, lang: str) -> bool:
    """Return whether spaCy takes the word for a number, such as "10" or "ten"."""
    return bool(blank(lang).vocab[word].like_num)


def spelling(token: "Token") -> str:
    """Return the token in lower case, with any contraction expanded: "n't" becomes "not".

    spaCy's normalised form is only used if it comes from a tokenizer exception. Otherwise it could
    be a stem (in Hindi) or an American spelling (in a trained English pipeline).
    """
    from_exception = token.norm != token.lex.norm
    text: str = token.norm_ if from_exception else token.text
    spelt = text.lower().replace("’", "'")
    return "not" if spelt == "n't" else spelt  # Pre-tokenised text has a separate "n't".


def english_tokens(text: str) -> list[str]:
    """Split an English text with spaCy's tokenizer."""
    return [token.text for token in blank("en").tokenizer(text)]


def installed_pipeline(lang: str) -> str | None:
    """Return the name of a trained pipeline for the language, if one is installed."""
    if os.environ.get("NLPEVAL_NO_PIPELINE"):
        return None
    names = [entry.name for entry in entry_points(group="spacy_models")]
    fitting = [name for name in names if name.startswith(f"{lang}_")]
    small = [name for name in fitting if name.endswith("_sm")]  # The fastest.
    return next(iter(small or fitting), None)


def entities(pipeline: str, texts: Sequence[str]) -> list[list[Entity]]:
    """Return each text's named entities."""
    distinct = list(dict.fromkeys(texts))
    by_text = {
        text: [Entity(span.start_char, span.end_char, span.label_) for span in doc.ents]
        for text, doc in zip(distinct, _run(pipeline, distinct, {"ner"}), strict=True)
    }
    return [by_text[text] for text in texts]


def tagged(pipeline: str, texts: Iterable[str]) -> list[list[tuple[str, str]]]:
    """Return each text's tokens with their parts of speech. Tokens are written by `spelling`."""
    docs = _run(pipeline, texts, {"tagger", "morphologizer", "attribute_ruler"})
    return [[(spelling(token), token.pos_) for token in doc] for doc in docs]


def parsed(pipeline: str, texts: Iterable[str]) -> list[list[Arc]]:
    """Return each text's dependency parse, as an arc for each token."""
    docs = _run(pipeline, texts, {"parser"})
    return [[Arc(spelling(token), token.head.i, token.dep_) for token in doc] for doc in docs]


def parser_labels(pipeline: str) -> frozenset[str]:
    """Return the dependency labels of a pipeline's parser, or none if it has no parser."""
    return frozenset(_trained(pipeline).pipe_labels.get("parser", ()))


@cache
def _trained(pipeline: str) -> "Language":
    import spacy

    _loaded.append(nlp := spacy.load(pipeline))
    return nlp


def _run(pipeline: str, texts: Iterable[str], wanted: set[str]) -> Iterator["Doc"]:
    """Run only the wanted components of a pipeline, and the encoders that they depend on."""
    nlp = _trained(pipeline)
    unwanted = [
        name
        for name, component in nlp.pipeline
        if wanted.isdisjoint([name, *getattr(component, "listening_components", ())])
    ]
    for batch in _batches(cancellable(texts)):
        yield from nlp.pipe(batch, disable=unwanted, batch_size=len(batch))


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Group texts into batches with about the same number of characters."""
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
