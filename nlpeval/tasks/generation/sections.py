"""The task's own tabs: Words, N-grams, BLEU gap and Metrics."""

from collections.abc import Callable
from functools import partial

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.reporting.sections import Section, Tab, ViewLink, for_each_system
from nlpeval.reporting.tables import MetricColumn
from nlpeval.reporting.tabs.metrics import metric_against_metric, system_ranking
from nlpeval.tasks.generation.differences.bleu_gap import bleu_gap_section
from nlpeval.tasks.generation.differences.ngrams import ngrams_section
from nlpeval.tasks.generation.differences.words import words_section
from nlpeval.tasks.generation.errors.sections import SECOND_REFERENCE
from nlpeval.tasks.generation.scoring import GenerationEvaluation

_Focus = Focus[GenerationEvaluation]


def _in_one_set(title: str, section: Callable[[_Focus], Section], focus: _Focus) -> list[Section]:
    """Return the section if the selected rows are all in one test set, or else ask to pick one."""
    sets, kept = focus.evaluation.sets, np.flatnonzero(focus.evaluation.kept_mask())
    if sets is None or len(names := sets.names_of(kept)) == 1:
        return [section(focus)]
    answer = "Words are counted separately in each test set. Select one test set."
    links = [ViewLink((sets.condition(name),), name) for name in names]
    return [Section(title=title, answer=answer, links=links)]


def _comparison_tab(name: str, title: str, section: Callable[[_Focus], Section]) -> Tab[_Focus]:
    """Return a part of the Words tab that compares two systems."""
    sections = partial(_in_one_set, title, section)
    return Tab(
        name=name,
        title=title,
        part_of=_WORDS.name,
        sections=sections,
        in_full=for_each_system(sections),
        applies=lambda focus: focus.has_several_systems and focus.evaluation.has_references,
    )


def _metric_sections(focus: _Focus) -> list[Section]:
    """Compare the metrics with each other: on the segments, and in how they rank the systems."""
    evaluation, system = focus.evaluation, focus.system
    texts = evaluation.corpus.candidates[evaluation.place(system)]
    whose = f" for {system.name}" if focus.has_several_systems else ""
    sections = metric_against_metric(
        focus.view, system.measures, rows=focus.rows, texts=texts, whose=whose
    )
    if not focus.has_several_systems:
        return sections
    columns = {}
    for key, measure in system.measures.items():
        scores = [evaluation.kept_part(each).value() for each in evaluation.measures(key)]
        columns[key] = MetricColumn(measure.title, np.array(scores, float).tolist(), measure.sign)
    names = evaluation.system_names
    return [*sections, system_ranking(names, columns, [ViewLink((), system=n) for n in names])]


_WORDS: Tab[_Focus] = Tab(
    name="words",
    title="Words",
    short_title="Kinds of word",
    sections=partial(_in_one_set, "Words", words_section),
    applies=lambda focus: focus.evaluation.has_references,
)
METRICS: Tab[_Focus] = Tab(
    name="metrics",
    title="Metrics",
    sections=_metric_sections,
    applies=lambda focus: len(focus.evaluation.metrics) > 1,
)
TABS = (
    SECOND_REFERENCE,
    _WORDS,
    _comparison_tab("ngrams", "N-grams", ngrams_section),
    _comparison_tab("bleu-gap", "BLEU gap", bleu_gap_section),
    METRICS,
)
