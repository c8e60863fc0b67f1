"""The metric lab's ranking mode: ranking metrics on a list of results that the user reorders."""

from collections.abc import Sequence
from functools import partial

from streamlit.delta_generator import DeltaGenerator

from nlpeval.reporting.html.marks import chips
from nlpeval.tasks.ranking.explained import explain_ranking
from nlpeval.tasks.ranking.measures import Judged, parse_measure
from nlpeval.ui.labs.metrics import board
from nlpeval.ui.prose import note
from nlpeval.ui.scripts import run_script
from nlpeval.ui.state.lab import LabState

_GRADES, _MISSED = "grades", "missed"
_GRADE_NAMES = ("irrelevant", "relevant", "highly relevant", "perfect")
_EXAMPLE = (0, 1, 0, 3, 2)
_LENGTHS = range(1, 21)
_METRICS = ("mrr", "ndcg", "map", "precision@3", "recall@3")


def ranking(lab: LabState, header: DeltaGenerator) -> None:
    """Draw the ranking mode."""
    read = partial(board.read_numbers, lab, most=len(_GRADE_NAMES) - 1, lengths=_LENGTHS)
    grades, missed = read(_GRADES) or _EXAMPLE, read(_MISSED)
    asked = board.valid_metrics(lab.get_all(board.OPEN), parse_measure)
    with header:
        note("One query's search results. Drag to reorder them, and click a grade to change it.")
    left, right = board.halves()
    with left:
        data = {"html": _results_html(grades)}
        run_script("picks", data, key="board-results", pick=partial(lab.set, _GRADES))
        best = sorted(grades, reverse=True)
        examples = {"Best order": (_GRADES, best), "Worst order": (_GRADES, best[::-1])}
        if missed:
            examples["Find every relevant document"] = _MISSED, []
        else:
            examples["Miss a relevant document"] = _MISSED, [2]
        board.example_buttons(lab, examples)
    all_grades = sorted([*grades, *missed], reverse=True)
    query = Judged(results=list(enumerate(grades, 1)), grades=all_grades, returned=len(grades))
    explanations = {key: explain_ranking(key, query) for key in (*_METRICS, *asked)}
    board.show_explained(lab, right, ["This order"], [explanations], _METRICS)


def _results_html(grades: Sequence[int]) -> str:
    """Return the search results as HTML for `picks.js`.

    Each button holds the whole list of grades as it will be after a click on that button.
    """

    def button(content: str, label: str, after: Sequence[int] | None) -> str:
        state = "disabled" if after is None else f'data-pick="{board.with_commas(after)}"'
        return f'<button type="button" aria-label="{label}" {state}>{content}</button>'

    def moved(index: int, to: int) -> list[int] | None:
        others = [*grades[:index], *grades[index + 1 :]]
        return [*others[:to], grades[index], *others[to:]] if 0 <= to < len(grades) else None

    def item(index: int, grade: int) -> str:
        regraded = [*grades[:index], (grade + 1) % len(_GRADE_NAMES), *grades[index + 1 :]]
        chip = chips([("matched" if grade else "zero", f"grade {grade}: {_GRADE_NAMES[grade]}")])
        rank = index + 1
        controls = (
            button(chip, f"Change grade {grade} at rank {rank}", regraded)
            + button("↑", f"Move rank {rank} up", moved(index, index - 1))
            + button("↓", f"Move rank {rank} down", moved(index, index + 1))
        )
        return f'<li draggable="true" data-item="{grade}"><span>Rank {rank}</span>{controls}</li>'

    items = "".join(item(index, grade) for index, grade in enumerate(grades))
    return f'<ol class="nl-results">{items}</ol>'
