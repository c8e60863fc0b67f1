"""BERTScore. It gives the published method's results with any version of transformers."""

import logging
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from operator import itemgetter
from typing import Annotated

import numpy as np

from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError, Notice, TuneMetric
from nlpeval.metrics.bertscore.models import choose_model, hub_name, known_model
from nlpeval.metrics.common.neural import Model, batches, load, truncation_warnings
from nlpeval.metrics.corpus import Corpus
from nlpeval.utils.arrays import Floats, f_score
from nlpeval.utils.cancellation import cancellable

_UNDEFINED = "with idf weights, words that are in every reference have no weight; add more segments"
_PAIRS_AT_ONCE = 256  # This limits how many embeddings are in memory at a time.
_Ids = tuple[int, ...]


@dataclass(frozen=True)
class Similarities:
    """The cosine similarity of every token of a candidate with every token of a reference.

    The tokens include the model's start and end markers.

    Attributes:
        cosines: The similarities, as candidate tokens × reference tokens.
        candidate_weights: The weight of each of the candidate's tokens. They add up to 1.
        reference_weights: The weight of each of the reference's tokens.
    """

    cosines: Floats
    candidate_weights: Floats
    reference_weights: Floats

    @property
    def is_blank(self) -> bool:
        """Whether either text has nothing but the two markers."""
        return bool(min(self.cosines.shape) <= 2)

    def precision_and_recall(self) -> tuple[float, float]:
        """Match each token with its most similar one, and return each side's weighted mean."""
        if self.is_blank:
            return 0.0, 0.0
        precision = self.cosines.max(1) @ self.candidate_weights
        return precision, self.cosines.max(0) @ self.reference_weights


class EncodedCorpus:
    """A corpus that is tokenised for BERTScore's model, and can compare any two of its texts."""

    def __init__(self, corpus: Corpus, *, model: str, layer: int, idf: bool) -> None:
        self.model, on_model = choose_model(model, corpus)
        self.layer = layer or known_model(self.model).layer
        self._encoder = _load_encoder(self.model, self.layer)
        self._texts, on_truncation = _token_ids(corpus, self._encoder)
        self._weights = _weights(self._texts, corpus, self._encoder, idf)
        self.notices = on_model + on_truncation

    def tokens(self, index: int) -> list[str]:
        """Return the tokens of the text with this index in `corpus.texts`."""
        return [str(self._encoder.tokenizer.decode([i])).strip() for i in self._texts[index]]

    def have_words(self, pair: tuple[int, int]) -> bool:
        """Return whether both texts have tokens between their start and end markers."""
        return all(len(self._texts[index]) > 2 for index in pair)

    def compare(self, pairs: Sequence[tuple[int, int]]) -> Iterator[Similarities]:
        """Yield the similarities of each (candidate, reference) pair of text indices."""
        texts, weights = self._texts, self._weights
        vectors = _embed({texts[i] for pair in pairs for i in pair}, self._encoder, self.layer)
        for c, r in pairs:
            yield Similarities(vectors[texts[c]] @ vectors[texts[r]].T, weights[c], weights[r])


def bertscore(
    corpus: Corpus,
    *,
    model: str = "auto",
    layer: Annotated[int, range(100)] = 0,
    idf: bool = False,
) -> list[Measure]:
    """Score each system with BERTScore.

    The model `auto` is chosen by language, and layer 0 stands for the model's recommended layer.
    """
    encoded = EncodedCorpus(corpus, model=model, layer=layer, idf=idf)
    precision, recall = np.moveaxis(corpus.by_reference(_score_pairs(corpus, encoded)), -1, 0)
    # As in bert-score, F1, precision and recall each use their own best reference.
    f1, precision, recall = (
        np.minimum(np.fmax.reduceat(values, corpus.first[:-1], axis=1), 1)
        for values in (f_score(precision, recall), precision, recall)
    )
    signature = (
        f"{corpus.nrefs}|model:{encoded.model}|layer:{encoded.layer}|idf:{'yes' if idf else 'no'}"
        f"|transformers:{version('transformers')}"
    )
    known = known_model(encoded.model)
    baseline = known.baseline if encoded.layer == known.layer else None
    return [
        _mean(*of_system, baseline).with_display(signature=signature, notices=encoded.notices)
        for of_system in zip(f1, precision, recall, strict=True)
    ]


def _score_pairs(corpus: Corpus, encoded: EncodedCorpus) -> list[tuple[float, float]]:
    """Return the precision and recall of each of `corpus.pairs()`."""
    scores = dict.fromkeys(corpus.pairs(), (0.0, 0.0))
    # Sorting by reference means that each reference is embedded about once.
    pairs = sorted(filter(encoded.have_words, scores), key=itemgetter(1))
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        logging.getLogger("nlpeval").info("BERTScore: %d of %d pairs done.", start, len(pairs))
        part = pairs[start : start + _PAIRS_AT_ONCE]
        for pair, similarities in zip(part, encoded.compare(part), strict=True):
            scores[pair] = similarities.precision_and_recall()
    return list(scores.values())


def _load_encoder(model: str, layer: int) -> Model:
    if not layer:
        message = f"bertscore: there is no default layer for the model “{model}”. Choose a layer."
        raise InputError(message, TuneMetric("layer=N"))
    encoder = load(hub_name(model), "bertscore")
    if layer > (depth := encoder.network.config.num_hidden_layers):
        raise InputError(f"bertscore: “{model}” has only {depth} layers. Choose one of them.")
    return encoder


def _mean(f1: Floats, precision: Floats, recall: Floats, baseline: float | None) -> Measure:
    """Build one system's measure from its segments' scores. NaN scores are left out."""
    beside = {"precision": precision, "recall": recall}
    if baseline:
        beside["rescaled"] = (f1 - baseline) / (1 - baseline)
    return mean_of(
        "BERTScore",
        np.nan_to_num(f1),
        counts=~np.isnan(f1),
        beside={name: np.nan_to_num(values) for name, values in beside.items()},
        reason=_UNDEFINED,
        is_bounded=False,  # Cosines can be negative.
    )


def _token_ids(corpus: Corpus, encoder: Model) -> tuple[list[_Ids], tuple[Notice, ...]]:
    """Return each text's token ids, truncated to the model's limit, and any warning about that."""
    tokenizer, network = encoder
    # RoBERTa's first word needs its leading space, which newer transformers no longer add.
    space = " " if network.config.model_type in ("roberta", "gpt2", "bart") else ""
    texts = [space + text.strip() if text.strip() else "" for text in corpus.texts]
    whole = tokenizer(texts, verbose=False)["input_ids"]
    limit = encoder.limit
    segment_of_text = [*corpus.owner, *list(range(len(corpus.references))) * len(corpus.candidates)]
    kept = [(*ids[: min(len(ids), limit) - 1], ids[-1]) for ids in whole]  # Keep the end marker.
    lengths = zip(segment_of_text, map(len, whole), strict=True)
    return kept, truncation_warnings("BERTScore", limit, lengths)


def _weights(texts: list[_Ids], corpus: Corpus, encoder: Model, idf: bool) -> list[Floats]:
    """Return the weights of each text's tokens. They add up to 1, or are NaN if all would be 0."""
    references = texts[: corpus.first[-1]]
    frequency = Counter(token for text in references for token in set(text))
    markers = {encoder.tokenizer.cls_token_id, encoder.tokenizer.sep_token_id}

    def weight(token: int) -> float:
        if idf:
            return math.log((len(references) + 1) / (frequency[token] + 1))
        return 0.0 if token in markers else 1.0

    raw = [np.array([weight(token) for token in text]) for text in texts]
    return [weights / (weights.sum() or np.nan) for weights in raw]


def _embed(texts: set[_Ids], encoder: Model, layer: int) -> dict[_Ids, Floats]:
    """Return a unit-length embedding for each token of each text, from the given layer."""
    import torch

    tokenizer, network = encoder
    vectors = {}
    for batch in cancellable(batches(sorted(texts), len)):
        inputs = tokenizer.pad({"input_ids": [list(text) for text in batch]}, return_tensors="pt")
        with torch.inference_mode():
            states = network(**inputs, output_hidden_states=True).hidden_states[layer]
        units = torch.nn.functional.normalize(states, dim=-1).numpy()
        for text, padded in zip(batch, units, strict=True):
            vectors[text] = padded[: len(text)]
    return vectors
