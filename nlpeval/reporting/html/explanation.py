"""Draw any metric's explanation as HTML, for a page or a notebook."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate

from markupsafe import Markup, escape
from rich.cells import cell_len

from nlpeval.core.notices import Severity
from nlpeval.metrics.common.explanation import (
    EvidenceTable,
    Explanation,
    Link,
    Mark,
    Marking,
    Token,
)
from nlpeval.metrics.common.formula import Step
from nlpeval.reporting import formulas
from nlpeval.reporting.explanation_parts import shown_cells, shown_tokens, step_results, used_key
from nlpeval.reporting.html import marks

_MAX_LINKED_WIDTH = 110  # In ems. Longer texts wrap, and are drawn without their links.
_LINE_HEIGHT = 1.7  # In ems, as in `explanation.css`.
# The CSS classes of the marks whose class in `marks.css` is not simply the mark's name.
_CLASSES = {Mark.PARTIAL: "clipped", Mark.PLAIN: "zero"}
_join = Markup().join


def explanation_html(explanation: Explanation) -> Markup:
    """Draw the summary, the main evidence, links that unfold more evidence, and the arithmetic."""
    shown = explanation.shown
    # Of the <details> elements that share a name, only one is open at a time.
    fold = Markup('<details name="{}"><summary>{}</summary>{}{}</details>')
    folds = [
        fold.format(explanation.summary, each.title, _evidence_html(each), _key_html(each))
        for each in explanation.folded
    ]
    parts = [
        marks.lead(explanation.summary),
        *map(_evidence_html, shown[:1]),
        Markup('<div class="nl-folds">{}</div>').format(_join([*folds, *map(_key_html, shown)])),
        steps_html(explanation.steps, explanation.digits),
        *map(_evidence_html, shown[1:]),
    ]
    for notice in explanation.notices:
        draw = marks.warning if notice.severity is Severity.WARNING else marks.note
        parts.append(draw(notice.message))
    parts.append(Markup('<small class="nl-signature">{}</small>').format(explanation.signature))
    return Markup('<section class="nl-explanation">{}</section>').format(_join(parts))


def steps_html(steps: Sequence[Step], digits: int) -> Markup:
    """Draw the steps of a calculation. The last result is shown with `digits` decimals."""
    lines = []
    for step, result in step_results(steps, digits):
        # A formula holds only numbers and Python names, so it needs no escaping.
        sides = [Markup(side) for side in formulas.sides(step, as_html=True) if side != result]
        sides.append(Markup("<b>{}</b>").format(result))
        equations = _join(map(Markup(" <span>= {}</span>").format, sides))
        note = step.note and Markup(" <small>{}</small>").format(step.note)
        lines.append(Markup("<p><i>{}</i>{}{}</p>").format(step.name, equations, note))
    return Markup('<div class="nl-steps">{}</div>').format(_join(lines))


def tokens_html(tokens: Sequence[Token], key: Mapping[Mark, str]) -> Markup:
    """Draw each token in a box that is coloured by its mark. The tooltips come from `key`."""
    return _join(_chip(token, key) for token in shown_tokens(tokens))


def _evidence_html(evidence: Marking | EvidenceTable) -> Markup:
    if isinstance(evidence, EvidenceTable):
        table = marks.grid(evidence.header, shown_cells(evidence))
        return Markup('<div class="nl-table">{}</div>').format(table)
    texts = evidence.texts
    if evidence.links and all(sum(map(_width, each.tokens)) <= _MAX_LINKED_WIDTH for each in texts):
        return _linked(evidence)
    if evidence.is_running:
        return marks.rows(
            (text.label, _join(map(_run, shown_tokens(text.tokens)))) for text in texts
        )
    return marks.rows((text.label, tokens_html(text.tokens, evidence.key)) for text in texts)


def _key_html(evidence: Marking | EvidenceTable) -> Markup:
    if isinstance(evidence, EvidenceTable):
        return Markup()
    remark = Markup("<span>{}</span>")
    key = _join(
        remark.format(meaning) if mark is Mark.PLAIN else _chip(Token(meaning, mark), evidence.key)
        for mark, meaning in used_key(evidence)
    )
    return Markup('<p class="nl-key">{}</p>').format(key)


def _chip(token: Token, key: Mapping[Mark, str], *, has_fixed_width: bool = False) -> Markup:
    style = Markup(' style="--width:{}em"').format(_width(token)) if has_fixed_width else ""
    note = token.note and Markup("<sup>{}</sup>").format(token.note)
    chip = Markup('<span class="nl-chip nl-{}" title="{}"{}>{}{}</span>')
    return chip.format(_css_class(token), key.get(token.mark, ""), style, token.text, note)


def _run(token: Token) -> Markup:
    if token.mark is Mark.PLAIN:
        return escape(token.text)
    return Markup('<span class="nl-run nl-{}">{}</span>').format(_css_class(token), token.text)


def _css_class(token: Token) -> str:
    return _CLASSES.get(token.mark, token.mark)


def _width(token: Token) -> float:
    """Return a token's width in ems, with the gap after it, in a diagram of aligned tokens."""
    note = 0.42 * len(token.note) + 0.3 if token.note else 0
    return round(0.54 * cell_len(token.text) + note + 1.3, 2)


def _centres(tokens: Sequence[Token]) -> list[float]:
    widths = list(map(_width, tokens))
    return [end - width / 2 for width, end in zip(widths, accumulate(widths), strict=True)]


def _linked(marking: Marking) -> Markup:
    """Draw two rows of tokens, with a line between the two tokens of each link.

    Streamlit removes SVG, so each line is an element that is clipped to a thin polygon.
    """
    above, below = (_centres(text.tokens) for text in marking.texts)

    def line(link: Link) -> Markup:
        top, bottom = above[link.first], below[link.second]
        half = 0.07 * math.hypot(top - bottom, _LINE_HEIGHT) / _LINE_HEIGHT
        corners = (top - half, 0), (top + half, 0), (bottom + half, 100), (bottom - half, 100)
        shape = ",".join(f"{x:.2f}em {y}%" for x, y in corners)
        style = f"clip-path:polygon({shape});opacity:{0.25 + 0.75 * link.strength:.2f}"
        return Markup('<span class="nl-link-{}" style="{}"></span>').format(link.mark, style)

    first, second = (
        _join(_chip(token, marking.key, has_fixed_width=True) for token in text.tokens)
        for text in marking.texts
    )
    return Markup(
        '<div class="nl-linked"><div class="nl-sides"><span>{0.label}</span><span>{1.label}</span>'
        '</div><div dir="auto"><div><div>{first}</div><div class="nl-links">{lines}</div>'
        "<div>{second}</div></div></div></div>"
    ).format(*marking.texts, first=first, second=second, lines=_join(map(line, marking.links)))
