"""Any metric's explanation, for a terminal."""

import re
from collections.abc import Sequence

from rich.cells import cell_len

from nlpeval.core.explanation import EvidenceTable, Explanation, Mark, Marking, Token
from nlpeval.reporting import formulas
from nlpeval.reporting.explanation_parts import shown_cells, shown_tokens, step_results, used_key

_SMALL_TABLE = 12
_SIGNS = {Mark.PARTIAL: "[~{}]", Mark.UNMATCHED: "[-{}]", Mark.MISSED: "[+{}]"}


def explanation_text(explanation: Explanation, *, in_full: bool = False) -> str:
    """`in_full` adds the long tables and the marked texts that a page folds away."""
    shown = explanation.shown
    more = [each for each in explanation.folded if in_full or _is_small_table(each)]
    steps = (
        " = ".join(dict.fromkeys([step.name, *formulas.sides(step, as_html=False), result]))
        + (f"   ({step.note})" if step.note else "")
        for step, result in step_results(explanation.steps, explanation.digits)
    )
    blocks = [
        [explanation.summary],
        *map(_evidence_lines, shown[:1]),
        list(steps),
        *map(_evidence_lines, [*shown[1:], *more]),
        [explanation.signature] if explanation.signature else [],
    ]
    return "\n\n".join("\n".join(map(_printable, lines)) for lines in blocks if lines)


def _is_small_table(evidence: Marking | EvidenceTable) -> bool:
    return isinstance(evidence, EvidenceTable) and len(evidence.rows) <= _SMALL_TABLE


def _printable(line: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line).rstrip()


def _evidence_lines(evidence: Marking | EvidenceTable) -> list[str]:
    if isinstance(evidence, EvidenceTable):
        return [evidence.title, *_columns([evidence.header, *shown_cells(evidence)])]
    key = ", ".join(_signed(Token(meaning, mark)) for mark, meaning in used_key(evidence))
    is_of_words = not any(" " in token.text for text in evidence.texts for token in text.tokens)
    between = "" if evidence.is_running else " " if is_of_words else " | "
    rows = [
        [text.label, between.join(map(_signed, shown_tokens(text.tokens)))]
        for text in evidence.texts
    ]
    return [f"{evidence.title}: {key}" if key else evidence.title, *_columns(rows)]


def _signed(token: Token) -> str:
    return _SIGNS.get(token.mark, "{}").format(token.text) + (
        f"{{{token.note}}}" if token.note else ""
    )


def _columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        "".join(
            f"  {cell}{' ' * (width - cell_len(cell))}"
            for cell, width in zip(row, widths, strict=True)
        )
        for row in rows
    ]
