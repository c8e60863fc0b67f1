"""Test sets that each have their own tokenizer and language."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.checks.outputs.suites import SegmentChecks
from nlpeval.core.evaluation import Feature, Features, Sets, System, Value
from nlpeval.core.notices import Notice, SetOption
from nlpeval.inputs.tables.roles import Role
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import Spec
from nlpeval.metrics.tokenizer_checks import check_script
from nlpeval.reporting.sections import Section, Tab, ViewLink
from nlpeval.tasks.common.sets import BY, MOST_SETS, sets_of
from nlpeval.tasks.generation import word_kinds
from nlpeval.tasks.generation.features import ngram_filters, output_features, segment_features
from nlpeval.tasks.generation.scoring import GenerationEvaluation
from nlpeval.tasks.generation.set_corpora import corpus_of, corpus_of_set
from nlpeval.utils.arrays import Ints, Mask
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed, quoted

_LANGUAGES = Role("language", r"lp (lang(uage)?_?)?pair (tgt|target)_?lang(uage)?")
_Parts = Sequence[tuple[Ints, Corpus]]  # Each test set's rows and corpus.


def describe_sets(evaluation: GenerationEvaluation) -> GenerationEvaluation:
    """Check the script, and find features and faulty outputs, in each test set's own language."""
    if not evaluation.has_references:
        return evaluation
    whole, specs = evaluation.corpus, list(evaluation.specs.values())
    if (sets := evaluation.sets) is None:
        return replace(evaluation, notices=[*evaluation.notices, *check_script(whole, specs)])
    parts = [(rows, corpus_of_set(whole, rows)) for rows in sets.rows().values()]

    def features() -> Features:
        built_in = _joined_features(parts, lambda corpus: segment_features(corpus, {}))
        first = described.system()
        reserved = {*evaluation.texts, *first.outputs, *described.output_features(first)}
        return with_columns(built_in, evaluation.extras, reserved)

    def one_filter(name: str) -> Feature:
        return _joined_features(parts, lambda corpus: {name: _filters(corpus)[name]()})[name]

    def by_set(system: System) -> System:
        place = evaluation.place(system)

        def describe(corpus: Corpus) -> Features:
            return output_features(corpus, corpus.candidates[place])

        return replace(
            system,
            describe=partial(_joined_features, parts, describe),
            check=partial(_joined_flags, parts, place),
        )

    described = replace(
        evaluation,
        systems=list(map(by_set, evaluation.systems)),
        describe=features,
        filters={name: partial(one_filter, name) for name in _filters(whole)},
        notices=[*evaluation.notices, *_script_notices(whole, sets, parts, specs)],
        cache=Cache(256),
    )
    return described


def _filters(corpus: Corpus) -> dict[str, Callable[[], Feature]]:
    return {**word_kinds.filters(corpus), **ngram_filters(corpus)}


def _joined_features(parts: _Parts, describe: Callable[[Corpus], Features]) -> Features:
    size = sum(len(rows) for rows, _ in parts)
    values: dict[str, list[Value]] = {}
    described: dict[str, Feature] = {}
    for rows, corpus in parts:
        for name, feature in describe(corpus).items():
            described.setdefault(name, feature)
            column = values.setdefault(name, [None] * size)
            for row, value in zip(rows.tolist(), feature.values, strict=True):
                column[row] = value
    return {name: replace(feature, values=values[name]) for name, feature in described.items()}


def _joined_flags(parts: _Parts, system: int) -> dict[str, Mask]:
    size = sum(len(rows) for rows, _ in parts)
    joined: dict[str, Mask] = {}
    for rows, corpus in parts:
        checks = corpus.cache.get(
            "checks", partial(SegmentChecks, corpus.references, corpus.sources)
        )
        for code, mask in checks.flags(corpus.candidates[system]).items():
            joined.setdefault(code, np.zeros(size, bool))[rows] = mask
    return joined


def _script_notices(
    whole: Corpus, sets: Sets, parts: _Parts, specs: Sequence[Spec]
) -> Iterator[Notice]:
    """Yield each notice about the script once, with the names of the sets that it applies to."""
    message = f"The text is in another language than {whole.tokenize} is for, so 13a was used."
    places: dict[Notice, list[str]] = {}
    for name, (_, corpus) in zip(sets.names, parts, strict=True):
        changed = [] if corpus.tokenize == whole.tokenize else [Notice("tokenizer", message)]
        for notice in [*check_script(corpus, specs), *changed]:
            places.setdefault(notice, []).append(name)
    for notice, names in places.items():
        yield replace(notice, message=f"In {listed(names)}: {notice.message}")


def offer_sets(evaluation: GenerationEvaluation) -> list[Notice]:
    """If a column is named for languages, or keeps scripts apart that are mixed in the whole."""

    def is_mixed(notices: Sequence[Notice]) -> bool:
        return any(notice.code == "mixed-scripts" for notice in notices)

    named = _LANGUAGES.among(list(evaluation.extras))
    columns = evaluation.extras if is_mixed(evaluation.notices) else named
    candidates = (sets_of(column, evaluation.extras[column]) for column in columns)
    most = min(MOST_SETS, len(evaluation) // 10)  # Smaller sets are too small to show a mixture.
    for sets in sorted(candidates, key=lambda sets: (sets.feature not in named, len(sets.names))):
        corpora = (corpus_of(evaluation.corpus, rows) for rows in sets.rows().values())
        if 1 < len(sets.names) <= most and not any(is_mixed(check_script(c)) for c in corpora):
            message = (
                f"The values of {quoted(sets.feature)} ({listed(sets.names, 3)}) look like "
                "separate test sets, and are scored as one. Score each on its own, with its own "
                "tokenizer and language."
            )
            return [Notice("sets", message, remedy=SetOption(BY.name, sets.feature))]
    return []


def in_one_set(tab: Tab[Focus[GenerationEvaluation]]) -> Tab[Focus[GenerationEvaluation]]:
    """For a tab about words, which are only counted alike within a set."""

    def sections(focus: Focus[GenerationEvaluation], *, in_full: bool) -> Sequence[Section]:
        make, whole = (tab.in_full if in_full else None) or tab.sections, focus.evaluation
        sets = whole.sets
        if sets is None or len(names := sets.names_of(np.flatnonzero(whole.kept_mask()))) == 1:
            return make(focus)
        links = [ViewLink((sets.condition(name),), name) for name in names]
        answer = "Each test set has its own words. Select one."
        return [Section(title=tab.title, answer=answer, links=links)]

    return replace(
        tab, sections=partial(sections, in_full=False), in_full=partial(sections, in_full=True)
    )
