"""Segments scored by the text metrics."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from nlpeval.core.arrays import Mask
from nlpeval.core.evaluation import Columns, Evaluation, Feature, System
from nlpeval.core.notices import Notice
from nlpeval.core.parallel import meanwhile
from nlpeval.core.request import Cache, Request
from nlpeval.core.steps import starting
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.options import LANG, TOKENIZE, make_corpus
from nlpeval.metrics.output_checks.suites import SegmentChecks
from nlpeval.metrics.pairing_check import GoldTexts
from nlpeval.metrics.registry import Spec
from nlpeval.metrics.text_checks import check_texts
from nlpeval.tasks.generation import word_kinds
from nlpeval.tasks.generation.bleu_parts import part_filters
from nlpeval.tasks.generation.features import ngram_filters, output_features, segment_features
from nlpeval.tasks.generation.outside import choose_metrics
from nlpeval.tasks.generation.reading import segments_of
from nlpeval.tasks.generation.segments import Segments
from nlpeval.tasks.generation.unreferenced import without_references

_Flags = dict[str, dict[str, Mask]]  # By system and check.
_MANY_OUTPUTS = 3000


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
        places = {system.name: self.place(system) for system in self.systems}
        return {**self.filters, **part_filters(self.corpus, self.specs.values(), places)}


def evaluate(request: Request, cache: Cache) -> GenerationEvaluation:
    segments = segments_of(request, cache)
    pairing_notices, flags = cache.call(_checks, segments)
    corpus, text_notices = cache.call(_corpus, segments, request.gold(TOKENIZE, LANG))
    chosen = choose_metrics(segments, request, cache)
    systems = [
        System(
            name=name,
            score=partial(chosen.score, corpus, place),
            outputs={"candidate": candidates},
            describe=partial(output_features, corpus, candidates),
            check=partial(_flags_of, name, flags),
        )
        for place, (name, candidates) in enumerate(segments.systems.items())
    ]
    sources: Columns = {"source": segments.sources} if segments.sources else {}
    first_references = [references[0] for references in segments.references]
    evaluation = GenerationEvaluation(
        task="generation",
        unit="segment",
        ids=segments.ids,
        inputs=segments.sources or first_references,
        identities=first_references,
        texts={**sources, "references": segments.references},
        describe=partial(segment_features, corpus, chosen.extras),
        extras=chosen.extras,
        filters={**word_kinds.filters(corpus), **ngram_filters(corpus)},
        systems=systems,
        notices=[
            *segments.notices,
            *chosen.notices,
            *pairing_notices(),
            *text_notices,
        ],
        readings=[*segments.readings, *chosen.readings],
        corpus=corpus,
        specs=chosen.specs,
        runs=list(segments.systems),
    )
    if segments.has_references:
        return evaluation
    return without_references(evaluation, segments.sources, [*segments.notices, *chosen.notices])


def _corpus(segments: Segments, request: Request) -> tuple[Corpus, list[Notice]]:
    """The corpus keeps each metric's scores, so choosing other metrics scores nothing twice."""
    corpus = make_corpus(
        list(segments.systems.values()),
        segments.references,
        sources=segments.sources,
        tokenize=request.get(TOKENIZE),
        lang=request.get(LANG),
    )
    return corpus, list(check_texts(corpus, list(segments.systems)))


def _checks(segments: Segments) -> tuple[Callable[[], list[Notice]], Callable[[], _Flags]]:
    """Of the pairing and of the outputs. No metric changes them, so they can run beside those."""
    is_long = len(segments.ids) * len(segments.systems) >= _MANY_OUTPUTS
    return (
        meanwhile(lambda: list(_pairing_notices(segments)), is_long=is_long),
        meanwhile(partial(_flags, segments), is_long=is_long),
    )


def _flags(segments: Segments) -> _Flags:
    starting("Checking the outputs")
    checks = SegmentChecks(segments.references, segments.sources)
    return {name: checks.flags(texts) for name, texts in segments.systems.items()}


def _flags_of(system: str, flags: Callable[[], _Flags]) -> dict[str, Mask]:
    return flags()[system]


def _pairing_notices(segments: Segments) -> Iterator[Notice]:
    """Each system against the references, and each further file of them against the first."""
    gold = GoldTexts(segments.references, "segment")
    for name, candidates in segments.systems.items():
        yield from gold.check(name, candidates)
    first, *others = segments.reference_sets.items()
    gold = GoldTexts(first[1], "segment")
    for name, references in others:
        yield from gold.check(name, [texts[0] for texts in references])
