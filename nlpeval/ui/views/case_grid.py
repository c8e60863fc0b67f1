"""Every failure case against every metric."""

from collections.abc import Sequence

from nlpeval.core.wording import listed
from nlpeval.metrics.registry import Spec
from nlpeval.reporting.plots import Cell, heat_map
from nlpeval.studies.stress.contrasts import Case, Verdict
from nlpeval.ui.views import cases
from nlpeval.ui.views.verdicts import judge
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.progress import working
from nlpeval.ui.widgets.prose import lead, note

_SHADES = {"passes": 1.0, "ties": -0.45, "fails": -1.0, "undefined": 0.0}
_SHORT = {"passes": "pass", "ties": "tie", "fails": "fail", "undefined": "n/a"}


def case_grid(gallery: Sequence[Case], specs: Sequence[Spec]) -> None:
    with working("Scoring"):
        by_metric = {spec.title: [judge(case, spec.key) for case in gallery] for spec in specs}
    lead(_summary(by_metric, len(gallery)))
    cells = [
        _cell(case.contrast.phenomenon, title, verdicts[number])
        for number, case in enumerate(gallery)
        for title, verdicts in by_metric.items()
    ]

    def open_case(place: int) -> None:
        cases.open_case(cells[place].row)

    grid = heat_map(cells, middle=0, width=figures.PAGE_WIDTH)
    figures.listen(figures.clickable_chart(grid, "cases:grid"), open_case)
    note(
        "The figure is the margin: the worst acceptable candidate's lead over the best wrong "
        "one. Click a cell to open its case."
    )


def _summary(by_metric: dict[str, list[Verdict]], count: int) -> str:
    passes = {
        title: sum(verdict.outcome == "passes" for verdict in verdicts)
        for title, verdicts in by_metric.items()
    }
    most = max(passes.values())
    best = f"Best is {listed(title for title in passes if passes[title] == most)}, with {most}."
    return f"BLEU passes {passes['BLEU']} of {count} cases. {best}" if "BLEU" in passes else best


def _cell(case: str, metric: str, verdict: Verdict) -> Cell:
    text = _SHORT[verdict.outcome]
    if verdict.outcome in ("passes", "fails"):
        text += f"\n{verdict.margin:+.1f}"
    return Cell(case, metric, _SHADES[verdict.outcome], text)
