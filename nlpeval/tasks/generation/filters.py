"""Filters that select segments by a kind of word, an n-gram or a change in one part of BLEU.

A filter gives each segment some tags. Unlike a feature, it is not offered for slicing.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, compress, pairwise

import numpy as np

from nlpeval.analysis.focus import BETTER, WORSE
from nlpeval.core.view import Condition, Relation
from nlpeval.metrics.bleu import score as bleu
from nlpeval.metrics.common.overlap import grams
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.explaining import bleu_spec_for
from nlpeval.metrics.registry import Spec
from nlpeval.text import pipeline
from nlpeval.text.words import words

Tags = list[tuple[str, ...]]  # The tags of each segment.
Filter = Callable[[Corpus], Tags]

WORD_GROUPINGS = FREQUENCY, PART_OF_SPEECH = "word frequency", "part of speech"
FREQUENCY_BANDS = ("1", "2", "3-5", "6-20", "21-100", "over 100")
_FREQUENCY_BOUNDS = (1, 2, 5, 20, 100)
NGRAM_FILTERS = {order: f"reference {order}-gram" for order in range(1, 5)}


def segment_filters(specs: Iterable[Spec], systems: Mapping[str, int]) -> dict[str, Filter]:
    """Return every filter by name.

    Args:
        specs: The metrics in use. Each variant of BLEU gets filters for its parts.
        systems: The index of each system's candidates in the corpus, by the system's name.
    """
    filters: dict[str, Filter] = {by: partial(_word_kinds, by) for by in WORD_GROUPINGS}
    filters |= {name: partial(_ngram_tags, order) for order, name in NGRAM_FILTERS.items()}
    for spec in map(bleu_spec_for, specs):
        parts = [f"{order + 1}-grams" for order in range(spec.settings["order"])]
        for column, part in enumerate([*parts, "brevity"]):
            for baseline in systems:
                name = _part_filter(spec, part, baseline)
                filters[name] = partial(_part_changes, spec, column, systems, baseline)
    return filters


def _by_frequency(texts: list[str], lang: str) -> list[list[tuple[str, str]]]:
    rows = [words(text, lang) for text in texts]
    counts = Counter(chain(*rows))
    bands = {word: FREQUENCY_BANDS[bisect_left(_FREQUENCY_BOUNDS, counts[word])] for word in counts}
    return [[(word, bands[word]) for word in row] for row in rows]


def _by_part_of_speech(texts: list[str], lang: str) -> list[list[tuple[str, str]]]:
    if (tagger := pipeline.installed_pipeline(lang)) is None:
        return [[] for _ in texts]
    rows = pipeline.tagged(tagger, texts)
    return [[(word, tag) for word, tag in row if any(map(str.isalnum, word))] for row in rows]


def reference_words(corpus: Corpus, by: str) -> list[list[tuple[str, str]]]:
    """Return each word of each first reference, with its frequency band or part of speech."""
    texts = [references[0] for references in corpus.references]
    classify = _by_frequency if by == FREQUENCY else _by_part_of_speech
    return corpus.cache.get(("word kinds", by), lambda: classify(texts, corpus.language()))


def _word_kinds(by: str, corpus: Corpus) -> Tags:
    return [tuple(kind for _, kind in row) for row in reference_words(corpus, by)]


def token_lists(corpus: Corpus) -> list[list[str]]:
    """Return the tokens of each of `corpus.texts`, split as BLEU splits them by default."""
    return corpus.cache.get("strings", corpus.tokens(corpus.tokenizer()).strings)


def reference_ngrams(corpus: Corpus, order: int) -> Iterator[Counter[str]]:
    """Yield, for each segment, the highest count of each n-gram in any one of its references."""
    texts = token_lists(corpus)
    for start, end in pairwise(corpus.first):
        counts = Counter(grams(texts[start], order))
        for tokens in texts[start + 1 : end]:
            counts |= Counter(grams(tokens, order))
        yield counts


def _ngram_tags(order: int, corpus: Corpus) -> Tags:
    return list(map(tuple, reference_ngrams(corpus, order)))


def part_changed(spec: Spec, part: str, direction: str, *, system: str, baseline: str) -> Condition:
    """Return a condition that selects the segments where a part of BLEU is better, or worse.

    It compares `system` with `baseline`. `direction` is `BETTER` or `WORSE`.
    """
    return Condition(_part_filter(spec, part, baseline), Relation.EQUALS, _tag(direction, system))


def _part_filter(spec: Spec, part: str, baseline: str) -> str:
    return f"{spec.title} {part} against {baseline}"


def _tag(direction: str, system: str) -> str:
    return f"{direction} with {system}"


def _part_changes(
    spec: Spec, column: int, systems: Mapping[str, int], baseline: str, corpus: Corpus
) -> Tags:
    """Tag each segment with the systems that beat or trail the baseline on one part of BLEU.

    A segment with no n-grams of that length has a precision of NaN, and gets no tag.
    """
    stats = np.array([measure.stats for measure in spec.measure(corpus)])
    part = np.dstack([bleu.precisions(stats, "none"), bleu.brevity_penalty(stats)])[..., column]
    changes = part[list(systems.values())] - part[systems[baseline]]
    tags = [_tag(direction, system) for direction in (BETTER, WORSE) for system in systems]
    return [tuple(compress(tags, row)) for row in np.vstack([changes > 0, changes < 0]).T]
