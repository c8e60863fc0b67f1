"""Why two generating systems differ: BLEU's parts, n-grams, and kinds of word."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from nlpeval.analysis.estimates import Method, estimate
from nlpeval.analysis.slices import SliceScore, remembered
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.measure import Measure, ratio
from nlpeval.core.results import Floats
from nlpeval.metrics.bleu_explained import BleuBreakdown
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.ngrams import ngrams
from nlpeval.text import pipeline
from nlpeval.text.tokens import WORD, words

_FREQUENCIES = {1: "1", 2: "2", 5: "3-5", 20: "6-20", 100: "21-100", math.inf: "over 100"}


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


def matched_ngrams(corpus: Corpus, system: int, order: int) -> Counter[str]:
    """How often a system has each n-gram right, clipped as in BLEU."""

    def count() -> Counter[str]:
        texts = corpus.memo("strings", corpus.tokens(corpus.tokenizer()).strings)
        places, found = corpus.sides(np.arange(len(texts)))[0][system], Counter[str]()
        for segment, place in enumerate(places):
            caps: Counter[tuple[str, ...]] = Counter()
            for reference in texts[corpus.first[segment] : corpus.first[segment + 1]]:
                caps |= Counter(ngrams(reference, order))
            found.update(map(" ".join, (Counter(ngrams(texts[place], order)) & caps).elements()))
        return found

    return corpus.memo(("matched", system, order), count)


@remembered
def word_accuracy(evaluation: Evaluation, tagger: str | None, method: Method) -> list[SliceScore]:
    """The share of the first reference's words that each system has, by kind of word.

    The kind is the word's frequency in the references, or its part of speech given a pipeline.
    """
    references = [own[0] for own in evaluation.texts["references"]]
    wanted = [words(text) for text in references]
    kinds = _parts_of_speech(references, tagger) if tagger else _frequencies(wanted)
    outputs = [system.outputs["candidate"] for system in evaluation.systems]
    tallies = _tally(wanted, kinds, outputs)
    if tagger:
        feature, order = "part of speech", sorted(tallies, key=lambda kind: -len(tallies[kind]))
    else:
        feature, order = "word frequency", [k for k in _FREQUENCIES.values() if k in tallies]
    scores = []
    for kind in order:
        rows, table = np.array(list(tallies[kind])), np.array(list(tallies[kind].values()))
        measures = [
            Measure("Word accuracy", np.column_stack([found, table[:, -1]]), _percentage)
            for found in table.T[:-1]
        ]
        for system, own in zip(evaluation.systems, estimate(measures, method), strict=True):
            scores.append(SliceScore(system.name, feature, kind, rows, own.score, own.difference))
    return scores


def _tally(
    wanted: Sequence[list[str]], kinds: Sequence[list[str]], outputs: Sequence[Sequence[str]]
) -> dict[str, dict[int, Floats]]:
    """By kind and row: how many such words each system has, and last how many there are."""
    tallies: dict[str, dict[int, Floats]] = defaultdict(dict)
    for row, (tokens, own_kinds) in enumerate(zip(wanted, kinds, strict=True)):
        needed = Counter(tokens)
        given = [*(Counter(words(texts[row])) for texts in outputs), needed]
        for word, kind in zip(tokens, own_kinds, strict=False):
            shares = np.array([min(own[word] / needed[word], 1) for own in given], float)
            tallies[kind][row] = tallies[kind].get(row, 0) + shares
    return tallies


def _percentage(totals: Floats) -> Floats:
    return 100 * ratio(totals[..., 0], totals[..., 1])


def _frequencies(texts: Sequence[Sequence[str]]) -> list[list[str]]:
    counts, tops = Counter(chain(*texts)), list(_FREQUENCIES)
    return [
        [_FREQUENCIES[tops[bisect_left(tops, counts[word])]] for word in text] for text in texts
    ]


def _parts_of_speech(texts: Sequence[str], tagger: str) -> list[list[str]]:
    tagged = zip(texts, pipeline.parts_of_speech(tagger, texts), strict=True)
    return [[tags.get(word.start(), "X") for word in WORD.finditer(text)] for text, tags in tagged]
