"""The card that shows one segment: its source, its references and each system's output."""

from dataclasses import replace
from functools import partial

import numpy as np

from nlpeval.analysis.focus import Focus, SelectedError
from nlpeval.core.evaluation import System
from nlpeval.metrics.common.explanation import Explanation
from nlpeval.metrics.explaining import explain_segment
from nlpeval.reporting.examples import carded_systems, output_line
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line, reference_lines
from nlpeval.tasks.generation.corpora import subcorpus
from nlpeval.tasks.generation.errors.edits import Edits, closest_reference
from nlpeval.tasks.generation.errors.types import ERROR_TYPES, RepairStep
from nlpeval.tasks.generation.scoring import GenerationEvaluation


def card(focus: Focus[GenerationEvaluation], row: int) -> Card:
    """Return a segment's card.

    If the user selected a type of error, the card highlights the words that have it. Otherwise it
    highlights how each output differs from the system it is compared with, or from the reference if
    there is only one system.
    """
    evaluation, corpus = focus.evaluation, focus.evaluation.corpus
    references = corpus.references[row] if evaluation.has_references else ()
    selected = focus.selected_error()
    marked_output, marked_references = _marked_error(evaluation, selected, row)
    lines, folded = reference_lines(marked_references or references)
    if corpus.sources:
        lines.insert(0, Line("source", corpus.sources[row]))
    for system in carded_systems(focus):
        other = focus.rival if system is focus.baseline else focus.baseline
        text, compared = (str(each.outputs["candidate"][row]) for each in (system, other))
        if other is system and references:
            compared = references[0]
        if selected and marked_output:
            text = marked_output if system is selected.system else text
        else:
            text = marks.differences(text, compared)
        lines.append(output_line(focus, system, row, text))
    return Card(lines=lines, folded=folded, work_out=partial(_explain, focus, row))


def _marked_error(
    evaluation: GenerationEvaluation, selected: SelectedError | None, row: int
) -> tuple[str, list[str]]:
    """Return an output and its references, highlighting the words with the selected error type."""
    steps = [step for step, error in ERROR_TYPES.items() if selected and error == selected.error]
    if not selected or not steps or steps[0] is RepairStep.FAULTY:
        return "", []
    output = str(selected.system.outputs["candidate"][row])
    references = evaluation.corpus.references[row]
    closest, lang = closest_reference(output, references), evaluation.set_with(row)[1].language()
    in_output, in_reference = Edits(output, closest, lang).spans(steps[0])
    marked = marks.highlighted(closest, {"gold": in_reference})
    return (
        marks.highlighted(output, {"changed": in_output}),
        [marked if text == closest else text for text in references],
    )


def _explain(focus: Focus[GenerationEvaluation], row: int, system: System) -> Explanation | None:
    """Explain a segment's score within its test set. Return `None` for another tool's scores."""
    evaluation = focus.evaluation
    if (spec := evaluation.specs.get(focus.metric)) is None:
        return None
    rows, corpus = evaluation.set_with(row)
    row = int(np.searchsorted(rows, row))
    if evaluation.sets and spec.metric.neural:  # Scoring the whole set again would take minutes.
        corpus, row = replace(subcorpus(corpus, np.array([row])), lang=corpus.language()), 0
    return explain_segment(spec, corpus, evaluation.place(system), row)
