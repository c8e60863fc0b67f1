"""The card that shows one sentence, with its gold and predicted entities marked."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.core.errors import ErrorType
from nlpeval.core.evaluation import System
from nlpeval.metrics.common.explanation import Explanation
from nlpeval.metrics.common.formula import Calculation
from nlpeval.reporting.examples import carded_systems, output_line, with_score
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.marks import Markup
from nlpeval.tasks.entities.scoring import EntityEvaluation
from nlpeval.tasks.entities.spans import ERRORS, MISSED, SPURIOUS, EntitySpan, errors_in

_CHIP = Markup('<span class="nl-chip nl-{}" title="{}">{}<sup>{}</sup></span>')
_STYLES = {None: "matched", MISSED: "missed", SPURIOUS: "unmatched"}
_FORMULAS = {
    "f1": "100 * 2 * correct / (predicted + gold)",
    "precision": "100 * correct / predicted",
    "recall": "100 * correct / gold",
}


def card(focus: Focus[EntityEvaluation], row: int) -> Card:
    """Return a sentence's card. The line of gold entities marks the selected system's errors."""
    evaluation = focus.evaluation
    tokens, gold, lines = evaluation.tokens[row], evaluation.gold[row], []
    for system in carded_systems(focus):
        given = evaluation.predicted[system.read_as][row]
        wrong = errors_in(tokens, given, gold, SPURIOUS)
        lost = errors_in(tokens, gold, given, MISSED)
        names = (error.name for error in ERRORS if error in {*wrong.values(), *lost.values()})
        aside = with_score(", ".join(names), focus, system, row)
        lines.append(output_line(focus, system, row, _marked(tokens, given, wrong), aside))
    lost = errors_in(tokens, gold, evaluation.predicted[focus.system.read_as][row], MISSED)
    lines.insert(0, Line("gold", _marked(tokens, gold, lost)))
    return Card(lines=lines, work_out=partial(_explain, focus.metric, row))


def _marked(
    tokens: Sequence[str], entities: Sequence[EntitySpan], errors: Mapping[EntitySpan, ErrorType]
) -> Markup:
    """Return the sentence with a box around each entity, whose tooltip names its error."""
    parts = list(tokens)
    for entity in reversed(entities):
        error, words = errors.get(entity), " ".join(tokens[entity.start : entity.end])
        style, tooltip = _STYLES.get(error, "clipped"), error.name if error else "correct"
        parts[entity.start : entity.end] = [_CHIP.format(style, tooltip, words, entity.type)]
    return Markup(" ").join(parts)


def _explain(metric: str, row: int, system: System) -> Explanation:
    measure = system.measures[metric].all_runs[0].take(np.array([row]))
    correct, predicted, gold, _ = map(int, measure.totals())
    calculation = Calculation(correct=correct, predicted=predicted, gold=gold)
    if {"f1": predicted + gold, "precision": predicted, "recall": gold}[metric]:
        calculation.add("score", _FORMULAS[metric])
    cause = (
        f"Entities: {gold} gold, {predicted} predicted and {correct} correct. An entity is correct "
        "only if its words and its type both match."
    )
    return Explanation.of(measure, cause, calculation.steps)
