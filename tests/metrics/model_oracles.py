"""The neural metrics' oracles. Each loads its model once for all tests."""

from functools import cache
from importlib import import_module
from unittest.mock import patch

from nlpeval.metrics.entailment.score import MODELS


@cache
def _pipeline():
    from transformers import pipeline

    return pipeline("text-classification", MODELS[0], top_k=None, truncation=True)


def entails(premise, hypothesis, **settings):
    """The probability that a premise entails a hypothesis, by transformers' own pipeline."""
    verdicts = _pipeline()({"text": premise, "text_pair": hypothesis}, **settings)
    return next(each["score"] for each in verdicts if each["label"] == "entailment")


@cache
def _bert_score_model(*arguments):
    return import_module("bert_score.utils").get_model(*arguments)


def _with_leading_space(tokenizer, text):  # Lost since transformers 5.
    return tokenizer.encode(f" {text.strip()}".rstrip(), max_length=512, truncation=True)


def english_bert_score(candidates, references, idf=False):
    """Precisions, recalls and F1s, by the bert-score package."""
    scoring = import_module("bert_score.score")
    with (
        patch.object(scoring, "get_model", _bert_score_model),
        patch("bert_score.utils.sent_encode", _with_leading_space),
    ):
        return scoring.score(
            candidates,
            references,
            model_type="FacebookAI/roberta-base",
            num_layers=10,
            idf=idf,
            batch_size=1,  # Or it pads every text to the longest.
            nthreads=0,
        )
