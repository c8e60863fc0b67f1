"""Any metric's explanation, drawn: as HTML for a page or a notebook, and as text for a terminal."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import accumulate

from rich.cells import cell_len

from nlpeval.core.explanation import Evidence, Explanation, Link, Mark, Marking, Table, Token
from nlpeval.core.formula import Step
from nlpeval.core.notices import Notice, Severity
from nlpeval.core.wording import figure
from nlpeval.reporting import formulas, marks
from nlpeval.reporting.marks import Markup

_MOST_SHOWN = 300  # Tokens of a text, or rows of a table. The JSON has them all.
_SMALL_TABLE = 12
_WIDEST_LINKED = 110  # In ems. Longer texts wrap, and lose their lines.
_LINE_HEIGHT = 1.7  # In ems, as in the styles.
_CLASSES = {Mark.PARTIAL: "clipped", Mark.PLAIN: "zero"}  # The others are named as in `marks.css`.
_SIGNS = {Mark.PARTIAL: "[~{}]", Mark.UNMATCHED: "[-{}]", Mark.MISSED: "[+{}]"}


@dataclass(frozen=True, kw_only=True, repr=False)
class WorkedScore(Explanation):
    """An explanation that a notebook draws, and that prints as the command does."""

    def _repr_html_(self) -> str:
        # A dollar in its own element cannot start a notebook's TeX.
        body = explanation_html(self).replace("$", "<span>$</span>")
        return f"<style>{marks.STYLES}</style>{body}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary}>"

    def __str__(self) -> str:
        return "\n".join([explanation_text(self), *map(str, self.notices)])


def explanation_html(explanation: Explanation) -> Markup:
    """The answer, the marks and the arithmetic. Other evidence opens between the last two."""
    shown, folded = _parted(explanation)
    folds = [(each.title, _evidence_html(each) + _key_html(each)) for each in folded]
    # Of the folds with one name, one is open at a time.
    group = escape(explanation.summary)
    bar = "".join(
        f'<details name="{group}"><summary>{escape(title)}</summary>{body}</details>'
        for title, body in folds
    )
    steps = "".join(_step_html(step, result) for step, result in _results(explanation))
    parts = [
        marks.lead(explanation.summary),
        *map(_evidence_html, shown[:1]),
        f'<div class="nl-folds">{bar}{"".join(map(_key_html, shown))}</div>',
        f'<div class="nl-steps">{steps}</div>',
        *map(_evidence_html, shown[1:]),
        *map(_notice_html, explanation.notices),
        f'<small class="nl-signature">{escape(explanation.signature)}</small>',
    ]
    return Markup(f'<section class="nl-explanation">{"".join(parts)}</section>')


def _notice_html(notice: Notice) -> str:
    return (marks.warning if notice.severity is Severity.WARNING else marks.note)(notice.message)


def _parted(
    explanation: Explanation,
) -> tuple[Evidence, Evidence]:
    return explanation.evidence[: explanation.in_view], explanation.evidence[explanation.in_view :]


def _results(explanation: Explanation) -> Iterator[tuple[Step, str]]:
    """The last is the score, with the digits that it has everywhere."""
    for step in explanation.steps:
        is_last = step is explanation.steps[-1]
        yield (
            step,
            figure(step.value, explanation.digits) if is_last else formulas.number(step.value),
        )


def _step_html(step: Step, result: str) -> str:
    sides = [side for side in formulas.sides(step, as_html=True) if side != result]
    equations = "".join(f" <span>= {side}</span>" for side in [*sides, f"<b>{result}</b>"])
    note = f" <small>{escape(step.note)}</small>" if step.note else ""
    return f"<p><i>{escape(step.name)}</i>{equations}{note}</p>"


def _evidence_html(evidence: Marking | Table) -> str:
    if isinstance(evidence, Table):
        return f'<div class="nl-table">{marks.grid(evidence.header, _cells(evidence))}</div>'
    widths = [list(map(_width, text.tokens)) for text in evidence.texts]
    if evidence.links and max(map(sum, widths)) <= _WIDEST_LINKED:
        return _linked(evidence, widths)
    draw = _run if evidence.is_running else _chip
    return marks.rows(
        (text.label, Markup("".join(map(draw, _first(text.tokens))))) for text in evidence.texts
    )


def _key_html(evidence: Marking | Table) -> str:
    if isinstance(evidence, Table):
        return ""
    key = "".join(
        f"<span>{escape(meaning)}</span>" if mark is Mark.PLAIN else _chip(Token(meaning, mark))
        for mark, meaning in _key(evidence)
    )
    return f'<p class="nl-key">{key}</p>'


def _key(marking: Marking) -> list[tuple[Mark, str]]:
    """Of the marks that occur. What it says of plain tokens is a remark on all."""
    used = {token.mark for text in marking.texts for token in text.tokens} | {Mark.PLAIN}
    return [(mark, marking.key[mark]) for mark in Mark if mark in used and mark in marking.key]


def _first(tokens: Sequence[Token]) -> Sequence[Token]:
    if len(tokens) <= _MOST_SHOWN:
        return tokens or [Token("(none)")]
    return [*tokens[:_MOST_SHOWN], Token(" …")]


def _cells(table: Table) -> list[list[str]]:
    rows = [
        [cell if isinstance(cell, str) else formulas.number(cell) for cell in row]
        for row in table.rows[:_MOST_SHOWN]
    ]
    return rows if len(rows) == len(table.rows) else [*rows, ["…"] * len(table.header)]


def _class(mark: Mark) -> str:
    return f"nl-{_CLASSES.get(mark, mark)}"


def _chip(token: Token, style: str = "") -> str:
    note = f"<sup>{escape(token.note)}</sup>" if token.note else ""
    return f'<span class="nl-chip {_class(token.mark)}"{style}>{escape(token.text)}{note}</span>'


def _run(token: Token) -> str:
    if token.mark is Mark.PLAIN:
        return escape(token.text)
    return f'<span class="nl-run {_class(token.mark)}">{escape(token.text)}</span>'


def _width(token: Token) -> float:
    """In ems, with the gap to the next. The lines must know where each token stands."""
    note = 0.42 * len(token.note) + 0.3 if token.note else 0
    return round(0.54 * cell_len(token.text) + note + 1.3, 2)


def _linked(marking: Marking, widths: Sequence[Sequence[float]]) -> str:
    """Two rows of tokens, and a line for each link. Streamlit lets no SVG through."""
    above, below = (
        [end - width / 2 for width, end in zip(row, accumulate(row), strict=True)] for row in widths
    )

    def line(link: Link) -> str:
        top, bottom = above[link.first], below[link.second]
        half = 0.07 * math.hypot(top - bottom, _LINE_HEIGHT) / _LINE_HEIGHT
        corners = (top - half, 0), (top + half, 0), (bottom + half, 100), (bottom - half, 100)
        shape = ",".join(f"{x:.2f}em {y}%" for x, y in corners)
        style = f"clip-path:polygon({shape});opacity:{0.25 + 0.75 * link.strength:.2f}"
        return f'<span class="nl-link-{link.mark}" style="{style}"></span>'

    first, second = (
        "".join(_chip(token, f' style="--width:{_width(token)}em"') for token in text.tokens)
        for text in marking.texts
    )
    labels = "".join(f"<span>{escape(text.label)}</span>" for text in marking.texts)
    lines = f'<div class="nl-links">{"".join(map(line, marking.links))}</div>'
    rows = f'<div dir="auto"><div><div>{first}</div>{lines}<div>{second}</div></div></div>'
    return f'<div class="nl-linked"><div class="nl-sides">{labels}</div>{rows}</div>'


def explanation_text(explanation: Explanation, *, in_full: bool = False) -> str:
    """`in_full` adds the long tables and the marked texts that a page folds away."""
    shown, folded = _parted(explanation)
    more = [each for each in folded if in_full or _is_small_table(each)]
    steps = (
        " = ".join(dict.fromkeys([step.name, *formulas.sides(step, as_html=False), result]))
        + (f"   ({step.note})" if step.note else "")
        for step, result in _results(explanation)
    )
    blocks = [
        [explanation.summary],
        *map(_evidence_lines, shown[:1]),
        list(steps),
        *map(_evidence_lines, [*shown[1:], *more]),
        [explanation.signature] if explanation.signature else [],
    ]
    return "\n\n".join("\n".join(map(_printable, lines)) for lines in blocks if lines)


def _is_small_table(evidence: Marking | Table) -> bool:
    return isinstance(evidence, Table) and len(evidence.rows) <= _SMALL_TABLE


def _printable(line: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line).rstrip()


def _evidence_lines(evidence: Marking | Table) -> list[str]:
    if isinstance(evidence, Table):
        return [evidence.title, *_columns([evidence.header, *_cells(evidence)])]
    key = ", ".join(_signed(Token(meaning, mark)) for mark, meaning in _key(evidence))
    is_of_words = not any(" " in token.text for text in evidence.texts for token in text.tokens)
    between = "" if evidence.is_running else " " if is_of_words else " | "
    rows = [
        [text.label, between.join(map(_signed, _first(text.tokens)))] for text in evidence.texts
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
