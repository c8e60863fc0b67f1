"""The models that BERTScore has default settings for, and the choice of a model by language."""

from typing import NamedTuple

from nlpeval.core.notices import Notice, SetOption, TuneMetric, warning
from nlpeval.metrics.common.neural import base_name, language_to_read
from nlpeval.metrics.corpus import Corpus
from nlpeval.utils.wording import quoted


class KnownModel(NamedTuple):
    """The default settings and other facts about one BERTScore model.

    Attributes:
        layer: The layer that the authors of bert-score chose, or 0 if none is known.
        language: The language that it was trained on, if there is only one.
        baseline: The F1 that unrelated English texts get at that layer.
        owner: Its owner on Hugging Face, if its usual name leaves that out.
    """

    layer: int
    language: str | None = None
    baseline: float | None = None
    owner: str = ""


KNOWN_MODELS = {
    "roberta-base": KnownModel(10, "en", 0.814463, "FacebookAI"),
    "roberta-large": KnownModel(17, "en", 0.83122575, "FacebookAI"),
    "bert-base-uncased": KnownModel(9, "en", 0.35219112, "google-bert"),
    "distilbert-base-uncased": KnownModel(5, "en", 0.66620487, "distilbert"),
    "bert-base-multilingual-cased": KnownModel(9, owner="google-bert"),
    "bert-base-chinese": KnownModel(8, "zh", owner="google-bert"),
    "dbmdz/bert-base-turkish-cased": KnownModel(10, "tr"),
    "xlm-roberta-base": KnownModel(9, owner="FacebookAI"),
    "xlm-roberta-large": KnownModel(17, owner="FacebookAI"),
    "microsoft/deberta-xlarge-mnli": KnownModel(40, "en"),
}
# The same models as in bert-score, except that its English model is the larger roberta-large.
_BY_LANGUAGE = {
    "en": "roberta-base",
    "zh": "bert-base-chinese",
    "tr": "dbmdz/bert-base-turkish-cased",
}
_MULTILINGUAL = "bert-base-multilingual-cased"
_LANGUAGE_NAMES = {"en": "English", "zh": "Chinese", "tr": "Turkish"}


def known_model(model: str) -> KnownModel:
    """Look up a model by its name, with or without its owner or folder."""
    by_base_name = {base_name(name): known for name, known in KNOWN_MODELS.items()}
    return by_base_name.get(base_name(model), KnownModel(layer=0))


def hub_name(model: str) -> str:
    """Return the full name under which Hugging Face has the model."""
    owner = KNOWN_MODELS[model].owner if model in KNOWN_MODELS else ""
    return f"{owner}/{model}" if owner else model


def choose_model(setting: str, corpus: Corpus) -> tuple[str, tuple[Notice, ...]]:
    """Return the model to use, and any notices about it. `auto` chooses by language."""
    language = language_to_read(corpus)
    default = _BY_LANGUAGE.get(corpus.lang or language, _MULTILINGUAL)
    model = default if setting == "auto" else setting
    if (trained_on := known_model(model).language) and trained_on != language:
        name = _LANGUAGE_NAMES[trained_on]
        better = _BY_LANGUAGE.get(language, _MULTILINGUAL)
        message = (
            f"BERTScore's model {quoted(model)} was trained only on {name}, but this text does not "
            f"look like {name}. Even unrelated sentences may score high. The usual model for this "
            f"text is {better}."
        )
        return model, (warning("model-misfit", message, TuneMetric(f"model={better}")),)
    if setting == "auto" and corpus.lang is None and language != "en":
        message = (
            f"The text does not look like English, so BERTScore uses the model {model}, as the "
            "bert-score package does. Scores from different models cannot be compared."
        )
        return model, (Notice("model-by-language", message, remedy=SetOption("lang")),)
    return model, ()
