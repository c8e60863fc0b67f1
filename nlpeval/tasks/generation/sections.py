"""How generated text is shown: its cards, and the tabs that say why systems differ."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from nlpeval.analysis.focus import BETTER, WORSE, Focus
from nlpeval.core.evaluation import System
from nlpeval.core.explanation import Explanation
from nlpeval.core.view import Condition, Relation
from nlpeval.metrics.bleu.explanation import break_down
from nlpeval.metrics.explaining import bleu_spec_for, explain_segment
from nlpeval.reporting.charts.plots import waterfall
from nlpeval.reporting.examples import carded_systems, output_line, short_names
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line, reference_lines
from nlpeval.reporting.sections import Choice, RowOrder, Section, Tab, ViewLink, for_each_system
from nlpeval.reporting.tables import MetricColumn
from nlpeval.reporting.tabs.metrics import metric_against_metric, system_ranking
from nlpeval.reporting.tabs.slices import slice_bars
from nlpeval.tasks.generation.bleu_gap import matched_ngrams, split_bleu_gap
from nlpeval.tasks.generation.bleu_parts import part_changed
from nlpeval.tasks.generation.features import ngram_filter
from nlpeval.tasks.generation.scoring import GenerationEvaluation
from nlpeval.tasks.generation.set_corpora import corpus_of, corpus_of_set
from nlpeval.tasks.generation.word_kinds import FREQUENCY, PART_OF_SPEECH, word_accuracy
from nlpeval.text import pipeline
from nlpeval.utils.cache import Cache

GenerationFocus = Focus[GenerationEvaluation]
_LISTED_NGRAMS = 10  # For each of the two systems.
_ORDERS = {str(order): f"{order}-grams" for order in range(1, 5)}


def cards(focus: GenerationFocus, rows: Sequence[int]) -> list[Card]:
    return [_card(focus, row) for row in rows]


def _card(focus: GenerationFocus, row: int) -> Card:
    """Marked in each output are the words that the other system, or the reference, lacks."""
    corpus = focus.evaluation.corpus
    references = corpus.references[row] if focus.evaluation.has_references else ()

    def candidate(system: System) -> str:
        return corpus.candidates[focus.evaluation.place(system)][row]

    def marked(system: System) -> str:
        other = focus.rival if system is focus.baseline else focus.baseline
        counterpart = references[0] if other is system and references else candidate(other)
        return marks.differences(candidate(system), counterpart)

    source = [Line("source", corpus.sources[row])] if corpus.sources else []
    shown, folded = reference_lines(references)
    outputs = (output_line(focus, system, row, marked(system)) for system in carded_systems(focus))
    return Card(
        lines=[*source, *shown, *outputs], folded=folded, work_out=partial(_work_out, focus, row)
    )


def _work_out(focus: GenerationFocus, row: int, system: System) -> Explanation | None:
    """In its own test set, which has its own tokenizer. An outside score has no spec."""
    evaluation = focus.evaluation
    if (spec := evaluation.specs.get(focus.metric)) is None:
        return None
    corpus = evaluation.corpus
    if evaluation.sets is not None:
        rows = evaluation.set_rows(row)
        corpus = corpus_of_set(corpus, rows)
        row = int(np.searchsorted(rows, row))
        if spec.metric.neural:  # Scoring the whole set again would take minutes.
            corpus, row = replace(corpus_of(corpus, np.array([row])), lang=corpus.language()), 0
    return explain_segment(spec, corpus, evaluation.place(system), row)


def _bleu_gap(focus: GenerationFocus) -> list[Section]:
    evaluation, baseline, rival = focus.evaluation, focus.baseline, focus.rival
    spec = bleu_spec_for(evaluation.specs.get(focus.metric))
    is_kept = evaluation.kept_mask()
    rows = evaluation.set_rows(int(is_kept.argmax()))  # The kept rows are all of one set.
    measures = spec.measure(corpus_of_set(evaluation.corpus, rows))
    before, after = (
        break_down(measures[evaluation.place(system)].take(is_kept[rows]), spec.settings)
        for system in (baseline, rival)
    )
    title = f"{spec.title} gap of {rival.name} to {baseline.name}"
    if (parts := split_bleu_gap(before, after)) is None:
        return [Section(title=title, answer="A BLEU of 0 has no parts to compare.")]

    def condition(part: str, points: float) -> Condition:
        direction = BETTER if points > 0 else WORSE
        return part_changed(spec, part, direction, system=rival.name, baseline=baseline.name)

    largest = max(parts, key=lambda part: abs(parts[part]))
    gap = Section(
        title=title,
        answer=(
            f"{rival.name} differs from {baseline.name} by {after.score - before.score:+z.2f} "
            f"{spec.title}. The largest part, {parts[largest]:+z.2f}, comes from {largest}."
        ),
        table=pd.DataFrame(parts.items(), columns=["part", "points"]),
        chart=partial(waterfall, (baseline.name, before.score), parts, rival.name, from_zero=False),
        links=[ViewLink((condition(part, points),)) for part, points in parts.items()],
        order=RowOrder("most changed first", -abs(focus.gains(rival))),
    )
    return [gap]


def _in_language_of_set(focus: GenerationFocus) -> GenerationFocus:
    """Read the whole corpus with the tokenizer and language of the one test set that is kept."""
    whole = focus.evaluation
    if whole.sets is None:
        return focus
    rows = whole.set_rows(int(whole.kept_mask().argmax()))
    of_set = corpus_of_set(whole.corpus, rows)
    corpus = whole.cache.get(
        ("corpus of a set", int(rows[0])),
        lambda: replace(
            whole.corpus, tokenize=of_set.tokenizer(), lang=of_set.language(), cache=Cache()
        ),
    )
    return replace(focus, evaluation=replace(whole, corpus=corpus))


def _ngrams(focus: GenerationFocus) -> list[Section]:
    focus = _in_language_of_set(focus)
    order = Choice.of(focus.view, "Order", _ORDERS)
    baseline, rival = focus.baseline, focus.rival
    before, after = (
        matched_ngrams(focus.evaluation, focus.evaluation.place(system), int(order.chosen))
        for system in (baseline, rival)
    )
    rows = [
        (gram, leader.name, more[gram], fewer[gram])
        for leader, more, fewer in ((rival, after, before), (baseline, before, after))
        for gram, _ in (more - fewer).most_common(_LISTED_NGRAMS)
    ]
    names = short_names(focus.evaluation)
    section = Section(
        title=f"{_ORDERS[order.chosen]} that {rival.name} or {baseline.name} has right more often",
        table=pd.DataFrame(rows, columns=["n-gram", "more often in", "there", "in the other"]),
        links=[
            ViewLink(
                (Condition(ngram_filter(int(order.chosen)), Relation.EQUALS, gram),),
                f"“{gram}”: {more:,} with {names[leader]}, against {fewer:,}",
            )
            for gram, leader, more, fewer in rows
        ],
        choices=[order],
    )
    return [replace(section, answer=f"The {section.title}.")]


def _words(focus: GenerationFocus) -> list[Section]:
    focus = _in_language_of_set(focus)
    evaluation = focus.evaluation
    lang = evaluation.corpus.language()
    has_tagger = pipeline.installed_pipeline(lang) is not None
    by = Choice.of(focus.view, "By", [FREQUENCY, PART_OF_SPEECH] if has_tagger else [FREQUENCY])
    places = tuple(map(evaluation.place, evaluation.systems))
    scores = word_accuracy(evaluation, evaluation.corpus, places, by.chosen, focus.method)
    section = slice_bars(
        focus, scores, title=f"Word accuracy by {by.chosen}", axis="Word accuracy", digits=2
    )
    note = f"The share of the first reference's words that each system has, by {by.chosen}."
    if not has_tagger:
        note += f" A trained spaCy pipeline for this language ({lang}) adds parts of speech."
    return [replace(section, note=f"{note} {section.note}", choices=[by])]


def _metrics(focus: GenerationFocus) -> list[Section]:
    evaluation, system = focus.evaluation, focus.system
    sections = metric_against_metric(
        focus.view,
        system.measures,
        rows=focus.rows,
        texts=evaluation.corpus.candidates[evaluation.place(system)],
        whose=f" for {system.name}" if focus.has_several_systems else "",
    )
    if not focus.has_several_systems:
        return sections
    columns = {
        key: MetricColumn(
            title=measure.title,
            scores=[
                float(each.weigh(np.ones((1, len(each))))[0])
                for each in map(evaluation.kept_part, evaluation.measures(key))
            ],
            sign=measure.sign,
        )
        for key, measure in system.measures.items()
    }
    ranking = system_ranking(
        evaluation.system_names, columns, lambda name: ViewLink((), system=name)
    )
    return [*sections, ranking]


WORDS: Tab[GenerationFocus] = Tab(
    name="words",
    title="Words",
    short_title="Kinds of word",
    sections=_words,
    applies=lambda focus: focus.evaluation.has_references,
)
NGRAMS: Tab[GenerationFocus] = Tab(
    name="ngrams",
    title="N-grams",
    part_of=WORDS.name,
    sections=_ngrams,
    in_full=for_each_system(_ngrams),
    applies=lambda focus: focus.has_several_systems and focus.evaluation.has_references,
)
BLEU_GAP: Tab[GenerationFocus] = Tab(
    name="bleu-gap",
    title="BLEU gap",
    part_of=WORDS.name,
    sections=_bleu_gap,
    in_full=for_each_system(_bleu_gap),
    applies=lambda focus: focus.has_several_systems and focus.evaluation.has_references,
)
METRICS: Tab[GenerationFocus] = Tab(
    name="metrics",
    title="Metrics",
    sections=_metrics,
    applies=lambda focus: len(focus.evaluation.metrics) > 1,
)
