"""What is drawn of an explanation, on a page and in a terminal alike."""

from collections.abc import Iterator, Sequence

from nlpeval.core.explanation import EvidenceTable, Mark, Marking, Token
from nlpeval.core.formula import Step
from nlpeval.reporting import formulas
from nlpeval.utils.wording import figure

_MOST_SHOWN = 300  # Tokens of a text, or rows of a table. The JSON has them all.


def step_results(steps: Sequence[Step], digits: int) -> Iterator[tuple[Step, str]]:
    """The last is the score, with the digits that it has everywhere."""
    for step in steps:
        yield step, figure(step.value, digits) if step is steps[-1] else formulas.number(step.value)


def used_key(marking: Marking) -> list[tuple[Mark, str]]:
    """Of the marks that occur. What it says of plain tokens is a remark on all."""
    used = {token.mark for text in marking.texts for token in text.tokens} | {Mark.PLAIN}
    return [(mark, marking.key[mark]) for mark in Mark if mark in used and mark in marking.key]


def shown_tokens(tokens: Sequence[Token]) -> Sequence[Token]:
    if len(tokens) <= _MOST_SHOWN:
        return tokens or [Token("(none)")]
    return [*tokens[:_MOST_SHOWN], Token(" …")]


def shown_cells(table: EvidenceTable) -> list[list[str]]:
    rows = [
        [cell if isinstance(cell, str) else formulas.number(cell) for cell in row]
        for row in table.rows[:_MOST_SHOWN]
    ]
    return rows if len(rows) == len(table.rows) else [*rows, ["…"] * len(table.header)]
