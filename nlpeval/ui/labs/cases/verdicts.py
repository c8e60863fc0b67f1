"""How each metric does on the failure cases."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import pandas as pd
import streamlit as st

from nlpeval.metrics.registry import Spec, parse_spec
from nlpeval.reporting.html import marks
from nlpeval.studies.stress.cases import Case, developed_on_gallery
from nlpeval.studies.stress.contrasts import ContrastSet, Verdict
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.progress import working
from nlpeval.ui.widgets.prose import lead, note
from nlpeval.utils.wording import counted, figure, listed

_MARKS = {"passes": "matched", "ties": "clipped", "fails": "missed", "undefined": "zero"}


@lru_cache(maxsize=1024)
def _verdict(case: Case, metric: str) -> Verdict:
    [only] = ContrastSet([case.contrast], lang=case.lang).verdicts(parse_spec(metric))
    return only


def judge(cases: Sequence[Case], specs: Sequence[Spec]) -> dict[str, list[Verdict]]:
    """By the metric's title."""
    with working("Scoring"):
        return {spec.title: [_verdict(case, spec.key) for case in cases] for spec in specs}


def with_any_verdict(by_metric: Mapping[str, list[Verdict]]) -> dict[str, list[Verdict]]:
    return {
        title: judged
        for title, judged in by_metric.items()
        if any(each.margin is not None for each in judged)
    }


def note_left_out(by_metric: Mapping[str, list[Verdict]]) -> None:
    shown = with_any_verdict(by_metric)
    for title, judged in by_metric.items():
        if title not in shown:
            note(f"{title} is left out: {judged[0].reason or 'it is undefined here'}.")


def developed_here(specs: Sequence[Spec]) -> list[str]:
    """The titles of those for which the bundled cases are no test."""
    return [spec.title for spec in specs if spec.metric.name in developed_on_gallery()]


def verdicts(case: Case, specs: Sequence[Spec]) -> None:
    """Each metric's worst acceptable candidate against its best wrong one."""
    by_metric = judge([case], specs)
    shown = {title: only for title, [only] in with_any_verdict(by_metric).items()}
    falling = {
        spec.title: " (lower is better)" for spec in specs if not spec.metric.higher_is_better
    }
    rows = [
        (
            title + falling.get(title, ""),
            *map(figure, each.rivals),
            marks.chips([(_MARKS[each.outcome], each.outcome)]),
        )
        for title, each in shown.items()
    ]
    contrast = case.contrast
    acceptable = "acceptable" if len(contrast.acceptable) == 1 else "worst acceptable"
    wrong = "wrong" if len(contrast.wrong) == 1 else "best wrong"
    if shown:
        passed = sum(each.outcome == "passes" for each in shown.values())
        lead(f"Passed by {passed} of {counted(len(shown), 'metric')}.")
    st.html(marks.grid(["metric", acceptable, wrong, "verdict"], rows))
    if (ours := developed_here(specs)) and case.is_bundled:
        note(f"“{listed(ours)}” was developed on this case, which is therefore no test of it.")
    note_left_out(by_metric)
    names = [*_numbered("acceptable", contrast.acceptable), *_numbered("wrong", contrast.wrong)]
    table = [(title, *each.scores, each.outcome, each.margin) for title, each in shown.items()]
    columns = ["metric", *names, "verdict", "margin"]
    figures.download(lambda: pd.DataFrame(table, columns=columns), "cases:verdicts")


def _numbered(side: str, texts: Sequence[str]) -> list[str]:
    return [side] if len(texts) == 1 else [f"{side} {n}" for n in range(1, len(texts) + 1)]
