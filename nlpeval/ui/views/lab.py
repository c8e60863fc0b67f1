"""The BLEU lab's views of one score, which its sentences and its corpus share."""

from dataclasses import asdict

import pandas as pd
import streamlit as st

from nlpeval.core.wording import counted
from nlpeval.metrics.bleu_explained import BleuBreakdown, BleuExplanation
from nlpeval.metrics.bleu_variants import sacrebleu_call, variants
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import Spec
from nlpeval.reporting import bleu as charts
from nlpeval.reporting.bleu_marks import marked_ngrams
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import choice
from nlpeval.ui.widgets.prose import heading, lead

WHY, OTHER_NUMBERS = "Why this score", "Why does my number differ?"


def marked_text(bleu: BleuExplanation, key: str) -> None:
    with st.container(border=True):
        orders = [order.n for order in bleu.orders]
        chosen = choice("Order", orders, f"{key}:order", shown="{}-grams".format)
        st.html(marked_ngrams(bleu, chosen))


def breakdown(bleu: BleuBreakdown, key: str) -> None:
    st.latex(charts.formula(bleu))
    grid = st.grid(2, min_column_width=400, gap="medium")
    with grid.container():
        heading("Precision by order", "matched / total")
        figures.chart(charts.orders_chart(bleu), f"{key}:orders")
        figures.table(charts.orders_table(bleu), download_key=f"{key}:table")
    with grid.container():
        heading("From 100 to the score", "what each part costs")
        figures.chart(charts.costs_chart(bleu), f"{key}:costs")
        heading("Brevity penalty", _lengths(bleu))
        figures.chart(charts.penalty_chart(bleu), f"{key}:penalty")


def _lengths(bleu: BleuBreakdown) -> str:
    if not isinstance(bleu, BleuExplanation):
        closest = "the closest references"
    elif len(bleu.references) > 1:
        closest = f"reference {bleu.closest_reference + 1}, the closest"
    else:
        closest = "the reference"
    tokens = counted(bleu.candidate_length, "token")
    return f"{tokens} against {bleu.reference_length:,} in {closest}"


def other_numbers(corpus: Corpus, spec: Spec, system: int, score: BleuBreakdown) -> None:
    others = corpus.memo(("variants", spec.key, system), lambda: variants(corpus, spec, system))
    scores = [score.score, *(variant.score for variant in others)]
    lead(
        f"The same text scores from {min(scores):.2f} to {max(scores):.2f}, depending on how BLEU "
        f"is computed. Here it is {score.score:.2f}."
    )
    table = pd.DataFrame(map(asdict, others))
    table = table.rename(columns={"score": "BLEU", "note": "setting or cause"})
    differences = (table["BLEU"] - score.score).round(9) + 0.0  # Adding 0 turns -0 into 0.
    table.insert(2, "difference", differences)
    figures.table(table, download_key="lab:variants")
    heading("Reproduce it", f"signature {score.signature}")
    st.code(sacrebleu_call(corpus, spec, system), wrap_lines=True)
