"""Which kinds of word each system gets right: by their frequency, or by part of speech."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from nlpeval.analysis.slices.scoring import SliceScore
from nlpeval.analysis.uncertainty.differences import Method, estimate
from nlpeval.core.evaluation import Evaluation, Feature, cached_analysis
from nlpeval.core.measure import Display, Measure
from nlpeval.core.view import Condition, Relation
from nlpeval.metrics.corpus import Corpus
from nlpeval.text import pipeline
from nlpeval.text.words import words
from nlpeval.utils.arrays import Floats, ratio

FREQUENCY, PART_OF_SPEECH = "word frequency", "part of speech"
_FREQUENCY_BANDS = {1: "1", 2: "2", 5: "3-5", 20: "6-20", 100: "21-100", math.inf: "over 100"}


class _Word(NamedTuple):
    text: str
    kind: str


def filters(corpus: Corpus) -> Mapping[str, Callable[[], Feature]]:
    """For selecting the segments whose first reference has a kind of word."""

    def kinds_present(by: str) -> Feature:
        rows = _reference_words(corpus, by)
        return Feature([tuple(word.kind for word in row) for row in rows])

    return {by: partial(kinds_present, by) for by in (FREQUENCY, PART_OF_SPEECH)}


@cached_analysis
def word_accuracy(
    evaluation: Evaluation, corpus: Corpus, places: tuple[int, ...], by: str, method: Method
) -> list[SliceScore]:
    """For each kind of word, the share of the first reference's that each system has.

    `places` has the index of each system's candidates in the corpus.
    """
    kept, tallies = evaluation.kept_mask(), {}
    for kind, by_row in corpus.cache.get(("word tallies", by), lambda: _tally(corpus, by)).items():
        if of_kept_rows := {row: tally for row, tally in by_row.items() if kept[row]}:
            tallies[kind] = of_kept_rows
    if by == FREQUENCY:
        kinds = [band for band in _FREQUENCY_BANDS.values() if band in tallies]
    else:
        kinds = sorted(tallies, key=lambda kind: -len(tallies[kind]))
    scores = []
    for kind in kinds:
        rows = np.array(list(tallies[kind]))
        *hits_by_system, wanted = np.array(list(tallies[kind].values())).T
        measures = [
            Measure(Display("Word accuracy"), np.column_stack([hits, wanted]), _percent)
            for hits in (hits_by_system[place] for place in places)
        ]
        measures = [evaluation.clustered(measure, rows) for measure in measures]
        condition = Condition(by, Relation.EQUALS, kind)
        for name, result in zip(evaluation.system_names, estimate(measures, method), strict=True):
            scores.append(SliceScore(name, condition, rows, result.score, result.difference))
    return scores


def _tally(corpus: Corpus, by: str) -> dict[str, dict[int, Floats]]:
    """By kind and row: how many such words each system has, and last how many there are."""
    lang = corpus.language()
    tallies: dict[str, dict[int, Floats]] = defaultdict(dict)
    for row, reference in enumerate(_reference_words(corpus, by)):
        wanted = Counter(word.text for word in reference)
        counts = [*(Counter(words(texts[row], lang)) for texts in corpus.candidates), wanted]
        for word, kind in reference:
            shares = np.array([min(count[word] / wanted[word], 1) for count in counts], float)
            tallies[kind][row] = tallies[kind].get(row, 0) + shares
    return tallies


def _percent(totals: Floats) -> Floats:
    return 100 * ratio(totals[..., 0], totals[..., 1])


def _reference_words(corpus: Corpus, by: str) -> list[list[_Word]]:
    texts = [references[0] for references in corpus.references]
    classify = _by_frequency if by == FREQUENCY else _by_part_of_speech
    return corpus.cache.get(("word kinds", by), lambda: classify(texts, corpus.language()))


def _by_frequency(texts: list[str], lang: str) -> list[list[_Word]]:
    rows = [words(text, lang) for text in texts]
    bounds = list(_FREQUENCY_BANDS)
    bands = {
        word: _FREQUENCY_BANDS[bounds[bisect_left(bounds, count)]]
        for word, count in Counter(chain(*rows)).items()
    }
    return [[_Word(word, bands[word]) for word in row] for row in rows]


def _by_part_of_speech(texts: list[str], lang: str) -> list[list[_Word]]:
    if (tagger := pipeline.installed_pipeline(lang)) is None:
        return [[] for _ in texts]
    return [
        [_Word(word, tag) for word, tag in row if any(map(str.isalnum, word))]
        for row in pipeline.tagged(tagger, texts)
    ]
