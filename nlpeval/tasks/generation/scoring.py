"""The evaluation of generated text: each system's scores, features and output checks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.checks.outputs.suites import SegmentChecks
from nlpeval.checks.texts import check_texts
from nlpeval.core.evaluation import Cell, Evaluation, Feature, System
from nlpeval.core.notices import Notice, SetOption
from nlpeval.core.request import Request
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.prepare import AS_WRITTEN
from nlpeval.inputs.tables.roles import SOURCE
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.options import LANG, TOKENIZE, make_corpus
from nlpeval.metrics.registry import Spec
from nlpeval.tasks.generation.arguments import REFERENCES
from nlpeval.tasks.generation.corpora import SetCorpus, corpus_of_set
from nlpeval.tasks.generation.features import output_features, segment_features, source_features
from nlpeval.tasks.generation.filters import Filter, segment_filters
from nlpeval.tasks.generation.outside.choice import choose_metrics
from nlpeval.tasks.generation.reading import candidates_of, read_segments
from nlpeval.utils.arrays import Mask
from nlpeval.utils.cache import Cache
from nlpeval.utils.parallel import meanwhile
from nlpeval.utils.progress import report_step

_Flags = list[dict[str, Mask]]  # For each system, the rows that each output check flags.
_MANY_OUTPUTS = 3000  # From this many on, checking them in a second process saves time.
_NO_REFERENCES = Notice(
    "no-references",
    "There are no references, so only the outside scores are shown and outputs are not checked.",
    remedy=SetOption(REFERENCES.name),
)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class GenerationEvaluation(Evaluation):
    """An evaluation of generated text.

    Attributes:
        corpus: All candidates, references and sources.
        specs: The built-in metrics by key. Scores from other tools are not among them.
        runs: The system name of each list of candidates in the corpus, before any training runs
            are grouped into one system.
        has_references: False if all scores come from other tools and no references were given.
    """

    corpus: Corpus
    specs: dict[str, Spec]
    runs: Sequence[str]
    has_references: bool

    def place(self, system: System) -> int:
        """Return the index of a system's candidates in the corpus."""
        return self.runs.index(system.read_as)

    def set_corpora(self) -> list[SetCorpus]:
        """Return every test set. Without test sets, all rows form one."""
        by_set = self.sets.rows().values() if self.sets else [np.arange(len(self))]
        return [SetCorpus(rows, corpus_of_set(self.corpus, rows)) for rows in by_set]

    def set_with(self, row: int) -> SetCorpus:
        """Return the test set that contains a row."""
        of_row = self.sets.of_row if self.sets else np.zeros(len(self))
        rows = np.flatnonzero(of_row == of_row[row])
        return SetCorpus(rows, corpus_of_set(self.corpus, rows))

    def kept_set(self) -> SetCorpus:
        """Return the test set that contains the first selected row."""
        return self.set_with(int(self.kept_mask().argmax()))

    def all_filters(self) -> Mapping[str, Callable[[], Feature]]:
        """Return the filters by name. Some name the systems, so they change if runs are grouped."""
        places = {system.name: self.place(system) for system in self.systems}
        filters = segment_filters(self.specs.values(), places) if self.has_references else {}
        return {name: partial(self._apply_filter, each) for name, each in filters.items()}

    def _apply_filter(self, tags_of: Filter) -> Feature:
        by_row: dict[int, tuple[str, ...]] = {}
        for rows, corpus in self.set_corpora():
            by_row.update(zip(rows.tolist(), tags_of(corpus), strict=True))
        return Feature([by_row[row] for row in range(len(self))])


def evaluate(request: Request, cache: Cache) -> GenerationEvaluation:
    """Read a request's files and choose its metrics. Scoring waits until the sets are known."""
    dataset = read_segments(request, cache)
    corpus, text_notices = cache.call(_make_corpus, dataset, request.gold(TOKENIZE, LANG))
    chosen = choose_metrics(dataset, request, cache)
    systems = []
    for place, outputs in enumerate(dataset.systems):
        score, texts = partial(chosen.score, corpus, place), corpus.candidates[place]
        system = System(name=outputs.name, score=score, outputs={"candidate": texts})
        if dataset.gold:
            check = partial(_flags_of, place, cache.call(_start_output_checks, dataset))
            system = replace(system, describe=partial(output_features, place, corpus), check=check)
        systems.append(system)
    shown: dict[str, Sequence[Cell]] = {"source": corpus.sources or (), "references": dataset.gold}
    features = segment_features if dataset.gold else source_features
    text_notices = text_notices if dataset.gold else [_NO_REFERENCES]
    return GenerationEvaluation(
        task="generation",
        unit="segment",
        ids=dataset.ids,
        inputs=corpus.sources or [references[0] for references in corpus.references],
        identities=_references_as_written(dataset),
        texts={name: cells for name, cells in shown.items() if cells},
        describe=lambda: with_columns(features(corpus), chosen.extras),
        extras=chosen.extras,
        systems=systems,
        notices=[*dataset.notices, *chosen.notices, *text_notices],
        readings=[*dataset.readings, *chosen.readings],
        corpus=corpus,
        specs=chosen.specs,
        runs=[system.name for system in systems],
        has_references=bool(dataset.gold),
    )


def _references_as_written(dataset: Dataset) -> list[str]:
    """Return each segment's first reference as it was written, before any markup was removed.

    These texts identify the segments when a user's tags are saved.
    """
    as_written = dataset.table.values.get(AS_WRITTEN, dataset.gold)
    return [(raw or cleaned)[0] for raw, cleaned in zip(as_written, dataset.gold, strict=True)]


def _make_corpus(dataset: Dataset, request: Request) -> tuple[Corpus, list[Notice]]:
    """Return the corpus and the notices about its texts. Neither depends on the metrics."""
    corpus = make_corpus(
        candidates_of(dataset),
        dataset.gold or [[""]] * len(dataset.ids),
        sources=dataset.inputs.get(SOURCE.name),
        tokenize=request.get(TOKENIZE),
        lang=request.get(LANG),
    )
    return corpus, list(check_texts(corpus, [system.name for system in dataset.systems]))


def _start_output_checks(dataset: Dataset) -> Callable[[], _Flags]:
    """Return a function that gives the output checks' results. They may run during scoring."""

    def flags() -> _Flags:
        report_step("Checking the outputs")
        checks = SegmentChecks(dataset.gold, dataset.inputs.get(SOURCE.name))
        return list(map(checks.flags, candidates_of(dataset)))

    return meanwhile(flags, is_long=len(dataset.ids) * len(dataset.systems) >= _MANY_OUTPUTS)


def _flags_of(system: int, flags: Callable[[], _Flags]) -> dict[str, Mask]:
    return flags()[system]
