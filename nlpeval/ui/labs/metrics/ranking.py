"""The ranking measures, on a short list of results that the visitor reorders."""

from collections.abc import Sequence
from functools import partial

from streamlit.delta_generator import DeltaGenerator

from nlpeval.reporting.html.marks import Markup, chips
from nlpeval.tasks.ranking.explained import explain_ranking
from nlpeval.tasks.ranking.measures import Judged, parse_measure
from nlpeval.ui.labs.metrics import board
from nlpeval.ui.state.exercise import Desk
from nlpeval.ui.widgets.picks import pickable
from nlpeval.ui.widgets.prose import note

_GRADES, _MISSED = "grades", "missed"
_NAMES = ("irrelevant", "relevant", "highly relevant", "perfect")
_OPENING = (0, 1, 0, 3, 2)
_MOST = 20
_MEASURES = ("mrr", "ndcg", "map", "precision@3", "recall@3")


def ranking(desk: Desk, header: DeltaGenerator) -> None:
    read = partial(board.numbers, desk, below=len(_NAMES), lengths=range(1, _MOST + 1))
    grades, missed = read(_GRADES) or _OPENING, read(_MISSED)
    asked = board.checked(desk.chosen(board.OPEN), parse_measure)
    with header:
        note("One query's results. Drag them or use the arrows; a click changes a grade.")
    left, right = board.halves()
    with left:
        pickable(_results(grades), lambda picked: desk.choose(_GRADES, picked), key="board-results")
        best = sorted(grades, reverse=True)
        examples = {
            "Best order": {_GRADES: [board.spelled(best)]},
            "Worst order": {_GRADES: [board.spelled(best[::-1])]},
        }
        if missed:
            examples["Find every relevant one"] = {_MISSED: []}
        else:
            examples["Miss a relevant one"] = {_MISSED: ["2"]}
        board.examples(desk, examples)
    query = Judged(
        results=list(enumerate(grades, 1)),
        grades=sorted([*grades, *missed], reverse=True),
        returned=len(grades),
    )
    explanations = {key: explain_ranking(key, query) for key in (*_MEASURES, *asked)}
    scored = board.Board.of_one("This order", explanations, board.two_open(asked, _MEASURES))
    board.show(desk, scored, right)


def _results(grades: Sequence[int]) -> Markup:
    """Each control holds the whole list that it leads to."""

    def button(content: str, label: str, after: Sequence[int] | None) -> str:
        state = "disabled" if after is None else f'data-pick="{board.spelled(after)}"'
        return f'<button type="button" aria-label="{label}" {state}>{content}</button>'

    def moved(place: int, to: int) -> list[int] | None:
        others = [*grades[:place], *grades[place + 1 :]]
        return [*others[:to], grades[place], *others[to:]] if 0 <= to < len(grades) else None

    def item(place: int, grade: int) -> str:
        regraded = [*grades[:place], (grade + 1) % len(_NAMES), *grades[place + 1 :]]
        chip = chips([("matched" if grade else "zero", f"grade {grade}: {_NAMES[grade]}")])
        rank = place + 1
        controls = (
            button(chip, f"Change grade {grade} at rank {rank}", regraded)
            + button("↑", f"Move rank {rank} up", moved(place, place - 1))
            + button("↓", f"Move rank {rank} down", moved(place, place + 1))
        )
        return f'<li draggable="true" data-item="{grade}"><span>Rank {rank}</span>{controls}</li>'

    items = "".join(item(place, grade) for place, grade in enumerate(grades))
    return Markup(f'<ol class="nl-results">{items}</ol>')
