"""How each metric does on one failure case."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
import streamlit as st

from nlpeval.core.wording import figure, listed
from nlpeval.metrics.bleu_explained import BleuExplanation, explain_each
from nlpeval.metrics.registry import Spec, parse_spec
from nlpeval.reporting import marks
from nlpeval.studies.stress.contrasts import Case, Contrast, ContrastSet, Verdict, verdict
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.prose import lead, note


@lru_cache(maxsize=1024)
def judge(case: Case, metric: str) -> Verdict:
    [only] = ContrastSet([case.contrast], lang=case.lang).verdicts(parse_spec(metric))
    return only


def verdicts(case: Case, specs: Sequence[Spec]) -> None:
    contrast = case.contrast
    lead(_bleu_story(contrast))
    names = [*_numbered("acceptable", contrast.acceptable), *_numbered("wrong", contrast.wrong)]
    references = (("reference", text) for text in contrast.references)
    st.html(marks.rows([*references, *zip(names, contrast.candidates, strict=True)]))
    by_metric = {spec.title: judge(case, spec.key) for spec in specs}
    table = pd.DataFrame(
        [(title, *each.scores, each.outcome, each.margin) for title, each in by_metric.items()],
        columns=["metric", *names, "verdict", "margin"],
    )
    figures.table(table, download_key="cases:verdicts")
    for reason in dict.fromkeys(each.reason for each in by_metric.values() if each.reason):
        note(f"Undefined: {reason}.")


def _numbered(side: str, texts: Sequence[str]) -> list[str]:
    return [side] if len(texts) == 1 else [f"{side} {n}" for n in range(1, len(texts) + 1)]


def _bleu_story(contrast: Contrast) -> str:
    """BLEU's verdict and, for a pass, the parts of BLEU that it is owed to."""
    explanations = explain_each(contrast.candidates, contrast.references)

    def outcome_by(score: Callable[[BleuExplanation], float]) -> Verdict:
        return verdict(contrast, np.array(list(map(score, explanations))))

    final = outcome_by(lambda bleu: bleu.score)
    if final.outcome == "ties":
        return "BLEU ties: it scores a wrong candidate the same as an acceptable one."
    if final.outcome != "passes":
        margin = figure(-(final.margin or 0))
        return f"BLEU fails: a wrong candidate beats an acceptable one by {margin}."
    without = {
        "longer n-grams (BLEU-1 {})": outcome_by(lambda bleu: bleu.orders[0].cumulative),
        "the brevity penalty (without it, BLEU {})": outcome_by(lambda bleu: bleu.geometric_mean),
    }
    if outcome_by(lambda bleu: bleu.steps["Clipping"]).outcome == "passes":
        unclipped = outcome_by(lambda bleu: bleu.steps["Word precision"])
        without["clipping (unclipped word precision {})"] = unclipped
    owed = [part.format(each.outcome) for part, each in without.items() if each.outcome != "passes"]
    thanks = f", thanks to {listed(owed)}" if owed else ""
    return f"BLEU passes by {figure(final.margin)}{thanks}."
