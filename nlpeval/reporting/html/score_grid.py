"""A clickable table of scores, with a row for each output and a column for each metric."""

from collections.abc import Collection, Mapping, Sequence

from markupsafe import Markup

from nlpeval.reporting.charts.style import colour
from nlpeval.reporting.tables import MetricColumn
from nlpeval.utils.arrays import none_if_nan
from nlpeval.utils.wording import figure

_DARKEST = 0.45  # The opacity of the best score's background.


def score_grid(
    outputs: Sequence[str],
    columns: Mapping[str, MetricColumn],
    focus: int,
    opened: Collection[str],
    digits: int,
) -> Markup:
    """Return the table, with darker cells for the outputs that a metric ranks higher.

    Each cell is a button whose `data-pick` is the output's index and the metric's key, separated
    by a space. `focus` is the index of the selected output, and `opened` the selected metrics.
    """
    ranks = {key: column.ranks().fillna(0).astype(int).tolist() for key, column in columns.items()}
    is_ranked = len(outputs) > 1

    def heading(key: str) -> Markup:
        title = columns[key].title + ("" if columns[key].sign > 0 else "\N{NO-BREAK SPACE}↓")
        return Markup("<th>{}</th>").format(_button(title, f" {key}", key in opened))

    def cell(index: int, key: str) -> Markup:
        score, rank = figure(none_if_nan(columns[key].scores[index]), digits), ranks[key][index]
        lead = 0.15
        if is_ranked and rank:
            lead = (len(outputs) - rank) / (len(outputs) - 1)
            ranked = "<b>{}</b><sup>{}</sup>" if rank == 1 else "{}<sup>{}</sup>"
            score = Markup(ranked).format(score, rank)
        button = _button(score, f"{index} {key}", index == focus and key in opened)
        return Markup('<td style="--lead:{:.2f}">{}</td>').format(0.03 + _DARKEST * lead**2, button)

    def row(index: int, text: str) -> Markup:
        label = Markup("{}<bdi>{}</bdi>").format(f"{index + 1}. " if is_ranked else "", text)
        name = _button(label, f"{index} ", index == focus)
        cells = Markup().join(cell(index, key) for key in columns)
        return Markup('<tr><th style="--shade:{}">{}</th>{}</tr>').format(
            colour(index), name, cells
        )

    head = Markup().join(map(heading, columns))
    body = Markup().join(row(index, text) for index, text in enumerate(outputs))
    return Markup(
        '<div class="nl-score-grid"><table><thead><tr><th></th>{}</tr></thead>'
        "<tbody>{}</tbody></table></div>"
    ).format(head, body)


def _button(content: str, pick: str, is_pressed: bool) -> Markup:
    button = Markup('<button type="button" data-pick="{}" aria-pressed="{}">{}</button>')
    return button.format(pick, str(is_pressed).lower(), content)
