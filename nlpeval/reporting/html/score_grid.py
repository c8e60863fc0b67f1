"""Outputs × metrics as a table of buttons, shaded by each metric's ranking."""

from collections.abc import Collection, Mapping, Sequence
from html import escape

from nlpeval.reporting.charts.style import colour
from nlpeval.reporting.html.marks import Markup
from nlpeval.reporting.tabs.metrics import MetricColumn
from nlpeval.utils.arrays import none_if_nan
from nlpeval.utils.wording import figure

_DARKEST = 0.45


def score_grid(
    outputs: Sequence[str],
    columns: Mapping[str, MetricColumn],
    focus: int,
    opened: Collection[str],
    digits: int,
) -> Markup:
    """A button picks its output's place and its metric's key, with a space between them."""
    ranks = {key: column.ranks().fillna(0).astype(int).tolist() for key, column in columns.items()}
    is_ranked = len(outputs) > 1

    def heading(key: str) -> str:
        title = escape(columns[key].title) + ("" if columns[key].sign > 0 else "&nbsp;↓")
        return f"<th>{_button(title, f' {key}', key in opened)}</th>"

    def cell(place: int, key: str) -> str:
        score, rank = figure(none_if_nan(columns[key].scores[place]), digits), ranks[key][place]
        lead = (len(outputs) - rank) / (len(outputs) - 1) if is_ranked and rank else 0.15
        if is_ranked and rank:
            score = f"<b>{score}</b><sup>1</sup>" if rank == 1 else f"{score}<sup>{rank}</sup>"
        button = _button(score, f"{place} {key}", place == focus and key in opened)
        return f'<td style="--lead:{0.03 + _DARKEST * lead**2:.2f}">{button}</td>'

    def row(place: int, text: str) -> str:
        number = f"{place + 1}. " if is_ranked else ""
        name = _button(f"{number}<bdi>{escape(text)}</bdi>", f"{place} ", place == focus)
        cells = "".join(cell(place, key) for key in columns)
        return f'<tr><th style="--shade:{colour(place)}">{name}</th>{cells}</tr>'

    head = f"<tr><th></th>{''.join(map(heading, columns))}</tr>"
    body = "".join(row(place, text) for place, text in enumerate(outputs))
    table = f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
    return Markup(f'<div class="nl-score-grid">{table}</div>')


def _button(content: str, pick: str, is_open: bool) -> str:
    state = f'data-pick="{escape(pick)}" aria-pressed="{str(is_open).lower()}"'
    return f'<button type="button" {state}>{content}</button>'
