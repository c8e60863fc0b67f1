"""Write any metric's explanation as plain text, for a terminal."""

import re
from collections.abc import Sequence

from nlpeval.metrics.common.explanation import EvidenceTable, Explanation, Mark, Marking, Token
from nlpeval.reporting import formulas
from nlpeval.reporting.explanation_parts import shown_cells, shown_tokens, step_results, used_key

_SMALL_TABLE = 12  # Tables with up to this many rows are always printed.
_BRACKETS = {Mark.PARTIAL: "[~{}]", Mark.UNMATCHED: "[-{}]", Mark.MISSED: "[+{}]"}


def explanation_text(explanation: Explanation, *, in_full: bool = False) -> str:
    """Return the explanation as text. `in_full` adds long tables and other collapsed details."""
    shown = explanation.shown
    more = [each for each in explanation.folded if in_full or _is_small_table(each)]
    steps = []
    for step, result in step_results(explanation.steps, explanation.digits):
        sides = dict.fromkeys([step.name, *formulas.sides(step, as_html=False), result])
        steps.append(" = ".join(sides) + (f"   ({step.note})" if step.note else ""))
    blocks = [
        [explanation.summary],
        *map(_evidence_lines, shown[:1]),
        steps,
        *map(_evidence_lines, [*shown[1:], *more]),
        [explanation.signature],
    ]
    return "\n\n".join("\n".join(map(_printable, lines)) for lines in blocks if any(lines))


def _is_small_table(evidence: Marking | EvidenceTable) -> bool:
    return isinstance(evidence, EvidenceTable) and len(evidence.rows) <= _SMALL_TABLE


def _printable(line: str) -> str:
    """Replace control characters and line breaks with spaces, so text cannot drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", line).rstrip()


def _evidence_lines(evidence: Marking | EvidenceTable) -> list[str]:
    if isinstance(evidence, EvidenceTable):
        return [evidence.title, *_table_lines([evidence.header, *shown_cells(evidence)])]
    key = ", ".join(_bracketed(Token(meaning, mark)) for mark, meaning in used_key(evidence))
    has_phrases = any(" " in token.text for text in evidence.texts for token in text.tokens)
    between = "" if evidence.is_running else " | " if has_phrases else " "
    rows = [
        [text.label, between.join(map(_bracketed, shown_tokens(text.tokens)))]
        for text in evidence.texts
    ]
    return [f"{evidence.title}: {key}" if key else evidence.title, *_table_lines(rows)]


def _bracketed(token: Token) -> str:
    """Write a token with its mark as brackets and its note in braces, as in `[-boat]{2}`."""
    note = f"{{{token.note}}}" if token.note else ""
    return _BRACKETS.get(token.mark, "{}").format(token.text) + note


def _table_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    """Align the cells in columns. Lines are never wrapped, whatever the terminal's width."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True, collapse_padding=False)
    for row in rows:
        table.add_row(*(Text(_printable(cell), no_wrap=True) for cell in row))
    lines = Console(width=10**7, force_jupyter=False).render_lines(table, pad=False)
    return ["".join(segment.text for segment in line) for line in lines]
