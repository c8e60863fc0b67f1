"""The models that BERTScore knows, and which of them fits a text."""

from typing import NamedTuple

from nlpeval.core.notices import Notice, SetOption, TuneMetric, warning
from nlpeval.metrics.common.neural import base_name, language_to_read
from nlpeval.metrics.corpus import Corpus
from nlpeval.utils.wording import quoted


class KnownModel(NamedTuple):
    layer: int  # The one that bert-score's authors chose; 0 if we know of none.
    language: str | None = None  # If it was trained on only one.
    baseline: float | None = None  # Unrelated English text's F1 at that layer.


TUNED = {
    "roberta-base": KnownModel(10, "en", 0.814463),
    "roberta-large": KnownModel(17, "en", 0.83122575),
    "bert-base-uncased": KnownModel(9, "en", 0.35219112),
    "distilbert-base-uncased": KnownModel(5, "en", 0.66620487),
    "bert-base-multilingual-cased": KnownModel(9),
    "bert-base-chinese": KnownModel(8, "zh"),
    "dbmdz/bert-base-turkish-cased": KnownModel(10, "tr"),
    "xlm-roberta-base": KnownModel(9),
    "xlm-roberta-large": KnownModel(17),
    "microsoft/deberta-xlarge-mnli": KnownModel(40, "en"),
}
# As in bert-score, whose English model is roberta-large, at three times the size.
_BY_LANGUAGE = {
    "en": "roberta-base",
    "zh": "bert-base-chinese",
    "tr": "dbmdz/bert-base-turkish-cased",
}
_MULTILINGUAL = "bert-base-multilingual-cased"
_LANGUAGE_NAMES = {"en": "English", "zh": "Chinese", "tr": "Turkish"}
_HUB_OWNERS = {
    "roberta": "FacebookAI",
    "xlm": "FacebookAI",
    "bert": "google-bert",
    "distilbert": "distilbert",
}


def known_model(model: str) -> KnownModel:
    """By its name, with or without its owner or folder."""
    by_base_name = {base_name(name): known for name, known in TUNED.items()}
    return by_base_name.get(base_name(model), KnownModel(layer=0))


def hub_name(model: str) -> str:
    owner = _HUB_OWNERS.get(model.split("-")[0]) if model in TUNED else None
    return f"{owner}/{model}" if owner else model


def choose_model(setting: str, corpus: Corpus) -> tuple[str, tuple[Notice, ...]]:
    """The model that the user named, or for `auto` the language's, and what to know about it."""
    language = language_to_read(corpus)
    fitting = _BY_LANGUAGE.get(corpus.lang or language, _MULTILINGUAL)
    model = fitting if setting == "auto" else setting
    if (trained_on := known_model(model).language) and trained_on != language:
        name = _LANGUAGE_NAMES[trained_on]
        better = _BY_LANGUAGE.get(language, _MULTILINGUAL)
        message = (
            f"BERTScore's model {quoted(model)} knows only {name}, and this text seems not to be "
            f"{name}. Even unrelated sentences can then score high. The usual model is {better}."
        )
        return model, (warning("model-misfit", message, TuneMetric(f"model={better}")),)
    if setting == "auto" and corpus.lang is None and language != "en":
        message = (
            f"The text seems not to be English, so BERTScore uses the model {model}, as bert-score "
            "does. Scores from different models do not compare."
        )
        return model, (Notice("model-by-language", message, remedy=SetOption("lang")),)
    return model, ()
