"""Test sets that each have their own tokenizer and language."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache as once
from functools import partial
from typing import Any

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.core.arrays import Ints, Mask
from nlpeval.core.evaluation import Evaluation, Features, System
from nlpeval.core.measure import Measure
from nlpeval.core.memo import Memo
from nlpeval.core.notices import Notice, SetOption
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.columns import Role
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.output_checks.suites import SegmentChecks
from nlpeval.metrics.script_checks import check_script
from nlpeval.reporting.sections import Link, Section, Tab
from nlpeval.tasks.derived import LazyMeasures
from nlpeval.tasks.generation import word_kinds
from nlpeval.tasks.generation.features import ngram_filters, output_features, segment_features
from nlpeval.tasks.generation.scoring import GenerationEvaluation
from nlpeval.tasks.sets import BY, MOST_SETS, sets_of

_ONE_LANGUAGE = {"ja-mecab": "ja", "ko-mecab": "ko"}
_LANGUAGES = Role("language", r"lp (lang(uage)?_?)?pair (tgt|target)_?lang(uage)?")


def corpus_of(corpus: Corpus, rows: Ints) -> Corpus:
    def take(texts: Sequence[Any]) -> list[Any]:
        return [texts[row] for row in rows]

    def part() -> Corpus:
        return replace(
            corpus,
            candidates=list(map(take, corpus.candidates)),
            references=take(corpus.references),
            sources=take(corpus.sources) if corpus.sources else None,
            memo=Memo(),
        )

    if len(rows) == len(corpus.references):
        return corpus
    return _without_foreign_tokenizer(part())


def _without_foreign_tokenizer(part: Corpus) -> Corpus:
    """MeCab is chosen for the sets of its language, and the others keep their own tokenizer."""
    if (meant_for := _ONE_LANGUAGE.get(part.tokenize or "")) is None:
        return part
    by_script = replace(part, tokenize=None, memo=Memo())
    is_foreign = by_script.tokenizer() == "13a" and by_script.language() != meant_for
    return by_script if is_foreign else part


def _tokenizer_notices(whole: Corpus, part: Corpus) -> list[Notice]:
    message = f"The text is in another language than {whole.tokenize} is for, so 13a was used."
    return [] if part.tokenize == whole.tokenize else [Notice("tokenizer", message)]


def evaluate_rows(whole: GenerationEvaluation, rows: Ints) -> Evaluation:
    """A score that was not computed from the texts is the same as in the whole."""
    if not whole.has_references:
        return _without_texts(whole, rows)
    corpus = corpus_of(whole.corpus, rows)
    checks = once(lambda: SegmentChecks(corpus.references, corpus.sources))

    def flags(candidates: Sequence[str]) -> dict[str, Mask]:
        return checks().flags(candidates)

    def measure(place: int, key: str) -> Measure:
        if key in whole.specs:
            return whole.specs[key].measure(corpus)[place]
        return whole.systems[place].measures[key].take(rows)

    systems = [
        System(
            name=system.name,
            measures=LazyMeasures(list(system.measures), partial(measure, place)),
            outputs={},
            describe=partial(output_features, corpus, corpus.candidates[place]),
            check=partial(flags, corpus.candidates[place]),
        )
        for place, system in enumerate(whole.systems)
    ]
    return Evaluation(
        task=whole.task,
        unit=whole.unit,
        ids=[whole.ids[row] for row in rows],
        inputs=[whole.inputs[row] for row in rows],
        describe=partial(segment_features, corpus, {}),
        filters={**word_kinds.filters(corpus), **ngram_filters(corpus)},
        systems=systems,
        notices=[
            *check_script(corpus, list(whole.specs.values())),
            *_tokenizer_notices(whole.corpus, corpus),
        ],
    )


def _without_texts(whole: GenerationEvaluation, rows: Ints) -> Evaluation:
    """Outside scores alone: nothing about a row depends on the others."""

    def features() -> Features:
        return {
            name: replace(feature, values=[feature.values[row] for row in rows])
            for name, feature in whole.features.items()
        }

    def on_rows(system: System) -> System:
        measures = {key: measure.take(rows) for key, measure in system.measures.items()}
        return System(name=system.name, measures=measures, outputs={})

    return Evaluation(
        task=whole.task,
        unit=whole.unit,
        ids=[whole.ids[row] for row in rows],
        inputs=[whole.inputs[row] for row in rows],
        describe=features,
        systems=list(map(on_rows, whole.systems)),
    )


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
        if (sets := whole.sets) is None:
            return make(focus)
        if len(present := np.unique(sets.of_row[whole.kept_mask()])) != 1:
            links = [Link((sets.condition(sets.names[at]),), sets.names[at]) for at in present]
            answer = "Each test set has its own words. Select one."
            return [Section(title=tab.title, answer=answer, links=links)]

        def read_as_the_set() -> Corpus:
            of_set = corpus_of(whole.corpus, np.flatnonzero(sets.of_row == present[0]))
            return replace(
                whole.corpus, tokenize=of_set.tokenizer(), lang=of_set.language(), memo=Memo()
            )

        corpus = whole.memo(("corpus of a set", int(present[0])), read_as_the_set)
        return make(replace(focus, evaluation=replace(whole, corpus=corpus)))

    return replace(
        tab, sections=partial(sections, in_full=False), in_full=partial(sections, in_full=True)
    )
