"""Every failure case against every metric."""

from collections.abc import Mapping, Sequence

import streamlit as st

from nlpeval.metrics.registry import Spec
from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.studies.stress.cases import Case
from nlpeval.studies.stress.contrasts import Verdict
from nlpeval.ui.labs import guess
from nlpeval.ui.labs.cases.verdicts import developed_here, judge, note_left_out, with_any_verdict
from nlpeval.ui.scripts import component
from nlpeval.ui.state.casework import Casework
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.prose import lead, note
from nlpeval.utils.wording import counted, listed

_SHADES = {"passes": 1.0, "ties": -0.45, "fails": -1.0, "undefined": 0.0}
_WAS_CLICKED = "cases:grid:clicked"


def case_grid(work: Casework, specs: Sequence[Spec]) -> None:
    if work.hides_scores:
        lead("This grid gives away every case. How many will BLEU pass?")
        guess.reveal_button(work.reveal, "cases:grid")
        return
    names, judged = work.names, judge(list(work.cases.values()), specs)
    if by_metric := with_any_verdict(judged):
        lead(_summary(by_metric, list(work.cases.values()), developed_here(specs)))
        cells = [
            _cell(name, title, verdicts[row])
            for row, name in enumerate(names.values())
            for title, verdicts in by_metric.items()
        ]

        def open_case(place: int) -> None:
            work.open(list(names)[place // len(by_metric)])
            st.session_state[_WAS_CLICKED] = True

        grid = heat_map(cells, middle=0, width=figures.PAGE_WIDTH)
        figures.listen(figures.clickable_chart(grid, "cases:grid"), open_case)
        note(
            "A metric passes when every acceptable candidate beats every wrong one. The figure is "
            "the worst acceptable one's lead. Click a cell to open its case."
        )
    note_left_out(judged)


def show_opened_case() -> None:
    """The cell that was clicked may have been far down the page."""
    if st.session_state.pop(_WAS_CLICKED, False):
        with st.container(key="unseen-top"):
            component("top.js")()


def _summary(
    by_metric: Mapping[str, list[Verdict]], cases: Sequence[Case], developed: Sequence[str]
) -> str:
    """A metric that was developed on the cases is not in the running."""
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
        sentences.append(f"Best, with {most}: {best}.")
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
