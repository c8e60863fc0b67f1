"""BLEU, with the same results as sacrebleu.

A segment's statistics are its length, its reference length, the matches of each n-gram order, and
the total n-grams of each order.
"""

from functools import partial
from importlib.metadata import version
from typing import Annotated, Literal

import numpy as np

from nlpeval.core.measure import SKEWED_PERCENT, Display, Measure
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
    """Score each system with BLEU. `docs/methods/metrics.md` describes the settings."""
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
                notices=() if effective else _too_short_warning(stats, corpus, name),
            ),
            stats,
            partial(score, smooth=smooth, effective=effective),
            finish_row=partial(score, smooth=smooth, effective=True),
            interval=SKEWED_PERCENT,
        )
        for stats in statistics(corpus, tokens_of(corpus, name, lowercase, lemmas), order)
    ]


def _too_short_warning(stats: Floats, corpus: Corpus, tokenizer: Tokenizer) -> tuple[Notice, ...]:
    """Return a warning if BLEU is 0 only because no candidate is long enough for the top order."""
    _, totals = counts(stats.sum(axis=0))
    if totals[-1] or not totals[0]:
        return ()
    if tokenizer not in WITHOUT_SPACES and tokenizer_for_script(corpus.texts) != "13a":
        return ()  # The cause is the tokenizer, which gets a separate warning.
    message = (
        f"BLEU is 0 if none of a system's outputs has {len(totals)} tokens, however well they "
        "match. Turn on effective order to leave out the n-grams that are too long."
    )
    return (warning("too-short-for-bleu", message, TuneMetric("effective=true")),)


def tokens_of(corpus: Corpus, name: Tokenizer, lowercase: bool, lemmas: bool) -> Tokens:
    """Tokenise the corpus, and replace each token with its lemma if `lemmas` is set."""
    tokens = corpus.tokens(name, lowercase)
    if not lemmas:
        return tokens
    lang = corpus.language()
    return tokens.split_each(lambda word: [lemma(word, lang)])


def statistics(corpus: Corpus, tokens: Tokens, order: int) -> Floats:
    """Return BLEU's statistics, as an array of systems × segments × statistics."""
    matches = count_matches(corpus, tokens, order)
    candidate_lengths, reference_lengths = corpus.sides(tokens.lengths)
    gap = reference_lengths - candidate_lengths[:, corpus.owner]
    distance = np.where(gap > 0, gap + 0.5, -gap)  # The 0.5 makes the shorter one win ties.
    _, closest = corpus.best(-distance)
    parts = candidate_lengths, reference_lengths[closest], matches.pooled, matches.candidate_totals
    return np.dstack(parts).astype(float)


def counts(stats: Floats) -> tuple[Floats, Floats]:
    """Return the matches and the totals of each n-gram order."""
    matches, totals = np.split(stats[..., 2:], 2, axis=-1)
    return matches, totals


def brevity_penalty(stats: Floats) -> Floats:
    """Return exp(1 − r/c) if the length c is less than the reference length r, and otherwise 1."""
    length, reference_length = stats[..., 0], stats[..., 1]
    return np.where(
        length < reference_length, np.exp(1 - ratio(reference_length, length, np.inf)), 1.0
    )


def precisions(stats: Floats, smooth: Smoothing) -> Floats:
    """Return each order's smoothed precision from 0 to 1, or NaN if the order has no n-grams."""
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
    """Return BLEU from 0 to 100: the brevity penalty times the geometric mean of the precisions.

    An order that has no n-grams makes the score 0, unless `effective` leaves that order out.
    """
    parts = precisions(stats, smooth)
    absent = np.isnan(parts)
    orders = (~absent).sum(axis=-1) if effective else parts.shape[-1]
    product = np.where(absent, 1.0 if effective else 0.0, parts).prod(axis=-1)
    mean = np.where(absent[..., 0], 0.0, product ** ratio(1, orders, 1))
    return 100 * brevity_penalty(stats) * mean


def details(stats: Floats, smooth: Smoothing) -> dict[str, object]:
    """Return the parts of the score that appear in the JSON output."""
    matches, totals = counts(stats)
    return {
        "matches": matches.astype(int).tolist(),
        "totals": totals.astype(int).tolist(),
        "precisions": np.nan_to_num(100 * precisions(stats, smooth)).tolist(),
        "brevity_penalty": float(brevity_penalty(stats)),
        "candidate_length": int(stats[0]),
        "reference_length": int(stats[1]),
    }
