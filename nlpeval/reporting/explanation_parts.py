"""Choose and format what is shown of an explanation, for both pages and the terminal."""

from collections.abc import Iterator, Sequence

from nlpeval.metrics.common.explanation import EvidenceTable, Mark, Marking, Token
from nlpeval.metrics.common.formula import Step
from nlpeval.reporting import formulas
from nlpeval.utils.wording import figure

_MOST_SHOWN = 300  # The most tokens of a text, or rows of a table, to show. The JSON has all.


def step_results(steps: Sequence[Step], digits: int) -> Iterator[tuple[Step, str]]:
    """Yield each step with its formatted result. The last is the score, with `digits` decimals."""
    for step in steps:
        yield step, figure(step.value, digits) if step is steps[-1] else formulas.number(step.value)


def used_key(marking: Marking) -> list[tuple[Mark, str]]:
    """Return the legend entries for the highlights in the texts, and any general note."""
    used = {token.mark for text in marking.texts for token in text.tokens} | {Mark.PLAIN}
    return [(mark, marking.key[mark]) for mark in Mark if mark in used and mark in marking.key]


def shown_tokens(tokens: Sequence[Token]) -> Sequence[Token]:
    """Return the tokens to show: at most 300, or a placeholder if there are none."""
    if len(tokens) <= _MOST_SHOWN:
        return tokens or [Token("(none)")]
    return [*tokens[:_MOST_SHOWN], Token(" …")]


def shown_cells(table: EvidenceTable) -> list[list[str]]:
    """Return a table's cells as text, for at most 300 rows."""
    rows = [
        [cell if isinstance(cell, str) else formulas.number(cell) for cell in row]
        for row in table.rows[:_MOST_SHOWN]
    ]
    return rows if len(rows) == len(table.rows) else [*rows, ["…"] * len(table.header)]
