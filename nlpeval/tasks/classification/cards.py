"""An example with one label, as a card."""

from collections.abc import Sequence
from typing import cast

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.wording import quoted
from nlpeval.reporting.cards import Card, Line
from nlpeval.reporting.examples import carded_systems, output_line, text_lines
from nlpeval.tasks.classification.features import CONFIDENCE, GOLD_LABEL, PREDICTED_LABEL, WRITTEN
from nlpeval.tasks.classification.labels import spelling


def label_cards(focus: Focus[Evaluation], rows: Sequence[int]) -> list[Card]:
    texts, systems = focus.evaluation.texts, carded_systems(focus)
    return [
        Card(lines=[*text_lines(texts, row), *(_line(focus, system, row) for system in systems)])
        for row in rows
    ]


def _line(focus: Focus[Evaluation], system: System, row: int) -> Line:
    predicted = system.outputs[PREDICTED_LABEL][row]
    verdict = "right" if predicted == focus.evaluation.texts[GOLD_LABEL][row] else "wrong"
    if CONFIDENCE in system.outputs:
        verdict += f" · {cast(float, system.outputs[CONFIDENCE][row]):.0%} sure"
    written = system.outputs.get(WRITTEN)
    if written and spelling(str(written[row])) != spelling(str(predicted)):
        predicted = f"{predicted}, from {quoted(written[row])}"
    return output_line(focus, system, row, str(predicted), verdict)
