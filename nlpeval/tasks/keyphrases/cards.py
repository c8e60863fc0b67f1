"""A page as a card: its address, and each system's hits and misses."""

from collections.abc import Sequence
from typing import cast

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.reporting.cards import Card, Line
from nlpeval.reporting.examples import carded_systems, output_line, text_lines, with_score
from nlpeval.reporting.marks import chips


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

    found = {phrase for system in systems for phrase in phrases(system)}
    gold = chips(("matched" if phrase in found else "missed", phrase) for phrase in wanted)
    address = evaluation.ids[row]
    return Card(
        title=f"Page {address}" if address.isdecimal() else address,
        lines=[Line("gold", gold), *map(line, systems)],
        folded=text_lines(evaluation.long_texts, row),
    )
