"""Any metric's explanation, for a page or a notebook."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from itertools import accumulate

from rich.cells import cell_len

from nlpeval.core.explanation import EvidenceTable, Explanation, Link, Mark, Marking, Token
from nlpeval.core.formula import Step
from nlpeval.core.notices import Notice, Severity
from nlpeval.reporting import formulas
from nlpeval.reporting.explanation_parts import shown_cells, shown_tokens, step_results, used_key
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.marks import Markup

_WIDEST_LINKED = 110  # In ems. Longer texts wrap, and lose their lines.
_LINE_HEIGHT = 1.7  # In ems, as in the styles.
_CLASSES = {Mark.PARTIAL: "clipped", Mark.PLAIN: "zero"}  # The others are named as in `marks.css`.


def explanation_html(explanation: Explanation) -> Markup:
    """The answer, the marks and the arithmetic. Other evidence opens between the last two."""
    shown = explanation.shown
    folds = [
        (each.title, f"{_evidence_html(each)}{_key_html(each)}") for each in explanation.folded
    ]
    # Of the folds with one name, one is open at a time.
    group = escape(explanation.summary)
    bar = "".join(
        f'<details name="{group}"><summary>{escape(title)}</summary>{body}</details>'
        for title, body in folds
    )
    parts = [
        marks.lead(explanation.summary),
        *map(_evidence_html, shown[:1]),
        f'<div class="nl-folds">{bar}{"".join(map(_key_html, shown))}</div>',
        steps_html(explanation.steps, explanation.digits),
        *map(_evidence_html, shown[1:]),
        *map(_notice_html, explanation.notices),
        f'<small class="nl-signature">{escape(explanation.signature)}</small>',
    ]
    return Markup(f'<section class="nl-explanation">{"".join(parts)}</section>')


def steps_html(steps: Sequence[Step], digits: int) -> Markup:
    """Draw the steps of a calculation. The last result is shown with `digits` decimals."""
    lines = "".join(_step_html(step, result) for step, result in step_results(steps, digits))
    return Markup(f'<div class="nl-steps">{lines}</div>')


def chips(tokens: Sequence[Token], key: Mapping[Mark, str]) -> Markup:
    """Draw each token in a box that is coloured by its mark. The tooltips come from `key`."""
    return Markup(
        "".join(
            _chip(token, f' title="{escape(key.get(token.mark) or token.mark)}"')
            for token in shown_tokens(tokens)
        )
    )


def _notice_html(notice: Notice) -> str:
    return (marks.warning if notice.severity is Severity.WARNING else marks.note)(notice.message)


def _step_html(step: Step, result: str) -> str:
    sides = [side for side in formulas.sides(step, as_html=True) if side != result]
    equations = "".join(f" <span>= {side}</span>" for side in [*sides, f"<b>{result}</b>"])
    note = f" <small>{escape(step.note)}</small>" if step.note else ""
    return f"<p><i>{escape(step.name)}</i>{equations}{note}</p>"


def _evidence_html(evidence: Marking | EvidenceTable) -> str:
    if isinstance(evidence, EvidenceTable):
        return f'<div class="nl-table">{marks.grid(evidence.header, shown_cells(evidence))}</div>'
    widths = [list(map(_width, text.tokens)) for text in evidence.texts]
    if evidence.links and max(map(sum, widths)) <= _WIDEST_LINKED:
        return _linked(evidence, widths)
    draw = _run if evidence.is_running else _chip
    return marks.rows(
        (text.label, Markup("".join(map(draw, shown_tokens(text.tokens)))))
        for text in evidence.texts
    )


def _key_html(evidence: Marking | EvidenceTable) -> str:
    if isinstance(evidence, EvidenceTable):
        return ""
    key = "".join(
        f"<span>{escape(meaning)}</span>" if mark is Mark.PLAIN else _chip(Token(meaning, mark))
        for mark, meaning in used_key(evidence)
    )
    return f'<p class="nl-key">{key}</p>'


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
