"""The Words tab: which kinds of word each system gets right, by frequency or part of speech."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices.scoring import SliceScore
from nlpeval.analysis.uncertainty.differences import Method, estimate
from nlpeval.core.evaluation import cached_analysis
from nlpeval.core.measure import Display, Measure
from nlpeval.core.view import Condition, Relation
from nlpeval.metrics.corpus import Corpus
from nlpeval.reporting.sections import Choice, Section
from nlpeval.reporting.tabs.slices import slice_bars
from nlpeval.tasks.generation.filters import (
    FREQUENCY,
    FREQUENCY_BANDS,
    WORD_GROUPINGS,
    reference_words,
)
from nlpeval.tasks.generation.scoring import GenerationEvaluation
from nlpeval.text.pipeline import installed_pipeline
from nlpeval.text.words import words
from nlpeval.utils.arrays import Floats, ratio

_TITLE = "Word accuracy"


def words_section(focus: Focus[GenerationEvaluation]) -> Section:
    """Return a bar chart of each system's word accuracy on each kind of word."""
    lang = focus.evaluation.kept_set().corpus.language()
    has_tagger = installed_pipeline(lang) is not None
    by = Choice.of(focus.view, "By", WORD_GROUPINGS if has_tagger else [FREQUENCY])
    scores = word_accuracy(focus.evaluation, by.chosen, focus.method)
    section = slice_bars(focus, scores, title=f"{_TITLE} by {by.chosen}", axis=_TITLE, digits=2)
    note = f"The share of the first reference's words that are in the output, by {by.chosen}."
    if not has_tagger:
        note += f" To group by part of speech, install a spaCy pipeline for this language ({lang})."
    return replace(section, note=f"{note} {section.note}", choices=[by])


@cached_analysis
def word_accuracy(evaluation: GenerationEvaluation, by: str, method: Method) -> list[SliceScore]:
    """Return the share of the first reference's words that each system has, by kind of word."""
    set_rows, corpus = evaluation.kept_set()
    is_kept = evaluation.kept_mask()[set_rows]
    counts = corpus.cache.get(("word counts", by), lambda: _count_words(corpus, by))
    segments = {kind: np.flatnonzero(is_kept & (each[:, -1] > 0)) for kind, each in counts.items()}
    kinds = sorted(counts, key=lambda kind: -len(segments[kind]))
    if by == FREQUENCY:
        kinds.sort(key=FREQUENCY_BANDS.index)
    scores = []
    for kind in (kind for kind in kinds if len(segments[kind])):
        rows, stats, measures = set_rows[segments[kind]], counts[kind][segments[kind]], []
        for place in map(evaluation.place, evaluation.systems):
            measure = Measure(Display(_TITLE), stats[:, [place, -1]], _percent)
            measures.append(evaluation.clustered(measure, rows))
        condition = Condition(by, Relation.EQUALS, kind)
        for name, result in zip(evaluation.system_names, estimate(measures, method), strict=True):
            scores.append(SliceScore(name, condition, rows, result.score, result.difference))
    return scores


def _count_words(corpus: Corpus, by: str) -> dict[str, Floats]:
    """Count the reference words of each kind that each output has.

    Each array has a row per segment and a column per system. A last column has the total.
    """
    lang, shape = corpus.language(), (len(corpus.references), len(corpus.candidates) + 1)
    counts: dict[str, Floats] = defaultdict(lambda: np.zeros(shape))
    for row, reference in enumerate(reference_words(corpus, by)):
        wanted = Counter(word for word, _ in reference)
        texts = [*(Counter(words(each[row], lang)) for each in corpus.candidates), wanted]
        for word, kind in reference:
            counts[kind][row] += [min(text[word] / wanted[word], 1) for text in texts]
    return counts


def _percent(totals: Floats) -> Floats:
    return 100 * ratio(totals[..., 0], totals[..., 1])
