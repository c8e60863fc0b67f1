"""The "All cases" grid, which shows every metric's verdict on every failure case."""

from collections.abc import Mapping, Sequence

from nlpeval.metrics.registry import Spec
from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.studies.stress.cases import Case
from nlpeval.studies.stress.contrasts import Verdict
from nlpeval.ui.labs.cases.verdicts import developed_on_cases, judge
from nlpeval.ui.prose import lead, note
from nlpeval.ui.state.cases import CaseState
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import button, flat
from nlpeval.utils.wording import counted, listed

_SHADES = {"passes": 1.0, "ties": -0.45, "fails": -1.0, "undefined": 0.0}


def case_grid(state: CaseState, specs: Sequence[Spec]) -> None:
    """Show the grid. A click on a cell opens its case."""
    if state.hides_scores:
        lead("This grid shows the answer to every case. How many cases will BLEU pass?")
        button("Show the scores", state.reveal, None, **flat("visibility"))
        return
    names, cases = state.names, list(state.cases.values())
    by_metric, left_out = judge(cases, specs)

    def open_case(cell: int) -> None:
        state.open(list(names)[cell // len(by_metric)])

    if by_metric:
        lead(_summary(by_metric, cases, developed_on_cases(specs)))
        cells = [
            _cell(name, title, verdicts[row])
            for row, name in enumerate(names.values())
            for title, verdicts in by_metric.items()
        ]
        grid = heat_map(cells, middle=0, width=figures.PAGE_WIDTH)
        figures.listen(figures.clickable_chart(grid, "cases:grid"), open_case)
        note(
            "A metric passes if it scores every acceptable candidate better than every wrong one. "
            "The number is how far the worst acceptable candidate is ahead of the best wrong one. "
            "Click a cell to open its case."
        )
    if left_out:
        note(left_out)


def _summary(
    by_metric: Mapping[str, list[Verdict]], cases: Sequence[Case], developed: Sequence[str]
) -> str:
    """Say how many cases BLEU passes, and which metric passes the most.

    A metric that was developed on these cases has an advantage, so it is reported separately.
    """
    passes = {
        title: sum(verdict.outcome == "passes" for verdict in verdicts)
        for title, verdicts in by_metric.items()
    }
    tested = {title: passed for title, passed in passes.items() if title not in developed}
    sentences = []
    if "BLEU" in tested:
        sentences.append(f"BLEU passes {tested['BLEU']} of {counted(len(cases), 'case')}.")
    if tested.keys() - {"BLEU"}:
        most = max(tested.values())
        best = listed((title for title, passed in tested.items() if passed == most), limit=3)
        sentences.append(f"The best result is {most}, by {best}.")
    bundled = sum(case.is_bundled for case in cases)
    known = "these cases" if bundled == len(cases) else f"{bundled} of these cases"
    caveat = f", but was developed on {known}" if bundled else ""
    sentences += [
        f"“{title}” passes {passes[title]}{caveat}." for title in developed if title in passes
    ]
    return " ".join(sentences)


def _cell(case: str, metric: str, verdict: Verdict) -> Cell:
    text = verdict.outcome
    if verdict.outcome in ("passes", "fails"):
        text += f"\n{verdict.margin:+.1f}"
    return Cell(case, metric, _SHADES[verdict.outcome], text)
