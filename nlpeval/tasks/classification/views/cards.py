"""The cards that show classification examples. Some SuperGLUE tasks have their own layout."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import eq
from typing import cast

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import System
from nlpeval.metrics.answers.explanation import explain_answer
from nlpeval.metrics.common.explanation import Explanation
from nlpeval.reporting.examples import carded_systems, output_line, text_lines, with_score
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.passages import answer_sentences, marked_passage, passage_label
from nlpeval.tasks.classification.labels import spelling
from nlpeval.tasks.classification.roles import LABEL, PREDICTION, WRITTEN
from nlpeval.tasks.classification.rows import SEPARATOR
from nlpeval.tasks.classification.scoring.evaluation import VariantEvaluation
from nlpeval.tasks.classification.suite.average import SuiteEvaluation
from nlpeval.tasks.classification.views.explanation import explain_label
from nlpeval.tasks.classification.views.spans import phrase_span, word_span
from nlpeval.utils.wording import figure, quoted

VariantFocus = Focus[VariantEvaluation]
_COPA_QUESTIONS = {"cause": "What was the cause?", "effect": "What was the effect?"}
_SHORT_LABELS = {"entailment": "follows", "not_entailment": "does not"}  # They must fit in a grid.


def variant_card(focus: VariantFocus, row: int) -> Card:
    """Return an example's card. In single-label tasks, the card also explains the score."""
    if not focus.evaluation.variant.has_one_label_per_row:
        return _card(focus, row)
    explain = partial(explain_label, focus, row)
    return replace(_card(focus, row), work_out=explain, explains_whole=True)


def suite_card(focus: Focus[SuiteEvaluation], row: int) -> Card:
    """Return the card of one row of `glue all`, laid out as in its own task."""
    evaluation = focus.evaluation
    view = replace(focus.view, system=focus.rival.name, baseline=focus.baseline.name)
    ends = np.cumsum(list(map(len, evaluation.parts)))
    place = int(np.searchsorted(ends, row, side="right"))
    part = evaluation.parts[place]
    systems = [replace(part.system(each.read_as), name=each.name) for each in evaluation.systems]
    return _card(Focus(replace(part, systems=systems), view), int(row - ends[place]) + len(part))


def _card(focus: VariantFocus, row: int) -> Card:
    layout = _LAYOUTS.get(focus.evaluation.variant.name, _plain_card)
    return layout(focus, row)


def _text(focus: VariantFocus, name: str, row: int) -> str:
    """Return one of a row's texts, or a blank if the gold file lacks it."""
    cells = focus.evaluation.texts.get(name)
    return str(cells[row]) if cells else ""


def _label_lines(focus: VariantFocus, row: int) -> list[Line]:
    """Return a line for the gold label, followed by one for each system's prediction."""
    gold = focus.evaluation.texts[LABEL.name][row]
    shown = figure(gold) if isinstance(gold, float) else str(gold)
    predictions = (_prediction_line(focus, system, row) for system in carded_systems(focus))
    return [Line("gold", marks.styled("gold", shown)), *predictions]


def _prediction_line(focus: VariantFocus, system: System, row: int) -> Line:
    gold, predicted = focus.evaluation.texts[LABEL.name][row], system.outputs[PREDICTION.name][row]
    if isinstance(gold, float) and isinstance(predicted, float):
        error = round(predicted - gold, 2)
        verdict = f"{figure(abs(error))} too {'high' if error > 0 else 'low'}" if error else "right"
        return output_line(focus, system, row, figure(predicted), verdict)
    verdict = "right" if predicted == gold else "wrong"
    if system.confidence is not None and not np.isnan(system.confidence[row]):
        verdict += f" · {system.confidence[row]:.0%} sure"
    written = system.outputs.get(WRITTEN)
    if written and spelling(str(written[row])) != spelling(str(predicted)):
        predicted = f"{predicted}, from {quoted(written[row])}"
    return output_line(focus, system, row, str(predicted), verdict)


def _plain_card(focus: VariantFocus, row: int) -> Card:
    texts = [line for line in text_lines(focus.evaluation.texts, row) if line.label != LABEL.name]
    return Card(lines=[*texts, *_label_lines(focus, row)])


def _question_card(focus: VariantFocus, row: int) -> Card:
    """Lay out BoolQ or MultiRC: the question is the title, and the passage is folded away."""
    if focus.evaluation.groups is None:
        name, lines = "passage", _label_lines(focus, row)
    else:
        options = focus.evaluation.cells("answers", row)
        name, lines = "paragraph", _grid_lines(focus, row, options, "option")
    folded = [Line(name, passage)] if (passage := _text(focus, name, row)) else []
    return Card(title=_text(focus, "question", row), lines=lines, folded=folded)


def _copa_card(focus: VariantFocus, row: int) -> Card:
    options = [Line(name, _text(focus, name, row)) for name in ("choice1", "choice2")]
    if not all(line.text for line in options):
        return _plain_card(focus, row)
    for place, line in enumerate(options):
        if line.label == _text(focus, LABEL.name, row):
            options[place] = Line(line.label, marks.styled("gold", line.text), aside="gold")
    [asked] = focus.evaluation.cells("question", row)
    title = f"{_text(focus, 'premise', row)} {_COPA_QUESTIONS.get(asked, '')}".strip()
    return Card(title=title, lines=[*options, *_label_lines(focus, row)[1:]])


def _wic_card(focus: VariantFocus, row: int) -> Card:
    word, lines = _text(focus, "word", row), []
    for number in "12":
        if sentence := _text(focus, f"sentence{number}", row):
            [start], [end] = (focus.evaluation.cells(n + number, row) for n in ("start", "end"))
            spans = word_span(sentence, word, start=start, end=end)
            lines.append(Line(number, marks.highlighted(sentence, {"changed": spans})))
    title = f"Does “{word}” mean the same in both sentences?" if word else ""
    return Card(title=title, lines=[*lines, *_label_lines(focus, row)])


def _wsc_card(focus: VariantFocus, row: int) -> Card:
    text, noun, pronoun = (_text(focus, name, row) for name in ("text", "noun", "pronoun"))
    if not (noun.strip() and pronoun.strip()):
        return _plain_card(focus, row)
    [noun_at], [pronoun_at] = (focus.evaluation.cells(f"span{n}_index", row) for n in "12")
    spans = {"predicted": phrase_span(text, noun, word_number=noun_at)}
    spans["changed"] = phrase_span(text, pronoun, word_number=pronoun_at)
    lines = [Line("", marks.highlighted(text, spans)), *_label_lines(focus, row)]
    return Card(title=f"Does “{pronoun}” refer to “{noun}”?", lines=lines)


def _record_card(focus: VariantFocus, row: int) -> Card:
    evaluation, query = focus.evaluation, _text(focus, "query", row)
    wanted = cast(Sequence[str], evaluation.texts["answers"][row])

    def work_out(system: System) -> Explanation | None:
        given = str(system.outputs[PREDICTION.name][row])
        return explain_answer(given, wanted, version_2=False).get(focus.metric)

    lines = [Line("gold", marks.styled("gold", SEPARATOR.join(wanted)))]
    for system in carded_systems(focus):
        is_exact = system.measures["exact"].take(np.array([row])).each()[0] > 0
        verdict = "right" if is_exact else with_score("wrong", focus, system, row)
        given = str(system.outputs[PREDICTION.name][row])
        lines.append(output_line(focus, system, row, given, verdict))
    context = str(evaluation.long_texts["passage"][row]).replace("@highlight\n", "• ")
    answer = str(focus.system.outputs[PREDICTION.name][row])
    passage = marked_passage(context, gold=wanted, gold_start=0, answer=answer)
    blanks = [match.span() for match in re.finditer("@placeholder", query)]
    return Card(
        title=marks.highlighted(query, {"changed": blanks}),
        lines=[*lines, *answer_sentences(context, gold=wanted, gold_start=0, answer=answer)],
        folded=[Line(passage_label(focus.system.name, answer), passage)] if passage else [],
        work_out=work_out,
    )


def _gender_pair_card(focus: VariantFocus, row: int) -> Card:
    first, second = focus.evaluation.cells("premise", row)
    premises = [marks.differences(first, second), marks.differences(second, first)]
    lines = _grid_lines(focus, row, premises, "premise")
    return Card(title=_text(focus, "hypothesis", row), lines=lines)


def _grid_lines(focus: VariantFocus, row: int, texts: Sequence[str], noun: str) -> list[Line]:
    """Return a grid of a row's examples with their labels, and how many each system got right."""
    gold, systems = _text(focus, LABEL.name, row).split(SEPARATOR), carded_systems(focus)
    gold *= len(texts) // len(gold)  # The two examples of a pair share one gold label.
    grid = [[text or f"{noun} {number}"] for number, text in enumerate(texts, 1)]
    predicted = [str(each.outputs[PREDICTION.name][row]).split(SEPARATOR) for each in systems]
    for labels in (gold, *predicted):
        for cells, label, wanted in zip(grid, labels, gold, strict=True):
            short = _SHORT_LABELS.get(label, label)
            cells.append(short if label == wanted else marks.styled("changed", short))
    lines = [Line("", marks.grid([noun, "gold", *(system.name for system in systems)], grid))]
    for system, labels in zip(systems, predicted, strict=True):
        count = f"{sum(map(eq, labels, gold))} of {len(gold)} correct"
        lines.append(output_line(focus, system, row, count, "right" if labels == gold else "wrong"))
    return lines


_LAYOUTS: dict[str, Callable[[VariantFocus, int], Card]] = {
    "boolq": _question_card,
    "multirc": _question_card,
    "copa": _copa_card,
    "record": _record_card,
    "wic": _wic_card,
    "wsc": _wsc_card,
    "ax-g": _gender_pair_card,
}
