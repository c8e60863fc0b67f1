"""BLEU, equal to sacrebleu's. A row is: length, reference length, matches, totals."""

from functools import partial
from importlib.metadata import version
from typing import Annotated, Any, Literal

import numpy as np

from nlpeval.core.arrays import Floats, ratio
from nlpeval.core.measure import Measure
from nlpeval.metrics.corpus import Corpus, TokenizerSetting, Tokens
from nlpeval.metrics.ngrams import count_matches
from nlpeval.text.language import lemma
from nlpeval.text.tokens import Tokenizer

Smoothing = Literal["exp", "none", "floor", "add-k"]
SACREBLEU = f"version:{version('sacrebleu')}"
_FLOOR = 0.1
_SMOOTHING_LABELS = {"floor": "floor[0.10]", "add-k": "add-k[1.00]"}


def bleu(
    corpus: Corpus,
    *,
    order: Annotated[int, range(1, 10)] = 4,
    smooth: Smoothing = "exp",
    effective: bool = False,
    tokenize: TokenizerSetting = "auto",
    lowercase: bool = False,
    lemmas: bool = False,
) -> list[Measure]:
    name = corpus.tokenizer(tokenize)
    signature = (
        f"{corpus.nrefs}|case:{'lc' if lowercase or lemmas else 'mixed'}"
        f"|eff:{'yes' if effective else 'no'}|tok:{name}"
        f"|smooth:{_SMOOTHING_LABELS.get(smooth, smooth)}|{SACREBLEU}"
    ) + (f"|order:{order}" if order != 4 else "")
    if lemmas:
        signature += f"|lemmas:{corpus.language()}"
    return [
        Measure(
            "BLEU",
            stats,
            partial(score, smooth=smooth, effective=effective),
            signature,
            partial(details, smooth=smooth),
            finish_row=partial(score, smooth=smooth, effective=True),
        )
        for stats in statistics(corpus, tokens_of(corpus, name, lowercase, lemmas), order)
    ]


def tokens_of(corpus: Corpus, name: Tokenizer, lowercase: bool, lemmas: bool) -> Tokens:
    tokens = corpus.tokens(name, lowercase)
    if not lemmas:
        return tokens
    lang = corpus.language()
    return tokens.split_each(lambda word: [lemma(word, lang)])


def statistics(corpus: Corpus, tokens: Tokens, order: int) -> Floats:
    counts = count_matches(corpus, tokens, order)
    own, theirs = corpus.sides(tokens.lengths)
    gap = theirs - own[:, corpus.owner]
    _, closest = corpus.best(-2 * abs(gap) - (gap > 0))  # The shorter one on a tie.
    return np.dstack([own, theirs[closest], counts.pooled, counts.candidate_totals]).astype(float)


def counts(stats: Floats) -> tuple[Floats, Floats]:
    """Matches and totals by order."""
    matches, totals = np.split(stats[..., 2:], 2, axis=-1)
    return matches, totals


def brevity_penalty(stats: Floats) -> Floats:
    length, wanted = stats[..., 0], stats[..., 1]
    return np.where(length < wanted, np.exp(1 - ratio(wanted, length, np.inf)), 1.0)


def precisions(stats: Floats, smooth: Smoothing) -> Floats:
    """Smoothed precisions from 0 to 1; NaN for an order that has no n-grams."""
    matches, totals = counts(stats)
    anything = matches[..., :1] > 0  # sacrebleu smooths nothing when no word matches.
    if smooth == "add-k":
        added = anything * (np.arange(matches.shape[-1]) > 0)
        return ratio(matches + added, totals + added)
    zero = (matches == 0) & anything
    stand_in = {"exp": 0.5 ** np.cumsum(zero, axis=-1), "floor": _FLOOR, "none": 0.0}[smooth]
    return ratio(np.where(zero, stand_in, matches), totals)


def score(stats: Floats, smooth: Smoothing, effective: bool) -> Floats:
    parts = precisions(stats, smooth)
    absent = np.isnan(parts)
    orders = (~absent).sum(axis=-1) if effective else parts.shape[-1]
    product = np.where(absent, float(effective), parts).prod(axis=-1)
    mean = np.where(absent[..., 0], 0.0, product ** ratio(1, orders, 1))
    return 100 * brevity_penalty(stats) * mean


def details(stats: Floats, smooth: Smoothing) -> dict[str, Any]:
    matches, totals = counts(stats)
    return {
        "matches": matches.astype(int).tolist(),
        "totals": totals.astype(int).tolist(),
        "precisions": np.nan_to_num(100 * precisions(stats, smooth)).tolist(),
        "brevity_penalty": float(brevity_penalty(stats)),
        "candidate_length": int(stats[0]),
        "reference_length": int(stats[1]),
    }
