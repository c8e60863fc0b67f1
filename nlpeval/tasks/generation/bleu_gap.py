"""Why two generating systems differ in BLEU: its parts, and the n-grams behind them."""

import math
from collections import Counter

import numpy as np

from nlpeval.core.evaluation import cached_analysis
from nlpeval.metrics.bleu.explanation import BleuBreakdown
from nlpeval.metrics.common.ngrams import ngrams
from nlpeval.tasks.generation.scoring import GenerationEvaluation


def split_bleu_gap(base: BleuBreakdown, other: BleuBreakdown) -> dict[str, float] | None:
    """Parts that add up to the gap exactly, in no particular order; `None` if a score is 0.

    BLEU is a product, so the log of the two scores' ratio is a sum over its factors. The
    logarithmic mean of the two scores turns each term back into BLEU points.
    """
    if not base.score or not other.score or base.shares.keys() != other.shares.keys():
        return None
    log_ratio = math.log(other.score / base.score)
    mean = (other.score - base.score) / log_ratio if abs(log_ratio) > 1e-12 else base.score
    return {
        part: mean * math.log(other.shares[part] / share) for part, share in base.shares.items()
    }


@cached_analysis
def matched_ngrams(evaluation: GenerationEvaluation, system: int, order: int) -> Counter[str]:
    """How often a system has each n-gram right in the kept rows, clipped as in BLEU."""
    corpus = evaluation.corpus
    texts = corpus.cache.get("strings", corpus.tokens(corpus.tokenizer()).strings)
    candidate_places, _ = corpus.sides(np.arange(len(texts)))
    matches: Counter[str] = Counter()
    for segment in np.flatnonzero(evaluation.kept_mask()):
        caps: Counter[tuple[str, ...]] = Counter()
        for reference in texts[corpus.first[segment] : corpus.first[segment + 1]]:
            caps |= Counter(ngrams(reference, order))
        in_candidate = Counter(ngrams(texts[candidate_places[system][segment]], order))
        matches.update(map(" ".join, (in_candidate & caps).elements()))
    return matches
