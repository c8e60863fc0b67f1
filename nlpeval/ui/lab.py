"""The BLEU lab's views of one score."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd
import streamlit as st

from nlpeval.core.wording import counted
from nlpeval.metrics.bleu_explained import STEPS, BleuBreakdown, BleuExplanation
from nlpeval.metrics.bleu_variants import sacrebleu_call, variants
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import Spec
from nlpeval.reporting import bleu as charts
from nlpeval.reporting import marks
from nlpeval.ui import page


def marked_text(own: BleuExplanation, key: str) -> None:
    with st.container(border=True):
        order = page.choice(
            "Order", [o.n for o in own.orders], f"{key}:order", format_func="{}-grams".format
        )
        st.html(marks.marked_ngrams(own, order))


def breakdown(parts: BleuBreakdown, key: str) -> None:
    st.latex(charts.formula(parts))
    grid = st.grid(2, min_column_width=400, gap="medium")
    with grid.container():
        st.html(marks.heading("Precision by order", "matched / total"))
        page.chart(charts.orders_chart(parts), f"{key}:orders")
        page.table(charts.orders_table(parts), f"{key}:table")
    with grid.container():
        st.html(marks.heading("From 100 to the score", "what each part costs"))
        page.chart(charts.costs_chart(parts), f"{key}:costs")
        st.html(marks.heading("Brevity penalty", _lengths(parts)))
        page.chart(charts.penalty_chart(parts), f"{key}:penalty")


def _lengths(parts: BleuBreakdown) -> str:
    closest = "the closest references"
    if isinstance(parts, BleuExplanation):
        several = len(parts.references) > 1
        closest = (
            f"reference {parts.closest_reference + 1}, the closest" if several else "the reference"
        )
    return (
        f"{counted(parts.candidate_length, 'token')} against {parts.reference_length:,} in "
        f"{closest}"
    )


def build_up(texts: Sequence[str], found: Sequence[BleuExplanation]) -> None:
    names = list(STEPS)
    step = page.choice(
        "Step", names, "lab:step", format_func=lambda name: f"{names.index(name) + 1}. {name}"
    )
    page.lead(STEPS[step])
    ranking = pd.DataFrame(
        {
            "candidate": text,
            "score at this step": own.steps[step],
            "naive precision": f"{own.unclipped_matches}/{own.candidate_length}",
            "clipped": f"{own.orders[0].matches}/{own.candidate_length}",
            "recall": "{}/{}".format(*own.recall),
            "product": own.product,
            "geometric mean": own.geometric_mean,
        }
        for text, own in zip(texts, found, strict=True)
    )
    ranking.insert(
        0,
        "rank",
        ranking["score at this step"].round(9).rank(method="min", ascending=False).astype(int),
    )
    page.table(ranking.sort_values("rank", kind="stable"))
    page.chart(charts.steps_chart(found, names.index(step)), "lab:steps")
    page.note(
        "BLEU never uses recall, and it takes the geometric mean of the precisions, not their "
        "product. Tutorials often give the one for the other."
    )


def other_numbers(corpus: Corpus, spec: Spec, system: int, parts: BleuBreakdown) -> None:
    found = corpus.memo(("variants", spec.key, system), lambda: variants(corpus, spec, system))
    scores = [variant.score for variant in found]
    page.lead(
        f"The same text scores from {min(*scores, parts.score):.2f} to "
        f"{max(*scores, parts.score):.2f}, depending on how BLEU is computed. Here it is "
        f"{parts.score:.2f}."
    )
    frame = pd.DataFrame(map(asdict, found)).rename(
        columns={"score": "BLEU", "note": "setting or cause"}
    )
    frame.insert(2, "difference", (frame["BLEU"] - parts.score).round(9) + 0.0)
    page.table(frame, "lab:variants")
    st.html(marks.heading("Reproduce it", f"signature {parts.signature}"))
    st.code(sacrebleu_call(corpus, spec, system), wrap_lines=True)
