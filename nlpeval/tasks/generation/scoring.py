"""Segments scored by the text metrics."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.checks.outputs.suites import SegmentChecks
from nlpeval.checks.texts import check_texts
from nlpeval.core.evaluation import Columns, Evaluation, Feature, System
from nlpeval.core.notices import Notice, SetOption
from nlpeval.core.request import Request
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.prepare import AS_WRITTEN
from nlpeval.inputs.tables.roles import SOURCE
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.options import LANG, TOKENIZE, make_corpus
from nlpeval.metrics.registry import Spec
from nlpeval.tasks.generation import word_kinds
from nlpeval.tasks.generation.arguments import REFERENCES
from nlpeval.tasks.generation.bleu_parts import part_filters
from nlpeval.tasks.generation.features import (
    ngram_filters,
    output_features,
    segment_features,
    source_features,
)
from nlpeval.tasks.generation.outside import choose_metrics
from nlpeval.tasks.generation.reading import candidates_of, read_segments
from nlpeval.tasks.generation.set_corpora import corpus_of_set
from nlpeval.utils.arrays import Floats, Ints, Mask
from nlpeval.utils.cache import Cache
from nlpeval.utils.parallel import meanwhile
from nlpeval.utils.progress import report_step

_Flags = list[dict[str, Mask]]  # For each system, by check.
_MANY_OUTPUTS = 3000
_NO_REFERENCES = Notice(
    "no-references",
    "There are no references, so there are only the outside scores, and no output checks.",
    remedy=SetOption(REFERENCES.name),
)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class GenerationEvaluation(Evaluation):
    corpus: Corpus
    specs: dict[str, Spec]  # By the metrics' keys. Outside scores have none.
    runs: Sequence[str]  # The names of the corpus's candidates, before any are grouped.

    @property
    def has_references(self) -> bool:
        return "references" in self.texts

    def place(self, system: System) -> int:
        """Return the index of a system's candidates in the corpus."""
        return self.runs.index(system.read_as)

    def all_filters(self) -> Mapping[str, Callable[[], Feature]]:
        """Add the filters for the parts of BLEU, which name the systems as they are grouped."""
        parts = part_filters(self._segment_statistics, self.specs.values(), self.system_names)
        return {**self.filters, **parts}

    def set_rows(self, row: int) -> Ints:
        """Return the rows of the test set that has this row."""
        if self.sets is None:
            return np.arange(len(self))
        return np.flatnonzero(self.sets.of_row == self.sets.of_row[row])

    def _segment_statistics(self, spec: Spec, system: str) -> Floats:
        """Return a system's statistics on each segment, as scored in its own test set."""
        by_set = list(self.sets.rows().values()) if self.sets else [np.arange(len(self))]
        place = self.place(self.system(system))
        stats = [spec.measure(corpus_of_set(self.corpus, rows))[place].stats for rows in by_set]
        return np.vstack(stats)[np.argsort(np.concatenate(by_set))]


def evaluate(request: Request, cache: Cache) -> GenerationEvaluation:
    dataset = read_segments(request, cache)
    corpus, text_notices = cache.call(_corpus, dataset, request.gold(TOKENIZE, LANG))
    chosen = choose_metrics(dataset, request, cache)
    sources = dataset.inputs.get(SOURCE.name)
    shown: Columns = {"source": sources} if sources else {}
    systems = [
        System(
            name=system.name,
            score=partial(chosen.score, corpus, place),
            outputs={"candidate": texts},
        )
        for place, (system, texts) in enumerate(
            zip(dataset.systems, corpus.candidates, strict=True)
        )
    ]
    evaluation = GenerationEvaluation(
        task="generation",
        unit="segment",
        ids=dataset.ids,
        inputs=dataset.texts(SOURCE.name),
        texts=shown,
        describe=lambda: with_columns(source_features(sources) if sources else {}, chosen.extras),
        extras=chosen.extras,
        systems=systems,
        notices=[
            *dataset.notices,
            *chosen.notices,
            *(text_notices if dataset.gold else [_NO_REFERENCES]),
        ],
        readings=[*dataset.readings, *chosen.readings],
        corpus=corpus,
        specs=chosen.specs,
        runs=[system.name for system in systems],
    )
    return _with_references(evaluation, dataset, cache) if dataset.gold else evaluation


def _with_references(
    evaluation: GenerationEvaluation, dataset: Dataset, cache: Cache
) -> GenerationEvaluation:
    """Add the features, filters and output checks that need references."""
    corpus, flags = evaluation.corpus, cache.call(_output_checks, dataset)
    firsts = [references[0] for references in dataset.gold]
    # Tags are kept by the first reference as it was written, so that cleaning it moves none.
    as_written = dataset.table.values.get(AS_WRITTEN, dataset.gold)
    systems = [
        replace(
            system,
            describe=partial(output_features, corpus, corpus.candidates[place]),
            check=partial(_flags_of, place, flags),
        )
        for place, system in enumerate(evaluation.systems)
    ]
    return replace(
        evaluation,
        inputs=corpus.sources or firsts,
        identities=[
            next(iter(texts), first) for texts, first in zip(as_written, firsts, strict=True)
        ],
        texts={**evaluation.texts, "references": dataset.gold},
        describe=partial(segment_features, corpus, evaluation.extras),
        filters={**word_kinds.filters(corpus), **ngram_filters(corpus)},
        systems=systems,
    )


def _corpus(dataset: Dataset, request: Request) -> tuple[Corpus, list[Notice]]:
    """The corpus keeps each metric's scores, so choosing other metrics scores nothing twice."""
    corpus = make_corpus(
        candidates_of(dataset),
        dataset.gold or [[""]] * len(dataset.ids),
        sources=dataset.inputs.get(SOURCE.name),
        tokenize=request.get(TOKENIZE),
        lang=request.get(LANG),
    )
    return corpus, list(check_texts(corpus, [system.name for system in dataset.systems]))


def _output_checks(dataset: Dataset) -> Callable[[], _Flags]:
    """No metric changes these, so they can run while the metrics do."""

    def flags() -> _Flags:
        report_step("Checking the outputs")
        checks = SegmentChecks(dataset.gold, dataset.inputs.get(SOURCE.name))
        return list(map(checks.flags, candidates_of(dataset)))

    return meanwhile(flags, is_long=len(dataset.ids) * len(dataset.systems) >= _MANY_OUTPUTS)


def _flags_of(system: int, flags: Callable[[], _Flags]) -> dict[str, Mask]:
    return flags()[system]
