"""BERTScore as published, whatever the version of transformers."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from operator import itemgetter
from typing import Annotated

import numpy as np

from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError, Notice, TuneMetric
from nlpeval.metrics.bertscore.models import choose_model, hub_name, known_model
from nlpeval.metrics.common.neural import Model, batches, load, on_truncation
from nlpeval.metrics.corpus import Corpus
from nlpeval.utils.arrays import Floats, f_score
from nlpeval.utils.cancellation import cancellable

_UNDEFINED = (
    "under idf weights, words that stand in every reference weigh nothing; add more segments"
)
_PAIRS_AT_ONCE = 256  # Keeps memory flat.
_Ids = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Similarities:
    """Two texts' tokens, with the markers at their ends, and the cosine of each two."""

    candidate: list[str]
    reference: list[str]
    cosines: Floats
    candidate_weights: Floats
    reference_weights: Floats

    @property
    def is_blank(self) -> bool:
        return min(len(self.candidate), len(self.reference)) <= 2

    @property
    def f1(self) -> float:
        sides = _greedy(self.cosines, self.candidate_weights, self.reference_weights)
        return 0.0 if self.is_blank else float(f_score(*sides))


def bertscore(
    corpus: Corpus,
    *,
    model: str = "auto",
    layer: Annotated[int, range(100)] = 0,
    idf: bool = False,
) -> list[Measure]:
    """The model `auto` is the one for the language, and layer 0 is the model's tuned layer."""
    model, on_model = choose_model(model, corpus)
    encoder, layer = _encoder(model, layer)
    texts, on_cuts = _token_ids(corpus, encoder)
    weights = _weights(texts, corpus, encoder, idf)
    embed = partial(_embed, encoder=encoder, layer=layer)
    by_pair = _match(corpus.pairs(), texts, weights, embed)
    precision, recall = np.moveaxis(corpus.by_reference(by_pair), -1, 0)
    # As in bert-score, each of the three takes its own best reference.
    f1, precision, recall = (
        np.minimum(np.fmax.reduceat(values, corpus.first[:-1], axis=1), 1)
        for values in (f_score(precision, recall), precision, recall)
    )
    signature = (
        f"{corpus.nrefs}|model:{model}|layer:{layer}|idf:{'yes' if idf else 'no'}"
        f"|transformers:{version('transformers')}"
    )
    known = known_model(model)
    baseline = known.baseline if layer == known.layer else None
    return [
        _mean(*of_system, baseline).with_display(signature=signature, notices=on_model + on_cuts)
        for of_system in zip(f1, precision, recall, strict=True)
    ]


def similarities(
    corpus: Corpus, places: Sequence[int], *, model: str, layer: int, idf: bool
) -> list[Similarities]:
    """The text at the first of these places in `corpus.texts`, against each of the others."""
    encoder, layer = _encoder(choose_model(model, corpus)[0], layer)
    texts, _ = _token_ids(corpus, encoder)
    weights = _weights(texts, corpus, encoder, idf)
    vectors = _embed({texts[place] for place in places}, encoder, layer)

    def tokens(place: int) -> list[str]:
        return [str(encoder.tokenizer.decode([number])).strip() for number in texts[place]]

    candidate, *references = places
    return [
        Similarities(
            candidate=tokens(candidate),
            reference=tokens(reference),
            cosines=vectors[texts[candidate]] @ vectors[texts[reference]].T,
            candidate_weights=weights[candidate],
            reference_weights=weights[reference],
        )
        for reference in references
    ]


def _encoder(model: str, layer: int) -> tuple[Model, int]:
    layer = layer or known_model(model).layer
    if not layer:
        message = f"bertscore: no tuned layer is known for “{model}”. Choose a layer."
        raise InputError(message, TuneMetric("layer=N"))
    encoder = load(hub_name(model), "bertscore")
    if layer > (depth := encoder.network.config.num_hidden_layers):
        raise InputError(f"bertscore: “{model}” has {depth} layers. Choose one of them.")
    return encoder, layer


def _mean(f1: Floats, precision: Floats, recall: Floats, baseline: float | None) -> Measure:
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


def _match(
    pairs: list[tuple[int, int]],
    texts: list[_Ids],
    weights: list[Floats],
    embed: Callable[[set[_Ids]], dict[_Ids, Floats]],
) -> list[tuple[float, float]]:
    """The precision and recall of each pair: 0 if a text has nothing between its two markers."""
    by_pair = dict.fromkeys(pairs, (0.0, 0.0))
    filled = [(c, r) for c, r in pairs if len(texts[c]) > 2 and len(texts[r]) > 2]
    filled.sort(key=itemgetter(1))  # By reference, so that each is embedded about once.
    for start in range(0, len(filled), _PAIRS_AT_ONCE):
        logging.getLogger("nlpeval").info("BERTScore: %d of %d pairs done.", start, len(filled))
        part = filled[start : start + _PAIRS_AT_ONCE]
        vectors = embed({texts[place] for pair in part for place in pair})
        for c, r in part:
            by_pair[c, r] = _greedy(vectors[texts[c]] @ vectors[texts[r]].T, weights[c], weights[r])
    return list(by_pair.values())


def _greedy(
    cosines: Floats, candidate_weights: Floats, reference_weights: Floats
) -> tuple[float, float]:
    """Precision and recall: each token takes its best match."""
    return cosines.max(1) @ candidate_weights, cosines.max(0) @ reference_weights


def _token_ids(corpus: Corpus, encoder: Model) -> tuple[list[_Ids], tuple[Notice, ...]]:
    tokenizer, network = encoder
    # RoBERTa's first word needs its leading space, which newer transformers no longer add.
    space = " " if network.config.model_type in ("roberta", "gpt2", "bart") else ""
    texts = [space + text.strip() if text.strip() else "" for text in corpus.texts]
    whole = tokenizer(texts, verbose=False)["input_ids"]
    limit = encoder.limit
    segment_of_text = [
        *corpus.owner,
        *(i for system in corpus.candidates for i in range(len(system))),
    ]
    kept = [(*ids[: min(len(ids), limit) - 1], ids[-1]) for ids in whole]  # With the end marker.
    lengths = zip(segment_of_text, map(len, whole), strict=True)
    return kept, on_truncation("BERTScore", limit, lengths)


def _weights(texts: list[_Ids], corpus: Corpus, encoder: Model, idf: bool) -> list[Floats]:
    """Each token's share of its text; NaN when no token has any weight."""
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
