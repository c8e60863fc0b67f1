"""Labelled examples as cards, each laid out as its variant asks its question."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import eq
from typing import cast

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import System
from nlpeval.core.explanation import Explanation
from nlpeval.metrics.answers.explanation import explain_answer
from nlpeval.reporting.examples import carded_systems, output_line, text_lines, with_score
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.passages import answer_sentences, marked_passage, passage_label
from nlpeval.tasks.classification.evaluation import BenchmarkEvaluation, VariantEvaluation
from nlpeval.tasks.classification.explained import explain_label
from nlpeval.tasks.classification.features import GOLD_LABEL, PREDICTED_LABEL, WRITTEN
from nlpeval.tasks.classification.labels import spelling
from nlpeval.tasks.classification.spans import phrase_span, word_span
from nlpeval.tasks.classification.variants import Variant
from nlpeval.utils.wording import figure, quoted

VariantFocus = Focus[VariantEvaluation]
_COPA_ASKS = {"cause": "What was the cause?", "effect": "What was the effect?"}
_PLACEHOLDER = "@placeholder"


def variant_cards(variant: Variant, focus: VariantFocus, rows: Sequence[int]) -> list[Card]:
    card = _LAYOUTS.get(variant.name, _labelled)
    if not variant.has_one_label_a_row:
        return [card(focus, row) for row in rows]
    return [
        replace(card(focus, row), work_out=partial(explain_label, focus, row), explains_whole=True)
        for row in rows
    ]


def benchmark_cards(focus: Focus[BenchmarkEvaluation], rows: Sequence[int]) -> list[Card]:
    """Each example has the card that its own task gives it."""
    view = replace(focus.view, system=focus.rival.name, baseline=focus.baseline.name)

    def card(row: int) -> Card:
        for variant, part in focus.evaluation.parts.items():
            if row < len(part):
                systems = [
                    replace(part.system(each.read_as), name=each.name)
                    for each in focus.evaluation.systems
                ]
                # Without its task's explanation, since the score here is the average.
                in_task = Focus(replace(part, systems=systems), view)
                return _LAYOUTS.get(variant.name, _labelled)(in_task, row)
            row -= len(part)
        raise IndexError(row)

    return list(map(card, rows))


def _text(focus: VariantFocus, name: str, row: int) -> str:
    """Blank where the gold file has only labels."""
    cells = focus.evaluation.texts.get(name)
    return str(cells[row]) if cells else ""


def _texts(focus: VariantFocus, row: int) -> list[Line]:
    return [line for line in text_lines(focus.evaluation.texts, row) if line.label != GOLD_LABEL]


def _gold(text: str) -> Line:
    return Line("gold", marks.styled("gold", text))


def _labels(focus: VariantFocus, row: int) -> list[Line]:
    predicted = (_predicted(focus, system, row) for system in carded_systems(focus))
    return [_gold(_text(focus, GOLD_LABEL, row)), *predicted]


def _predicted(focus: VariantFocus, system: System, row: int) -> Line:
    predicted = system.outputs[PREDICTED_LABEL][row]
    verdict = "right" if predicted == focus.evaluation.texts[GOLD_LABEL][row] else "wrong"
    if system.confidence is not None:
        verdict += f" · {system.confidence[row]:.0%} sure"
    written = system.outputs.get(WRITTEN)
    if written and spelling(str(written[row])) != spelling(str(predicted)):
        predicted = f"{predicted}, from {quoted(written[row])}"
    return output_line(focus, system, row, str(predicted), verdict)


def _labelled(focus: VariantFocus, row: int) -> Card:
    return Card(lines=[*_texts(focus, row), *_labels(focus, row)])


def _yes_or_no(focus: VariantFocus, row: int) -> Card:
    passage = _text(focus, "passage", row)
    return Card(
        title=_text(focus, "question", row),
        lines=_labels(focus, row),
        folded=[Line("passage", passage)] if passage else [],
    )


def _similarity(focus: VariantFocus, row: int) -> Card:
    gold = cast(float, focus.evaluation.texts[GOLD_LABEL][row])

    def line(system: System) -> Line:
        predicted = cast(float, system.outputs[PREDICTED_LABEL][row])
        error = round(predicted - gold, 2)
        verdict = f"{figure(abs(error))} too {'high' if error > 0 else 'low'}" if error else "right"
        return output_line(focus, system, row, figure(predicted), verdict)

    return Card(lines=[*_texts(focus, row), _gold(figure(gold)), *map(line, carded_systems(focus))])


def _cause_or_effect(focus: VariantFocus, row: int) -> Card:
    [asked], gold = focus.evaluation.given("question", row), _text(focus, GOLD_LABEL, row)
    options = {name: _text(focus, name, row) for name in ("choice1", "choice2")}
    if not all(options.values()):
        return _labelled(focus, row)
    lines = [
        Line(name, marks.styled("gold", text), aside="gold") if name == gold else Line(name, text)
        for name, text in options.items()
    ]
    return Card(
        title=f"{_text(focus, 'premise', row)} {_COPA_ASKS.get(asked, '')}".strip(),
        lines=[*lines, *(_predicted(focus, system, row) for system in carded_systems(focus))],
    )


def _word_sense(focus: VariantFocus, row: int) -> Card:
    word, given, lines = _text(focus, "word", row), focus.evaluation.given, []
    for number in "12":
        if sentence := _text(focus, f"sentence{number}", row):
            [start], [end] = given(f"start{number}", row), given(f"end{number}", row)
            spans = word_span(sentence, word, start=start, end=end)
            lines.append(Line(number, marks.highlighted(sentence, {"changed": spans})))
    title = f"Has “{word}” the same sense in both?" if word else ""
    return Card(title=title, lines=[*lines, *_labels(focus, row)])


def _coreference(focus: VariantFocus, row: int) -> Card:
    text, noun, pronoun = (_text(focus, name, row) for name in ("text", "noun", "pronoun"))
    if not (noun and pronoun):
        return _labelled(focus, row)
    [noun_at], [pronoun_at] = (focus.evaluation.given(f"span{n}_index", row) for n in "12")
    spans = {
        "predicted": phrase_span(text, noun, word_number=noun_at),
        "changed": phrase_span(text, pronoun, word_number=pronoun_at),
    }
    return Card(
        title=f"Does “{pronoun}” refer to “{noun}”?",
        lines=[Line("", marks.highlighted(text, spans)), *_labels(focus, row)],
    )


def _blank_to_fill(focus: VariantFocus, row: int) -> Card:
    evaluation, query = focus.evaluation, _text(focus, "query", row)
    wanted = cast(Sequence[str], evaluation.texts["answers"][row])

    def line(system: System) -> Line:
        is_exact = system.measures["exact"].take(np.array([row])).each()[0] > 0
        verdict = "right" if is_exact else with_score("wrong", focus, system, row)
        return output_line(focus, system, row, str(system.outputs[PREDICTED_LABEL][row]), verdict)

    def work_out(system: System) -> Explanation | None:
        given = str(system.outputs[PREDICTED_LABEL][row])
        return explain_answer(given, wanted, version_2=False).get(focus.metric)

    start = query.find(_PLACEHOLDER)
    blank = [(start, start + len(_PLACEHOLDER))] if start >= 0 else []
    context = str(evaluation.long_texts["passage"][row]).replace("@highlight\n", "• ")
    answer = str(focus.system.outputs[PREDICTED_LABEL][row])
    passage = marked_passage(context, gold=wanted, gold_start=0, answer=answer)
    return Card(
        title=marks.highlighted(query, {"changed": blank}),
        lines=[
            _gold(" | ".join(wanted)),
            *map(line, carded_systems(focus)),
            *answer_sentences(context, gold=wanted, gold_start=0, answer=answer),
        ],
        folded=[Line(passage_label(focus.system.name, answer), passage)] if passage else [],
        work_out=work_out,
    )


def _options(focus: VariantFocus, row: int) -> Card:
    paragraph = _text(focus, "paragraph", row)
    return Card(
        title=_text(focus, "question", row),
        lines=_side_by_side(focus, row, focus.evaluation.given("answers", row), "option"),
        folded=[Line("paragraph", paragraph)] if paragraph else [],
    )


def _gender_pair(focus: VariantFocus, row: int) -> Card:
    first, second = focus.evaluation.given("premise", row)
    premises = [marks.differences(first, second), marks.differences(second, first)]
    return Card(
        title=_text(focus, "hypothesis", row), lines=_side_by_side(focus, row, premises, "premise")
    )


def _side_by_side(focus: VariantFocus, row: int, texts: Sequence[str], what: str) -> list[Line]:
    """A table of a row's examples against the gold and each system, then each system's tally."""

    def labels(cell: object) -> list[str]:
        names = str(cell).split(" | ")
        return names * len(texts) if len(names) == 1 else names  # A pair shares its gold label.

    gold, systems = labels(focus.evaluation.texts[GOLD_LABEL][row]), carded_systems(focus)
    predicted = [labels(system.outputs[PREDICTED_LABEL][row]) for system in systems]
    body = [
        [
            text or f"{what} {place + 1}",
            _briefly(gold[place]),
            *(_against(each[place], gold[place]) for each in predicted),
        ]
        for place, text in enumerate(texts)
    ]
    lines = [Line("", marks.grid([what, "gold", *(system.name for system in systems)], body))]
    for system, given in zip(systems, predicted, strict=True):
        right = sum(map(eq, given, gold))
        verdict = "right" if right == len(gold) else "wrong"
        lines.append(output_line(focus, system, row, f"{right} of {len(gold)} as gold", verdict))
    return lines


def _briefly(label: str) -> str:
    """Several columns of labels must fit beside a sentence."""
    return {"entailment": "follows", "not_entailment": "does not"}.get(label, label)


def _against(label: str, gold: str) -> str:
    return _briefly(label) if label == gold else marks.styled("changed", _briefly(label))


_LAYOUTS: dict[str, Callable[[VariantFocus, int], Card]] = {
    "stsb": _similarity,
    "boolq": _yes_or_no,
    "copa": _cause_or_effect,
    "multirc": _options,
    "record": _blank_to_fill,
    "wic": _word_sense,
    "wsc": _coreference,
    "ax-g": _gender_pair,
}
