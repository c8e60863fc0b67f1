"""chrF and chrF++, with the same results as sacrebleu.

A segment's statistics are the candidate's totals, the reference's totals and the matches, each for
every n-gram order.
"""

import string
from functools import partial
from typing import Annotated

import numpy as np

from nlpeval.core.measure import SKEWED_PERCENT, Display, Measure
from nlpeval.metrics.bleu.score import SACREBLEU
from nlpeval.metrics.common.ngrams import count_matches
from nlpeval.metrics.corpus import Corpus, Tokens, encode_characters
from nlpeval.utils.arrays import Floats, Ints, f_score, ratio


def chrf(
    corpus: Corpus,
    *,
    char_order: Annotated[int, range(1, 10)] = 6,
    word_order: Annotated[int, range(5)] = 0,
    beta: Annotated[int, range(1, 10)] = 2,
    lowercase: bool = False,
) -> list[Measure]:
    """Score each system with chrF. `docs/methods/metrics.md` describes the settings."""
    texts = map(str.lower, corpus.texts) if lowercase else corpus.texts
    parts = [_counts(corpus, encode_characters(["".join(t.split()) for t in texts]), char_order)]
    if word_order:
        words = corpus.tokens("none", lowercase).split_each(_split_off_punctuation)
        parts.append(_counts(corpus, words, word_order))
    stats = np.concatenate(parts, axis=-1).reshape(*parts[0].shape[:2], -1).astype(float)
    finish = partial(_score, beta=beta)
    signature = (
        f"{corpus.nrefs}|case:{'lc' if lowercase else 'mixed'}|eff:yes|nc:{char_order}"
        f"|nw:{word_order}|space:no|{SACREBLEU}"
    )
    if beta != 2:
        signature += f"|beta:{beta}"
    details = partial(_details, beta=beta)
    return [
        Measure(
            Display("chrF", signature=signature, details=details),
            rows,
            finish,
            interval=SKEWED_PERCENT,
        )
        for rows in stats[corpus.best(finish(stats))]
    ]


def _split_off_punctuation(word: str) -> list[str]:
    """Split one punctuation mark off the end of a word, or else off its start."""
    if len(word) > 1 and word[-1] in string.punctuation:
        return [word[:-1], word[-1]]
    return [word[0], word[1:]] if len(word) > 1 and word[0] in string.punctuation else [word]


def _counts(corpus: Corpus, tokens: Tokens, order: int) -> Ints:
    matches = count_matches(corpus, tokens, order)
    reference_totals = np.broadcast_to(matches.reference_totals, matches.each.shape)
    # sacrebleu ignores the candidate's n-grams of an order that the reference lacks.
    totals = np.where(reference_totals > 0, matches.candidate_totals[:, corpus.owner], 0)
    return np.stack([totals, reference_totals, matches.each], axis=2)


def _precision_and_recall(stats: Floats) -> tuple[Floats, Floats]:
    totals, reference_totals, matches = np.split(stats, 3, axis=-1)
    orders = ((totals > 0) & (reference_totals > 0)).sum(axis=-1)
    # cumsum adds in sacrebleu's order, so rounding and the choice of reference are the same.
    precision, recall = (
        ratio(matches, n, 0).cumsum(axis=-1)[..., -1] for n in (totals, reference_totals)
    )
    return ratio(precision, orders, 0), ratio(recall, orders, 0)


def _score(stats: Floats, beta: int) -> Floats:
    return 100 * f_score(*_precision_and_recall(stats), beta)


def _details(stats: Floats, beta: int) -> dict[str, object]:
    totals, reference_totals, matches = stats.astype(int).reshape(3, -1).tolist()
    precision, recall = _precision_and_recall(stats)
    return {
        "precision": 100 * float(precision),
        "recall": 100 * float(recall),
        "beta": beta,
        "matches": matches,
        "totals": totals,
        "reference_totals": reference_totals,
    }
