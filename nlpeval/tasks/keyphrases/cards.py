"""A page as a card: its address, and each system's hits and misses."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.explanation import Explanation, Mark, MarkedText, Marking
from nlpeval.core.formula import Calculation
from nlpeval.metrics.common.overlap import F1, SHARED_KEY, marked_pair
from nlpeval.reporting.examples import carded_systems, output_line, text_lines, with_score
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.marks import chips
from nlpeval.utils.wording import counted


def cards(focus: Focus[Evaluation], rows: Sequence[int]) -> list[Card]:
    return [_card(focus, row) for row in rows]


def _card(focus: Focus[Evaluation], row: int) -> Card:
    """A gold phrase is marked as missed if no system on the card has it."""
    evaluation, systems = focus.evaluation, carded_systems(focus)
    wanted = cast(Sequence[str], evaluation.texts["gold phrases"][row])

    def phrases(system: System) -> Sequence[str]:
        return cast(Sequence[str], system.outputs["phrases"][row])

    def line(system: System) -> Line:
        given = phrases(system)
        marked = chips(("matched" if each in wanted else "unmatched", each) for each in given)
        verdict = f"finds {len(set(given) & set(wanted))} of {len(wanted)}"
        return output_line(focus, system, row, marked, with_score(verdict, focus, system, row))

    predicted = {phrase for system in systems for phrase in phrases(system)}
    gold = chips(("matched" if phrase in predicted else "missed", phrase) for phrase in wanted)
    address = evaluation.ids[row]
    return Card(
        title=f"Page {address}" if address.isdecimal() else address,
        lines=[Line("gold", gold), *map(line, systems)],
        folded=text_lines(evaluation.long_texts, row),
        work_out=lambda system: _work_out(focus, system, row, phrases(system), wanted),
    )


def _work_out(
    focus: Focus[Evaluation],
    system: System,
    row: int,
    phrases: Sequence[str],
    wanted: Sequence[str],
) -> Explanation:
    name, _, depth = focus.metric.partition("@")
    given, gold = marked_pair(phrases[: int(depth)], wanted)
    hits = sum(token.mark is Mark.MATCHED for token in given)
    working = Calculation(hits=hits, k=int(depth), gold=len(wanted))
    if name != "recall":
        working.add("precision", "hits / k", "by k, even with fewer phrases")
    if name != "precision":
        working.add("recall", "hits / gold")
    working.add("score", F1 if name == "f1" else f"100 * {name}")
    marking = Marking(
        "Phrases", [MarkedText(f"First {depth}", given), MarkedText("Gold", gold)], SHARED_KEY
    )
    cause = f"It finds {hits} of {counted(len(wanted), 'gold phrase')}. Only an exact match counts."
    measure = system.measures[focus.metric].all_runs[0].take(np.array([row]))
    return Explanation.of(measure, cause, working.steps, [marking])
