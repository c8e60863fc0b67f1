"""The `entailment` metric: does the reference imply the candidate, and the other way round?

The score is the mean of the two entailment probabilities from a natural language inference model.
This is the default formula of MENLI (Chen and Eger, 2023), with a smaller model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np

from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError, Notice, TuneMetric, warning
from nlpeval.metrics.common import neural
from nlpeval.metrics.corpus import Corpus
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.progress import report_step
from nlpeval.utils.wording import listed, quoted

# These models were all trained only on English. The first is the default.
MODELS = (
    "cross-encoder/nli-deberta-v3-xsmall",
    "cross-encoder/nli-MiniLM2-L6-H768",
    "FacebookAI/roberta-large-mnli",
    "facebook/bart-large-mnli",
)
ENTAILMENT = "entailment"
_Pair = tuple[str, str]


@dataclass(frozen=True)
class Inference:
    """The model's predictions for a candidate and one reference.

    Each direction maps the model's labels, in lower case, to their probabilities. The labels are
    usually `"entailment"`, `"neutral"` and `"contradiction"`. Both directions are empty if either
    text is blank.

    Attributes:
        forward: With the reference as the premise. Entailment drops if the candidate adds a claim.
        backward: With the candidate as the premise. Entailment drops if it leaves a claim out.
        tokens: The length of the pair before any truncation.
    """

    forward: Mapping[str, float]
    backward: Mapping[str, float]
    tokens: int

    @property
    def entailed(self) -> tuple[float, float]:
        """The probability of entailment, forward and backward."""
        return self.forward.get(ENTAILMENT, 0.0), self.backward.get(ENTAILMENT, 0.0)

    @property
    def score(self) -> float:
        """The mean of the two entailment probabilities, from 0 to 1."""
        return sum(self.entailed) / 2


def entailment(corpus: Corpus, *, model: str = MODELS[0]) -> list[Measure]:
    """Score each system with the `entailment` metric, using the given inference model."""
    texts = corpus.texts
    inferences = infer([(texts[c], texts[r]) for c, r in corpus.pairs()], model)
    rows = corpus.by_reference([(each.score, *each.entailed) for each in inferences])
    segments = np.tile(corpus.owner, len(corpus.candidates)).tolist()
    lengths = zip(segments, (each.tokens for each in inferences), strict=True)
    truncated = neural.truncation_warnings("Entailment", _load(model).limit, lengths)
    return [
        mean_of(
            "Entailment",
            score,
            beside={"forward": forward, "backward": backward},
            signature=f"{corpus.nrefs}|model:{model}|transformers:{version('transformers')}",
            notices=_language_warnings(model, corpus) + truncated,
        )
        for score, forward, backward in rows[corpus.best(rows[..., 0])].transpose(0, 2, 1)
    ]


def infer(pairs: Sequence[_Pair], model: str = MODELS[0]) -> list[Inference]:
    """Run the model in both directions on each (candidate, reference) pair."""
    filled = [pair for pair in pairs if all(map(str.strip, pair))]
    predictions, lengths = _classify(sorted({*filled, *(pair[::-1] for pair in filled)}), model)
    return [
        Inference(predictions.get(pair[::-1], {}), predictions.get(pair, {}), lengths.get(pair, 0))
        for pair in pairs
    ]


def _classify(
    pairs: list[_Pair], model: str
) -> tuple[dict[_Pair, dict[str, float]], dict[_Pair, int]]:
    """Return the label probabilities and the token count of each (premise, hypothesis) pair."""
    import torch

    loaded = _load(model)
    labels = _labels(loaded)
    # Treat a “</s>” in a system's output as ordinary text, so that it does not end the premise.
    as_text = {"split_special_tokens": True, "verbose": False}
    lengths = {pair: len(loaded.tokenizer([pair], **as_text)["input_ids"][0]) for pair in pairs}
    predictions: dict[_Pair, dict[str, float]] = {}
    for batch in cancellable(neural.batches(pairs, lengths.__getitem__)):
        report_step(f"Entailment: {len(predictions):,} of {len(pairs):,} done")
        inputs = loaded.tokenizer(
            batch,
            padding=True,
            truncation=True,
            max_length=loaded.limit,
            return_tensors="pt",
            **as_text,
        )
        with torch.inference_mode():
            probabilities = loaded.network(**inputs).logits.softmax(-1).tolist()
        for pair, row in zip(batch, probabilities, strict=True):
            predictions[pair] = dict(zip(labels, row, strict=True))
    return predictions, lengths


def _load(model: str) -> neural.Model:
    loaded = neural.load(model, "entailment", classifier=True)
    if ENTAILMENT not in (labels := _labels(loaded)):
        raise InputError(
            f"entailment: the model {quoted(model)} has no label “entailment”, only "
            f"{listed(map(quoted, labels))}. Choose a model for natural language inference.",
            TuneMetric(f"model={MODELS[0]}"),
        )
    return loaded


def _labels(model: neural.Model) -> list[str]:
    """Return the model's labels in the order of its outputs, which differs between models."""
    return [label.lower() for _, label in sorted(model.network.config.id2label.items())]


def _language_warnings(model: str, corpus: Corpus) -> tuple[Notice, ...]:
    knows_only_english = neural.base_name(model) in map(neural.base_name, MODELS)
    if not knows_only_english or neural.language_to_read(corpus) == "en":
        return ()
    message = (
        f"Entailment's model {quoted(model)} was trained only on English, but this text does not "
        "look like English. Choose an inference model that was trained on the text's language."
    )
    return (warning("model-misfit", message, TuneMetric("model=NAME")),)
