"""Which metrics pass a failure case, and which fail it."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from nlpeval.metrics.registry import Spec
from nlpeval.reporting.html import marks
from nlpeval.studies.stress.cases import Case, developed_on_gallery
from nlpeval.studies.stress.contrasts import ContrastSet, Verdict
from nlpeval.ui.prose import lead, note
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.progress import working
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import counted, figure, listed

_MARKS = {"passes": "matched", "ties": "clipped", "fails": "missed", "undefined": "zero"}
_verdicts = Cache(1024)


def judge(cases: Sequence[Case], specs: Sequence[Spec]) -> tuple[dict[str, list[Verdict]], str]:
    """Return each metric's verdicts by its title, and a note on metrics that gave no verdict."""
    by_metric, left_out = {}, []
    with working("Scoring"):
        for spec in specs:
            verdicts = [_verdict(case, spec) for case in cases]
            if any(verdict.margin is not None for verdict in verdicts):
                by_metric[spec.title] = verdicts
            else:
                reason = verdicts[0].reason or "it is undefined here"
                left_out.append(f"{spec.title} is left out: {reason}.")
    return by_metric, " ".join(left_out)


def _verdict(case: Case, spec: Spec) -> Verdict:
    def compute() -> Verdict:
        return ContrastSet([case.contrast], lang=case.lang).verdicts(spec)[0]

    return _verdicts.get((case, spec.key), compute)


def developed_on_cases(specs: Sequence[Spec]) -> list[str]:
    """Return the titles of the metrics that were developed on the bundled cases."""
    return [spec.title for spec in specs if spec.metric.name in developed_on_gallery()]


def verdict_table(case: Case, specs: Sequence[Spec]) -> None:
    """Show each metric's score for the worst acceptable candidate and for the best wrong one."""
    by_metric, left_out = judge([case], specs)
    lower_is_better = {spec.title for spec in specs if not spec.metric.higher_is_better}
    rows, exported = [], []
    for title, [verdict] in by_metric.items():
        label = f"{title} (lower is better)" if title in lower_is_better else title
        chip = marks.chips([(_MARKS[verdict.outcome], verdict.outcome)])
        rows.append((label, *map(figure, verdict.rivals), chip))
        exported.append((title, *verdict.scores, verdict.outcome, verdict.margin))
    if by_metric:
        passed = sum(verdict.outcome == "passes" for [verdict] in by_metric.values())
        lead(f"Passed by {passed} of {counted(len(by_metric), 'metric')}.")
    contrast = case.contrast
    acceptable = "acceptable" if len(contrast.acceptable) == 1 else "worst acceptable"
    wrong = "wrong" if len(contrast.wrong) == 1 else "best wrong"
    st.html(marks.grid(["metric", acceptable, wrong, "verdict"], rows))
    if (developed := developed_on_cases(specs)) and case.is_bundled:
        note(f"“{listed(developed)}” was developed on this case, so this is not a fair test of it.")
    if left_out:
        note(left_out)
    names = [*_numbered("acceptable", contrast.acceptable), *_numbered("wrong", contrast.wrong)]
    columns = ["metric", *names, "verdict", "margin"]
    figures.download(lambda: pd.DataFrame(exported, columns=columns), "cases:verdicts")


def _numbered(name: str, texts: Sequence[str]) -> list[str]:
    return [name] if len(texts) == 1 else [f"{name} {n}" for n in range(1, len(texts) + 1)]
