"""BLEU, equal to sacrebleu's. A row is: length, reference length, matches, totals."""

from functools import partial
from importlib.metadata import version
from typing import Annotated, Literal

import numpy as np

from nlpeval.core.measure import Display, Measure
from nlpeval.core.notices import Notice, TuneMetric, warning
from nlpeval.metrics.common.ngrams import count_matches
from nlpeval.metrics.corpus import Corpus, TokenizerSetting, Tokens
from nlpeval.text.language import lemma
from nlpeval.text.tokens import WITHOUT_SPACES, Tokenizer, tokenizer_for_script, tokenizer_signature
from nlpeval.utils.arrays import Floats, ratio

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
        f"|eff:{'yes' if effective else 'no'}|tok:{tokenizer_signature(name)}"
        f"|smooth:{_SMOOTHING_LABELS.get(smooth, smooth)}|{SACREBLEU}"
    )
    if order != 4:
        signature += f"|order:{order}"
    if lemmas:
        signature += f"|lemmas:{corpus.language()}"
    return [
        Measure(
            Display(
                "BLEU",
                signature=signature,
                details=partial(details, smooth=smooth),
                notices=() if effective else _too_short(stats, corpus, name),
            ),
            stats,
            partial(score, smooth=smooth, effective=effective),
            finish_row=partial(score, smooth=smooth, effective=True),
        )
        for stats in statistics(corpus, tokens_of(corpus, name, lowercase, lemmas), order)
    ]


def _too_short(stats: Floats, corpus: Corpus, tokenizer: Tokenizer) -> tuple[Notice, ...]:
    _, totals = counts(stats.sum(axis=0))
    if totals[-1] or not totals[0]:
        return ()
    if tokenizer not in WITHOUT_SPACES and tokenizer_for_script(corpus.texts) != "13a":
        return ()  # The tokenizer is the cause, and has a warning of its own.
    message = (
        f"BLEU is 0 for a system with no candidate of {len(totals)} tokens, however well it "
        "matches. Effective order leaves out the n-grams that are too long."
    )
    return (warning("too-short-for-bleu", message, TuneMetric("effective=true")),)


def tokens_of(corpus: Corpus, name: Tokenizer, lowercase: bool, lemmas: bool) -> Tokens:
    tokens = corpus.tokens(name, lowercase)
    if not lemmas:
        return tokens
    lang = corpus.language()
    return tokens.split_each(lambda word: [lemma(word, lang)])


def statistics(corpus: Corpus, tokens: Tokens, order: int) -> Floats:
    """The rows, as systems × segments × statistics."""
    matches = count_matches(corpus, tokens, order)
    candidate_lengths, reference_lengths = corpus.sides(tokens.lengths)
    gap = reference_lengths - candidate_lengths[:, corpus.owner]
    distance = np.where(gap > 0, gap + 0.5, -gap)  # The half makes the shorter one win a tie.
    _, closest = corpus.best(-distance)
    parts = candidate_lengths, reference_lengths[closest], matches.pooled, matches.candidate_totals
    return np.dstack(parts).astype(float)


def counts(stats: Floats) -> tuple[Floats, Floats]:
    """Matches and totals by order."""
    matches, totals = np.split(stats[..., 2:], 2, axis=-1)
    return matches, totals


def brevity_penalty(stats: Floats) -> Floats:
    length, reference_length = stats[..., 0], stats[..., 1]
    return np.where(
        length < reference_length, np.exp(1 - ratio(reference_length, length, np.inf)), 1.0
    )


def precisions(stats: Floats, smooth: Smoothing) -> Floats:
    """Smoothed precisions from 0 to 1; NaN for an order that has no n-grams."""
    matches, totals = counts(stats)
    any_match = matches[..., :1] > 0  # sacrebleu smooths nothing when no word matches.
    if smooth == "add-k":
        beyond_unigrams = np.arange(matches.shape[-1]) > 0
        added = np.where(any_match & beyond_unigrams, 1, 0)
        return ratio(matches + added, totals + added)
    zero = (matches == 0) & any_match
    stand_in = {"exp": 0.5 ** np.cumsum(zero, axis=-1), "floor": _FLOOR, "none": 0.0}[smooth]
    return ratio(np.where(zero, stand_in, matches), totals)


def score(stats: Floats, smooth: Smoothing, effective: bool) -> Floats:
    """The penalty times the precisions' geometric mean. An order without n-grams makes it 0,
    unless `effective` leaves that order out."""
    parts = precisions(stats, smooth)
    absent = np.isnan(parts)
    orders = (~absent).sum(axis=-1) if effective else parts.shape[-1]
    product = np.where(absent, 1.0 if effective else 0.0, parts).prod(axis=-1)
    mean = np.where(absent[..., 0], 0.0, product ** ratio(1, orders, 1))
    return 100 * brevity_penalty(stats) * mean


def details(stats: Floats, smooth: Smoothing) -> dict[str, object]:
    matches, totals = counts(stats)
    return {
        "matches": matches.astype(int).tolist(),
        "totals": totals.astype(int).tolist(),
        "precisions": np.nan_to_num(100 * precisions(stats, smooth)).tolist(),
        "brevity_penalty": float(brevity_penalty(stats)),
        "candidate_length": int(stats[0]),
        "reference_length": int(stats[1]),
    }
