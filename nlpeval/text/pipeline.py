"""spaCy: its English tokenizer always, entities and parts of speech with a trained pipeline."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import entry_points
from typing import Any

INSTALL_HINT = "python -m spacy download en_core_web_sm"


def installed_pipeline(lang: str) -> str | None:
    """The name of a trained pipeline for the language, found without importing spaCy."""
    if os.environ.get("NLPEVAL_NO_PIPELINE"):
        return None
    names = [entry.name for entry in entry_points(group="spacy_models")]
    fitting = [name for name in names if name.startswith(f"{lang}_")]
    return min(fitting, key=lambda name: not name.endswith("_sm"), default=None)


@cache
def _load(name: str) -> Any:
    import spacy

    return spacy.load(name)


def _run(name: str, texts: Iterable[str], wanted: set[str]) -> Iterator[Any]:
    """Run only the wanted components, and the encoders that they listen to."""
    nlp = _load(name)
    unwanted = [
        part
        for part, component in nlp.pipeline
        if wanted.isdisjoint([part, *getattr(component, "listening_components", ())])
    ]
    yield from nlp.pipe(texts, disable=unwanted, batch_size=256)


def entities(name: str, texts: Iterable[str]) -> list[list[tuple[int, int, str]]]:
    """The start, end and kind of each text's named entities."""
    docs = _run(name, texts, {"ner"})
    return [[(ent.start_char, ent.end_char, ent.label_) for ent in doc.ents] for doc in docs]


def parts_of_speech(name: str, texts: Iterable[str]) -> list[dict[int, str]]:
    """For each text, the part of speech of the token that starts at each offset."""
    docs = _run(name, texts, {"tagger", "morphologizer", "attribute_ruler"})
    return [{token.idx: token.pos_ for token in doc} for doc in docs]


@cache
def _english_tokenizer() -> Any:
    import spacy

    return spacy.blank("en").tokenizer


def english_tokens(text: str) -> list[str]:
    return [token.text for token in _english_tokenizer()(text)]
