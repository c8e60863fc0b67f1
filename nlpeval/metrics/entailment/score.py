"""`entailment`: whether the reference implies the candidate, and the candidate the reference.

The score is the mean of an inference model's two probabilities of entailment. That is MENLI's
default (Chen and Eger, 2023), with a smaller model.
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

# All of them know only English. The first is the default.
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
    """What the model makes of a candidate and one reference.

    Each direction has a probability for each of the model's labels, in lower case: usually
    `"entailment"`, `"neutral"` and `"contradiction"`. Both are empty if a text is blank.

    Attributes:
        forward: With the reference as the premise. Entailment falls if the candidate adds a claim.
        backward: With the candidate as the premise. Entailment falls if it leaves one out.
        tokens: The length of the pair, before any cut.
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
        """The mean of the two, from 0 to 1."""
        return sum(self.entailed) / 2


def entailment(corpus: Corpus, *, model: str = MODELS[0]) -> list[Measure]:
    texts = corpus.texts
    inferences = infer([(texts[c], texts[r]) for c, r in corpus.pairs()], model)
    rows = corpus.by_reference([(each.score, *each.entailed) for each in inferences])
    segments = np.tile(corpus.owner, len(corpus.candidates)).tolist()
    lengths = zip(segments, (each.tokens for each in inferences), strict=True)
    on_cuts = neural.on_truncation("Entailment", _load(model).limit, lengths)
    return [
        mean_of(
            "Entailment",
            score,
            beside={"forward": forward, "backward": backward},
            signature=f"{corpus.nrefs}|model:{model}|transformers:{version('transformers')}",
            notices=_on_language(model, corpus) + on_cuts,
        )
        for score, forward, backward in rows[corpus.best(rows[..., 0])].transpose(0, 2, 1)
    ]


def infer(pairs: Sequence[_Pair], model: str = MODELS[0]) -> list[Inference]:
    """Both directions for each pair of a candidate and a reference."""
    filled = [pair for pair in pairs if all(map(str.strip, pair))]
    verdicts, lengths = _classify(sorted({*filled, *(pair[::-1] for pair in filled)}), model)
    return [
        Inference(verdicts.get(pair[::-1], {}), verdicts.get(pair, {}), lengths.get(pair, 0))
        for pair in pairs
    ]


def _classify(
    pairs: list[_Pair], model: str
) -> tuple[dict[_Pair, dict[str, float]], dict[_Pair, int]]:
    """For each premise and hypothesis, the labels' probabilities; and the number of tokens."""
    import torch

    loaded = _load(model)
    labels = _labels(loaded)
    # A “</s>” that a system left in its output must not end the premise.
    as_text = {"split_special_tokens": True, "verbose": False}
    lengths = {pair: len(loaded.tokenizer([pair], **as_text)["input_ids"][0]) for pair in pairs}
    verdicts: dict[_Pair, dict[str, float]] = {}
    for batch in cancellable(neural.batches(pairs, lengths.__getitem__)):
        report_step(f"Entailment: {len(verdicts):,} of {len(pairs):,} done")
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
            verdicts[pair] = dict(zip(labels, row, strict=True))
    return verdicts, lengths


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
    """In the order of the model's outputs, which differs from model to model."""
    return [label.lower() for _, label in sorted(model.network.config.id2label.items())]


def _on_language(model: str, corpus: Corpus) -> tuple[Notice, ...]:
    knows_only_english = neural.base_name(model) in map(neural.base_name, MODELS)
    if not knows_only_english or neural.language_to_read(corpus) == "en":
        return ()
    message = (
        f"Entailment's model {quoted(model)} knows only English, and this text seems not to be "
        "English. Choose an inference model that was trained on its language."
    )
    return (warning("model-misfit", message, TuneMetric("model=NAME")),)
